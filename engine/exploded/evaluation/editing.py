"""Applying edits to whatever box of a part has just been computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf, lcm

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Device
from exploded.edits import Edit, Kind
from exploded.graph import Array, Box, Graph, Part

ENDLESS = 2**40


@dataclass(frozen=True)
class Change:
    edit: Edit
    spans: tuple[range, ...]  # One for each axis of the part, as are the value's axes.
    value: Array


class Editor(dict[str, list[Change]]):
    """Fixed edits, by the name of their part, with their values on the device."""

    def __init__(self, graph: Graph, device: Device, edits: Sequence[Edit] = ()) -> None:
        self.graph, self.device, self.edits = graph, device, tuple(edits)
        for edit in edits:
            items = [slice(i, i + 1) if isinstance(i, int) else i for i in edit.index]
            spans = tuple(range(ENDLESS)[item] for item in items if isinstance(item, slice))
            sizes = reversed(edit.value.shape)  # As in NumPy, they line up with the last slices.
            shape = [1 if isinstance(i, int) else next(sizes, 1) for i in reversed(edit.index)]
            value = edit.value.reshape(shape[::-1])
            self.setdefault(edit.name, []).append(Change(edit, spans, device.put(value)))

    def apply(self, part: Part, box: Box, array: Array) -> None:
        """Change `array`, which holds `box` of `part`, in place."""
        spans = [range(ENDLESS)[box[axis]] for axis in part.axes]
        for change, index, value in self._meetings(part.name, spans):
            target = array[index]
            if change.edit.kind == "scale":
                target *= value
            elif change.edit.kind == "add":
                target += value
            else:
                target[...] = value
        if part.op.mask and "key" in part.axes:
            xp = self.device.xp
            queries, keys = (xp.arange(span.start, span.stop, span.step) for span in spans[-2:])
            masked = -inf if part.op.kind == "scores" else 0.0
            array[...] = xp.where(part.op.mask.hides(queries[:, None], keys), masked, array)

    def at(self, name: str, cell: tuple[int, ...]) -> list[tuple[Kind, float]]:
        """What is done to one cell, in order."""
        meetings = self._meetings(name, [range(at, at + 1) for at in cell])
        return [(each.edit.kind, self.device.to_host(value).item()) for each, _, value in meetings]

    def kept(self, name: str, token: int) -> NDArray[np.float32]:
        """For one row of a token-first part: how much of each cell's own value edits leave."""
        kept = np.ones(self.graph.shape(name), np.float32)
        spans = [range(token, token + 1), *map(range, kept.shape[1:])]
        for change, target, value in self._meetings(name, spans):
            if change.edit.kind != "add":
                kept[target] *= self.device.to_host(value) if change.edit.kind == "scale" else 0
        return np.asarray(kept[0])

    def first_row(self, name: str, other: "Editor") -> int:
        """The first token at which the two edit this part differently."""
        ours, theirs = self.get(name, []), other.get(name, [])
        same = 0
        while same < min(len(ours), len(theirs)):
            if ours[same].edit.digest != theirs[same].edit.digest:
                break
            same += 1
        axis = self.graph.axes[name].index("token")
        return min((c.spans[axis].start for c in ours[same:] + theirs[same:]), default=ENDLESS)

    def _meetings(
        self, name: str, spans: Sequence[range]
    ) -> Iterator[tuple[Change, tuple[slice, ...], Array]]:
        """Each change that touches this box: where in the box, and with which of its values."""
        for change in self.get(name, []):
            shared = list(map(overlap, spans, change.spans))
            if all(shared):
                places = zip(shared, change.spans, change.value.shape, strict=True)
                own = tuple(_within(a, b) if length > 1 else slice(1) for a, b, length in places)
                yield change, tuple(map(_within, shared, spans)), change.value[own]


def overlap(a: range, b: range) -> range:
    """The numbers that two rising ranges share."""
    if a.step < b.step:
        a, b = b, a
    step, stop = lcm(a.step, b.step), min(a.stop, b.stop)
    late = range(a.start, stop, a.step)[max(0, -((a.start - b.start) // a.step)) :]
    return range(next((n for n in late[: step // a.step] if n in b), stop), stop, step)


def _within(part: range, whole: range) -> slice:
    return slice(whole.index(part[0]), whole.index(part[-1]) + 1, part.step // whole.step)
