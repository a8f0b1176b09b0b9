"""NumPy on one core, for many tokens of a very narrow model."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from exploded.devices.device import Array, Device
from exploded.devices.threads import team


class OneCore(Device):
    """Its arrays lie with the tokens side by side, and element-wise results keep that order.

    NumPy pays for each run of neighbouring values. Along a row of 16 channels that is most of
    the cost of a sum or a broadcast, and along hundreds of tokens it is nothing.
    """

    def empty(self, shape: tuple[int, ...]) -> Array:
        return super().empty((*shape[1:], shape[0])).transpose(-1, *range(len(shape) - 1))

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        if out is None:
            columns = np.empty((b.shape[-1], *a.shape[:-1]), np.float32)
            out = columns.transpose(*range(1, a.ndim), 0)
        np.matmul(b.mT, a.mT, out=out.mT)
        return out

    @contextmanager
    def computing(self) -> Iterator[None]:
        with super().computing(), team().one_blas_thread():
            yield
