"""One position's prediction, over the whole vocabulary."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import vocabulary
from exploded.analysis.sampling import PLAIN, Candidate, Sampling, chances, choices, likeliest
from exploded.models.run import CoreRun

BINS = 64


@dataclass(frozen=True)
class Ranked(Candidate):
    rank: int  # 1 is the likeliest.


@dataclass(frozen=True)
class Histogram:
    """The logits, in bins. The last two lists follow the sampling settings."""

    edges: list[float]
    counts: list[int]
    kept: list[int]  # The tokens that can still be drawn.
    probabilities: list[float]


@dataclass(frozen=True)
class Prediction:
    top: list[Ranked]
    matches: list[Ranked]
    entropy: float  # In bits. For labels that are judged one by one, the sum of theirs.
    kept: int
    histogram: Histogram


@dataclass(frozen=True)
class Stage:
    """A token's `probability` is its `weight` over the `total` of all tokens' weights.

    Under `temperature`, a weight is exp((logit - the largest) / temperature). Under a cut, it is
    the probability so far, or 0. The `model`'s total is 1 unless `probs` is edited.
    """

    name: Literal["model", "temperature", "top_k", "top_p"]
    weight: float
    total: float
    probability: float
    kept: int  # The tokens that can still be drawn.


def prediction(
    run: CoreRun,
    position: int | None = None,
    sampling: Sampling = PLAIN,
    count: int = 12,
    search: str = "",
) -> Prediction:
    logits = choices(run, position)
    probabilities = chances(logits, run.model, sampling)
    found = vocabulary.search(run.model, search, logits, count) if search else []
    possible = probabilities[probabilities > 0]
    outcomes = (
        np.append(possible, 1 - possible) if run.model.spec.chances == "sigmoid" else possible
    )
    outcomes = outcomes[outcomes > 0]

    def ranked(id: int) -> Ranked:
        text = run.model.answer_text(id)
        return Ranked(id, text, float(probabilities[id]), float(logits[id]), rank(logits, id))

    return Prediction(
        top=[ranked(id) for id in likeliest(logits, count).tolist()],
        matches=[ranked(id) for id in found],
        entropy=abs(float((outcomes * np.log2(outcomes)).sum())),
        kept=len(possible) if run.graph.is_contest else len(logits),
        histogram=histogram(logits, probabilities),
    )


def chance(
    run: CoreRun, id: int, position: int | None = None, sampling: Sampling = PLAIN
) -> list[Stage]:
    """How a token's cell of `probs` becomes its chance in the draw. The last stage has that."""
    id, position = run.model.answer_id(id), run.row(position)
    logits, own = choices(run, position), run["probs", position].astype(np.float64)
    now, so_far = chances(logits, run.model), PLAIN
    total = own.sum() if run.model.spec.chances == "softmax" else 1.0
    stages = [Stage("model", own[id], total, now[id], int(np.count_nonzero(now)))]
    for name in ("temperature", "top_k", "top_p"):
        if (further := replace(so_far, **{name: getattr(sampling, name)})) == so_far:
            continue
        before, now, so_far = now, chances(logits, run.model, further), further
        weights = now / now.max() if name == "temperature" else np.where(now > 0, before, 0)
        stages.append(Stage(name, weights[id], weights.sum(), now[id], int(np.count_nonzero(now))))
    return stages


def rank(logits: NDArray[np.float32], id: int) -> int:
    """Tokens with equal logits share a rank."""
    return int(np.count_nonzero(logits > logits[id])) + 1


def histogram(logits: NDArray[np.float32], probabilities: NDArray[np.float64]) -> Histogram:
    finite = np.isfinite(logits)
    values, probabilities = logits[finite].astype(np.float64), probabilities[finite]
    low = values.min()
    width = (values.max() - low) / BINS or 1 / BINS
    places = np.minimum(((values - low) / width).astype(int), BINS - 1)
    return Histogram(
        edges=(low + width * np.arange(BINS + 1)).tolist(),
        counts=np.bincount(places, minlength=BINS).tolist(),
        kept=np.bincount(places[probabilities != 0], minlength=BINS).tolist(),
        probabilities=np.bincount(places, np.nan_to_num(probabilities), minlength=BINS).tolist(),
    )
