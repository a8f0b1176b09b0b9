"""Axes of tokens and of blocks. A token is placed by its position, so repeated words stay apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.basics.visible import visible
from exploded.graph.indexing import locate
from exploded.graph.parts import Part
from exploded.plot.figure import LETTER, Json, literal
from exploded.text.tokens import Token

Window = slice | range | None

MOST_LETTERS = 12
LEAST_LABELLED = 11  # Pixels for each token.


def short(text: str, most: int = MOST_LETTERS) -> str:
    return visible(text if len(text) <= most else f"{text[: most - 1]}…")


def token_at(tokens: Sequence[Token], position: int) -> str:
    return f"“{short(tokens[position].text)}” (position {position % len(tokens)})"


@dataclass(frozen=True)
class TokenAxis:
    """Consecutive tokens, in `bins` cells."""

    tokens: Sequence[Token]
    positions: range
    bins: int

    @classmethod
    def of(cls, tokens: Sequence[Token], window: Window, name: str, most: int) -> "TokenAxis":
        if isinstance(window, range):  # One from -4 to 0 is the last four.
            stop = None if window.start < 0 == window.stop else window.stop
            window = slice(window.start, stop, window.step)
        positions = range(0)
        if isinstance(window, slice | None):
            locate(name, ("token",), [len(tokens)], [window or slice(None)])  # Refuses a bad slice.
            positions = range(len(tokens))[window or slice(None)]
        if not positions or positions.step != 1:
            raise Error(
                f"`{name}` takes consecutive positions from 0 to {len(tokens) - 1}, as "
                f"range(0, {len(tokens)}) or slice(-1, None) does, and not {window!r}."
            )
        return cls(tokens, positions, min(len(positions), most))

    @property
    def index(self) -> slice:
        return slice(self.positions.start, self.positions.stop)

    @property
    def pooled(self) -> bool:
        return self.bins < len(self.positions)

    @property
    def centres(self) -> NDArray[np.float64]:
        edges = np.arange(self.bins + 1) * len(self.positions) // self.bins
        return np.asarray(self.positions.start + (edges[:-1] + edges[1:] - 1) / 2)

    def labelled(self, pixels: float) -> bool:
        return not self.pooled and pixels / self.bins >= LEAST_LABELLED

    def room(self, pixels: float) -> int:
        """What its labels take, across the axis."""
        if self.pooled:
            return 4 * LETTER + 8
        letters = max(len(short(self.tokens[at].text)) for at in self.positions)
        return LETTER * (letters + (0 if self.labelled(pixels) else 4)) + 12

    def axis(self, pixels: float, across: bool) -> Json:
        """Every token is named where there is room. Otherwise some are, and more on zooming in."""
        ends = [self.positions.start - 0.5, self.positions.stop - 0.5]
        axis: Json = {"range": ends if across else ends[::-1], "tickformat": "d"}
        if self.pooled:
            return axis | {"tickangle": 0}
        names = [short(self.tokens[at].text) for at in self.positions]
        if across:
            upright = LETTER * max(map(len, names)) <= pixels / self.bins and self.labelled(pixels)
            axis["tickangle"] = 0 if upright else -90
        if self.labelled(pixels):
            return axis | {"tickvals": list(self.positions), "ticktext": [*map(literal, names)]}
        aliases = zip(self.positions, names, strict=True)
        return axis | {"labelalias": {str(at): literal(f"{name} {at}") for at, name in aliases}}

    def height(self, pixels: float) -> int:
        """What its labels take, above or below an axis that runs across."""
        return self.room(pixels) if self.axis(pixels, True)["tickangle"] else 24


def extent(**axes: TokenAxis) -> str:
    """The note for a figure that leaves tokens out, or pools them."""
    notes = [
        f"{name.capitalize()} {each.positions[0]} to {each.positions[-1]} of {len(each.tokens):,}."
        for name, each in axes.items()
        if len(each.positions) < len(each.tokens)
    ]
    if any(each.pooled for each in axes.values()):
        sizes = " × ".join(str(ceil(len(a.positions) / a.bins)) for a in axes.values())
        notes.append(f"Pooled: a cell is the largest of up to {sizes} tokens.")
    return " ".join(notes)


def counting(count: int, most: int = 16) -> Json:
    """An axis of blocks or heads."""
    return {"dtick": ceil(count / most), "tick0": 0, "range": [-0.5, count - 0.5]}


def row_name(part: Part) -> str:
    """`3` for a part of blocks.3.attn, and `cross 3` for one of decoder.blocks.3.cross_attn."""
    crosses = part.sublayer and part.sublayer.role == "cross_attention"
    return f"{'cross' if crosses else (part.stack or '')[:3]} {part.block}".strip()


def blocks(count: int) -> Json:
    return counting(count, 32) | {"title": {"text": "block"}}


def rows(parts: Sequence[Part]) -> Json:
    """An axis with a row for each of these parts."""
    if parts[0].stack is None:
        return blocks(len(parts))
    ticks = {"tickvals": list(range(len(parts))), "ticktext": [*map(row_name, parts)]}
    return ticks | {"title": {"text": ""}, "range": [-0.5, len(parts) - 0.5]}
