"""What transformers computed, as stored for the tests, and how far a value is from it.

The tests import this file, so it needs no torch.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

Array = NDArray[np.float32]

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "engine" / "fixtures"
TOLERANCE = 1e-4
REAL_MODELS = {
    "gpt2": "openai-community/gpt2",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M",
    "t5-small": "google-t5/t5-small",
    "distilbert-sst2": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}
PROMPT = "When Mary and John went to the store, John gave a drink to"
TRANSLATION = "translate English to German: The house is small.", "Das Haus ist klein."


def relative_error(actual: Array, expected: Array) -> float:
    """The norm of the difference over the norm; infinite if the shapes or the masks differ."""
    masked = np.isneginf(expected)
    if not np.array_equal(np.isfinite(actual), ~masked) or not np.isneginf(actual[masked]).all():
        return np.inf
    wanted = expected[~masked].astype(np.float64)
    if not wanted.any():  # A sample of a sparse ReLU's outputs can be all zeros.
        return np.inf if actual[~masked].any() else 0.0
    return float(np.linalg.norm(actual[~masked] - wanted) / np.linalg.norm(wanted))


def sample(values: Array, count: int) -> Array:
    """Every cell, or `count` of them spread by the golden ratio, which favours no row or column."""
    if values.size <= count:
        return values.ravel()
    fractions = np.arange(count) * (np.sqrt(5) - 1) / 2 % 1
    cells: NDArray[np.intp] = (fractions * values.size).astype(np.intp)
    return values.ravel()[cells]


def inputs(ids: list[int], source: list[int]) -> tuple[list[int], list[int] | None]:
    """The prompt and the target that exploded takes for them."""
    return (source, ids) if source else (ids, None)


@dataclass(frozen=True)
class Reference:
    ids: list[int]
    source: list[int]  # An encoder's ids.
    shapes: dict[str, list[int]]
    samples: dict[str, Array]

    @property
    def inputs(self) -> tuple[list[int], list[int] | None]:
        return inputs(self.ids, self.source)

    def error(self, name: str, actual: Array) -> float:
        if list(actual.shape) != self.shapes[name]:
            return np.inf
        return relative_error(sample(actual, self.samples[name].size), self.samples[name])


def path_of(model: str) -> Path:
    return FIXTURES / "references" / f"{model}.safetensors"


def save(
    model: str,
    ids: Sequence[int],
    values: Mapping[str, Array],
    cells: int,
    source: Sequence[int] = (),
) -> None:
    about = {"ids": ids, "shapes": {name: value.shape for name, value in values.items()}}
    about |= {"source": source} if source else {}
    samples = {name: sample(value, cells) for name, value in values.items()}
    path_of(model).parent.mkdir(parents=True, exist_ok=True)
    save_file(samples, path_of(model), metadata={"about": json.dumps(about)})


def load(model: str) -> Reference:
    with safe_open(path_of(model), "numpy") as file:
        about = json.loads(file.metadata()["about"])
    source = about.get("source", [])
    return Reference(about["ids"], source, about["shapes"], load_file(path_of(model)))
