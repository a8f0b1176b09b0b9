"""A model as data: an ordered graph of named parts, each an op over named axes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from types import ModuleType
from typing import ClassVar, Literal, Protocol, TypeAlias

from exploded.basics.errors import Error, UnknownName, nearest
from exploded.basics.hints import hint
from exploded.devices import Array, Device
from exploded.graph.rows import Mask, Rows
from exploded.graph.terms import Look, Point, Working

Axes: TypeAlias = tuple[str, ...]
Box: TypeAlias = Mapping[str, slice]  # A range on each axis. An axis left out is taken whole.

# A run stores what is costly to compute. It derives the rest when read, and holds a derived part
# for the length of one block if several parts read it.
Keep: TypeAlias = Literal["stored", "held", "derived"]

Stack: TypeAlias = Literal["encoder", "decoder"]
Junction: TypeAlias = Literal["carries", "lies_on", "adds", "reads"]

# `token` and `key` run over the part's own sequence. `source` runs over the encoder's.
KEY_AXES = ("key", "source")
SEQUENCE_AXES = ("token", *KEY_AXES)
EVERY_BLOCK = "blocks.*."
LOGPROBS = "logprobs"  # Read as a part is. Nothing depends on it, and it is in no list of them.
INPUTS: Mapping[str, Axes] = {
    **dict.fromkeys(("ids", "positions"), ("token",)),
    "x": ("row", "channel"),  # What a bare block's ids pick from.
}


class Read(Protocol):
    """All that an op knows of a pass."""

    device: Device
    xp: ModuleType
    rows: Rows
    sizes: dict[str, int]  # Of the sequence axes too.
    edited: bool  # Whether any part is.

    def __call__(self, name: str, at: Box) -> Array:
        """The box of a part, an input or a weight. Axes of `at` that it lacks are ignored."""


class Outcome(Protocol):
    """All that a backward rule knows of its op's result, on one box."""

    @property
    def value(self) -> Array:
        """As the op gave it, before any edit."""

    @property
    def grad(self) -> Array:
        """The gradient with respect to that value."""


class Op(ABC):
    """A step of arithmetic. Its fields name the parts and weights that it reads."""

    kind: ClassVar[str]
    mask: Mask | None = None
    masked: ClassVar[float] = 0.0  # Its value for a key that the mask hides.

    @abstractmethod
    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        """Compute the box `at`, whose slices all have a start, a stop and a positive step.

        `out` is where the result is headed. Writing it there saves a copy, and is optional.
        """

    @abstractmethod
    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        """What the box `at` of its result adds to the gradient of its operand `name`.

        `at` has every axis. It takes some tokens and the first so many keys, and is otherwise
        whole, except that it may slice a weight that is being asked about.
        """

    @abstractmethod
    def terms(self, look: Look, cell: Point) -> Working:
        """The same arithmetic for one cell, spelled out."""

    @property
    @abstractmethod
    def operands(self) -> tuple[str | None, ...]:
        """The parts, inputs and weights that it reads; `None` for one that this model lacks."""

    @property
    def settings(self) -> dict[str, float | str | bool]:
        """Its fields that are numbers, flags or words, and no operands."""
        return {
            name: value
            for name, value in vars(self).items()
            if isinstance(value, float | int | str) and value not in self.operands
        }

    @property
    def sums_over(self) -> Axes:
        """The inner axes of its matrix product, if the forward pass pays for one."""
        return ()

    @property
    def looks_across(self) -> str | None:
        """The part that it reads at other tokens too."""
        return None

    @property
    def looks_back_at(self) -> str | None:
        """The part that it reads at earlier tokens too, which is what a KV cache keeps."""
        return self.looks_across if self.mask else None


class OfPosition(Op):
    """An op that reads only positions and constants, and so has nothing to pass a gradient to."""

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        raise TypeError(f"{name} has no gradient.")


@dataclass(frozen=True)
class Unary(Op):
    """An op that reads one part, and no weight."""

    x: str

    @property
    def operands(self) -> tuple[str, ...]:
        return (self.x,)


@dataclass(frozen=True)
class Label:
    """What a sub-layer, a step or a part is. Its name is unique within a block."""

    name: str
    role: str  # The same in every model that has such a thing, whatever its name there.
    title: str


@dataclass(frozen=True)
class Part:
    """A leaf of the model's tree: stack, block, sub-layer, step, part."""

    name: str
    label: Label
    op: Op
    axes: Axes
    keep: Keep
    stack: Stack | None  # In an encoder-decoder.
    block: int | None  # Counted within its stack.
    sublayer: Label | None  # With its norms, and the stream after it.
    step: Label  # Parts that are one idea, as a norm's three are.
    on_source: bool  # It has a row for each token of the source, as cross-attention's keys do too.
    # The same values, by way of parts that `op` takes a short cut past.
    without_shortcut: Op | None = None

    @property
    def role(self) -> str:
        return self.label.role

    @property
    def sublayer_name(self) -> str:
        """Such as `blocks.3.attn`. Empty, for a part that is in none."""
        return full_name(self.stack, self.block, self.sublayer.name) if self.sublayer else ""


@dataclass(frozen=True)
class Block:
    name: str  # Such as `blocks.3` or `decoder.blocks.3`.
    stack: Stack | None
    number: int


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
            LOGPROBS: ("token", self.answer_axis),
        }

    @cached_property
    def shape_key(self) -> str:
        """The same for all models whose intermediates have the same names and shapes."""
        shapes = [(name, part.axes, self.shape(name)) for name, part in self.parts.items()]
        return sha256(repr(shapes).encode()).hexdigest()[:16]

    @property
    def answer_axis(self) -> str:
        """What there is a logit for."""
        return "label" if "label" in self.sizes else "vocabulary"

    @property
    def is_contest(self) -> bool:
        """Whether the answers share one probability, so that only their logits' gaps count."""
        return "probs" in self.parts and self.parts["probs"].op.kind == "softmax"

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """In the order of the pass: an encoder's come first."""
        places = dict.fromkeys((part.stack, part.block) for part in self.parts.values())
        return tuple(Block(full_name(stack, n), stack, n) for stack, n in places if n is not None)

    def stack(self, stack: Stack | None = None) -> list[Block]:
        """One stack's blocks. By default, those that lead to the logits."""
        found = [block for block in self.blocks if block.stack == (stack or self.blocks[-1].stack)]
        if not found:
            raise Error(f"This model has no separate {stack}. Leave the stack out.")
        return found

    def parts_of(self, block: Block) -> list[Part]:
        place = block.stack, block.number
        return [part for part in self.parts.values() if (part.stack, part.block) == place]

    @cached_property
    def streams(self) -> tuple[str, ...]:
        """The output of each block that leads to the logits."""
        last = {(part.stack, part.block): name for name, part in self.parts.items()}
        return tuple(last[block.stack, block.number] for block in self.stack())

    @cached_property
    def after_blocks(self) -> tuple[str, ...]:
        """The parts that lead from the last block to the answer."""
        names = tuple(self.parts)
        return names[names.index(self.streams[-1]) + 1 :]

    @cached_property
    def attentions(self) -> tuple[str, ...]:
        return self.sublayers("attention", "cross_attention")

    def sublayers(self, *roles: str) -> tuple[str, ...]:
        """Such as `blocks.3.attn` or `decoder.blocks.3.cross_attn`, in the order of the pass."""
        firsts = {name: parts[0].sublayer for name, parts in self._sublayers.items()}
        return tuple(name for name, label in firsts.items() if label and label.role in roles)

    def within(self, sublayer: str, *roles: str) -> Part:
        """A sub-layer's first part with one of these roles."""
        for part in self._sublayers[sublayer]:
            if part.role in roles:
                return part
        raise Error(f"{sublayer} has no part with the role {roles[0]}, which this analysis reads.")

    def output(self, sublayer: str) -> Part:
        """The product with which a sub-layer writes to the stream."""
        return self.within(sublayer, "output_projection", "down_projection", "expert_sum")

    def output_weight(self, sublayer: str) -> str:
        """In a mixture, it has a matrix for each expert."""
        product = self.within(sublayer, "output_projection", "down_projection", "expert_output")
        return self.weights_of(product)[0]

    @cached_property
    def _sublayers(self) -> Mapping[str, list[Part]]:
        found: dict[str, list[Part]] = {}
        for part in self.parts.values():
            if part.sublayer:
                found.setdefault(part.sublayer_name, []).append(part)
        return found

    @cached_property
    def junctions(self) -> Mapping[str, Junction]:
        """How parts meet the residual stream. Most do not."""
        stream = {name: part for name, part in self.parts.items() if part.step.role == "stream"}
        found: dict[str, Junction] = {}
        for name, part in self.parts.items():
            reads = self.reads(part)
            if name in stream:
                found |= {x: "adds" for x in reads if found.get(x) in (None, "reads")}
                found[name] = "carries"
            elif part.step.role == "sum_norm":
                found[name] = "lies_on"
            elif any(x in stream and part.stack in (None, stream[x].stack) for x in reads):
                found[name] = "reads"
        return found

    def sublayer(self, which: int | str, kind: Literal["attn", "mlp"]) -> str:
        """By its name, or by the number of its block."""
        if not isinstance(which, str):
            blocks = self.stack()
            if which not in range(-len(blocks), len(blocks)):
                raise Error(f"There is no block {which!r}. They run from 0 to {len(blocks) - 1}.")
            return f"{blocks[int(which)].name}.{kind}"
        names = self.attentions if kind == "attn" else self.sublayers("mlp")
        if which not in names:
            raise UnknownName(
                f"This model has no {which[:200]!r}.{nearest(which, names)} "
                f"Give a block's number, or a name such as {names[-1]!r}."
            )
        return which

    @cached_property
    def kv_cache(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts.values() if (name := part.op.looks_back_at))

    @cached_property
    def readout(self) -> Part:
        """The product with the unembedding."""
        return self.parts.get("logits.uncapped") or self.part("logits")

    @cached_property
    def unembedding(self) -> str:
        return self.weights_of(self.readout)[0]

    def part(self, name: str) -> Part:
        """By its name here, or by TransformerLens's."""
        if not isinstance(name, str):
            raise Error(f"An intermediate is read by name, as in run['embed'], not by {name!r}.")
        plain = own_name(name)
        if plain in ("logits", "probs") and "logits" not in self.parts:
            what = "has no head" if "vocabulary" in self.sizes else "is a block alone"
            raise Error(f"This model {what}, and predicts no token. Read its resid_post.")
        if plain == "probs" and plain not in self.parts:
            raise Error("This model's scores are plain numbers, with no probs. Read its logits.")
        if EVERY_BLOCK in plain:  # In an edit, `:, 6` would be taken for head 6, and mean token 6.
            raise Error(
                f"{name} is a part of every block, which can only be read. Here, name one block, "
                f"as in {self.every(name)[0]!r}, and make one edit or call for each."
            )
        if plain == LOGPROBS:
            raise Error("logprobs can only be read. Here, name logits or probs, which it follows.")
        if plain not in self.parts:
            raise self._unknown(name, self.parts)
        return self.parts[plain]

    def every(self, name: str) -> list[str]:
        """The parts that a name such as `blocks.*.attn.pattern` stands for."""
        starred: dict[str, list[str]] = {}
        for each, part in self.parts.items():
            if part.block is not None:
                name_in_all = full_name(part.stack, None, EVERY_BLOCK + part.label.name)
                starred.setdefault(name_in_all, []).append(each)
        if own_name(name) not in starred:
            raise self._unknown(name, starred)
        return starred[own_name(name)]

    def alike(self, name: str) -> list[str]:
        """The same, where every block has one, of one shape."""
        names = self.every(name)
        blocks = self.stack(self.parts[names[0]].stack)
        if len(names) < len(blocks) or len(set(map(self.shape, names))) > 1:
            raise Error(f"This model's blocks differ in {name}. Name one, as in {names[0]!r}.")
        return names

    def _unknown(self, name: str, names: Collection[str]) -> UnknownName:
        return UnknownName(
            f"This model has no intermediate {name[:200]!r}.{hint(own_name(name), names)} "
            f"Its blocks run from 0 to {len(self.streams) - 1}, and a run lists all of its names."
        )

    def shape(self, name: str, tokens: int = 1, source: int = 1) -> tuple[int, ...]:
        own = source if name in self.parts and self.parts[name].on_source else tokens
        return tuple(self.sizes.get(a, source if a == "source" else own) for a in self.axes[name])

    def reads(self, part: Part) -> list[str]:
        return [name for name in part.op.operands if name and name in self.parts]

    def weights_of(self, part: Part) -> list[str]:
        return [name for name in part.op.operands if name and name in self.weights]

    def spans_keys(self, part: Part) -> bool:
        """Whether computing all of it at once takes memory quadratic in the prompt."""
        return part.axes[-1] in KEY_AXES or part.op.kind == "mix"


def full_name(stack: Stack | None, block: int | None, name: str = "") -> str:
    return ".".join(filter(None, (stack, None if block is None else f"blocks.{block}", name)))


def own_name(name: str) -> str:
    """A name, or a glob, from the way that TransformerLens spells it."""
    return name.replace("hook_", "").replace("attn_scores", "scores")
