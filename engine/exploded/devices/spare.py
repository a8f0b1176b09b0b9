"""Large buffers, handed out again once nothing refers to them. Fresh pages are slow to touch."""

import mmap
import weakref
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

MOST_SPARE_FLOATS = 2**28
CACHE_LINE_BYTES = 64

# By id. A finaliser can run at any moment on any thread, so this has single steps and no lock.
_spare: dict[int, NDArray[np.float32]] = {}


def buffer(floats: int) -> NDArray[np.float32]:
    memory = _take(floats)
    # An array made over a memoryview is the base of all its views, and so outlives them.
    array = np.frombuffer(memory.data, np.float32, floats)
    weakref.finalize(array, _give_back, memory)
    return array


def _take(floats: int) -> NDArray[np.float32]:
    for key, memory in _spare.copy().items():
        if floats <= len(memory) <= floats * 1.5:
            with suppress(KeyError):
                return _spare.pop(key)
    _spare.clear()  # So that what is spare never adds to the peak.
    memory = np.empty(floats + CACHE_LINE_BYTES // 4, np.float32)
    memory[:: mmap.PAGESIZE // 4] = 0  # Threads that fault pages in together are slower than one.
    return memory[-memory.ctypes.data % CACHE_LINE_BYTES // 4 :][:floats]


def _give_back(memory: NDArray[np.float32]) -> None:
    if len(memory) + sum(map(len, _spare.copy().values())) <= MOST_SPARE_FLOATS:
        _spare[id(memory)] = memory
