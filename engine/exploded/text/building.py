"""How a tokenizer arrives at its tokens, worked through from its own tables.

The library gives only the result. Here the steps are taken again, and checked against it.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby, pairwise
from math import isclose
from typing import Literal
from weakref import WeakKeyDictionary

from exploded.text.subwords import Subwords
from exploded.text.tokens import Token, Tokenizer

Method = Literal["merges", "longest", "likeliest", "fixed", "added", "whole", "unknown", "other"]

CUTS = 5  # Of a Unigram word's, the best so many are shown.
REACH = 8  # A word is looked for this many tokens to each side.


@dataclass(frozen=True)
class WordStep:
    pieces: tuple[str, ...]  # The whole word, after this step.
    made: int | None = None  # Which of them is new.
    rank: int | None = None  # Of a merge: its place in the tokenizer's list, from 1.
    score: float | None = None  # Of a cut: the sum of its pieces' log-probabilities.


@dataclass(frozen=True)
class BuiltWord:
    """A stretch of text that is split by itself. The last of its steps has its tokens.

    `merges` is BPE, `longest` WordPiece and `likeliest` Unigram. The other methods have no steps:
    `fixed` letters or bytes, an `added` token, a word that is taken `whole` before any merge, one
    with an `unknown` token, and `other`, where the steps cannot be taken again.
    """

    method: Method
    steps: tuple[WordStep, ...]
    tokens: tuple[Token, ...]


def words_of(tokenizer: Tokenizer, text: str) -> list[BuiltWord]:
    if not isinstance(tokenizer, Subwords):
        ids = tokenizer.split(text, special=False)
        return [BuiltWord("fixed", (), tokenizer.tokens(ids))] if ids else []
    if tokenizer not in _TABLES:
        _TABLES[tokenizer] = _Tables(tokenizer)
    return [_worked(tokenizer, ids) for ids in _grouped(tokenizer, text)]


def around(tokenizer: Tokenizer, ids: Sequence[int], position: int) -> tuple[int, int, str]:
    """Where the tokens between two spaces start and stop, and a text for them."""

    def opens(at: int) -> bool:
        return _opens(tokenizer, ids[at - 1], ids[at])

    start = next((at for at in range(position, 0, -1)[:REACH] if opens(at)), None)
    stop = next((at for at in range(position + 1, len(ids))[:REACH] if opens(at)), None)
    tokens = tokenizer.tokens(ids)  # A character's bytes stay together.
    start = tokens[start or max(0, position - REACH)].start
    stop = tokens[(stop or min(len(ids), position + 1 + REACH)) - 1].stop
    if isinstance(tokenizer, Subwords):
        return start, stop, tokenizer.pipeline.decode(ids[start:stop], skip_special_tokens=False)
    return start, stop, tokenizer.decode(ids[start:stop])


def _opens(tokenizer: Tokenizer, before: int, id: int) -> bool:
    if not (tokenizer.special | {tokenizer.mask}).isdisjoint((before, id)):
        return True
    model = tokenizer.pipeline.model if isinstance(tokenizer, Subwords) else None
    if prefix := getattr(model, "continuing_subword_prefix", None):
        return not tokenizer.text(id).startswith(prefix)
    return tokenizer.text(id)[:1].isspace()


def _grouped(tokenizer: Subwords, text: str) -> Iterator[list[int]]:
    """The library's own words. Llama 2's takes a whole text as one, so that is cut at spaces."""
    ids, numbers = tokenizer.numbered(text)
    for _, pairs in groupby(zip(numbers, ids, strict=True), lambda pair: pair[0]):
        word: list[int] = []
        for _, id in pairs:
            if tokenizer.text(id).startswith(" ") and word and tokenizer.text(word[-1]).strip():
                yield word
                word = []
            word.append(id)
        yield word


def _worked(tokenizer: Subwords, ids: list[int]) -> BuiltWord:
    tables, tokens = _TABLES[tokenizer], tokenizer.tokens(ids)
    pieces = [str(tokenizer.pipeline.id_to_token(id)) for id in ids]
    if any(map(tokenizer.is_unknown, ids)):
        return BuiltWord("unknown", (), tokens)
    if len(ids) == 1 and ids[0] in tables.added:
        return BuiltWord("added", (), tokens)
    if tables.takes_whole and len(ids) == 1:
        return BuiltWord("whole", (), tokens)

    def shown(piece: str) -> str:
        id = tokenizer.pipeline.token_to_id(piece)
        return piece if id is None else tokenizer.text(id)

    method, work = _WAYS[tables.kind]
    steps = work(tables, pieces)
    if not steps or list(steps[-1].pieces) != pieces:
        return BuiltWord("other", (), tokens)
    told = (WordStep(tuple(map(shown, own.pieces)), own.made, own.rank, own.score) for own in steps)
    return BuiltWord(method, tuple(told), tokens)


class _Tables:
    def __init__(self, tokenizer: Subwords) -> None:
        model = json.loads(tokenizer.pipeline.to_str())["model"]
        self.kind: str = model["type"]
        self.id_of: Callable[[str], int | None] = tokenizer.pipeline.model.token_to_id
        self.added = frozenset(tokenizer.pipeline.get_added_tokens_decoder())
        self.prefix: str = model.get("continuing_subword_prefix") or ""
        self.takes_whole: bool = model.get("ignore_merges", self.kind == "WordLevel")
        self.falls_back: bool = model.get("byte_fallback", False)
        self.ranks = {tuple(pair): rank for rank, pair in enumerate(model.get("merges", ()), 1)}
        self.scores: dict[str, float] = dict(model["vocab"]) if self.kind == "Unigram" else {}


_TABLES: WeakKeyDictionary[Subwords, _Tables] = WeakKeyDictionary()


def _merges(tables: _Tables, tokens: list[str]) -> list[WordStep]:
    """Start from single letters, and keep joining the neighbours that come first in the list."""
    letter = "<0x[0-9A-F]{2}>|." if tables.falls_back else "."
    pieces = [each for token in tokens for each in re.findall(letter, token, re.DOTALL)]
    steps, ranks = [WordStep(tuple(pieces))], tables.ranks
    while known := [(ranks[pair], at) for at, pair in enumerate(pairwise(pieces)) if pair in ranks]:
        rank, at = min(known)
        pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        steps.append(WordStep(tuple(pieces), at, rank))
    return steps


def _longest(tables: _Tables, tokens: list[str]) -> list[WordStep]:
    """Keep taking the longest start of what is left that is in the vocabulary."""
    rest = tokens[0] + "".join(token.removeprefix(tables.prefix) for token in tokens[1:])
    steps, taken = [WordStep((rest,))], list[str]()
    while rest:
        prefix = tables.prefix if taken else ""
        lengths = range(len(rest), 0, -1)
        length = next(n for n in lengths if tables.id_of(prefix + rest[:n]) is not None)
        taken.append(prefix + rest[:length])
        rest = rest[length:]
        steps.append(WordStep((*taken, rest) if rest else tuple(taken), len(taken) - 1))
    return steps


def _likeliest(tables: _Tables, tokens: list[str]) -> list[WordStep]:
    """The cuts whose pieces' scores have the greatest sums, with the best one last."""
    word, scores = "".join(tokens), tables.scores
    best: list[list[tuple[float, tuple[str, ...]]]] = [[(0.0, ())]]  # For each start of the word.
    for stop in range(1, len(word) + 1):
        ends = ((start, word[start:stop]) for start in range(stop))
        cuts = (
            (total + scores[piece], (*pieces, piece))
            for start, piece in ends
            if piece in scores
            for total, pieces in best[start]
        )
        best.append(nlargest(CUTS, cuts))
    # The same pieces in another order have the same sum, and the library's choice then leads.
    found, own = best[-1], (sum(scores[token] for token in tokens), tuple(tokens))
    if found and isclose(own[0], found[0][0]):
        found = [own, *(cut for cut in found if cut[1] != own[1])][:CUTS]
    return [WordStep(pieces, score=total) for total, pieces in reversed(found)]


_WAYS: dict[str, tuple[Method, Callable[[_Tables, list[str]], list[WordStep]]]] = {
    "BPE": ("merges", _merges),
    "WordPiece": ("longest", _longest),
    "Unigram": ("likeliest", _likeliest),
    "WordLevel": ("other", lambda tables, tokens: []),
}
