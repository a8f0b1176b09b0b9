"""Curves: the MLP's nonlinearity, the product that gates it, and the soft cap."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi, sqrt
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Array
from exploded.graph.parts import Box, Op, Outcome, Read, Unary
from exploded.graph.spec import Activation
from exploded.graph.terms import Look, Point, Working


@dataclass(frozen=True)
class Activate(Unary):
    kind = "activation"
    function: Activation

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read.device.formula(FUNCTIONS[self.function])(read(self.x, at))

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return read.device.formula(chained, SLOPES[self.function])(read(self.x, at), out.grad)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.x, cell),)], f"{self.function}(total)")


@dataclass(frozen=True)
class Multiply(Op):
    kind = "multiply"
    gate: str
    x: str

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read.device.formula(product)(read(self.gate, at), read(self.x, at))

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return out.grad * read(self.x if name == self.gate else self.gate, at)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.gate, cell), look(self.x, cell))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.gate, self.x


@dataclass(frozen=True)
class Cap(Unary):
    """cap × tanh(x / cap): nearly x while that is small, and never beyond the cap."""

    kind = "cap"
    cap: float

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        return read.device.formula(soft_cap, self.cap)(read(self.x, at))

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        return read.device.formula(soft_cap_slope, self.cap)(read(self.x, at)) * out.grad

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.x, cell),)], capped(self.cap))


def product(xp: ModuleType, x: Array, y: Array) -> Array:
    return x * y


def chained(xp: ModuleType, slope: Callable[..., Array], x: Array, grad: Array) -> Array:
    return slope(xp, x) * grad


def soft_cap(xp: ModuleType, cap: float, x: Array) -> Array:
    return xp.tanh(x / cap) * cap


def soft_cap_slope(xp: ModuleType, cap: float, x: Array) -> Array:
    y = xp.tanh(x / cap)
    return 1.0 - y * y


def capped(cap: float | None) -> str:
    return "total" if cap is None else f"{cap:g} * tanh(total / {cap:g})"


def relu(xp: ModuleType, x: Array) -> Array:
    return xp.maximum(x, 0.0)


def relu_slope(xp: ModuleType, x: Array) -> Array:
    return xp.sign(xp.maximum(x, 0.0))


def tanh(xp: ModuleType, x: Array) -> Array:
    return xp.tanh(x)


def tanh_slope(xp: ModuleType, x: Array) -> Array:
    return soft_cap_slope(xp, 1.0, x)


def sigmoid(xp: ModuleType, x: Array) -> Array:
    return 1.0 / (xp.exp(-x) + 1.0)


def sigmoid_slope(xp: ModuleType, x: Array) -> Array:
    return sigmoid(xp, x) * sigmoid(xp, -x)


def silu(xp: ModuleType, x: Array) -> Array:
    return x / (xp.exp(-x) + 1.0)


def silu_slope(xp: ModuleType, x: Array) -> Array:
    y = sigmoid(xp, x)
    return y * (x * (1.0 - y) + 1.0)


def gelu_tanh(xp: ModuleType, x: Array) -> Array:
    """x/2 × (1 + tanh(sqrt(2/π) × (x + 0.044715 x³))), mostly in place."""
    y = gelu_switch(xp, x)
    y += 1.0
    y *= x
    y *= 0.5
    return y


def gelu_tanh_slope(xp: ModuleType, x: Array) -> Array:
    switch = gelu_switch(xp, x)
    y = x * x
    y *= 3 * 0.044715 * sqrt(2 / pi)
    y += sqrt(2 / pi)
    y *= x
    y *= 1.0 - switch * switch
    y += switch
    y += 1.0
    y *= 0.5
    return y


def gelu_switch(xp: ModuleType, x: Array) -> Array:
    y = x * x
    y *= 0.044715 * sqrt(2 / pi)
    y += sqrt(2 / pi)
    y *= x
    return xp.tanh(y)


def gelu(xp: ModuleType, x: Array) -> Array:
    """x Φ(x)"""
    size = xp.abs(x)
    return xp.maximum(x, 0.0) - size * normal_tail(xp, size)


def gelu_slope(xp: ModuleType, x: Array) -> Array:
    below = xp.sign(x) * (0.5 - normal_tail(xp, xp.abs(x))) + 0.5
    return below + x * xp.exp(x * x * -0.5) / sqrt(2 * pi)


def normal_tail(xp: ModuleType, size: Array) -> Array:
    """1 − Φ(size). NumPy has no erf: this is Abramowitz and Stegun's 7.1.26, good to 1.5e-7."""
    t = 1.0 / (size * (0.3275911 / sqrt(2)) + 1.0)
    series = t * 1.061405429
    for coefficient in (-1.453152027, 1.421413741, -0.284496736, 0.254829592):
        series += coefficient
        series *= t
    return series * xp.exp(size * size * -0.5) * 0.5


FUNCTIONS: dict[Activation, Callable[[ModuleType, Array], Array]] = {
    "relu": relu,
    "silu": silu,
    "gelu_tanh": gelu_tanh,
    "gelu": gelu,
    "tanh": tanh,
    "sigmoid": sigmoid,
}
SLOPES: dict[Activation, Callable[[ModuleType, Array], Array]] = {
    "relu": relu_slope,
    "silu": silu_slope,
    "gelu_tanh": gelu_tanh_slope,
    "gelu": gelu_slope,
    "tanh": tanh_slope,
    "sigmoid": sigmoid_slope,
}


def curve(function: Activation, x: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return np.asarray(FUNCTIONS[function](np, x))
