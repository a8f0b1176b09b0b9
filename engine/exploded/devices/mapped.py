"""For a model too large to hold as float32: its matrices stay in their files, as they are stored.

Each product widens a matrix a tile at a time, so the arithmetic is float32 as on any other device.
"""

import numpy as np

from exploded.devices.cpu import Cpu
from exploded.devices.device import Array
from exploded.devices.stored import Stored
from exploded.devices.threads import team

TILE_FLOATS = 2**18  # Small enough to be still in the core's cache when it is multiplied.
MOST_TILE_COLUMNS = 512


class Mapped(Cpu):
    name = "NumPy on mapped weights"
    maps_weights = True

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        """`b` is cut along the axis that makes each tile one stretch of its file."""
        if not isinstance(b, Stored):
            return super().matmul(self.to_host(a), b, out)
        result = self.empty((*a.shape[:-1], b.shape[-1])) if out is None else out
        axis = b.outer_axis - b.ndim
        count = b.shape[axis]
        # BLAS packs `a` again for each tile, so more rows take wider tiles.
        step = max(
            1, TILE_FLOATS * count // max(1, b.size), min(4 * a.shape[-2], MOST_TILE_COLUMNS)
        )
        tiles = [slice(first, first + step) for first in range(0, count, step)]

        def product(left: Array, right: Array, out: Array | None = None) -> Array:
            return Cpu.matmul(self, self.to_host(left), self.to_host(right), out)

        if axis == -1:
            rows = self.to_host(a)
            self.each(lambda some: product(rows, b[..., some], result[..., some]), tiles)
        elif (
            axis == -2
        ):  # The axis that is summed over. A fixed order gives the same sum each time.
            sums = np.zeros((team().size, *result.shape), np.float32)

            def add(core: int) -> None:
                for some in tiles[core :: len(sums)]:
                    sums[core] += product(a[..., some], b[..., some, :])

            self.each(add, range(len(sums)))
            sums.sum(axis=0, out=result)
        else:  # A stack of products, cut between them.
            self.each(lambda some: product(a[some], b[some], result[some]), tiles)
        return result
