"""How fast a measure, or the loss, would change with each value of a run and each weight."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.measure import Measure
from exploded.basics.errors import Error, UnknownName
from exploded.basics.hints import hint
from exploded.devices import Array
from exploded.evaluation.backward import Backward, stored
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import Item, locate
from exploded.graph.parts import LOGPROBS, Box, Part
from exploded.models.readable import Readable, intermediate, readable_part
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Weighted:
    """A sum over tokens: each one's weight, times the measure of the token to follow it."""

    part: str
    rows: range
    weights: Array  # T,1
    toward: Array  # T,1
    against: int | None = None

    @classmethod
    def of(
        cls,
        read: Reader,
        weights: NDArray[np.floating],
        toward: NDArray[np.intp],
        against: int | None,
    ) -> Weighted:
        part = "probs" if against is None and "probs" in read.editor else "logits"
        counted = np.flatnonzero(weights)
        with read.device.computing():
            columns = read.device.put(weights[:, None]), read.xp.asarray(toward[:, None])
        return cls(part, range(counted[0], counted[-1] + 1), *columns, against)

    def slope(self, read: Reader, at: Box, name: str) -> Array | None:
        if name not in (self.part, "probs", LOGPROBS):
            return None
        xp, weights = read.xp, self.weights[at["token"]]
        ids = xp.arange(read.sizes[read.graph.answer_axis])
        picks = weights * (ids == self.toward[at["token"]])
        if self.against is not None:
            return None if name == "probs" else picks - weights * (ids == self.against)
        if name == LOGPROBS or "probs" not in read.graph.parts:
            return picks
        probs = read("probs", at)
        if not read.graph.is_contest:
            return (
                picks * (1 - probs)
                if name == "logits"
                else xp.where(picks != 0, picks / probs, 0.0)
            )
        if name == "logits":
            return picks - weights * probs
        return xp.where(picks != 0, picks / probs, 0.0) - weights / probs.sum(-1, keepdims=True)


class Gradient:
    """Read as a run is, and by a weight's name too. `value` is what it is the slope of."""

    def __init__(
        self,
        run: CoreRun,
        toward: int | str | None = None,
        against: int | str | None = None,
        position: int | None = None,
    ) -> None:
        run.part("logits")  # Refuses a run that has none.
        self.run, self.given, self.graph = run, run.given, run.graph
        self.position, tokens = run.row(position), len(run.ids)
        self.measure = None if toward is None else Measure.of(run.model, toward, against)
        if self.measure:
            weights, ids = np.arange(tokens) == self.position, np.full(tokens, self.measure.toward)
        elif run.model.spec.task != "next_token":
            what = "label" if run.model.spec.labels else "token"
            raise Error(
                f"{run.model.name} predicts no next token, and so has no loss to take the gradient "
                f"of. Name a {what} as `toward`."
            )
        elif against is not None or self.position != tokens - 1:
            raise Error("`against` and `position` go with a token. Give `toward` too, or neither.")
        elif tokens == 1:
            raise Error("The loss needs two tokens or more. Lengthen the prompt, or name a token.")
        else:
            weights, ids = (np.arange(tokens) < tokens - 1) / (1 - tokens), np.roll(run.ids, -1)
        rival = self.measure.against if self.measure else None
        self._backward = Backward(run.reader, Weighted.of(run.reader, weights, ids, rival))

    @staticmethod
    def bytes_for(run: CoreRun) -> int:
        return 4 * sum(
            prod(run.graph.shape(name, *run.given.lengths)) for name in stored(run.graph)
        )

    @property
    def nbytes(self) -> int:
        return int(self._backward.buffer.nbytes)

    @cached_property
    def value(self) -> float:
        if self.measure:
            return self.measure.in_run(self.run, self.position)
        return float(self.run.losses.mean(dtype=np.float64))

    def __repr__(self) -> str:
        of = self.measure.name if self.measure else "mean loss"
        return f"<Gradient of the {of}, {self.value:.4g}, in {self.run.model.name}>"

    def _ipython_key_completions_(self) -> list[str]:
        return [*self.run.names, *self.graph.weights]

    def __getitem__(self, key: str | tuple[str, *tuple[Item, ...]]) -> NDArray[np.float32]:
        name, *index = key if isinstance(key, tuple) and key else (key,)
        return self.readable(name)[index]

    def readable(self, name: str) -> Readable:
        weights = self.graph.weights
        if not isinstance(name, str) or not name.endswith((".weight", ".bias")):
            return intermediate(self, name)
        if name not in weights:
            raise UnknownName(f"This model has no weight {name[:200]!r}.{hint(name, weights)}")
        return Readable(name, weights[name], self.graph.shape(name), partial(self._of_weight, name))

    def part(self, name: str) -> Part:
        return self.run.part(name)

    def fetch(self, name: str, box: Box) -> NDArray[np.float32]:
        """One box of one part, unchecked."""
        part, read = readable_part(self.run, name), self.run.reader
        box = read.of(name).bounded(part, box)
        lengths = [len(range(each.start, each.stop, each.step)) for each in box.values()]
        if 0 in lengths:
            return np.empty(lengths, np.float32)
        return read.device.to_host(self._backward.of_part(part, box))

    def _of_weight(self, name: str, index: tuple[slice, ...]) -> NDArray[np.float32]:
        box, finish = locate(name, self.graph.weights[name], self.graph.shape(name), index)
        box = {axis: slice(each.start, each.stop, each.step or 1) for axis, each in box.items()}
        return self.run.model.device.to_host(self._backward.of_weight(name, box))[finish]
