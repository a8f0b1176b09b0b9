"""Which cross-attention heads follow the source word by word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Alignment:
    block: int  # With the best head of all.
    heads: list[int]  # Each block's best.


def alignment(run: CoreRun, typed: tuple[int, int] | None = None) -> Alignment:
    """In a run of a translation. Only the source tokens from `typed[0]` up to `typed[1]` count."""
    patterns = [run.graph.within(name, "pattern").name for name in run.graph.attentions]
    across = [run[name] for name in patterns if run.part(name).axes[-1] == "source"]
    if not across:
        raise Error(f"{run.model.name} reads no source. Ask this of an encoder-decoder.")
    return best_aligned(np.stack(across)[..., slice(*typed or [None])])


def best_aligned(patterns: NDArray[np.float32]) -> Alignment:
    """From blocks by heads by targets by sources.

    Each source token counts for the square of the largest weight that any target token gives it.
    A vague head scores little, and so does one that is parked on one token.
    """
    scores = np.nan_to_num(np.square(patterns.max(axis=2), dtype=np.float64).sum(axis=-1))
    return Alignment(int(scores.max(axis=1).argmax()), scores.argmax(axis=1).tolist())
