"""How far one step of a kernel is from the same step of a run."""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from exploded.packed.steps import PREFIX, Values
from exploded.public import Run

BAND_CELLS = 2**20


@dataclass(frozen=True)
class Difference:
    step: str
    axes: tuple[str, ...]
    shape: tuple[int, ...]
    cells: int  # Those compared. A masked score is not: a kernel need never write it.
    wrong: int  # Those outside the tolerance.
    not_finite: int  # Of the wrong ones.
    spans: tuple[tuple[int, int], ...]  # On each axis, the first and last index with a wrong cell.
    worst: tuple[int, ...]  # The cell that is furthest out, for what the tolerance allows it.
    yours: float
    reference: float
    allowed: float
    largest_error: float
    relative_error: float  # The length of all the errors, over that of the reference.

    @property
    def agrees(self) -> bool:
        return self.wrong == 0

    @property
    def error(self) -> float:
        return abs(self.yours - self.reference)


def difference(run: Run, step: str, yours: Values, tolerance: float) -> Difference:
    """A cell agrees if |yours - reference| <= tolerance (1 + |reference|). NaN never does."""
    part = run.part(PREFIX + step)
    along, tokens = part.axes.index("token"), len(run.ids)
    band = max(16, BAND_CELLS * tokens // yours.size)
    touched = [np.zeros(size, bool) for size in yours.shape]
    cells = wrong = not_finite = 0
    largest = squares = reference_squares = 0.0
    worst: tuple[float, tuple[int, ...], float] = (-1.0, (), 0.0)
    for first in range(0, tokens, band):
        rows = (*[slice(None)] * along, slice(first, first + band))
        own, reference = yours[rows], run[part.name, *rows]
        with np.errstate(all="ignore"):
            errors, sizes = np.abs(own - reference), np.abs(reference)
            cells += errors.size
            if step == "attn.scores" and part.op.mask:
                queries = np.arange(tokens)[rows[-1], None]
                hidden = part.op.mask.hides(queries, np.arange(tokens))
                errors, sizes = np.where(hidden, 0, errors), np.where(hidden, 0, sizes)
                cells -= len(errors) * int(hidden.sum())
            excess = errors / (sizes + 1)
            if not np.isfinite(excess.max()):
                broken = ~np.isfinite(excess)
                errors[broken], excess[broken], sizes[broken] = inf, inf, 0
                not_finite += int(np.count_nonzero(broken & ~np.isfinite(own)))
            squares += float(np.vdot(errors, errors))
            reference_squares += float(np.vdot(sizes, sizes))
        largest = max(largest, float(errors.max()))
        at = np.unravel_index(excess.argmax(), excess.shape)
        if excess[at] > worst[0]:
            cell = tuple(int(n) + first * (axis == along) for axis, n in enumerate(at))
            worst = (float(excess[at]), cell, float(reference[at]))
        if excess[at] > tolerance:
            outside = excess > tolerance
            wrong += int(np.count_nonzero(outside))
            for axis, marks in enumerate(touched):
                others = tuple(n for n in range(yours.ndim) if n != axis)
                marks[rows[-1] if axis == along else slice(None)] |= outside.any(others)
    found = [np.flatnonzero(marks) for marks in touched]
    return Difference(
        step=step,
        axes=part.axes,
        shape=yours.shape,
        cells=cells,
        wrong=wrong,
        not_finite=not_finite,
        spans=tuple((int(some[0]), int(some[-1])) for some in found if wrong),
        worst=worst[1],
        yours=float(yours[worst[1]]),
        reference=worst[2],
        allowed=tolerance * (1 + abs(worst[2])),
        largest_error=largest,
        relative_error=sqrt(squares / (reference_squares or 1)),
    )
