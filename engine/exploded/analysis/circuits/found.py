"""A circuit: every edge's score, and how much of the behaviour the strongest few keep."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from statistics import fmean
from typing import overload

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.circuits.groups import PASS_ROWS, groups
from exploded.analysis.circuits.patching import Patched
from exploded.analysis.circuits.scores import scored
from exploded.analysis.circuits.wiring import Node, Wiring
from exploded.analysis.sweeps.pairs import Pair, check_source, listed_pairs
from exploded.basics.errors import Error
from exploded.basics.progress import Progress, bar
from exploded.basics.wording import plural
from exploded.evaluation.backward import stored
from exploded.graph.indexing import check_whole
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun

STEPS = 5
LEAST_GAP = 1e-4  # Below this, rounding would decide a faithfulness.
# Where a faithfulness curve is measured.
COUNTS = (5, 10, 20, 30, 45, 70, 100, 150, 220, 325, 450, 650, 1000, 2000, 5000, 20_000, 100_000)


@dataclass(frozen=True)
class Edge:
    sender: Node
    receiver: Node
    score: float  # About how far the measure falls if this edge alone carries the spoilt value.


class Edges(Sequence[Edge]):
    """Strongest first. A large model has millions, so each is made when it is read."""

    def __init__(self, wiring: Wiring, scores: NDArray[np.float32]) -> None:
        self._wiring, self._scores = wiring, scores
        real = np.flatnonzero(np.arange(scores.shape[1]) < np.array(wiring.upstream)[:, None])
        self._order = real[np.argsort(-np.abs(scores.flat[real]), kind="stable")]

    def __len__(self) -> int:
        return len(self._order)

    @overload
    def __getitem__(self, at: int) -> Edge: ...
    @overload
    def __getitem__(self, at: slice) -> list[Edge]: ...
    def __getitem__(self, at: int | slice) -> Edge | list[Edge]:
        if isinstance(at, slice):
            return [self[n] for n in range(len(self))[at]]
        receiver, sender = divmod(int(self._order[at]), self._scores.shape[1])
        score = float(self._scores[receiver, sender])
        return Edge(self._wiring.senders[sender], self._wiring.receivers[receiver], score)

    def __repr__(self) -> str:
        return f"<{plural(len(self), 'edge')}, from {self[0]} down>"

    def strongest(self, count: int) -> NDArray[np.bool_]:
        """Receivers by senders."""
        kept = np.zeros(self._scores.shape, bool)
        kept.flat[self._order[:count]] = True
        return kept


class Circuit:
    """`clean` and `spoilt` are the measure's means, over the pairs' runs and over their sources."""

    edges: Edges

    def __init__(self, pairs: Iterable[Pair], steps: int = STEPS) -> None:
        """It refuses what it cannot score. `scoring` does the work."""
        check_whole("steps", steps, 1)
        pairs, self.steps = _checked(listed_pairs(pairs)), steps
        self.pairs, self.model = tuple(pairs), pairs[0].run.model
        self._wiring, self._measured = Wiring(self.model), dict[int, float]()
        self.clean = fmean(pair.unedited for pair in pairs)
        sources = ((pair, pair.source) for pair in pairs if pair.source)
        self.spoilt = fmean(own.measure.in_run(run, own.run.row(None)) for own, run in sources)
        if not LEAST_GAP < abs(self.clean - self.spoilt) < np.inf:
            raise Error(
                f"The measure is {self.clean:.4g} on the prompts and {self.spoilt:.4g} on the "
                "second prompts, so there is no difference for a circuit to explain. Change a word "
                "that matters to the answer."
            )

    def scoring(self) -> Iterator[int]:
        """Yields how many pairs are done. It has `edges` once they all are."""
        wiring, done = self._wiring, 0
        total = np.zeros((len(wiring.receivers), len(wiring.senders)), np.float32)
        for group in groups(self.pairs, self.steps):
            total += scored(wiring, group, self.steps)
            yield (done := done + len(group.pairs))
        total /= done
        self.edges = Edges(wiring, total)

    def __repr__(self) -> str:
        edges, pairs = plural(len(self.edges), "edge"), plural(len(self.pairs), "pair")
        return f"<Circuit of {self.model.name}: {edges}, scored on {pairs}>"

    @property
    def counts(self) -> list[int]:
        """The numbers of edges at which its curve is drawn. The last is all of them."""
        return [*(count for count in COUNTS if count < len(self.edges)), len(self.edges)]

    def check_count(self, edges: int) -> None:
        check_whole("The number of edges", edges, 0)
        if edges > (total := sum(self._wiring.upstream)):
            raise Error(f"{self.model.name} has {total:,} edges. Ask for that many or fewer.")

    def faithfulness(self, edges: int) -> float:
        """(circuit − spoilt) / (clean − spoilt), measured with only the strongest edges kept.

        An edge that is left out carries the spoilt run's value.
        """
        self.check_count(edges)
        if edges not in self._measured:
            kept = self.edges.strongest(edges)
            passes = (Patched(self._wiring, group, kept) for group in groups(self.pairs, 1))
            self._measured[edges] = fmean(value for each in passes for value in each.measures())
        return (self._measured[edges] - self.spoilt) / (self.clean - self.spoilt)


def circuit(pairs: Iterable[Pair], steps: int = STEPS, progress: Progress | None = None) -> Circuit:
    """Score every edge, as a mean over pairs of a clean run and a spoilt one.

    `steps` is the number of gradients. One is edge attribution patching, in the clean run.
    """
    found = Circuit(pairs, steps)
    with bar(progress, "pairs") as advance:
        for done in found.scoring():
            advance(done, len(found.pairs))
    return found


def bytes_for(model: CoreModel, lengths: Sequence[int], steps: int) -> int:
    """The most that it needs beside the runs, for pairs of these lengths."""
    wiring, graph, longest = Wiring(model), model.graph, max(lengths)
    live = max(longest, min(sum(lengths), PASS_ROWS))
    passing = max(longest, min(sum(lengths) * steps, PASS_ROWS))
    each = model.forward.layout.floats + sum(prod(graph.shape(name)) for name in stored(graph))
    each += 6 * model.spec.heads * model.spec.width  # The heads' gradients, on their way back.
    logits = 4 * min(len(lengths) * steps, passing) * model.answers
    scores = 8 * len(wiring.senders) * len(wiring.receivers)
    return 4 * (passing * each + live * len(wiring.senders) * model.spec.width + logits + scores)


def _checked(pairs: list[Pair]) -> list[Pair]:
    for number, pair in enumerate(pairs):
        which, run, source = f"In pair {number}, the" if pairs[1:] else "The", pair.run, pair.source
        if not (isinstance(run, CoreRun) and isinstance(source, CoreRun)):
            raise Error(
                f"{which} clean and the spoilt prompt must be runs. Make them with model.run."
            )
        if not run.model is source.model is pairs[0].run.model:
            raise Error(f"{which} runs are of different models. A circuit's must all be of one.")
        if run.edits or source.edits:
            raise Error(
                f"{which} runs have edits, and a circuit is of the plain model. Use run.again([])."
            )
        check_source(run, source, which)
    return pairs
