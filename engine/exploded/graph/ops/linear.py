"""Products with a weight matrix, which is stored with its output axes first."""

from dataclasses import dataclass
from math import prod

from exploded.devices import Array
from exploded.graph.parts import Axes, Box, Op, Outcome, Read
from exploded.graph.terms import Look, Point, Working, alone


@dataclass(frozen=True)
class Linear(Op):
    """x Wᵀ + bias"""

    kind = "linear"
    x: str
    weight: str
    bias: str | None
    inputs: Axes

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        x, weight = read(self.x, {"token": at["token"]}), read(self.weight, at)
        tokens, inputs = len(x), prod(x.shape[1:])
        if out is None:
            out = read.device.empty((tokens, *weight.shape[: -len(self.inputs)]))
        read.device.matmul(
            x.reshape(tokens, inputs), weight.reshape(-1, inputs).T, out.reshape(tokens, -1)
        )
        if self.bias is not None:
            out += read(self.bias, at)
        return out

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.bias:
            return summed(read, out.grad)
        tokens, *outputs = out.grad.shape
        grad = out.grad.reshape(tokens, -1)
        if name == self.weight:
            x = read(self.x, {"token": at["token"]})[:, *(at[axis] for axis in self.inputs)]
            return read.device.matmul(grad.T, x.reshape(tokens, -1)).reshape(*outputs, *x.shape[1:])
        weight = read(self.weight, at)
        inputs = weight.shape[len(outputs) :]
        return read.device.matmul(grad, weight.reshape(-1, prod(inputs))).reshape(tokens, *inputs)

    def terms(self, look: Look, cell: Point) -> Working:
        products = look(self.x, {"token": cell["token"]}), look(self.weight, cell)
        return Working([products, alone(look, self.bias, cell)])

    @property
    def operands(self) -> tuple[str | None, ...]:
        return self.x, self.weight, self.bias

    @property
    def sums_over(self) -> Axes:
        return self.inputs


@dataclass(frozen=True)
class HeadWrite(Op):
    """Each head's share of the output projection, without the bias."""

    kind = "head_write"
    z: str
    weight: str

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        z = read(self.z, at).swapaxes(0, 1)  # H,T,d
        weight = read(self.weight, at).transpose(1, 2, 0)  # H,d,D
        heads, tokens, _ = z.shape
        if out is None:
            out = read.device.empty((tokens, heads, weight.shape[-1]))
        read.device.matmul(z, weight, out.swapaxes(0, 1))
        return out

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        grad = out.grad.swapaxes(0, 1)  # H,T,D
        if name == self.weight:
            z = read(self.z, at).swapaxes(0, 1)  # H,T,d
            return read.device.matmul(grad.swapaxes(1, 2), z).swapaxes(0, 1)
        return read.device.matmul(grad, read(self.weight, at).transpose(1, 0, 2)).swapaxes(0, 1)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.z, cell), look(self.weight, cell))])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.z, self.weight


@dataclass(frozen=True)
class SumHeads(Op):
    """The heads' writes and the bias, added up."""

    kind = "sum_heads"
    writes: str
    bias: str | None

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        total = read(self.writes, at).sum(axis=1)
        return total if self.bias is None else total + read(self.bias, at)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        if name == self.bias:
            return summed(read, out.grad)
        return read.xp.stack([out.grad] * read.sizes["head"], axis=1)

    def terms(self, look: Look, cell: Point) -> Working:
        return Working([(look(self.writes, cell),), alone(look, self.bias, cell)])

    @property
    def operands(self) -> tuple[str | None, ...]:
        return self.writes, self.bias


def summed(read: Read, x: Array) -> Array:
    """Over the first axis, as a product."""
    ones = read.xp.ones((1, len(x)), "float32")
    return read.device.matmul(ones, x.reshape(len(x), -1)).reshape(x.shape[1:])
