"""The forward pass: the parts in order, for the rows that cannot be reused."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, takewhile

from exploded.devices import Array, Device
from exploded.evaluation.editing import Editor
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Layout, Record, Segment
from exploded.evaluation.reuse import Reuse
from exploded.graph.parts import Graph, Part
from exploded.graph.rows import Rows

LAST = slice(-1, None)


class Forward:
    """A graph with its weights, on a device: its parts on the source, or all the others."""

    def __init__(
        self, graph: Graph, device: Device, weights: Mapping[str, Array], on_source: bool = False
    ) -> None:
        self.graph, self.device = graph, device
        constants = {name: device.put(array) for name, (_, array) in graph.constants.items()}
        self.weights = {**weights, **constants}
        own = [part for part in graph.parts.values() if part.on_source == on_source]
        self.layout = Layout(graph, own)
        self.empty_record, self.no_edits = Record(device, self.layout), Editor(graph, device)
        self.predicts = "logits" in graph.parts and not on_source
        # A step for each block. What comes before the first, or after the last, goes with it.
        self.blocks = graph.stack("encoder" if on_source else None)
        kept = [part for part in own if part.keep != "derived"]
        self.opening = list(takewhile(lambda part: part.block is None, kept))
        self.steps: list[list[Part]] = [[] for _ in self.blocks]
        for part in kept[len(self.opening) :]:
            within = part.stack == self.blocks[0].stack and part.block is not None
            self.steps[(part.block or 0) if within else -1].append(part)
        self.steps[0][:0] = self.opening

    def reader(
        self, ids: Sequence[int], record: Record, editor: Editor, source: Reader | None = None
    ) -> Reader:
        return Reader(self.weights, Rows.plain(self.device.xp, ids), record, editor, source)

    def __call__(
        self, ids: Sequence[int], editor: Editor, reuse: Reuse, source: Reader | None = None
    ) -> Iterator[Reader]:
        """Yield a reader after each block, and once more when it holds the next token's logits."""
        new = len(ids) - reuse.shared
        with self.device.computing():
            record = reuse.record.prefix(reuse.shared)
            if new:
                record = record.extended(Segment.empty(record.layout, new, self.device), new)
            read = self.reader(ids, record, editor, source)
            read.taken = reuse.taken
        for parts in self.steps:
            if new:
                with self.device.computing():
                    self.step(read, parts, reuse)
            yield read
        if self.predicts:
            with self.device.computing():
                read.hold("logits", LAST, read("logits", {"token": LAST}))
        yield read

    def step(self, read: Reader, parts: Sequence[Part], reuse: Reuse | None = None) -> None:
        """Fill in these parts of the record's last piece.

        A token's rows depend on no other's, except in attention. So the device's threads each take
        rows of their own, and wait for each other only before and after it.
        """
        piece = read.record.pieces[-1]
        rows = range(piece.start, piece.stop)
        tiles = self.device.split(rows)
        if len(tiles) == 1:
            return self.fill(read, parts, reuse, rows)
        band = min(read.band(), (len(tiles[0]) + 1) // 2)
        bands = list(read.rows.bands(rows, band))
        for attends, stage in groupby(parts, self.graph.spans_keys):
            work = partial(self.fill, read, list(stage), reuse)
            self.device.each(work, bands[::-1] if attends else tiles)  # The longest first.

    def fill(self, read: Reader, parts: Sequence[Part], reuse: Reuse | None, rows: range) -> None:
        read, piece = read.fork(), read.record.pieces[-1]
        for part in parts:
            first = min(rows.stop, max(rows.start, reuse.first_changed(part.name) if reuse else 0))
            changed = slice(first, rows.stop)
            if part.keep == "held":
                if first < rows.stop:
                    read.hold(part.name, changed, read(part.name, {"token": changed}))
                continue
            out = piece.segment[part.name][rows.start - piece.start : rows.stop - piece.start]
            if reuse and first > rows.start:
                out[: first - rows.start] = reuse.record.read(
                    part.name, (slice(rows.start, first),)
                )
                out = out[first - rows.start :]
            if first < rows.stop:
                read.compute(part, {"token": changed}, out)

    def after_blocks(self, streams: Array, editor: Editor | None = None) -> Reader:
        """What would follow from any rows of the stream, if each had just left the last block."""
        given, rows = {**self.weights, self.graph.streams[-1]: streams}, range(len(streams))
        editor = self.no_edits if editor is None else editor
        return Reader(given, Rows(rows, rows), self.empty_record, editor)

    def unembed(self, streams: Array) -> Array:
        return self.after_blocks(streams)("logits", {})
