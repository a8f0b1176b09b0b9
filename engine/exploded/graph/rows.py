"""Who sees whom."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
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

    A row sees the rows of its own sequence and of its parent, less those that a mask hides.
    A parent's rows come before its children's, and a sequence's are in order of position.
    """

    ids: Array
    positions: Array
    sequences: Array | None = None  # Left out where there is only one.
    parents: Array | None = None
    in_order: bool = False  # Each row's position is its number.

    @classmethod
    def plain(cls, xp: ModuleType, ids: Sequence[int]) -> "Rows":
        return cls(xp.asarray(np.array(ids)), xp.arange(len(ids)), in_order=True)

    @classmethod
    def branched(cls, xp: ModuleType, ids: Sequence[int], shared: int, count: int) -> "Rows":
        """The first `shared` tokens, as the parent of `count` copies of the rest."""
        positions = np.r_[:shared, np.tile(np.arange(shared, len(ids)), count)]
        sequences = np.repeat(np.arange(count + 1), [shared, *[len(ids) - shared] * count])
        columns = np.take(ids, positions), positions, sequences, np.zeros_like(sequences)
        return cls(*map(xp.asarray, columns))

    def first(self, count: int) -> "Rows":
        ids, positions, sequences, parents = (
            column if column is None else column[:count]
            for column in (self.ids, self.positions, self.sequences, self.parents)
        )
        return Rows(ids, positions, sequences, parents, self.in_order)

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
        if self.sequences is not None and self.parents is not None:
            own, parent = self.sequences[queries][:, None], self.parents[queries][:, None]
            apart = (self.sequences[keys] != own) & (self.sequences[keys] != parent)
            hidden = apart if hidden is None else hidden | apart
        if hidden is not None:
            xp.copyto(scores[..., first:], -inf, where=hidden)
