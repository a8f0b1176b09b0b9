"""From one position's logits to the distribution of the next token."""

from dataclasses import dataclass
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from exploded.errors import Error
from exploded.tokens import Tokenizer


@dataclass(frozen=True)
class Candidate:
    id: int
    text: str
    probability: float
    logit: float


def distribution(logits: NDArray[np.float32], temperature: float = 1.0) -> NDArray[np.float64]:
    """Probabilities over the whole vocabulary. A temperature of 0 gives all to the likeliest."""
    if not (isfinite(temperature) and temperature >= 0):
        raise Error(f"The temperature is {temperature}. It must be 0 or more.")
    best = logits.argmax()
    if not np.isfinite(logits[best]):
        raise Error("The logits are not finite. Check the model's weights for NaN or infinity.")
    if temperature == 0:
        weights = np.zeros(len(logits))
        weights[best] = 1
        return weights
    with np.errstate(over="ignore"):
        weights = np.exp((logits.astype(np.float64) - logits[best]) / temperature)
    return np.divide(weights, weights.sum(), dtype=np.float64)


def candidates(
    logits: NDArray[np.float32], tokenizer: Tokenizer, count: int, temperature: float = 1.0
) -> tuple[Candidate, ...]:
    """The `count` likeliest tokens. Of equals, the lower id comes first."""
    if count < 1:
        raise Error(f"The count is {count}. Ask for 1 or more tokens.")
    probabilities = distribution(logits, temperature)
    least = np.partition(logits, -min(count, len(logits)))[-min(count, len(logits))]
    ids = np.flatnonzero(logits >= least)
    ids = ids[np.argsort(-logits[ids], kind="stable")][:count]
    return tuple(
        Candidate(id, tokenizer.text(id), float(probabilities[id]), float(logits[id]))
        for id in ids.tolist()
    )
