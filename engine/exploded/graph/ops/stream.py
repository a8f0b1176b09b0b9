"""Starting the residual stream, and adding to it."""

from dataclasses import dataclass

import numpy as np

from exploded.devices import Array
from exploded.graph.parts import Box, Op, Read, Unary
from exploded.graph.terms import Look, Point, Working, number


@dataclass(frozen=True)
class Embed(Op):
    """Each token's row of a table, chosen by its id or by its position."""

    kind = "embed"
    rows: str
    table: str
    scale: float = 1.0

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        rows = read(self.table, at)[read(self.rows, at)].astype(np.float32, copy=False)
        return rows if self.scale == 1 else rows * self.scale

    def terms(self, look: Look, cell: Point) -> Working:
        row = int(look(self.rows, cell).values)
        value = look(self.table, {**cell, "vocabulary": row, "position": row, "row": row})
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

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.x, cell), number("scale", self.by))])


@dataclass(frozen=True)
class Same(Unary):
    """A second name: one block's output is the next one's input."""

    kind = "same"

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read(self.x, at)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.x, cell),)])
