"""An array as it is stored, in its file or in memory. Its values are widened when they are wanted.

A file is not mapped into memory, since touching a map whose file was cut short kills the process.
"""

import mmap
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import DTypeLike, NDArray

BAND_BYTES = 2**19  # Read at a time. They are still in the core's cache when they are widened.
BFLOAT16 = np.dtype("<u2")  # NumPy has none of its own. It is the upper half of a float32.


class Stored(ABC):
    """It is sliced, reshaped and transposed as NumPy's arrays are, without reading anything."""

    layout: NDArray[Any]

    @abstractmethod
    def _over(self, layout: NDArray[Any]) -> "Stored":
        """Another view of the same values."""

    @abstractmethod
    def _fill(self, layout: NDArray[Any], out: NDArray[Any]) -> NDArray[Any]:
        """As `read`, of such a view."""

    def __repr__(self) -> str:
        return f"<Stored {self.shape}>"

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.layout.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layout.shape

    @property
    def ndim(self) -> int:
        return self.layout.ndim

    @property
    def size(self) -> int:
        return self.layout.size

    @property
    def itemsize(self) -> int:
        return self.layout.itemsize

    @property
    def outer_axis(self) -> int:
        """Cut along this one, the pieces lie apart."""
        return _outer_axis(self.layout)

    def __len__(self) -> int:
        return len(self.layout)

    def __getitem__(self, index: Any) -> Any:
        """An array of row numbers reads those rows."""
        if isinstance(index, np.ndarray):
            rows = np.empty((*index.shape, *self.shape[1:]), np.float32)
            for at, row in np.ndenumerate(index):
                self._fill(self.layout[row, ...], rows[*at, ...])
            return rows
        index = index if isinstance(index, tuple) else (index,)
        return self._over(self.layout[index if ... in index else (*index, ...)])

    @property
    def T(self) -> "Stored":
        return self.transpose()

    def transpose(self, *axes: int) -> "Stored":
        return self._over(self.layout.transpose(*axes))

    def reshape(self, *shape: Any) -> Any:
        """Where NumPy would copy, this reads."""
        try:
            return self._over(self.layout.reshape(*shape, copy=False))
        except ValueError:
            return self.widened().reshape(*shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """As float32, with its axes in the stored order, which is the quickest."""
        values = self._fill(self.layout, np.empty_like(self.layout, np.float32))
        return np.asarray(values, dtype)

    def widened(self) -> NDArray[np.float32]:
        """As contiguous float32."""
        return self.read(np.empty(self.shape, np.float32))

    def read(self, out: NDArray[Any]) -> NDArray[Any]:
        """Into an array of float32, or of the stored type."""
        return self._fill(self.layout, out)


class Resident(Stored):
    """In memory, as bfloat16 or float16."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.layout = values

    def _over(self, layout: NDArray[Any]) -> Stored:
        return Resident(layout)

    def _fill(self, layout: NDArray[Any], out: NDArray[Any]) -> NDArray[Any]:
        _widen(layout, out)
        return out


@dataclass(frozen=True, eq=False, repr=False)
class InFile(Stored):
    read_into: Callable[[NDArray[Any], int], None]  # Fills an array from this offset in the file.
    layout: NDArray[Any]  # Over memory that is never touched: only its addresses matter.
    origin: int  # The address that stands for the start of the file.

    @classmethod
    def at(
        cls,
        read_into: Callable[[NDArray[Any], int], None],
        offset: int,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
    ) -> Stored:
        layout = np.ndarray(shape, dtype, mmap.mmap(-1, max(1, prod(shape) * dtype.itemsize)))
        return cls(read_into, layout, layout.ctypes.data - offset)

    def _over(self, layout: NDArray[Any]) -> Stored:
        return InFile(self.read_into, layout, self.origin)

    def _fill(self, layout: NDArray[Any], out: NDArray[Any]) -> NDArray[Any]:
        if not layout.size:
            return out
        low, high = byte_bounds(layout)
        if layout.dtype == out.dtype and layout.strides == out.strides and out.flags.forc:
            self.read_into(out.ravel("K"), low - self.origin)
        elif high - low > BAND_BYTES:
            axis = _outer_axis(layout)
            step = max(1, BAND_BYTES // abs(layout.strides[axis]))
            for first in range(0, layout.shape[axis], step):
                band = (*[slice(None)] * axis, slice(first, first + step))
                self._fill(layout[band], out[band])
        else:
            raw = np.empty(high - low, np.uint8)
            self.read_into(raw, low - self.origin)
            start = layout.ctypes.data - low
            _widen(np.ndarray(layout.shape, layout.dtype, raw, start, layout.strides), out)
        return out


@dataclass(frozen=True, eq=False)
class Shelf:
    """Matrices that lie apart in their files, as one array with a new first axis."""

    matrices: tuple[Stored, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.matrices), *self.matrices[0].shape

    @property
    def dtype(self) -> np.dtype[Any]:
        kinds = {matrix.dtype for matrix in self.matrices}
        return kinds.pop() if len(kinds) == 1 else np.dtype(np.float32)

    def read(self, out: NDArray[Any]) -> NDArray[Any]:
        for matrix, own in zip(self.matrices, out, strict=True):
            matrix.read(own)
        return out


def _outer_axis(layout: NDArray[Any]) -> int:
    steps = zip(layout.strides, layout.shape, strict=True)
    apart = [abs(stride) * (size > 1) for stride, size in steps]
    return apart.index(max(apart))


def _widen(values: NDArray[Any], out: NDArray[Any]) -> None:
    if values.dtype == BFLOAT16 != out.dtype:
        np.left_shift(values, 16, out=out.view(np.uint32), dtype=np.uint32)
    else:
        out[...] = values
