"""The residual stream, through the depth of the model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.prediction import Ranked, rank
from exploded.analysis.sampling import Candidate, chances, likeliest_one
from exploded.basics.progress import step
from exploded.graph.parts import Stack
from exploded.models.run import CoreRun

LENS_CELLS = 2**24  # Logits in memory at once.


@dataclass(frozen=True)
class Depth:
    """Lengths of one token's vectors, for each block. Empty, for a part that the blocks lack."""

    resid_pre: list[float]
    attn_out: list[float]
    resid_mid: list[float]
    cross_attn_out: list[float]
    resid_cross: list[float]
    mlp_out: list[float]
    resid_post: list[float]


def depth(run: CoreRun, position: int | None = None, stack: Stack | None = None) -> Depth:
    if position is None:
        position = -1 if stack == "encoder" else run.answer_position

    def lengths(name: str) -> list[float]:
        names = [f"{block.name}.{name}" for block in run.model.graph.stack(stack)]
        rows = [run[name, position] for name in names if name in run.model.graph.parts]
        return [float(np.linalg.norm(row.astype(np.float64))) for row in rows]

    return Depth(**{name: lengths(name) for name in Depth.__annotations__})


def lens_table(run: CoreRun, positions: Sequence[int]) -> list[list[Candidate]]:
    """Blocks by positions: the likeliest next token, if the model had stopped there."""
    spec = run.model.spec
    batch = max(1, LENS_CELLS // (spec.blocks * run.model.answers))
    table: list[list[Candidate]] = [[] for _ in range(spec.blocks)]
    for start in range(0, len(positions), batch):
        _add_columns(table, run, positions[start : start + batch])
    return table


@step()  # So that the logits are gone before another request's turn.
def _add_columns(table: list[list[Candidate]], run: CoreRun, positions: Sequence[int]) -> None:
    for row, logits in zip(table, run.lenses(positions), strict=True):
        for own, probabilities in zip(logits, _probabilities(run, logits), strict=True):
            id = likeliest_one(own)
            text = run.model.answer_text(id)
            row.append(Candidate(id, text, float(probabilities[id]), float(own[id])))


def lens_rank(run: CoreRun, id: int, position: int | None = None) -> list[Ranked]:
    """For each block: where one token would stand, if the model had stopped there."""
    return lens_ranks(run, [id], position)[0]


def lens_ranks(run: CoreRun, ids: Sequence[int], position: int | None = None) -> list[list[Ranked]]:
    """Tokens by blocks, for the price of one lens."""
    ids = [run.model.answer_id(id) for id in ids]
    logits, text = run.lens(position), run.model.answer_text
    probabilities = _probabilities(run, logits)

    def ranked(id: int, block: int) -> Ranked:
        own, probability = logits[block], probabilities[block, id]
        return Ranked(id, text(id), float(probability), float(own[id]), rank(own, id))

    return [[ranked(id, block) for block in range(len(logits))] for id in ids]


def _probabilities(run: CoreRun, logits: NDArray[np.float32]) -> NDArray[np.floating]:
    """Of each row. A vocabulary's stay in float32, since there are many."""
    shifted = logits - np.array([[row[likeliest_one(row)]] for row in logits])
    if not run.graph.is_contest:
        return np.array([chances(row, run.model) for row in logits])
    np.exp(shifted, out=shifted)
    return np.asarray(np.divide(shifted, shifted.sum(axis=-1, keepdims=True), out=shifted))
