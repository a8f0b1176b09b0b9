"""Running the kernels on arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from exploded.devices.compiled import formula, product
from exploded.devices.compiled.crew import Plan, crew
from exploded.devices.device import Array

FLOAT32 = np.dtype(np.float32)


def prepare(kinds: Iterable[np.dtype[Any]]) -> None:
    """Compile what any pass needs, for weights of these types."""
    crew()
    for kind in {FLOAT32, *kinds} & product.KINDS:
        product.by_panels(kind, True)
        product.in_place(kind)
    product.by_panels(FLOAT32, False)


def multiply(a: Array, b: Array, out: Array) -> bool:
    """Whether there was a kernel for it."""
    if plan := product_plan(a, b, out):
        crew().run(plan, (a, b, out))
    return bool(plan)


def apply(what: formula.Formula, arrays: tuple[Array, ...]) -> Array | None:
    if not (found := formula_plan(what, arrays)):
        return None
    out = np.empty(found[1], FLOAT32)
    crew().run(found[0], (*arrays, out))
    return out


def product_plan(a: Array, b: Array, out: Array) -> Plan | None:
    shapes, strides = (a.shape, b.shape, out.shape), (a.strides, b.strides, out.strides)
    return product.planned(shapes, strides, b.dtype) if a.dtype == out.dtype == FLOAT32 else None


def formula_plan(
    what: formula.Formula, arrays: tuple[Array, ...]
) -> tuple[Plan, formula.Steps] | None:
    """With the result's shape."""
    layouts = []
    for array in arrays:
        if type(array) is not np.ndarray or array.dtype != FLOAT32:
            return None
        layouts.append((array.shape, array.strides))
    return formula.planned(what, tuple(layouts))
