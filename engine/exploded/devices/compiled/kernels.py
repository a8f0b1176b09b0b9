"""Running the kernels on arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from exploded.devices.compiled import formula, product
from exploded.devices.compiled.crew import crew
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
    plan = out.dtype == FLOAT32 and product.planned(
        (a.shape, b.shape, out.shape), (a.strides, b.strides, out.strides), b.dtype
    )
    if plan:
        crew().run(plan, (a, b, out))
    return bool(plan)


def apply(what: formula.Formula, arrays: tuple[Array, ...]) -> Array | None:
    layouts = []
    for array in arrays:
        if type(array) is not np.ndarray or array.dtype != FLOAT32:
            return None
        layouts.append((array.shape, array.strides))
    if not (found := formula.planned(what, tuple(layouts))):
        return None
    out = np.empty(found[1], FLOAT32)
    crew().run(found[0], (*arrays, out))
    return out
