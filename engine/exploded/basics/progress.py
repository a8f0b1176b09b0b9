"""Where long work can be held up or cancelled: between its steps."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Progress = Callable[[int, int], None]  # Given the work done, and in all. It can raise to cancel.

# Entered around each outermost step. A server sets it, so that requests take turns.
PACE: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "pace", default=nullcontext
)


@contextmanager
def step() -> Iterator[None]:
    pace, outer = PACE.get(), PACE.set(nullcontext)
    try:
        with pace():
            yield
    finally:
        PACE.reset(outer)
