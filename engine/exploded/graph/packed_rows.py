"""Many prompts in one pass, one after another along the token axis."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, groupby, pairwise
from types import ModuleType

import numpy as np

from exploded.devices import Array
from exploded.graph.rows import Mask, Rows, blank


@dataclass(frozen=True)
class PackedRows(Rows):
    """Each prompt sees only itself, so a key is counted within its prompt, as a position is.

    A band lies within one prompt, or is whole prompts of one length, which attend as a batch.
    """

    starts: tuple[int, ...] = ()  # Of each prompt, and then the end.
    source_starts: tuple[int, ...] = ()  # The same of their sources, in the encoder's pass.

    @classmethod
    def of(
        cls, xp: ModuleType, prompts: Sequence[Sequence[int]], sources: "PackedRows | None" = None
    ) -> "PackedRows":
        lengths = list(map(len, prompts))
        starts = tuple(accumulate(lengths, initial=0))
        ids = np.fromiter(chain.from_iterable(prompts), np.intp)
        positions = np.arange(len(ids)) - np.repeat(starts[:-1], lengths)
        return cls(
            xp.asarray(ids),
            xp.asarray(positions),
            length=max(lengths),
            starts=starts,
            source_starts=sources.starts if sources else (),
        )

    @classmethod
    def alike(cls, xp: ModuleType, ids: Array) -> "PackedRows":
        """Of prompts of one length, a row for each."""
        length, starts = ids.shape[1], tuple(range(0, ids.size + 1, ids.shape[1]))
        return cls(ids.reshape(-1), xp.arange(ids.size) % length, length=length, starts=starts)

    @property
    def keys(self) -> int:
        return self.length

    @cached_property
    def spans(self) -> list[range]:
        """Each prompt's rows."""
        return [range(*ends) for ends in pairwise(self.starts)]

    def bands(self, rows: range, size: int) -> Iterator[range]:
        start = rows.start
        while start < rows.stop:
            prompt, most = self._prompt(start), min(rows.stop, start + size)
            own = self.spans[prompt]
            whole = (min(most, self._alike_until[prompt]) - start) // len(own)
            stop = start + whole * len(own) if whole and start == own.start else min(most, own.stop)
            yield range(start, start := stop)

    def seen(self, axis: str, mask: Mask | None, queries: slice) -> slice:
        if axis not in ("key", "source"):
            return slice(None)
        last = self._prompt(queries.stop - 1)
        start, stop = (self.starts if axis == "key" else self.source_starts)[last : last + 2]
        return slice(0, (queries.stop if mask else stop) - start, 1)

    def holding(self, axis: str, queries: slice, keys: slice) -> tuple[slice, int]:
        starts = self.starts if axis == "key" else self.source_starts
        first, last = self._prompt(queries.start), self._prompt(queries.stop - 1)
        rows = slice(starts[first] + keys.start, starts[last] + keys.stop, keys.step)
        return rows, last - first + 1

    def key_positions(self, xp: ModuleType, keys: slice) -> Array:
        return xp.arange(self.length)[keys]

    def hide(
        self, xp: ModuleType, mask: Mask | None, queries: slice, keys: slice, scores: Array
    ) -> None:
        if mask:
            hidden = mask.hides(self.positions[queries][:, None], self.key_positions(xp, keys))
            blank(xp, scores, hidden)

    def _prompt(self, row: int) -> int:
        return bisect_right(self.starts, row) - 1

    @cached_property
    def _alike_until(self) -> list[int]:
        """For each prompt, the row at which one of another length begins."""

        def lengths(prompt: int) -> tuple[int, ...]:
            return len(self.spans[prompt]), *np.diff(self.source_starts[prompt : prompt + 2])

        groups = (list(group) for _, group in groupby(range(len(self.spans)), lengths))
        return [self.starts[group[-1] + 1] for group in groups for _ in group]
