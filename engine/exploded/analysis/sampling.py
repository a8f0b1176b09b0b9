"""From one position's logits to the distribution of the next token, and a draw from it."""

from dataclasses import dataclass
from math import inf
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.overflow import origin
from exploded.basics.errors import Error
from exploded.graph.indexing import check_whole
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Candidate:
    """A token, or a classifier's label. A regression's score is its `logit`."""

    id: int
    text: str
    probability: float  # Not a number (null, in JSON) for a regression.
    logit: float


@dataclass(frozen=True)
class Sampling:
    """Temperature, then top-k, then top-p, each over the whole vocabulary."""

    temperature: float = 1.0  # 0 gives all to the likeliest token.
    top_k: int | None = None
    top_p: float = 1.0  # Keeps the fewest tokens that have this much between them.

    def __post_init__(self) -> None:
        if not (isinstance(self.temperature, Real) and 0 <= self.temperature < inf):
            raise Error(f"The temperature is {self.temperature!r}. It must be 0 or more.")
        if self.top_k is not None:
            check_whole("top_k", self.top_k, 1)
        if not (isinstance(self.top_p, Real) and 0 < self.top_p <= 1):
            raise Error(f"top_p is {self.top_p!r}. It must be above 0, and at most 1.")

    def distribution(self, logits: NDArray[np.float32]) -> NDArray[np.float64]:
        best = likeliest_one(logits)
        if self.temperature == 0:
            return _only(np.ones(len(logits)), np.array([best]))
        with np.errstate(over="ignore"):
            weights = np.exp((logits.astype(np.float64) - logits[best]) / self.temperature)
        if self.top_k is not None:
            weights = _only(weights, likeliest(logits, self.top_k))
        if self.top_p < 1:
            running = np.sort(weights)[::-1].cumsum()
            kept = int(np.searchsorted(running, self.top_p * running[-1])) + 1
            weights = _only(weights, likeliest(logits, kept))
        return np.asarray(weights / weights.sum())

    def draw(self, logits: NDArray[np.float32], seed: int | None, position: int) -> int:
        """The dice depend on the seed and the position, so stepping gives the same text."""
        if self.temperature == 0:
            return likeliest_one(logits)
        dice = np.random.default_rng(None if seed is None else [seed, position])
        running = self.distribution(logits).cumsum()
        return int(np.searchsorted(running, dice.random() * running[-1], side="right"))


PLAIN = Sampling()


def likeliest(values: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """The ids of the `count` greatest values, in order. Of equals, the lower id comes first."""
    check_whole("The count", count, 1)
    count = min(count, len(values))
    ids = np.flatnonzero(values >= (np.partition(values, -count)[-count]))
    return ids[np.argsort(-values[ids], kind="stable")][:count]


def choices(run: CoreRun, position: int | None = None) -> NDArray[np.float32]:
    """The logits that the next token is drawn from, which follow an edit to `probs` too."""
    position = run.row(position)
    if all(edit.name != "probs" for edit in run.edits):
        logits = run["logits", position]
    else:
        with np.errstate(all="ignore"):
            own = run["probs", position]
            if run.model.spec.chances == "sigmoid":  # Whose ends have no finite logit.
                own = own.clip(0, 1 - np.finfo(np.float32).epsneg)
                own = own / (1 - own)
            logits = np.log(own)
    if not np.isfinite(logits.max()):
        raise Error(f"The logits are not finite. {origin(run, position)}")
    return logits


def chances(
    logits: NDArray[np.float32], model: CoreModel, sampling: Sampling = PLAIN
) -> NDArray[np.float64]:
    """The probabilities, as this model's head gives them. A regression's are NaN."""
    if model.spec.chances == "softmax":
        return sampling.distribution(logits)
    if sampling != PLAIN:
        raise Error(
            f"{model.name} scores each label by itself, so there is no draw among them. Leave out "
            "the temperature, top_k and top_p."
        )
    if model.spec.chances == "none":
        return np.full(len(logits), np.nan)
    return np.asarray(np.exp(-np.logaddexp(0, -logits.astype(np.float64))))


def candidates(
    logits: NDArray[np.float32], model: CoreModel, count: int, sampling: Sampling = PLAIN
) -> tuple[Candidate, ...]:
    probabilities = chances(logits, model, sampling)
    return tuple(
        Candidate(id, model.answer_text(id), float(probabilities[id]), float(logits[id]))
        for id in likeliest(logits, count).tolist()
    )


def likeliest_one(logits: NDArray[np.float32]) -> int:
    best = int(logits.argmax())
    if not np.isfinite(logits[best]):
        raise Error("The logits are not finite. Check the weights and edits for NaN or infinity.")
    return best


def _only(weights: NDArray[np.float64], ids: NDArray[np.intp]) -> NDArray[np.float64]:
    kept = np.zeros_like(weights)
    kept[ids] = weights[ids]
    return kept
