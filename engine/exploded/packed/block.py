"""Running the packed block on an input of the user's."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import sha256

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exploded.basics.errors import Error
from exploded.devices import Device, choose_device
from exploded.edits import Edit
from exploded.graph.spec import Spec
from exploded.packed.comparison import TOLERANCE, compare
from exploded.packed.layout import SPEC, WIDTH, unpack
from exploded.packed.report import Comparison
from exploded.packed.steps import floats
from exploded.public import Model, Run
from exploded.text.tokens import Tokenizer


class Rows(Tokenizer):
    """A prompt is a number: how many rows of x to run."""

    def __init__(self, rows: int) -> None:
        self.rows = rows

    def split(self, text: str, special: bool = True) -> list[int]:
        count = text.strip()
        if not (count.isdecimal() and len(count) < 10 and 1 <= int(count) <= self.rows):
            raise Error(
                "The packed block reads no text. "
                f"Type how many rows of x to run, from 1 to {self.rows:,}."
            )
        return list(range(int(count)))

    def spell(self, id: int) -> bytes:
        return f"x{id}".encode()


class PackedBlock:
    def __init__(self, weights: ArrayLike, spec: Spec, device: Device) -> None:
        self.spec, self.device = spec, device
        self._buffer = floats("The buffer", weights).astype(np.float32, copy=False)
        with device.computing():
            self._arrays = {name: device.put(w) for name, w in unpack(self._buffer).items()}

    def __repr__(self) -> str:
        mask = "with" if self.spec.causal else "without"
        return f"<PackedBlock {mask} a mask, {self.device.name}>"

    def run(self, x: ArrayLike, edits: Iterable[Edit] = ()) -> Run:
        """`x` is tokens by 768, or flat. The output is `blocks.0.resid_post`."""
        model = self._holding(rows_of(x), "")
        return model.run(range(model.spec.context), edits=edits)

    def compare(
        self, x: ArrayLike, yours: Mapping[str, ArrayLike] | ArrayLike, tolerance: float = TOLERANCE
    ) -> Comparison:
        """Check any of a kernel's steps, such as `{"q": q, "output": y}`. Print the result."""
        steps = yours if isinstance(yours, Mapping) else {"output": yours}
        return compare(self.run(x), steps, tolerance)

    def model(self, x: ArrayLike) -> Model:
        """For serving: its ids pick rows of `x`, and its revision follows the data."""
        rows = rows_of(x)
        data = self._buffer.tobytes() + rows.tobytes() + repr(self.spec).encode()
        return self._holding(rows, sha256(data).hexdigest()[:40])

    def _holding(self, x: NDArray[np.float32], revision: str) -> Model:
        spec = replace(self.spec, vocabulary=len(x), context=len(x))
        with self.device.computing():
            arrays = {**self._arrays, "x": self.device.put(x)}
        return Model("Packed block", spec, revision, Rows(len(x)), self.device, arrays, False)


def packed_block(
    weights: ArrayLike, causal: bool = False, device: str | Device = "auto"
) -> PackedBlock:
    """One block of GPT-2 small, from a flat buffer of 7,087,872 floats."""
    return PackedBlock(weights, replace(SPEC, causal=bool(causal)), choose_device(device))


def rows_of(x: ArrayLike) -> NDArray[np.float32]:
    rows = floats("x", x).astype(np.float32, copy=False)
    flat = rows.ndim == 1 and rows.size % WIDTH == 0
    if not rows.size or not (flat or (rows.shape[-1:] == (WIDTH,) and set(rows.shape[:-2]) <= {1})):
        raise Error(
            f"x has shape {rows.shape}. The packed block takes one sequence, (tokens, {WIDTH})."
        )
    return rows.reshape(-1, WIDTH)
