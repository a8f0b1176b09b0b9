"""The few things that the engine asks of an array module, beyond its functions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import OutOfMemory
from exploded.basics.progress import step
from exploded.devices.memory import host_memory

Array: TypeAlias = Any  # Of NumPy or of CuPy, whichever holds the weights.
Task = TypeVar("Task")


class Device:
    """Plain NumPy, untuned, or any module with its interface."""

    kind: Literal["cpu", "cuda"] = "cpu"
    name = "NumPy"
    xp: ModuleType = np
    multiplies_narrow = False  # Whether 16-bit matrices are as quick to use as float32 ones.

    def __init__(self, reason: str | None = None) -> None:
        self.reason = reason  # Why `auto` did not take a GPU.

    def __repr__(self) -> str:
        return f"<Device {self.name}>"

    @property
    def memory(self) -> int:
        return host_memory()

    def empty(self, shape: tuple[int, ...]) -> Array:
        return self.xp.empty(shape, np.float32)

    def storage(self, floats: int) -> Array:
        """The buffer that a run keeps."""
        return self.empty((floats,))

    def put(self, array: Array) -> Array:
        """A host array of any float type, copied to this device as contiguous float32."""
        return self.xp.asarray(np.array(array, np.float32, order="C"))

    def to_host(self, array: Array) -> NDArray[np.float32]:
        return np.asarray(array)

    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        """Of two matrices, or two stacks of as many. `out` shares no memory with them."""
        return self.xp.matmul(a, b, out=out)

    def formula(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        """`function(xp, *settings, *arrays)` as a function of the arrays alone."""
        return partial(function, self.xp, *settings)

    def by_rows(self, function: Callable[..., Array], *settings: Hashable) -> Callable[..., Array]:
        """The same for `function(device, ...)`, which may sum along the last axis as it goes."""
        return partial(function, self, *settings)

    def band(self, cells_per_row: int) -> int:
        """How many queries to attend for at once."""
        return max(32, 2**19 // cells_per_row)

    def split(self, rows: range) -> list[range]:
        """The tiles that `each` should be given, to compute these rows of a pass."""
        return [rows]

    def each(self, work: Callable[[Task], None], tasks: Sequence[Task]) -> None:
        """Do tasks that do not depend on each other."""
        for task in tasks:
            work(task)

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Entered around any arithmetic. Overflow gives inf, as on a GPU, and not a warning."""
        try:
            with step(), np.errstate(all="ignore"):
                yield
        except MemoryError:
            raise OutOfMemory(
                f"{self.name} ran out of memory. Use a shorter prompt, a smaller slice or a "
                "smaller model, or let go of earlier runs."
            ) from None


class CapturingDevice(Device, ABC):
    @abstractmethod
    def capture(self, work: Callable[[], None]) -> Callable[[], None]:
        """A function that launches what `work` would, on the same memory, without its Python."""
