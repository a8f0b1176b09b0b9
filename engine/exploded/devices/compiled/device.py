"""NumPy's arrays, with compiled products and formulas."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np

from exploded.devices.compiled.processor import registers
from exploded.devices.cpu import Cpu
from exploded.devices.device import Array
from exploded.devices.stored import Resident
from exploded.devices.threads import team

FLOAT32 = np.dtype(np.float32)
MANY_ROWS = 64


@cache
def can_compile() -> bool:
    return find_spec("llvmlite") is not None and registers() is not None


class Compiled(Cpu):
    """What has no kernel, such as an array in an unusual order, is left to NumPy."""

    name = "NumPy with compiled kernels"
    multiplies_narrow = True

    @cached_property
    def _kernels(self) -> ModuleType:
        return import_module("exploded.devices.compiled.kernels")  # Slow to import.

    def prepare(self, kinds: Iterable[np.dtype[Any]]) -> None:
        """Compile now the products that a pass needs, with weights of these types."""
        self._kernels.prepare(kinds)

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        values = b.layout if type(b) is Resident else b
        if not type(a) is type(values) is np.ndarray or a.dtype != FLOAT32:
            return super().matmul(a, b, out)
        if a.ndim == 2 and len(a) > MANY_ROWS and not team().sees_blas:
            return super().matmul(a, b, out)  # Apple's Accelerate has a matrix unit of its own.
        if out is None:
            out = np.empty((*a.shape[:-1], b.shape[-1]), FLOAT32)
        return out if self._kernels.multiply(a, values, out) else super().matmul(a, b, out)

    def formula(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return self._fused((function, settings), super().formula(function, *settings))

    def by_rows(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return self._fused((function, settings), super().by_rows(function, *settings))

    def _fused(self, formula: Hashable, plain: Callable[..., Array]) -> Callable[..., Array]:
        def fused(*arrays: Array) -> Array:
            result = self._kernels.apply(formula, arrays)
            return plain(*arrays) if result is None else result

        return fused
