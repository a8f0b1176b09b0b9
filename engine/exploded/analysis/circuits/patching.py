"""A pass with only some edges kept.

A receiver reads the spoilt run's stream, plus the change in the write of each sender whose edge to
it is kept. So what has no kept edge into it writes what it did in the spoilt run.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.circuits.groups import Group, writes
from exploded.analysis.circuits.wiring import Stage, Wiring
from exploded.devices import Array
from exploded.evaluation.stand_ins import StandIns
from exploded.graph.packed_rows import PackedRows


class Patched:
    """`kept` is receivers by senders."""

    def __init__(self, wiring: Wiring, group: Group, kept: NDArray[np.bool_]) -> None:
        self.wiring, self.group, self.kept = wiring, group, kept
        self.forward, self.graph, self.device = (
            group.model.forward,
            wiring.graph,
            group.model.device,
        )
        self.senders = np.flatnonzero(kept.any(axis=0))  # The rest go unread.
        with self.device.computing():
            self.spoilt, xp = group.living(group.spoilt), self.device.xp
            shape = len(self.senders), len(group.live), group.model.spec.width
            self.changes = xp.zeros(shape, "float32")
            start = group.living(group.clean)(wiring.start) - self.spoilt(wiring.start)
            self._note(range(1), start[None])
        for stage in wiring.stages:
            if kept[stage.receivers].any() and kept[:, stage.senders].any():
                with self.device.computing():
                    self._run(stage)

    def measures(self) -> list[float]:
        """Each pair's."""
        group, last = self.group, self.graph.streams[-1]
        with self.device.computing():
            answers = self.device.xp.asarray(np.searchsorted(group.live, group.answers))
            [stream] = self._inputs(last, [len(self.kept) - 1], len(self.wiring.senders))
            read = self.forward.after_blocks(stream[answers])
        rows = enumerate(group.pairs)
        return [float(pair.measure.in_rows(read, slice(n, n + 1))[0]) for n, pair in rows]

    def _run(self, stage: Stage) -> None:
        if stage.attends:
            now = self._mixes(stage)
        else:
            [stream] = self._inputs(stage.stream, list(stage.receivers), stage.upstream)
            now = StandIns(self.forward, {stage.stream: stream})(
                self.graph.output(stage.name).name, {}
            )
        written = partial(writes, self.forward, stage)
        self._note(stage.senders, written(lambda _: now) - written(self.spoilt))

    def _mixes(self, stage: Stage) -> Array:
        """Each head's query, key and value comes from a stream of its own."""
        group, xp, given = self.group, self.device.xp, {}
        live, count = xp.asarray(group.live), len(group.live)
        for part, receivers in self.wiring.projections(stage):
            values = given[part.name] = group.gathered(group.spoilt, part.name)  # T,H,d
            heads = np.flatnonzero(self.kept[receivers].any(axis=1)).tolist()
            if not heads:
                continue
            streams = self._inputs(stage.stream, [receivers[n] for n in heads], stage.upstream)
            [x] = self.graph.reads(part)
            normed = StandIns(self.forward, {stage.stream: xp.concatenate(list(streams))})(x, {})
            read = StandIns(self.forward, {x: normed})
            for n, head in enumerate(heads):
                rows = slice(n * count, (n + 1) * count, 1)
                at = {**read.whole, "token": rows, part.axes[1]: slice(head, head + 1, 1)}
                values[live, head] = part.op(read, at, None)[:, 0]
        rows_of_all = PackedRows.of(xp, [run.ids for run in group.spoilt])
        z = self.graph.within(stage.name, "mix").name
        return StandIns(self.forward, given, rows_of_all)(z, {})[live]

    def _inputs(self, stream: str, receivers: list[int], upstream: int) -> Array:
        """What each of these receivers reads: receivers,T,D."""
        spoilt, count = self.spoilt(stream), int(np.searchsorted(self.senders, upstream))
        if not count:
            return spoilt[None]
        kept = self.device.put(self.kept[receivers][:, self.senders[:count]])
        added = self.device.matmul(kept, self.changes[:count].reshape(count, -1))
        return spoilt + added.reshape(len(receivers), *spoilt.shape)

    def _note(self, senders: range, changes: Array) -> None:
        for place, sender in enumerate(self.senders.tolist()):
            if sender in senders:
                self.changes[place] = changes[sender - senders.start]
