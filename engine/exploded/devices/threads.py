"""Python threads that each run BLAS on one core. NumPy lets go of the GIL while it computes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from math import ceil
from pathlib import Path
from threading import Lock
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController

from exploded.devices import cgroups
from exploded.devices.device import Task


def host_cores(root: Path = Path("/")) -> int:
    """By affinity, and by a container's quota. One and a half cores take two threads to use."""
    quotas = cgroups.limits(root, "cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *(ceil(quota / period) for quota, period in quotas if quota > 0)])


class Team:
    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")
        # BLAS's own count respects OMP_NUM_THREADS, but knows nothing of a container's quota.
        cores = host_cores()
        for library in self._blas.lib_controllers:
            if library.num_threads > cores:
                with _from_any_thread():
                    library.set_num_threads(cores)
        self.cores: int = min((each["num_threads"] for each in self._blas.info()), default=cores)
        self.sees_blas = bool(self._blas.lib_controllers)
        self._pool = ThreadPoolExecutor(max(1, self.cores - 1), "exploded")
        self._lock, self._holders = Lock(), 0
        self._limit: Any = None
        self._within = ContextVar("within", default=False)

    @property
    def size(self) -> int:
        """A task does not start tasks of its own."""
        return 1 if self._within.get() else self.cores

    def each(self, work: Callable[[Task], None], tasks: Sequence[Task]) -> None:
        """The caller works too, so a busy pool slows this down but cannot hold it up."""
        waiting = list(reversed(tasks))

        def drain() -> None:
            self._within.set(True)
            while True:
                try:
                    task = waiting.pop()
                except IndexError:
                    return
                work(task)

        with self.one_blas_thread():
            others = range(min(self.size, len(tasks)) - 1)
            helpers = [self._pool.submit(copy_context().run, drain) for _ in others]
            try:
                copy_context().run(drain)
            finally:
                waiting.clear()
                started = [helper for helper in helpers if not helper.cancel()]
                wait(started)
            for helper in started:
                helper.result()

    @contextmanager
    def one_blas_thread(self) -> Iterator[None]:
        """The limit is the whole process's, so the last holder to leave gives it back."""
        with self._lock:
            if not self._holders:
                with _from_any_thread():
                    self._limit = self._blas.limit(limits=1)
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    with _from_any_thread():
                        self._limit.restore_original_limits()


@contextmanager
def _from_any_thread() -> Iterator[None]:
    """threadpoolctl silently ignores all but the first thread that sets OpenBLAS's limit."""
    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()


def team() -> Team:
    return _team_of(os.getpid())  # A forked process has none of its parent's threads.


@cache
def _team_of(process: int) -> Team:
    return Team()
