"""Threads that share one kernel's work, without Python: a product may last only microseconds.

A kernel is called as `kernel(plan, arrays, first, stop)`, to do that range of its units of work.
`plan` is the address of its sizes and strides, and `arrays` that of its arrays' addresses.
"""

import ctypes
import os
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from threading import Lock, Thread

from exploded.devices.compiled.code import Code, Value, Variable
from exploded.devices.device import Array
from exploded.devices.threads import team

MOST_ARRAYS = 8
SHARE_CYCLES = 20_000  # Less work is not worth handing over.
MOST_SHARES_A_CORE = 4  # More than one, since some cores are slower, or busy.
IDLE_TURNS = 4000  # A millisecond or two. Then a thread sleeps, and leaves its core to others.
TAKEN, LEFT, DONE, PLAN, ARRAYS = range(0, 320, 64)  # The board's places, a cache line apart.


class Plan:
    def __init__(self, kernel: int, arrays: int, units: int, cycles: float, sizes: Sequence[int]):
        cores = team().cores
        shares = min(units, int(cycles // SHARE_CYCLES), MOST_SHARES_A_CORE * cores)
        self.shares = max(1, shares - shares % cores if shares > cores else shares)
        while units % self.shares and cores < self.shares > units // 8:  # Few must divide evenly.
            self.shares -= cores
        self.words = array("q", [kernel, units, self.shares, arrays, *sizes]).tobytes()


class Crew:
    def __init__(self) -> None:
        self._run, self._serve = _functions()
        # It is never freed, since a thread may be watching it as Python ends.
        allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)
        self._board = allocate(("PyMem_RawCalloc", ctypes.pythonapi))(ARRAYS + 64, 1)
        self._team, self._asleep = team(), list[Lock]()
        for _ in range(self._team.cores - 1):
            alarm = Lock()
            alarm.acquire()
            self._asleep.append(alarm)
            Thread(target=self._work, args=[alarm], name="exploded-crew", daemon=True).start()

    def run(self, plan: Plan, arrays: tuple[Array, ...]) -> None:
        """The caller works too, and alone if the crew is another caller's."""
        if plan.shares == 1 or self._team.size == 1:
            return self._run(plan.words, arrays, 0)
        if self._asleep:
            with suppress(IndexError):
                for _ in range(plan.shares - 1):
                    self._asleep.pop().release()
        self._run(plan.words, arrays, self._board)

    def alone(self, plan: Plan, arrays: tuple[Array, ...]) -> Callable[[], None]:
        """A launch that shares nothing: small arrays are best left in one core's cache."""
        return partial(self._run, plan.words, arrays, 0)

    def _work(self, alarm: Lock) -> None:
        while alarm.acquire():
            self._serve(self._board)
            self._asleep.append(alarm)


@cache
def crew() -> Crew:
    return Crew()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=crew.cache_clear)  # It has none of its parent's threads.


@cache
def _functions() -> tuple[Callable[[bytes, object, int], None], Callable[[int], None]]:
    run = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.py_object, ctypes.c_void_p)
    return run(_run()), ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_serve())


def _run() -> int:
    code = Code(3)
    plan, objects, board = code.arguments
    kernel, units, shares, count = plan.words(4)
    arrays = code.scratch(8 * MOST_ARRAYS)
    for n in code.range(0, count):  # As C's PyTuple_GET_ITEM and PyArray_DATA read them.
        each = (objects + tuple.__basicsize__ + 8 * n).load()
        (arrays + 8 * n).store((each + object.__basicsize__).load())
    shared = Variable(board > 0)
    with code.when(shared.value):
        shared.value = _replace(board + TAKEN, code.constant(0), 1)
    for together in code.either(shared.value):
        if not together:
            code.call(kernel, plan + 32, arrays, 0, units)
            continue
        for place, value in ((PLAN, plan), (ARRAYS, arrays), (DONE, 0), (LEFT, shares)):
            _atomic("xchg", board + place, value)
        for _ in code.as_long_as(lambda: _peek(board + DONE) < shares):
            _take_a_share(board)
        _atomic("xchg", board + TAKEN, 0)
    return code.compiled()


def _serve() -> int:
    code = Code(1)
    idle = Variable(code.constant(0))
    for _ in code.as_long_as(lambda: idle.value < IDLE_TURNS):
        idle.value = _take_a_share(code.arguments[0]).choose(code.constant(0), idle.value + 1)
    return code.compiled()


def _take_a_share(board: Value) -> Value:
    """Whether there was one. If not, any thread that waits for this core may have it."""
    code, left = board.code, _peek(board + LEFT)
    for any_left in code.either(left > 0):
        if not any_left:
            give_way = ctypes.windll.kernel32.SwitchToThread if os.name == "nt" else None  # type: ignore[attr-defined]
            address = ctypes.cast(give_way or ctypes.CDLL(None).sched_yield, ctypes.c_void_p)
            code.call(address.value or 0)
            continue
        # The job is read only once a share is ours, since until then it may end.
        with code.when(_replace(board + LEFT, left, left - 1)):
            plan, arrays = (board + PLAN).load(), (board + ARRAYS).load()
            kernel, units, shares = plan.words(3)
            first, stop = ((shares - left + n) * units // shares for n in (0, 1))
            code.call(kernel, plan + 32, arrays, first, stop)
            _atomic("add", board + DONE, 1)
    return left > 0


def _peek(address: Value) -> Value:
    builder = address.code.builder
    return Value(
        address.code, builder.load_atomic(address.pointer.ir, "acquire", 8, typ=address.type)
    )


def _atomic(operation: str, address: Value, value: Value | int) -> None:
    address.code.builder.atomic_rmw(
        operation, address.pointer.ir, address.like(value).ir, "acq_rel"
    )


def _replace(address: Value, old: Value, new: Value | int) -> Value:
    """Whether it held the old value, and so was given the new."""
    builder = address.code.builder
    outcome = builder.cmpxchg(address.pointer.ir, old.ir, old.like(new).ir, "acq_rel", "acquire")
    return Value(address.code, builder.extract_value(outcome, 1))
