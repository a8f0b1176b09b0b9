"""What a model costs, summed from its graph with no weights loaded."""

from dataclasses import dataclass
from math import prod

import numpy as np

from exploded.graph import Graph, Part

NUMBER_TYPE = np.dtype(np.float32)


@dataclass(frozen=True)
class Counts:
    """FLOPs are those of the matrix products, at two for each multiply-add.

    A token that attends to n tokens costs `flops_per_token + n * flops_per_context_token`.
    """

    parameters: int
    block_parameters: int
    attention_parameters: int  # Of one block, without its norm.
    mlp_parameters: int
    mlp_share: float  # Of a block's parameters.
    flops_per_token: int
    flops_per_context_token: int
    number_type: str  # Of the two sizes below.
    weight_bytes: int
    kv_cache_bytes_per_token: int


def count(graph: Graph) -> Counts:
    parameters = part_parameters(graph)

    def under(prefix: str) -> int:
        return sum(size for name, size in parameters.items() if name.startswith(prefix))

    parts = graph.parts.values()
    cached = sum(prod(graph.shape(name)) for name in graph.kv_cache)
    return Counts(
        parameters=under(""),
        block_parameters=under("blocks.0."),
        attention_parameters=under("blocks.0.attn"),
        mlp_parameters=under("blocks.0.mlp"),
        mlp_share=under("blocks.0.mlp") / under("blocks.0."),
        flops_per_token=sum(flops(graph, part) for part in parts if not graph.spans_keys(part)),
        flops_per_context_token=sum(flops(graph, part) for part in parts if graph.spans_keys(part)),
        number_type=NUMBER_TYPE.name,
        weight_bytes=under("") * NUMBER_TYPE.itemsize,
        kv_cache_bytes_per_token=cached * NUMBER_TYPE.itemsize,
    )


def part_parameters(graph: Graph) -> dict[str, int]:
    """Each weight counts once: for the part that it is named after, or else its only user."""
    owners: dict[str, str] = {}
    for part in graph.parts.values():
        for weight in graph.weights_of(part):
            if weight not in owners or weight.startswith(f"{part.name}."):
                owners[weight] = part.name
    parameters = dict.fromkeys(graph.parts, 0)
    for weight, owner in owners.items():
        parameters[owner] += prod(graph.shape(weight))
    return parameters


def flops(graph: Graph, part: Part) -> int:
    """For one token, and one key."""
    if not part.op.sums_over:
        return 0
    return 2 * prod(graph.sizes.get(axis, 1) for axis in (*part.axes, *part.op.sums_over))
