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


@contextmanager
def bar(progress: Progress | None, unit: str) -> Iterator[Progress]:
    """`progress`, or else a bar on standard error, which appears once the work has taken 2 s."""
    if progress:
        yield progress
        return
    from tqdm import tqdm  # Slow to import.

    with tqdm(unit=f" {unit}", delay=2, leave=False) as shown:

        def advance(done: int, total: int) -> None:
            shown.total = total
            shown.update(done - shown.n)

        yield advance
