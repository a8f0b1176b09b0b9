"""Applying edits to whatever box of a part has just been computed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf, lcm

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Array, Device
from exploded.edits import Edit, Kind
from exploded.graph.parts import Box, Graph, Part

ENDLESS = 2**40
LEAD = 2**-20  # Of a forced expert's score over the highest, as a share of it: a few roundings.

Index = tuple[slice | NDArray[np.intp], ...]


@dataclass(frozen=True)
class Change:
    """An edit, on its part's axes taken in `order`: first those that it lists, then the others."""

    edit: Edit
    order: tuple[int, ...]
    lists: tuple[NDArray[np.intp], ...]
    spans: tuple[range, ...]  # One for each of the other axes.
    value: Array  # It has an axis for the lists, if there are any, and one for each span.

    @classmethod
    def of(cls, edit: Edit, device: Device) -> "Change":
        lists = {n: np.array(i, np.intp) for n, i in enumerate(edit.index) if isinstance(i, tuple)}
        items = [slice(i, i + 1) if isinstance(i, int) else i for i in edit.index]
        spans = {n: range(ENDLESS)[item] for n, item in enumerate(items) if isinstance(item, slice)}
        axes = [*list(lists)[:1], *spans]
        # As in NumPy, the value's axes line up with the last of those that the index keeps.
        kept = [n for n in sorted(axes) if not isinstance(edit.index[n], int)]
        sizes = dict(zip(reversed(kept), reversed(edit.value.shape), strict=False))
        value = edit.value.reshape([sizes.get(n, 1) for n in sorted(axes)])
        value = device.put(value.transpose([sorted(axes).index(n) for n in axes]))
        return cls(edit, (*lists, *spans), tuple(lists.values()), tuple(spans.values()), value)

    def start(self, axis: int) -> int:
        starts = [
            *(each.min(initial=ENDLESS) for each in self.lists),
            *(s.start for s in self.spans),
        ]
        return int(starts[self.order.index(axis)])

    def meeting(self, box: Sequence[range]) -> tuple[Index, Index] | None:
        """Where it touches a box, if at all: in the box, transposed to `order`, and in `value`."""
        box = [box[axis] for axis in self.order]
        listed, sliced = box[: len(self.lists)], box[len(self.lists) :]
        shared = list(map(overlap, sliced, self.spans))
        if not all(shared):
            return None
        target: Index = tuple(map(_within, shared, sliced))
        own: Index = tuple(map(_within, shared, self.spans))
        if self.lists:
            steps = [
                divmod(each - s.start, s.step) for each, s in zip(self.lists, listed, strict=True)
            ]
            inside = [
                (at >= 0) & (at < len(span)) & (off == 0)
                for (at, off), span in zip(steps, listed, strict=True)
            ]
            entries = np.flatnonzero(np.all(inside, axis=0))
            if not len(entries):
                return None
            target, own = (*(at[entries] for at, _ in steps), *target), (entries, *own)
        lengths = zip(own, self.value.shape, strict=True)
        return target, tuple(item if length > 1 else slice(1) for item, length in lengths)


class Editor(dict[str, list[Change]]):
    """Fixed edits, by the name of their part, with their values on the device."""

    def __init__(self, graph: Graph, device: Device, edits: Sequence[Edit] = ()) -> None:
        self.graph, self.device, self.edits = graph, device, tuple(edits)
        for edit in edits:
            self.setdefault(edit.name, []).append(Change.of(edit, device))

    def apply(self, part: Part, box: Box, array: Array) -> None:
        """Change `array`, which holds `box` of `part`, in place."""
        spans = [range(ENDLESS)[box[axis]] for axis in part.axes]
        for meeting in self._meetings(part.name, spans):
            self._make(*meeting, array)
        self.mask(part, box, array, part.op.masked)

    def stages(self, part: Part, box: Box, unedited: Array) -> Iterator[tuple[Change, Array]]:
        """Each change that touches the box, with a copy of the values that it leaves."""
        spans = [range(ENDLESS)[box[axis]] for axis in part.axes]
        array = unedited
        for meeting in self._meetings(part.name, spans):
            self._make(*meeting, array := array.copy())
            yield meeting[0], array

    def backward(
        self, part: Part, box: Box, grad: Array, unedited: Callable[[], Array] | None = None
    ) -> None:
        """The backward rule of `apply`, in place. No gradient passes a value that was replaced.

        A forced expert's goes to the score that it was raised to, which takes the `unedited` ones.
        """
        spans = [range(ENDLESS)[box[axis]] for axis in part.axes]
        meetings, xp = list(self._meetings(part.name, spans)), self.device.xp
        before: list[Array] = []
        if unedited and any(change.edit.kind == "force" for change, _, _ in meetings):
            before = [unedited()]
            before += [after for _, after in self.stages(part, box, before[0])]
        for n, (change, index, value) in reversed(list(enumerate(meetings))):
            target, index = grad.transpose(change.order), self._on_device(index)
            if change.edit.kind == "scale":
                target[index] *= value
            elif change.edit.kind == "force":
                whole, target[index] = grad.copy(), 0.0
                highest = xp.argsort(-before[n], axis=-1, kind="stable")[:, :1]
                moved = (whole - grad).sum(axis=-1, keepdims=True)
                grad += moved * (highest == xp.arange(grad.shape[-1]))
            elif change.edit.kind != "add":
                target[index] = 0.0

    def mask(self, part: Part, box: Box, array: Array, masked: float) -> None:
        """Put this in the cells that no edit can change, as their query cannot see their key."""
        if part.op.mask and "key" in part.axes:
            xp = self.device.xp
            spans = (range(ENDLESS)[box[axis]] for axis in ("token", "key"))
            queries, keys = (xp.arange(span.start, span.stop, span.step) for span in spans)
            array[...] = xp.where(part.op.mask.hides(queries[:, None], keys), masked, array)

    def at(self, name: str, cell: tuple[int, ...]) -> list[tuple[Kind, float]]:
        """What is done to one cell, in order."""
        meetings = self._meetings(name, [range(at, at + 1) for at in cell])
        return [(each.edit.kind, self.device.to_host(value).item(0)) for each, _, value in meetings]

    def kept(self, name: str, token: int) -> NDArray[np.float32]:
        """For one row of a token-first part: how much of each cell's own value edits leave."""
        part, kept = self.graph.parts[name], np.ones(self.graph.shape(name), np.float32)
        if name in self:
            box = dict(zip(part.axes, map(slice, kept.shape), strict=True))
            with self.device.computing():
                ones = self.device.put(kept)
                self.backward(part, {**box, "token": slice(token, token + 1)}, ones)
                kept = self.device.to_host(ones)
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
        return min((c.start(axis) for c in ours[same:] + theirs[same:]), default=ENDLESS)

    def _make(self, change: Change, index: Index, value: Array, array: Array) -> None:
        target, index, xp = array.transpose(change.order), self._on_device(index), self.device.xp
        match change.edit.kind:
            case "scale":
                target[index] *= value
            case "add":
                target[index] += value
            case "ban":
                target[index] = -inf
            case "force":  # A router's scores are stored, so each row here has every expert's.
                top = array.max(axis=-1, keepdims=True)
                top = xp.where(top == -inf, xp.zeros(top.shape, "float32"), top)
                raised = xp.broadcast_to(top + (xp.abs(top) + 1) * LEAD, array.shape)
                target[index] = raised.transpose(change.order)[index]
            case _:
                target[index] = value

    def _meetings(self, name: str, spans: Sequence[range]) -> Iterator[tuple[Change, Index, Array]]:
        """Each change that touches this box: where in the box, and with which of its values."""
        for change in self.get(name, []):
            if meeting := change.meeting(spans):
                yield change, meeting[0], change.value[self._on_device(meeting[1])]

    def _on_device(self, index: Index) -> tuple[Array, ...]:
        return tuple(i if isinstance(i, slice) else self.device.xp.asarray(i) for i in index)


def overlap(a: range, b: range) -> range:
    """The numbers that two rising ranges share."""
    if a.step < b.step:
        a, b = b, a
    step, stop = lcm(a.step, b.step), min(a.stop, b.stop)
    late = range(a.start, stop, a.step)[max(0, -((a.start - b.start) // a.step)) :]
    return range(next((n for n in late[: step // a.step] if n in b), stop), stop, step)


def _within(part: range, whole: range) -> slice:
    return slice(whole.index(part[0]), whole.index(part[-1]) + 1, part.step // whole.step)
