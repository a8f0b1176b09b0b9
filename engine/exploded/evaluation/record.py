"""What a run stores: the stored parts' rows, in pieces that later runs can share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

from exploded.devices import Array, Device
from exploded.graph.parts import Graph, Part


class Layout:
    """Where each stored part lies in a segment's buffer.

    Parts of one width lie together in a bank, so that one copy moves rows of them all.
    The KV cache has banks of its own, which come first.
    """

    def __init__(self, graph: Graph, parts: Sequence[Part]) -> None:
        stored = [part.name for part in parts if part.keep == "stored"]
        banks: dict[tuple[bool, int], list[str]] = {}
        for name in sorted(stored, key=lambda name: name not in graph.kv_cache):
            banks.setdefault((name in graph.kv_cache, prod(graph.shape(name))), []).append(name)
        self.banks: list[tuple[int, int, int]] = []  # Start, parts, width.
        self.places: dict[str, tuple[int, int, tuple[int, ...]]] = {}  # Start, width, shape.
        self.floats = self.cache_floats = 0  # Per token.
        for (is_cache, width), names in banks.items():
            self.banks.append((self.floats, len(names), width))
            for name in names:
                self.places[name] = (self.floats, width, graph.shape(name)[1:])
                self.floats += width
            if is_cache:
                self.cache_floats = self.floats


class Segment(dict[str, Array]):
    """One buffer, with `rows` tokens of every stored part. Indexed by a part's name.

    A buffer that ends after the KV cache holds that alone.
    """

    def __init__(self, layout: Layout, rows: int, buffer: Array) -> None:
        self.layout, self.rows, self.buffer = layout, rows, buffer

    @classmethod
    def empty(cls, layout: Layout, rows: int, device: Device) -> Segment:
        return cls(layout, rows, device.storage(rows * layout.floats))

    def __missing__(self, name: str) -> Array:
        start, width, shape = self.layout.places[name]
        self[name] = self._span(start, width).reshape(self.rows, *shape)
        return self[name]

    @cached_property
    def banks(self) -> list[Array]:
        return [
            self._span(start, parts * width).reshape(parts, self.rows, width)
            for start, parts, width in self.layout.banks
            if start * self.rows < len(self.buffer)
        ]

    def fill(self, pieces: Sequence[Piece]) -> None:
        """Copy consecutive pieces in, from this segment's first row."""
        for piece in pieces:
            rows = slice(piece.start - pieces[0].start, piece.stop - pieces[0].start)
            for own, other in zip(self.banks, piece.segment.banks, strict=False):
                own[:, rows] = other[:, : piece.stop - piece.start]

    def _span(self, start: int, width: int) -> Array:
        return self.buffer[start * self.rows : (start + width) * self.rows]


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

    def read(self, name: str, index: tuple[slice, ...]) -> Array:
        """A view where the rows lie in one piece, and a copy where they do not."""
        if len(self.pieces) == 1:
            return self.pieces[0].segment[name][: self.pieces[0].stop][index]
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

    def first(self, tokens: int) -> Record:
        """The first `tokens` rows, with no copy."""
        pieces = (
            Piece(piece.start, min(piece.stop, tokens), piece.segment)
            for piece in self.pieces
            if piece.start < tokens
        )
        return Record(self.device, self.layout, tuple(pieces))

    def prefix(self, tokens: int) -> Record:
        """The same, shared with this record only as far as that is cheap to keep."""
        pieces = list(self.first(tokens).pieces)
        first = _first_to_merge(pieces)
        if first is not None:
            start = pieces[first].start
            merged = Segment.empty(self.layout, tokens - start, self.device)
            merged.fill(pieces[first:])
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
