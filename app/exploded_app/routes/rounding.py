"""How many digits a lesson keeps. Its numbers stay float32, so none can overflow."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded import Model
from exploded.analysis.sampling import likeliest
from exploded.hosting import Sequences
from exploded.hosting.description import Axes, Part

EXACT, FINE, COARSE = 24, 11, 7  # Significant bits.
EXACT_VALUES = 2**19  # A run with no more than this is not rounded at all.
EXACT_TOKENS = 100
STEPS = 6  # A pattern's steps, and what it carries, are about this many times its size.
STATEMENT = (
    "Attention's scores and weights, the norms' divisors, predictions, the lens, and the logits "
    f"and probabilities of the {EXACT_TOKENS} likeliest tokens are the engine's own numbers. Other "
    f"values, and the table in Steps, are rounded to {FINE} significant bits "
    f"(within {2**-FINE:.2%}), so a last digit can be off. "
    f"Each head's result and the unlikely tokens' probabilities have {COARSE} (within "
    f"{2**-COARSE:.1%})."
)


def bits_of(model: Model, given: Sequences) -> dict[str, int]:
    exact = is_small(model, given)
    return {name: EXACT if exact else _bits(part) for name, part in model.graph.parts.items()}


def is_small(model: Model, given: Sequences) -> bool:
    return sum(_sizes(model, given).values()) <= EXACT_VALUES


def bytes_in_file(model: Model, given: Sequences) -> int:
    """About. Compressed, a sign and an exponent take 3 bits, and base64 puts 6 in a byte."""
    bits = bits_of(model, given)
    return sum(size * (bits[name] + 3) for name, size in _sizes(model, given).items()) // 6


def steps_bytes(model: Model, given: Sequences) -> int:
    """What the patterns' steps add to that, if they are kept for every token."""
    return sum(_readings(model, given)) * (FINE + 3) // 6


def working_bytes(model: Model, given: Sequences) -> int:
    """The largest intermediate, and the copies that rounding and packing it make."""
    return 5 * 4 * max(*_sizes(model, given).values(), *_readings(model, given))


def kept(values: NDArray[np.float32], axes: Axes, bits: int) -> NDArray[np.float32]:
    shorter = rounded(values, bits)
    if axes[-1] == "vocabulary":
        for row, own in zip(shorter, values, strict=True):
            ids = likeliest(own, EXACT_TOKENS)
            row[ids] = own[ids]
    return shorter


def rounded(values: NDArray[np.float32], bits: int) -> NDArray[np.float32]:
    """To the nearest. The zeros that end each number cost nothing once compressed."""
    step = 1 << (EXACT - bits)
    words = np.ascontiguousarray(values).view(np.uint32)
    shorter = ((words + np.uint32(step // 2)) & np.uint32(2**32 - step)).view(np.float32)
    return np.where(np.isfinite(values) & np.isfinite(shorter), shorter, values)


def _bits(part: Part) -> int:
    if part.axes[-1] in ("key", "source", "one", "label", "expert", "choice"):
        return EXACT
    return COARSE if part.op.kind == "head_write" or part.name == "probs" else FINE


def _readings(model: Model, given: Sequences) -> list[int]:
    sizes = _sizes(model, given)
    return [STEPS * sizes[f"{name}.pattern"] for name in model.graph.attentions]


def _sizes(model: Model, given: Sequences) -> dict[str, int]:
    return {name: prod(model.graph.shape(name, *given.lengths)) for name in model.graph.parts}
