"""Applying edits that name a run's positions to a pass that holds many copies of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from exploded.devices import Array
from exploded.evaluation.editing import ENDLESS, Editor, overlap
from exploded.graph.parts import Box, Part


@dataclass(frozen=True)
class Span:
    """Rows of a pass, which hold a run's positions in order from `start`."""

    rows: range
    start: int = 0

    def meeting(self, box: slice) -> tuple[slice, slice] | None:
        """Where it lies in these rows, if at all, and the positions that are there."""
        wanted = range(ENDLESS)[box]
        if not (rows := overlap(self.rows, wanted)):
            return None
        shift = self.start - self.rows.start
        within = slice(wanted.index(rows[0]), wanted.index(rows[-1]) + 1)
        return within, slice(rows.start + shift, rows.stop + shift, rows.step)


Spans = Mapping[str, Sequence[Span]]  # By axis: one sequence's rows, and the keys that they see.


class BranchEditor(Editor):
    """Each editor changes the rows of its own sequence, in the order given."""

    def __init__(self, editors: Sequence[tuple[Editor, Spans]]) -> None:
        super().__init__(editors[0][0].graph, editors[0][0].device)
        self._editors: dict[str, list[tuple[Editor, Spans]]] = {}
        for editor, spans in editors:
            for name in editor:
                self[name] = []
                self._editors.setdefault(name, []).append((editor, spans))

    def apply(self, part: Part, box: Box, array: Array) -> None:
        for editor, spans in self._editors[part.name]:
            places = (_places(spans.get(axis), box[axis]) for axis in part.axes)
            for place in product(*places):
                index, positions = zip(*place, strict=True)
                editor.apply(part, dict(zip(part.axes, positions, strict=True)), array[index])


def _places(spans: Sequence[Span] | None, box: slice) -> Iterator[tuple[slice, slice]]:
    if spans is None:  # The axis counts no tokens.
        return iter([(slice(None), box)])
    return filter(None, (span.meeting(box) for span in spans))
