"""Directions in the stream, read as tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from exploded.analysis import direct, experts
from exploded.analysis.sampling import likeliest
from exploded.basics.errors import Error
from exploded.devices import Array
from exploded.graph.indexing import index_in
from exploded.models.model import CoreModel

_LENGTHS: WeakKeyDictionary[CoreModel, NDArray[np.float32]] = WeakKeyDictionary()
_TEXTS: WeakKeyDictionary[CoreModel, list[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Scored:
    id: int
    text: str
    score: float


def neighbours(model: CoreModel, id: int, count: int = 10) -> list[Scored]:
    """The other tokens whose rows of the embedding table are nearest, by cosine."""
    id = index_in(id, model.spec.vocabulary, "the vocabulary")
    if model.spec.bare:
        model.graph.part("logits")  # Refuses it, for it has no vocabulary.
    with model.device.computing():
        row = model.device.to_host(model.forward.weights["embed.weight"][id : id + 1])
        [scores] = cosines(model, row)
    scores[id] = -np.inf
    return _ranked(model.tokenizer.text, scores, min(count, len(scores) - 1))


def cosines(model: CoreModel, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of each vector, with each row of the embedding table."""
    device, table = model.device, model.forward.weights["embed.weight"]
    with device.computing():
        if model not in _LENGTHS:
            squares = device.matmul(table[:, None], table[:, :, None])
            _LENGTHS[model] = np.sqrt(device.to_host(squares).ravel())
        lengths = _LENGTHS[model] * np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(np.nan_to_num(_products(model, device.put(vectors), table) / lengths))


def promoted(
    model: CoreModel, block: int | str, unit: int, count: int = 10, expert: int | None = None
) -> tuple[list[Scored], ...]:
    """The tokens whose logits an MLP unit raises most, and those that it lowers most.

    A score is the direct change in the logit, less the vocabulary's mean change, for an activation
    of 1 and before the norms' divisors. In a mixture, the unit is `expert`'s, at a weight of 1.
    """
    return promoted_by(model, block, [(expert, unit)], count)[0]


def promoted_by(
    model: CoreModel,
    block: int | str,
    units: Sequence[tuple[int | None, int]],
    count: int = 10,
) -> list[tuple[list[Scored], ...]]:
    """The same for several units, each after its expert, in one pass over the unembedding."""
    graph, name = model.graph, model.graph.sublayer(block, "mlp")
    writes = [experts.unit_write(model, name, expert, unit) for expert, unit in units]
    directions = direct.arriving(model, graph.output(name).name, np.array(writes, np.float64))
    if model.spec.head_activation:
        raise Error(
            "This model's head has a curve in it, so what a unit promotes depends on the prompt. "
            "Split a run's logit by unit instead."
        )
    if directions is None:
        raise Error("An encoder's unit reaches the logits only by way of cross-attention.")
    with model.device.computing():
        table = model.forward.weights[model.graph.unembedding]
        scores = _products(model, model.device.put(directions), table)
    offset = scores.mean(axis=-1, keepdims=True) if model.graph.is_contest else 0
    scores, text = np.nan_to_num(scores - offset), model.answer_text
    return [(_ranked(text, own, count), _ranked(text, own, count, sign=-1)) for own in scores]


def search(model: CoreModel, text: str, logits: NDArray[np.float32], count: int) -> list[int]:
    """Tokens that contain `text` in any case: whole matches first, and then the likeliest."""
    if model not in _TEXTS:
        _TEXTS[model] = [model.answer_text(id).lower() for id in range(model.answers)]
    texts, wanted = _TEXTS[model], text.lower()
    found = [id for id, own in enumerate(texts) if wanted in own]
    found.sort(key=lambda id: (wanted not in (texts[id], texts[id].strip()), -logits[id]))
    return found[:count]


def _products(model: CoreModel, rows: Array, table: Array) -> NDArray[np.float32]:
    return np.asarray(model.device.to_host(model.device.matmul(rows, table.T)))


def _ranked(
    text: Callable[[int], str], scores: NDArray[np.float32], count: int, sign: int = 1
) -> list[Scored]:
    ids = likeliest(sign * scores, count).tolist()
    return [Scored(id, text(id), float(scores[id])) for id in ids]
