"""Weights that replace some of a model's own: checking them, and telling the copy apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_128_digest

from exploded.basics.errors import Error
from exploded.basics.hints import hint
from exploded.graph.parts import Graph
from exploded.models.weights import UnknownWeight


@dataclass(frozen=True)
class Changes:
    """How a copy differs from the model that was loaded, which it does not keep alive."""

    name: str  # These three are that model's.
    revision: str
    folder: Path | None
    digests: Mapping[str, bytes] = field(default_factory=dict)  # Of each weight that was replaced.

    def then(self, arrays: Mapping[str, NDArray[np.float32]]) -> "Changes":
        digests = {name: xxh3_128_digest(array.data) for name, array in arrays.items()}
        return replace(self, digests={**self.digests, **digests})

    @property
    def new_revision(self) -> str:
        """The same for the same values, in whatever steps they were put in."""
        return sha256(repr((self.revision, sorted(self.digests.items()))).encode()).hexdigest()[:40]


def checked(graph: Graph, weights: Mapping[str, ArrayLike]) -> dict[str, NDArray[np.float32]]:
    """As float32 copies, so that the caller's later writes do not reach the model."""
    if not isinstance(weights, Mapping):
        raise Error(
            f"`with_weights` takes a dict from names to arrays, not {type(weights).__name__}. "
            "The names are those of model.weights."
        )
    return {name: _array(name, _shape(graph, name), value) for name, value in weights.items()}


def _shape(graph: Graph, name: str) -> tuple[int, ...]:
    if name in graph.weights:
        return graph.shape(name)
    if name == "logits.weight" and "logits" in graph.parts:
        raise UnknownWeight("This model's unembedding is tied: change embed.weight, which is both.")
    raise UnknownWeight(f"This model has no weight {name!r:.200}.{hint(str(name), graph.weights)}")


def _array(name: str, shape: tuple[int, ...], value: ArrayLike) -> NDArray[np.float32]:
    try:
        given = np.asarray(value)
        with np.errstate(over="ignore"):
            array = given.astype(np.float32, order="C", casting="same_kind")
    except (TypeError, ValueError, RuntimeError):
        kind = getattr(value, "dtype", type(value).__name__)
        raise Error(f"{name} must be a NumPy array of real numbers, not {kind}.") from None
    if array.shape != shape:
        advice = "Transpose it" if array.shape == shape[::-1] else "Start from model.weights[name]"
        raise Error(
            f"{name} has shape {shape}, with its output axes first, and what is put in it has "
            f"{array.shape}. {advice}."
        )
    if not np.isfinite(array).all():
        raise Error(f"The new {name} holds NaN, or a number too large for float32. Check it.")
    return array
