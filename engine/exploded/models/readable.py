"""An array that is computed as it is read: a part of a run, or that part of every block."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from exploded.graph.indexing import Item, Place, locate, place
from exploded.graph.parts import EVERY_BLOCK, LOGPROBS, Axes, Box, Graph, Part
from exploded.text.prompts import Sequences

MOST_READS = 16  # Along one list. Each has a fixed cost, so beyond this the least gaps are bridged.


@dataclass(frozen=True)
class Readable:
    """An array of which only the slices that are read get computed."""

    name: str
    axes: Axes
    shape: tuple[int, ...]
    read: Callable[[tuple[slice, ...]], NDArray[np.float32]]
    joint: str | None = None  # An axis on which one cell costs as much as all, as in a softmax.

    @classmethod
    def of(cls, name: str, axes: Axes, values: NDArray[np.floating]) -> Readable:
        return cls(name, axes, values.shape, values.astype(np.float32).__getitem__)

    def __getitem__(self, index: Sequence[Item]) -> NDArray[np.float32]:
        """What NumPy would give of the whole array, read-only."""
        at = place(self.name, self.axes, self.shape, index)
        if 0 in at.lengths.values():
            values = np.empty(tuple(at.lengths.values()), np.float32)
        elif at.lists:
            values = self._gathered(at)
        else:
            values = self.read(tuple(at.box.values()))[at.finish]
        if values.ndim:
            values.flags.writeable = False
        return values

    def _gathered(self, at: Place) -> NDArray[np.float32]:
        """Listed cells that lie close together come from one read."""
        values = np.empty(tuple(at.lengths.values()), np.float32)
        by_entry = np.moveaxis(values, list(at.lengths).index(next(iter(at.lists))), 0)
        listed = [self.axes.index(axis) for axis in at.lists]
        rest = [last for axis, last in enumerate(at.finish) if axis not in listed]
        for entries in _neighbours(at.lists, self.joint):
            cells = {axis: each[entries] for axis, each in at.lists.items()}
            around = {axis: slice(each.min(), each.max() + 1) for axis, each in cells.items()}
            box = self.read(tuple({**at.box, **around}.values()))
            box = np.moveaxis(box, listed, range(len(listed)))
            by_entry[entries] = box[*(each - each.min() for each in cells.values())][:, *rest]
        return values


class Computed(Protocol):
    """A run, which gives any box of any part."""

    given: Sequences

    @property
    def graph(self) -> Graph: ...

    def part(self, name: str) -> Part: ...

    def fetch(self, name: str, box: Box) -> NDArray[np.float32]: ...


def intermediate(run: Computed, name: str) -> Readable:
    """A name such as `blocks.*.attn.pattern` is that part of every block, on a new first axis."""
    if isinstance(name, str) and EVERY_BLOCK in name:
        return _stacked(name, [intermediate(run, each) for each in run.graph.alike(name)])
    part = readable_part(run, name)
    shape = run.graph.shape(part.name, *run.given.lengths)
    joint = part.axes[-1] if part.op.kind == "softmax" else None
    return Readable(part.name, part.axes, shape, partial(_boxed, run, part, shape), joint)


def indexed(run: Computed, name: str, index: Sequence[Item]) -> NDArray[np.float32]:
    """`intermediate(run, name)[index]`, but twice as quick for a small box of one part."""
    if isinstance(name, str) and EVERY_BLOCK not in name and {*map(type, index)} <= {int, slice}:
        part = readable_part(run, name)
        return _boxed(run, part, run.graph.shape(part.name, *run.given.lengths), index)
    return intermediate(run, name)[index]


def readable_part(run: Computed, name: str) -> Part:
    if isinstance(name, str) and name == LOGPROBS:
        return replace(run.part("probs"), name=LOGPROBS)
    return run.part(name)


def _boxed(
    run: Computed, part: Part, shape: tuple[int, ...], index: Sequence[Item]
) -> NDArray[np.float32]:
    box, finish = locate(part.name, part.axes, shape, index)
    values = run.fetch(part.name, box).view()
    values.flags.writeable = False  # It may be the run's own storage.
    return values[finish]


def _stacked(name: str, blocks: Sequence[Readable]) -> Readable:
    def read(index: tuple[slice, ...]) -> NDArray[np.float32]:
        return np.stack([block.read(index[1:]) for block in blocks[index[0]]])

    first = blocks[0]
    return Readable(name, ("block", *first.axes), (len(blocks), *first.shape), read, first.joint)


def _neighbours(
    lists: Mapping[str, NDArray[np.intp]], joint: str | None
) -> Iterator[NDArray[np.intp]]:
    """The lists' entries in groups, which agree on all lists but the last, and are near on that."""
    keys = np.array([each for axis, each in lists.items() if axis != joint])
    if not len(keys):
        yield np.arange(len(lists[joint or ""]))
        return
    order = np.lexsort(keys[::-1])
    steps = np.diff(keys[:, order])
    cuts = np.asarray(steps[:-1].any(axis=0))
    widest = np.argsort(-np.where(cuts, 0, steps[-1]))[: MOST_READS - 1]
    cuts[widest] |= steps[-1, widest] > 1
    yield from np.split(order, np.flatnonzero(cuts) + 1)
