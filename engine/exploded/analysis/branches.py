"""Many edits of one run, each tried alone, in a single pass.

They run as one sequence: the tokens that no edit reaches, then a copy of the rest for each edit,
as a branch that sees no other. A branch joins the pass at its edit's block, with the run's stream.
Only under a causal mask are there tokens that no edit reaches.
"""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.measure import Measure
from exploded.edits import Edit
from exploded.evaluation.editing import Editor
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Segment
from exploded.graph.rows import Rows
from exploded.models.run import CoreRun


class Branches:
    """A run's first `shared` tokens, and room for `most` copies of the rest."""

    def __init__(self, run: CoreRun, shared: int, most: int) -> None:
        self.run, self.shared, self.own = run, shared, len(run.ids) - shared
        record = run.reader.record
        with record.device.computing():
            self.trunk = record.prefix(shared)
            self.segment = Segment.empty(record.layout, most * self.own, record.device)

    def rows(self, branch: int) -> range:
        return range(self.shared + branch * self.own, self.shared + (branch + 1) * self.own)

    def measured(self, edits: Sequence[Edit], measure: Measure) -> NDArray[np.float64]:
        """One for each edit. Edit n names the rows of branch n, and they come in order of block."""
        run, model, forward = self.run, self.run.model, self.run.model.forward
        joins = [model.graph.part(edit.name).block or 0 for edit in edits]
        with model.device.computing():
            rows = Rows.branched(model.device.xp, run.ids, self.shared, len(edits))
            fixed = [*run.edits, *model.fix(edits, len(rows.ids), len(run.source_ids))]
            editor = Editor(model.graph, model.device, fixed)

        def reader(count: int) -> Reader:
            record = self.trunk.extended(self.segment, count * self.own)
            return Reader(
                forward.weights, rows.first(record.tokens), record, editor, run.reader.source
            )

        with model.device.computing():
            forward.step(reader(len(edits)), forward.opening)
        joined = 0
        for block in range(joins[0], model.spec.blocks):
            earlier, joined = joined, bisect_right(joins, block)
            with model.device.computing():
                if block:
                    name = model.graph.streams[block - 1]
                    streams = self.segment[name].reshape(-1, self.own, model.spec.width)
                    streams[earlier:joined] = run.reader(name, {"token": slice(self.shared, None)})
                forward.step(reader(joined), forward.steps[block])
        return measure.in_rows(reader(joined), slice(len(run.ids) - 1, None, self.own))
