"""A model's weights, for a user to read."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import UnknownName
from exploded.basics.hints import hint
from exploded.devices import Array, Device
from exploded.graph.parts import Graph


class UnknownWeight(UnknownName, KeyError):
    __str__ = Exception.__str__  # A KeyError would put its message in quotes.


class Weights(Mapping[str, NDArray[np.float32]]):
    """Read-only NumPy arrays, named after the part that each makes, with output axes first."""

    def __init__(self, arrays: Mapping[str, Array], device: Device, graph: Graph) -> None:
        self._arrays, self._device, self._constants = arrays, device, graph.constants

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.read(name, ())

    def __repr__(self) -> str:
        return f"<{len(self)} weights, from {next(iter(self))} on>"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def read(self, name: str, index: tuple[slice, ...]) -> NDArray[np.float32]:
        """Of a weight or a constant. Only this slice is copied from a GPU, or widened."""
        if name in self._constants:
            return np.array(self._constants[name][1][index], np.float32)
        if name == "logits.weight" and name not in self._arrays:
            raise UnknownWeight("This model's unembedding is tied: read embed.weight.")
        if name not in self._arrays:
            raise UnknownWeight(f"This model has no weight {name!r}.{hint(str(name), self)}")
        with self._device.computing():
            values = self._device.to_host(self._arrays[name][index]).view()
        values.flags.writeable = False
        return values
