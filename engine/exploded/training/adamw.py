"""AdamW (Loshchilov and Hutter), on all the weights as one vector."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float32]

BETAS = 0.9, 0.98
EPSILON = 1e-8
WEIGHT_DECAY = 0.01


@dataclass(frozen=True, eq=False)
class State:
    """All that training carries from one step to the next."""

    number: int  # Of updates so far.
    weights: Vector
    first_moment: Vector  # A running mean of the gradient,
    second_moment: Vector  # and of its square.

    @classmethod
    def first(cls, weights: Vector) -> "State":
        return cls(0, weights, np.zeros_like(weights), np.zeros_like(weights))

    @property
    def nbytes(self) -> int:
        return 3 * self.weights.nbytes


@dataclass(frozen=True, eq=False)
class Change:
    """A step's working. The new weights are the old, plus `decay`, plus `update`."""

    corrected_first: Vector  # The moments start at 0, and so are scaled up at first.
    corrected_second: Vector
    decay: Vector
    update: Vector
    state: State


def adamw(state: State, gradient: Vector, learning_rate: float) -> Change:
    number = state.number + 1
    first: Vector = BETAS[0] * state.first_moment + (1 - BETAS[0]) * gradient
    second = BETAS[1] * state.second_moment + (1 - BETAS[1]) * gradient * gradient
    corrected = first / (1 - BETAS[0] ** number), second / (1 - BETAS[1] ** number)
    decay = -learning_rate * WEIGHT_DECAY * state.weights
    update = -learning_rate * corrected[0] / (np.sqrt(corrected[1]) + EPSILON)
    after = State(number, state.weights + decay + update, first, second)
    return Change(*corrected, decay, update, after)
