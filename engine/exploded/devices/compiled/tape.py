"""A function's launches, saved once and replayed without its Python, as a GPU's captures are.

Only what depends on the function's arguments is saved. The rest, such as a mask, is computed once.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import prod
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from exploded.devices.compiled import kernels
from exploded.devices.compiled.crew import crew
from exploded.devices.compiled.formula import Formula
from exploded.devices.device import Array, Device
from exploded.devices.spare import CACHE_LINE_BYTES

Work = Callable[..., Sequence[Array]]  # Of a device, and then of arrays.


class Tape:
    """For one thread at a time, on which it computes. Its results hold until it is called again."""

    def __init__(self, work: Work, *examples: NDArray[Any]) -> None:
        device = Taping()
        inputs = [device.empty(each.shape, each.dtype) for each in examples]
        self._inputs = [each.values for each in inputs]
        self._results = [each.values for each in work(device, *inputs)]
        self._launches, self.nbytes = device.launches, device.nbytes

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        for own, given in zip(self._inputs, arrays, strict=True):
            own[...] = given
        for launch in self._launches:
            launch()
        return self._results


class Taping(Device):
    """It notes what it is asked for, and computes nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.launches, self.nbytes = list[Callable[[], object]](), 0

    def empty(self, shape: tuple[int, ...], kind: DTypeLike = np.float32) -> Taped:
        size = prod(shape) * np.dtype(kind).itemsize
        memory, self.nbytes = np.zeros(size + CACHE_LINE_BYTES, np.uint8), self.nbytes + size
        return Taped(self, np.ndarray(shape, kind, memory, -memory.ctypes.data % CACHE_LINE_BYTES))

    def note(self, launch: Callable[..., object], *arguments: object) -> None:
        self.launches.append(partial(launch, *_plain(arguments)))

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        out = self.empty((*a.shape[:-1], b.shape[-1])) if out is None else out
        arrays = _plain((a, b, out))
        if plan := kernels.product_plan(*arrays):
            self.launches.append(crew().alone(plan, arrays))
        else:
            self.note(np.matmul, *arrays)
        return out

    def formula(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return partial(self._fused, (function, settings))

    by_rows = formula

    def _fused(self, what: Formula, *arrays: Array) -> Array:
        found = kernels.formula_plan(what, _plain(arrays))
        assert found, "Only a formula that has a kernel can be taped."
        out = self.empty(found[1])
        self.launches.append(crew().alone(found[0], _plain((*arrays, out))))
        return out


class Taped(NDArrayOperatorsMixin):
    """An array of each replay. It is no ndarray, so whatever could not be replayed fails."""

    def __init__(self, device: Taping, values: NDArray[Any]) -> None:
        self._device, self.values = device, values
        self.shape, self.ndim, self.size = values.shape, values.ndim, values.size

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A taped array has no values until it is replayed.")

    __bool__ = __array__

    def __array_ufunc__(
        self, function: np.ufunc, method: str, *arrays: Array, out: tuple[Taped] | None = None
    ) -> Array:
        if method != "__call__" or (out and not isinstance(out[0], Taped)):
            return NotImplemented
        like = function(*_plain(arrays))
        result = out[0] if out else self._device.empty(like.shape, like.dtype)
        self._device.note(partial(function, out=result.values), *arrays)
        return result

    def __getitem__(self, index: Any) -> Taped:
        """By slices, or by a taped array of rows, which must all exist."""
        if not isinstance(index, Taped):
            return self._view(self.values[index])
        rows = self._device.empty(index.shape + self.shape[1:], self.values.dtype)
        self._device.note(np.take, self, index, 0, rows, "clip")
        return rows

    @property
    def T(self) -> Taped:
        return self._view(self.values.T)

    def swapaxes(self, first: int, second: int) -> Taped:
        return self._view(self.values.swapaxes(first, second))

    def reshape(self, *shape: Any) -> Taped:
        if np.may_share_memory(values := self.values.reshape(*shape), self.values):
            return self._view(values)
        return self.astype(self.values.dtype).reshape(*shape)

    def astype(self, kind: DTypeLike, copy: bool = True) -> Taped:
        if not copy and self.values.dtype == kind:
            return self
        result = self._device.empty(self.shape, kind)
        self._device.note(np.copyto, result, self)
        return result

    def _view(self, values: NDArray[Any]) -> Taped:
        assert not values.size or np.may_share_memory(values, self.values), "It is a copy."
        return Taped(self._device, values)


def _plain(arrays: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(each.values if isinstance(each, Taped) else each for each in arrays)
