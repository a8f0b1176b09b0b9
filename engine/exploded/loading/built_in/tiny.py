"""A model small enough to wire by hand: it continues a pattern that it has seen once before.

Every byte and every position is written as its 8 bits, each +1 or −1, so that two codes have a dot
product of 8 when they are equal and of at most 6 when they are not. The stream is a row of such
fields, and each head or MLP copies one field into another.
"""

import numpy as np
from numpy.typing import NDArray

from exploded.graph.spec import Spec
from exploded.graph.transformer import transformer
from exploded.text.tokens import Bytes

SPEC = Spec(
    width=90,
    blocks=2,
    heads=4,
    kv_heads=4,
    head_width=9,
    units=32,
    vocabulary=256,
    context=256,
    norm="rms",
    eps=1e-5,
    positions="learned",
    activation="relu",
    gated=False,
    attention_bias=False,
    output_bias=False,
    mlp_bias=False,
    tied=False,
)

(BYTE, HERE, ONE_BACK, PREVIOUS, FIRST, OWN, AVERAGE, CUE, ANSWER, COPIED, GUESS) = (
    slice(start, start + 8) for start in range(0, 88, 8)
)
IS_FIRST, STEADY = 88, 89
# One large constant channel keeps every norm's divisor nearly the same, and serves as a bias.
STEADY_VALUE = 40.0
SHARP = 18.0  # Scores are divided by 3, so one wrong bit costs 12.


def tokenizer() -> Bytes:
    return Bytes()


def weights() -> dict[str, NDArray[np.float32]]:
    graph = transformer(SPEC)
    w = {name: np.zeros(graph.shape(name), np.float32) for name in graph.weights}
    codes = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) * 2.0 - 1
    copy = np.eye(8)

    w["embed.weight"][:, BYTE] = codes
    positions = w["pos_embed.weight"]
    positions[:, HERE] = codes
    positions[:, ONE_BACK] = codes[np.maximum(np.arange(256) - 1, 0)]
    positions[0, IS_FIRST] = 1
    positions[:, STEADY] = STEADY_VALUE
    for name in w:
        if "ln" in name:  # Each gain undoes its divisor.
            w[name][:] = STEADY_VALUE / SPEC.width**0.5

    def match(block: int, head: int, query: slice, key: slice) -> None:
        w[f"blocks.{block}.attn.q.weight"][head, :8, query] = SHARP * copy
        w[f"blocks.{block}.attn.k.weight"][head, :8, key] = copy

    def park(block: int, head: int) -> None:
        """The first token scores 7: less than a match, and more than a near miss."""
        w[f"blocks.{block}.attn.q.weight"][head, 8, STEADY] = SHARP / STEADY_VALUE
        w[f"blocks.{block}.attn.k.weight"][head, 8, IS_FIRST] = 7

    def carry(block: int, head: int, source: slice, target: slice) -> None:
        w[f"blocks.{block}.attn.v.weight"][head, :8, source] = copy
        w[f"blocks.{block}.attn_out.weight"][target, head, :8] = copy

    def relay(block: int, first: int, source: slice, target: slice, sign: int = 1) -> slice:
        """16 MLP units that pass a field on, one for each bit and each sign."""
        units = slice(first, first + 16)
        w[f"blocks.{block}.mlp.pre.weight"][units, source] = np.vstack([copy, -copy])
        w[f"blocks.{block}.mlp_out.weight"][target, units] = sign * np.hstack([copy, -copy])
        return units

    # Block 0's heads fetch the previous byte, the first, the token's own, and the average so far.
    match(0, 0, ONE_BACK, HERE)
    park(0, 1)
    match(0, 2, HERE, HERE)
    for head, target in enumerate([PREVIOUS, FIRST, OWN, AVERAGE]):
        carry(0, head, BYTE, target)
    # Its MLP files each token as "after CUE came ANSWER". Nothing came before the first token.
    for units in relay(0, 0, PREVIOUS, CUE), relay(0, 16, OWN, ANSWER):
        w["blocks.0.mlp.pre.weight"][units, IS_FIRST] = -2

    # Block 1's induction head finds a token whose cue is this byte, and copies its answer.
    match(1, 0, BYTE, CUE)
    carry(1, 0, ANSWER, COPIED)
    for head in range(SPEC.heads):
        park(1, head)
    # Its MLP clips the copy at a half, by taking away what lies above: a mixed vote still counts.
    relay(1, 0, COPIED, GUESS)
    above = relay(1, 16, COPIED, GUESS, sign=-1)
    w["blocks.1.mlp.pre.weight"][above, STEADY] = -0.5 / STEADY_VALUE

    w["logits.weight"][:, GUESS] = 6 * codes
    return w
