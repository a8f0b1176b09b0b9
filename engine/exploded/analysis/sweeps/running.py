"""Running a sweep, a row at a time, and what it found."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.along import Receivers
from exploded.analysis.sweeps.cells import Cells
from exploded.analysis.sweeps.pairs import MeasureName, Pair, listed_pairs, measure_title, value_in
from exploded.analysis.sweeps.plan import Plan, Values
from exploded.basics.progress import Progress
from exploded.edits import Edit
from exploded.graph.indexing import index_in
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Sweep:
    results: NDArray[np.float32]  # Pairs by rows by columns.
    estimated: NDArray[np.bool_] = field(repr=False)  # Rows by columns. The others were measured.
    plan: Plan = field(repr=False)
    pairs: tuple[Pair, ...] = field(repr=False)

    def __repr__(self) -> str:
        (rows, columns), guessed = self.estimated.shape, int(self.estimated.sum())
        how = f"{guessed:,} estimated from gradients" if guessed else "all measured"
        return f"<Sweep of {self.kind} over each {self.plan.over}: {rows} x {columns} cells, {how}>"

    @property
    def kind(self) -> str:
        return self.plan.kind

    @property
    def rows(self) -> tuple[str, ...]:
        """The part that each edits. A decoder-only model has a row for a block."""
        return self.plan.rows

    @property
    def measures(self) -> list[str]:
        """What each pair's results are, in words."""
        return [measure_title(self.plan.measure, pair) for pair in self.pairs]

    @property
    def mean(self) -> NDArray[np.float32]:
        return np.asarray(self.results.mean(axis=0))

    @property
    def unedited(self) -> NDArray[np.float64]:
        """Each pair's measure, with nothing swept."""
        return np.array([value_in(self.plan.measure, pair, pair.run) for pair in self.pairs])

    @property
    def in_source(self) -> list[float | None]:
        """The same in each pair's source. A mean's or noise's is no goal, and has none."""
        measure, is_goal = self.plan.measure, self.plan.values in ("patch", "zero")
        return [
            value_in(measure, p, p.source) if p.source and is_goal else None for p in self.pairs
        ]

    @property
    def changes(self) -> NDArray[np.float64]:
        """Each result, less its pair's unedited measure."""
        return np.asarray(self.results - self.unedited[:, None, None])

    def top(self, count: int = 5) -> dict[tuple[int, int], float]:
        """By row and column, the largest mean changes, of either sign."""
        change = self.changes.mean(axis=0)
        cells = (divmod(int(n), self.plan.columns) for n in _largest(change, count))
        return {cell: float(change[cell]) for cell in cells}

    def edits(self, row: int, column: int, pair: int = 0) -> list[Edit]:
        """Those of one cell, for `run.edited`."""
        count, rows, columns = self.results.shape
        cell = index_in(row, rows, "the rows"), index_in(column, columns, "the columns")
        return next(Cells(self.plan, self.pairs[index_in(pair, count, "the pairs")]).edits([cell]))


class Sweeping:
    """Yields the number of a pair, of a row, and that row's results. Then `found` is whole."""

    def __init__(self, plan: Plan, pairs: Sequence[Pair]) -> None:
        results = np.zeros((len(pairs), len(plan.rows), plan.columns), np.float32)
        self.found = Sweep(results, np.zeros(results.shape[1:], bool), plan, tuple(pairs))

    def __iter__(self) -> Iterator[tuple[int, int, NDArray[np.float32]]]:
        found, plan = self.found, self.found.plan
        if plan.estimates:
            for pair, results in zip(found.pairs, found.results, strict=True):
                results[:] = Cells(plan, pair).estimates()
            found.estimated[:] = True
            found.estimated.flat[_largest(found.mean, plan.measured)] = False
            found.results[:] += found.unedited[:, None, None]
        wanted = [(row, column) for row, column in np.argwhere(~found.estimated).tolist()]
        for number, pair in enumerate(found.pairs):
            measured = Cells(plan, pair).measured(wanted)
            for row, results in enumerate(found.results[number]):
                own = ~found.estimated[row]
                results[own] = list(islice(measured, own.sum()))
                yield number, row, results

    def finished(self, progress: Progress | None = None) -> Sweep:
        for done, _ in enumerate(self, 1):
            if progress:
                progress(done, len(self.found.pairs) * len(self.found.rows))
        return self.found


def _largest(values: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    return np.argsort(-np.abs(values), axis=None, kind="stable")[:count]


def sweep(
    kind: str,
    pairs: Iterable[Pair],
    progress: Progress | None = None,
    *,
    over: str | None = None,
    values: Values | None = None,
    token: int | None = None,
    window: int = 1,
    to: Receivers | None = None,
    measure: MeasureName = "answer",
    measured: int | None = None,
    seed: int = 0,
) -> Sweep:
    """Edit a part, such as `blocks.*.attn.q`, in each block and at each place on the axis `over`.

    The new `values` are patched from each pair's source, unless they are `zero`, its `mean` or
    `noise`. An edit covers one `token` or all, and a `window` of blocks. With `to`, it reaches
    only those receivers. Past 2,048 cells, all but the strongest are estimated from gradients:
    `measured` says how many are not.
    """
    pairs = listed_pairs(pairs)
    plan = Plan.of(kind, pairs, over, values, token, window, to, measure, measured, seed)
    return Sweeping(plan, pairs).finished(progress)


def patch_heads(
    run: CoreRun, source: CoreRun, toward: int | str, against: int | str | None = None
) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn taken from `source`."""
    return sweep("patch_heads", [Pair(run, source, toward, against)]).mean


def ablate_heads(
    run: CoreRun, toward: int | str, against: int | str | None = None
) -> NDArray[np.float32]:
    """Blocks by heads, with each head's `z` in turn set to zero."""
    return sweep("ablate_heads", [Pair(run, None, toward, against)]).mean


def patch_stream(
    run: CoreRun, source: CoreRun, toward: int | str, against: int | str | None = None
) -> NDArray[np.float32]:
    """Blocks by positions, with each token's `resid_pre` in turn taken from `source`."""
    return sweep("patch_stream", [Pair(run, source, toward, against)]).mean
