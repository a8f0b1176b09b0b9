"""The one number by which an edit, or a cause, is judged.

A logit alone will not do. Most of it is an offset that the whole vocabulary shares and the softmax
ignores, so it can fall while its token grows likelier.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.evaluation.likelihood import LOGIT_CELLS, log_probability
from exploded.evaluation.reader import Reader
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Measure:
    """The logit of `toward` less that of `against`. With no rival, its log-probability.

    A regression has no probabilities, so there it is the score itself.
    """

    toward: int
    against: int | None
    is_score: bool = False

    @classmethod
    def of(cls, model: CoreModel, toward: int | str, against: int | str | None = None) -> Measure:
        rival = None if against is None else model.answer_id(against)
        return cls(model.answer_id(toward), rival, model.spec.chances == "none")

    @property
    def name(self) -> str:
        if self.is_score:
            return "score" if self.against is None else "score difference"
        return "log-probability" if self.against is None else "logit difference"

    def in_run(self, run: CoreRun, position: int | None = None) -> float:
        run.part("logits")  # Refuses a run that has none.
        row = run.row(position)
        return float(self.in_rows(run.reader, slice(row, row + 1))[0])

    def in_rows(self, read: Reader, rows: slice) -> NDArray[np.float64]:
        """One for each of these tokens."""
        with np.errstate(all="ignore"):
            if self.against is None and self.is_score:
                return _logit(read, rows, self.toward)
            if self.against is None:
                return log_probability(read, rows, self.toward)
            return _logit(read, rows, self.toward) - _logit(read, rows, self.against)


@dataclass(frozen=True)
class Divergence:
    """A `divergence` in which p is what one run predicts at its answer position."""

    logits: NDArray[np.floating]  # Of p.

    @classmethod
    def of(cls, run: CoreRun) -> Divergence:
        run.part("logits")  # Refuses a run that has none.
        if not run.graph.is_contest:
            raise Error(
                f"The answers of {run.model.name} share no probability, and so have no KL "
                "divergence. Measure one of them."
            )
        return cls(_logits(run.reader, run.answer_position))

    def in_run(self, run: CoreRun) -> float:
        row = run.answer_position
        return float(self.in_rows(run.reader, slice(row, row + 1))[0])

    def in_rows(self, read: Reader, rows: slice) -> NDArray[np.float64]:
        every, band = range(read.sizes["token"])[rows], max(1, LOGIT_CELLS // self.logits.size)
        bands = (_logits(read, first, min(band, every.stop - first)) for first in every[::band])
        return np.concatenate([divergence(self.logits, each) for each in bands])


def divergence(ours: NDArray[np.floating], theirs: NDArray[np.floating]) -> NDArray[np.float64]:
    """KL(p ‖ q) in nats, from the logits of p and of each q. Its terms are small, so in float64."""
    with np.errstate(all="ignore"):
        p, q = (x.astype(np.float64) - x.max(axis=-1, keepdims=True) for x in (ours, theirs))
        p, q = (x - np.log(np.exp(x).sum(axis=-1, keepdims=True)) for x in (p, q))
        chances = np.exp(p)
        return np.asarray(np.where(chances == 0, 0, chances * (p - q)).sum(axis=-1))


def _logits(read: Reader, first: int, count: int = 1) -> NDArray[np.floating]:
    """Whole rows, which follow an edit to `probs` too."""
    box = {"token": slice(first, first + count)}
    if "probs" not in read.editor:
        return read.fetch("logits", box)
    with np.errstate(all="ignore"):
        return np.log(read.fetch("probs", box).astype(np.float64))


def _logit(read: Reader, rows: slice, id: int) -> NDArray[np.float64]:
    box = {"token": rows, read.graph.answer_axis: slice(id, id + 1)}
    return read.fetch("logits", box)[:, 0].astype(np.float64)
