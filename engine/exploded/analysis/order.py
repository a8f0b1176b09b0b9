"""Whether a model can tell the order of its tokens."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from exploded.basics.errors import Error
from exploded.edits import without_positions
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun

SENTENCES = "The dog bites the man.", "The man bites the dog."
IDS = [0, 1, 2, 3], [2, 1, 0, 3]  # For a model that reads no English.


@dataclass(frozen=True)
class Order:
    """Two prompts of the same tokens, and how far apart their last token's streams are."""

    prompts: list[str]
    worded: bool  # Otherwise they are ids.
    gaps: list[float]  # After each block of the first stack, over the first stream's length.


def order(
    model: CoreModel,
    positions: bool = True,
    run: Callable[[str | list[int]], CoreRun] | None = None,
) -> Order:
    """`run` stands in for the model's own, for a caller that keeps runs."""
    worded = _reads_english(model)
    edits = [] if positions else without_positions(model.graph)
    prompts = SENTENCES if worded else IDS
    runs = [
        run(prompt) if run else CoreRun.of(model, model.sequences(prompt), edits)
        for prompt in prompts
    ]
    blocks = model.graph.stack(model.graph.blocks[0].stack)
    streams = [model.graph.parts_of(block)[-1].name for block in blocks]
    one, other = np.array([[each[name, -1] for name in streams] for each in runs], np.float64)
    with np.errstate(all="ignore"):
        gaps = np.linalg.norm(one - other, axis=1) / np.linalg.norm(one, axis=1)
    texts = [each if isinstance(each, str) else " ".join(map(str, each)) for each in prompts]
    return Order(texts, worded, gaps.tolist())


def _reads_english(model: CoreModel) -> bool:
    try:
        model.tokenizer.split(SENTENCES[0])
    except Error:
        return False
    return True
