"""LayerNorm, which centres each token's values, and RMSNorm, which does not."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

from exploded.devices import Array, Device
from exploded.graph.ops.activation import product
from exploded.graph.ops.linear import summed
from exploded.graph.parts import Box, Op, Outcome, Read, Unary
from exploded.graph.terms import Look, Point, Working, alone, number


@dataclass(frozen=True)
class Divisor(Unary):
    """sqrt(mean(x²) + eps)"""

    kind = "divisor"
    axis: str
    centred: bool
    eps: float
    heads: str | None = None  # An axis that the mean is over too.

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        x = whole_rows(read, self.x, at, self.axis, self.centred)  # T,D
        x = x.reshape(len(x), -1) if self.heads else x
        return on_rows(read.device.formula(root_mean_square, x.shape[-1], self.eps), x)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        x = whole_rows(read, self.x, at, self.axis, self.centred)
        each = out.grad / (out.value * x.shape[-1])
        return read.device.formula(product)(x, each[..., None] / x.shape[1] if self.heads else each)

    def terms(self, look: Look, cell: Point) -> Working:
        x = look(self.x, cell)
        width = number("width", x.values.size).divisor()
        centre = number("mean", x.values.mean()), number("minus the mean", -x.values.mean())
        eps = number("eps", self.eps)
        return Working([(x, x, width), centre if self.centred else None, (eps,)], "sqrt(total)")


@dataclass(frozen=True)
class Normalize(Op):
    """x / divisor"""

    kind = "normalize"
    x: str
    divisor: str
    axis: str
    centred: bool
    heads: str | None = None  # An axis that the divisor lacks.

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        x = whole_rows(read, self.x, at, self.axis, self.centred)[..., at[self.axis]]
        return read.device.formula(quotient)(x, self._divisor(read, at))

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.divisor:
            each = read.device.by_rows(dot)(out.grad, out.value)
            return (each.sum(axis=1) if self.heads else each) / -read(self.divisor, at)
        grad = less_mean(read, out.grad) if self.centred else out.grad
        return read.device.formula(quotient)(grad, self._divisor(read, at))

    def _divisor(self, read: Read, at: Box) -> Array:
        return read(self.divisor, at)[..., None] if self.heads else read(self.divisor, at)

    def terms(self, look: Look, cell: Point) -> Working:
        divisor = look(self.divisor, {**cell, "one": 0}).divisor()
        row = look(self.x, {**cell, self.axis: slice(None)}).values
        centre = number("minus the mean", -row.mean())
        return Working([(look(self.x, cell), divisor), (centre, divisor) if self.centred else None])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.x, self.divisor


@dataclass(frozen=True)
class Gain(Op):
    """x × (offset + gain) + bias"""

    kind = "gain"
    x: str
    gain: str
    bias: str | None
    offset: float

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        x, gain = read(self.x, at), self._gain(read, at)
        if self.bias is None:
            return read.device.formula(product)(x, gain)
        return read.device.formula(multiply_add)(x, gain, read(self.bias, at))

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.x:
            return read.device.formula(product)(out.grad, self._gain(read, at))
        each = out.grad * read(self.x, at) if name == self.gain else out.grad
        return summed(read, each.reshape(-1, *read(name, at).shape))

    def _gain(self, read: Read, at: Box) -> Array:
        return read(self.gain, at) + self.offset if self.offset else read(self.gain, at)

    def terms(self, look: Look, cell: Point) -> Working:
        x = look(self.x, cell)
        offset = (x, number("added to the gain", self.offset)) if self.offset else None
        return Working([(x, look(self.gain, cell)), offset, alone(look, self.bias, cell)])

    @property
    def operands(self) -> tuple[str | None, ...]:
        return self.x, self.gain, self.bias


def whole_rows(read: Read, name: str, at: Box, axis: str, centred: bool) -> Array:
    x = read(name, {**at, axis: slice(None)})
    return less_mean(read, x) if centred else x


def less_mean(read: Read, x: Array) -> Array:
    return on_rows(read.device.by_rows(centre, x.shape[-1]), x)


def on_rows(function: Callable[..., Array], x: Array) -> Array:
    """A function of matrices, along the last axis of any array."""
    result = function(x.reshape(-1, x.shape[-1]))
    return result.reshape(*x.shape[:-1], result.shape[1] if result.ndim == 2 else 1)


def centre(device: Device, width: int, x: Array) -> Array:
    return x - device.formula(mean, width)(x)[:, None]


def mean(xp: ModuleType, width: int, x: Array) -> Array:
    return xp.sum(x, axis=-1) / width


def root_mean_square(xp: ModuleType, width: int, eps: float, x: Array) -> Array:
    return xp.sqrt(xp.sum(x * x, axis=-1) / width + eps)


def dot(device: Device, x: Array, y: Array) -> Array:
    return device.xp.sum(x * y, axis=-1, keepdims=True)


def quotient(xp: ModuleType, x: Array, divisor: Array) -> Array:
    return x / divisor


def multiply_add(xp: ModuleType, x: Array, gain: Array, bias: Array) -> Array:
    y = x * gain
    y += bias
    return y
