"""Who sees whom."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from exploded.devices import Array


@dataclass(frozen=True)
class Mask:
    """A query sees itself and the keys before it: all of them, or `window` tokens in all."""

    window: int | None = None

    def hides(self, query: Array, key: Array) -> Array:
        """Of positions, as numbers or as arrays."""
        later = key > query
        return later if self.window is None else later | (key <= query - self.window)


@dataclass(frozen=True)
class Rows:
    """The tokens of a pass, each with its position, its sequence and that sequence's parent.

    A row sees the rows of its own sequence, and those of its parent before the position at which
    it forks, less those that a mask hides. A parent's rows come before its children's, and a
    sequence's are in order of position.
    """

    ids: Array
    positions: Array
    sequences: Array | None = None  # These three are left out where there is only one.
    parents: Array | None = None
    forks: Array | None = None
    sources: Array | None = None  # The start and stop of the encoder's rows that each sees.
    in_order: bool = False  # Each row's position is its number.
    length: int = 0  # Of the text that the rows are tokens of.

    @classmethod
    def plain(cls, xp: ModuleType, ids: Sequence[int]) -> "Rows":
        return cls(xp.asarray(np.array(ids)), xp.arange(len(ids)), in_order=True, length=len(ids))

    @classmethod
    def branched(
        cls,
        xp: ModuleType,
        ids: Sequence[int],
        shared: int,
        branches: Sequence[range],
        sources: Sequence[range] = (),
    ) -> "Rows":
        """The first `shared` tokens, as the parent of a copy of each of these ranges of them."""
        every = [range(shared), *branches]
        positions = np.array([position for each in every for position in each])
        sequences = np.repeat(np.arange(len(every)), list(map(len, every)))
        forks = np.array([each.start for each in every])[sequences]
        columns = [np.take(ids, positions), positions, sequences, np.zeros_like(sequences), forks]
        if sources:
            columns.append(np.array([(0, 0), *((s.start, s.stop) for s in sources)])[sequences])
        return replace(cls(*map(xp.asarray, columns)), length=len(ids))

    def first(self, count: int) -> "Rows":
        columns = {name: each for name, each in vars(self).items() if hasattr(each, "shape")}
        return replace(self, **{name: column[:count] for name, column in columns.items()})

    @property
    def keys(self) -> int:
        """The length of the key axis."""
        return len(self.ids)

    def bands(self, rows: range, size: int) -> Iterator[range]:
        """These queries, in stretches of up to `size` that can attend at once."""
        return (rows[first : first + size] for first in range(0, len(rows), size))

    def seen(self, axis: str, mask: Mask | None, queries: slice) -> slice:
        """The first so many keys, past which a band sees none."""
        return slice(0, queries.stop if mask else None)

    def holding(self, axis: str, queries: slice, keys: slice) -> tuple[slice, int]:
        """The rows that hold these keys for a band, and how many prompts' keys that is."""
        return keys, 1

    def key_positions(self, xp: ModuleType, keys: slice) -> Array:
        return self.positions[keys]

    def hide(
        self, xp: ModuleType, mask: Mask | None, queries: slice, keys: slice, scores: Array
    ) -> None:
        """Put −inf in `scores`, whose last axes are these rows, where a query cannot see a key."""
        every, first = range(len(self.ids))[keys], 0
        if self.in_order and mask and mask.window is None:  # All see the keys up to the first.
            first = bisect_right(every, queries.start)
        if not (late := every[first:]):
            return
        keys, hidden = slice(late.start, late.stop, late.step), None
        if mask:
            hidden = mask.hides(self.positions[queries][:, None], self.positions[keys])
        if self.sequences is not None and self.parents is not None and self.forks is not None:
            own, parent, fork = (
                column[queries][:, None] for column in (self.sequences, self.parents, self.forks)
            )
            not_inherited = (self.sequences[keys] != parent) | (self.positions[keys] >= fork)
            apart = (self.sequences[keys] != own) & not_inherited
            hidden = apart if hidden is None else hidden | apart
        if hidden is not None:
            blank(xp, scores[..., first:], hidden)

    def hide_sources(self, xp: ModuleType, queries: slice, sources: slice, scores: Array) -> None:
        """The same for cross-attention, whose keys are an encoder's rows."""
        if self.sources is not None:
            rows, seen = xp.arange(sources.start, sources.stop, sources.step), self.sources[queries]
            blank(xp, scores, (rows < seen[:, :1]) | (rows >= seen[:, 1:]))


def blank(xp: ModuleType, scores: Array, hidden: Array) -> None:
    """Put −inf where they are hidden. `fmin` passes over NaN, and needs no branch."""
    xp.fmin(scores, xp.where(hidden, np.float32("-inf"), np.float32("nan")), out=scores)
