"""One portion's pass. Each block is read as it is computed, and then written over."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import prod

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.experts import is_mixture, units_of
from exploded.basics.errors import Error
from exploded.evaluation.batch import Batch
from exploded.graph.parts import Graph
from exploded.models.batches import batches
from exploded.models.model import CoreModel
from exploded.surveys import lens
from exploded.surveys.findings import EXAMPLE, KEPT, Examples, Findings, fixed
from exploded.surveys.passages import Passage, Portion, hashed
from exploded.text.prompts import Sequences

BATCH_ROWS = 1024  # Fewer than `collect` takes, since every block's stream is kept for the lens.
EARLY = 8  # A token with fewer before it has so little choice that any of its weights is large.


def surveyed(graph: Graph, role: str) -> list[str]:
    """The first stack's sub-layers. A decoder with a source would need a target for each text."""
    stack = graph.blocks[0].stack
    return [name for name in graph.sublayers(role) if graph.output(name).stack == stack]


def unit_parts(graph: Graph, mlp: str) -> list[str]:
    """The units, what goes into their activation, and in a mixture, the chosen experts."""
    units = units_of(graph, mlp)
    inputs = graph.within(mlp, "gate_projection", "up_projection", "expert_gate_projection")
    chosen = [graph.within(mlp, "chosen_experts")] if is_mixture(graph, mlp) else []
    return [part.name for part in (units, inputs, *chosen)]


def unit_shape(graph: Graph, mlp: str) -> tuple[int, int]:
    """Experts by units. A plain MLP is one expert."""
    experts = graph.sizes["expert"] if is_mixture(graph, mlp) else 1
    return experts, graph.shape(unit_parts(graph, mlp)[0])[-1]


def shapes(graph: Graph, length: int) -> tuple[dict[str, tuple[int, ...]], dict[str, int]]:
    """Of each sum but the lens's, and for each sub-layer, how many rows of examples it has."""
    sums: dict[str, tuple[int, ...]] = {"tokens": (), "counted": ()}
    rows, heads = {}, graph.sizes["head"]
    for name in surveyed(graph, "mlp"):
        shape = sums[f"{name}.active"] = unit_shape(graph, name)
        sums[f"{name}.routed"], rows[name] = shape[:1], prod(shape)
    for name in surveyed(graph, "attention"):
        sums |= {f"{name}.parked": (heads,), f"{name}.distances": (heads, 2 * length - 1)}
        rows[name] = heads
    return sums, rows


def working_bytes(model: CoreModel, length: int) -> int:
    """About what a portion takes: its findings, two blocks of a batch, and the batch's streams."""
    spec, rows = model.spec, sum(shapes(model.graph, length)[1].values())
    floats = 4 * model.forward.layout.floats // spec.blocks + spec.blocks * spec.width
    floats += 2 * spec.heads * length
    return lens.sum_bytes(model) + rows * KEPT * EXAMPLE.itemsize + 4 * BATCH_ROWS * floats


def gathering(model: CoreModel, portion: Portion, length: int) -> Iterator[Findings]:
    """The findings after each batch. Only the last are the whole portion's."""
    graph, found = model.graph, Findings(model.name, model.revision, length)
    mlps = {unit_parts(graph, name)[0]: name for name in surveyed(graph, "mlp")}
    attentions = {graph.within(n, "pattern").name: n for n in surveyed(graph, "attention")}
    streams = [] if lens.why_none(model) else [*graph.streams[:-1], lens.target(graph)]
    given = [
        Sequences((0,), each.ids) if model.spec.encoder_blocks else Sequences(each.ids)
        for each in portion.passages
    ]
    for numbers, batch in batches(model, given, BATCH_ROWS):
        passages = [portion.passages[n] for n in numbers]
        tokens, kept = _Tokens(model, batch.source or batch, passages), []
        for name in batch.computed([*mlps, *attentions, *streams]):
            with model.device.computing():
                if name in mlps:
                    tokens.units(found, mlps[name])
                elif name in attentions:
                    tokens.heads(found, attentions[name], name)
                else:
                    kept.append(tokens.read(name)[tokens.counted])
        if kept:
            lens.gather(found, model.device, kept[:-1], kept[-1])
        found.add("tokens", len(tokens.ids))
        found.add("counted", int(tokens.counted.sum()))
        found.passages.update({each.digest: np.array(each.ids, "<u4") for each in passages})
        yield found
    yield Findings(**{**vars(found.pruned()), "portions": frozenset([portion.digest])})


def gather(model: CoreModel, portion: Portion, length: int) -> Findings:
    *_, found = gathering(model, portion, length)
    return found


class _Tokens:
    """A batch's rows. The first of a passage, and special tokens, are not `counted`."""

    def __init__(self, model: CoreModel, batch: Batch, passages: Sequence[Passage]) -> None:
        self.model, self.batch, self.graph = model, batch, model.graph
        lengths = [len(each.ids) for each in passages]
        self.ids = np.concatenate([each.ids for each in passages])
        self.phrases = np.concatenate([each.phrases for each in passages])
        self.digests = np.array([each.digest for each in passages], np.uint64)
        self.passage = np.repeat(np.arange(len(passages)), lengths)
        self.positions = np.concatenate([np.arange(length) for length in lengths])
        self.counted = (self.positions > 0) & ~np.isin(self.ids, list(model.tokenizer.special))

    def read(self, name: str, **box: slice) -> NDArray[np.float32]:
        values = self.batch.read.fetch(name, box)
        if not np.isfinite(values).all():
            raise Error(f"{name} is not finite on this text. Check the weights for NaN.")
        return values

    def units(self, found: Findings, mlp: str) -> None:
        """Each passage offers each unit its one strongest token."""
        (experts, width), rows = unit_shape(self.graph, mlp), len(self.ids)
        post, pre, *routed = map(self.read, unit_parts(self.graph, mlp))
        post, pre = post.reshape(rows, -1, width), pre.reshape(rows, -1, width)
        chosen = routed[0] if routed else np.zeros((rows, 1))
        offered = np.zeros((len(self.digests), experts, width), EXAMPLE)
        active, reached = np.zeros((experts, width), np.int64), np.zeros(experts, np.int64)
        for expert in range(experts):
            tokens, choices = np.nonzero((chosen == expert) & self.counted[:, None])
            active[expert], reached[expert] = (pre[tokens, choices] > 0).sum(axis=0), len(tokens)
            # A gated unit is as strong below 0 as above. Any other barely goes below.
            values = post[tokens, choices]
            values = values if self.model.spec.gated else np.maximum(values, 0)
            passages, starts = np.unique(self.passage[tokens], return_index=True)
            for passage, start, stop in zip(passages, starts, [*starts[1:], None], strict=False):
                best = start + np.abs(values[start:stop]).argmax(axis=0)
                self._fill(offered[passage, expert], values[best, np.arange(width)], tokens[best])
        found.add(f"{mlp}.active", active)
        found.add(f"{mlp}.routed", reached)
        found.offer(mlp, offered.reshape(len(offered), -1).T)

    def heads(self, found: Findings, attention: str, pattern: str) -> None:
        """Each passage offers each head its one strongest pair of two different places."""
        heads, reach = self.graph.sizes["head"], found.length - 1
        distances, parked = np.zeros((heads, 2 * reach + 1)), np.zeros(heads)
        offered = []
        for length, alike in groupby(self.batch.rows.spans, len):
            starts = np.array([span.start for span in alike])
            rows = slice(starts[0], starts[-1] + length)
            counted = self.counted[rows].reshape(-1, length)
            weights = self.read(pattern, token=rows, key=slice(0, length))
            weights = weights.reshape(heads, -1, length, length) * counted[:, :, None]  # H,B,T,S
            parked += np.einsum("hbts,bs->hb", weights, ~counted).sum(axis=1, dtype=np.float64)
            weights *= counted[:, None, :]
            total, every = weights.sum(axis=1), np.arange(length)
            back = (reach + every[:, None] - every).ravel()
            distances += [np.bincount(back, own.ravel(), 2 * reach + 1) for own in total]
            weights[..., every, every] = 0
            if self.graph.parts[pattern].op.mask:
                weights[:, :, : min(EARLY, length // 2)] = 0
            weights = weights.reshape(heads, -1, length * length)
            tokens, others = (starts + at for at in np.divmod(weights.argmax(axis=-1), length))
            offered.append(pairs := np.zeros(tokens.shape, EXAMPLE))
            self._fill(pairs, weights.max(axis=-1), tokens)
            pairs["other"] = self.positions[others]
            pairs["phrase"] = hashed(self.ids[tokens], self.ids[others])
        found.add(f"{attention}.distances", fixed(distances))
        found.add(f"{attention}.parked", fixed(parked))
        found.offer(attention, np.concatenate(offered, axis=1))

    def _fill(
        self, examples: Examples, values: NDArray[np.float32], rows: NDArray[np.intp]
    ) -> None:
        examples["value"], examples["passage"] = values, self.digests[self.passage[rows]]
        examples["token"], examples["phrase"] = self.positions[rows], self.phrases[rows]
