"""One example, in the words around it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from exploded.basics.errors import Error
from exploded.models.model import CoreModel
from exploded.surveys.passages import frame

BEFORE, AFTER = 9, 3  # Tokens in an excerpt. Of a pair, so many lie around each.
BEFORE_PAIR = 4

Kind = Literal["context", "token", "source", "gap"]
MARKS: dict[Kind, str] = {"token": "[{}]", "source": "<{}>"}


@dataclass(frozen=True)
class Span:
    text: str
    kind: Kind  # The example's token, the one that it looks at, their context, or a cut.


@dataclass(frozen=True, repr=False)
class Example:
    """A run of `ids` has `value` at `position`."""

    value: float  # A unit's, or a head's attention weight.
    position: int
    source: int | None  # The position that a head looks at.
    excerpt: list[Span]
    ids: list[int]  # The whole passage,
    text: str  # and its text,
    retypes: bool  # which as a prompt may split into other tokens.

    def __repr__(self) -> str:
        marked = "".join(MARKS.get(span.kind, "{}").format(span.text) for span in self.excerpt)
        return f"<{self.value:.3g} {marked!r}>"

    @classmethod
    def of(
        cls, model: CoreModel, ids: list[int], value: float, position: int, source: int | None
    ) -> "Example":
        opening, closing = frame(model)
        text, retypes = model.decode(ids[len(opening) : len(ids) - len(closing)]), False
        with suppress(Error):
            retypes = model.encode(text) == tuple(ids)
        spans = _excerpt(model, ids, position, source)
        return cls(value, position, source, spans, ids, text, retypes)


def _excerpt(model: CoreModel, ids: Sequence[int], position: int, source: int | None) -> list[Span]:
    """A character that is split over tokens is kept whole."""
    tokenizer, before = model.tokenizer, BEFORE if source is None else BEFORE_PAIR
    tokens, text = tokenizer.tokens(ids), tokenizer.decode(ids)
    places = [position] if source is None else [position, source]

    def kind(at: int) -> Kind:
        group = range(tokens[at].start, tokens[at].stop)
        if position in group or source in group:
            return "token" if position in group else "source"
        return "context" if any(-before <= group[0] - p <= AFTER for p in places) else "gap"

    spans, start = [], 0
    for own, run in groupby(range(len(ids)), kind):
        stop = len(tokenizer.decode(ids[: max(run) + 1]))
        spans.append(Span("…" if own == "gap" else text[start:stop], own))
        start = stop
    return spans
