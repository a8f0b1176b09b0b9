"""A download in the background, which can be watched and cancelled."""

from collections.abc import Callable
from threading import Thread


class Cancelled(Exception):
    pass


class Download:
    def __init__(self, work: Callable[["Download"], None]) -> None:
        self.done = 0
        self.total: int | None = None
        self.failure: str | None = None
        self.running = True
        self._cancelled = False
        Thread(target=self._run, args=(work,), daemon=True).start()

    def advance(self, done: int, total: int) -> None:
        if self._cancelled:
            raise Cancelled
        self.done, self.total = done, total

    def cancel(self) -> None:
        """The transfer stops at its next chunk, and its part of a file is removed."""
        self._cancelled = True

    def _run(self, work: Callable[["Download"], None]) -> None:
        try:
            work(self)
        except Cancelled:
            pass
        except Exception as error:  # Nothing else is there to hear of it, and the page waits.
            self.failure = str(error)
        finally:
            self.running = False
