"""Applying edits to whatever box of a part has just been computed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, lcm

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
            value = edit.value[
                tuple(None if isinstance(i, int) else slice(None) for i in edit.index)
            ]
            self.setdefault(edit.name, []).append(Change(edit, spans, device.put(value)))

    def apply(self, part: Part, box: Box, array: Array) -> None:
        """Change `array`, which holds `box` of `part`, in place."""
        spans = [range(ENDLESS)[box[axis]] for axis in part.axes]
        for change in self[part.name]:
            shared = list(map(overlap, spans, change.spans))
            if not all(shared):
                continue
            target = array[tuple(map(_within, shared, spans))]
            places = zip(shared, change.spans, change.value.shape, strict=True)
            value = change.value[tuple(_within(a, b) if n > 1 else slice(1) for a, b, n in places)]
            if change.edit.kind == "scale":
                target *= value
            elif change.edit.kind == "add":
                target += value
            else:
                target[...] = value
        if "key" in part.axes:
            xp = self.device.xp
            queries, keys = (xp.arange(span.start, span.stop, span.step) for span in spans[-2:])
            masked = -inf if part.op.kind == "scores" else 0.0
            array[...] = xp.where(keys <= queries[:, None], array, masked)

    def at(self, name: str, cell: tuple[int, ...]) -> list[tuple[Kind, float]]:
        """What is done to one cell, in order."""
        done = []
        for change in self.get(name, []):
            if all(at in span for at, span in zip(cell, change.spans, strict=True)):
                places = zip(cell, change.spans, change.value.shape, strict=True)
                index = tuple(span.index(at) if length > 1 else 0 for at, span, length in places)
                done.append((change.edit.kind, float(self.device.to_host(change.value[index]))))
        return done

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


def overlap(a: range, b: range) -> range:
    """The numbers that two rising ranges share."""
    if a.step < b.step:
        a, b = b, a
    step, stop = lcm(a.step, b.step), min(a.stop, b.stop)
    late = range(a.start, stop, a.step)[max(0, -((a.start - b.start) // a.step)) :]
    return range(next((n for n in late[: step // a.step] if n in b), stop), stop, step)


def _within(part: range, whole: range) -> slice:
    return slice(whole.index(part[0]), whole.index(part[-1]) + 1, part.step // whole.step)
