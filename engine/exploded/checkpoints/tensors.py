"""The tensors in a safetensors file, read where they lie.

The format's library maps the file into memory, even to check it, so a save in place would kill us.
"""

import json
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np

from exploded.basics.errors import Error
from exploded.checkpoints.files import read_bytes
from exploded.checkpoints.opened import Opened
from exploded.devices.stored import BFLOAT16, InFile, Stored

NUMBER_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": BFLOAT16.str, "F64": "<f8"}
MOST_HEADER_BYTES = 10**8  # The format's own limit.
COMPARED_VALUES = 2**18


@dataclass(frozen=True)
class Tensor:
    key: str
    file: Opened
    offset: int
    number_type: str
    shape: tuple[int, ...]

    def stored(self) -> Stored:
        if self.number_type not in NUMBER_TYPES:
            raise Error(
                f"The tensor {self.key} holds {self.number_type} numbers. Use unquantised weights: "
                "float32, float16 or bfloat16."
            )
        dtype = np.dtype(NUMBER_TYPES[self.number_type])
        return InFile.at(self.file.read_into, self.offset, dtype, self.shape)

    def equals(self, other: "Tensor") -> bool:
        """For two tables, of which neither is widened whole."""
        if self.shape != other.shape or len(self.shape) != 2:
            return False
        ours, theirs = self.stored().reshape(-1), other.stored().reshape(-1)
        bands = (slice(at, at + COMPARED_VALUES) for at in range(0, ours.size, COMPARED_VALUES))
        return all(np.array_equal(ours[band].widened(), theirs[band].widened()) for band in bands)


def tensors_in(file: Path) -> list[Tensor]:
    read_bytes(file, 64)  # Names a Git LFS pointer for what it is.
    try:
        return _listed(Opened(file))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise Error(
            f"{file.name} is not a whole safetensors file: it is cut off or damaged. Get it again."
        ) from None


def _listed(file: Opened) -> list[Tensor]:
    """A length, a header of that length, and then tensors that fill the rest of the file."""
    length = int.from_bytes(file.read(0, 8).data, "little")
    if length > MOST_HEADER_BYTES:
        raise ValueError
    header = json.loads(file.read(8, length).tobytes())
    header.pop("__metadata__", None)
    tensors, end = [], 0
    for key, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        (start, stop), shape = entry["data_offsets"], tuple(entry["shape"])
        tensor = Tensor(key, file, 8 + length + end, entry["dtype"], shape)
        if start != end or not all(type(n) is int and n >= 0 for n in (stop, stop - start, *shape)):
            raise ValueError
        dtype = NUMBER_TYPES.get(tensor.number_type)
        if dtype and stop - start != prod(shape) * np.dtype(dtype).itemsize:
            raise ValueError
        tensors.append(tensor)
        end = stop
    if 8 + length + end != file.size:
        raise ValueError
    return tensors
