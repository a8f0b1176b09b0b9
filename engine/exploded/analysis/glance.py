"""A run in a few numbers, for showing it while it is computed."""

from dataclasses import dataclass

import numpy as np

from exploded.analysis import experts
from exploded.graph.parts import Block, Stack
from exploded.models.run import CoreRun

LAST = slice(-1, None)


@dataclass(frozen=True)
class BlockEvent:
    """What one block did for the last token."""

    stack: Stack | None
    block: int
    head_sources: list[int]  # The position that each head weighs most.
    head_weights: list[float]
    active_units: int  # Those with a positive input to the activation.
    strongest_units: list[int]
    strongest_experts: list[int]  # In a mixture, the expert that has each of those units.
    strongest_activations: list[float]
    residual_norm: float  # The length of the stream after the block.


def glance(run: CoreRun, block: Block) -> BlockEvent:
    parts = run.graph.parts_of(block)

    def first(*roles: str) -> str:
        return next(part.name for part in parts if part.role in roles)

    pattern, mlp = run[first("pattern"), :, -1], f"{block.name}.mlp"
    inputs = run[first("gate_projection", "up_projection", "expert_gate_projection"), -1]
    strongest = experts.strongest_units(run, mlp, -1, 8)
    return BlockEvent(
        stack=block.stack,
        block=block.number,
        head_sources=pattern.argmax(axis=-1).tolist(),
        head_weights=pattern.max(axis=-1).tolist(),
        active_units=int((inputs > 0).sum()),
        strongest_units=strongest[:, -1].tolist(),
        strongest_experts=strongest[:, :-1].ravel().tolist(),
        strongest_activations=experts.activations(run, mlp, strongest, LAST)[:, 0].tolist(),
        residual_norm=float(np.linalg.norm(run[parts[-1].name, -1].astype(float))),
    )
