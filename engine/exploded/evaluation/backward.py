"""The backward pass: the parts in reverse, each op passing its gradient on to its operands.

It mirrors the forward pass. The gradients of the large products' inputs, and of the stream, are
stored. Any other is derived from those when it is read, a band of tokens at a time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from math import prod
from typing import Protocol

from exploded.devices import Array
from exploded.evaluation.reader import Reader
from exploded.graph.parts import KEY_AXES, Box, Graph, Op, Part
from exploded.graph.rows import Mask

LOGIT_CELLS = 2**23  # In a band whose tokens each have a value for the whole vocabulary.


class Objective(Protocol):
    """The number whose gradient is wanted."""

    @property
    def part(self) -> str:
        """What it is computed from."""

    @property
    def rows(self) -> range:
        """The tokens that it reads there."""

    def slope(self, read: Reader, at: Box, name: str) -> Array | None:
        """Its gradient on that part, or on a later one that it could as well be computed from."""


@dataclass(frozen=True)
class Use:
    """A part that reads some operand, and the op through which it does."""

    part: Part
    op: Op


def uses_of(read: Reader, last: str) -> dict[str, list[Use]]:
    """By operand. A part that a short cut passes by has a gradient, and hands none on."""
    uses: dict[str, list[Use]] = {}
    passed_by: set[str] = set()
    names = list(read.graph.parts)
    for name in reversed(names[: names.index(last) + 1]):
        if name in passed_by:
            continue
        part = read.graph.parts[name]
        op = read.op(part)
        for operand in filter(None, op.operands):
            uses.setdefault(operand, []).append(Use(part, op))
        if long_way := part.without_shortcut:
            for skipped in set(filter(None, long_way.operands)) - set(op.operands):
                uses[skipped] = [Use(part, long_way)]
                passed_by.add(skipped)
    return uses


class Routes:
    """The ways by which a gradient comes back from the objective, and those that are known."""

    def __init__(self, objective: Objective, uses: dict[str, list[Use]]) -> None:
        self.objective, self.uses = objective, uses
        self.stored: dict[str, Array] = {}


class Backward(Routes):
    def __init__(self, read: Reader, objective: Objective) -> None:
        super().__init__(objective, uses_of(read, objective.part))
        self.read, self.graph, self.device = read, read.graph, read.device
        self.reached = self._reached()
        shapes = {name: self._shape(name) for name in stored(self.graph) if name in self.reached}
        with self.device.computing():
            self.buffer = self.device.storage(sum(map(prod, shapes.values())))
            self.buffer.fill(0.0)
        start = 0
        for name, shape in shapes.items():
            self.stored[name] = self.buffer[start : (start := start + prod(shape))].reshape(shape)
        for _, stage in groupby(reversed(shapes), lambda name: self._kind(self.uses[name][0].part)):
            self._walk(list(stage))

    def of_part(self, part: Part, box: Box) -> Array:
        """`box` has every axis of the part, and is not empty."""
        read, axis = self.read.of(part.name), part.axes.index("token")
        rows, pieces = range(read.sizes["token"])[box["token"]], []
        for some in [rows] if part.name in self.stored else self._bands(part, rows):
            with self.device.computing():
                band = Band(self, read, some)
                grad = band.cut(band.gradient(part.name), part, box)
                if part.name not in self.stored:
                    grad = grad.copy()  # It lets go of what was not asked for.
                    read.editor.mask(part, {**box, "token": band.at["token"]}, grad, 0.0)
                pieces.append(grad)
        with self.device.computing():
            return pieces[0] if len(pieces) == 1 else read.xp.concatenate(pieces, axis=axis)

    def of_weight(self, name: str, box: Box) -> Array:
        shape = [len(range(self.graph.sizes[axis])[box[axis]]) for axis in self.graph.axes[name]]
        with self.device.computing():
            total = self.device.xp.zeros(shape, "float32")
        for use in self.uses.get(name, []):
            for rows in self._bands(use.part, self.reached.get(use.part.name, range(0)), name):
                with self.device.computing():
                    total += Band(self, self.read.of(use.part.name), rows).passed(use, name, box)
        return total

    def _walk(self, names: Sequence[str]) -> None:
        """Fill in some stored gradients, whose users all take their tokens in the same bands."""
        users = [use.part for name in names for use in self.uses[name]]
        rows = _hull([self.reached[user.name] for user in users if user.name in self.reached])
        read = self.read.of(users[0].name)
        attends = self.graph.spans_keys(users[0])
        fill = partial(self._fill, read, names, users[0].op.mask if attends else None)
        bands = list(self._bands(users[0], rows))
        if attends or len(bands) == 1:  # In attention, every band adds to the same keys.
            for band in bands:
                with self.device.computing():
                    fill(band)
        else:
            with self.device.computing():
                self.device.each(fill, bands)

    def _fill(self, read: Reader, names: Sequence[str], mask: Mask | None, rows: range) -> None:
        band = Band(self, read, rows, mask)
        for name in names:
            for use in self.uses[name]:
                grad = band.passed(use, name)
                first = band.first_key(use.op) if use.op.looks_across == name else rows.start
                self.stored[name][first : first + len(grad)] += grad

    def _kind(self, part: Part) -> tuple[bool, bool, bool]:
        return part.on_source, self.graph.spans_keys(part), "vocabulary" in part.axes

    def _bands(self, part: Part, rows: range, weight: str | None = None) -> Iterator[range]:
        if self.graph.spans_keys(part):
            read = self.read.of(part.name)
            return read.rows.bands(rows, read.band())
        if "vocabulary" not in (self.graph.axes[weight] if weight else part.axes):
            return iter(self.device.split(rows) if rows else [])
        size = max(1, LOGIT_CELLS // self.graph.sizes["vocabulary"])
        return (rows[first : first + size] for first in range(0, len(rows), size))

    def _shape(self, name: str) -> tuple[int, ...]:
        return self.read.of(name).sizes["token"], *self.graph.shape(name)[1:]

    def _reached(self) -> dict[str, range]:
        """The tokens at which each part's gradient can differ from 0."""
        reached = {self.objective.part: self.objective.rows}
        for name in reversed(list(self.graph.parts)):
            spans = []
            for use in self.uses.get(name, []):
                rows = reached.get(use.part.name)
                if rows and use.op.looks_across == name:
                    rows = range(rows.stop if use.op.mask else self._shape(name)[0])
                spans += [rows] if rows else []
            if spans:
                reached[name] = _hull(spans)
        return reached


def stored(graph: Graph) -> list[str]:
    """The parts whose gradients a backward pass keeps, in order."""
    parts = graph.parts.values()
    multiplied = {x for part in parts if part.op.sums_over for x in graph.reads(part)}
    return [
        part.name
        for part in parts
        if part.axes[-1] not in KEY_AXES
        and (part.name in multiplied or (part.role == "stream" and part.keep == "stored"))
    ]


class Band:
    """Some tokens' gradients, and the values behind them, each computed once."""

    def __init__(self, backward: Routes, read: Reader, rows: range, mask: Mask | None = None):
        self.backward, self.read = backward, Remembering(read)
        self.at = {axis: slice(0, size, 1) for axis, size in read.sizes.items()}
        self.at["token"] = slice(rows.start, rows[-1] + 1, rows.step)
        for axis in self.at.keys() & KEY_AXES:
            seen = read.rows.seen(axis, mask if axis == "key" else None, self.at["token"])
            self.at[axis] = slice(*seen.indices(read.sizes[axis]))
        self._results: dict[str, Result] = {}

    def first_key(self, op: Op) -> int:
        """The row of the first key that an op of attention reads for these tokens."""
        axis = str(op.settings["axis"])
        return int(self.read.rows.holding(axis, self.at["token"], self.at[axis])[0].start)

    def gradient(self, name: str) -> Array:
        """With respect to a part as the run holds it, after any edit."""
        backward, read = self.backward, self.read
        if name in backward.stored:
            return backward.stored[name][self.at["token"]]
        total = backward.objective.slope(read, self.at, name)
        for use in backward.uses.get(name, []):
            grad = self.passed(use, name)
            total = grad if total is None else total + grad
        if total is None:
            lengths = [len(range(read.sizes[a])[self.at[a]]) for a in read.graph.axes[name]]
            return read.xp.zeros(lengths, "float32")
        return total

    def passed(self, use: Use, name: str, box: Box | None = None) -> Array:
        """What one use adds to the gradient of `name`, or to a box of it if it is a weight."""
        if use.part.name not in self._results:
            self._results[use.part.name] = Result(self.read, use, self.at, self._before_edits(use))
        result = self._results[use.part.name]
        if box:
            result = Result(
                self.read, use, {**self.at, **box}, self.cut(result.grad, use.part, box)
            )
        return use.op.backward(self.read, result.at, result, name)

    def cut(self, array: Array, part: Part, box: Box) -> Array:
        """Of these tokens' values, those in the box."""
        box = {**box, "token": slice(None)}
        return array[tuple(box.get(axis, slice(None)) for axis in part.axes)]

    def _before_edits(self, use: Use) -> Array:
        grad, editor = self.gradient(use.part.name), self.read.editor
        if use.part.name in editor:
            unedited = partial(use.op, self.read, self.read.bounded(use.part, self.at), None)
            editor.backward(use.part, self.at, grad := grad.copy(), unedited)
        return grad


@dataclass
class Result:
    read: Reader
    use: Use
    at: Box
    grad: Array

    @cached_property
    def value(self) -> Array:
        read, part = self.read, self.use.part
        if part.name in read.editor:
            return self.use.op(read, read.bounded(part, self.at), None)
        return read(part.name, self.at)


class Remembering(Reader):
    """Several rules read the same pattern, which is costly to derive."""

    def __init__(self, read: Reader) -> None:
        super().__init__(read.given, read.rows, read.record, read.editor, read.source)
        self.held = read.held
        self._derived: dict[tuple[object, ...], Array] = {}

    def _derive(self, part: Part, box: Box, out: Array | None) -> Array:
        key = part.name, *((each.start, each.stop, each.step) for each in box.values())
        if key not in self._derived:
            self._derived[key] = super()._derive(part, box, None)
        return self._derived[key]


def _hull(spans: Sequence[range]) -> range:
    return range(min(span.start for span in spans), max(span.stop for span in spans))
