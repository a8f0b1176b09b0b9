"""A mixture of experts: a router picks a few MLPs for each token, and only those are computed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Array
from exploded.graph.parts import Axes, Box, Op, Outcome, Read, Unary
from exploded.graph.terms import Look, Point, Working, number

WHOLE = slice(None)


@dataclass(frozen=True)
class Choose(Unary):
    """The numbers of the experts that the router scores highest, the highest first."""

    kind = "choose"

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        ranked = read.xp.argsort(-read(self.x, at), axis=-1, kind="stable")
        return ranked[:, at["choice"]].astype(np.float32)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return flat(read, name, at)

    def terms(self, look: Look, cell: Point) -> Working:
        ranked = np.argsort(-look(self.x, cell).values, kind="stable")
        meaning = f"the expert in place {cell['choice'] + 1} of the router's scores"
        return Working([(number(meaning, ranked[cell["choice"]]),)])


@dataclass(frozen=True)
class ExpertWeights(Op):
    """The chosen experts' shares of a softmax over the router's scores: theirs alone, or all."""

    kind = "expert_weights"
    router: str
    experts: str
    among_chosen: bool

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return self._shares(read, at)[0][:, at["choice"]]

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.experts:
            return flat(read, name, at)
        each, xp = out.grad * out.value, read.xp
        total = each.sum(axis=-1, keepdims=True)
        is_chosen = read(self.experts, at)[..., None] == xp.arange(read.sizes["expert"])  # T,k,E
        if self.among_chosen:
            return ((each - total * out.value)[..., None] * is_chosen).sum(axis=1)
        return (each[..., None] * is_chosen).sum(axis=1) - total * self._shares(read, at)[1]

    def _shares(self, read: Read, at: Box) -> tuple[Array, Array]:
        """Of the chosen, and of all that the softmax is over."""
        tokens, xp = {"token": at["token"]}, read.xp
        scores = read(self.router, tokens)
        chosen = xp.take_along_axis(scores, read(self.experts, tokens).astype(np.intp), axis=-1)
        rivals = chosen if self.among_chosen else scores
        top = rivals.max(axis=-1, keepdims=True)
        all_off = top == -np.inf  # Then none has any weight.
        top = xp.where(all_off, xp.zeros(top.shape, np.float32), top)
        powers = xp.exp(rivals - top)
        total = powers.sum(axis=-1, keepdims=True) + all_off
        return xp.exp(chosen - top) / total, powers / total

    def terms(self, look: Look, cell: Point) -> Working:
        chosen = look(self.experts, {"token": cell["token"]}).values.astype(np.intp)
        scores = look(self.router, cell).values
        rivals = -np.logaddexp.reduce(scores[chosen] if self.among_chosen else scores)
        whose = "the chosen experts'" if self.among_chosen else "all the experts'"
        own = look(self.router, {**cell, "expert": int(chosen[cell["choice"]])})
        if own.values == -np.inf:
            return Working([(own,)], "exp(total)")
        rest = number(f"minus the log of {whose} sum of exp", rivals)
        return Working([(own,), (rest,)], "exp(total)")

    @property
    def operands(self) -> tuple[str, ...]:
        return self.router, self.experts


@dataclass(frozen=True)
class ExpertLinear(Op):
    """x Wᵀ, with the W of each chosen expert. x is a token's, or one for each of its choices."""

    kind = "expert_linear"
    x: str
    experts: str
    weight: str
    input: str  # The axis that is summed over.

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return self._products(read, at, self._inputs(read, at), transposed=True)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.experts:
            return flat(read, name, at)
        if name == self.x:
            each = self._products(read, at, out.grad, transposed=False)
            return each if len(read(self.x, {"token": slice(1)}).shape) == 3 else each.sum(axis=1)
        x, grad = self._inputs(read, at)[..., at[self.input]], out.grad
        chosen, experts = self._chosen(read, at), range(read.sizes["expert"])[at["expert"]]
        total = read.xp.zeros((len(experts), grad.shape[-1], x.shape[-1]), np.float32)
        for place, expert in enumerate(experts):
            if (chosen == expert).any():
                cells = tuple(map(read.xp.asarray, np.nonzero(chosen == expert)))
                read.device.matmul(grad[cells].T, x[cells], total[place])
        return total

    def _chosen(self, read: Read, at: Box) -> NDArray[np.intp]:
        return read.device.to_host(read(self.experts, at)).astype(np.intp)

    def _inputs(self, read: Read, at: Box) -> Array:
        """T,k,n"""
        x = read(self.x, {**at, self.input: WHOLE})
        choices = len(range(read.sizes["choice"])[at["choice"]])
        shape = len(x), choices, x.shape[-1]
        return read.xp.broadcast_to(x.reshape(len(x), -1, x.shape[-1]), shape)

    def _products(self, read: Read, at: Box, x: Array, transposed: bool) -> Array:
        """Sorted by expert, the tokens of each make one product."""
        device, chosen = read.device, self._chosen(read, at)
        order = np.argsort(chosen, axis=None, kind="stable")
        experts, starts = np.unique(chosen.ravel()[order], return_index=True)
        stops = [*starts[1:], len(order)]
        cells = tuple(map(read.xp.asarray, np.unravel_index(order, chosen.shape)))
        weights = read(self.weight, {**at, "expert": WHOLE})
        rows, products = x[cells], device.empty((len(order), weights.shape[1 if transposed else 2]))

        def multiply(n: int) -> None:
            own, weight = slice(starts[n], stops[n]), weights[int(experts[n])]
            device.matmul(rows[own], weight.T if transposed else weight, products[own])

        device.each(multiply, range(len(experts)))
        return products[read.xp.asarray(np.argsort(order))].reshape(*chosen.shape, -1)

    def terms(self, look: Look, cell: Point) -> Working:
        expert = int(look(self.experts, cell).values)
        return Working([(look(self.x, cell), look(self.weight, {**cell, "expert": expert}))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.x, self.experts, self.weight

    @property
    def sums_over(self) -> Axes:
        return (self.input,)


@dataclass(frozen=True)
class SumExperts(Op):
    """The chosen experts' outputs, weighted and added up."""

    kind = "sum_experts"
    outputs: str
    weights: str

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return (read(self.outputs, at) * read(self.weights, at)[..., None]).sum(axis=1)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.weights:
            return (read(self.outputs, at) * out.grad[:, None]).sum(axis=-1)
        return read(self.weights, at)[..., None] * out.grad[:, None]

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.weights, cell), look(self.outputs, cell))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.outputs, self.weights


def flat(read: Read, name: str, at: Box) -> Array:
    """The gradient of a choice, which a small change leaves as it is."""
    return read.xp.zeros(read(name, at).shape, np.float32)
