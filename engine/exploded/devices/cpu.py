"""NumPy, tuned: how products are put to BLAS, and how rows are shared between cores."""

from collections.abc import Callable, Sequence

import numpy as np

from exploded.devices import spare
from exploded.devices.device import Array, Device, Task
from exploded.devices.stored import Stored
from exploded.devices.threads import team
from exploded.devices.tiles import by_tiles

FEW_ROWS = 64
LEAST_SPARE_FLOATS = 2**20
LEAST_TILE, MOST_TILE = 384, 512


class Cpu(Device):
    def __init__(self, reason: str | None = None) -> None:
        super().__init__(reason)
        team()  # It holds BLAS to this process's cores, before the first product.

    def storage(self, floats: int) -> Array:
        return spare.buffer(floats) if floats >= LEAST_SPARE_FLOATS else super().storage(floats)

    def put(self, array: Array) -> Array:
        out = self.empty(array.shape)
        if array.ndim == 2 and array.strides[0] < array.strides[1]:
            for first in range(0, array.shape[1], 32):  # Transposing in strips stays in the cache.
                out[:, first : first + 32] = array[:, first : first + 32]
        else:
            out[...] = array
        return out

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        if isinstance(b, Stored):
            result = self.empty((*a.shape[:-1], b.shape[-1])) if out is None else out
            return by_tiles(self.matmul, a, b, result)
        if a.ndim > 2 or not 1 < len(a) <= FEW_ROWS:
            return np.matmul(a, b, out=out)
        # With few rows the time goes on packing the weights, which BLAS does faster on the left.
        product = np.matmul(b.T, np.asarray(a).T).T
        if out is None:
            return product
        out[...] = product
        return out

    def split(self, rows: range) -> list[range]:
        cores = team().size
        if len(rows) < LEAST_TILE * cores:
            return [rows]  # Each core would read all the weights for too little work.
        tiles = cores * -(-len(rows) // (cores * MOST_TILE))
        return [rows[len(rows) * n // tiles : len(rows) * (n + 1) // tiles] for n in range(tiles)]

    def each(self, work: Callable[[Task], None], tasks: Sequence[Task]) -> None:
        (team().each if len(tasks) > 1 else super().each)(work, tasks)
