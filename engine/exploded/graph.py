"""A model as data: an ordered graph of named parts, each an op over named axes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

from exploded.errors import Error, UnknownName, nearest
from exploded.terms import Look, Point, Working

if TYPE_CHECKING:
    from exploded.evaluation.reader import Reader

Array: TypeAlias = Any  # Of NumPy or of CuPy, whichever holds the weights.
Axes: TypeAlias = tuple[str, ...]
Box: TypeAlias = Mapping[str, slice]  # A range on each axis. An axis left out is taken whole.

# A run stores what is costly to compute. It derives the rest when read, and holds a derived part
# for the length of one block if several parts read it.
Keep: TypeAlias = Literal["stored", "held", "derived"]

SEQUENCE_AXES = ("token", "key")  # Both are as long as the prompt.
INPUTS: Mapping[str, Axes] = dict.fromkeys(("ids", "positions", "branches"), ("token",))


class Op(ABC):
    """A step of arithmetic. Its fields name the parts and weights that it reads."""

    kind: ClassVar[str]

    @abstractmethod
    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        """Compute the box `at`, whose slices all have a start, a stop and a positive step.

        `out` is where the result is headed. Writing it there saves a copy, and is optional.
        """

    @abstractmethod
    def terms(self, look: Look, cell: Point) -> Working:
        """The same arithmetic for one cell, spelled out."""

    @property
    @abstractmethod
    def operands(self) -> tuple[str | None, ...]:
        """The parts, inputs and weights that it reads; `None` for one that this model lacks."""

    @property
    def sums_over(self) -> Axes:
        """The inner axes of its matrix product, if the forward pass pays for one."""
        return ()

    @property
    def looks_back_at(self) -> str | None:
        """The part that it reads at earlier tokens too, which is what a KV cache keeps."""
        return None


@dataclass(frozen=True)
class Part:
    name: str
    op: Op
    axes: Axes
    keep: Keep
    block: int | None
    longhand: Op | None = None  # The same values by way of parts that `op` takes a short cut past.


@dataclass(frozen=True)
class Graph:
    sizes: Mapping[str, int]  # Of every axis but the sequence axes.
    parts: Mapping[str, Part]
    weights: Mapping[str, Axes]
    constants: Mapping[str, tuple[Axes, Array]] = field(default_factory=dict)

    @cached_property
    def axes(self) -> Mapping[str, Axes]:
        """The axes of everything that an op can read."""
        return {
            **INPUTS,
            **self.weights,
            **{name: axes for name, (axes, _) in self.constants.items()},
            **{name: part.axes for name, part in self.parts.items()},
        }

    @cached_property
    def blocks(self) -> tuple[tuple[Part, ...], ...]:
        grouped: dict[int, list[Part]] = {}
        for part in self.parts.values():
            if part.block is not None:
                grouped.setdefault(part.block, []).append(part)
        return tuple(map(tuple, grouped.values()))

    @cached_property
    def streams(self) -> tuple[str, ...]:
        """Each block's output."""
        return tuple(block[-1].name for block in self.blocks)

    @cached_property
    def kv_cache(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts.values() if (name := part.op.looks_back_at))

    @cached_property
    def unembedding(self) -> str:
        return self.weights_of(self.parts["logits"])[0]

    def part(self, name: str) -> Part:
        """By its name here, or by TransformerLens's."""
        if not isinstance(name, str):
            raise Error(f"An intermediate is read by name, as in run['embed'], not by {name!r}.")
        plain = name.replace("hook_", "").replace("attn.attn_scores", "attn.scores")
        if plain not in self.parts:
            raise UnknownName(
                f"This model has no intermediate {name[:200]!r}.{nearest(plain, self.parts)} "
                f"Its blocks run from 0 to {len(self.blocks) - 1}."
            )
        return self.parts[plain]

    def shape(self, name: str, tokens: int = 1) -> tuple[int, ...]:
        return tuple(self.sizes.get(axis, tokens) for axis in self.axes[name])

    def reads(self, part: Part) -> list[str]:
        return [name for name in part.op.operands if name and name in self.parts]

    def weights_of(self, part: Part) -> list[str]:
        return [name for name in part.op.operands if name and name in self.weights]

    def spans_keys(self, part: Part) -> bool:
        """Whether computing all of it at once takes memory quadratic in the prompt."""
        return "key" in part.axes or "key" in part.op.sums_over
