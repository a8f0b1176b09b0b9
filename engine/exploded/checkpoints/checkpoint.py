"""Which of a checkpoint's tensors each of a graph's weights is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from exploded.basics.errors import Error
from exploded.checkpoints import misfits
from exploded.checkpoints.keys import plain_keys
from exploded.checkpoints.tensors import NUMBER_TYPES, Tensor
from exploded.devices import Array
from exploded.devices.stored import Shelf
from exploded.families import Config, Family, Stored, is_base_model, without_head
from exploded.graph.parts import Graph
from exploded.graph.spec import Spec


@dataclass(frozen=True)
class Share:
    """Where a weight lies: in one tensor, or in one for each expert."""

    tensors: tuple[Tensor, ...]
    stored: Stored
    outputs: slice  # Of the tensor's, or of each head's.

    def array(self, shape: tuple[int, ...]) -> Array:
        """With its outputs first. Nothing is read yet."""
        if "{e}" in self.stored.module:
            return Shelf(tuple(tensor.stored() for tensor in self.tensors))
        array = self.tensors[0].stored()
        if self.stored.by_head:
            array = array.reshape(shape[0], -1, *array.shape[1:])
        elif self.stored.transposed:
            array = array.T
        stacked = self.stored.by_head or array.ndim == 3
        return array[:, self.outputs] if stacked else array[self.outputs]


class Checkpoint:
    def __init__(self, tensors: Iterable[Tensor], family: Family, spec: Spec) -> None:
        if not family.tensors:
            raise Error("This model_type has no checkpoints. It can be described, but not run.")
        self.family, self._spec, self._table = family, spec, family.table(spec.task)
        self._tensors: dict[str, Tensor] = {}
        tensors = list(tensors)
        keys = plain_keys([tensor.key for tensor in tensors], family)
        for tensor in tensors:
            first = self._tensors.setdefault(keys[tensor.key], tensor)
            if first is not tensor and len(tensor.shape) == 2 and not first.equals(tensor):
                raise Error(
                    f"The checkpoint's {first.key} and {tensor.key} differ, though they are one "
                    "tensor of the model. Remove the one that is wrong."
                )
        self._embedding, self._unembedding = self._key("embed.weight"), self._key("logits.weight")
        has_layer = spec.task == "masked_token" and self._key("head.pre.weight") in self._tensors
        wanted = None if spec.task == "none" or has_layer else self._unembedding
        misfits.check_kind(self._tensors.keys(), wanted)

    @property
    def kinds(self) -> set[np.dtype[Any]]:
        """The types of its matrices."""
        kinds = {each.number_type for each in self._tensors.values() if len(each.shape) > 1}
        return {np.dtype(NUMBER_TYPES[kind]) for kind in kinds & NUMBER_TYPES.keys()}

    def settled(self, config: Config) -> Spec:
        """What the config leaves open, or says wrongly."""
        spec = self._spec
        first, second = self._tensors.get(self._embedding), self._tensors.get(self._unembedding)
        if spec.task == "masked_token" and self._key("head.pre.weight") not in self._tensors:
            return without_head(spec)
        if not (spec.tied or second) and is_base_model(config):
            return without_head(spec)
        if spec.tied and first and second:  # As in transformers, two different tables stay two.
            return replace(spec, tied=first.equals(second))
        return spec

    def shares(self, graph: Graph) -> dict[str, Share]:
        """By the weight's name. A bias that is left out is zero."""
        keys = {name: self._key(name, _of_experts(name, graph)) for name in graph.weights}
        tables = self._tensors.keys() & {self._embedding, self._unembedding}
        if "logits.weight" not in keys and len(tables) == 1 and self._spec.tied:
            keys["embed.weight"] = tables.pop()  # A tied table is stored under either name.
        if self.family.biases_optional:
            stored = {_split(name)[1:] for name, key in keys.items() if key in self._tensors}
            keys = {
                name: key
                for name, key in keys.items()
                if not name.endswith(".bias") or _split(name)[1:] in stored
            }
        together: dict[str, list[str]] = {}
        for name, key in keys.items():
            together.setdefault(key, []).append(name)
        experts = range(graph.sizes.get("expert", 1))
        each = {key: list(dict.fromkeys(key.format(e=e) for e in experts)) for key in together}
        self._check_keys({one for several in each.values() for one in several})
        found: dict[str, Share] = {}
        for key, names in together.items():
            found |= self._divided([self._tensors[one] for one in each[key]], names, graph)
        return found

    def _divided(self, tensors: list[Tensor], names: list[str], graph: Graph) -> dict[str, Share]:
        """Weights that are stored as one, each with its outputs."""
        stored = self._place(names[0], _of_experts(names[0], graph))
        shapes = [_as_matrices(name, graph) for name in names]
        axis = int(len(shapes[0]) == 3)
        expected = [*shapes[0][:axis], sum(each[axis] for each in shapes), *shapes[0][axis + 1 :]]
        expected = expected[::-1] if stored.transposed else expected["{e}" in stored.module :]
        for tensor in tensors:
            if tensor.shape != tuple(expected):
                raise misfits.misshapen(tensor.key, tensor.shape, tuple(expected))
        shares, start = {}, 0
        for name, shape in zip(names, shapes, strict=True):
            count = shape[axis] // (graph.sizes["head"] if stored.by_head else 1)
            shares[name] = Share(tuple(tensors), stored, slice(start, start := start + count))
        return shares

    def _check_keys(self, wanted: set[str]) -> None:
        if lacked := sorted(wanted - self._tensors.keys()):
            raise misfits.missing(lacked, wanted, self._tensors.keys(), self._unembedding)
        # A task's own head may be left over, but a block's tensor would have changed the result.
        blocks = tuple(module.partition("{n}")[0] for module in self.family.block_modules())
        if left := sorted(
            key
            for key in self._tensors.keys() - wanted
            if key.startswith(blocks) and not key.endswith(self.family.buffers)
        ):
            raise misfits.extra(left[0])

    def _place(self, name: str, of_experts: bool) -> Stored:
        """The first place that has this weight, or else the usual one."""
        block, part, kind = _split(name)
        places = self._table[f"experts.{part}" if of_experts else part].places()
        here = (p for p in places if f"{p.module.format(n=block, e=0)}.{kind}" in self._tensors)
        return next(here, places[0])

    def _key(self, name: str, of_experts: bool = False) -> str:
        block, _, kind = _split(name)
        return f"{self._place(name, of_experts).module.format(n=block, e='{e}')}.{kind}"


def _of_experts(name: str, graph: Graph) -> bool:
    """Whether it has a matrix for each. A family's table then has `experts.` before its part."""
    return graph.axes[name][0] == "expert" and len(graph.axes[name]) == 3


def _as_matrices(name: str, graph: Graph) -> tuple[int, ...]:
    """A weight's experts, if it has matrices for each; its outputs; and any inputs."""
    shape, axes = graph.shape(name), graph.axes[name]
    if _of_experts(name, graph):
        return shape
    if len(shape) > 1 and axes[1] == "head_channel":
        shape = (shape[0] * shape[1], *shape[2:])
    return (shape[0], prod(shape[1:])) if shape[1:] else shape


def _split(name: str) -> tuple[str | None, str, str]:
    """`encoder.blocks.3.attn.q.bias` as `3`, `encoder.attn.q` and `bias`."""
    match = re.fullmatch(r"((?:en|de)coder\.)?(?:blocks\.(\d+)\.)?(.+)\.(weight|bias)", name)
    assert match
    return match[2], (match[1] or "") + match[3], match[4]
