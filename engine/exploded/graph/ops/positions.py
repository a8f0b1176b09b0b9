"""Positions without a learned row for each: fixed waves, or a bias for each distance."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from exploded.devices import Array
from exploded.graph.ops.stream import summed_by_row
from exploded.graph.parts import Box, OfPosition, Op, Outcome, Read
from exploded.graph.spec import Buckets
from exploded.graph.terms import Look, Point, Working, number


def wave_speeds(width: int) -> NDArray[np.float32]:
    """Radians per position. Channels 2i and 2i + 1 share 1 / 10000^(2i / width)."""
    return np.asarray(10000.0 ** (-(np.arange(width) // 2 * 2) / width), np.float32)


@dataclass(frozen=True)
class Sinusoid(OfPosition):
    """The sine of position × speed in an even channel, and the cosine in an odd one."""

    kind = "sinusoid"
    speeds: str

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        waves = read("positions", at).astype(np.float32)[:, None] * read(self.speeds, {})
        waves[:, ::2], waves[:, 1::2] = read.xp.sin(waves[:, ::2]), read.xp.cos(waves[:, 1::2])
        return waves[:, at["channel"]]

    def terms(self, look: Look, cell: Point) -> Working:
        speed = number("radians per position", float(look(self.speeds, cell).values))
        wave = "cos" if cell["channel"] % 2 else "sin"
        return Working([(number("position", cell["token"]), speed)], f"{wave}(total)")

    @property
    def operands(self) -> tuple[str, ...]:
        return "positions", self.speeds


def buckets_by_distance(buckets: Buckets, both_ways: bool) -> NDArray[np.intp]:
    """For a key from `reach` before its query to `reach` after it.

    Near distances have a bucket each, and far ones share buckets that grow geometrically. Later
    keys have half of the buckets in an encoder, and bucket 0 where they are masked anyway.
    """
    ahead = np.arange(-buckets.reach, buckets.reach + 1)
    count = buckets.count // 2 if both_ways else buckets.count
    distance, exact = np.abs(ahead) if both_ways else np.maximum(-ahead, 0), count // 2
    # In float32, as in training: some distances lie right on a bucket's edge.
    ratios = np.maximum(distance, exact).astype(np.float32) / exact
    logs = np.log(ratios, dtype=np.float64).astype(np.float32)
    far = exact + (logs / log(buckets.reach / exact) * (count - exact)).astype(np.intp)
    chosen = np.where(distance < exact, distance, np.minimum(far, count - 1))
    return np.asarray(chosen + count * (ahead > 0) * both_ways)


@dataclass(frozen=True)
class RelativeBias(Op):
    """What each head has learned for the bucket that the key's distance falls in."""

    kind = "relative_bias"
    table: str
    buckets: str

    def __call__(self, read: Read, at: Box, out: Array | None) -> Array:
        by_distance = read(self.table, at)[read(self.buckets, {}).astype(np.intp)].T  # H,2r+1
        return read.xp.take(by_distance, self.distances(read, at), axis=1)

    def backward(self, read: Read, at: Box, out: Outcome, name: str) -> Array:
        buckets = read(self.buckets, {})[self.distances(read, at).reshape(-1)]
        return summed_by_row(read, at["bucket"], buckets, out.grad.reshape(len(out.grad), -1).T)

    def distances(self, read: Read, at: Box) -> Array:
        """T,S: each pair's place on the distance axis."""
        reach = read.sizes["distance"] // 2
        ahead = read.rows.key_positions(read.xp, at["key"]) - read("positions", at)[:, None]
        return read.xp.clip(ahead, -reach, reach) + reach

    def terms(self, look: Look, cell: Point) -> Working:
        reach = look.sizes["distance"] // 2
        distance = reach + max(-reach, min(reach, cell["key"] - cell["token"]))
        bucket = int(look(self.buckets, {"distance": distance}).values)
        return Working([(look(self.table, {**cell, "bucket": bucket}),)])

    @property
    def operands(self) -> tuple[str, ...]:
        return "positions", self.table, self.buckets
