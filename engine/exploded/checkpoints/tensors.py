"""The tensors in a safetensors file, mapped where they lie."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from exploded.checkpoints.files import read_bytes
from exploded.errors import Error
from exploded.graph import Array

NUMBER_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "F64": "<f8"}


@dataclass(frozen=True)
class Tensor:
    key: str
    file: Path
    offset: int
    number_type: str
    shape: tuple[int, ...]

    def mapped(self) -> Array:
        """As stored, and read-only. Its pages count as this process's only while it lives."""
        if self.number_type != "BF16":
            return self._raw()
        import ml_dtypes  # Slow to import, and NumPy has no bfloat16 of its own.

        return self._raw().view(ml_dtypes.bfloat16)

    def readable(self, rows: slice = slice(None)) -> Array:
        """In one of NumPy's own types, which for bfloat16 takes a copy."""
        raw = self._raw()[rows]
        if self.number_type == "BF16":  # It is the upper half of a float32.
            return np.left_shift(raw, 16, dtype=np.uint32).view(np.float32)
        return raw

    def equals(self, other: "Tensor") -> bool:
        """For two tables, of which neither is widened whole."""
        if self.shape != other.shape or len(self.shape) != 2:
            return False
        bands = (slice(first, first + 4096) for first in range(0, self.shape[0], 4096))
        return all(np.array_equal(self.readable(rows), other.readable(rows)) for rows in bands)

    def _raw(self) -> Array:
        if self.number_type not in NUMBER_TYPES:
            raise Error(
                f"The tensor {self.key} holds {self.number_type} numbers. Use unquantised weights: "
                "float32, float16 or bfloat16."
            )
        dtype = np.dtype(NUMBER_TYPES[self.number_type])
        return np.asarray(np.memmap(self.file, dtype, "r", self.offset, self.shape))


def tensors_in(file: Path) -> list[Tensor]:
    """The library checks the file. It is not asked for the tensors, since it would copy each."""
    read_bytes(file, 64)  # The library calls any file that it may not open missing.
    try:
        safe_open(file, "numpy")
    except (SafetensorError, OSError) as error:
        raise Error(
            f"{file.name} is not a whole safetensors file: it is cut off or damaged ({error}). "
            "Get it again."
        ) from None
    with file.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        start = stream.tell()
    header.pop("__metadata__", None)
    return [
        Tensor(key, file, start + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
        for key, entry in header.items()
    ]
