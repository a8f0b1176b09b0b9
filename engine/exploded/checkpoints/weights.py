"""From a checkpoint's tensors to a graph's weights."""

import re
from collections.abc import Iterable
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # Importing it teaches NumPy bfloat16.
import numpy as np
from safetensors import SafetensorError, safe_open

from exploded.devices import Device
from exploded.errors import Error
from exploded.families import Family
from exploded.graph import Array, Graph
from exploded.spec import Spec

NUMBER_TYPES = ("F32", "F16", "BF16", "F64")


class Checkpoint:
    def __init__(self, files: Iterable[Path], family: Family) -> None:
        self.family = family
        self._places: dict[str, tuple[Any, str]] = {}  # By key, without the family's prefix.
        for file in files:
            try:
                # Read, and not mapped: the file's pages would count beside their float32 copies.
                handle: Any = safe_open(file, "numpy", backend="pread")
            except (SafetensorError, OSError) as error:
                raise Error(
                    f"{file.name} is not a whole safetensors file ({error}). Get it again."
                ) from None
            for key in handle.keys():  # noqa: SIM118  # A handle is not a dict.
                self._places[key.removeprefix(family.prefix)] = (handle, key)
        self._embedding, self._unembedding = self._key("embed.weight"), self._key("logits.weight")

    def settled(self, spec: Spec) -> Spec:
        """As in transformers, tied tables that are stored as two different ones are not tied."""
        tables = (self._embedding, self._unembedding)
        if spec.tied and all(key in self._places for key in tables):
            return replace(spec, tied=np.array_equal(*map(self._tensor, tables)))
        return spec

    def weights(self, graph: Graph, device: Device) -> dict[str, Array]:
        keys = {name: self._key(name) for name in graph.weights}
        if "logits.weight" not in keys and self._embedding not in self._places:
            keys["embed.weight"] = self._unembedding  # A tied table is stored under either name.
        self._check_keys(set(keys.values()))
        weights, last = {}, None
        for name, key in sorted(keys.items(), key=lambda pair: pair[1]):
            if key != last:
                tensor, last = self._tensor(key), key
            weights[name] = device.put(self._arranged(tensor, key, name, graph))
            weights[name] = weights[name].reshape(graph.shape(name))
        return {name: weights[name] for name in keys}

    def _check_keys(self, wanted: set[str]) -> None:
        if missing := sorted(wanted - self._places.keys()):
            raise Error(
                f"The checkpoint lacks the tensor {missing[0]} ({len(missing)} missing in all). "
                "Check that config.json belongs to these weights."
            )
        # A task's own head may be left over, but a block's tensor would have changed the result.
        unused = self._places.keys() - wanted
        if left := sorted(
            key
            for key in unused
            if re.match(r"\w+\.\d+\.", key) and not key.endswith(self.family.buffers)
        ):
            raise Error(
                f"The checkpoint has the tensor {left[0]}, for which config.json has no place. "
                "Check that config.json belongs to these weights."
            )

    def _arranged(self, tensor: Array, key: str, name: str, graph: Graph) -> Array:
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
                "Check that config.json belongs to these weights."
            )
        start = (stored.third or 0) * outputs
        return (tensor.T if stored.transposed else tensor)[start : start + outputs]

    def _tensor(self, key: str) -> Array:
        handle, full_key = self._places[key]
        if (number_type := handle.get_slice(full_key).get_dtype()) not in NUMBER_TYPES:
            raise Error(
                f"The tensor {key} holds {number_type} numbers. Use unquantised weights: "
                "float32, float16 or bfloat16."
            )
        return handle.get_tensor(full_key)

    def _key(self, name: str) -> str:
        block, part, kind = _split(name)
        return f"{self.family.tensors[part].module.format(n=block)}.{kind}"


def _split(name: str) -> tuple[str | None, str, str]:
    """`blocks.3.attn.q.bias` as `3`, `attn.q` and `bias`."""
    match = re.fullmatch(r"(?:blocks\.(\d+)\.)?(.+)\.(weight|bias)", name)
    assert match
    return match[1], match[2], match[3]
