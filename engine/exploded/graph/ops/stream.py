"""Starting the residual stream, and adding to it."""

from dataclasses import dataclass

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
        rows = read(self.table, at)[read(self.rows, at)].astype(np.float32, copy=False)
        return rows if self.scale == 1 else rows * self.scale

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return summed_by_row(read, at[self.axis], read(self.rows, at), out.grad) * self.scale

    def terms(self, look: Look, cell: Point) -> Working:
        value = look(self.table, {**cell, self.axis: int(look(self.rows, cell).values)})
        return Working([(value,) if self.scale == 1 else (value, number("scale", self.scale))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.rows, self.table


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
