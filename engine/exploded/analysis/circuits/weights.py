"""Heads as matrices on the residual stream, and how they compose (Elhage et al., 2021).

Whatever a norm does that is the same for every token is folded in: its gain, and LayerNorm's
centring. Its divisor and all biases are left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.circuits.wiring import INPUTS, Input, check_plain_sum, write_of
from exploded.analysis.direct import Vector, carries, through
from exploded.basics.errors import Error
from exploded.graph import ops
from exploded.graph.indexing import index_in
from exploded.graph.parts import Op
from exploded.models.model import CoreModel

Matrices = NDArray[np.float32]
ALL = slice(None)
OTHER: dict[Input, Input] = {"query": "key", "key": "query"}


@dataclass(frozen=True, eq=False)
class Factored:
    """The matrix `left @ right`, whose rank is at most a head's width."""

    left: Matrices  # D,d
    right: Matrices  # d,D

    @property
    def full(self) -> Matrices:
        return self.left @ self.right

    def __repr__(self) -> str:
        return "<Factored: {} × {}, times {} × {}>".format(*self.left.shape, *self.right.shape)


@dataclass(frozen=True)
class Partner:
    """Another head, and the input of the later one at which the two compose."""

    block: int
    head: int
    input: Input
    score: float


class Heads:
    """Some heads of one attention. Each of its matrices is H,d,D."""

    def __init__(self, model: CoreModel, block: int | str, heads: slice = ALL) -> None:
        self.model, self.graph = model, model.graph
        self.name, self.heads = self.graph.sublayer(block, "attn"), heads

    @classmethod
    def one(cls, model: CoreModel, block: int | str, head: int) -> "Heads":
        head = index_in(head, model.spec.heads, "the heads")
        return cls(model, block, slice(head, head + 1))

    def reading(self, role: Input) -> Matrices:
        graph, part = self.graph, self.graph.within(self.name, role)
        matrices = self.model.weights.read(graph.weights_of(part)[0], ())
        if norm := graph.parts.get(f"{part.name}_norm.out"):  # On each query or key.
            matrices = self._through(norm.op, matrices.transpose(2, 0, 1)).transpose(1, 2, 0)
        heads = np.arange(graph.sizes["head"])[self.heads]
        matrices = matrices[heads * len(matrices) // graph.sizes["head"]]
        op = graph.parts[graph.reads(part)[0]].op
        while isinstance(op, ops.Gain | ops.Normalize):
            matrices, op = self._through(op, matrices), graph.parts[op.x].op
        return matrices

    @cached_property
    def writing(self) -> Matrices:
        graph, spec = self.graph, self.model.spec
        weight = self.model.weights.read(graph.output_weight(self.name), (ALL, self.heads))
        matrices, steps = np.ascontiguousarray(weight.transpose(1, 2, 0)), []
        part = graph.parts[write_of(graph, self.name)]
        while carries(part.op):
            steps.append(part.op)
            part = graph.parts[carries(part.op)[0]]
        for op in reversed(steps):
            matrices = self._through(op, matrices)
        if spec.norm == "layer":  # Whatever reads the stream takes its mean away.
            matrices = matrices - matrices.mean(axis=-1, keepdims=True)
        return matrices

    def _through(self, op: Op, matrices: Matrices) -> Matrices:
        return np.asarray(through(self.model, op, cast(Vector, matrices)), np.float32)


def ov(model: CoreModel, block: int | str, head: int) -> Factored:
    own = Heads.one(model, block, head)
    with model.device.computing():
        return Factored(own.reading("value")[0].T, own.writing[0])


def qk(model: CoreModel, block: int | str, head: int) -> Factored:
    own = Heads.one(model, block, head)
    with model.device.computing():
        return Factored(own.reading("query")[0].T, own.reading("key")[0])


class Side:
    """Heads' matrices, as the factor that meets the other head and what the rest does to a norm."""

    def __init__(self, near: Matrices, far: Matrices) -> None:
        self.near, self.gram = near, _gram(far)  # H,d,D and H,d,d
        self.norms = np.sqrt((self.gram * _gram(near)).sum(axis=(1, 2)))


def composition(model: CoreModel, input: Input) -> Matrices:
    """The sender's block and head, by the receiver's. It is 0 unless the receiver is later."""
    check_plain_sum(model, "composition scores")
    if input not in INPUTS:
        raise Error('Heads compose at a "query", a "key" or a "value". Give one of those.')
    shape = model.spec.blocks, model.spec.heads
    scores, senders = np.zeros(shape * 2, np.float32), []
    for block in range(1, shape[0]):
        with model.device.computing():
            senders.append(_sending(Heads(model, block - 1)))
            [receivers] = _receiving(Heads(model, block), (input,))
        for earlier, sender in enumerate(senders):
            with model.device.computing():
                scores[earlier, :, block] = _scores(sender, receivers)
    return scores


def partners(
    model: CoreModel, block: int, head: int, count: int
) -> tuple[list[Partner], list[Partner]]:
    """The earlier heads that one composes with most, and the later ones."""
    check_plain_sum(model, "composition scores")
    own, block = Heads.one(model, block, head), block % model.spec.blocks
    with model.device.computing():
        sending, receiving = _sending(own), _receiving(own)
    scores = np.zeros((model.spec.blocks, model.spec.heads, len(INPUTS)), np.float32)
    for other in range(model.spec.blocks):
        with model.device.computing():
            if other < block:
                sender = _sending(Heads(model, other))
                scores[other] = np.hstack([_scores(sender, each) for each in receiving])
            elif other > block:
                later = _receiving(Heads(model, other))
                scores[other] = np.vstack([_scores(sending, each) for each in later]).T
    return _strongest(scores, block, count)


def every_heads_partners(
    model: CoreModel, count: int
) -> Iterator[tuple[int, int, tuple[list[Partner], list[Partner]]]]:
    """With each one's block and head. It is far quicker than asking of each."""
    scores = np.stack([composition(model, input) for input in INPUTS], axis=-1)
    for block, head in np.ndindex(scores.shape[:2]):
        yield block, head, _strongest(scores[:, :, block, head] + scores[block, head], block, count)


def _strongest(scores: Matrices, block: int, count: int) -> tuple[list[Partner], list[Partner]]:
    """Of one head's scores, which are blocks by heads by inputs: those before it, and after."""
    order = np.unravel_index(np.argsort(-scores, axis=None, kind="stable"), scores.shape)
    places = (place for place in np.transpose(order).tolist() if scores[*place] > 0)
    every = [Partner(b, h, INPUTS[n], float(scores[b, h, n])) for b, h, n in places]
    earlier = [each for each in every if each.block < block]
    return earlier[:count], [each for each in every if each.block > block][:count]


def partners_bytes(model: CoreModel) -> int:
    """What `partners` holds at once: a few copies of one block's matrices."""
    return 4 * 10 * model.spec.heads * model.spec.head_width * model.spec.width


def _sending(heads: Heads) -> Side:
    return Side(heads.writing, heads.reading("value"))


def _receiving(heads: Heads, inputs: tuple[Input, ...] = INPUTS) -> list[Side]:
    read = cache(heads.reading)
    return [
        Side(read(own), heads.writing if own == "value" else read(OTHER[own])) for own in inputs
    ]


def _scores(senders: Side, receivers: Side) -> Matrices:
    """|A B| / (|A| |B|) in the Frobenius norm, with no D,D matrix: senders by receivers."""
    (ours, width, channels), theirs = senders.near.shape, len(receivers.near)
    met = senders.near.reshape(-1, channels) @ receivers.near.reshape(-1, channels).T
    met = np.ascontiguousarray(met.reshape(ours, width, theirs, width).swapaxes(1, 2))
    squares = ((senders.gram[:, None] @ met) * (met @ receivers.gram)).sum(axis=(2, 3))
    norms = np.outer(senders.norms, receivers.norms)
    return np.asarray(np.sqrt(np.maximum(squares, 0)) / np.where(norms > 0, norms, 1))


def _gram(matrices: Matrices) -> Matrices:
    return np.asarray(matrices @ matrices.swapaxes(1, 2))
