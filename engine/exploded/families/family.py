"""What every family is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

from exploded.basics.errors import Error
from exploded.graph.spec import Activation, Spec, Task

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
    file: str = "config.json"  # That messages name.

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
            raise self.wrong(key, f"a whole number {bound}")
        return value

    def number(self, key: str, default: float | None = None) -> float:
        value = self._get(key, default)
        if type(value) not in (int, float) or not isfinite(value) or value <= 0:
            raise self.wrong(key, "a number above 0")
        return float(value)

    def flag(self, key: str, default: bool) -> bool:
        value = self._get(key, default)
        if not isinstance(value, bool):
            raise self.wrong(key, "true or false")
        return value

    def text(self, key: str, default: str) -> str:
        value = self._get(key, default)
        if not isinstance(value, str):
            raise self.wrong(key, "text")
        return value

    def ids(self, key: str) -> frozenset[int]:
        value = self._get(key, [])
        ids = value if isinstance(value, list) else [value]
        if any(type(id) is not int for id in ids):
            raise self.wrong(key, "a token id, or a list of them")
        return frozenset(ids)

    def numbers(self, key: str, count: int) -> tuple[float, ...]:
        values = self._get(key, None)
        if not isinstance(values, list) or len(values) != count:
            raise self.wrong(key, f"a list of {count} numbers")
        return tuple(Config({key: value}).number(key) for value in values)

    def wholes(self, key: str) -> tuple[int, ...]:
        values = self._get(key, [])
        if not isinstance(values, list) or any(type(each) not in (int, bool) for each in values):
            raise self.wrong(key, "a list of whole numbers")
        return tuple(values)

    def section(self, key: str) -> Mapping[str, Any]:
        value = self._get(key, {})
        if not isinstance(value, dict):
            raise self.wrong(key, "an object")
        return value

    def activation(self, key: str, default: str) -> Activation:
        value = self._get(key, default)
        if not isinstance(value, str) or value not in ACTIVATIONS:
            raise self.wrong(key, f"one of those implemented: {', '.join(ACTIVATIONS)}")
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
            raise self.wrong(key, f"{value!r}, since nothing else is implemented")

    def refuse(self, key: str, advice: str) -> None:
        if self.values.get(key):
            raise Error(f"config.json sets {key}, which is not implemented. {advice}")

    def _get(self, key: str, default: object) -> Any:
        value = self.values.get(key)
        return default if value is None else value

    def wrong(self, key: str, expected: str) -> Error:
        found = f"is {self.values[key]!r:.200}" if key in self.values else "is missing"
        return Error(f"In {self.file}, {key:.200} {found}. It must be {expected}.")


@dataclass(frozen=True)
class Stored:
    """Where a checkpoint keeps a part's `weight` and `bias`.

    `{n}` is the block's number, and `{e}` an expert's. Parts with the same module are stored as
    one, with their outputs in the order of the pass.
    """

    module: str
    transposed: bool = False  # Stored (in, out).
    by_head: bool = False  # The parts that are stored as one take turns, head by head.
    otherwise: "Stored | None" = None  # Where other checkpoints keep it.

    def places(self) -> list["Stored"]:
        return [self, *(self.otherwise.places() if self.otherwise else [])]


Table = Mapping[str, Stored]  # By part, less its `blocks.N.`: `attn.q`, `encoder.attn.q`.


@dataclass(frozen=True)
class Head:
    """What a family puts on its last block for one task."""

    tensors: Table
    activation: Activation | None = None  # Of a layer before the logits.
    bias: bool = False


DECODER_HEADS: Mapping[Task, Head] = {"text_label": Head({"logits": Stored("score")})}


@dataclass(frozen=True)
class Family:
    spec: Callable[[Config], Spec]  # As a language model.
    prefix: str  # What transformers puts before the keys in `tensors`, other than the head's.
    tensors: Table
    buffers: tuple[str, ...]  # Endings of keys that are not weights.
    # Other endings under which a tensor may be stored, with the ending that `tensors` gives it.
    synonyms: Mapping[str, str] = field(default_factory=dict)
    biases_optional: bool = False  # Its config cannot say that a model was trained without them.
    classifiers: Mapping[Task, Head] = field(default_factory=lambda: DECODER_HEADS)

    def block_modules(self) -> set[str]:
        places = [place for stored in self.tensors.values() for place in stored.places()]
        return {place.module for place in places if "{n}" in place.module}

    def table(self, task: Task) -> Table:
        head = self.classifiers.get(task)
        return {**self.tensors, **head.tensors} if head else self.tensors
