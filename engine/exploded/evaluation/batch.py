"""One pass over many prompts, which computes and keeps only what is asked for."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from exploded.devices import Array
from exploded.evaluation.forward import Forward
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Segment
from exploded.graph.packed_rows import PackedRows
from exploded.graph.parts import Graph
from exploded.graph.rows import Rows


class Passing(Segment):
    """Room for two blocks at a time: a block writes over the one before last."""

    def __init__(self, forward: Forward, rows: int) -> None:
        self.layout, self.rows, self._forward = forward.layout, rows, forward
        self._arrays: dict[object, Array] = {}

    def __missing__(self, name: str) -> Array:
        forward, shape = self._forward, (self.rows, *self.layout.places[name][2])
        part, key = forward.graph.parts[name], (name, shape)
        if part.block is not None and part.stack == forward.blocks[0].stack:
            key = f"{part.block % 2}.{part.label.name}", shape
        # Of two threads that come here at once, both must get the same array.
        self[name] = self._arrays.setdefault(key, forward.device.empty(shape))
        return self[name]


class Batch:
    """`rows` has each prompt's rows. A `room` that is `Passing` can serve batch after batch."""

    rows: PackedRows

    def __init__(
        self,
        forward: Forward,
        prompts: Sequence[Sequence[int]],
        room: Segment | None = None,
        source: "Batch | None" = None,
    ) -> None:
        self.forward, self.source, device = forward, source, forward.device
        with device.computing():
            self.rows = PackedRows.of(device.xp, prompts, source.rows if source else None)
            tokens = self.rows.starts[-1]
            room = Segment.empty(forward.layout, tokens, device) if room is None else room
        record = forward.empty_record.extended(room, tokens)
        self.read: Reader = Reader(
            forward.weights, self.rows, record, forward.no_edits, source.read if source else None
        )

    def computed(self, names: Collection[str]) -> Iterator[str]:
        """Go as far as these parts need, and yield each when it can be read. It must be then."""
        graph = self.forward.graph
        needed = ancestors(graph, names)
        places = {name: at for at, name in enumerate(graph.parts)}
        waiting = sorted(names, key=places.__getitem__, reverse=True)
        batches = [self.source, self] if self.source else [self]
        for batch in batches:
            own = [n for n in waiting if graph.parts[n].on_source == (batch is not batches[-1])]
            for parts in batch.forward.steps:
                if wanted := [part for part in parts if part.name in needed]:
                    with batch.forward.device.computing():
                        batch.forward.step(batch.read, wanted)
                while own and places[own[-1]] <= places[parts[-1].name]:
                    yield own.pop()
            yield from reversed(own)

    def picked(self, names: Collection[str], rows: Sequence[int]) -> Iterator[tuple[str, Reader]]:
        """The same, each with a reader. Past the last attention no token needs another, so only
        `rows` go on from there, and a reader of those parts has just those rows.
        """
        forward, graph, device = self.forward, self.forward.graph, self.forward.device
        needed = ancestors(graph, names)
        parts = [part for name, part in graph.parts.items() if name in needed]
        attending = [at for at, part in enumerate(parts) if graph.spans_keys(part)]
        late = [p for p in parts[max(attending, default=len(parts)) + 1 :] if not p.on_source]
        alone = {part.name for part in late}
        inputs = {name for part in late for name in graph.reads(part)} - alone
        given = dict(forward.weights)
        for name in self.computed(inputs | set(names) - alone):
            if name in inputs:
                with device.computing():
                    given[name] = self.read(name, {})[device.xp.asarray(np.array(rows))]
            if name in names:
                yield name, self.read.of(name)
        if not late:
            return
        record = forward.empty_record.extended(Passing(forward, len(rows)), len(rows))
        read = Reader(given, Rows(range(len(rows)), range(len(rows))), record, forward.no_edits)
        with device.computing():
            forward.step(read, [part for part in late if part.keep != "derived"])
        yield from ((name, read) for name in names if name in alone)


def ancestors(graph: Graph, names: Collection[str]) -> set[str]:
    """These parts, and all that they are computed from."""
    found = set(names)
    for part in reversed(list(graph.parts.values())):
        if part.name in found:
            found.update(graph.reads(part))
    return found
