"""NumPy's product with a matrix that is not held as float32, which is widened a tile at a time."""

from collections.abc import Callable

import numpy as np

from exploded.devices.device import Array
from exploded.devices.stored import Stored
from exploded.devices.threads import team

TILE_FLOATS = 2**18  # Small enough to be still in the core's cache when it is multiplied.
MOST_TILE_COLUMNS = 512


def by_tiles(matmul: Callable[..., Array], a: Array, b: Stored, out: Array) -> Array:
    """`b` is cut along the axis that makes each tile one stretch of memory."""
    axis = b.outer_axis - b.ndim
    count = b.shape[axis]
    # BLAS packs `a` again for each tile, so more rows take wider tiles.
    step = max(1, TILE_FLOATS * count // max(1, b.size), min(4 * a.shape[-2], MOST_TILE_COLUMNS))
    tiles = [slice(first, first + step) for first in range(0, count, step)]

    def product(left: Array, right: Array, out: Array | None = None) -> Array:
        return matmul(np.asarray(left), np.asarray(right), out)

    if axis == -1:
        rows = np.asarray(a)
        team().each(lambda some: product(rows, b[..., some], out[..., some]), tiles)
    elif axis == -2:  # The axis that is summed over. A fixed order gives the same sum each time.
        sums = np.zeros((team().size, *out.shape), np.float32)

        def add(core: int) -> None:
            for some in tiles[core :: len(sums)]:
                sums[core] += product(a[..., some], b[..., some, :])

        team().each(add, range(len(sums)))
        sums.sum(axis=0, out=out)
    else:  # A stack of products, cut between them.
        team().each(lambda some: product(a[some], b[some], out[some]), tiles)
    return out
