"""LayerNorm, which centres each token's values, and RMSNorm, which does not."""

from dataclasses import dataclass
from types import ModuleType

from exploded.evaluation.reader import Reader
from exploded.graph import Array, Box, Op
from exploded.terms import Look, Point, Working, alone, number


@dataclass(frozen=True)
class Divisor(Op):
    """sqrt(mean(x²) + eps)"""

    kind = "divisor"
    x: str
    centred: bool
    eps: float

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        x = whole_rows(read, self.x, at, self.centred)  # T,D
        return read.formula(root_mean_square, x.shape[-1], self.eps)(x)[:, None]

    def terms(self, look: Look, cell: Point) -> Working:
        x = look(self.x, cell)
        width = number("width", x.values.size).divisor()
        centre = number("mean", x.values.mean()), number("minus the mean", -x.values.mean())
        eps = number("eps", self.eps)
        return Working([(x, x, width), centre if self.centred else None, (eps,)], "sqrt(total)")

    @property
    def operands(self) -> tuple[str, ...]:
        return (self.x,)


@dataclass(frozen=True)
class Normalize(Op):
    """x / divisor"""

    kind = "normalize"
    x: str
    divisor: str
    centred: bool

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        x = whole_rows(read, self.x, at, self.centred)[:, at["channel"]]
        return read.xp.divide(x, read(self.divisor, at), out=out)

    def terms(self, look: Look, cell: Point) -> Working:
        divisor = look(self.divisor, {**cell, "one": 0}).divisor()
        centre = number("minus the mean", -look(self.x, {"token": cell["token"]}).values.mean())
        return Working([(look(self.x, cell), divisor), (centre, divisor) if self.centred else None])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.x, self.divisor


@dataclass(frozen=True)
class Gain(Op):
    """x × gain + bias"""

    kind = "gain"
    x: str
    gain: str
    bias: str | None

    def __call__(self, read: Reader, at: Box, out: Array | None) -> Array:
        x, gain = read(self.x, at), read(self.gain, at)
        if self.bias is None:
            return x * gain
        return read.formula(multiply_add)(x, gain, read(self.bias, at))

    def terms(self, look: Look, cell: Point) -> Working:
        gained = look(self.x, cell), look(self.gain, cell)
        return Working([gained, alone(look, self.bias, cell)])

    @property
    def operands(self) -> tuple[str | None, ...]:
        return self.x, self.gain, self.bias


def whole_rows(read: Reader, name: str, at: Box, centred: bool) -> Array:
    x = read(name, {"token": at["token"]})
    return x - read.formula(mean, x.shape[-1])(x)[:, None] if centred else x


def mean(xp: ModuleType, width: int, x: Array) -> Array:
    return xp.sum(x, axis=-1) / width


def root_mean_square(xp: ModuleType, width: int, eps: float, x: Array) -> Array:
    return xp.sqrt(xp.sum(x * x, axis=-1) / width + eps)


def multiply_add(xp: ModuleType, x: Array, gain: Array, bias: Array) -> Array:
    y = x * gain
    y += bias
    return y
