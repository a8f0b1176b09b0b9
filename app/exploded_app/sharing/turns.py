"""Who computes next. A turn is one step of arithmetic, such as a block of a pass."""

import heapq
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from threading import Event, Lock

from exploded_app.sharing.budget import Busy

# Each step has all the cores. A second turn lets a read through while a long step computes.
AT_ONCE = 2
SHORT_SECONDS = 0.25
LONG_WAIT_SECONDS = 1.0


class Abandoned(Exception):
    """Nobody waits for the answer any more."""


@dataclass
class Ticket:
    """One request's place in the queue."""

    delay: float = 0.0  # It is served as if it had come this much later.
    arrived: float = field(default_factory=time.monotonic)
    used: float = 0.0
    abandoned: bool = False

    @property
    def place(self) -> float:
        """Short work is served as it came. Long work lets a second's arrivals by at each step."""
        is_short = self.used < SHORT_SECONDS
        return self.delay + (self.arrived if is_short else time.monotonic() + LONG_WAIT_SECONDS)


class Turns:
    def __init__(self) -> None:
        self._lock, self._free, self._order = Lock(), AT_ONCE, count()
        self.stopping = False
        self._waiting: list[tuple[float, int, Event]] = []

    @contextmanager
    def take(self, ticket: Ticket) -> Iterator[None]:
        self._wait(ticket)
        started = time.monotonic()
        try:
            if ticket.abandoned:
                raise Abandoned
            if self.stopping:
                raise Busy("The server is stopping. Try again once it is back.")
            yield
        finally:
            ticket.used += time.monotonic() - started
            with self._lock:
                if self._waiting:
                    heapq.heappop(self._waiting)[2].set()
                else:
                    self._free += 1

    def _wait(self, ticket: Ticket) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            heapq.heappush(self._waiting, (ticket.place, next(self._order), called := Event()))
        called.wait()
