"""What every family is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

from exploded.basics.errors import Error
from exploded.graph.spec import Activation, Spec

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

    def with_defaults(self, **defaults: object) -> "Config":
        """For the keys that are missing. A `null` stays, since it can switch a setting off."""
        return Config({**defaults, **self.values})

    def with_values(self, **values: object) -> "Config":
        return Config({**self.values, **values})

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def size(self, key: str, default: int | None = None, least: int = 1) -> int:
        value = self._get(key, default)
        if type(value) is not int or value < least:
            bound = f"above {least - 1}" if least else "from 0 up"
            raise self._wrong(key, f"a whole number {bound}")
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

    def text(self, key: str, default: str) -> str:
        value = self._get(key, default)
        if not isinstance(value, str):
            raise self._wrong(key, "text")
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
    prefix: str  # What transformers puts before the keys in `tensors`, other than the head's.
    tensors: Mapping[str, Stored]  # By part, less its `blocks.N.`: `attn.q`, `encoder.attn.q`.
    buffers: tuple[str, ...]  # Endings of keys that are not weights.
    # Other endings under which a tensor may be stored, with the ending that `tensors` gives it.
    synonyms: Mapping[str, str] = field(default_factory=dict)
    biases_optional: bool = False  # Its config cannot say that a model was trained without them.


def scorer(evidence: str) -> Error:
    return Error(
        f"This is a classifier or a reward model, since {evidence}. It scores a text, and has no "
        "language-model head to predict tokens with. Use the model that it was tuned from."
    )
