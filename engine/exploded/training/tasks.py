"""What a model is trained to do: its letters, and where its batches come from."""

import re
import unicodedata
from abc import ABC, abstractmethod
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, Literal, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.text.letters import Letters

TaskName: TypeAlias = Literal["repeat", "sort", "text"]

SHORTEST, LONGEST = 4, 11  # A stretch that is repeated or sorted.
LEAST_TEXT, MOST_TEXT = 500, 2_000_000
LEAST_ALPHABET, MOST_ALPHABET = 3, 2_000
HELD_OUT_SHARE = 0.1
EXAMPLE = 16  # Letters in a text's prompt.


@dataclass(frozen=True)
class Examples:
    """The model reads all of a sequence but its last letter, and guesses each next one."""

    letters: NDArray[np.intp]  # B,T+1
    counted: NDArray[np.bool_]  # B,T: whether the guess made at this token is in the loss.

    @property
    def ids(self) -> NDArray[np.intp]:
        return self.letters[:, :-1]

    @property
    def targets(self) -> NDArray[np.intp]:
        return self.letters[:, 1:]


class Task(ABC):
    title: ClassVar[str]
    steps: ClassVar[int]  # By default.
    sequences: ClassVar[int] = 32  # In a batch.
    length: ClassVar[int] = 24  # The tokens that the model reads, and so its context.
    tokenizer: Letters
    prompt: str  # An example,
    answer: str  # and the letter that should follow it.

    @abstractmethod
    def batch(self, dice: Generator) -> Examples: ...

    def held_out(self) -> Examples:
        """Sequences that no batch draws, but by a remote chance."""
        return self.batch(np.random.default_rng(0))


class Repeat(Task):
    """Random letters, in which a stretch then repeats to the end. Only the repeats count."""

    title, steps = "Continue a repeat", 400
    tokenizer, prompt, answer = Letters(ascii_lowercase), "qzplanetplane", "t"

    def batch(self, dice: Generator) -> Examples:
        drawn = dice.integers(len(ascii_lowercase), size=(self.sequences, self.length + 1))
        period = dice.integers(SHORTEST, LONGEST + 1, (self.sequences, 1))
        start = dice.integers(0, self.length - 2 * period + 1)
        at = np.arange(self.length + 1)
        sources = np.where(at < start, at, start + (at - start) % period)
        return Examples(np.take_along_axis(drawn, sources, 1), at[:-1] >= start + period)


class Sort(Task):
    """Different letters, `>`, the same in order, and full stops. The answer and one stop count.

    With a letter twice it would have to count too, and it then gets most long words wrong.
    """

    title, steps = "Sort letters", 600
    tokenizer, prompt, answer = Letters(ascii_lowercase + ">."), "planet>ael", "n"

    def batch(self, dice: Generator) -> Examples:
        arrow, stop = self.tokenizer.split(">.")
        at = np.arange(self.length + 1)
        count = dice.integers(SHORTEST, LONGEST + 1, (self.sequences, 1))
        shuffled = dice.permuted(np.tile(np.arange(arrow), (self.sequences, 1)), axis=1)
        drawn = np.where(at < count, shuffled[:, : len(at)], stop)
        ordered = np.take_along_axis(np.sort(drawn), np.maximum(at - count - 1, 0), 1)
        letters = np.where(at < count, drawn, np.where(at == count, arrow, ordered))
        return Examples(letters, (count <= at[:-1]) & (at[:-1] <= 2 * count))


class Text(Task):
    """Stretches of a text, in which every letter counts. Its last tenth is held out."""

    title, steps = "Your own text", 800
    sequences, length = 16, 48

    def __init__(self, text: str) -> None:
        self.tokenizer = Letters(alphabet_of(text))
        ids = np.array(self.tokenizer.split(text))
        cut = len(ids) - int(HELD_OUT_SHARE * len(ids))
        self._seen, self._unseen = ids[:cut], ids[cut:]
        line = re.search(f".{{{EXAMPLE + 1}}}", text)  # One line suits a box for prompts.
        example = line[0] if line else text[: EXAMPLE + 1]
        self.prompt, self.answer = example[:-1], example[-1]

    def batch(self, dice: Generator) -> Examples:
        starts = dice.integers(len(self._seen) - self.length, size=self.sequences)
        return self._stretches(self._seen, starts)

    def held_out(self) -> Examples:
        last = len(self._unseen) - self.length - 1
        starts = np.linspace(0, last, min(self.sequences, -(-last // self.length) + 1))
        return self._stretches(self._unseen, starts.astype(np.intp))

    def _stretches(self, ids: NDArray[np.intp], starts: NDArray[np.intp]) -> Examples:
        letters = ids[starts[:, None] + np.arange(self.length + 1)]
        return Examples(letters, np.ones((len(starts), self.length), bool))


TASKS: dict[TaskName, type[Task]] = {"repeat": Repeat, "sort": Sort, "text": Text}


def cleaned(text: str) -> str:
    """The same, however it was saved: with no BOM, one kind of line end, and accents composed."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", lines).rstrip("\n")


def alphabet_of(text: str) -> str:
    if not LEAST_TEXT <= len(text) <= MOST_TEXT:
        raise Error(
            f"The text has {len(text):,} letters. It needs at least {LEAST_TEXT}, so that a tenth "
            "can be held out. Give more."
            if len(text) < LEAST_TEXT
            else f"The text has {len(text):,} letters, and the limit is {MOST_TEXT:,}. Cut it."
        )
    alphabet = "".join(sorted(set(text)))
    if any(unicodedata.category(letter) == "Cs" for letter in alphabet):
        raise Error("The text holds half of a surrogate pair, which is no letter. Take it out.")
    if not LEAST_ALPHABET <= len(alphabet) <= MOST_ALPHABET:
        raise Error(
            f"The text has {len(alphabet):,} different letters. It must have from "
            f"{LEAST_ALPHABET} to {MOST_ALPHABET:,}. Give another."
        )
    return alphabet
