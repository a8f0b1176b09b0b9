"""Which of a checkpoint's tensors each of a graph's weights is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from math import prod

from exploded.basics.errors import Error
from exploded.checkpoints import misfits
from exploded.checkpoints.keys import plain_keys
from exploded.checkpoints.tensors import Tensor
from exploded.devices import Array
from exploded.families import Family
from exploded.graph.parts import Graph
from exploded.graph.spec import Spec


class Checkpoint:
    def __init__(self, tensors: Iterable[Tensor], family: Family) -> None:
        if not family.tensors:
            raise Error("This model_type has no checkpoints. It can be described, but not run.")
        self.family = family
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
        misfits.check_kind(self._tensors.keys(), self._unembedding)

    def settled(self, spec: Spec) -> Spec:
        """As in transformers, tied tables that are stored as two different ones are not tied."""
        first, second = self._tensors.get(self._embedding), self._tensors.get(self._unembedding)
        if spec.tied and first and second:
            return replace(spec, tied=first.equals(second))
        return spec

    def tensors(self, graph: Graph) -> dict[str, Tensor]:
        """The one that holds each weight, by the weight's name. A bias that is left out is zero."""
        keys = {name: self._key(name) for name in graph.weights}
        tables = self._tensors.keys() & {self._embedding, self._unembedding}
        if "logits.weight" not in keys and len(tables) == 1:
            keys["embed.weight"] = tables.pop()  # A tied table is stored under either name.
        if self.family.biases_optional:
            stored = {_split(name)[1:] for name, key in keys.items() if key in self._tensors}
            keys = {
                name: key
                for name, key in keys.items()
                if not name.endswith(".bias") or _split(name)[1:] in stored
            }
        self._check_keys(set(keys.values()))
        for name, key in keys.items():
            tensor, expected = self._tensors[key], self._stored_shape(name, graph)
            if tensor.shape != expected:
                raise misfits.misshapen(tensor.key, tensor.shape, expected)
        return {name: self._tensors[key] for name, key in keys.items()}

    def _check_keys(self, wanted: set[str]) -> None:
        if lacked := sorted(wanted - self._tensors.keys()):
            raise misfits.missing(lacked, wanted, self._tensors.keys(), self._unembedding)
        # A task's own head may be left over, but a block's tensor would have changed the result.
        modules = [stored.module for stored in self.family.tensors.values()]
        blocks = tuple(module.partition("{n}")[0] for module in modules if "{n}" in module)
        if left := sorted(
            key
            for key in self._tensors.keys() - wanted
            if key.startswith(blocks) and not key.endswith(self.family.buffers)
        ):
            raise misfits.extra(left[0])

    def arranged(self, tensor: Array, name: str, graph: Graph) -> Array:
        """This weight's share of a tensor, with its outputs first."""
        stored = self.family.tensors[_split(name)[1]]
        outputs, *inputs = _as_matrix(name, graph)
        if stored.by_head:
            return tensor.reshape(graph.sizes["head"], 3, -1, *inputs)[:, stored.third]
        start = (stored.third or 0) * outputs
        return (tensor.T if stored.transposed else tensor)[start : start + outputs]

    def _stored_shape(self, name: str, graph: Graph) -> tuple[int, ...]:
        stored = self.family.tensors[_split(name)[1]]
        outputs, *inputs = _as_matrix(name, graph)
        shape = (outputs if stored.third is None else 3 * outputs, *inputs)
        return shape[::-1] if stored.transposed else shape

    def _key(self, name: str) -> str:
        block, part, kind = _split(name)
        return f"{self.family.tensors[part].module.format(n=block)}.{kind}"


def _as_matrix(name: str, graph: Graph) -> tuple[int, ...]:
    """A weight's outputs and, unless it is a vector, its inputs."""
    shape = graph.shape(name)
    if len(shape) > 1 and graph.axes[name][1] == "head_channel":
        shape = (shape[0] * shape[1], *shape[2:])
    return (shape[0], prod(shape[1:])) if shape[1:] else shape


def _split(name: str) -> tuple[str | None, str, str]:
    """`encoder.blocks.3.attn.q.bias` as `3`, `encoder.attn.q` and `bias`."""
    match = re.fullmatch(r"((?:en|de)coder\.)?(?:blocks\.(\d+)\.)?(.+)\.(weight|bias)", name)
    assert match
    return match[2], (match[1] or "") + match[3], match[4]
