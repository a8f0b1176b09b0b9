"""Sums and products of named sizes, which keep how they are written as well as their value."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import prod

from exploded.graph.parts import Axes

# A symbol and a title for each, in the order that a product is written.
SYMBOLS = {
    "vocabulary": ("V", "Vocabulary"),
    "label": ("L", "Labels"),
    "position": ("C", "Positions"),
    "token_type": ("S", "Token types"),
    "bucket": ("B", "Buckets"),
    "expert": ("X", "Experts"),
    "choice": ("k", "Chosen"),
    "unit": ("M", "MLP units"),
    "dense_unit": ("D", "Dense units"),
    "head": ("H", "Heads"),
    "kv_head": ("K", "K/V heads"),
    "head_channel": ("h", "Head width"),
    "channel": ("d", "Width"),
    "block": ("N", "Blocks"),
    "encoder_block": ("E", "Encoder"),
    "batch": ("b", "Batch"),
    "context": ("T", "Context"),
    "window": ("W", "Window"),
}
ALIASES = {"input_channel": "channel"}  # A square matrix's second axis has a name of its own.
PLACES = {axis: place for place, axis in enumerate(SYMBOLS)}


@dataclass(frozen=True)
class Formula:
    """Such as `2·M·d + M + d`, with a number for each of its `symbols`."""

    text: str
    value: int
    symbols: dict[str, int] = field(default_factory=dict)


def symbol_of(axis: str) -> tuple[str, str]:
    """And its title. Any other axis stands for itself."""
    return SYMBOLS.get(axis, (axis, axis.replace("_", " ").capitalize()))


def named(symbol: str, value: int) -> Formula:
    return Formula(symbol, value, {symbol: value})


def sized(axis: str, value: int) -> Formula:
    return named(symbol_of(axis)[0], value)


def number(value: int) -> Formula:
    return Formula(str(value), value)


def plus(*terms: Formula) -> Formula:
    kept = [term for term in terms if term.value]
    text = " + ".join(term.text for term in kept) or "0"
    return Formula(text, sum(term.value for term in kept), symbols_in(kept))


def times(*factors: Formula) -> Formula:
    texts = (f"({each.text})" if is_sum(each) else each.text for each in factors)
    text = "·".join(text for text in texts if text != "1") or "1"
    return Formula(text, prod(each.value for each in factors), symbols_in(factors))


def is_sum(formula: Formula) -> bool:
    """Whether it has a plus outside all brackets."""
    befores = (formula.text[:at] for at, sign in enumerate(formula.text) if sign == "+")
    return any(before.count("(") == before.count(")") for before in befores)


def symbols_in(formulas: Iterable[Formula]) -> dict[str, int]:
    return {symbol: value for each in formulas for symbol, value in each.symbols.items()}


def size_of(tensors: Iterable[Axes], sizes: Mapping[str, int]) -> Formula:
    """The numbers in some tensors, for one token. Like terms are collected, the longest first."""
    known = ([ALIASES.get(a, a) for a in axes if a in sizes] for axes in tensors)
    alike = Counter(tuple(sorted(axes, key=lambda axis: PLACES.get(axis, -1))) for axes in known)
    return plus(
        *(
            times(number(alike[axes]), *(sized(axis, sizes[axis]) for axis in axes))
            for axes in sorted(alike, key=len, reverse=True)
        )
    )
