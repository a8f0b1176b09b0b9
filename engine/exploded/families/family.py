"""What every family is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

from exploded.errors import Error
from exploded.spec import Activation, Spec

ACTIVATIONS: dict[str, Activation] = {
    "gelu": "gelu",
    "gelu_python": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
    "silu": "silu",
    "swish": "silu",
}


@dataclass(frozen=True)
class Config:
    """The values of a `config.json`, checked as they are read. A `null` takes the default."""

    values: Mapping[str, Any]

    def size(self, key: str, default: int | None = None) -> int:
        value = self._get(key, default)
        if type(value) is not int or value < 1:
            raise self._wrong(key, "a whole number above 0")
        return value

    def number(self, key: str, default: float | None = None) -> float:
        value = self._get(key, default)
        if type(value) not in (int, float) or not isfinite(value) or value <= 0:
            raise self._wrong(key, "a number above 0")
        return float(value)

    def flag(self, key: str, default: bool) -> bool:
        value = self._get(key, default)
        if not isinstance(value, bool):
            raise self._wrong(key, "true or false")
        return value

    def ids(self, key: str) -> frozenset[int]:
        value = self._get(key, [])
        ids = value if isinstance(value, list) else [value]
        if any(type(id) is not int for id in ids):
            raise self._wrong(key, "a token id, or a list of them")
        return frozenset(ids)

    def section(self, key: str) -> Mapping[str, Any]:
        value = self._get(key, {})
        if not isinstance(value, dict):
            raise self._wrong(key, "an object")
        return value

    def activation(self, key: str, default: str) -> Activation:
        value = self._get(key, default)
        if not isinstance(value, str) or value not in ACTIVATIONS:
            raise self._wrong(key, f"one of those implemented: {', '.join(ACTIVATIONS)}")
        return ACTIVATIONS[value]

    def quotient(self, whole: str, whole_size: int, part: str, part_size: int) -> int:
        if whole_size % part_size:
            raise Error(
                f"In config.json, {whole} ({whole_size}) must be a multiple of "
                f"{part} ({part_size})."
            )
        return whole_size // part_size

    def require(self, key: str, value: object) -> None:
        """For a setting that changes the arithmetic, of which only one value is implemented."""
        if self._get(key, value) != value:
            raise self._wrong(key, f"{value!r}, since nothing else is implemented")

    def refuse(self, key: str, advice: str) -> None:
        if self.values.get(key):
            raise Error(f"config.json sets {key}, which is not implemented. {advice}")

    def _get(self, key: str, default: object) -> Any:
        value = self.values.get(key)
        return default if value is None else value

    def _wrong(self, key: str, expected: str) -> Error:
        found = f"is {self.values[key]!r}" if key in self.values else "is missing"
        return Error(f"In config.json, {key} {found}. It must be {expected}.")


@dataclass(frozen=True)
class Stored:
    """Where a checkpoint keeps a part's `weight` and `bias`. `{n}` is the block's number."""

    module: str
    transposed: bool = False  # Stored (in, out).
    third: int | None = None  # Which third of the outputs, where Q, K and V are stored as one.
    by_head: bool = False  # The thirds are of each head's outputs, and not of them all.


@dataclass(frozen=True)
class Family:
    spec: Callable[[Config], Spec]
    prefix: str  # What a checkpoint's keys may start with.
    tensors: Mapping[str, Stored]  # By part, less its `blocks.N.`: `attn.q`, `encoder.attn.q`.
    buffers: tuple[str, ...]  # Endings of keys that are not weights.
