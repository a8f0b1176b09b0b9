"""What a comparison found, and that in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite

from exploded.packed.difference import Difference
from exploded.packed.steps import STEPS


@dataclass(frozen=True)
class Fit:
    """A variant that is far nearer to the kernel than the reference is, at one step."""

    title: str
    difference: Difference  # From the variant.
    still_differs: str | None = None  # The first step that differs from the variant too.


@dataclass(frozen=True, repr=False)
class Comparison:
    """True if every step agrees. It prints as a report."""

    tolerance: float
    steps: tuple[Difference, ...]  # In the order of the pass.
    cause: Fit | None  # Of the first step that differs.
    order: tuple[str, ...] | None  # That step has the right values, with its axes in this order.
    hidden: tuple[Fit, ...]  # At steps that the tolerance lets pass.

    @property
    def first(self) -> Difference | None:
        return next((step for step in self.steps if not step.agrees), None)

    @property
    def earliest_doubt(self) -> Difference | None:
        """The first step that differs, or that passes but is far nearer to a known mistake."""
        noted = {fit.difference.step for fit in self.hidden}
        return next((step for step in self.steps if not step.agrees or step.step in noted), None)

    def __bool__(self) -> bool:
        return self.first is None

    def __repr__(self) -> str:
        return report(self)


def report(comparison: Comparison) -> str:
    lines = [f"{'step':<16}{'largest error':>13}"]
    for step in comparison.steps:
        verdict = "ok" if step.agrees else f"differs in {step.wrong:,} of {step.cells:,} cells"
        lines.append(f"{step.step:<16}{step.largest_error:>13.1e}   {verdict}")
    lines.append("")
    if first := comparison.first:
        lines += [*_where(comparison, first), *_why(comparison, first)]
    else:
        lines.append(f"Every step given agrees, to {comparison.tolerance:g} absolute and relative.")
    errors = {step.step: step.largest_error for step in comparison.steps}
    for fit in comparison.hidden:
        own = fit.difference
        lines.append(
            f"Note: {own.step} passes, but is far nearer to a block with {fit.title}: its largest "
            f"error would be {own.largest_error:.1e}, and is {errors[own.step]:.1e}."
        )
    return "\n".join(lines)


def _where(comparison: Comparison, first: Difference) -> Iterator[str]:
    yield f"The first step that differs is {first.step}, of shape {first.shape}."
    cell = ", ".join(f"{axis} {at}" for axis, at in zip(first.axes, first.worst, strict=True))
    yield f"  Worst cell: {cell}. Yours is {first.yours:.7g}, the reference {first.reference:.7g}."
    if isfinite(first.error):
        yield f"  That is off by {first.error:.3g}, where {first.allowed:.3g} is allowed."
    if first.not_finite:
        yield f"  NaN or infinite: {first.not_finite:,} of your cells."
    spans = [
        f"{axis} {low}" + (f" to {high}" if high > low else "")
        for axis, size, (low, high) in zip(first.axes, first.shape, first.spans, strict=True)
        if high - low + 1 < size
    ]
    if spans and first.wrong > 1:
        yield f"  Every wrong cell is within {', '.join(spans)}."
    before = comparison.steps[: comparison.steps.index(first)]
    start = STEPS.index(before[-1].step) + 1 if before else 1
    between = [step for step in STEPS[start : STEPS.index(first.step)] if step != "attn.result"]
    if between and not (comparison.cause or comparison.order):
        yield f"  To narrow it down, also give {_wanted(between)}."


def _wanted(between: list[str]) -> str:
    if len(between) <= 2:
        return " or ".join(between)
    halfway = "resid_mid" if "resid_mid" in between else between[len(between) // 2]
    return f"steps from {between[0]} to {between[-1]}, such as {halfway}"


def _why(comparison: Comparison, first: Difference) -> Iterator[str]:
    if comparison.order:
        yield (
            f"Likely cause: the values are right, but stored as ({', '.join(comparison.order)}). "
            f"The reference is ({', '.join(first.axes)})."
        )
    elif (cause := comparison.cause) is None:
        yield "It matches none of the well-known mistakes."
    elif cause.difference.agrees:
        yield (
            f"Likely cause: {cause.title}. A block run that way matches your {first.step} to "
            f"{cause.difference.largest_error:.1e}"
            + (f", but not your {cause.still_differs}." if cause.still_differs else ".")
        )
    else:
        yield (
            f"Part of the cause may be {cause.title}. A block run that way is far nearer to your "
            f"{first.step}, but still off by up to {cause.difference.largest_error:.1e}."
        )
