"""Every effect at once, from one gradient. It is good enough to choose what to measure."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.gradient import Gradient
from exploded.analysis.paths.attentions import Attention, largest
from exploded.analysis.paths.changes import Changes
from exploded.analysis.paths.found import Mlp, Thread, Word
from exploded.graph.parts import Part

THREADS = 48
LINKED = 20  # The strongest threads, whose paths are followed down to the tokens and up.
FOLLOWED_MLPS, OTHER_MLPS = 12, 6  # At the followed token, where they are cheap, and elsewhere.
BAND_CELLS = 2**19

Floats = NDArray[np.float32]
Cells = NDArray[np.void]
# `own` is the effect, except on a first token: there it is the part that is due to the word.
CELL = np.dtype(
    [(name, np.intp) for name in ("level", "head", "token", "source")]
    + [(name, np.float32) for name in ("weight", "effect", "own", "size")]
)


@dataclass(frozen=True)
class Band:
    """Some queries of the attention sub-layer that is `level`th in the pass."""

    level: int
    tokens: range
    weights: Floats  # H,T,S, as the next two are.
    effects: Floats
    own: Floats

    @cached_property
    def sizes(self) -> Floats:
        """What a thread competes by: as much of its effect as is the word's. Idle heads lose."""
        shared = np.minimum(np.abs(self.effects), self.own * np.sign(self.effects))
        return np.asarray(np.maximum(shared, 0))

    def cells(self, index: tuple[NDArray[np.intp], ...]) -> Cells:
        head, row, source = index
        place = [np.full_like(head, self.level), head, row + self.tokens.start, source]
        values = [each[index] for each in (self.weights, self.effects, self.own, self.sizes)]
        return np.asarray(np.rec.fromarrays([*place, *values], dtype=CELL))

    def strongest_of_each(self, axis: int) -> Cells:
        """Each token's, or each source's."""
        sizes = np.moveaxis(self.sizes, axis, 0)
        head, other = np.divmod(sizes.reshape(len(sizes), -1).argmax(axis=1), sizes.shape[2])
        each = np.arange(len(sizes))
        return self.cells((head, each, other) if axis == 1 else (head, other, each))


class Estimates:
    """It keeps only a few cells of each band, so its memory is linear in the prompt."""

    def __init__(self, changes: Changes, gradient: Gradient) -> None:
        self.changes, self.gradient, run = changes, gradient, changes.run
        self.attentions = list(changes.attentions.values())
        # Each token's effect, by whether it is an encoder's, and the first word's own.
        self.sums = {False: np.zeros(len(run.ids)), True: np.zeros(len(run.source_ids))}
        self.own_sum = 0.0
        self.strongest = np.empty(0, CELL)
        links = []
        for level, attention in enumerate(self.attentions):
            leaving = None
            for band in self._bands(level, attention):
                with run.model.device.computing():
                    self._note(band, attention)
                    links.append(band.strongest_of_each(1))
                    leaving = _stronger(band.strongest_of_each(2), leaving)
            links += [] if leaving is None else [leaving]
        self.links = np.concatenate(links)

    def threads(self) -> list[Thread]:
        """The shortlist, with those that most need measuring first."""
        first, links = list(map(self._thread, self.strongest[:LINKED])), self.links
        looks_in = np.array([each.pattern.on_source for each in self.attentions])[links["level"]]
        looks_at = np.array([each.from_encoder for each in self.attentions])[links["level"]]
        levels = {name: level for level, name in enumerate(self.changes.attentions)}

        def below(thread: Thread) -> NDArray[np.bool_]:
            meets = (links["token"] == thread.source) & (looks_in == thread.from_encoder)
            return np.asarray(meets & (links["level"] < levels[thread.name]))

        def above(thread: Thread) -> NDArray[np.bool_]:
            in_encoder = self.changes.attentions[thread.name].pattern.on_source
            meets = (links["source"] == thread.token) & (looks_at == in_encoder)
            return np.asarray(meets & (links["level"] > levels[thread.name]))

        chosen = list(first)
        for joined in below, above:
            along = list(first)
            for thread in along:  # It grows by each one's link, which then gets its own.
                along += map(self._thread, _top(links[joined(thread)], 1))
            chosen += along
        return list(dict.fromkeys([*chosen, *map(self._thread, self.strongest)]))

    def words(self, from_encoder: bool) -> list[Word]:
        own = {0: self.own_sum} if self.changes.usual and not from_encoder else {}
        return [
            Word(token, from_encoder, effect=effect, own_effect=own.get(token))
            for token, effect in enumerate(self.sums[from_encoder].tolist())
        ]

    def mlps(self) -> list[Mlp]:
        run, source, position = self.changes.run, self.changes.source, self.gradient.position
        followed: list[Mlp] = []
        others: list[Mlp] = []
        for part, tokens in self._mlp_writes():
            box = {"token": slice(tokens.start, tokens.stop)}
            with run.model.device.computing():
                written = run.fetch(part.name, box) - (
                    source.fetch(part.name, box) if source else 0
                )
                effects = _finite((written * self.gradient.fetch(part.name, box)).sum(axis=-1))
            for token, effect in zip(tokens, effects.tolist(), strict=True):
                if effect:
                    mlp = Mlp(part.name, part.stack, part.block or 0, token, effect=effect)
                    (others if part.on_source or token != position else followed).append(mlp)
            others = nlargest(OTHER_MLPS, others, key=lambda mlp: abs(mlp.effect))
        return [*nlargest(FOLLOWED_MLPS, followed, key=lambda mlp: abs(mlp.effect)), *others]

    def _mlp_writes(self) -> Iterator[tuple[Part, range]]:
        """Less two kinds whose cut upsets any prompt, and so says nothing of this one.

        The first block's MLP finishes the embedding. The first token's make it the place to park.
        """
        graph, cuts = self.changes.run.graph, self.changes.source is None
        for name, junction in graph.junctions.items():
            part = graph.parts[name]
            if junction == "adds" and part.sublayer and part.sublayer.role == "mlp":
                tokens = self._rows(part)
                parks = self.changes.usual and not part.on_source and len(tokens) > 1
                if part.block or not cuts or len(graph.stack(part.stack)) == 1:
                    yield part, tokens[1:] if parks else tokens

    def _rows(self, part: Part) -> range:
        """The tokens that can bear on the followed one."""
        run = self.changes.run
        if part.on_source:
            return range(len(run.source_ids))
        return range(self.gradient.position + 1 if run.model.spec.causal else len(run.ids))

    def _bands(self, level: int, attention: Attention) -> Iterator[Band]:
        run, source, name = self.changes.run, self.changes.source, attention.pattern.name
        heads, rows = run.model.spec.heads, self._rows(attention.pattern)
        keys = slice(len(run.source_ids) if attention.is_cross else len(rows))

        def values(of: Floats) -> Floats:
            return attention.by_head(of, heads).transpose(1, 2, 0)  # H,d,S

        own_values = values(run.fetch(attention.values, {"token": keys}))
        theirs = values(source.fetch(attention.values, {"token": keys})) if source else own_values
        size = max(1, BAND_CELLS // (heads * keys.stop))
        for tokens in (rows[first : first + size] for first in range(0, len(rows), size)):
            box = {"token": slice(tokens.start, tokens.stop), attention.pattern.axes[-1]: keys}
            with run.model.device.computing():
                slope = self.gradient.fetch(attention.mix.name, box)
                slope = (slope * self.changes.kept(attention, tokens)).swapaxes(0, 1)  # H,T,d
                weights = run.fetch(name, box)
                effects = weights * (slope @ own_values)
                if source:
                    effects -= source.fetch(name, box) * (slope @ theirs)
                both = _finite(np.stack([effects, effects]))
                if (usual := self.changes.usual.get(attention.values)) is not None:
                    particular = own_values[..., :1] - values(usual)
                    both[1, ..., :1] = _finite(weights[..., :1] * (slope @ particular))
                if not attention.is_cross:
                    both[:, :, range(len(tokens)), tokens] = 0
            yield Band(level, tokens, weights, *both)

    def _note(self, band: Band, attention: Attention) -> None:
        found = np.concatenate([self.strongest, band.cells(largest(band.sizes, THREADS))])
        self.strongest = _top(found, THREADS)
        self.sums[attention.from_encoder][: band.own.shape[-1]] += band.effects.sum(axis=(0, 1))
        if attention.values in self.changes.usual:
            self.own_sum += float(band.own[..., 0].sum())

    def _thread(self, cell: np.void) -> Thread:
        level, head, token, source, weight, effect, own, _ = cell.item()
        attention = self.attentions[level]
        on_first = source == 0 and attention.values in self.changes.usual
        return attention.thread((head, token, source), weight, effect, own if on_first else None)


def _top(cells: Cells, count: int) -> Cells:
    cells = cells[cells["size"] > 0]
    return cells[np.argsort(-cells["size"], kind="stable")[:count]]


def _stronger(cells: Cells, others: Cells | None) -> Cells:
    if others is None:
        return cells
    return np.where(cells["size"] > others["size"], cells, others)


def _finite(values: Floats) -> Floats:
    return np.nan_to_num(values, posinf=0, neginf=0)
