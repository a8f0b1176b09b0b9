"""The memory that a run takes, and would take, for a host that keeps to a budget."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from exploded.devices import Array, Device
from exploded.devices.spare import bytes_behind
from exploded.evaluation.record import Record, Segment
from exploded.graph.indexing import Item, place
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun
from exploded.text.prompts import Sequences


def holdings(run: CoreRun) -> list[tuple[object, int]]:
    """What it keeps alive, each with its bytes. Other runs may keep the same things."""
    reader = run.reader
    kept: list[tuple[object, int]] = [(s, bytes_behind(s.buffer)) for s in reader.segments()]
    # An edit's value is held twice: as it was given, and on the device.
    kept.append((reader.editor, 2 * sum(edit.value.nbytes for edit in run.edits)))
    return kept if run.last_block else [*kept, (reader, logit_bytes(run))]


def logit_bytes(run: CoreRun) -> int:
    """A run holds its last token's logits."""
    return sum(rows.nbytes for _, rows in run.reader.held.values())


def is_in_pieces(run: CoreRun) -> bool:
    """Whether some of its rows were computed for an earlier run."""
    return len(run.reader.record.pieces) > 1


def slice_sizes(
    model: CoreModel, given: Sequences, name: str, index: Sequence[Item]
) -> tuple[int, int]:
    """Its values, and those computed to get them: a probability takes the whole vocabulary."""
    part = model.graph.part(name)
    shape = model.graph.shape(part.name, *given.lengths)
    sizes = dict(place(part.name, part.axes, shape, index).lengths)
    whole = {model.graph.answer_axis: model.answers} if part.role == "probabilities" else {}
    return prod(sizes.values()), prod((sizes | whole).values())


class Hollow(Device):
    def storage(self, floats: int) -> Array:
        return np.empty(0, np.float32)


def growth(earlier: CoreRun, shared: int, steps: Iterable[int]) -> int:
    """The most bytes beyond `earlier`, while each step adds that many rows to its first `shared`.

    A record copies its pieces together now and then, and both stand for a moment. So this goes
    through the same steps, with buffers that hold nothing.
    """
    record, device = earlier.reader.record, Hollow()

    def segment(rows: int) -> Segment:
        return Segment.empty(record.layout, rows, device)

    pieces = tuple(replace(piece, segment=segment(piece.segment.rows)) for piece in record.pieces)
    given = {id(piece.segment) for piece in pieces}
    before, most = Record(device, record.layout, pieces), 0
    for rows in steps:
        after = before.prefix(shared).extended(segment(rows), rows)
        alive = {id(each.segment): each.segment.rows for each in (*before.pieces, *after.pieces)}
        most = max(most, sum(size for key, size in alive.items() if key not in given))
        before, shared = after, shared + rows
    return 4 * most * record.layout.floats
