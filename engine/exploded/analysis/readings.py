"""Arrays that follow from one intermediate. Each is computed as it is sliced."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import heads, reduction
from exploded.basics.errors import Error
from exploded.basics.progress import step
from exploded.devices import Array
from exploded.evaluation.reader import Reader
from exploded.graph import ops
from exploded.graph.indexing import locate
from exploded.graph.parts import Axes, Box
from exploded.models.readable import Readable, intermediate
from exploded.models.run import CoreRun

Reading: TypeAlias = Literal["steps", "mean", "carried", "edited"]
Slices: TypeAlias = tuple[slice, ...]
Compute: TypeAlias = Callable[[Reader, Box], Array]


@dataclass(frozen=True)
class Step:
    """One step on the way from q·k to an attention weight."""

    name: Literal[
        "product", "scale", "bias", "cap", "mask", "score_edits", "exp", "softmax", "weight_edits"
    ]
    amount: float | None = None  # What `scale` multiplies by, or where `cap` lies.


def step_list(run: CoreRun, name: str) -> list[Step]:
    """The steps that this run takes to the pattern of this name."""
    return list(_ways(run, name))


def steps(run: CoreRun, name: str) -> Readable:
    """Heads by tokens by steps by keys: the numbers after each of `step_list`."""
    pattern, ways = _pattern(run, name), list(_ways(run, name).values())
    (head, token, key), (count, tokens, keys) = pattern.axes, pattern.shape
    reader = run.reader.of(pattern.name)

    def compute(box: Box) -> NDArray[np.float32]:
        queries, bands = range(tokens)[box[token]], []
        for first in range(0, len(queries), reader.band()):
            band = queries[first : first + reader.band()]
            rows = {**box, token: slice(band[0], band[-1] + 1, band.step), key: slice(0, keys, 1)}
            with reader.device.computing(), np.errstate(all="ignore"):
                taken = [reader.device.to_host(way(reader, rows)) for way in ways[box["step"]]]
            bands.append(np.stack([each[..., box[key]] for each in taken], axis=2))
        return np.concatenate(bands, axis=1)

    axes, shape = (head, token, "step", key), (count, tokens, len(ways), keys)
    return _of_boxes(f"{pattern.name}-steps", axes, shape, compute)


def mean(run: CoreRun, name: str) -> Readable:
    """Tokens by keys: a pattern's mean over its heads."""
    pattern = _pattern(run, name)

    def read(index: Slices) -> NDArray[np.float32]:
        every = range(pattern.shape[0])
        total = sum(pattern.read((slice(head, head + 1), *index))[0] for head in every)
        return np.asarray(total / len(every))

    return Readable(f"{pattern.name}-mean", pattern.axes[1:], pattern.shape[1:], read)


def carried(run: CoreRun, name: str) -> Readable:
    """Heads by tokens by keys: each weight, times the length of what that key would write."""
    pattern = _pattern(run, name)
    with step():
        lengths = heads.carried(run, run.part(pattern.name).sublayer_name)

    def read(index: Slices) -> NDArray[np.float32]:
        return np.asarray(pattern.read(index) * lengths[index[0], None, index[2]])

    return Readable(f"{pattern.name}-carried", pattern.axes, pattern.shape, read, pattern.joint)


def edited(run: CoreRun, name: str) -> Readable:
    """In any intermediate's shape: 1 where an edit acts on it directly, and 0 elsewhere."""
    part = intermediate(run, run.part(name).name)

    def compute(box: Box) -> NDArray[np.float32]:
        spans = [range(size)[box[axis]] for axis, size in zip(part.axes, part.shape, strict=True)]
        marks = np.zeros([len(span) for span in spans], np.float32)
        for change in run.reader.of(part.name).editor.get(part.name, []):
            if meeting := change.meeting(spans):
                marks.transpose(change.order)[meeting[0]] = 1
        return marks

    return _of_boxes(f"{part.name}-edited", part.axes, part.shape, compute)


def values_of(run: CoreRun, name: str) -> Readable:
    """An intermediate, or a weight."""
    is_weight = name.endswith((".weight", ".bias"))
    return reduction.weight(run.model, name) if is_weight else intermediate(run, name)


def times(gradient: Readable, values: Readable) -> Readable:
    """To first order, what is lost if a cell is set to 0. A masked score loses nothing."""

    def read(index: Slices) -> NDArray[np.float32]:
        slopes = gradient.read(index)
        with np.errstate(all="ignore"):
            return np.where(slopes == 0, slopes, slopes * values.read(index))

    return replace(values, name=f"{gradient.name}-times-value", read=read)


READINGS: Mapping[Reading, Callable[[CoreRun, str], Readable]] = {
    "steps": steps,
    "mean": mean,
    "carried": carried,
    "edited": edited,
}


def _of_boxes(
    name: str, axes: Axes, shape: tuple[int, ...], compute: Callable[[Box], NDArray[np.float32]]
) -> Readable:
    """`compute` gets only slices that run forwards."""

    def read(index: Slices) -> NDArray[np.float32]:
        box, finish = locate(name, axes, shape, index)
        return compute(box)[finish]

    return Readable(name, axes, shape, read)


def _pattern(run: CoreRun, name: str) -> Readable:
    if run.part(name).role != "pattern":
        last = run.graph.within(run.graph.attentions[-1], "pattern").name
        raise Error(f"{name} is no attention pattern. Name one, such as {last!r}.")
    return intermediate(run, name)


def _ways(run: CoreRun, name: str) -> dict[Step, Compute]:
    """Each is one of the pass's own ops, or else reads what the edits have left."""
    pattern = run.part(_pattern(run, name).name)
    softmax, editor = pattern.op, run.reader.of(pattern.name).editor
    assert isinstance(softmax, ops.Softmax)
    scores = run.part(softmax.x).op
    assert isinstance(scores, ops.Scores)
    ways: dict[Step, Compute] = {}
    for stage, op in scores.stages():
        amount = {"scale": op.scale, "cap": op.cap}.get(stage)
        ways[Step(stage, amount)] = partial(op, out=None)
    if softmax.x in editor:
        ways[Step("score_edits")] = lambda read, box: read(softmax.x, box)
    ways[Step("exp")] = softmax.powers
    ways[Step("softmax")] = partial(softmax, out=None)
    if pattern.name in editor:
        ways[Step("weight_edits")] = lambda read, box: read(pattern.name, box)
    return ways
