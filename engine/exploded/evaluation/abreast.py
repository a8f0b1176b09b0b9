"""Many texts that grow together. A pass has one row for each, so all share its products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from exploded.evaluation.batch import Passing
from exploded.evaluation.forward import Forward
from exploded.evaluation.reader import Reader
from exploded.graph.packed_rows import PackedRows
from exploded.graph.rows import Mask


@dataclass(frozen=True)
class NewestRows(PackedRows):
    """The newest token of each text. Its keys are that text's `length` rows of a cache."""

    def bands(self, rows: range, size: int) -> Iterator[range]:
        yield rows

    def seen(self, axis: str, mask: Mask | None, queries: slice) -> slice:
        return slice(0, self.length, 1) if axis == "key" else slice(None)

    def holding(self, axis: str, queries: slice, keys: slice) -> tuple[slice, int]:
        texts = queries.stop - queries.start
        return slice(queries.start * self.length, queries.stop * self.length), texts


class Abreast:
    """Keeps only the keys and values. The mask hides the rows that are yet to be written."""

    def __init__(self, forward: Forward, texts: int, length: int) -> None:
        self.forward, self.length, self.position = forward, length, 0
        graph, device = forward.graph, forward.device
        self._record = forward.empty_record.extended(Passing(forward, texts), texts)
        heads, width = graph.sizes["kv_head"], graph.sizes["head_channel"]
        with device.computing():  # Heads come first, as attention takes them.
            self._caches = {
                name: device.xp.zeros((heads, texts, length, width), np.float32)
                for name in graph.kv_cache
            }
            self._as_parts = forward.weights | {
                name: cache.reshape(heads, -1, width).swapaxes(0, 1)
                for name, cache in self._caches.items()
            }

    def add(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """One more token for each text. Gives texts by words: the logits of the next."""
        forward, device, graph = self.forward, self.forward.device, self.forward.graph
        with device.computing():
            positions = device.xp.asarray(np.full(len(ids), self.position))
            rows = NewestRows(device.xp.asarray(np.array(ids)), positions, length=self.length)
        new, cached = (
            Reader(given, rows, self._record, forward.no_edits)
            for given in (forward.weights, self._as_parts)
        )
        for block, parts in zip(forward.blocks, forward.steps, strict=True):
            with device.computing():
                for attends, stage in groupby(parts, graph.spans_keys):
                    for name, cache in self._caches.items() if attends else ():
                        if graph.parts[name].block == block.number:
                            cache[:, :, self.position] = new(name, {}).swapaxes(0, 1)
                    forward.step(cached if attends else new, list(stage))
        self.position += 1
        return new.fetch("logits", {})
