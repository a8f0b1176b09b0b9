"""Words as rows of the embedding table: a map of some, and sums of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.sampling import likeliest
from exploded.analysis.vocabulary import cosines
from exploded.basics.errors import Error
from exploded.graph.indexing import check_whole
from exploded.models.model import CoreModel
from exploded.text.prompts import check_rows, check_unicode
from exploded.text.tokens import NoTokenizer, Token

MOST_WORDS, MOST_NEIGHBOURS, MOST_CHARACTERS = 12, 10, 300
QUOTED = '["“”][^"“”]+["“”]'
# Words to map, and three for a − b + c. A model gets the first in which each word is one token.
EXAMPLES = [
    (["king", "woman", "Paris", "three", "red"], ["king", "man", "woman"]),
    (["a", "b", "c", "d"], ["a", "b", "c"]),
]


@dataclass(frozen=True)
class GivenWord:
    """A word, and the tokens that it was taken as. Its vector is the mean of their rows."""

    word: str
    tokens: tuple[Token, ...]
    spaced: bool  # A space was put before it, as it has in the middle of a sentence.
    sign: int = 1


@dataclass(frozen=True)
class MapPoint:
    text: str
    id: int | None  # A word of several tokens has none.
    term: int  # The word that it is, or is near.
    chosen: bool  # It is that word.
    cosine: float  # With that word, over all channels.
    x: float
    y: float


@dataclass(frozen=True)
class WordMap:
    words: str  # As they would be typed.
    terms: list[GivenWord]
    points: list[MapPoint]
    kept: float  # The share of these points' variance that the two axes have.


@dataclass(frozen=True)
class Near:
    rank: int  # In the whole vocabulary, from 1.
    id: int
    text: str
    cosine: float
    given: bool  # It is a token of one of the sum's own words.


@dataclass(frozen=True)
class WordSum:
    words: str
    terms: list[GivenWord]
    nearest: list[Near]  # And then any of its own tokens that rank lower.


def word_map(
    model: CoreModel, words: str | Sequence[str] | None = None, neighbours: int = 3
) -> WordMap:
    """Words and their nearest tokens, at length 1, on their first two principal components.

    Commas or spaces part the words of a text.
    """
    check_whole("neighbours", neighbours, 0)
    if neighbours > MOST_NEIGHBOURS:
        raise Error(f"That is {neighbours:,} neighbours. Ask for at most {MOST_NEIGHBOURS}.")
    words = _example(model)[0] if words is None else words
    text = _checked(words if isinstance(words, str) else ", ".join(map(str, words)))
    listed = re.findall(rf"{QUOTED}|[^\s,]+", text) if isinstance(words, str) else map(str, words)
    terms = list({term.tokens: term for term in _terms(model, [(1, w) for w in listed])}.values())
    vectors = [_vector(model, term.tokens) for term in terms]
    ids = [term.tokens[0].id if len(term.tokens) == 1 else None for term in terms]
    places = [(term.word, ids[n], n, True, 1.0) for n, term in enumerate(terms)]
    taken = [token.id for term in terms for token in term.tokens]
    for n, own in enumerate(cosines(model, np.array(vectors))):
        for id in likeliest(own, neighbours + len(terms[n].tokens)).tolist():
            if id not in taken and sum(place[2] == n for place in places) <= neighbours:
                taken.append(id)
                places.append((model.tokenizer.text(id), id, n, False, float(own[id])))
                vectors.append(_vector(model, model.tokenizer.tokens([id])))
    flat, kept = _projected(np.array(vectors, np.float64))
    points = [MapPoint(*place, x, y) for place, (x, y) in zip(places, flat.tolist(), strict=True)]
    return WordMap(text, terms, points, kept)


def word_sum(model: CoreModel, words: str | None = None, count: int = 8) -> WordSum:
    """The tokens nearest by cosine to a sum such as `king - man + woman`. None is left out."""
    text = _checked("{} - {} + {}".format(*_example(model)[1]) if words is None else words)
    word = rf'\s*({QUOTED}|[^\s"“”+−–-]+)\s*'
    if not re.fullmatch(rf"\s*[+−–-]?{word}([+−–-]{word})*", text):
        raise Error(
            "This cannot be read as a sum. Put + or - between words, as in king - man + woman, "
            'and quotes around one with a space or a sign, as in "New York".'
        )
    signed = re.findall(rf"([+−–-]?){word}", text.strip())
    terms = _terms(model, [(1 if sign in ("", "+") else -1, own) for sign, own in signed])
    rows = np.array([term.sign * _vector(model, term.tokens) for term in terms], np.float64)
    if np.linalg.norm(total := rows.sum(axis=0)) <= 1e-6 * np.linalg.norm(rows):
        raise Error("This comes to zero, which is near no token. Change one of its words.")
    [scores] = cosines(model, total[None].astype(np.float32))
    order = likeliest(scores, len(scores))
    ranks, given = np.argsort(order), {token.id for term in terms for token in term.tokens}
    ids = sorted({*likeliest(scores, count).tolist(), *given}, key=lambda id: ranks[id])
    nearest = [
        Near(int(ranks[id]) + 1, id, model.tokenizer.text(id), float(scores[id]), id in given)
        for id in ids
    ]
    return WordSum(text, terms, nearest)


def _checked(text: str) -> str:
    if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
        raise Error(f"Give the words as a text of at most {MOST_CHARACTERS} characters.")
    check_unicode(text, "text")
    return text


def _example(model: CoreModel) -> tuple[list[str], list[str]]:
    for mapped, summed in EXAMPLES:
        with suppress(Error):
            if all(len(_term(model, word).tokens) == 1 for word in (*mapped, *summed)):
                return mapped, summed
    ids = [f"#{id % model.spec.vocabulary}" for id in (1, 2, 3)]
    return ids, ids


def _terms(model: CoreModel, signed: list[tuple[int, str]]) -> list[GivenWord]:
    if model.spec.bare:
        model.graph.part("logits")  # Refuses it, for it has no vocabulary.
    if not 0 < len(signed) <= MOST_WORDS:
        raise Error(f"That is {len(signed)} words. Give from 1 to {MOST_WORDS}.")
    return [_term(model, word, sign) for sign, word in signed]


def _term(model: CoreModel, word: str, sign: int = 1) -> GivenWord:
    """`#12` is an id, and a quoted word is split as it is. Any other gets a leading space, unless
    that makes more tokens of it."""
    tokenizer, spaced = model.tokenizer, False
    if re.fullmatch("#[0-9]{1,9}", word):
        ids = [model.token_id(int(word[1:]))]
    elif re.fullmatch(QUOTED, word):
        ids = tokenizer.split(word := word[1:-1], special=False)
    else:
        ids = after_space = tokenizer.split(word, special=False)
        with suppress(Error):  # An alphabet may have no space.
            after_space = tokenizer.split(f" {word}", special=False)
        if spaced := after_space != ids and len(after_space) <= len(ids):
            ids = after_space
    is_text = not (isinstance(tokenizer, NoTokenizer) or word.startswith("#"))
    if not ids or (is_text and any(map(tokenizer.is_unknown, ids))):
        raise Error(f"{model.name} has no tokens that spell {word!r}. Choose another word.")
    check_rows(model, ids)
    return GivenWord(word, tokenizer.tokens(ids), spaced, sign)


def _vector(model: CoreModel, tokens: Sequence[Token]) -> NDArray[np.float32]:
    device, table = model.device, model.forward.weights["embed.weight"]
    with device.computing():
        rows = np.concatenate([device.to_host(table[own.id : own.id + 1]) for own in tokens])
    if not np.isfinite(rows).all():
        raise Error("The embedding table is not finite there. Check the model's weights.")
    return np.asarray(rows.mean(axis=0), np.float32)


def _projected(vectors: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    left, sizes, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    flat = np.pad(left * sizes, ((0, 0), (0, 1)))[:, :2]
    flat *= np.where(flat[0] > 0, -1, 1)  # An axis has no sign of its own.
    variance = float((sizes**2).sum())
    return flat, float((flat**2).sum()) / variance if variance > 1e-12 else 1.0
