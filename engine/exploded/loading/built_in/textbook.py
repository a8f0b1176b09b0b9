"""The encoder-decoder of 2017, small enough to check by hand. Every matrix is an identity."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.graph.spec import Spec
from exploded.graph.transformer import transformer
from exploded.text.tokens import Tokenizer

SPEC = Spec(
    width=4,
    blocks=2,
    encoder_blocks=2,
    heads=2,
    kv_heads=2,
    head_width=2,
    units=16,
    vocabulary=5,
    context=64,
    arrangement="post_norm",
    norm="layer",
    eps=1e-5,
    positions="sinusoidal",
    attention_bias=False,
    output_bias=False,
    activation="relu",
    gated=False,
    mlp_bias=True,
    tied=False,
    embedding_scale=2.0,  # The square root of the width.
)


def weights() -> dict[str, NDArray[np.float32]]:
    graph, w = transformer(SPEC), {}
    for name, axes in graph.weights.items():
        shape = graph.shape(name)
        if len(axes) == 1:
            w[name] = np.full(shape, name.endswith(".weight"), np.float32)  # A gain, or a bias.
        else:
            rows = SPEC.width if "head_channel" in axes else shape[0]
            w[name] = np.eye(rows, prod(shape) // rows, dtype=np.float32).reshape(shape)
    w["embed.weight"][4, 3] = 1
    return w


class Digits(Tokenizer):
    """A token is one of the digits 0 to 4. Spaces and commas between them are optional."""

    start = 2

    def split(self, text: str, special: bool = True) -> list[int]:
        digits = "".join(text.replace(",", " ").split())
        if stray := [letter for letter in digits if letter not in "01234"]:
            raise Error(f"The textbook model has no token {stray[0]!r}. Type digits from 0 to 4.")
        return [int(digit) for digit in digits]

    def spell(self, id: int) -> bytes:
        return str(id).encode()


def tokenizer() -> Tokenizer:
    return Digits()
