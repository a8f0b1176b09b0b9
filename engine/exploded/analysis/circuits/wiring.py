"""Who writes to the residual stream, and who reads it. An edge joins one to a later other."""

from dataclasses import dataclass
from typing import Literal, get_args

from exploded.basics.errors import Error
from exploded.graph.parts import Graph, Junction, Part
from exploded.models.model import Blueprint

Input = Literal["query", "key", "value"]
INPUTS: tuple[Input, ...] = get_args(Input)


@dataclass(frozen=True, repr=False)
class Node:
    """The embedding, a head or an MLP sends. A query, key, value, MLP or the logits receives."""

    kind: Literal["embedding", "head", "mlp", "query", "key", "value", "logits"]
    block: int | None = None
    heads: tuple[int, ...] = ()  # Its own, or with grouped queries, all that share a key or value.

    @property
    def name(self) -> str:
        """Without the input, as in `9.6` or `MLP 3`."""
        if self.heads:
            return f"{self.block}." + "–".join(map(str, sorted({self.heads[0], self.heads[-1]})))
        return f"MLP {self.block}" if self.kind == "mlp" else self.kind

    def __repr__(self) -> str:
        return f"{self.name} {self.kind}" if self.kind in INPUTS else self.name


@dataclass(frozen=True)
class Stage:
    """A sub-layer, as the stream meets it."""

    name: str
    attends: bool
    stream: str  # The one that it reads.
    write: str  # What it adds.
    upstream: int  # How many senders have written to that stream.
    senders: range  # Its own.
    receivers: range


class Wiring:
    """Senders and receivers are numbered in the order of the pass."""

    def __init__(self, model: Blueprint) -> None:
        check_plain_sum(model, "edges")
        graph = self.graph = model.graph
        self.start = graph.parts_of(graph.blocks[0])[0].name
        self.senders, self.receivers = [Node("embedding")], list[Node]()
        self.stages: list[Stage] = []
        upstream: dict[str, int] = {}  # A parallel block's sub-layers read the same stream.
        for name in graph.sublayers("attention", "mlp"):
            stream, write = graph.reads(_meeting(graph, name, "reads"))[0], write_of(graph, name)
            attends = name in graph.attentions
            own = _nodes(graph, name, attends)
            numbers = (
                range(len(all), len(all) + len(new))
                for all, new in zip((self.senders, self.receivers), own, strict=True)
            )
            before = upstream.setdefault(stream, len(self.senders))
            self.stages.append(Stage(name, attends, stream, write, before, *numbers))
            self.senders += own[0]
            self.receivers += own[1]
        self.receivers.append(Node("logits"))

    @property
    def upstream(self) -> list[int]:
        """For each receiver, how many senders it has."""
        return [own.upstream for own in self.stages for _ in own.receivers] + [len(self.senders)]

    def projections(self, stage: Stage) -> list[tuple[Part, range]]:
        """An attention's queries, keys and values, each with its receivers: one for each head."""
        found, first = [], stage.receivers.start
        for role in INPUTS:
            part = self.graph.within(stage.name, role)
            found.append((part, range(first, first := first + self.graph.sizes[part.axes[1]])))
        return found


def check_plain_sum(model: Blueprint, what: str) -> None:
    if model.spec.encoder_blocks:
        raise Error(
            f"{model.name} has two streams, an encoder's and a decoder's, and {what} are defined "
            "along one. Use a model with one stack, such as GPT-2."
        )
    if "lies_on" in model.graph.junctions.values():
        raise Error(
            f"{model.name} normalises its stream after each addition, so the stream is not a plain "
            f"sum of what was written to it, as {what} need. Use a model whose norms stand beside "
            "the stream, such as GPT-2."
        )


def write_of(graph: Graph, sublayer: str) -> str:
    """The part that a sub-layer adds to the stream."""
    return _meeting(graph, sublayer, "adds").name


def _meeting(graph: Graph, sublayer: str, junction: Junction) -> Part:
    parts = (graph.parts[name] for name, own in graph.junctions.items() if own == junction)
    return next(part for part in parts if part.sublayer_name == sublayer)


def _nodes(graph: Graph, sublayer: str, attends: bool) -> tuple[list[Node], list[Node]]:
    block, heads = graph.output(sublayer).block, tuple(range(graph.sizes["head"]))
    if not attends:
        return [Node("mlp", block)], [Node("mlp", block)]
    group = len(heads) // graph.sizes["kv_head"]
    receivers = [
        Node(role, block, heads[first : first + size])
        for role, size in zip(INPUTS, (1, group, group), strict=True)
        for first in heads[::size]
    ]
    return [Node("head", block, (head,)) for head in heads], receivers
