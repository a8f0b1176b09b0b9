"""The direct path from a write to the logits: additions, and norms with their divisors held fixed.

Each step on it is a symmetric linear map. So the same function carries a write up the stream, and
a logit's direction down it.
"""

import numpy as np
from numpy.typing import NDArray

from exploded.graph import ops
from exploded.graph.parts import Op
from exploded.models.model import CoreModel

Vector = NDArray[np.float64]


def carries(op: Op) -> tuple[str, ...]:
    """The parts whose vectors pass through this op. None, for an op that is not on the path."""
    match op:
        case ops.Add(inputs):
            return inputs
        case ops.Same(x) | ops.Scale(x) | ops.Normalize(x) | ops.Gain(x):
            return (x,)
    return ()


def through(model: CoreModel, op: Op, vector: Vector) -> Vector:
    """Less any bias, and before a norm's divisor."""
    match op:
        case ops.Scale():
            return vector * op.by
        case ops.Normalize(centred=True):
            return np.asarray(vector - vector.mean(axis=-1, keepdims=True))
        case ops.Gain():
            return np.asarray(vector * (model.weights[op.gain] + op.offset))
    return vector


def arriving(model: CoreModel, output: str, write: Vector) -> Vector | None:
    """What the unembedding sees of vectors that this part writes, if it sees them directly."""
    vectors: dict[str, Vector] = {}
    for name, part in model.graph.parts.items():
        if name == output:
            vectors[name] = write
        elif inputs := [vectors[x] for x in carries(part.op) if x in vectors]:
            vectors[name] = through(model, part.op, np.sum(inputs, axis=0))
    return vectors.get(model.graph.reads(model.graph.readout)[0])
