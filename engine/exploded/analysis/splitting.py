"""How text becomes tokens: a word, step by step, and one text in several tokenizers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from exploded.basics.errors import Error
from exploded.graph.indexing import index_in
from exploded.graph.parts import Stack
from exploded.models.run import CoreRun
from exploded.text.building import BuiltWord, around, words_of
from exploded.text.prompts import check_unicode
from exploded.text.tokens import NoTokenizer, Token, Tokenizer

MOST_BUILT, MOST_COMPARED = 100, 1000  # Characters. A word's steps grow with its length squared.


@dataclass(frozen=True)
class Building:
    words: list[BuiltWord]
    as_run: bool = True  # Not so where a run has other tokens than its text would be given.


@dataclass(frozen=True)
class Split:
    model: str
    tokens: tuple[Token, ...]
    shared: tuple[bool, ...]  # For each: whether every tokenizer has one for the same characters.
    unknown: tuple[bool, ...]  # Whether it stands for text that the vocabulary lacks.
    count: int


def build(tokenizer: Tokenizer, text: str) -> Building:
    """Each word of a short text, with the steps that give its tokens."""
    _check(tokenizer, text, MOST_BUILT)
    return Building(words_of(tokenizer, text))


def build_at(run: CoreRun, position: int | None = None, stack: Stack | None = None) -> Building:
    """The same for the word that one of a run's tokens is part of."""
    tokenizer = run.model.tokenizer
    _check(tokenizer, "", 0)
    ids = run.source_ids if run.graph.stack(stack)[0].stack == "encoder" else run.ids
    at = index_in(run.row(None) if position is None else position, len(ids), "the prompt")
    start, stop, text = around(tokenizer, ids, at)
    words = words_of(tokenizer, text)
    if tuple(token.id for word in words for token in word.tokens) != ids[start:stop]:
        return Building(words, as_run=False)
    return Building([[word for word in words for _ in word.tokens][at - start]])


def compare(tokenizers: Mapping[str, Tokenizer], text: str) -> list[Split]:
    """One text in each of these tokenizers, without the tokens that they add by themselves."""
    for tokenizer in tokenizers.values():
        _check(tokenizer, text, MOST_COMPARED)
    spans = {name: _spans(tokenizer, text) for name, tokenizer in tokenizers.items()}
    counts, alone, splits = [Counter(own) for own in spans.values()], len(spans) == 1, []
    for name, tokenizer in tokenizers.items():
        ids = tokenizer.split(text, special=False)
        shared = tuple(all(each[span] == 1 for each in counts) or alone for span in spans[name])
        unknown = tuple(map(tokenizer.is_unknown, ids))
        splits.append(Split(name, tokenizer.tokens(ids), shared, unknown, len(ids)))
    return splits


def _spans(tokenizer: Tokenizer, text: str) -> list[tuple[int, int]]:
    """Less a word's leading space, which only some tokenizers count as its own."""
    spans = tokenizer.offsets(text, chat=False) or [(0, 0)] * len(tokenizer.split(text, False))
    return [
        (stop - (len(text[start:stop].lstrip()) or stop - start), stop) for start, stop in spans
    ]


def _check(tokenizer: Tokenizer, text: str, most: int) -> None:
    if not isinstance(tokenizer, Tokenizer) or not isinstance(text, str):
        raise Error("Give a tokenizer, such as model.tokenizer, and a text.")
    if isinstance(tokenizer, NoTokenizer):
        raise Error("A model without a tokenizer splits no text. Choose one that reads text.")
    if len(text) > most:
        raise Error(
            f"The text has {len(text):,} characters, and the limit is {most:,}. Shorten it."
        )
    check_unicode(text, "text")
