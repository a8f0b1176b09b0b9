"""A run in a few numbers, for showing it while it is computed."""

from dataclasses import dataclass

import numpy as np

from exploded.graph.parts import Block, Stack
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class BlockEvent:
    """What one block did for the last token."""

    stack: Stack | None
    block: int
    head_sources: list[int]  # The position that each head weighs most.
    head_weights: list[float]
    active_units: int  # Those with a positive input to the activation.
    strongest_units: list[int]
    strongest_activations: list[float]
    residual_norm: float  # The length of the stream after the block.


def glance(run: CoreRun, block: Block) -> BlockEvent:
    parts = run.graph.parts_of(block)

    def first(*roles: str) -> str:
        return next(part.name for part in parts if part.role in roles)

    pattern, activations = run[first("pattern"), :, -1], run[first("units"), -1]
    strongest = np.argsort(-np.abs(activations))[:8]
    return BlockEvent(
        stack=block.stack,
        block=block.number,
        head_sources=pattern.argmax(axis=-1).tolist(),
        head_weights=pattern.max(axis=-1).tolist(),
        active_units=int((run[first("gate_projection", "up_projection"), -1] > 0).sum()),
        strongest_units=strongest.tolist(),
        strongest_activations=activations[strongest].tolist(),
        residual_norm=float(np.linalg.norm(run[parts[-1].name, -1].astype(float))),
    )
