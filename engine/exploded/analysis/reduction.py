"""Cutting an intermediate down to what fits on a screen."""

from collections.abc import Sequence
from itertools import groupby
from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded.errors import Error
from exploded.graph import SEQUENCE_AXES, Axes
from exploded.indexing import Item, locate, position
from exploded.run import Run

BAND_CELLS = 2**22


class Excerpt:
    """A slice of an intermediate, whose shape is known before anything is computed.

    `positions` keeps those tokens on each sequence axis that `index` leaves whole.
    `fit` pools the slice down to at most that shape, keeping each bin's greatest magnitude.
    """

    def __init__(
        self,
        run: Run,
        name: str,
        index: Sequence[Item] = (),
        positions: Sequence[int] | None = None,
        fit: Sequence[int] | None = None,
    ) -> None:
        self.run, self.name = run, run.part(name).name
        axes, whole = run.part(name).axes, run.shape(name)
        box, finish = locate(self.name, axes, whole, index)
        self._picked: dict[str, Sequence[int]] = {}  # On every axis, even those that are dropped.
        for axis, size, last in zip(axes, whole, finish, strict=True):
            picked = range(size)[box[axis]]
            self._picked[axis] = picked[last] if isinstance(last, slice) else picked
            if (
                positions is not None
                and axis in SEQUENCE_AXES
                and len(picked) == size
                and last != 0
            ):
                self._picked[axis] = [position(at, size, "the prompt") for at in positions]
        self.axes: Axes = tuple(a for a, last in zip(axes, finish, strict=True) if last != 0)
        lengths = [len(self._picked[axis]) for axis in self.axes]
        if fit is not None and (len(fit) != len(lengths) or min(fit, default=1) < 1):
            raise Error(f"`fit` needs a size of 1 or more for each of: {', '.join(self.axes)}.")
        self.shape = tuple(map(min, lengths, fit or lengths))
        self.cells = prod(lengths)  # Before pooling.

    def values(self) -> NDArray[np.float32]:
        """Computed in bands of tokens, so that a pooled pattern never stands whole in memory."""
        if 0 in self.shape:
            return np.empty(self.shape, np.float32)
        sizes = dict(zip(self.axes, self.shape, strict=True))
        along = list(self._picked).index("token")
        bands = []
        for rows in self._bands():
            band = self.run[self.name, *(self._read(axis, rows) for axis in self._picked)]
            for place, (axis, picked) in enumerate(self._picked.items()):
                if axis != "token":
                    band = band if isinstance(picked, range) else band.take(picked, place)
                    band = _pool(band, place, sizes.get(axis, 1))
            bands.append(band)
        return _pool(np.concatenate(bands, along), along, sizes.get("token", 1)).reshape(self.shape)

    def _bands(self) -> list[range]:
        tokens = self._picked["token"]
        if isinstance(tokens, range):
            stretches = [tokens]
        else:
            consecutive = groupby(enumerate(tokens), lambda pair: pair[1] - pair[0])
            groups = [[token for _, token in group] for _, group in consecutive]
            stretches = [range(group[0], group[-1] + 1) for group in groups]
        rows = max(1, BAND_CELLS * len(self.run.ids) // prod(self.run.shape(self.name)))
        return [some[at : at + rows] for some in stretches for at in range(0, len(some), rows)]

    def _read(self, axis: str, rows: range) -> slice:
        picked = rows if axis == "token" else self._picked[axis]
        if not isinstance(picked, range):
            return slice(None)
        return slice(picked.start, picked.stop if picked.stop >= 0 else None, picked.step)


def _pool(values: NDArray[np.float32], axis: int, bins: int) -> NDArray[np.float32]:
    if bins == values.shape[axis]:
        return values
    starts = np.arange(bins) * values.shape[axis] // bins
    high = np.maximum.reduceat(values, starts, axis)
    # A masked score is no value at all: a bin is masked only if all of it is.
    low = np.minimum.reduceat(np.where(values == -np.inf, np.inf, values), starts, axis)
    return np.where(-low > high, np.where(high == -np.inf, high, low), high)
