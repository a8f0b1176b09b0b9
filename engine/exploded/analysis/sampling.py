"""From one position's logits to the distribution of the next token, and a draw from it."""

from dataclasses import dataclass
from math import inf
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.overflow import origin
from exploded.basics.errors import Error
from exploded.graph.indexing import check_whole, index_in
from exploded.models.run import CoreRun
from exploded.text.tokens import Tokenizer


@dataclass(frozen=True)
class Candidate:
    id: int
    text: str
    probability: float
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


def choices(run: CoreRun, position: int = -1) -> NDArray[np.float32]:
    """The logits that the next token is drawn from, which follow an edit to `probs` too."""
    position = index_in(position, len(run.ids), "the prompt")
    if all(edit.name != "probs" for edit in run.edits):
        logits = run["logits", position]
    else:
        with np.errstate(all="ignore"):
            logits = np.log(run["probs", position])
    if not np.isfinite(logits.max()):
        raise Error(f"The logits are not finite. {origin(run, position)}")
    return logits


def candidates(
    logits: NDArray[np.float32], tokenizer: Tokenizer, count: int, sampling: Sampling = PLAIN
) -> tuple[Candidate, ...]:
    probabilities = sampling.distribution(logits)
    return tuple(
        Candidate(id, tokenizer.text(id), float(probabilities[id]), float(logits[id]))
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
