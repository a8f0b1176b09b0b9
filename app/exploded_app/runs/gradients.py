"""Each run's latest gradient, so that many slices of it cost one backward pass."""

from collections import OrderedDict
from threading import Lock, Semaphore
from weakref import WeakKeyDictionary

from exploded import Model, Run
from exploded.analysis.gradient import Gradient
from exploded_app.sharing.budget import Budget

KEPT_SHARE = 0.2  # Of the budget, besides the latest. They are the first to go when room is needed.
MOST_KEPT = 32


class Gradients:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._kept: OrderedDict[Run, tuple[object, Gradient]] = OrderedDict()  # The latest is last.
        self._lock = Lock()
        self._computing: WeakKeyDictionary[Run, Semaphore] = WeakKeyDictionary()
        budget.evictors.insert(0, self._evict)

    def of(
        self, run: Run, toward: int | None, against: int | None, position: int | None
    ) -> Gradient:
        """Call it outside a turn: it may wait for another request's pass."""
        measure = toward, against, run.row(position)
        with self._lock:
            computing = self._computing.setdefault(run, Semaphore())
        with computing:
            return self._recall(run, measure) or self._compute(run, measure)

    def forget(self, model: Model | None = None) -> None:
        """A gradient keeps its run alive, and so its model. With no model, all go."""
        with self._lock:
            for run in [run for run in self._kept if model in (None, run.model)]:
                del self._kept[run]

    def _recall(self, run: Run, measure: object) -> Gradient | None:
        """That of another measure is dropped, which makes room for this one."""
        with self._lock:
            kept = self._kept.pop(run, None)
            if kept is None or kept[0] != measure:
                return None
            self._kept[run] = kept
            return kept[1]

    def _compute(self, run: Run, measure: tuple[int | None, int | None, int]) -> Gradient:
        size, held = Gradient.bytes_for(run), run.model.run_bytes(run.given)
        self.budget.check(size + held, "This run with its gradient", run.model)
        claim = self.budget.claim(size, "This gradient", run.model)
        try:
            gradient = Gradient(run, *measure)
            self.budget.count(gradient, gradient.nbytes)
        finally:
            self.budget.release(claim)
        with self._lock:
            sizes = [each.nbytes for _, each in self._kept.values()]
            while len(sizes) >= MOST_KEPT or sum(sizes) > KEPT_SHARE * self.budget.total:
                self._kept.popitem(last=False)
                del sizes[0]
            self._kept[run] = measure, gradient
        return gradient

    def _evict(self) -> bool:
        with self._lock:
            return bool(self._kept and self._kept.popitem(last=False))
