"""The packed block, on the test data that `exploded block` makes by default."""

import numpy as np
from numpy.typing import NDArray

from exploded.packed.block import Rows
from exploded.packed.layout import SPEC, seeded_buffer, seeded_input, unpack
from exploded.text.tokens import Tokenizer

__all__ = ["SPEC", "tokenizer", "weights"]


def weights() -> dict[str, NDArray[np.float32]]:
    return {**unpack(seeded_buffer(0)), "x": seeded_input(0, SPEC.context)}


def tokenizer() -> Tokenizer:
    return Rows(SPEC.context)
