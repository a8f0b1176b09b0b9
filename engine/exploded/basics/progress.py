"""Where long work can be held up or cancelled: between its steps."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Progress = Callable[[int, int], None]  # Given the work done, and in all. It can raise to cancel.

# Entered around each outermost step. A server sets it, so that requests take turns.
AROUND_STEP: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "around_step", default=nullcontext
)


@contextmanager
def step() -> Iterator[None]:
    around, outer = AROUND_STEP.get(), AROUND_STEP.set(nullcontext)
    try:
        with around():
            yield
    finally:
        AROUND_STEP.reset(outer)
