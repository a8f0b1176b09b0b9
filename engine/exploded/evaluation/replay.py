"""The forward pass on a GPU, where launching a short prompt's kernels costs more than they do.

The launches of the plain pass are captured once and then replayed. A capture fixes addresses and
shapes, so it works in a scratch buffer, on a padded sequence:

    earlier tokens, padding | new tokens, padding

Padding takes a position after every real one, and so the causal mask hides it. An encoder has
no mask, so only causal, decoder-only models are replayed.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exploded.devices import Array, Device
from exploded.devices.device import CapturingDevice
from exploded.evaluation.editing import Editor
from exploded.evaluation.forward import LAST, Forward
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Piece, Record, Segment
from exploded.evaluation.reuse import Reuse
from exploded.graph.parts import Graph
from exploded.graph.rows import Rows

SCRATCH_FLOATS = 2**28  # A pass that stores more than this hides its launches behind its work.
MOST_CAPTURES = 64


@dataclass(frozen=True)
class Capture:
    inputs: Array  # The ids, then the positions, then the last real token's row.
    cache: Segment
    segment: Segment
    logits: Array
    replay: Callable[[], None]


class Replay(Forward):
    def __init__(self, graph: Graph, device: Device, weights: Mapping[str, Array]) -> None:
        super().__init__(graph, device, weights)
        self._captures: OrderedDict[tuple[int, int], Capture] = OrderedDict()
        self._seen: set[tuple[int, int]] = set()

    @cached_property
    def _scratch(self) -> Array:
        most = self._floats(padded(self.graph.sizes["position"], 64), 0) + self._floats(
            0, padded(self.graph.sizes["position"], 8)
        )
        return self.device.empty((min(most, SCRATCH_FLOATS),))

    def __call__(
        self, ids: Sequence[int], editor: Editor, reuse: Reuse, source: Reader | None = None
    ) -> Iterator[Reader]:
        new = len(ids) - reuse.shared
        shape = (padded(reuse.shared, 64), padded(new, 8) if new > 1 else new)
        # Capturing costs a few plain passes, so a shape earns it by coming a second time.
        if editor or not new or shape not in self._seen or self._floats(*shape) > SCRATCH_FLOATS:
            self._seen.add(shape)
            yield from super().__call__(ids, editor, reuse, source)
            return
        with self.device.computing():
            read = self._replayed(ids, reuse.record.prefix(reuse.shared), shape)
            read.taken = reuse.taken
        for _ in range(len(self.steps) + 1):
            yield read

    def _replayed(self, ids: Sequence[int], past: Record, shape: tuple[int, int]) -> Reader:
        capture = self._captures.pop(shape, None) or self._capture(*shape)
        self._captures[shape] = capture
        if len(self._captures) > MOST_CAPTURES:
            self._captures.popitem(last=False)

        before, length, new = shape[0], sum(shape), len(ids) - past.tokens
        tokens, positions = np.full(length, ids[-1]), np.full(length, self.graph.sizes["position"])
        tokens[before : before + new] = ids[past.tokens :]
        positions[: past.tokens] = np.arange(past.tokens)
        positions[before : before + new] = np.arange(past.tokens, len(ids))
        capture.inputs.set(np.concatenate([tokens, positions, [new - 1]]))
        if before:
            capture.cache.buffer.fill(0)  # A masked value still has to be a number.
            capture.cache.fill(past.pieces)
        capture.replay()

        segment = Segment.empty(past.layout, new, self.device)
        segment.fill([Piece(0, new, capture.segment)])
        read = self.reader(ids, past.extended(segment, new), self.no_edits)
        read.hold("logits", LAST, capture.logits.copy())
        return read

    def _capture(self, before: int, new: int) -> Capture:
        layout, length = self.layout, before + new
        split = self._floats(before, 0)
        cache = Segment(layout, before, self._scratch[:split])
        segment = Segment(layout, new, self._scratch[split : self._floats(before, new)])
        inputs = self.device.xp.asarray(np.zeros(2 * length + 1, int))
        logits = self.device.empty((1, self.graph.sizes["vocabulary"]))
        record = self.empty_record.extended(cache, before).extended(segment, new)
        rows = Rows(inputs[:length], inputs[length:-1], in_order=not before)
        read = Reader(self.weights, rows, record, self.no_edits)

        def work() -> None:
            for parts in self.steps:
                self.step(read, parts)
            logits[...] = self.unembed(segment[self.graph.streams[-1]][inputs[-1:]])

        assert isinstance(self.device, CapturingDevice)
        return Capture(inputs, cache, segment, logits, self.device.capture(work))

    def _floats(self, before: int, new: int) -> int:
        return before * self.layout.cache_floats + new * self.layout.floats


def padded(tokens: int, least_step: int) -> int:
    """Rounded up by no more than an eighth, or to a multiple of `least_step`."""
    step = max(least_step, 2 ** tokens.bit_length() // 16)
    return -(-tokens // step) * step
