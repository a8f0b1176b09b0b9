"""A lens that is fitted: a ridge regression from each block's stream to the last block's.

The logit lens reads a stream as if it were the last. In some models it is far from that.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.measure import divergence
from exploded.basics.errors import Error
from exploded.devices import Device
from exploded.evaluation.reader import Reader
from exploded.graph.parts import Graph
from exploded.graph.rows import Rows
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun
from exploded.surveys.findings import ONE, Findings, Sum, fixed

PENALTY = 300  # On standardised channels.
LEAST_TOKENS = 1000
MOST_BYTES = 2**31  # Of its sums.


def why_none(model: CoreModel) -> str | None:
    spec = model.spec
    if spec.task != "next_token" or spec.encoder_blocks or spec.arrangement == "post_norm":
        return f"A lens is fitted only for a decoder with a final norm, which {model.name} is not."
    if spec.blocks == 1:
        return f"{model.name} has one block, whose logit lens is exact."
    if (size := _bytes(model)) > MOST_BYTES:
        return (
            f"The sums for a lens of {model.name} would take {size / 1e9:,.1f} GB, and the limit "
            f"is {MOST_BYTES / 1e9:,.1f}."
        )
    return None


def shapes(model: CoreModel) -> dict[str, tuple[int, ...]]:
    """A channel of ones follows a stream's, so that the products hold the plain sums too."""
    width, blocks = model.spec.width, range(model.spec.blocks - 1)
    return {f"lens.{block}": (width + 1, 2 * width + 1) for block in blocks}


def _bytes(model: CoreModel) -> int:
    return sum(8 * rows * columns for rows, columns in shapes(model).values())


def sum_bytes(model: CoreModel) -> int:
    return 0 if why_none(model) else _bytes(model)


def target(graph: Graph) -> str:
    """The last block's stream, as the final norm scales it."""
    return next(name for name in graph.after_blocks if graph.parts[name].op.kind == "normalize")


def inputs(stream: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row at unit size, and then a 1."""
    size = np.sqrt(np.square(stream, dtype=np.float64).mean(axis=-1, keepdims=True))
    scaled = stream / np.maximum(size, 1e-20).astype(np.float32)
    return np.concatenate([scaled, np.ones_like(scaled[..., :1])], axis=-1)


def gather(
    found: Findings,
    device: Device,
    streams: Sequence[NDArray[np.float32]],
    last: NDArray[np.float32],
) -> None:
    """Xᵀ X beside Xᵀ Y, for each block."""
    for block, stream in enumerate(streams):
        with device.computing():
            x, y = device.xp.asarray(inputs(stream)), device.xp.asarray(last)
            products = [device.to_host(device.matmul(x.T, each)) for each in (x, y)]
            found.add(f"lens.{block}", fixed(np.concatenate(products, axis=1)))


def fitted(sums: Sum) -> NDArray[np.float32]:
    """From `inputs` to the target: the weights, with the bias as their last row."""
    width = len(sums) - 1
    means = sums[-1] / sums[-1, width]
    centred = (sums[:-1] - np.outer(sums[:-1, width], means)) / ONE
    xx, xy = centred[:, :width], centred[:, width + 1 :]
    variances = np.maximum(xx.diagonal() / (sums[-1, width] / ONE), 1e-8)
    weights = np.linalg.solve(xx + np.diag(PENALTY * variances), xy)
    return np.vstack([weights, means[width + 1 :] - means[:width] @ weights]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Lens:
    maps: Sequence[NDArray[np.float32]]  # For each block but the last, which needs none.

    @classmethod
    def of(cls, model: CoreModel, sums: Mapping[str, Sum]) -> "Lens":
        maps = []
        for name in shapes(model):
            with model.device.computing():
                maps.append(fitted(sums[name]))
        return cls(maps)

    def __call__(self, run: CoreRun, row: int) -> NDArray[np.float32]:
        """Blocks by words."""
        forward, device, graph = run.model.forward, run.model.device, run.graph
        with device.computing():
            *streams, last = (run[name, row] for name in graph.streams)
            guesses = [inputs(x) @ own for x, own in zip(streams, self.maps, strict=True)]
            exact = forward.after_blocks(device.put(last[None])).fetch(target(graph), {})
            given = {**forward.weights, target(graph): device.put(np.vstack([*guesses, exact]))}
            rows = range(len(graph.streams))
            read = Reader(given, Rows(rows, rows), forward.empty_record, forward.no_edits)
            return read.fetch("logits", {})


def divergences(logits: NDArray[np.float32]) -> NDArray[np.float64]:
    """Of each row of a lens from its last, which is the model's own prediction: KL, in nats."""
    return divergence(logits[-1], logits)


@dataclass(frozen=True)
class LensCheck:
    """How far the logit lens is from the model's prediction, as a KL divergence in nats."""

    text: str
    divergences: list[float]  # For each block, the mean over the text's last tokens.
    uniform: float  # The same, for a guess that gives every word the same chance.
    worse: int  # The blocks whose lens is further off than that.
    poor: bool  # Those are most of them.


CHECKED_TEXT, CHECKED_TOKENS = "The children walked home from school along the river", 6


def checked_ids(model: CoreModel) -> tuple[int, ...] | None:
    """Of `CHECKED_TEXT`, if the model can read it, has learnt anything, and can have a lens."""
    with suppress(Error):
        return model.encode(CHECKED_TEXT) if model.trained and not why_none(model) else None
    return None


def check(run: CoreRun) -> LensCheck:
    """Given a run of `checked_ids`."""
    each = []
    for row in range(len(run.ids))[-CHECKED_TOKENS:]:
        with run.model.device.computing():
            logits = run.lens(row)
            each.append(divergences(np.vstack([np.zeros_like(logits[0]), logits])))
    uniform, *blocks = np.mean(each, axis=0).tolist()
    worse = sum(block > uniform for block in blocks)
    return LensCheck(CHECKED_TEXT, blocks, uniform, worse, 2 * worse > len(blocks))
