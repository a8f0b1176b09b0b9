"""The forward pass: the parts in order, for the rows that a record does not have yet."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from exploded.devices import Device
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Layout, Record, Segment
from exploded.graph import Array, Graph

LAST = slice(-1, None)


class Forward:
    """A graph with its weights, on a device."""

    def __init__(self, graph: Graph, device: Device, weights: Mapping[str, Array]) -> None:
        self.graph, self.device = graph, device
        constants = {name: device.put(array) for name, (_, array) in graph.constants.items()}
        self.weights = {**weights, **constants}
        self.nothing = Record(device, Layout(graph))
        # A step for each block. The first also computes what comes before the blocks.
        self.steps = [[part for part in block if part.keep != "derived"] for block in graph.blocks]
        self.steps[0][:0] = [
            part for part in graph.parts.values() if part.block is None and part.keep == "stored"
        ]

    def reader(self, given: Mapping[str, Array], record: Record) -> Reader:
        return Reader(self.graph, self.device, self.weights, given, record)

    def inputs(self, ids: Sequence[int]) -> dict[str, Array]:
        xp = self.device.xp
        return {"ids": xp.asarray(np.array(ids)), "positions": xp.arange(len(ids))}

    def __call__(self, ids: Sequence[int], past: Record) -> Iterator[Reader]:
        """Yield a reader after each block, and once more when it holds the next token's logits."""
        rows = slice(past.tokens, len(ids))
        new = rows.stop - rows.start
        with self.device.computing():
            segment = Segment.empty(past.layout, new, self.device)
            read = self.reader(self.inputs(ids), past.extended(segment, new) if new else past)
        for block in range(len(self.steps)):
            if new:
                with self.device.computing():
                    self.step(read, block, rows, segment)
            yield read
        with self.device.computing():
            read.hold("logits", LAST, read("logits", {"token": LAST}))
        yield read

    def unembed(self, streams: Array) -> Array:
        """The logits of any rows of the stream, as if each had just left the last block."""
        return self.reader({self.graph.streams[-1]: streams}, self.nothing)("logits", {})

    def step(self, read: Reader, block: int, rows: slice, segment: Segment) -> None:
        for part in self.steps[block]:
            if part.keep == "held":
                read.hold(part.name, rows, read(part.name, {"token": rows}))
            else:
                read.compute(part, {"token": rows}, segment[part.name])
        read.held.clear()
