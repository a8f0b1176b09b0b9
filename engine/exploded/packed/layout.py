"""Where each tensor lies in the buffer."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.families import Config, gpt2
from exploded.graph.transformer import transformer

SPEC = replace(
    gpt2.spec(Config({})),  # The defaults are GPT-2 small's.
    blocks=1,
    bare=True,
    vocabulary=4096,
    context=4096,
    positions="none",
    causal=False,
    tied=False,
)
WIDTH, UNITS = SPEC.width, SPEC.units


@dataclass(frozen=True)
class Stretch:
    """One tensor. A matrix is row-major, (in, out)."""

    title: str
    shape: tuple[int, ...]
    offset: int  # In floats.
    weights: tuple[str, ...]  # What its columns hold, side by side.


def _layout() -> tuple[Stretch, ...]:
    stretches, offset = [], 0
    for title, shape, parts in [
        ("Norm 1", (WIDTH,), ["ln1"]),
        ("QKV", (WIDTH, 3 * WIDTH), ["attn.q", "attn.k", "attn.v"]),
        ("Attention output", (WIDTH, WIDTH), ["attn_out"]),
        ("Norm 2", (WIDTH,), ["ln2"]),
        ("MLP up", (WIDTH, UNITS), ["mlp.pre"]),
        ("MLP down", (UNITS, WIDTH), ["mlp_out"]),
    ]:
        for kind, own in ("weight", shape), ("bias", shape[-1:]):
            word = "gain" if (kind, len(shape)) == ("weight", 1) else kind
            names = tuple(f"blocks.0.{part}.{kind}" for part in parts)
            stretches.append(Stretch(f"{title} {word}", own, offset, names))
            offset += prod(own)
    return tuple(stretches)


LAYOUT = _layout()
FLOATS = sum(prod(stretch.shape) for stretch in LAYOUT)


def unpack(buffer: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    """The block's weights, with their outputs first."""
    if buffer.size != FLOATS:
        raise Error(
            f"The buffer has {buffer.size:,} floats, and the packed block takes {FLOATS:,} "
            f"({4 * FLOATS:,} bytes of float32). Check that every gain and bias is in it."
        )
    graph, weights = transformer(SPEC), {}
    for stretch in LAYOUT:
        tensor = buffer.ravel()[stretch.offset :][: prod(stretch.shape)].reshape(stretch.shape)
        shares = np.split(tensor.T, len(stretch.weights))
        for name, share in zip(stretch.weights, shares, strict=True):
            weights[name] = share.reshape(graph.shape(name))
    return weights


def seeded_buffer(seed: int) -> NDArray[np.float32]:
    """No gain is 1 and no bias is 0, and attention is uneven, so that a mistake shows."""
    dice, tensors = np.random.default_rng([seed, 0]), []
    for stretch in LAYOUT:
        spread = 1.5 / stretch.shape[0] ** 0.5 if len(stretch.shape) == 2 else 0.2
        values = dice.standard_normal(prod(stretch.shape), np.float32) * spread
        tensors.append(values + 1 if stretch.title.endswith("gain") else values)
    return np.concatenate(tensors)


def seeded_input(seed: int, tokens: int) -> NDArray[np.float32]:
    """A longer input starts with the rows of a shorter one."""
    return np.random.default_rng([seed, 1]).standard_normal((tokens, WIDTH), np.float32)
