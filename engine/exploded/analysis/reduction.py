"""Cutting an intermediate or a weight down to what fits on a screen."""

from collections.abc import Sequence
from itertools import groupby
from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.basics.progress import step
from exploded.graph.indexing import Item, index_in, locate
from exploded.models.model import CoreModel
from exploded.models.readable import Readable

BAND_CELLS = 2**22


def weight(model: CoreModel, name: str) -> Readable:
    model.weights.read(name, (slice(0),))  # Refuses an unknown name.
    axes, shape = model.graph.axes[name], model.graph.shape(name)
    return Readable(name, axes, shape, lambda index: model.weights.read(name, index))


class Excerpt:
    """A slice, whose shape is known before anything is computed.

    `positions` keeps those tokens on each `token` and `key` axis that `index` leaves whole, and
    `sources` does so on the `source` axis.
    `fit` pools the slice down to at most that shape, keeping each bin's greatest magnitude.
    """

    def __init__(
        self,
        array: Readable,
        index: Sequence[Item] = (),
        positions: Sequence[int] | None = None,
        fit: Sequence[int] | None = None,
        sources: Sequence[int] | None = None,
    ) -> None:
        self.array = array
        box, finish = locate(array.name, array.axes, array.shape, index)
        self._picked: dict[str, Sequence[int]] = {}  # On every axis, even those that are dropped.
        for axis, size, last in zip(array.axes, array.shape, finish, strict=True):
            self._picked[axis] = picked = range(size)[box[axis]]
            if isinstance(last, slice):
                self._picked[axis] = picked[last]
                kept = {"token": positions, "key": positions, "source": sources}.get(axis)
                if kept is not None and len(picked) == size:
                    self._picked[axis] = [index_in(at, size, "the prompt") for at in kept]
        self.axes = tuple(a for a, last in zip(array.axes, finish, strict=True) if last != 0)
        lengths = [len(self._picked[axis]) for axis in self.axes]
        if fit is not None and (len(fit) != len(lengths) or min(fit, default=1) < 1):
            raise Error(f"`fit` needs a size of 1 or more for each of: {', '.join(self.axes)}.")
        self.shape = tuple(map(min, lengths, fit or lengths))
        self.cells = prod(lengths)  # Before pooling.
        self._banded = "token" if "token" in array.axes else array.axes[0]

    def values(self) -> NDArray[np.float32]:
        """Computed in bands of rows, so that a pooled pattern never stands whole in memory."""
        if 0 in self.shape:
            return np.empty(self.shape, np.float32)
        sizes = dict(zip(self.axes, self.shape, strict=True))
        pooled, done = np.empty([sizes.get(axis, 1) for axis in self._picked], np.float32), 0
        for rows in self._bands():
            with step():  # Nothing of a band outlives its step, however many reads wait for theirs.
                self._pool_band(rows, done, pooled)
            done += len(rows)
        return pooled.reshape(self.shape)

    def _pool_band(self, rows: range, done: int, pooled: NDArray[np.float32]) -> None:
        band = self.array.read(tuple(self._slice(axis, rows) for axis in self._picked))
        along = self.array.axes.index(self._banded)
        for place, picked in enumerate(self._picked.values()):
            if place != along:
                band = band if isinstance(picked, range) else band.take(picked, place)
                band = _pool(band, place, _starts(len(picked), pooled.shape[place]))
        starts = _starts(len(self._picked[self._banded]), pooled.shape[along])
        own = starts[(done < starts) & (starts < done + len(rows))] - done
        band = _pool(band, along, np.r_[0, own])
        first = int(np.searchsorted(starts, done, "right")) - 1
        bins = pooled[*[slice(None)] * along, first : first + len(own) + 1]
        if starts[first] < done:  # Its first bin began in the band before.
            band = np.concatenate([bins.take([0], along), band], along)
            band = _pool(band, along, np.delete(np.arange(band.shape[along]), 1))
        bins[...] = band

    def _bands(self) -> list[range]:
        rows = self._picked[self._banded]
        if isinstance(rows, range):
            stretches = [rows]
        else:
            consecutive = groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
            groups = [[row for _, row in group] for _, group in consecutive]
            stretches = [range(group[0], group[-1] + 1) for group in groups]
        length = self.array.shape[self.array.axes.index(self._banded)]
        band = max(8, BAND_CELLS * length // prod(self.array.shape))
        return [some[at : at + band] for some in stretches for at in range(0, len(some), band)]

    def _slice(self, axis: str, rows: range) -> slice:
        picked = rows if axis == self._banded else self._picked[axis]
        if not isinstance(picked, range):
            return slice(None)
        return slice(picked.start, picked.stop if picked.stop >= 0 else None, picked.step)


def _starts(length: int, bins: int) -> NDArray[np.intp]:
    return np.arange(bins) * length // bins


def _pool(values: NDArray[np.float32], axis: int, starts: NDArray[np.intp]) -> NDArray[np.float32]:
    if len(starts) == values.shape[axis]:
        return values
    high = np.maximum.reduceat(values, starts, axis)
    if values.min() >= 0:
        return high
    # A masked score is no value at all: a bin is masked only if all of it is.
    low = np.minimum.reduceat(np.where(values == -np.inf, np.inf, values), starts, axis)
    return np.where(-low > high, np.where(high == -np.inf, high, low), high)
