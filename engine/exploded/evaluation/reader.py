"""Reading any box of any part: from storage if it is there, and otherwise through its op."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Array
from exploded.evaluation.editing import Editor
from exploded.evaluation.record import Record, Segment
from exploded.evaluation.reuse import Taken
from exploded.graph.parts import KEY_AXES, Box, Op, Part
from exploded.graph.rows import Rows

WHOLE = slice(None)
WHOLES = repeat(WHOLE)


class Reader:
    taken: Taken | None = None  # From an earlier run, by the pass that filled its record.

    def __init__(
        self,
        given: Mapping[str, Array],
        rows: Rows,
        record: Record,
        editor: Editor,
        source: "Reader | None" = None,
    ) -> None:
        """`given` holds whole arrays: the weights, and any stand-in for a part.

        A decoder's reader leaves the parts with a row for each source token to `source`.
        """
        self.given, self.rows, self.record, self.source = given, rows, record, source
        self.editor, self.edited = editor, bool(editor)
        self.graph, self.device, self.xp = editor.graph, editor.device, editor.device.xp
        self._inputs, tokens = {"ids": rows.ids, "positions": rows.positions}, len(rows.ids)
        self.sizes = {**self.graph.sizes, "token": tokens, "key": rows.keys}
        if source:
            self.sizes["source"] = source.sizes["key"]
        self.held: dict[str, tuple[range, Array]] = {}  # Some rows of a derived part.

    def __call__(self, name: str, at: Box) -> Array:
        """The box of `name` that `at` picks. Axes of `at` that it does not have are ignored."""
        index = tuple(map(at.get, self.graph.axes[name], WHOLES))
        if name in self.given:
            return self.given[name][index]
        if name in self._inputs:
            return self._inputs[name][index]
        part = self.graph.parts[name]
        if part.on_source and self.source:
            return self.source(name, at)
        if part.keep == "stored":
            return self.record.read(name, index)
        if name in self.held:
            rows, array = self.held[name]
            if range(self.sizes["token"])[index[0]] == rows:
                return array[:, *index[1:]]
        return self._derive(part, self.bounded(part, at), None)

    def fork(self) -> "Reader":
        """For another thread, which holds rows of its own."""
        return Reader(self.given, self.rows, self.record, self.editor, self.source)

    def of(self, name: str) -> "Reader":
        """The reader whose tokens this name's rows are."""
        on_source = name in self.graph.parts and self.graph.parts[name].on_source
        return self.source if on_source and self.source else self

    def segments(self) -> list[Segment]:
        """The buffers that it keeps alive."""
        own = [piece.segment for piece in self.record.pieces]
        return own + self.source.segments() if self.source else own

    def band(self) -> int:
        """How many queries attend at once."""
        keys = max(self.sizes["key"], self.sizes.get("source", 0))
        return self.device.band(self.sizes["head"] * keys)

    def hold(self, name: str, rows: slice, array: Array) -> None:
        self.held[name] = (range(self.sizes["token"])[rows], array)

    def compute(self, part: Part, at: Box, out: Array) -> None:
        """Run a part's op into `out`. Attention goes in bands of queries, to bound its memory."""
        box = self.bounded(part, at)
        rows = range(self.sizes["token"])[box["token"]]
        before = (WHOLE,) * part.axes.index("token")
        for some in self.rows.bands(rows, self.band()) if self.graph.spans_keys(part) else [rows]:
            first = rows.index(some[0])
            target = out if some == rows else out[*before, first : first + len(some)]
            tile = {**box, "token": slice(some[0], some[-1] + 1, some.step)}
            if part.op.mask and "key" in box and not self.edited:  # The later keys need no work.
                keys = range(self.sizes["key"])[box["key"]]
                seen = bisect_left(keys, self.rows.seen("key", part.op.mask, tile["token"]).stop)
                if 0 < seen < len(keys):
                    target[..., seen:] = part.op.masked
                    target, tile["key"] = target[..., :seen], slice(keys[0], keys[seen], keys.step)
            if (result := self._derive(part, tile, target)) is not target:
                target[...] = result

    def fetch(self, name: str, at: Box) -> NDArray[np.float32]:
        """A box that a user asked for, which may be large or empty, on the host."""
        if (own := self.of(name)) is not self:
            return own.fetch(name, at)
        axes = self.graph.axes[name]
        shape = tuple(len(range(self.sizes[axis])[at.get(axis, WHOLE)]) for axis in axes)
        if 0 in shape:
            return np.empty(shape, np.float32)
        with self.device.computing():
            if axes[-1] not in KEY_AXES:
                return self.device.to_host(self(name, at))
            out = self.device.empty(shape)
            self.compute(self.graph.parts[name], at, out)
            return self.device.to_host(out)

    def op(self, part: Part) -> Op:
        """The short way to a part misses any edit to the parts that it skips."""
        whole = part.without_shortcut
        if whole and any(name in self.editor for name in whole.operands):
            return whole
        return part.op

    def bounded(self, part: Part, at: Box) -> Box:
        return {axis: slice(*at.get(axis, WHOLE).indices(self.sizes[axis])) for axis in part.axes}

    def _derive(self, part: Part, box: Box, out: Array | None) -> Array:
        result = self.op(part)(self, box, out)
        if part.name in self.editor:
            result = result if result is out else result.copy()  # It may be a view of another part.
            self.editor.apply(part, box, result)
        return result
