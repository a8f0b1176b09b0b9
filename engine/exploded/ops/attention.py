"""Causal attention: softmax(Q Kᵀ × scale + mask) V."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from types import ModuleType

import numpy as np

from exploded.evaluation.reader import Reader
from exploded.graph import Array, Axes, Box, Op
from exploded.terms import Cell, Look, Point, Working, number


@dataclass(frozen=True)
class Scores(Op):
    """q · k × scale, and −inf where the key comes after the query."""

    kind = "scores"
    queries: str
    keys: str
    scale: float

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        queries = read(self.queries, at).swapaxes(0, 1)  # H,T,d
        keys = shared_heads(read, self.keys, at["head"], {"token": at["key"]})  # K,S,d
        products = read.device.matmul(by_group(queries, len(keys)), keys.swapaxes(1, 2))
        products = products.reshape(*queries.shape[:2], -1)  # H,T,S
        query_at = read("positions", at)[:, None]
        key_at = read("positions", {"token": at["key"]})
        if "branches" in read.given:  # A token sees its own branch, and the trunk, which is 0.
            branch = read("branches", {"token": at["key"]})
            own = read.xp.where(branch == 0, True, branch == read("branches", at)[:, None])
            key_at = read.xp.where(own, key_at, read.sizes["position"])
        return read.formula(scale_and_mask, self.scale)(products, query_at, key_at)

    def terms(self, look: Look, cell: Point) -> Working:
        if cell["key"] > cell["token"]:
            return Working([(number("mask", -inf),)])
        key = look(
            self.keys, {"token": cell["key"], "kv_head": shared_head(look.sizes, cell["head"])}
        )
        return Working([(look(self.queries, cell), key, number("scale", self.scale))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.queries, self.keys, "positions"

    @property
    def sums_over(self) -> Axes:
        return ("head_channel",)

    @property
    def looks_back_at(self) -> str:
        return self.keys


@dataclass(frozen=True)
class Softmax(Op):
    """exp(x) / sum(exp(x)), along the last axis."""

    kind = "softmax"
    x: str
    axis: str

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        wanted = at[self.axis]
        # Masked keys add nothing to the sum, so those past the last query can be left out.
        stop = max(wanted.stop, at["token"].stop) if self.axis == "key" else None
        x = read(self.x, {**at, self.axis: slice(0, stop)})
        weights = read.formula(shifted_exp)(x, x.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        return weights[..., wanted]

    def terms(self, look: Look, cell: Point) -> Working:
        row = look(self.x, {**cell, self.axis: slice(None)}).values
        rivals = number("minus the log of the row's sum of exp", -np.logaddexp.reduce(row))
        return Working([(look(self.x, cell),), (rivals,)], "exp(total)")

    @property
    def operands(self) -> tuple[str, ...]:
        return (self.x,)


@dataclass(frozen=True)
class Mix(Op):
    """The values, weighted by the pattern and summed."""

    kind = "mix"
    pattern: str
    values: str

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        seen = slice(0, at["token"].stop)
        pattern = read(self.pattern, {**at, "key": seen})  # H,T,S
        values = shared_heads(read, self.values, at["head"], {**at, "token": seen})  # K,S,d
        z = read.device.matmul(by_group(pattern, len(values)), values)
        return z.reshape(*pattern.shape[:2], -1).swapaxes(0, 1)  # T,H,d

    def terms(self, look: Look, cell: Point) -> Working:
        seen = slice(0, cell["token"] + 1)
        at: Cell = {**cell, "token": seen, "kv_head": shared_head(look.sizes, cell["head"])}
        return Working([(look(self.pattern, {**cell, "key": seen}), look(self.values, at))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.pattern, self.values

    @property
    def sums_over(self) -> Axes:
        return ("key",)

    @property
    def looks_back_at(self) -> str:
        return self.values


def shared_head(sizes: Mapping[str, int], head: int) -> int:
    """The key/value head that a query head reads."""
    return head // (sizes["head"] // sizes["kv_head"])


def shared_heads(read: Reader, name: str, heads: slice, at: Box) -> Array:
    """The key/value heads of these query heads: one for each, or all of them for all."""
    x = read(name, at).swapaxes(0, 1)  # K,S,d
    every = range(read.sizes["head"])
    if every[heads] == every:
        return x
    return read.xp.stack([x[shared_head(read.sizes, head)] for head in every[heads]])


def by_group(x: Array, groups: int) -> Array:
    """The heads that share a key/value head, one below the other: H,T,n as K,(H/K × T),n."""
    return x.reshape(groups, -1, x.shape[-1])


def scale_and_mask(xp: ModuleType, scale: float, x: Array, query_at: Array, key_at: Array) -> Array:
    return xp.where(key_at <= query_at, x * scale, -inf)


def shifted_exp(xp: ModuleType, x: Array, largest: Array) -> Array:
    return xp.exp(x - largest)
