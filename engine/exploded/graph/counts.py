"""What a model costs, summed from its graph with no weights loaded."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from functools import partial
from math import prod
from typing import Literal

from exploded.basics.errors import Error
from exploded.graph.formulas import (
    Formula,
    named,
    number,
    plus,
    sized,
    symbol_of,
    symbols_in,
    times,
)
from exploded.graph.indexing import check_whole
from exploded.graph.parts import Graph, Part
from exploded.graph.tally import BLOCKS, Tally, axis_of, owned_weights

NumberType = Literal["float32", "bfloat16", "float16", "float8", "int8"]
BYTES: dict[NumberType, int] = {"float32": 4, "bfloat16": 2, "float16": 2, "float8": 1, "int8": 1}
MOST_TOKENS, MOST_TEXTS = 2**25, 2**16
KEY_ORDER = ("channel", *BLOCKS, "head", "kv_head", "head_channel", "unit", "vocabulary")
# Of the products on the source's tokens or not, and along an axis of keys or none.
FLOPS = [
    ("flops_per_token", "FLOPs per token", False, None),
    ("flops_per_context_token", "Added FLOPs for each token attended to", False, "key"),
    ("flops_per_source_token", "FLOPs per source token, once, less its attention", True, None),
    ("flops_across", "Added FLOPs for each source token attended to", False, "source"),
]


@dataclass(frozen=True)
class Counting:
    """What sizes in bytes are counted for. It changes nothing of how a model runs."""

    number_type: NumberType = "float32"
    context_length: int | None = None  # The model's own context, if left out.
    batch_size: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.number_type, str) or self.number_type not in BYTES:
            raise Error(
                f"The number type is {self.number_type!r:.40}. Give one of {', '.join(BYTES)}."
            )
        length = 1 if self.context_length is None else self.context_length
        for words, size, most in (
            ("The context length", length, MOST_TOKENS),
            ("The batch size", self.batch_size, MOST_TEXTS),
        ):
            check_whole(words, size, 1)
            if size > most:
                raise Error(f"{words} is {f'{size:,}':.40}. It must be from 1 to {most:,}.")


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
    number_type: str  # Of the sizes in bytes.
    weight_bytes: int
    kv_cache_bytes_per_token: int
    kv_cache_bytes: int  # Of `batch_size` texts of `context_length` tokens, less what windows drop.
    context_length: int
    batch_size: int
    active_parameters: int  # All but those of the experts that a token is not sent to.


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


def count(worked: list[WorkedCount], counting: Counting) -> Counts:
    totals = defaultdict(int, {each.key: each.formula.value for each in worked})
    totals.setdefault("active_parameters", totals["parameters"])
    totals |= {"context_length": counting.context_length or 0, "batch_size": counting.batch_size}
    return Counts(
        **{field.name: int(totals[field.name]) for field in fields(Counts) if field.type is int},
        mlp_share=totals["mlp_parameters"] / totals["block_parameters"],
        number_type=counting.number_type,
    )


def work_out(graph: Graph, counting: Counting) -> list[WorkedCount]:
    """Every count that is not 0. Each may use the symbols of those before it."""
    tally = Tally(graph)
    rows = [WorkedCount(key, title, "parameters", own) for key, title, own in tally.parameters()]
    total = next(row.formula.value for row in rows if row.key == "parameters")
    width = named("bytes", BYTES[counting.number_type])
    weights = times(width, named("parameters", total))
    each = times(width, tally.over_blocks(lambda costs: tally.size([c.cached for c in costs])))
    kept = tally.over_blocks(partial(tally.cache, int(counting.context_length or 0)))
    cache = times(width, sized("batch", int(counting.batch_size)), kept)
    rows += [
        WorkedCount(key, title, "bytes", formula)
        for key, title, formula in (
            ("weight_bytes", f"Bytes of weights, as {counting.number_type}", weights),
            ("kv_cache_bytes_per_token", "Bytes of KV cache per token", each),
            ("kv_cache_bytes", "Bytes of KV cache, for b texts of T tokens", cache),
        )
    ]
    for key, title, on_source, along in FLOPS:
        products = partial(tally.products, on_source, along)
        work = plus(tally.over_blocks(products), products([*tally.before, *tally.after]))
        rows.append(WorkedCount(key, title, "flops", times(number(2), work)))
    return [row for row in rows if row.formula.value]


def sizes_in(graph: Graph, counts: list[WorkedCount]) -> list[Size]:
    """The key to these counts' formulas. The positions are in it though no table has that size."""
    used = symbols_in(each.formula for each in counts)
    blocks = Counter(axis_of(block.stack) for block in graph.blocks)
    of_cache = {axis: used.get(symbol_of(axis)[0], 0) for axis in ("context", "window", "batch")}
    sizes = {**graph.sizes, **blocks, **of_cache}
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
