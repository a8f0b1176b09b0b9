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
    """KL(p ‖ q) in nats, where p is what one run predicts at its answer position."""

    logs: NDArray[np.float64]  # Of p.

    @classmethod
    def of(cls, run: CoreRun) -> Divergence:
        run.part("logits")  # Refuses a run that has none.
        if not run.graph.is_contest:
            raise Error(
                f"The answers of {run.model.name} share no probability, and so have no KL "
                "divergence. Measure one of them."
            )
        return cls(_logs(run.reader, run.answer_position))

    def in_run(self, run: CoreRun) -> float:
        row = run.answer_position
        return float(self.in_rows(run.reader, slice(row, row + 1))[0])

    def in_rows(self, read: Reader, rows: slice) -> NDArray[np.float64]:
        every, chances, found = range(read.sizes["token"])[rows], np.exp(self.logs), []
        band = max(1, LOGIT_CELLS // chances.size)
        for first in every[::band]:
            logs = _logs(read, first, min(band, every.stop - first))
            with np.errstate(invalid="ignore"):
                found.append(np.where(chances == 0, 0, chances * (self.logs - logs)).sum(axis=-1))
        return np.concatenate(found)


def _logs(read: Reader, first: int, count: int = 1) -> NDArray[np.float64]:
    """Whole rows of log-probabilities, in float64: a divergence is a sum of small differences."""
    name = "probs" if "probs" in read.editor else "logits"
    scores = read.fetch(name, {"token": slice(first, first + count)}).astype(np.float64)
    with np.errstate(all="ignore"):
        scores = np.log(scores) if name == "probs" else scores - scores.max(-1, keepdims=True)
        return np.asarray(scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True)))


def _logit(read: Reader, rows: slice, id: int) -> NDArray[np.float64]:
    box = {"token": rows, read.graph.answer_axis: slice(id, id + 1)}
    return read.fetch("logits", box)[:, 0].astype(np.float64)
