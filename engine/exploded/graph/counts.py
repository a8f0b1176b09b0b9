"""What a model costs, summed from its graph with no weights loaded."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from functools import partial
from math import prod
from typing import Literal

import numpy as np

from exploded.graph.formulas import Formula, named, number, plus, symbol_of, times
from exploded.graph.parts import Graph, Part
from exploded.graph.tally import BLOCKS, Tally, axis_of, owned_weights

NUMBER_TYPE = np.dtype(np.float32)
KEY_ORDER = ("channel", *BLOCKS, "head", "kv_head", "head_channel", "unit", "vocabulary")
# Of the products on the source's tokens or not, and along an axis of keys or none.
FLOPS = [
    ("flops_per_token", "FLOPs per token", False, None),
    ("flops_per_context_token", "Added FLOPs for each token attended to", False, "key"),
    ("flops_per_source_token", "FLOPs per source token, once, less its attention", True, None),
    ("flops_across", "Added FLOPs for each source token attended to", False, "source"),
]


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


@dataclass(frozen=True)
class WorkedCount:
    """A count, as the sum that gives it. Its `key` is its field in `Counts`, if it has one."""

    key: str
    title: str
    unit: Literal["parameters", "bytes", "flops"]
    formula: Formula


@dataclass(frozen=True)
class Size:
    axis: str
    symbol: str
    title: str
    value: int


def count(worked: list[WorkedCount]) -> Counts:
    totals = defaultdict(int, {each.key: each.formula.value for each in worked})
    return Counts(
        **{field.name: totals[field.name] for field in fields(Counts) if field.type is int},
        mlp_share=totals["mlp_parameters"] / totals["block_parameters"],
        number_type=NUMBER_TYPE.name,
    )


def work_out(graph: Graph) -> list[WorkedCount]:
    """Every count that is not 0. Each may use the symbols of those before it."""
    tally = Tally(graph)
    rows = [WorkedCount(key, title, "parameters", own) for key, title, own in tally.parameters()]
    width = named("bytes", NUMBER_TYPE.itemsize)
    weights = times(width, named("parameters", rows[-1].formula.value))
    cache = times(width, tally.over_blocks(lambda costs: tally.size([c.cached for c in costs])))
    rows += [
        WorkedCount("weight_bytes", f"Bytes of weights, as {NUMBER_TYPE.name}", "bytes", weights),
        WorkedCount("kv_cache_bytes_per_token", "Bytes of KV cache per token", "bytes", cache),
    ]
    for key, title, on_source, along in FLOPS:
        products = partial(tally.products, on_source, along)
        total = plus(tally.over_blocks(products), products([*tally.before, *tally.after]))
        rows.append(WorkedCount(key, title, "flops", times(number(2), total)))
    return [row for row in rows if row.formula.value]


def sizes_in(graph: Graph, counts: list[WorkedCount]) -> list[Size]:
    """The key to these counts' formulas. The context is in it though no table has that size."""
    used = {symbol for each in counts for symbol in each.formula.symbols}
    blocks = Counter(axis_of(block.stack) for block in graph.blocks)
    sizes = {**graph.sizes, **blocks}
    return [
        Size(axis, *symbol_of(axis), sizes[axis])
        for axis in dict.fromkeys((*KEY_ORDER, *sizes))
        if symbol_of(axis)[0] in used or (axis == "position" and "vocabulary" in sizes)
    ]


def part_parameters(graph: Graph) -> dict[str, int]:
    owned = owned_weights(graph)
    return {part: sum(prod(graph.shape(name)) for name in owned[part]) for part in owned}


def flops(graph: Graph, part: Part) -> int:
    """For one token, and one key."""
    if not part.op.sums_over:
        return 0
    return 2 * prod(graph.sizes.get(axis, 1) for axis in (*part.axes, *part.op.sums_over))
