"""The memory that it takes to extend a run, known before anything is computed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from exploded import Run
from exploded.devices import Device
from exploded.evaluation.record import Record, Segment
from exploded.graph.parts import Array


class Hollow(Device):
    def storage(self, floats: int) -> Array:
        return np.empty(0, np.float32)


def growth(earlier: Run, shared: int, steps: Iterable[int]) -> int:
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
