"""CuPy on an NVIDIA GPU."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from threading import RLock
from types import ModuleType
from typing import Any

import cupy

from exploded.devices.cublas import Cublas
from exploded.devices.device import Array, CapturingDevice


class Cuda(CapturingDevice):
    kind = "cuda"
    xp = cupy

    def __init__(self) -> None:
        super().__init__()
        self._card = cupy.cuda.Device()
        self.name = (
            f"CuPy on {cupy.cuda.runtime.getDeviceProperties(self._card.id)['name'].decode()}"
        )
        self._cublas = Cublas()
        self._turn = RLock()
        self._capture_stream = cupy.cuda.Stream(non_blocking=True)
        # A capture goes on using its temporaries' addresses, so no other work may be given them.
        self._capture_pool = cupy.cuda.MemoryPool()

    def trial(self) -> None:
        """A product needs cuBLAS, and a kernel needs the compiler. Either may be missing."""
        ones = cupy.ones((2, 2), cupy.float32)
        if float(self.formula(_trial_kernel)(self.matmul(ones, ones)).sum()) != 12:
            raise RuntimeError("a trial product came out wrong")

    @property
    def memory(self) -> int:
        return int(self._card.mem_info[1])

    def to_host(self, array: Array) -> Any:
        return array.get()

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        if out is None:
            out = self.empty((*a.shape[:-1], b.shape[-1]))
        self._cublas.matmul(a, b, out)
        return out

    def formula(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        return _kernel(function, *settings)

    def band(self, cells_per_row: int) -> int:
        return min(512, max(32, 2**26 // cells_per_row))

    @contextmanager
    def computing(self) -> Iterator[None]:
        """One thread at a time, in one stream: they share cuBLAS's workspace and the scratch."""
        with super().computing(), self._turn:
            yield

    def capture(self, work: Callable[[], None]) -> Callable[[], None]:
        with (
            self._capture_stream as stream,
            cupy.cuda.using_allocator(self._capture_pool.malloc),
        ):
            stream.begin_capture()
            try:
                work()
            finally:
                graph = stream.end_capture()
        return lambda: graph.launch()


def _trial_kernel(xp: ModuleType, x: Array) -> Array:
    return x + 1


@cache
def _kernel(function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
    kernel: Callable[..., Array] = cupy.fuse(kernel_name=function.__name__)(
        partial(function, cupy, *settings)
    )
    return kernel
