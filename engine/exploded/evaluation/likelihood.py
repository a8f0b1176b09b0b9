"""Log-probabilities of a token or a label. As a draw does, they follow an edit to `probs`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exploded.devices import Array, Device
from exploded.evaluation.reader import Reader
from exploded.graph.ops.attention import shifted_exp
from exploded.graph.parts import Box

LOGIT_CELLS = 2**21  # Logits in memory at once.


def log_probabilities(read: Reader, box: Box) -> NDArray[np.float32]:
    """A box of tokens by vocabulary."""
    with np.errstate(all="ignore"):
        edited = "probs" in read.editor
        scores = np.log(read.fetch("probs", box)) if edited else read.fetch("logits", box)
        if not scores.size:
            return scores
        if not read.graph.is_contest:
            return scores if edited else -np.logaddexp(np.float32(0), -scores)
        _, totals = _picked_and_totals(read, box["token"], 0)
        return np.asarray(scores - totals[:, None], np.float32)


def log_probability(read: Reader, rows: slice, ids: ArrayLike) -> NDArray[np.float64]:
    """Of one id after all of these tokens, or of one for each."""
    with np.errstate(all="ignore"):
        if not read.graph.is_contest:
            every = log_probabilities(read, {"token": rows}).astype(np.float64)
            return np.asarray(every[np.arange(len(every)), np.asarray(ids)])
        return np.asarray(np.subtract(*_picked_and_totals(read, rows, ids)))


def _picked_and_totals(
    read: Reader, rows: slice, ids: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each row's logit of its id, and log of its sum of exp. Little else leaves the device."""
    ids = np.broadcast_to(ids, len(range(read.sizes["token"])[rows]))
    if "probs" in read.editor:
        chances = read.fetch("probs", {"token": rows}).astype(np.float64)
        return np.log(chances[np.arange(len(ids)), ids]), np.log(chances.sum(axis=-1))
    device, picked, log_totals = read.device, np.empty(len(ids)), []
    axis, band = read.graph.answer_axis, max(1, LOGIT_CELLS // len(ids))
    for first in range(0, read.sizes[axis], band):
        with device.computing():
            logits = read("logits", {"token": rows, axis: slice(first, first + band)})
            if len(inside := np.flatnonzero((first <= ids) & (ids < first + band))):
                cells = read.xp.asarray(inside), read.xp.asarray(ids[inside] - first)
                picked[inside] = device.to_host(logits[cells])
            tops = device.by_rows(largest)(logits)
            totals = device.to_host(device.by_rows(sum_of_exp)(logits, tops))
            top = device.to_host(tops)[:, 0].astype(np.float64)
        # An edit may have ruled out every token of a band.
        log_totals.append(np.where(top == -np.inf, top, top + np.log(totals)))
    return picked, np.logaddexp.reduce(log_totals)


def largest(device: Device, x: Array) -> Array:
    return device.xp.max(x, axis=-1, keepdims=True)


def sum_of_exp(device: Device, x: Array, top: Array) -> Array:
    return device.xp.sum(device.formula(shifted_exp)(x, top), axis=-1)
