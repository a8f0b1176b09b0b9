"""From texts of any length to passages that the model reads, and portions of those."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from exploded.basics.errors import Error
from exploded.graph.indexing import check_whole
from exploded.models.model import CoreModel
from exploded.text.prompts import check_rows, check_text

Text: TypeAlias = str | Iterable[int]

LENGTH, MOST_LENGTH = 64, 2048  # Of a passage, in tokens.
PORTION_TOKENS = 8192
PHRASE = 4  # Tokens. Examples that end in the same ones are one example.
STRETCH = 2**16  # Characters that are split into tokens at once.


@dataclass(frozen=True)
class Passage:
    ids: tuple[int, ...]  # With what the tokenizer puts around a text.
    before: tuple[int, ...] = ()  # What its first phrases begin with, in the text.
    opening: int = 0  # How many of its tokens come before the text's.

    @cached_property
    def digest(self) -> int:
        return xxh3_64_intdigest(np.array(self.ids, "<u4").tobytes())

    @cached_property
    def phrases(self) -> NDArray[np.uint32]:
        """For each token, a hash of it and those just before. It is the same wherever it is cut."""
        padding = [0] * (PHRASE - 1 + self.opening - len(self.before))
        ids = np.array([*padding, *self.before, *self.ids[self.opening :]], np.uint32)
        return hashed(*(ids[n : n + len(self.ids)] for n in range(PHRASE)))


@dataclass(frozen=True)
class Portion:
    """What is surveyed at once, here or on a worker. The same texts always give the same ones."""

    number: int
    passages: tuple[Passage, ...]

    @cached_property
    def tokens(self) -> int:
        return sum(len(passage.ids) for passage in self.passages)

    @cached_property
    def digest(self) -> int:
        digests = [self.number, *(passage.digest for passage in self.passages)]
        return xxh3_64_intdigest(np.array(digests, "<u8").tobytes())


def hashed(*columns: NDArray[np.integer]) -> NDArray[np.uint32]:
    """One for each row."""
    mixed = np.zeros(columns[0].shape, np.uint64)
    for column in columns:
        mixed = (mixed ^ (mixed >> 29) ^ column.astype(np.uint64)) * 0x9E3779B97F4A7C15
    return (mixed >> 32).astype(np.uint32)


def frame(model: CoreModel) -> tuple[list[int], list[int]]:
    """What the tokenizer puts before a text, and after it."""
    ids = model.tokenizer.split("")
    cut = len(ids) - model.tokenizer.appends
    return ids[:cut], ids[cut:]


def checked_length(model: CoreModel, length: int | None) -> int:
    most = min(MOST_LENGTH, model.spec.context)
    length = min(LENGTH, most) if length is None else length
    check_whole("A passage's length", length, 4)
    if length > most:
        raise Error(f"A passage for {model.name} has at most {most:,} tokens. Give a lower length.")
    return int(length)


def stretches(pieces: Iterable[str]) -> Iterator[str]:
    """Running text, however it arrives, cut before a space. A stretch is not cut again."""
    rest = ""
    for piece in pieces:
        rest, start = rest + piece, 0
        while len(rest) - start > STRETCH:
            word = re.compile(r".*\S(?=\s)", re.S).match(rest, start, start + STRETCH)
            yield rest[start : (start := word.end() if word else start + STRETCH)]
        rest = rest[start:]
    yield rest


def portions(model: CoreModel, texts: Iterable[Text], length: int) -> Iterator[Portion]:
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise Error('Give the texts as a list or an iterator, as in ["One text", "Another"].')
    held: list[Passage] = []
    number = tokens = 0
    for passage in _passages(model, texts, length):
        held.append(passage)
        if (tokens := tokens + len(passage.ids)) >= PORTION_TOKENS:
            yield Portion(number, tuple(held))
            held, number, tokens = [], number + 1, 0
    if held:
        yield Portion(number, tuple(held))
    elif not number:
        raise Error("There is nothing to survey. Give at least one text of two tokens or more.")


def _passages(model: CoreModel, texts: Iterable[Text], length: int) -> Iterator[Passage]:
    opening, closing = frame(model)
    room = length - len(opening) - len(closing)
    for number, text in enumerate(texts):
        try:
            for ids in _split(model, text, opening, closing):
                for start in range(0, len(ids), room):
                    own = (*opening, *ids[start : start + room])
                    before = tuple(ids[max(0, start - PHRASE + 1) : start])
                    if len(own) > 1:  # The first token tells nothing.
                        yield Passage((*own, *closing), before, len(opening))
        except Error as error:
            raise Error(f"texts[{number}]: {error}") from None


def _split(
    model: CoreModel, text: Text, opening: list[int], closing: list[int]
) -> Iterator[Sequence[int]]:
    if isinstance(text, str):
        for stretch in stretches([text]):
            for start in range(0, len(stretch), model.spec.context):
                check_text(model, stretch[start : start + model.spec.context], "text")
            check_rows(model, ids := model.tokenizer.split(stretch, special=False))
            yield ids
        return
    if isinstance(text, bytes | Mapping) or not isinstance(text, Iterable):
        raise Error(f"A text is a string or a list of token ids, not {type(text).__name__}.")
    given, size = list(text), model.spec.context
    ids = [id for at in range(0, len(given), size) for id in model.encode(given[at : at + size])]
    ids = ids[len(opening) :] if ids[: len(opening)] == opening else ids
    yield ids[: -len(closing)] if closing and ids[-len(closing) :] == closing else ids
