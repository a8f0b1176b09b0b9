"""Large buffers, handed out again once nothing refers to them. Fresh pages are slow to touch."""

import mmap
import time
import weakref
from contextlib import suppress
from threading import Event
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

MOST_SPARE_FLOATS = 2**28
CACHE_LINE_BYTES = 64
READY_FLOATS = 2**22, 2**25
QUIET_SECONDS = 0.2

# By id. A finaliser can run at any moment on any thread, so this has single steps and no lock.
_spare: dict[int, NDArray[np.float32]] = {}
_ready: dict[int, NDArray[np.float32]] = {}  # Touched ahead, by length.
_taken = Event()


def buffer(floats: int) -> NDArray[np.float32]:
    memory = _take(floats)
    # An array made over a memoryview is the base of all its views, and so outlives them.
    array = np.frombuffer(memory.data, np.float32, floats)
    weakref.finalize(array, _give_back, memory)
    return array


def bytes_behind(array: NDArray[np.float32]) -> int:
    """A buffer that is handed out again can be longer than was asked for."""
    return array.base.nbytes if isinstance(array.base, memoryview) else array.nbytes


def keep_at_most(size: int) -> None:
    for key, memory in _spare.copy().items():
        if memory.nbytes <= size:
            size -= memory.nbytes
        else:
            _spare.pop(key, None)


def keep_ready() -> NoReturn:
    """Touch memory ahead while the process is idle. A server keeps its runs, so none is spare."""
    while True:
        before = time.process_time()
        time.sleep(QUIET_SECONDS)
        if time.process_time() - before < QUIET_SECONDS / 10:
            _taken.clear()
            with suppress(MemoryError):
                touch_ahead()
            _taken.wait()


def touch_ahead() -> None:
    for floats in READY_FLOATS:
        if floats not in _ready:
            _ready[floats] = _touched(floats)


def _take(floats: int) -> NDArray[np.float32]:
    for key, memory in _spare.copy().items():
        if floats <= len(memory) <= floats * 1.5:
            with suppress(KeyError):
                return _spare.pop(key)
    _spare.clear()  # So that what is spare never adds to the peak.
    memory = _new(floats + CACHE_LINE_BYTES // 4)
    return memory[-memory.ctypes.data % CACHE_LINE_BYTES // 4 :][:floats]


def _new(floats: int) -> NDArray[np.float32]:
    size = next((size for size in READY_FLOATS if size >= floats), READY_FLOATS[-1])
    memory = _ready.pop(size, None)
    _taken.set()
    if memory is None:
        return _touched(floats)
    memory.resize(floats, refcheck=False)  # The pages that it keeps stay touched.
    return memory


def _touched(floats: int) -> NDArray[np.float32]:
    memory = np.empty(floats, np.float32)
    memory[:: mmap.PAGESIZE // 4] = 0  # Threads that fault pages in together are slower than one.
    return memory


def _give_back(memory: NDArray[np.float32]) -> None:
    if len(memory) + sum(map(len, _spare.copy().values())) <= MOST_SPARE_FLOATS:
        _spare[id(memory)] = memory
