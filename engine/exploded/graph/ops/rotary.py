"""Rotary positions: channels i and i + d/2 of a head are a pair, turned by the token's position."""

from dataclasses import dataclass
from math import ceil, floor, log, pi
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Array
from exploded.graph.parts import Box, OfPosition, Op, Outcome, Read
from exploded.graph.spec import Rotary
from exploded.graph.terms import Look, Point, Working, number


def rotary_speeds(rotary: Rotary, width: int, long: bool = False) -> NDArray[np.float32]:
    """Radians per position, for each channel.

    The steps are rounded to float32, as they were in training: far positions magnify a last digit.
    """
    exponents = np.arange(0, width, 2, dtype=np.float32) / width
    speeds = 1 / (rotary.base ** exponents.astype(np.float64)).astype(np.float32)
    if rotary.scaling == "linear":
        speeds = speeds / rotary.factor
    elif rotary.scaling == "llama3":
        turns = rotary.original_context / (2 * np.pi / speeds)
        kept = np.clip((turns - rotary.slow_turns) / (rotary.fast_turns - rotary.slow_turns), 0, 1)
        speeds = (1 - kept) * speeds / rotary.factor + kept * speeds
    elif rotary.scaling == "yarn":
        slowed = yarn_blend(rotary, width)
        speeds = slowed * speeds / rotary.factor + (1 - slowed) * speeds
    elif rotary.scaling == "longrope":
        speeds = speeds / np.array(
            rotary.long_factors if long else rotary.short_factors, np.float32
        )
    return np.tile(speeds, 2).astype(np.float32)


def yarn_blend(rotary: Rotary, width: int) -> NDArray[np.float32]:
    """0 up to the pair that makes `fast_turns` in the original context, and 1 from `slow_turns`."""
    first, last = (
        width / 2 * log(rotary.original_context / (turns * 2 * pi), rotary.base)
        for turns in (rotary.fast_turns, rotary.slow_turns)
    )
    if rotary.whole_pairs:
        first, last = floor(first), ceil(last)
    first, last = max(first, 0), min(last, width - 1)
    return np.clip((np.arange(width // 2, dtype=np.float32) - first) / (last - first or 1e-3), 0, 1)


@dataclass(frozen=True)
class Turn(OfPosition):
    """The cosine or the sine of position × speed."""

    kind = "turn"
    speeds: str
    wave: str
    amplitude: float = 1.0
    long_speeds: str | None = None  # For every token of a text of over `long_after`.
    long_after: int = 0

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        speeds = read(self._speeds(read.rows.length), at)
        angles = read("positions", at).astype(np.float32)[:, None] * speeds
        waves = getattr(read.xp, self.wave)(angles, out=out)
        return waves if self.amplitude == 1 else waves * self.amplitude

    def _speeds(self, tokens: int) -> str:
        return self.long_speeds if self.long_speeds and tokens > self.long_after else self.speeds

    def terms(self, look: Look, cell: Point) -> Working:
        speeds = look(self._speeds(look.sizes["token"]), cell)
        angle = (
            number("position", cell["token"]),
            number("radians per position", float(speeds.values)),
        )
        times = "" if self.amplitude == 1 else f"{self.amplitude:.8g} * "
        return Working([angle], f"{times}{self.wave}(total)")

    @property
    def operands(self) -> tuple[str | None, ...]:
        return "positions", self.speeds, self.long_speeds


@dataclass(frozen=True)
class Rotate(Op):
    """(a, b) becomes (a cos − b sin, b cos + a sin). Channels past the table's stay as they are."""

    kind = "rotate"
    x: str
    table: str

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        whole = read(self.x, {**at, "head_channel": slice(None)})  # T,H,d
        return turned(read, whole, *self._waves(read, at), 1)[..., at["head_channel"]]

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        cos, sin = self._waves(read, at)
        if name == self.x:
            return turned(read, out.grad, cos, sin, -1)
        grad, x = (each[..., : cos.shape[-1]] for each in (out.grad, read(self.x, at)))
        return (grad * (x if name == self.operands[1] else quarter_turn(read, x))).sum(axis=1)

    def _waves(self, read: Read, at: Box) -> tuple[Array, Array]:
        return read(f"{self.table}.cos", at), read(f"{self.table}.sin", at)

    def terms(self, look: Look, cell: Point) -> Working:
        channel, half = cell["head_channel"], look.sizes["rotary_channel"] // 2
        if channel >= 2 * half:
            return Working([(look(self.x, cell),)])
        partner = look(self.x, {**cell, "head_channel": (channel + half) % (2 * half)})
        sign = number("sign", -1 if channel < half else 1)
        cos, sin = (look(wave, {**cell, "rotary_channel": channel}) for wave in self.operands[1:])
        return Working([(look(self.x, cell), cos), (partner, sin, sign)])

    @property
    def operands(self) -> tuple[str, ...]:
        return self.x, f"{self.table}.cos", f"{self.table}.sin"


def quarter_turn(read: Read, x: Array) -> Array:
    half = x.shape[-1] // 2
    return read.xp.concatenate([-x[..., half:], x[..., :half]], axis=-1)


def turned(read: Read, x: Array, cos: Array, sin: Array, way: int) -> Array:
    """Forwards if `way` is 1, and back if it is −1."""
    tokens, width = cos.shape
    pairs = x[..., :width].reshape(tokens, -1, 2, width // 2)  # T,H,2,d/2
    cos, sin = cos.reshape(tokens, 1, 2, -1), sin.reshape(tokens, 1, 2, -1)
    signs = read.xp.arange(-way, 2 * way, 2 * way, dtype=np.float32)[:, None]
    moved = read.device.formula(turn)(pairs, cos, pairs[:, :, ::-1], sin, signs)
    moved, still = moved.reshape(tokens, -1, width), x[..., width:]
    return read.xp.concatenate([moved, still], axis=-1) if still.size else moved


def turn(xp: ModuleType, x: Array, cos: Array, partner: Array, sin: Array, sign: Array) -> Array:
    y = x * cos
    y += partner * (sin * sign)
    return y
