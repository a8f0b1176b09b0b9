"""CuPy on an NVIDIA GPU."""

from collections.abc import Callable, Hashable
from functools import cache, partial

import cupy

from exploded.devices.device import Device
from exploded.graph import Array


class Cuda(Device):
    kind = "cuda"
    xp = cupy

    def __init__(self) -> None:
        super().__init__()
        card = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        self.name = f"CuPy on {card}"

    def trial(self) -> None:
        """A product needs cuBLAS, and a kernel needs the compiler. Either may be missing."""
        ones = cupy.ones((2, 2), cupy.float32)
        if float((self.matmul(ones, ones) + 1).sum()) != 12:
            raise RuntimeError("a trial product came out wrong")

    @property
    def memory(self) -> int:
        return int(cupy.cuda.Device().mem_info[1])

    def to_host(self, array: Array) -> Array:
        return array.get()

    def formula(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return _kernel(function, *settings)

    def band(self, cells_per_row: int) -> int:
        return max(32, 2**25 // cells_per_row)


@cache
def _kernel(function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
    kernel: Callable[..., Array] = cupy.fuse(kernel_name=function.__name__)(
        partial(function, cupy, *settings)
    )
    return kernel
