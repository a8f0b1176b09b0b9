"""An op's formula as one kernel: its Python runs on vectors of a row, and its steps are compiled.

A formula may take sums or maxima along the last axis. The row is then walked once for each, and
once more for the result.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache, partial
from math import factorial, inf, log, prod
from typing import Any

import numpy as np
from llvmlite import ir

from exploded.devices.compiled.code import BITS, FLOAT, Code, Operand, Value, Variable, vector
from exploded.devices.compiled.crew import Plan
from exploded.devices.device import Array

LANES = 16  # On every processor, so that each adds up a row in the same order.
STRETCH = 512  # Summed apart. One running sum would lose a vocabulary's small probabilities.
OUTER_AXES = 3
MANY_ROWS = 1024  # So many short ones repay a kernel of their own.
Steps = tuple[int, ...]
Formula = tuple[Callable[..., Array], tuple[Hashable, ...]]  # With its settings.


SUMS = {"sum": (Value.__add__, 0.0), "max": (Value.at_least, -inf)}  # With what adds nothing.


class Reached(Exception):
    """The formula has reached the sum that this walk is for."""


class Vectors:
    """Stands in for both the array module and the device, on one vector of a row."""

    def __init__(self, known: Sequence[tuple[Value, Value | None]]) -> None:
        self.xp, self._known = self, list(known)

    def formula(self, function: Callable[..., Value], *settings: Hashable) -> Callable[..., Value]:
        return partial(function, self, *settings)

    def sum(self, x: Value, axis: int, keepdims: bool = False) -> Value:
        if not self._known:
            raise Reached(x)
        total, kept = self._known.pop(0)
        if kept:  # So that softmax takes each exp once.
            x.ir = kept.ir
        return total

    max = sum
    maximum = staticmethod(Value.at_least)

    def sqrt(self, x: Value) -> Value:
        return x.call("sqrt")

    def abs(self, x: Value) -> Value:
        return x.call("fabs")

    def sign(self, x: Value) -> Value:
        return (x > 0).choose(x.like(1), (x < 0).choose(x.like(-1), x))

    def exp(self, x: Value, out: Value | None = None) -> Value:
        """Under 1e-37 it gives 0: smaller floats are slow."""
        half_power, rest = _split_exp(x.at_least(-86).at_most(89))
        return (x < -86).choose(x.like(0), (rest + 1) * half_power * 2)

    def tanh(self, x: Value) -> Value:
        half_power, rest = _split_exp(self.abs(x).at_most(10) * 2)
        less_one = (half_power * 2).call("fmuladd", rest, half_power * 2 - 1)  # Exact near 0.
        return (less_one / (less_one + 2)).call("copysign", x)


def _split_exp(x: Value) -> tuple[Value, Value]:
    """exp(x) is 2ⁿ × (1 + rest). This gives 2ⁿ⁻¹, which cannot overflow, and the rest."""
    rounder, coarse = 1.5 * 2**23, 0.693359375  # log(2) is taken in two parts, for precision.
    shifted = x.call("fmuladd", 1 / log(2), rounder)  # Its last bits are now n.
    n = shifted - rounder
    small = n.call("fmuladd", coarse - log(2), n.call("fmuladd", -coarse, x))
    series = small.like(1 / factorial(7))
    for power in range(6, 0, -1):
        series = series.call("fmuladd", small, 1 / factorial(power))
    return ((shifted.cast("bitcast", BITS) + 126) << 23).cast("bitcast", FLOAT), series * small


@lru_cache(4096)
def planned(formula: Formula, arrays: tuple[tuple[Steps, Steps], ...]) -> tuple[Plan, Steps] | None:
    """From each array's shape and strides, with the result's shape. Rows must be contiguous."""
    shape = np.broadcast_shapes(*(own for own, _ in arrays))
    if not shape or 0 in shape:
        return None
    sums, last = _outline(formula, len(arrays))
    result = shape if last is None else (*shape[:-1], *last)
    out = shape if last is None else (*shape[:-1], 1)
    own_steps = tuple(4 * prod(out[n + 1 :]) for n in range(len(out)))
    steps = [_broadcast(*each, len(shape)) for each in (*arrays, (out, own_steps))]
    *outer, (length, along) = zip(shape, zip(*steps, strict=True), strict=True)
    outer = [axis for axis in outer if axis[0] > 1]
    for n in reversed(range(1, len(outer))):  # Two axes that follow on in memory are one.
        (before, wide), (size, narrow) = outer[n - 1 : n + 1]
        if wide == tuple(size * step for step in narrow):
            outer[n - 1 : n + 1] = [(before * size, narrow)]
    if len(outer) > OUTER_AXES or set(along) - {0, 4}:
        return None
    outer = [(1, (0,) * len(steps))] * (OUTER_AXES - len(outer)) + outer
    moves = tuple(step == 4 or length == 1 for step in along[:-1])
    is_narrow = length <= LANES // 2 and prod(shape[:-1]) >= MANY_ROWS
    kernel = _kernel(formula, moves, LANES // 2 if is_narrow else LANES)
    sizes = [length, *(n for size, each in outer for n in (size, *each))]
    cycles = prod(shape) * (1 + len(sums)) / 2
    return Plan(kernel, len(steps), prod(shape[:-1]), cycles, sizes), result


def _broadcast(shape: Steps, steps: Steps, axes: int) -> Steps:
    return (0,) * (axes - len(shape)) + tuple(
        s * (n > 1) for n, s in zip(shape, steps, strict=True)
    )


class _Counting:
    """NumPy, which counts the sums and maxima that are taken."""

    def __init__(self) -> None:
        self.xp, self.sums = self, list[Any]()

    formula = Vectors.formula

    def __getattr__(self, name: str) -> Any:
        self.sums += [SUMS[name]] if name in SUMS else []
        return getattr(np, name)


@cache
def _outline(formula: Formula, arrays: int) -> tuple[list[Any], Steps | None]:
    """The sums that it takes, and the shape that it leaves of a row, if it leaves less."""
    counting, (function, settings) = _Counting(), formula
    with np.errstate(all="ignore"):
        last = function(counting, *settings, *np.ones((arrays, 1, 2), np.float32)).shape[1:]
    return counting.sums, None if last == (2,) else last


@cache
def _kernel(formula: Formula, moves: tuple[bool, ...], lanes: int) -> int:
    """`moves` is false for an array that has one value for a whole row."""
    code, count = Code(4), len(moves) + 1
    plan, arrays, first, stop = code.arguments
    length, *words = plan.words(1 + OUTER_AXES * (1 + count))
    axes = [words[n : n + 1 + count] for n in range(0, len(words), 1 + count)]
    starts, row = arrays.words(count), Variable(first)
    for _ in code.as_long_as(lambda: row.value < stop):  # Each stretch of the last outer axis.
        rest, corners = row.value, starts
        here = (axes[-1][0] - rest % axes[-1][0]).at_most(stop - rest)
        for size, *steps in reversed(axes):
            index, rest = rest % size, rest // size
            corners = [at + index * step for at, step in zip(corners, steps, strict=True)]
        for n in code.range(0, here):
            rows = [at + n * step for at, step in zip(corners, axes[-1][1:], strict=True)]
            _row(formula, rows, moves, length, vector(FLOAT, lanes))
        row.value += here
    return code.compiled()


def _row(
    formula: Formula, rows: list[Value], moves: tuple[bool, ...], length: Value, kind: ir.Type
) -> None:
    (function, settings), code, (*inputs, out) = formula, length.code, rows
    sums, last = _outline(formula, len(moves))
    lanes, totals, kept = kind.count, list[Value](), -1
    whole = length - length % lanes
    inside = (length - whole).lanes(lanes)

    def traced(at: Value, mask: Value | None, values: list[Value]) -> Value:
        values += [
            (x + at * 4).load(kind, mask) if moving else x.load(FLOAT).spread(lanes)
            for x, moving in zip(inputs, moves, strict=True)
        ]
        known = [
            (total, (out + at * 4).load(kind, mask) if n == kept else None)
            for n, total in enumerate(totals)
        ]
        result: Value = function(Vectors(known), *settings, *values)
        return result

    def walk(start: Operand, stop: Value) -> Iterator[tuple[Value, Value | None]]:
        for at in code.range(start, whole.at_most(stop), lanes):
            yield at, None
        with code.when(whole < stop):
            yield whole, inside

    for number, (join, nothing) in enumerate(sums):
        total, keeps = Variable(code.constant(nothing, kind)), False
        for start in code.range(0, length, STRETCH):
            some = Variable(code.constant(nothing, kind))
            for at, mask in walk(start, length.at_most(start + STRETCH)):
                try:
                    traced(at, mask, given := list[Value]())
                except Reached as reached:
                    (x,) = reached.args
                    some.value = join(some.value, mask.choose(x, nothing) if mask else x)
                    if keeps := last is None and x not in given:
                        (out + at * 4).store(x, mask)
            total.value = join(total.value, some.value)
        totals.append(total.value.folded(join))
        kept = number if keeps else kept
    if last is None:
        for at, mask in walk(0, length):
            (out + at * 4).store(traced(at, mask, []), mask)
    else:
        out.store(traced(whole, inside, []).first)
