"""The residual stream, through the depth of the model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.prediction import Ranked, rank
from exploded.analysis.sampling import Candidate, likeliest_one
from exploded.basics.progress import step
from exploded.graph.indexing import index_in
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


def depth(run: CoreRun, position: int = -1, stack: Stack | None = None) -> Depth:
    def lengths(name: str) -> list[float]:
        names = [f"{block.name}.{name}" for block in run.model.graph.stack(stack)]
        rows = [run[name, position] for name in names if name in run.model.graph.parts]
        return [float(np.linalg.norm(row.astype(np.float64))) for row in rows]

    return Depth(**{name: lengths(name) for name in Depth.__annotations__})


def lens_table(run: CoreRun, positions: Sequence[int]) -> list[list[Candidate]]:
    """Blocks by positions: the likeliest next token, if the model had stopped there."""
    spec = run.model.spec
    batch = max(1, LENS_CELLS // (spec.blocks * spec.vocabulary))
    table: list[list[Candidate]] = [[] for _ in range(spec.blocks)]
    for start in range(0, len(positions), batch):
        _add_columns(table, run, positions[start : start + batch])
    return table


@step()  # So that the logits are gone before another request's turn.
def _add_columns(table: list[list[Candidate]], run: CoreRun, positions: Sequence[int]) -> None:
    for row, logits in zip(table, run.lenses(positions), strict=True):
        for own, total in zip(logits, _totals(logits), strict=True):
            id = likeliest_one(own)
            row.append(
                Candidate(id, run.model.tokenizer.text(id), float(1 / total), float(own[id]))
            )


def lens_rank(run: CoreRun, id: int, position: int = -1) -> list[Ranked]:
    """For each block: where one token would stand, if the model had stopped there."""
    return lens_ranks(run, [id], position)[0]


def lens_ranks(run: CoreRun, ids: Sequence[int], position: int = -1) -> list[list[Ranked]]:
    """Tokens by blocks, for the price of one lens."""
    ids = [index_in(id, run.model.spec.vocabulary, "the vocabulary") for id in ids]
    logits, text = run.lens(position), run.model.tokenizer.text
    tops, totals = logits.max(axis=-1), _totals(logits)

    def ranked(id: int, block: int) -> Ranked:
        own = logits[block]
        probability = np.exp(own[id] - tops[block]) / totals[block]
        return Ranked(id, text(id), float(probability), float(own[id]), rank(own, id))

    return [[ranked(id, block) for block in range(len(logits))] for id in ids]


def _totals(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row's softmax denominator, with its largest logit moved to 0."""
    shifted = logits - np.array([[row[likeliest_one(row)]] for row in logits])
    return np.asarray(np.exp(shifted, out=shifted).sum(axis=-1))
