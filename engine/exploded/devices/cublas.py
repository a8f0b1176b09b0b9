"""float32 products through cuBLAS itself.

CuPy's own refuse to be recorded in a CUDA graph, and copy an operand with gaps between its rows.
A handle of our own also never turns to TF32.
"""

import ctypes
from ctypes import byref, c_float, c_int, c_longlong, c_size_t, c_void_p

import cupy
from cuda.pathfinder import load_nvidia_dynamic_lib

from exploded.devices.device import Array

WORKSPACE_BYTES = 2**25
ONE, ZERO = c_float(1), c_float(0)


class Cublas:
    """Used by one thread at a time."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL(load_nvidia_dynamic_lib("cublas").abs_path)
        self._handle = c_void_p()
        self._call("cublasCreate_v2", byref(self._handle))
        self._workspace = cupy.cuda.Memory(WORKSPACE_BYTES)
        self._stream: int | None = None

    def matmul(self, a: Array, b: Array, out: Array) -> None:
        """Of two matrices, or two stacks of them. `out` has no gaps within a row."""
        if (stream := cupy.cuda.get_current_stream().ptr) != self._stream:
            self._call("cublasSetStream_v2", self._handle, c_void_p(stream))
            # A new stream resets the workspace, and cuBLAS's own would allocate inside a graph.
            workspace = c_void_p(self._workspace.ptr), c_size_t(WORKSPACE_BYTES)
            self._call("cublasSetWorkspace_v2", self._handle, *workspace)
            self._stream = stream
        # cuBLAS counts by columns, and so is asked for outᵀ = bᵀ aᵀ.
        a, b = _addressable(a), _addressable(b)
        (a_flipped, *a_place), (b_flipped, *b_place), (_, *out_place) = map(_place, (a, b, out))
        rows, columns = out.shape[-2:]
        self._call(
            "cublasSgemmStridedBatched",
            *(self._handle, b_flipped, a_flipped, columns, rows, a.shape[-1]),
            *(byref(ONE), *b_place, *a_place, byref(ZERO), *out_place),
            len(out) if out.ndim == 3 else 1,
        )

    def _call(self, function: str, *arguments: object) -> None:
        status = getattr(self._library, function)(*arguments)
        if status:
            raise (MemoryError if status == 3 else RuntimeError)(f"{function} gave status {status}")


def _addressable(x: Array) -> Array:
    return x if x.itemsize in x.strides[-2:] else x.copy()


def _place(x: Array) -> tuple[int, c_void_p, c_int, c_longlong]:
    """Whether it lies by columns, its address, and the steps between its lines and its matrices."""
    *stack, down, across = (stride // x.itemsize for stride in x.strides)
    rows, columns = x.shape[-2:]
    flipped = across != 1 and columns > 1
    line = max(across, rows) if flipped else max(down, columns)
    return int(flipped), c_void_p(x.data.ptr), c_int(line), c_longlong(stack[0] if stack else 0)
