"""A small batch with nothing left to derive again: what a step of training needs.

A run saves memory, by bands and by storing few parts. This saves time: each part is computed once,
whole, and so is its gradient.
"""

from collections.abc import Mapping

from exploded.devices import Array, Device
from exploded.evaluation.backward import Band, Objective, Routes, uses_of
from exploded.evaluation.batch import ancestors
from exploded.evaluation.forward import Forward
from exploded.evaluation.reader import Reader
from exploded.graph.packed_rows import PackedRows
from exploded.graph.parts import Graph


class AtOnce:
    """For a model with one stack, and prompts of one length. Call it inside `computing`."""

    def __init__(self, graph: Graph, device: Device) -> None:
        self._bare = Forward(graph, device, {})
        needed = ancestors(graph, ["probs"])
        self._parts = [part for name, part in graph.parts.items() if name in needed]
        self._uses = uses_of(self._bare.after_blocks(()), "logits")

    def reader(self, values: Mapping[str, Array], ids: Array) -> Reader:
        """Of a pass whose values are known. `ids` has a row for each prompt."""
        bare = self._bare
        rows = PackedRows.alike(bare.device.xp, ids)
        return Reader(values, rows, bare.empty_record, bare.no_edits)

    def forward(self, weights: Mapping[str, Array], ids: Array) -> Reader:
        read = self.reader(values := {**self._bare.weights, **weights}, ids)
        whole = {axis: slice(0, size, 1) for axis, size in read.sizes.items()}
        for part in self._parts:
            values[part.name] = part.op(read, {axis: whole[axis] for axis in part.axes}, None)
        return read

    def backward(self, read: Reader, objective: Objective) -> dict[str, Array]:
        """Every weight's gradient, from one reverse walk. The objective is of the logits."""
        band = Band(Routes(objective, self._uses), read, range(read.sizes["token"]))
        return {name: band.gradient(name) for name in reversed(list(read.graph.weights))}
