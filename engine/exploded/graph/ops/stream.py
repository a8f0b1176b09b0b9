"""Starting the residual stream, and adding to it."""

from abc import abstractmethod
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from exploded.devices import Array
from exploded.graph.parts import Box, Op, Outcome, Read, Unary
from exploded.graph.terms import Look, Point, Working, number


@dataclass(frozen=True)
class Embed(Op):
    """Each token's row of a table, chosen by its id or by its position."""

    kind = "embed"
    rows: str
    table: str
    axis: str  # The table's first.
    scale: float = 1.0

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        rows = read(self.table, at)[self.picks(read, at)].astype(np.float32, copy=False)
        return rows if self.scale == 1 else rows * self.scale

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return summed_by_row(read, at[self.axis], self.picks(read, at), out.grad) * self.scale

    def picks(self, read: Read, at: Box) -> Array:
        return read(self.rows, at)

    def pick(self, look: Look, cell: Point) -> int:
        return int(look(self.rows, cell).values)

    def terms(self, look: Look, cell: Point) -> Working:
        value = look(self.table, {**cell, self.axis: self.pick(look, cell)})
        return Working([(value,) if self.scale == 1 else (value, number("scale", self.scale))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.rows, self.table


@dataclass(frozen=True)
class EmbedByCount(Embed):
    """A token's row depends on how often one token, the marker, has come up in its sequence."""

    marker: int | None = None

    @abstractmethod
    def by_count(self, xp: ModuleType, positions: Array, is_marker: Array, earlier: Array) -> Array:
        """`earlier` counts the markers before each token."""

    def picks(self, read: Read, at: Box) -> Array:
        return self._all(read.xp, read(self.rows, {}), read("positions", {}))[at["token"]]

    def pick(self, look: Look, cell: Point) -> int:
        ids, positions = (
            look(name, {}).values.astype(np.intp) for name in (self.rows, "positions")
        )
        return int(self._all(np, ids, positions)[cell["token"]])

    def _all(self, xp: ModuleType, ids: Array, positions: Array) -> Array:
        is_marker = (ids == (-1 if self.marker is None else self.marker)).astype(np.intp)
        before = xp.cumsum(is_marker) - is_marker
        starts = xp.arange(len(ids)) - positions  # Without a mask, a sequence has all its rows.
        return self.by_count(xp, positions, is_marker, before - before[starts])


class EmbedType(EmbedByCount):
    """Row 0 up to the first separator, and row 1 for the second sentence."""

    def by_count(self, xp: ModuleType, positions: Array, is_marker: Array, earlier: Array) -> Array:
        return xp.clip(earlier, 0, 1)


class EmbedAfterPadding(EmbedByCount):
    """Positions count on from the padding token's id, and pass over that token."""

    def by_count(self, xp: ModuleType, positions: Array, is_marker: Array, earlier: Array) -> Array:
        return (1 - is_marker) * (positions + 1 - earlier) + self.marker


@dataclass(frozen=True)
class Add(Op):
    kind = "add"
    inputs: tuple[str, ...]  # The stream, and then what is written to it.

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        total = read(self.inputs[0], at)
        for write in self.inputs[1:]:
            total = read.xp.add(total, read(write, at), out=out)
        return total

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return out.grad

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(name, cell),) for name in self.inputs])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.inputs


@dataclass(frozen=True)
class Scale(Unary):
    kind = "scale"
    by: float

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read(self.x, at) * self.by

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return out.grad * self.by

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.x, cell), number("scale", self.by))])


@dataclass(frozen=True)
class Same(Unary):
    """A second name: one block's output is the next one's input."""

    kind = "same"

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read(self.x, at)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return out.grad

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.x, cell),)])


def summed_by_row(read: Read, rows: slice, picked: Array, grads: Array) -> Array:
    """For each of these rows of a table, the sum of the gradients of the lookups that picked it."""
    is_pick = read.xp.arange(rows.start, rows.stop, rows.step)[:, None] == picked
    return read.device.matmul(is_pick.astype(np.float32), grads)
