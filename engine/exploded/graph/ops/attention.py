"""Attention: softmax(Q Kᵀ × scale + mask) V. Its keys lie along the axis `key`, or `source`.

In the shapes, K counts the key/value heads, and B the prompts in a band: 1, unless they are packed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import inf
from types import ModuleType
from typing import Literal, TypeAlias

import numpy as np

from exploded.devices import Array, Device
from exploded.graph.ops.activation import capped, soft_cap, soft_cap_slope
from exploded.graph.parts import Axes, Box, Op, Outcome, Read, Unary
from exploded.graph.rows import Mask
from exploded.graph.terms import Cell, Look, Point, Working, alone, number

Stage: TypeAlias = Literal["product", "scale", "bias", "cap", "mask"]


@dataclass(frozen=True)
class Scores(Op):
    """q · k × scale, with any bias or cap, and −inf where the query cannot see the key."""

    kind, masked = "scores", -inf
    queries: str
    keys: str
    axis: str
    scale: float
    cap: float | None
    bias: str | None
    mask: Mask | None

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        queries = read(self.queries, at).swapaxes(0, 1) * self.scale  # H,T,d
        keys = shared_heads(read, self.keys, self.axis, at)  # K,B,S,d
        scores = by_shared_head(read, queries, keys.swapaxes(2, 3))  # H,T,S
        if self.bias:
            scores += read(self.bias, at)
        if self.cap:
            scores = read.device.formula(soft_cap, self.cap)(scores)
        if self.axis == "key":
            read.rows.hide(read.xp, self.mask, at["token"], at["key"], scores)
        else:
            read.rows.hide_sources(read.xp, at["token"], at["source"], scores)
        return scores

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        grad = out.grad  # H,T,S
        if self.cap:
            uncapped = replace(self, cap=None)(read, at, None)
            grad = grad * read.device.formula(soft_cap_slope, self.cap)(uncapped)
        if name == self.bias:
            return grad
        if name == self.keys:
            return to_shared_heads(read, self.axis, at, grad, read(self.queries, at) * self.scale)
        keys = shared_heads(read, self.keys, self.axis, at)  # K,B,S,d
        return (by_shared_head(read, grad, keys) * self.scale).swapaxes(0, 1)

    def stages(self) -> Iterator[tuple[Stage, "Scores"]]:
        """Each step that it takes, as the op that stops after that step."""
        op = replace(self, scale=1.0, bias=None, cap=None, mask=None)
        yield "product", op
        for step in ("scale", "bias", "cap", "mask"):
            if (further := replace(op, **{step: getattr(self, step)})) != op:
                yield step, (op := further)

    def terms(self, look: Look, cell: Point) -> Working:
        if self.mask and self.mask.hides(cell["token"], cell["key"]):
            return Working([(number("mask", -inf),)])
        key = {"token": cell[self.axis], "kv_head": shared_head(look.sizes, cell["head"])}
        product = look(self.queries, cell), look(self.keys, key), number("scale", self.scale)
        return Working([product, alone(look, self.bias, cell)], capped(self.cap))

    @property
    def operands(self) -> tuple[str | None, ...]:
        return self.queries, self.keys, self.bias, "positions"

    @property
    def sums_over(self) -> Axes:
        return ("head_channel",)

    @property
    def looks_across(self) -> str:
        return self.keys


@dataclass(frozen=True)
class Softmax(Unary):
    """exp(x) / sum(exp(x)), along the last axis."""

    kind = "softmax"
    axis: str
    mask: Mask | None = None

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read.device.by_rows(softmax)(self._rows(read, at))[..., at[self.axis]]

    def powers(self, read: Read, at: Box) -> Array:
        """exp(x - max(x)), from the start of each row."""
        x = self._rows(read, at)
        return read.device.formula(shifted_exp)(x, x.max(axis=-1, keepdims=True))

    def _rows(self, read: Read, at: Box) -> Array:
        """Masked keys add nothing to the sum, so those past the last query can be left out."""
        stop = read.rows.seen(self.axis, self.mask, at["token"]).stop
        return read(self.x, {**at, self.axis: slice(0, stop and max(stop, at[self.axis].stop))})

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return read.device.by_rows(through_softmax)(out.value, out.grad)

    def terms(self, look: Look, cell: Point) -> Working:
        row = look(self.x, {**cell, self.axis: slice(None)}).values
        rivals = number("minus the log of the row's sum of exp", -np.logaddexp.reduce(row))
        return Working([(look(self.x, cell),), (rivals,)], "exp(total)")


@dataclass(frozen=True)
class Mix(Op):
    """The values, weighted by the pattern and summed."""

    kind = "mix"
    pattern: str
    values: str
    axis: str
    mask: Mask | None

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        at, xp = {**at, self.axis: read.rows.seen(self.axis, self.mask, at["token"])}, read.xp
        pattern = read(self.pattern, at)  # H,T,S
        values = shared_heads(read, self.values, self.axis, at)[..., at["head_channel"]]
        z = by_shared_head(read, pattern, values)  # H,T,d
        # An edit can make a value infinite, and a weight of 0 must not turn that into NaN.
        if read.edited and not np.isfinite(read.device.to_host(z.sum())):
            finite = xp.isfinite(values)
            reached = by_shared_head(read, xp.abs(pattern), (~finite).astype(np.float32)) > 0
            z = xp.where(reached, z, by_shared_head(read, pattern, xp.where(finite, values, 0.0)))
        return z.swapaxes(0, 1)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.values:
            return to_shared_heads(read, self.axis, at, read(self.pattern, at), out.grad)
        values = shared_heads(read, self.values, self.axis, at)  # K,B,S,d
        return by_shared_head(read, out.grad.swapaxes(0, 1), values.swapaxes(2, 3))

    def terms(self, look: Look, cell: Point) -> Working:
        seen = slice(0, cell["token"] + 1 if self.mask else None)
        at: Cell = {**cell, "token": seen, "kv_head": shared_head(look.sizes, cell["head"])}
        return Working([(look(self.pattern, {**cell, self.axis: seen}), look(self.values, at))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.pattern, self.values

    @property
    def sums_over(self) -> Axes:
        return (self.axis,)

    @property
    def looks_across(self) -> str:
        return self.values


def shared_head(sizes: Mapping[str, int], head: int) -> int:
    """The key/value head that a query head reads."""
    return head // (sizes["head"] // sizes["kv_head"])


def shared_heads(read: Read, name: str, axis: str, at: Box) -> Array:
    """The keys or values that a box reads: one head for each of its heads, or all for all."""
    rows, prompts = read.rows.holding(axis, at["token"], at[axis])
    x, every = read(name, {"token": rows}).swapaxes(0, 1), range(read.sizes["head"])
    if every[at["head"]] != every:
        x = read.xp.stack([x[shared_head(read.sizes, head)] for head in every[at["head"]]])
    return x.reshape(len(x), prompts, -1, x.shape[-1])  # K,B,S,d


def by_shared_head(read: Read, x: Array, shared: Array) -> Array:
    """Each head's product with the matrix that it shares: H,T,m by K,B,m,n gives H,T,n."""
    groups, prompts, *matrix = shared.shape
    product = read.device.matmul(by_group(x, groups, prompts), shared.reshape(-1, *matrix))
    product = product.reshape(groups, prompts, len(x) // groups, -1, matrix[-1])
    return product.swapaxes(1, 2).reshape(*x.shape[:2], -1)


def to_shared_heads(read: Read, axis: str, at: Box, weights: Array, x: Array) -> Array:
    """Each key's sum over the queries that read it: H,T,S weights on T,H,d vectors give S,K,d."""
    shared = read.sizes["kv_head"], read.rows.holding(axis, at["token"], at[axis])[1]
    by_key = by_group(weights, *shared).swapaxes(1, 2)
    sums = read.device.matmul(by_key, by_group(x.swapaxes(0, 1), *shared))
    return sums.reshape(shared[0], -1, x.shape[-1]).swapaxes(0, 1)


def by_group(x: Array, groups: int, prompts: int) -> Array:
    """The heads that share a prompt's keys, one below the other: H,T,n as (K × B),rows,n."""
    x = x.reshape(groups, len(x) // groups, prompts, -1, x.shape[-1])
    return x.swapaxes(1, 2).reshape(groups * prompts, -1, x.shape[-1])


def softmax(device: Device, x: Array) -> Array:
    """The shift by max(x) cancels, and stops an overflow."""
    weights = device.formula(shifted_exp)(x, device.xp.max(x, axis=-1, keepdims=True))
    weights /= device.xp.sum(weights, axis=-1, keepdims=True)
    return weights


def through_softmax(device: Device, weights: Array, grad: Array) -> Array:
    each = grad * weights
    return each - weights * device.xp.sum(each, axis=-1, keepdims=True)


def shifted_exp(xp: ModuleType, x: Array, largest: Array) -> Array:
    y = x - largest
    return xp.exp(y, out=y)
