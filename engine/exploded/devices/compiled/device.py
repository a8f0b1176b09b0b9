"""NumPy's arrays, with compiled products and formulas."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from exploded.devices.compiled.processor import registers
from exploded.devices.cpu import Cpu
from exploded.devices.device import Array
from exploded.devices.stored import Resident
from exploded.devices.threads import team

if TYPE_CHECKING:
    from exploded.devices.compiled.tape import Tape

FLOAT32 = np.dtype(np.float32)
MANY_ROWS = 64
Settings = tuple[Hashable, ...]


@cache
def can_compile() -> bool:
    return find_spec("llvmlite") is not None and registers() is not None


class Compiled(Cpu):
    """What has no kernel, such as an array in an unusual order, is left to NumPy."""

    name = "NumPy with compiled kernels"
    multiplies_narrow = True

    @cached_property
    def _sees_blas(self) -> bool:
        return team().sees_blas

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
        if not self._sees_blas and a.ndim == 2 and len(a) > MANY_ROWS:
            return super().matmul(a, b, out)  # Apple's Accelerate has a matrix unit of its own.
        if out is None:
            out = np.empty((*a.shape[:-1], b.shape[-1]), FLOAT32)
        return out if self._kernels.multiply(a, values, out) else super().matmul(a, b, out)

    def formula(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return partial(self._fused, function, np, settings)

    def by_rows(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return partial(self._fused, function, self, settings)

    def tape(self, work: Callable[..., Sequence[Array]], *examples: Array) -> "Tape":
        """`work(device, *arrays)` as a function of arrays like these, without its Python."""
        from exploded.devices.compiled.tape import Tape  # As slow to import as the kernels.

        return Tape(work, *examples)

    def _fused(
        self, function: Callable[..., Array], on: object, settings: Settings, *arrays: Array
    ) -> Array:
        result = self._kernels.apply((function, settings), arrays)
        return function(on, *settings, *arrays) if result is None else result
