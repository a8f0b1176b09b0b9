"""The matrix product, in float32, of weights that stay in their stored type and order.

With many rows, a panel of `b` is widened into the cache, and each tile of rows is multiplied by it.
With a few, each of `b`'s columns is multiplied where it lies.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from exploded.devices.compiled.code import BITS, FLOAT, LANES, Code, Value, Variable, vector
from exploded.devices.compiled.crew import Plan
from exploded.devices.stored import BFLOAT16

FLOATS = vector(FLOAT, LANES)
VECTORS = 2
# A tile's sums fill most of the registers, of which AVX2 has 16 and the others 32.
ROWS, COLUMNS = 6 if LANES == 8 else 8, VECTORS * LANES
LAST_ROWS = 2
DEPTH = 48 * LANES  # Of a panel.
FEW_ROWS, FEW_COLUMNS = 6, 4
KINDS = {np.dtype(np.float32), np.dtype(np.float16), BFLOAT16}
LINE, AHEAD = 64, 4096  # Bytes: of the cache, and by which its fetches lead the arithmetic.

Steps = tuple[int, ...]


class Sizes(NamedTuple):
    """Of `a[batch, row, inner] @ b[batch, inner, column]`, and then steps in bytes."""

    rows: Any
    inner: Any
    columns: Any
    a_batch: Any
    a_row: Any
    a_inner: Any
    b_batch: Any
    b_inner: Any
    b_column: Any
    out_batch: Any
    out_row: Any


@lru_cache(4096)
def planned(
    shapes: tuple[Steps, ...], strides: tuple[Steps, ...], kind: np.dtype[Any]
) -> Plan | None:
    """Of `a`, `b` and `out`. There is none for an unusual order in memory."""
    if len(shapes[0]) not in (2, 3) or kind not in KINDS or 0 in sum(shapes, ()):
        return None
    (*batch, rows, inner), columns = shapes[0], shapes[1][-1]
    if shapes[1:] != ((*batch, inner, columns), (*batch, rows, columns)):
        return None
    a, b, out = ((0, *steps)[-3:] for steps in strides)
    by_column = b[1] == kind.itemsize
    if (out[2] != 4 and columns > 1) or kind.itemsize not in b[1:]:
        return None
    sizes, count = Sizes(rows, inner, columns, *a, *b, *out[:2]), batch[0] if batch else 1
    cycles = count * inner * columns * (rows + 8) / (2 * LANES)
    if rows <= FEW_ROWS and by_column and a[2] == 4 and not inner % LANES:
        return Plan(in_place(kind), 3, count * -(-columns // FEW_COLUMNS), cycles, sizes)
    return Plan(by_panels(kind, by_column), 3, count * -(-columns // COLUMNS), cycles, sizes)


def _units(code: Code, width: int) -> Any:
    """Loops over a kernel's units, which are `width` columns each of one product of the batch."""
    plan, arrays, first, stop = code.arguments
    size, (a, b, out) = Sizes(*plan.words(len(Sizes._fields))), arrays.words(3)
    each = (size.columns + (width - 1)) // width
    for unit in code.range(first, stop):
        batch = unit // each
        column = (unit - batch * each) * width
        yield (
            size._replace(columns=(size.columns - column).at_most(width)),
            a + batch * size.a_batch,
            b + batch * size.b_batch + column * size.b_column,
            out + batch * size.out_batch + column * 4,
        )


def _stored(kind: np.dtype[Any]) -> ir.Type:
    return FLOATS if kind == np.float32 else vector(ir.IntType(16), LANES)


def _widened(address: Value, kind: np.dtype[Any]) -> Value:
    bits = address.load(_stored(kind))
    if kind == np.float32:
        return bits
    if kind == BFLOAT16:
        return (bits.cast("zext", BITS) << 16).cast("bitcast", FLOAT)
    return bits.cast("bitcast", ir.HalfType()).cast("fpext", FLOAT)


@cache
def in_place(kind: np.dtype[Any]) -> int:
    code = Code(4)
    for size, a, b, out in _units(code, FEW_COLUMNS):
        # Past the last column, that one is done again.
        columns = [(size.columns - 1).at_most(n) for n in range(FEW_COLUMNS)]
        starts = [b + column * size.b_column for column in columns]
        for row in code.range(0, size.rows):
            x, sums = a + row * size.a_row, [Variable(code.constant(0, FLOATS)) for _ in columns]
            for k in code.range(0, size.inner, LANES):
                values = (x + k * 4).load(FLOATS)
                ahead = b + AHEAD + FEW_COLUMNS * (size.b_column + k * kind.itemsize)
                for n in range(0, FEW_COLUMNS * LANES * kind.itemsize, LINE):
                    (ahead + n).prefetch()
                for start, total in zip(starts, sums, strict=True):
                    weights = _widened(start + k * kind.itemsize, kind)
                    total.value = weights.call("fmuladd", values, total.value)
            for column, total in zip(columns, sums, strict=True):
                (out + row * size.out_row + column * 4).store(
                    total.value.folded(Value.__add__).first
                )
    return code.compiled()


@cache
def by_panels(kind: np.dtype[Any], by_column: bool) -> int:
    """`by_column` says that the values of each of `b`'s columns lie side by side."""
    code = Code(4)
    panel, stride = code.scratch(DEPTH * COLUMNS * 4), COLUMNS * kind.itemsize
    for size, a, b, out in _units(code, COLUMNS):
        ahead = Variable(b + COLUMNS * size.b_column)
        for k in code.range(0, size.inner, DEPTH):
            depth = (size.inner - k).at_most(DEPTH)
            _pack(panel, b + k * size.b_inner, size._replace(inner=depth), kind, by_column)
            row, tiles = Variable(code.constant(0)), Variable(code.constant(0))
            for _ in code.as_long_as(lambda: row.value < size.rows):  # noqa: B023
                left = size.rows - row.value
                is_tall = left > ROWS - 2 * LAST_ROWS
                rows = left.at_most(is_tall.choose(code.constant(ROWS), LAST_ROWS))
                fetches = tiles.value < (stride // LINE or 1)  # The first tiles share that job.
                if by_column:
                    fetch, step = ahead.value, fetches.choose(code.constant(min(LINE, stride)), 0)
                    ahead.value += step * depth
                else:
                    fetch = b + k * size.b_inner + stride + tiles.value * LINE
                    step = fetches.choose(size.b_inner, 0)
                code.call(
                    is_tall.choose(code.constant(_tile(ROWS)), _tile(LAST_ROWS)),
                    *(out + row.value * size.out_row, size.out_row, size.columns),
                    *(a + row.value * size.a_row + k * size.a_inner, size.a_row, size.a_inner),
                    *(panel, depth, rows, k, fetch, step),
                )
                row.value += rows
                tiles.value += 1
    return code.compiled()


def _pack(panel: Value, b: Value, size: Sizes, kind: np.dtype[Any], by_column: bool) -> None:
    """Fills `panel[inner, COLUMNS]`, in squares. Past the last column it holds 0."""
    code, line_bytes = panel.code, LANES * kind.itemsize
    edge = code.scratch(LANES * line_bytes)  # For a square that is cut short.
    for k in code.range(0, size.inner, LANES):
        for column in code.range(0, code.constant(COLUMNS), LANES):
            corner = Variable(b + k * size.b_inner + column * size.b_column)
            step = Variable(size.b_column if by_column else size.b_inner)
            depth, width = size.inner - k, size.columns - column
            with code.when(depth.at_most(width) < LANES):
                count, length = (width, depth) if by_column else (depth, width)
                for n in code.range(0, code.constant(LANES)):
                    inside = (n < count).choose(length, 0).lanes(LANES)
                    values = (corner.value + n * step.value).load(_stored(kind), inside)
                    (edge + n * line_bytes).store(values)
                corner.value, step.value = edge, code.constant(line_bytes)
            lines = []
            for _ in range(LANES):
                lines.append(_widened(corner.value, kind))
                corner.value += step.value
            to = panel + (k * COLUMNS + column) * 4
            for number, line in enumerate(_transposed(lines) if by_column else lines):
                (to + number * COLUMNS * 4).store(line)


def _transposed(lines: list[Value]) -> list[Value]:
    """Swaps the two off-diagonal quarters of the square, then of each quarter, and so on."""
    for half in (LANES >> step for step in range(1, LANES.bit_length())):
        upper = [n + (LANES - half if n & half else 0) for n in range(LANES)]
        lower = [n + half for n in upper]
        lines = [
            lines[n & ~half].shuffled(lines[n | half], lower if n & half else upper)
            for n in range(LANES)
        ]
    return lines


@cache
def _tile(height: int) -> int:
    """Some rows times a panel, added to `out` unless the panel is the first.

    Meanwhile it fetches the next panel's weights, so that the arithmetic hides the wait for them.
    """
    code = Code(12)
    out, out_row, columns, a, a_row, a_inner, panel, depth, rows, done, ahead, step = code.arguments
    numbers = [(rows - 1).at_most(n) for n in range(height)]  # Past the last, it is done again.
    sums = [[Variable(code.constant(0, FLOATS)) for _ in range(VECTORS)] for _ in numbers]

    def cells() -> Iterator[tuple[Value, Value | None, Variable]]:
        for whole in code.either(columns.equals(COLUMNS)):
            masks = [None if whole else (columns - v * LANES).lanes(LANES) for v in range(VECTORS)]
            for n, row in zip(numbers, sums, strict=True):
                start = out + n * out_row
                yield from ((start + v * LANES * 4, masks[v], row[v]) for v in range(VECTORS))

    offsets, x, fetch = [n * a_row for n in numbers], Variable(a), Variable(ahead)
    for line in code.range(panel, panel + depth * (COLUMNS * 4), COLUMNS * 4):
        weights = [(line + v * LANES * 4).load(FLOATS) for v in range(VECTORS)]
        fetch.value.prefetch()
        for offset, row in zip(offsets, sums, strict=True):
            value = (x.value + offset).load(FLOAT).spread(LANES)
            for each, total in zip(weights, row, strict=True):
                total.value = value.call("fmuladd", each, total.value)
        x.value += a_inner
        fetch.value += step
    with code.when(done > 0):  # Last, since short sums round less.
        for place, mask, total in cells():
            total.value += place.load(FLOATS, mask)
    for place, mask, total in cells():
        place.store(total.value, mask)
    return code.compiled()
