"""Many changes to one run, each tried alone, in a single pass.

They run as one sequence: the run's own rows, and then a branch for each change, which sees no
other. A branch copies only the tokens that its edits reach, and joins the pass at the first block
that they reach, with the run's stream. Only under a causal mask are there tokens that an edit does
not reach. A change to an encoder has a branch in both towers.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.measure import Divergence, Measure
from exploded.edits import Edit
from exploded.evaluation.branch_editing import BranchEditor, Span, Spans
from exploded.evaluation.editing import Editor
from exploded.evaluation.forward import Forward
from exploded.evaluation.likelihood import log_probability
from exploded.evaluation.reader import Reader
from exploded.evaluation.record import Segment
from exploded.graph.rows import Rows
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun
from exploded.text.prompts import Sequences

BATCH_ROWS = 384


@dataclass(frozen=True)
class Reach:
    """The tokens of one tower that a branch computes, from this block on."""

    tokens: range
    block: int


@dataclass(frozen=True)
class Branch:
    editor: Editor
    reach: Reach
    in_source: Reach | None

    @property
    def rows(self) -> int:
        return len(self.reach.tokens) + (len(self.in_source.tokens) if self.in_source else 0)


class Branches:
    """Of a run, as far as they bear on what it predicts at one position."""

    def __init__(self, run: CoreRun, position: int | None = None) -> None:
        model = run.model
        self.run, self.position = run, run.row(position)
        self._tower = Tower(model.forward, run.reader, run.ids)
        self._encoder = None
        if run.reader.source:
            self._encoder = Tower(model.encoder, run.reader.source, run.source_ids)

    @staticmethod
    def bytes_for(model: CoreModel, given: Sequences) -> int:
        """The most that they hold: in each tower, a batch or one whole branch."""
        ids, source = ((0,) * max(BATCH_ROWS, len(each)) for each in (given.ids, given.source))
        return model.run_bytes(Sequences(ids, source if given.source else ()))

    def measured(
        self, changes: Iterable[Sequence[Edit]], measure: Measure | Divergence
    ) -> Iterator[list[float]]:
        """What `run.edited(change)` would measure, for each in order, a batch at a time."""
        for ordered, places in self._ordered(changes):
            ends = self._ends(ordered, [range(self.position, self.position + 1)] * len(ordered))
            yield measure.in_rows(ends, slice(len(ordered)))[places].tolist()

    def losses(self, changes: Iterable[Sequence[Edit]]) -> Iterator[list[float]]:
        """The same, for the mean loss of the predictions up to `position`."""
        run = self.run
        for ordered, places in self._ordered(changes):
            reached = [branch.reach.tokens for branch in ordered]
            ids = [run.ids[position + 1] for tokens in reached for position in tokens]
            logs = log_probability(self._ends(ordered, reached), slice(len(ids)), ids)
            own = np.add.reduceat(-logs, list(accumulate(map(len, reached[:-1]), initial=0)))
            before = [run.losses[: tokens.start].sum(dtype=float) for tokens in reached]
            yield ((own + before) / (self.position + 1))[places].tolist()

    def read(self, changes: Sequence[Sequence[Edit]]) -> Reader:
        """One pass, which ends in each change's rows. They come in order of their first block."""
        return self._pass(list(map(self._branch, changes)))[0]

    def work(self, name: str, token: int) -> float:
        """For an edit of this part from this token on: the rows computed, each through a tower."""
        reach, in_source = self._reach({name: token})
        towers = [(self._tower, reach), (self._encoder, in_source)]
        return sum(tower.work(own) for tower, own in towers if tower and own)

    def _branch(self, edits: Sequence[Edit]) -> Branch:
        model = self.run.model
        with model.device.computing():
            editor = Editor(model.graph, model.device, model.fix(edits, *self.run.given.lengths))
        firsts = {name: editor.first_row(name, model.forward.no_edits) for name in editor}
        return Branch(editor, *self._reach(firsts))

    def _reach(self, firsts: dict[str, int]) -> tuple[Reach, Reach | None]:
        """Given each edited part's first row: in the tower that predicts, and in an encoder."""
        causal, parts = self.run.model.spec.causal, self.run.graph.parts
        tokens = range(self.position + 1 if causal else len(self.run.ids))
        if self._encoder and (names := [name for name in firsts if parts[name].on_source]):
            source = range(len(self.run.source_ids))
            return Reach(tokens, 0), Reach(source, self._encoder.first_block(names))
        start = min([self.position, *firsts.values()]) if causal else 0
        return Reach(tokens[start:], self._tower.first_block(firsts)), None

    def _ordered(
        self, changes: Iterable[Sequence[Edit]]
    ) -> Iterator[tuple[list[Branch], NDArray[np.intp]]]:
        """Each batch in the order of its pass, and where in that each change is."""
        for batch in self._batches(changes):
            order = sorted(range(len(batch)), key=lambda n: _joining(batch[n]))
            yield [batch[n] for n in order], np.argsort(order)

    def _batches(self, changes: Iterable[Sequence[Edit]]) -> Iterator[list[Branch]]:
        batch: list[Branch] = []
        rows = 0
        for branch in map(self._branch, changes):
            if batch and rows + branch.rows > BATCH_ROWS:
                yield batch
                batch, rows = [], 0
            batch.append(branch)
            rows += branch.rows
        if batch:
            yield batch

    def _pass(self, branches: Sequence[Branch]) -> tuple[Reader, list[Span]]:
        """Those with a branch in the encoder come first."""
        run, source, sources = self.run, self.run.reader.source, None
        in_source = [(each.editor, each.in_source) for each in branches if each.in_source]
        if self._encoder and in_source:
            others, whole = len(branches) - len(in_source), Span(range(len(run.source_ids)))
            source, spans = self._encoder.computed(in_source, len(whole.rows) if others else 0)
            sources = [*spans, *[whole] * others]
        own = [(each.editor, each.reach) for each in branches]
        shared = max(each.reach.tokens.start for each in branches)
        return self._tower.computed(own, shared, source, sources)

    def _ends(self, branches: Sequence[Branch], tokens: Sequence[range]) -> Reader:
        """Their pass, and then what follows the last block, for these tokens of each."""
        read, spans = self._pass(branches)
        rows = np.array([s.rows[at - s.start] for n, s in enumerate(spans) for at in tokens[n]])
        stops = list(accumulate(map(len, tokens), initial=0))
        editors: list[tuple[Editor, Spans]] = [
            (editor, {"token": [Span(range(*stops[n : n + 2]), tokens[n].start)]})
            for n, branch in enumerate(branches)
            for editor in (self.run.reader.editor, branch.editor)
        ]
        with read.device.computing():
            own = read(read.graph.streams[-1], {"token": slice(spans[0].rows.start, None)})
            streams = own[read.xp.asarray(rows - spans[0].rows.start)]
        return self.run.model.forward.after_blocks(streams, BranchEditor(editors))


def _joining(branch: Branch) -> tuple[bool, int]:
    return branch.in_source is None, (branch.in_source or branch.reach).block


class Tower:
    """One stack of a run, and room for its branches."""

    def __init__(self, forward: Forward, trunk: Reader, ids: Sequence[int]) -> None:
        self.forward, self.trunk, self.ids = forward, trunk, ids
        self._segment: Segment | None = None
        # By name, the first block whose step can read a part, and the stream after each block.
        kept = {part.name: block for block, parts in enumerate(forward.steps) for part in parts}
        self._blocks: dict[str, int] = {}
        self._streams: dict[int | None, str] = {}
        block = len(forward.steps) - 1
        for name, part in reversed(list(forward.graph.parts.items())):
            self._blocks[name] = block = kept.get(name, block)
            if part.stack == forward.blocks[0].stack:
                self._streams.setdefault(part.block, name)

    def first_block(self, names: Iterable[str]) -> int:
        return min((self._blocks[name] for name in names), default=len(self.forward.steps) - 1)

    def work(self, reach: Reach) -> float:
        return len(reach.tokens) * (1 - reach.block / len(self.forward.steps))

    def computed(
        self,
        branches: Sequence[tuple[Editor, Reach]],
        shared: int,
        source: Reader | None = None,
        sources: Sequence[Span] | None = None,
    ) -> tuple[Reader, list[Span]]:
        """A pass over the run's first `shared` rows and these, which come in order of block.

        `sources` are the rows of `source` that each attends to, if not all of them.
        """
        forward, device = self.forward, self.forward.device
        reaches = [reach for _, reach in branches]
        stops = list(accumulate((len(reach.tokens) for reach in reaches), initial=shared))
        spans = [Span(range(*stops[n : n + 2]), r.tokens.start) for n, r in enumerate(reaches)]
        editors: list[tuple[Editor, Spans]] = [
            (self.trunk.editor, dict.fromkeys(("token", "key"), (Span(range(shared)),)))
        ]
        for n, ((own, _), span) in enumerate(zip(branches, spans, strict=True)):
            seen = {"token": [span], "key": [Span(range(span.start)), span]}
            seen |= {"source": [sources[n]]} if sources else {}
            editors += [(self.trunk.editor, seen), (own, seen)]
        editor, trunk = BranchEditor(editors), self.trunk.record.first(shared)
        with device.computing():
            segment = self._room(stops[-1] - shared)
            tokens, seen_rows = [r.tokens for r in reaches], [each.rows for each in sources or ()]
            rows = Rows.branched(device.xp, self.ids, shared, tokens, seen_rows)

        def reader(count: int) -> Reader:
            record = trunk.extended(segment, stops[count] - shared)
            return Reader(forward.weights, rows.first(record.tokens), record, editor, source)

        with device.computing():
            forward.step(reader(len(branches)), forward.opening)
        joined = 0
        for block in range(reaches[0].block, len(forward.steps)):
            with device.computing():
                while joined < len(branches) and reaches[joined].block == block:
                    if block:
                        name, own_tokens = self._streams[block - 1], reaches[joined].tokens
                        stream = self.trunk(name, {"token": slice(own_tokens[0], own_tokens.stop)})
                        segment[name][stops[joined] - shared : stops[joined + 1] - shared] = stream
                    joined += 1
                forward.step(reader(joined), forward.steps[block])
        return reader(joined), spans

    def _room(self, rows: int) -> Segment:
        if self._segment is None or self._segment.rows < rows:
            self._segment = None  # So that the two never stand at once.
            self._segment = Segment.empty(self.forward.layout, rows, self.forward.device)
        return self._segment
