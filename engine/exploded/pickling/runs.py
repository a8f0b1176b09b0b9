"""A run is pickled with what it stores. Inside an analysis, it is its tokens and edits alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from exploded.devices import choose_device
from exploded.edits import Edit
from exploded.evaluation.editing import Editor
from exploded.evaluation.forward import LAST, Forward
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Segment
from exploded.graph.parts import Block, Box
from exploded.pickling.models import Reduced
from exploded.public import Model, Run
from exploded.text.prompts import Sequences
from exploded.text.tokens import Token


@dataclass(frozen=True)
class PickledRecord:
    """What one reader stores, on the host."""

    places: Mapping[str, object]  # The buffer's layout, which another version may not share.
    buffer: NDArray[np.float32]
    logits: NDArray[np.float32] | None  # The last token's.

    @classmethod
    def of(cls, read: Reader) -> "PickledRecord":
        record, device = read.record, read.device
        with device.computing():
            buffer = device.empty((record.tokens * record.layout.floats,))
            Segment(record.layout, record.tokens, buffer).fill(record.pieces)
            logits = device.to_host(read.held["logits"][1]) if "logits" in read.held else None
            return cls(record.layout.places, device.to_host(buffer), logits)

    def reader(
        self, forward: Forward, ids: tuple[int, ...], editor: Editor, source: Reader | None
    ) -> Reader:
        on_device, layout = forward.device.xp.asarray, forward.layout
        if self.places != layout.places:
            raise _NeedsModel
        segment = Segment(layout, len(ids), on_device(self.buffer))
        record = forward.empty_record.extended(segment, len(ids))
        read = forward.reader(ids, record, editor, source)
        if self.logits is not None:
            read.hold("logits", LAST, on_device(self.logits))
        return read


class _NeedsModel(Exception):
    """What was pickled is not enough."""


class _Absent:
    """Stands for a weight that is not loaded."""

    def __getitem__(self, index: object) -> NoReturn:
        raise _NeedsModel


@dataclass(frozen=True)
class PickledRun:
    """All that is pickled of a run. With nothing `stored`, it is computed again when read."""

    model: Model
    given: Sequences
    edits: tuple[Edit, ...]
    last_block: Block | None
    tokens: tuple[Token, ...]
    source_tokens: tuple[Token, ...]
    stored: tuple[PickledRecord, ...] = ()  # In the order of the pass: any encoder's first.

    @classmethod
    def of(cls, run: Run, with_stored: bool) -> "PickledRun":
        if isinstance(run, Restored):
            return run.pickled if with_stored else replace(run.pickled, stored=())
        # A run that ends early has room for the later blocks, which holds no numbers yet.
        readers = [run.reader.source, run.reader] if with_stored and not run.last_block else []
        stored = tuple(PickledRecord.of(read) for read in readers if read)
        tokens = run.tokens, run.source_tokens
        return cls(run.model, run.given, run.edits, run.last_block, *tokens, stored)


class Restored(Run):
    """An unpickled run. It loads its model only for what needs a weight or the tokenizer."""

    def __init__(self, pickled: PickledRun) -> None:
        self.pickled, self.model, self.given = pickled, pickled.model, pickled.given
        self.ids, self.source_ids = pickled.given.ids, pickled.given.source
        self.last_block = pickled.last_block
        vars(self).update(tokens=pickled.tokens, source_tokens=pickled.source_tokens)

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.pickled.edits

    def fetch(self, name: str, box: Box) -> NDArray[np.float32]:
        if "reader" not in vars(self):
            with suppress(_NeedsModel):
                return self._weightless.fetch(name, box)
        return super().fetch(name, box)

    @cached_property
    def reader(self) -> Reader:  # type: ignore[override]
        with suppress(_NeedsModel):
            return self._reader(self.model.encoder if self.source_ids else None, self.model.forward)
        steps = self.model.stream(self.given, self.edits)
        return next(run for run in steps if run.last_block == self.last_block).reader

    @cached_property
    def _weightless(self) -> Reader:
        graph, device = self.model.graph, choose_device("cpu")
        absent = dict.fromkeys([*graph.weights, "x"], _Absent())
        encoder = Forward(graph, device, absent, on_source=True) if self.source_ids else None
        return self._reader(encoder, Forward(graph, device, absent))

    def _reader(self, encoder: Forward | None, forward: Forward) -> Reader:
        if not self.pickled.stored:
            raise _NeedsModel
        first, last = self.pickled.stored[0], self.pickled.stored[-1]
        with forward.device.computing():
            editor = Editor(forward.graph, forward.device, self.edits)
            source = first.reader(encoder, self.source_ids, editor, None) if encoder else None
            return last.reader(forward, self.ids, editor, source)


def reduce_run(run: Run) -> Reduced:
    return Restored, (PickledRun.of(run, with_stored=True),)


def reduce_analysis(analysis: object) -> Reduced:
    """Its own numbers are a few kB, and each of its runs stores MBs."""
    state = {
        name: Restored(PickledRun.of(value, with_stored=False)) if isinstance(value, Run) else value
        for name, value in vars(analysis).items()
    }
    return object.__new__, (type(analysis),), state
