"""For a model too large to hold as float32: its matrices stay in their files, as they are stored.

Each product widens a matrix a tile at a time, so the arithmetic is float32 as on any other device.
"""

import numpy as np
from numpy.typing import NDArray

from exploded.devices.cpu import Cpu
from exploded.graph import Array

TILE_FLOATS = 2**18  # Small enough to be still in the core's cache when it is multiplied.
MOST_TILE_COLUMNS = 512


class Mapped(Cpu):
    name = "NumPy on mapped weights"
    maps_weights = True

    def to_host(self, array: Array) -> NDArray[np.float32]:
        return np.asarray(array, np.float32) if _is_stored(array) else np.asarray(array)

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        if not (_is_stored(a) or _is_stored(b)):
            return super().matmul(a, b, out)
        result = self.empty((*a.shape[:-1], b.shape[-1])) if out is None else out
        if b.ndim > 2:  # A stack of products, cut between them.
            count, step = len(b), max(1, TILE_FLOATS // b[0].size)

            def tile(some: slice) -> None:
                np.matmul(self.to_host(a[some]), self.to_host(b[some]), out=result[some])

        else:  # BLAS packs `a` again for each tile, so more rows take wider tiles.
            rows = self.to_host(a)
            count = b.shape[1]
            step = max(1, TILE_FLOATS // len(b), min(4 * len(rows), MOST_TILE_COLUMNS))

            def tile(some: slice) -> None:
                Cpu.matmul(self, rows, self.to_host(b[:, some]), result[..., some])

        self.each(tile, [slice(first, first + step) for first in range(0, count, step)])
        return result


def _is_stored(array: Array) -> bool:
    return bool(array.dtype != np.float32 and array.dtype.kind in "fV")  # bfloat16's kind is V.
