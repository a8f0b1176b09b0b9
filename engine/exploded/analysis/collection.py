"""Some intermediates of many prompts, each as one array."""

from collections.abc import Iterable, Sequence, Sized
from itertools import chain
from math import prod
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error, OutOfMemory
from exploded.basics.progress import Progress, bar
from exploded.devices.memory import host_memory
from exploded.evaluation.batch import Batch
from exploded.evaluation.likelihood import log_probabilities
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import index_in
from exploded.graph.parts import EVERY_BLOCK, LOGPROBS, SEQUENCE_AXES, Graph, Part
from exploded.models.batches import batches, encoded
from exploded.models.model import CoreModel
from exploded.text.answers import answer_position
from exploded.text.prompts import Prompt, Sequences

Position: TypeAlias = int | Sequence[int] | Literal["all"] | None


def collect(
    model: CoreModel,
    prompts: Iterable[Prompt | Sequences],
    names: str | Iterable[str],
    position: Position = None,
    progress: Progress | None = None,
) -> dict[str, NDArray[np.float32]]:
    """Past the end of a prompt that is shorter than the longest, an axis of tokens holds NaN."""
    graph, given = model.graph, encoded(model, prompts)
    asked = {name: _parts(graph, name) for name in ([names] if isinstance(names, str) else names)}
    if not asked:
        raise Error("Name an intermediate to collect, as in ['blocks.6.resid_pre'].")
    sides = {part.on_source for parts in asked.values() for part in parts}
    rows = {side: _positions(model, given, position, side) for side in sides}
    whole = isinstance(position, str)
    arrays = _room(graph, given, asked, whole)
    places: dict[str, list[tuple[NDArray[np.float32], bool]]] = {}
    for name, parts in asked.items():
        for n, part in enumerate(parts):
            array = arrays[name][:, n] if EVERY_BLOCK in name else arrays[name]
            places.setdefault(part.name, []).append((array, name == LOGPROBS))
    done, total = 0, sum(sum(each.lengths) for each in given)
    with bar(progress, "tokens") as advance:
        for numbers, batch in batches(model, given):
            spans = {side: _spans(batch, side, [rows[side][n] for n in numbers]) for side in sides}
            for name, read in batch.picked(places, list(chain(*spans.get(False, [])))):
                part = graph.parts[name]
                for array, logs in places[name]:
                    found = _read(read, part, spans[part.on_source], logs)
                    for n, values in zip(numbers, found, strict=True):
                        values = values if whole else values.squeeze(part.axes.index("token"))
                        array[n][*map(slice, values.shape)] = values
            advance(done := done + sum(sum(given[n].lengths) for n in numbers), total)
    return arrays


def _parts(graph: Graph, name: str) -> list[Part]:
    if isinstance(name, str) and EVERY_BLOCK in name:
        return [graph.parts[each] for each in graph.alike(name)]
    return [graph.part("probs" if name == LOGPROBS else name)]


def _positions(
    model: CoreModel, given: Sequence[Sequences], position: Position, on_source: bool
) -> list[range]:
    """The tokens that are wanted of each prompt."""
    lengths = [each.lengths[on_source] for each in given]
    if isinstance(position, str):
        if position != "all":
            raise Error(f"`position` is a number, a list of them or 'all', not {position[:40]!r}.")
        return list(map(range, lengths))
    if position is None:
        position = [-1 if on_source else answer_position(model, each.ids) for each in given]
    each = position if isinstance(position, Sized) else [position] * len(given)
    if len(each) != len(given):
        raise Error(f"There are {len(each):,} positions for {len(given):,} prompts. Give one each.")
    rows = (index_in(each[n], length, f"prompts[{n}]") for n, length in enumerate(lengths))
    return [range(row, row + 1) for row in rows]


def _room(
    graph: Graph, given: Sequence[Sequences], asked: dict[str, list[Part]], whole: bool
) -> dict[str, NDArray[np.float32]]:
    longest = map(max, zip(*(each.lengths for each in given), strict=True))
    lengths, shapes = tuple(longest), {}
    for name, parts in asked.items():
        sizes = dict(zip(parts[0].axes, graph.shape(parts[0].name, *lengths), strict=True))
        own = [size for axis, size in sizes.items() if whole or axis != "token"]
        shapes[name] = (len(given), *([len(parts)] if EVERY_BLOCK in name else []), *own)
    if (size := 4 * sum(map(prod, shapes.values()))) > host_memory():
        raise OutOfMemory(
            f"That comes to {size / 1e9:,.1f} GB, and this machine has {host_memory() / 1e9:,.1f}. "
            "Collect fewer names, positions or prompts at a time."
        )
    return {name: np.full(shape, np.nan, np.float32) for name, shape in shapes.items()}


def _spans(batch: Batch, on_source: bool, wanted: Sequence[range]) -> list[range]:
    """The rows that hold those tokens of each of a batch's prompts."""
    every = (batch.source if batch.source and on_source else batch).rows.spans
    return [span[own.start : own.stop] for span, own in zip(every, wanted, strict=True)]


def _read(
    read: Reader, part: Part, spans: Sequence[range], logs: bool
) -> Iterable[NDArray[np.float32]]:
    if (axis := part.axes[-1]) in SEQUENCE_AXES:
        boxes = [{"token": slice(span.start, span.stop)} for span in spans]
        keys = [read.rows.seen(axis, None, box["token"]) for box in boxes]
        return (read.fetch(part.name, b | {axis: k}) for b, k in zip(boxes, keys, strict=True))
    rows = np.concatenate(spans)
    if logs:
        values = log_probabilities(read, {"token": slice(None)})
    elif read.sizes["token"] == len(rows):  # It has no others.
        values = read.fetch(part.name, {})
    else:
        with read.device.computing():
            values = read.device.to_host(read(part.name, {})[read.xp.asarray(rows)])
    return np.split(values, np.cumsum(list(map(len, spans)))[:-1])
