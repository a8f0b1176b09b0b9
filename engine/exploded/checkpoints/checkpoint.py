"""Which of a checkpoint's tensors each of a graph's weights is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from math import prod

from exploded.checkpoints.tensors import Tensor
from exploded.errors import Error
from exploded.families import Family
from exploded.graph import Array, Graph
from exploded.spec import Spec

MISMATCH = "Check that config.json belongs to these weights."


class Checkpoint:
    def __init__(self, tensors: Iterable[Tensor], family: Family) -> None:
        if not family.tensors:
            raise Error("This model_type has no checkpoints. It can be described, but not run.")
        self.family = family
        self._tensors: dict[str, Tensor] = {}
        for tensor in tensors:
            first = self._tensors.setdefault(family.key(tensor.key), tensor)
            if first is not tensor and len(tensor.shape) == 2 and not first.equals(tensor):
                raise Error(
                    f"The checkpoint's {first.key} and {tensor.key} differ, though they are one "
                    "tensor of the model. Remove the one that is wrong."
                )
        self._embedding, self._unembedding = self._key("embed.weight"), self._key("logits.weight")

    def settled(self, spec: Spec) -> Spec:
        """As in transformers, tied tables that are stored as two different ones are not tied."""
        first, second = self._tensors.get(self._embedding), self._tensors.get(self._unembedding)
        if spec.tied and first and second:
            return replace(spec, tied=first.equals(second))
        return spec

    def tensors(self, graph: Graph) -> dict[str, Tensor]:
        """The one that holds each weight, by the weight's name."""
        keys = {name: self._key(name) for name in graph.weights}
        if "logits.weight" not in keys and self._embedding not in self._tensors:
            keys["embed.weight"] = self._unembedding  # A tied table is stored under either name.
        self._check_keys(set(keys.values()))
        return {name: self._tensors[key] for name, key in keys.items()}

    def _check_keys(self, wanted: set[str]) -> None:
        if missing := sorted(wanted - self._tensors.keys()):
            raise Error(
                f"The checkpoint lacks the tensor {missing[0]} ({len(missing)} missing in all). "
                f"{MISMATCH}"
            )
        # A task's own head may be left over, but a block's tensor would have changed the result.
        modules = [stored.module for stored in self.family.tensors.values()]
        blocks = tuple(module.partition("{n}")[0] for module in modules if "{n}" in module)
        if left := sorted(
            key
            for key in self._tensors.keys() - wanted
            if key.startswith(blocks) and not key.endswith(self.family.buffers)
        ):
            raise Error(
                f"The checkpoint has the tensor {left[0]}, for which config.json has no place. "
                f"{MISMATCH}"
            )

    def arranged(self, tensor: Array, key: str, name: str, graph: Graph) -> Array:
        """This weight's share of a tensor, with its outputs first."""
        stored = self.family.tensors[_split(name)[1]]
        shape = graph.shape(name)
        if len(shape) > 1 and graph.axes[name][1] == "head_channel":
            shape = (shape[0] * shape[1], *shape[2:])
        outputs, inputs = shape[0], (prod(shape[1:]),) if shape[1:] else ()
        expected = (outputs if stored.third is None else 3 * outputs, *inputs)
        expected = expected[::-1] if stored.transposed else expected
        if tensor.shape != expected:
            raise Error(
                f"The tensor {key} has shape {tensor.shape}, and config.json implies {expected}. "
                f"{MISMATCH}"
            )
        if stored.by_head:
            return tensor.reshape(graph.sizes["head"], 3, -1, *inputs)[:, stored.third]
        start = (stored.third or 0) * outputs
        return (tensor.T if stored.transposed else tensor)[start : start + outputs]

    def _key(self, name: str) -> str:
        block, part, kind = _split(name)
        return f"{self.family.tensors[part].module.format(n=block)}.{kind}"


def _split(name: str) -> tuple[str | None, str, str]:
    """`encoder.blocks.3.attn.q.bias` as `3`, `encoder.attn.q` and `bias`."""
    match = re.fullmatch(r"((?:en|de)coder\.)?(?:blocks\.(\d+)\.)?(.+)\.(weight|bias)", name)
    assert match
    return match[2], (match[1] or "") + match[3], match[4]
