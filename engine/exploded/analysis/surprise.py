"""How well a model predicts the text that it was given."""

from dataclasses import dataclass

import numpy as np

from exploded.models.run import CoreRun


@dataclass(frozen=True)
class Surprise:
    """In nats. The first token has no loss, so one token alone has no mean."""

    losses: list[float | None]
    mean: float | None
    perplexity: float | None


def surprise(run: CoreRun) -> Surprise:
    if not len(run.losses):
        return Surprise([None], None, None)
    with np.errstate(all="ignore"):
        mean = run.losses.mean(dtype=np.float64)
        return Surprise([None, *run.losses.tolist()], float(mean), float(np.exp(mean)))
