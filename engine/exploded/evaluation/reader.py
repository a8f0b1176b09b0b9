"""Reading any box of any part: from storage if it is there, and otherwise through its op."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Device
from exploded.evaluation.record import Record
from exploded.graph import Array, Box, Graph, Part

WHOLE = slice(None)


class Reader:
    def __init__(
        self,
        graph: Graph,
        device: Device,
        weights: Mapping[str, Array],
        given: Mapping[str, Array],
        record: Record,
    ) -> None:
        """`given` holds whole arrays, one row a token: the inputs, or a stand-in for a part."""
        self.graph, self.weights, self.given, self.record = graph, weights, given, record
        self.device, self.xp, self.formula = device, device.xp, device.formula
        tokens = len(next(iter(given.values())))
        self.sizes = {**graph.sizes, "token": tokens, "key": tokens}
        self.held: dict[str, tuple[range, Array]] = {}  # Some rows of a derived part.

    def __call__(self, name: str, at: Box) -> Array:
        """The box of `name` that `at` picks. Axes of `at` that it does not have are ignored."""
        axes = self.graph.axes[name]
        index = tuple([at.get(axis, WHOLE) for axis in axes])
        if name in self.weights:
            return self.weights[name][index]
        if name in self.given:
            return self.given[name][index]
        part = self.graph.parts[name]
        if part.keep == "stored":
            return self.record.read(name, index)
        if name in self.held:
            rows, array = self.held[name]
            if range(self.sizes["token"])[index[0]] == rows:
                return array[:, *index[1:]]
        return part.op(self, self._bounded(part, at), None)

    def hold(self, name: str, rows: slice, array: Array) -> None:
        self.held[name] = (range(self.sizes["token"])[rows], array)

    def compute(self, part: Part, at: Box, out: Array) -> None:
        """Run a part's op into `out`. Attention goes in bands of queries, to bound its memory."""
        box = self._bounded(part, at)
        rows = range(self.sizes["token"])[box["token"]]
        band = len(rows)
        if self.graph.spans_keys(part):
            band = self.device.band(self.sizes["head"] * self.sizes["key"])
        before = (WHOLE,) * part.axes.index("token")
        for first in range(0, len(rows), band):
            some = rows[first : first + band]
            target = out[*before, first : first + band]
            result = part.op(
                self, {**box, "token": slice(some[0], some[-1] + 1, some.step)}, target
            )
            if result is not target:
                target[...] = result

    def fetch(self, name: str, at: Box) -> NDArray[np.float32]:
        """A box that a user asked for, which may be large or empty, on the host."""
        part = self.graph.parts[name]
        shape = tuple(len(range(self.sizes[axis])[at.get(axis, WHOLE)]) for axis in part.axes)
        if 0 in shape:
            return np.empty(shape, np.float32)
        with self.device.computing():
            if "key" not in part.axes:
                return self.device.to_host(self(name, at))
            out = self.device.empty(shape)
            self.compute(part, at, out)
            return self.device.to_host(out)

    def _bounded(self, part: Part, at: Box) -> Box:
        return {axis: slice(*at.get(axis, WHOLE).indices(self.sizes[axis])) for axis in part.axes}
