"""A batch's loss and its gradient, from the engine's own passes. Call these inside `computing`."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.gradient import Weighted
from exploded.devices import Array, Device
from exploded.devices.compiled.device import Compiled, can_compile
from exploded.evaluation.at_once import AtOnce
from exploded.evaluation.likelihood import log_probability
from exploded.evaluation.reader import Reader
from exploded.training.adamw import Vector
from exploded.training.learner import Learner
from exploded.training.tasks import Examples

if TYPE_CHECKING:
    from exploded.devices.compiled.tape import Tape

MOST_IDLE_BYTES = 2**25

_idle: list[tuple[Hashable, "Tape"]] = []  # Runs of one shape share them. The latest used is last.
_lock = Lock()


class Passes:
    """They compute on the CPU, where one thread takes each sum, so that no other changes it."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.device = learner, Compiled() if can_compile() else Device()
        self._at_once = AtOnce(learner.blueprint.graph, self.device)

    def forward(self, weights: Vector, ids: NDArray[np.intp]) -> Reader:
        return self._at_once.forward(self.learner.named(weights), ids)

    def learn(self, weights: Vector, batch: Examples) -> tuple[float, Vector]:
        shares = (batch.counted / -batch.counted.sum()).astype(np.float32)
        with self._results(weights, batch.ids, batch.targets, shares) as (logits, *gradients):
            read = self._at_once.reader({"logits": logits}, batch.ids)
            return float(losses(read, batch)[batch.counted].mean()), self.learner.joined(gradients)

    def _both_ways(
        self, device: Device, weights: Array, ids: Array, targets: Array, shares: Array
    ) -> list[Array]:
        """The logits, and then each weight's gradient."""
        graph = self.learner.blueprint.graph
        passes = self._at_once if device is self.device else AtOnce(graph, device)
        read = passes.forward(self.learner.named(weights), ids)
        loss = Weighted("logits", range(ids.size), shares.reshape(-1, 1), targets.reshape(-1, 1))
        gradients = passes.backward(read, loss)
        return [read("logits", {}), *(gradients[name] for name in self.learner.places)]

    @contextmanager
    def _results(self, *arrays: Array) -> Iterator[list[Array]]:
        """The arrays are so small that Python would take half of the time, so it is taped."""
        if not isinstance(self.device, Compiled):
            yield self._both_ways(self.device, *arrays)
            return
        shape = self.learner.blueprint.spec, *(each.shape for each in arrays)
        tape = _take(shape) or self.device.tape(self._both_ways, *arrays)
        yield tape(*arrays)
        _keep(shape, tape)


def losses(read: Reader, examples: Examples) -> NDArray[np.float64]:
    """Of the guess at each token, whether it counts or not."""
    chances = log_probability(read, slice(None), examples.targets.ravel())
    return -chances.reshape(examples.counted.shape)


def _take(shape: Hashable) -> "Tape | None":
    with _lock:
        return next((_idle.pop(n)[1] for n, (own, _) in enumerate(_idle) if own == shape), None)


def _keep(shape: Hashable, tape: "Tape") -> None:
    with _lock:
        _idle.append((shape, tape))
        while len(_idle) > 1 and sum(each.nbytes for _, each in _idle) > MOST_IDLE_BYTES:
            del _idle[0]
