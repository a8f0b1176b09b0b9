"""One pair's cells: the edits that each stands for, and an estimate of what they do."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.along import along
from exploded.analysis.gradient import Gradient
from exploded.analysis.sweeps.pairs import Pair, under_changes, value_in
from exploded.analysis.sweeps.plan import Plan
from exploded.edits import Edit, mean_of, noise_like
from exploded.graph.indexing import Item

Cell = tuple[int, int]


class Cells:
    def __init__(self, plan: Plan, pair: Pair) -> None:
        self.plan, self.pair, self.run = plan, pair, pair.run
        self.source = source = pair.source or pair.run
        self._shared = 0  # Patching a token that the two runs share changes nothing.
        is_plain = source.model is self.run.model and not self.run.edits and not source.edits
        if plan.values == "patch" and is_plain:
            self._shared = min(source.shared_tokens(self.run.given), len(self.run.ids) - 1)
        self._whole = lru_cache(plan.window)(lambda name: _whole(plan, pair, name))

    def edits(self, cells: Iterable[Cell]) -> Iterator[list[Edit]]:
        plan = self.plan
        changes = (
            [self._edit(n, column) for n in plan.window_of(row, self.run.graph)]
            for row, column in cells
        )
        if not plan.to:
            return changes
        return along(
            self.run, changes, plan.to, None if plan.measure == "loss" else self.run.row(None)
        )

    def measured(self, cells: list[Cell]) -> Iterator[float]:
        unedited = value_in(self.plan.measure, self.pair, self.run)
        changes = self.edits(cell for cell in cells if not self._is_idle(*cell))
        results = under_changes(self.plan.measure, self.pair, changes)
        return (unedited if self._is_idle(*cell) else next(results) for cell in cells)

    def estimates(self) -> NDArray[np.float32]:
        """Each cell's change, to first order: its values' change, times their gradient."""
        plan, pair, rows = self.plan, self.pair, []
        goal = (pair.toward, pair.against) if plan.measure == "answer" else ()
        gradient = Gradient(self.run, *goal)
        self.run.model.fix([self._edit(0, 0)], *self.run.given.lengths)  # Refuses a bad edit.
        for name, axis in zip(plan.rows, plan.axes, strict=True):
            axes, slope = self.run.part(name).axes, gradient[name]
            with np.errstate(invalid="ignore"):  # A masked score is infinite, and has no slope.
                step = self._whole(name) - (0 if plan.values == "noise" else self.run[name])
                terms = np.where(slope == 0, 0, step * slope)
            if plan.token is not None:
                terms = terms.take([plan.token], axes.index("token"))
            rows.append(np.moveaxis(terms, axes.index(axis), 0).reshape(plan.columns, -1).sum(1))
        return np.array(rows, np.float32)

    def _is_idle(self, row: int, column: int) -> bool:
        on_source = self.run.part(self.plan.rows[row]).on_source
        return self.plan.axes[row] == "token" and column < self._shared and not on_source

    def _edit(self, row: int, column: int) -> Edit:
        plan, part = self.plan, self.run.part(self.plan.rows[row])
        tokens = slice(0 if part.on_source else self._shared, None)
        places: dict[str, int | slice] = {"token": tokens if plan.token is None else plan.token}
        places[plan.axes[row]] = column
        index: tuple[Item, ...] = tuple(places.get(axis, slice(None)) for axis in part.axes)
        if plan.values == "zero":
            return Edit.zero(part.name, index)
        make = Edit.add if plan.values == "noise" else Edit.set
        return make(part.name, index, self._whole(part.name)[index])


def _whole(plan: Plan, pair: Pair, name: str) -> NDArray[np.float32]:
    """What is put in a part, or for noise added to it, in all of its cells."""
    source = pair.source or pair.run
    if plan.values == "patch":
        return source[name]
    if plan.values == "noise":
        return noise_like(source, name, plan.seed)
    usual = mean_of(source, name) if plan.values == "mean" else np.float32(0)
    return np.broadcast_to(usual, pair.run.shape(name))
