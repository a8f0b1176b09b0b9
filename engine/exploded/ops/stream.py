"""Starting the residual stream, and adding to it."""

from dataclasses import dataclass

from exploded.evaluation.reader import Reader
from exploded.graph import Array, Box, Op
from exploded.terms import Look, Point, Working


@dataclass(frozen=True)
class Embed(Op):
    """Each token's row of a table, chosen by its id or by its position."""

    kind = "embed"
    rows: str
    table: str

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        return read(self.table, at)[read(self.rows, at)]

    def terms(self, look: Look, cell: Point) -> Working:
        row = int(look(self.rows, cell).values)
        return Working([(look(self.table, {**cell, "vocabulary": row, "position": row}),)])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.rows, self.table


@dataclass(frozen=True)
class Add(Op):
    kind = "add"
    stream: str
    write: str

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        return read.xp.add(read(self.stream, at), read(self.write, at), out=out)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.stream, cell),), (look(self.write, cell),)])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.stream, self.write


@dataclass(frozen=True)
class Same(Op):
    """A second name: one block's output is the next one's input."""

    kind = "same"
    source: str

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        return read(self.source, at)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.source, cell),)])

    @property
    def operands(self) -> tuple[str, ...]:
        return (self.source,)
