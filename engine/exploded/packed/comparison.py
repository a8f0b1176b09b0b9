"""A kernel's intermediates against the reference: the first wrong step, and its likely cause."""

from collections.abc import Iterator, Mapping
from itertools import permutations
from math import inf
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.edits import Edit
from exploded.packed.difference import Difference, difference
from exploded.packed.mistakes import Mistake, mistakes
from exploded.packed.report import Comparison, Fit
from exploded.packed.steps import PREFIX, STEPS, Values, arranged
from exploded.public import Run

TOLERANCE = 1e-3
FAR_BETTER = 4  # How many times smaller a variant's error must be to be mentioned.
ROUNDING = 2e-6  # A relative error that two correct float32 programs can have between them.


def compare(
    run: Run,
    yours: Mapping[str, ArrayLike],
    tolerance: float = TOLERANCE,
    progress: Progress | None = None,
) -> Comparison:
    """`run` is the packed block's. `yours` has any of its steps, in any shape of the right size."""
    if not isinstance(tolerance, Real) or not 0 < tolerance < inf:
        raise Error(f"The tolerance is {tolerance!r}. It must be above 0, such as 1e-3.")
    if not run.model.spec.bare:
        raise Error("Only a run of the packed block can be compared with a kernel's steps.")
    given = arranged(yours, len(run.ids))
    steps = tuple(difference(run, step, values, tolerance) for step, values in given.items())
    first = next((step for step in steps if not step.agrees), None)
    order = _order(run, first, given[first.step], tolerance) if first else None
    # A variant would lose a run's own edits.
    trials = [] if run.edits else [*_trials(run, steps, None if order else first)]

    fits: dict[str, Fit] = {}
    for done, (mistake, step) in enumerate(trials):
        if progress:
            progress(done, len(trials))
        best = fits.get(step.step)
        if best and best.difference.relative_error < ROUNDING and not best.still_differs:
            continue
        variant = mistake.run(run)
        own = difference(variant, step.step, given[step.step], tolerance)
        if own.relative_error < step.relative_error / FAR_BETTER:
            later = (difference(variant, name, values, tolerance) for name, values in given.items())
            rest = None if step.agrees else next((s.step for s in later if not s.agrees), None)
            fit = Fit(mistake.title, own, rest)
            fits[step.step] = min(best or fit, fit, key=_shortfall)
    cause = fits.pop(first.step, None) if first else None
    return Comparison(tolerance, steps, cause, order, tuple(fits[s] for s in STEPS if s in fits))


def _shortfall(fit: Fit) -> tuple[int, float]:
    """Several variants can be the same at one step, so the later steps choose between them."""
    reach = STEPS.index(fit.still_differs) if fit.still_differs else len(STEPS)
    return -reach, max(fit.difference.relative_error, ROUNDING)


def _trials(
    run: Run, steps: tuple[Difference, ...], first: Difference | None
) -> Iterator[tuple[Mistake, Difference]]:
    """Each mistake that could be there, with the step that would show it."""
    agreeing = {step.step for step in steps if step.agrees}
    for mistake in mistakes(run.model.spec.causal):
        after = [step for step in steps if STEPS.index(step.step) >= STEPS.index(mistake.steps[0])]
        if mistake.slight and after and after[0].agrees and after[0].relative_error > ROUNDING:
            yield mistake, after[0]
        if first and first in after and (mistake.slight or not agreeing >= set(mistake.steps)):
            yield mistake, first


def _order(run: Run, step: Difference, yours: Values, tolerance: float) -> tuple[str, ...] | None:
    for order in list(permutations(range(yours.ndim)))[1:]:
        stored = yours.reshape([yours.shape[axis] for axis in order])
        turned = stored.transpose([order.index(axis) for axis in range(yours.ndim)])
        mends_worst = abs(float(turned[step.worst]) - step.reference) <= step.allowed
        if mends_worst and difference(run, step.step, turned, tolerance).agrees:
            return tuple(step.axes[axis] for axis in order)
    return None


def error_of(run: Run, found: Mapping[str, ArrayLike], step: str) -> Edit:
    """Added and not set, so that a trace still lists the reference's terms."""
    yours, reference = arranged(found, len(run.ids))[step], run[PREFIX + step]
    error = np.subtract(yours, reference, np.zeros_like(reference), where=np.isfinite(reference))
    return Edit.add(PREFIX + step, (), error)
