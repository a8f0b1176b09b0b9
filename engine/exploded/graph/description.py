"""A model's tree, as plain data: all that a drawing or a table needs to know of its design."""

from dataclasses import dataclass

from exploded.graph.counts import flops, part_parameters
from exploded.graph.parts import Graph, Junction, Label, Stack
from exploded.graph.rows import Mask
from exploded.graph.spec import Task


@dataclass(frozen=True)
class WeightDescription:
    name: str
    axes: list[str]
    shape: list[int]


@dataclass(frozen=True)
class PartDescription:
    """A part of a `step` of a `sublayer` of a `block`. Its `stack` has the first two's labels.

    `short` is its name within its block. `junction` is how it meets the residual stream. With
    `on_source`, its `token` and `key` axes run over the encoder's tokens, and a `null` in `shape`
    stands for the number of tokens. A tied weight's `parameters` count for the first part that
    uses it. `flops` are per token, with a context of one token.
    """

    name: str
    short: str
    role: str
    title: str
    stack: Stack | None
    block: int | None
    sublayer: str | None
    step: str
    junction: Junction | None
    op: str
    settings: dict[str, bool | int | float | str]
    on_source: bool
    mask: Mask | None
    reads: list[str]
    weights: list[WeightDescription]
    axes: list[str]
    shape: list[int | None]
    parameters: int
    flops: int


@dataclass(frozen=True)
class StackDescription:
    """A tower of blocks. It `has_source` if it reads another, which `is_source`.

    Its `name` is `null` where it is the only one. The logits' parts are in no stack, and stand on
    the one that `predicts`. Its `task` says what they are of, and any other's is `none`.
    """

    name: Stack | None
    blocks: int
    causal: bool
    predicts: bool
    task: Task
    has_source: bool
    is_source: bool
    sublayers: list[Label]
    steps: list[Label]


def describe_parts(graph: Graph) -> list[PartDescription]:
    parameters = part_parameters(graph)
    return [
        PartDescription(
            name=part.name,
            short=part.label.name,
            role=part.role,
            title=part.label.title,
            stack=part.stack,
            block=part.block,
            sublayer=part.sublayer.name if part.sublayer else None,
            step=part.step.name,
            junction=graph.junctions.get(part.name),
            op=part.op.kind,
            settings=part.op.settings,
            on_source=part.on_source,
            mask=part.op.mask,
            reads=graph.reads(part),
            weights=[
                WeightDescription(name, list(graph.axes[name]), list(graph.shape(name)))
                for name in graph.weights_of(part)
            ],
            axes=list(part.axes),
            shape=[graph.sizes.get(axis) for axis in part.axes],
            parameters=parameters[part.name],
            flops=flops(graph, part),
        )
        for part in graph.parts.values()
    ]


def describe_stacks(graph: Graph, task: Task) -> list[StackDescription]:
    """In the order of the pass."""
    names = list(dict.fromkeys(block.stack for block in graph.blocks))
    stacks = []
    for name in names:
        parts = [part for part in graph.parts.values() if (part.stack or names[-1]) == name]
        predicts = any(part.role == "logits" for part in parts)
        stacks.append(
            StackDescription(
                name=name,
                blocks=len(graph.stack(name)),
                causal=any(part.op.mask for part in parts),
                predicts=predicts,
                task=task if predicts else "none",
                has_source=any("source" in part.axes for part in parts),
                is_source=all(part.on_source for part in parts),
                sublayers=list(dict.fromkeys(part.sublayer for part in parts if part.sublayer)),
                steps=list(dict.fromkeys(part.step for part in parts)),
            )
        )
    return stacks
