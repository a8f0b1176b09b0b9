"""What a run stores: the stored parts' rows, in pieces that later runs can share."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

from exploded.devices import Device
from exploded.graph import Array, Graph

ALIGNMENT = 16  # Floats in a cache line.


class Layout:
    """Where each stored part lies in a segment's buffer. The KV cache comes first."""

    def __init__(self, graph: Graph) -> None:
        stored = [name for name, part in graph.parts.items() if part.keep == "stored"]
        self.places: dict[str, tuple[int, int, tuple[int, ...]]] = {}  # Start, stop, shape.
        self.floats = 0  # Per token.
        for name in dict.fromkeys([*graph.kv_cache, *stored]):
            shape = graph.shape(name)[1:]
            self.places[name] = (self.floats, self.floats + prod(shape), shape)
            self.floats += -(-prod(shape) // ALIGNMENT) * ALIGNMENT


class Segment(dict[str, Array]):
    """One buffer, with room for `rows` tokens of every stored part. Indexed by a part's name."""

    def __init__(self, layout: Layout, rows: int, buffer: Array) -> None:
        self.layout, self.rows, self.buffer = layout, rows, buffer

    @classmethod
    def empty(cls, layout: Layout, rows: int, device: Device) -> Segment:
        return cls(layout, rows, device.empty((rows * layout.floats,)))

    def __missing__(self, name: str) -> Array:
        start, stop, shape = self.layout.places[name]
        self[name] = self.buffer[start * self.rows : stop * self.rows].reshape(self.rows, *shape)
        return self[name]


@dataclass(frozen=True)
class Piece:
    """Tokens `start` to `stop` of a run are the first rows of `segment`."""

    start: int
    stop: int
    segment: Segment


@dataclass(frozen=True)
class Record:
    device: Device
    layout: Layout
    pieces: tuple[Piece, ...] = ()

    @property
    def tokens(self) -> int:
        return self.pieces[-1].stop if self.pieces else 0

    @property
    def bytes(self) -> int:
        return sum(piece.segment.buffer.nbytes for piece in self.pieces)

    def read(self, name: str, index: tuple[slice, ...]) -> Array:
        """A view where the rows lie in one piece, and a copy where they do not."""
        start, stop, step = index[0].indices(self.tokens)
        chunks = []
        for piece in self.pieces:
            first = start if start >= piece.start else piece.start + (start - piece.start) % step
            last = min(stop, piece.stop)
            if first < last:
                rows = slice(first - piece.start, last - piece.start, step)
                chunks.append(piece.segment[name][rows, *index[1:]])
        return chunks[0] if len(chunks) == 1 else self.device.xp.concatenate(chunks)

    def extended(self, segment: Segment, rows: int) -> Record:
        piece = Piece(self.tokens, self.tokens + rows, segment)
        return Record(self.device, self.layout, (*self.pieces, piece))

    def prefix(self, tokens: int) -> Record:
        """The first `tokens` rows, shared with this record as far as that is cheap to keep."""
        pieces = [
            Piece(piece.start, min(piece.stop, tokens), piece.segment)
            for piece in self.pieces
            if piece.start < tokens
        ]
        first = _first_to_merge(pieces)
        if first is not None:
            start = pieces[first].start
            merged = Segment.empty(self.layout, tokens - start, self.device)
            for name in self.layout.places:
                merged[name][...] = self.read(name, (slice(start, tokens),))
            pieces[first:] = [Piece(start, tokens, merged)]
        return Record(self.device, self.layout, tuple(pieces))


MOST_PIECES = 8


def _first_to_merge(pieces: list[Piece]) -> int | None:
    """Where to start copying the last pieces into one, if anywhere.

    Many pieces make reads slow, and a few rows of a large segment keep all of it in memory.
    A merge stops at a piece much larger than itself, so that a row is seldom copied again.
    """
    if len(pieces) < MOST_PIECES:
        wasteful = pieces and pieces[-1].segment.rows > 2 * (pieces[-1].stop - pieces[-1].start)
        return len(pieces) - 1 if wasteful else None
    first, end = len(pieces) - 2, pieces[-1].stop
    while first and pieces[first - 1].stop - pieces[first - 1].start <= end - pieces[first].start:
        first -= 1
    return first
