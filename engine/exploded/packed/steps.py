"""A kernel's own intermediates, by whatever names and in whatever shapes it has them."""

from collections.abc import Mapping
from math import isqrt, prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exploded.basics.errors import Error, UnknownName, nearest
from exploded.graph.parts import own_name
from exploded.graph.transformer import transformer
from exploded.packed.layout import SPEC, WIDTH

PREFIX = "blocks.0."
GRAPH = transformer(SPEC)
STEPS = tuple(name.removeprefix(PREFIX) for name in GRAPH.parts)
FUSED = "attn.qkv"  # Tokens by 2,304, as one product gives them.

Values = NDArray[np.floating[Any]]

_SPELLINGS = {
    **{step.replace(".", "_"): step for step in (*STEPS, FUSED)},
    **{step.removeprefix("attn."): step for step in (*STEPS, FUSED) if step.startswith("attn.")},
    **dict.fromkeys(("output", "out", "y"), "resid_post"),
    "ln1": "ln1.out",
    "ln2": "ln2.out",
}


def step_named(name: str) -> str | None:
    """Dots, hyphens and underscores are all the same, and the prefix is optional."""
    plain = own_name(name.lower()).replace(".", "_").replace("-", "_")
    return _SPELLINGS.get(plain.removeprefix("blocks_0_"))


def unknown_step(name: str) -> UnknownName:
    return UnknownName(
        f"The block has no step {name[:200]!r}.{nearest(name.removeprefix(PREFIX), STEPS)} "
        f"The steps are {', '.join(STEPS)}. The last is also called output."
    )


def tokens_in(step: str, size: int) -> int | None:
    """How many tokens give a step of this many values."""
    if step == FUSED:
        return tokens_in("resid_pre", size // 3) if size % 3 == 0 else None
    tokens = size // prod(GRAPH.shape(PREFIX + step))
    tokens = isqrt(tokens) if "key" in GRAPH.axes[PREFIX + step] else tokens
    return tokens if size and prod(GRAPH.shape(PREFIX + step, tokens)) == size else None


def tokens_in_most(given: Mapping[str, ArrayLike]) -> int | None:
    """The commonest count, so that an odd file is the one to be refused."""
    counts = [tokens_in(step_named(name) or "", np.size(array)) for name, array in given.items()]
    return max([count for count in counts if count], key=counts.count, default=None)


def arranged(given: Mapping[str, ArrayLike], tokens: int) -> dict[str, Values]:
    """By step, in the order of the pass and in the reference's shapes. Nothing is copied."""
    found: dict[str, Values] = {}
    for name, values in given.items():
        if (step := step_named(name)) is None:
            raise unknown_step(name)
        for own, array in _shaped(name, step, floats(name, values), tokens).items():
            if found.setdefault(own, array) is not array:
                raise Error(f"{own} is given twice, the second time as {name}. Keep one.")
    if not found:
        raise Error("There is nothing to compare. Give at least one step, such as output.")
    return {step: found[step] for step in STEPS if step in found}


def floats(name: str, values: ArrayLike) -> Values:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind == "f" else array.astype(np.float32, casting="same_kind")
    except (TypeError, ValueError):
        raise Error(f"{name} must be an array of numbers, on the host.") from None


def _shaped(name: str, step: str, array: Values, tokens: int) -> dict[str, Values]:
    shape = (tokens, 3 * WIDTH) if step == FUSED else GRAPH.shape(PREFIX + step, tokens)
    if array.size != prod(shape):
        fits = tokens_in(step, array.size)
        raise Error(
            f"{name} has {array.size:,} values, and {tokens:,} tokens give {prod(shape):,}, in the "
            f"shape {shape}. "
            + (f"That many would fit {fits:,} tokens. " if fits else "")
            + "Check the number of tokens, and that a raw file is float32 with no padding."
        )
    if step == FUSED:
        thirds = array.reshape(tokens, 3, SPEC.heads, SPEC.head_width)
        return {f"attn.{own}": thirds[:, n] for n, own in enumerate("qkv")}
    heads_first = (SPEC.heads, tokens, shape[-1])
    if len(shape) == 3 and array.shape[-3:] == heads_first != shape:
        return {step: array.reshape(heads_first).swapaxes(0, 1)}
    return {step: array.reshape(shape)}
