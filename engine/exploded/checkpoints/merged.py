"""A tensor with a low-rank change, which is added to whichever rows are read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exploded.checkpoints.tensors import Tensor
from exploded.devices.stored import InFile, Stored

Floats = NDArray[np.float32]
BAND_VALUES = 2**18


@dataclass(frozen=True, eq=False)
class Merged(Tensor):
    """`base + left @ right`. It is never held whole, so a large model can stay in its files."""

    base: Tensor
    left: Floats
    right: Floats
    magnitudes: Floats | None  # DoRA's length for each output: a column of them, or a row.

    @classmethod
    def of(
        cls, base: Tensor, left: Floats, right: Floats, magnitudes: Floats | None = None
    ) -> "Merged":
        own = np.ascontiguousarray(left), np.ascontiguousarray(right), magnitudes
        return cls(base.key, base.file, 0, "F32", base.shape, base, *own)

    def stored(self) -> Stored:
        return InFile.at(self._read_into, 0, np.dtype(np.float32), self.shape)

    def _read_into(self, out: NDArray[Any], offset: int) -> None:
        values, width = out.view(np.float32), self.right.shape[1]
        first, stop = offset // 4, offset // 4 + len(values)
        for rows in self._bands(first // width, -(-stop // width)):
            band, start = self._sum(rows), rows.start * width
            if self.magnitudes is not None:
                band *= self._gains[rows]
            wanted = band.ravel()[max(0, first - start) : stop - start]
            values[max(0, start - first) :][: len(wanted)] = wanted

    def _bands(self, first: int, stop: int) -> list[slice]:
        step = max(1, BAND_VALUES // self.right.shape[1])
        return [slice(at, min(stop, at + step)) for at in range(first, stop, step)]

    def _sum(self, rows: slice) -> Floats:
        return np.asarray(self._base[rows].widened() + self.left[rows] @ self.right)

    @cached_property
    def _base(self) -> Stored:
        stored: Stored = self.base.stored().reshape(len(self.left), -1)
        return stored

    @cached_property
    def _gains(self) -> Floats:
        assert self.magnitudes is not None
        axis = int(self.magnitudes.shape[1] == 1)  # Of the inputs.
        bands = map(self._sum, self._bands(0, len(self.left)))
        squares = np.concatenate([(band**2).sum(axis, keepdims=True) for band in bands])
        gains = self.magnitudes / np.sqrt(squares if axis else squares.sum(0))
        return np.broadcast_to(gains, self.shape)
