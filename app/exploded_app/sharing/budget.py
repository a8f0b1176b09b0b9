"""One budget of memory, for models, runs and large answers."""

import gc
import time
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from threading import RLock

import psutil

import exploded
from exploded.hosting import heap, spare

DEFAULT_SHARE = 0.75  # Of the device's memory, or the container's.
LARGE_BYTES = 2**24  # Less than this mostly fits in the gaps that earlier work left in the heap.


class Busy(Exception):
    """There will be room once other requests have finished."""


class Claim:
    """Room that is set aside for as long as this is referred to."""


class Budget:
    """A thing is counted while it is alive, so an evicted run that is still being read counts."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.evictors: list[Callable[[], bool]] = []  # Each lets go of one thing, if it has any.
        self.requests = 0  # Under way.
        self._sizes: dict[int, int] = {}
        self._lock, self._collected = RLock(), 0.0

    @property
    def used(self) -> int:
        return sum(self._sizes.copy().values())  # A finaliser can change it at any moment.

    def count(self, owner: object, size: int) -> None:
        if id(owner) not in self._sizes:
            self._sizes[id(owner)] = size
            weakref.finalize(owner, self._sizes.pop, id(owner), None)

    def release(self, claim: object) -> None:
        self._sizes.pop(id(claim), None)

    def size_of(self, owner: object) -> int:
        return self._sizes.get(id(owner), 0)

    def check(self, size: int, what: str, beside: object = None) -> None:
        """Refuse what could never fit beside this model."""
        if size > (room := self.total - self.size_of(beside)):
            raise _too_large(what, size, room)

    def claim(self, size: int, what: str, beside: object = None, for_run: bool = False) -> Claim:
        """A run can take over a spare buffer, so those stay if there was room for them before."""
        self.check(size, what, beside)
        with self._lock:
            if not self._make_room(size):
                if self.requests == 1:  # What is in the way is its own, so waiting would not help.
                    raise _too_large(what, size, self.total - self.used)
                raise Busy("Other requests are using the server's memory. Try again in a moment.")
            spare.keep_at_most(self.total - self.used - (0 if for_run else size))
            self.count(claim := Claim(), size)
        if size >= LARGE_BYTES and psutil.Process().memory_info().rss + size > self.total:
            heap.give_back()
        return claim

    def resize(self, claim: Claim, size: int) -> None:
        """For work that is under way, and so is never refused."""
        with self._lock:
            self._sizes[id(claim)] = size
            self._make_room(0)
            spare.keep_at_most(self.total - self.used)

    def _make_room(self, size: int) -> bool:
        while self.used + size > self.total:
            if not (any(evict() for evict in self.evictors) or self._collect()):
                return False
        return True

    def _collect(self) -> bool:
        """An exception's frames can keep a run alive in a cycle. Looking for those is slow."""
        if time.monotonic() < self._collected + 1:
            return False
        gc.collect()
        self._collected = time.monotonic()
        return True


def _too_large(what: str, size: int, room: int) -> exploded.Error:
    return exploded.Error(
        f"{what} needs {size / 1e9:,.2f} GB, and this server has {max(room, 0) / 1e9:,.2f} GB for "
        "it. Ask for less, or start the server with more --memory."
    )


# The budget, and the claims that last until the current request's answer has been sent.
REQUEST: ContextVar[tuple[Budget, list[Claim]]] = ContextVar("request")


def claim_for_request(size: int, what: str, beside: object = None) -> Claim:
    budget, claims = REQUEST.get()
    claims.append(claim := budget.claim(size, what, beside))
    return claim
