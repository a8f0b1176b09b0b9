"""A run in a few numbers, for showing it while it is computed."""

from dataclasses import dataclass

import numpy as np

from exploded.graph.parts import Block, Stack
from exploded.models.run import Run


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


def glance(run: Run, block: Block) -> BlockEvent:
    pattern = run[f"{block.name}.attn.pattern", :, -1]
    activations = run[f"{block.name}.mlp.post", -1]
    strongest = np.argsort(-np.abs(activations))[:8]
    return BlockEvent(
        stack=block.stack,
        block=block.number,
        head_sources=pattern.argmax(axis=-1).tolist(),
        head_weights=pattern.max(axis=-1).tolist(),
        active_units=int((run[f"{block.name}.mlp.pre", -1] > 0).sum()),
        strongest_units=strongest.tolist(),
        strongest_activations=activations[strongest].tolist(),
        residual_norm=float(np.linalg.norm(run[f"{block.name}.resid_post", -1].astype(float))),
    )
