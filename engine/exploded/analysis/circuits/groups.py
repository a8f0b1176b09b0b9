"""Pairs of one length, which share their passes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from exploded.analysis.circuits.wiring import Stage
from exploded.analysis.sweeps import Pair
from exploded.devices import Array
from exploded.evaluation.forward import Forward
from exploded.evaluation.stand_ins import StandIns
from exploded.models.run import CoreRun

PASS_ROWS = 512


class Group:
    """Its rows are the pairs' tokens, one pair after another.

    A row is live if the two runs can differ there. Before that, no edge carries anything.
    """

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs, self.model, self.length = pairs, pairs[0].run.model, len(pairs[0].run.ids)
        self.clean = [pair.run for pair in pairs]
        self.spoilt = [pair.source for pair in pairs if pair.source]
        shared = [
            min(source.shared_tokens(run.given), run.answer_position)
            for run, source in zip(self.clean, self.spoilt, strict=True)
        ]
        self.live = np.flatnonzero(np.arange(self.length) >= np.array(shared)[:, None])
        self.answers = np.array(
            [n * self.length + run.row(None) for n, run in enumerate(self.clean)]
        )

    def gathered(self, runs: Sequence[CoreRun], name: str) -> Array:
        return self.model.device.xp.concatenate([run.reader(name, {}) for run in runs])

    def living(self, runs: Sequence[CoreRun]) -> Callable[[str], Array]:
        """Reads a part's live rows."""
        live = self.model.device.xp.asarray(self.live)
        return lambda name: self.gathered(runs, name)[live]


def groups(pairs: Sequence[Pair], copies: int) -> Iterator[Group]:
    """As many pairs in each as a pass has room for, with so many copies of each."""

    def length(pair: Pair) -> int:
        return len(pair.run.ids)

    for tokens, alike in groupby(sorted(pairs, key=length), length):
        own, most = list(alike), max(1, PASS_ROWS // (tokens * copies))
        yield from (Group(own[first : first + most]) for first in range(0, len(own), most))


def writes(forward: Forward, stage: Stage, values: Callable[[str], Array]) -> Array:
    """What each of a stage's senders adds to the stream, up to a constant: senders,T,D.

    A norm on attention's output joins its heads. Each then has its share of what comes out, at the
    divisor of their sum, and an equal share of any bias that goes in.
    """
    graph, xp = forward.graph, forward.device.xp
    product = graph.output(stage.name)
    if not stage.attends:
        return StandIns(forward, {product.name: values(product.name)})(stage.write, {})[None]
    z, result = (graph.within(stage.name, role).name for role in ("mix", "head_write"))
    read = StandIns(forward, {z: values(z)})
    each = read(result, {}).swapaxes(0, 1)  # H,T,D
    if product.name == stage.write:
        return each
    total = read(product.name, {})
    shares = {
        product.name: (each + (total - each.sum(axis=0)) / len(each)).reshape(-1, each.shape[2])
    }
    for name, part in graph.parts.items():
        if part.role == "divisor" and graph.reads(part) == [product.name]:
            shares[name] = xp.concatenate([read(name, {})] * len(each))
    return StandIns(forward, shares)(stage.write, {}).reshape(each.shape)
