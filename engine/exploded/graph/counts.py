"""What a model costs, summed from its graph with no weights loaded."""

from dataclasses import dataclass
from math import prod

import numpy as np

from exploded.graph.parts import Graph, Part

NUMBER_TYPE = np.dtype(np.float32)


@dataclass(frozen=True)
class Counts:
    """FLOPs are those of the matrix products, at two for each multiply-add.

    A token that attends to n tokens costs `flops_per_token + n * flops_per_context_token`.
    In an encoder-decoder, a block and a token are the decoder's, unless the name says otherwise.
    """

    parameters: int
    block_parameters: int
    encoder_block_parameters: int
    attention_parameters: int  # Of one block, without the norms on the stream.
    cross_attention_parameters: int
    mlp_parameters: int
    mlp_share: float  # Of a block's parameters.
    flops_per_token: int
    flops_per_context_token: int
    flops_per_source_token: int  # The encoder, less its attention, and the keys and values of it.
    number_type: str  # Of the two sizes below.
    weight_bytes: int
    kv_cache_bytes_per_token: int


def count(graph: Graph) -> Counts:
    def under(prefix: str) -> int:
        return sum(prod(graph.shape(name)) for name in graph.weights if name.startswith(prefix))

    def cost(on_source: bool, axis: str | None) -> int:
        """Of the products that run along this axis of keys, or along none."""
        return sum(
            flops(graph, part)
            for part in graph.parts.values()
            if part.on_source == on_source
            and (axis in (*part.axes, *part.op.sums_over) if axis else not graph.spans_keys(part))
        )

    block = graph.stack()[0].name
    cached = sum(prod(graph.shape(name)) for name in graph.kv_cache)
    return Counts(
        parameters=under(""),
        block_parameters=under(f"{block}."),
        encoder_block_parameters=under("encoder.blocks.0."),
        attention_parameters=under(f"{block}.attn"),
        cross_attention_parameters=under(f"{block}.cross_attn"),
        mlp_parameters=under(f"{block}.mlp"),
        mlp_share=under(f"{block}.mlp") / under(f"{block}."),
        flops_per_token=cost(False, None),
        flops_per_context_token=cost(False, "key"),
        flops_per_source_token=cost(True, None),
        number_type=NUMBER_TYPE.name,
        weight_bytes=under("") * NUMBER_TYPE.itemsize,
        kv_cache_bytes_per_token=cached * NUMBER_TYPE.itemsize,
    )


def part_parameters(graph: Graph) -> dict[str, int]:
    """Each weight counts once: for its first user, but the heads' writes only borrow theirs."""
    owners: dict[str, str] = {}
    for part in graph.parts.values():
        for weight in graph.weights_of(part):
            if part.op.kind != "head_write":
                owners.setdefault(weight, part.name)
    parameters = dict.fromkeys(graph.parts, 0)
    for weight, owner in owners.items():
        parameters[owner] += prod(graph.shape(weight))
    return parameters


def flops(graph: Graph, part: Part) -> int:
    """For one token, and one key."""
    if not part.op.sums_over:
        return 0
    return 2 * prod(graph.sizes.get(axis, 1) for axis in (*part.axes, *part.op.sums_over))
