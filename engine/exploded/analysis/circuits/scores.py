"""Every edge's score: the change in what its sender writes, times its receiver's gradient.

The gradient is the mean of several, along the line from the spoilt embedding to the clean
(integrated gradients; Hanna et al., 2024). Each step is a copy of the prompts in one packed pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.circuits.groups import PASS_ROWS, Group, writes
from exploded.analysis.circuits.wiring import Stage, Wiring
from exploded.analysis.gradient import Weighted
from exploded.devices import Array
from exploded.evaluation.backward import Backward, Band
from exploded.evaluation.batch import Batch
from exploded.evaluation.reader import Reader
from exploded.evaluation.stand_ins import StandIns
from exploded.graph.parts import Box


@dataclass(frozen=True)
class Known:
    """An objective whose gradient on one part has been worked out."""

    part: str
    rows: range
    grad: Array

    def slope(self, read: Reader, at: Box, name: str) -> Array | None:
        return self.grad[at["token"]] if name == self.part else None


def scored(wiring: Wiring, group: Group, steps: int) -> NDArray[np.float32]:
    """Receivers by senders, summed over the group's pairs."""
    device = group.model.device
    changes = _changes(wiring, group)
    total = np.zeros((len(wiring.receivers), len(wiring.senders)), np.float32)
    shares, most = np.arange(1, steps + 1) / steps, PASS_ROWS // (len(group.pairs) * group.length)
    for some in np.array_split(shares, -(-steps // max(1, most))):
        for receivers, upstream, grads in _Pass(wiring, group, some).gradients():
            with device.computing():
                scores = device.matmul(grads.reshape(len(receivers), -1), changes[:upstream].T)
                total[receivers.start : receivers.stop, :upstream] += device.to_host(scores)
    total /= steps
    return total


def _changes(wiring: Wiring, group: Group) -> Array:
    """For each sender, its clean write less its spoilt one, with the live rows end to end."""
    forward, device = group.model.forward, group.model.device
    with device.computing():
        clean, spoilt = group.living(group.clean), group.living(group.spoilt)
        changes = device.empty((len(wiring.senders), len(group.live), group.model.spec.width))
        changes[0] = clean(wiring.start) - spoilt(wiring.start)

    def both(name: str) -> Array:
        return device.xp.concatenate([clean(name), spoilt(name)])

    for stage in wiring.stages:
        with device.computing():
            own, live = writes(forward, stage, both), len(group.live)
            changes[stage.senders.start : stage.senders.stop] = own[:, :live] - own[:, live:]
    return changes.reshape(len(changes), -1)


class _Pass:
    """Forwards and back, with a copy of the group for each share of the way to the clean run."""

    def __init__(self, wiring: Wiring, group: Group, shares: NDArray[np.floating]) -> None:
        self.wiring, self.group, self.copies = wiring, group, len(shares)
        self.forward, self.graph, self.device = (
            group.model.forward,
            wiring.graph,
            group.model.device,
        )
        batch = Batch(self.forward, [run.ids for run in group.clean] * self.copies)
        self.read, xp = batch.read, self.device.xp
        firsts = np.arange(self.copies)[:, None] * len(group.pairs) * group.length
        with self.device.computing():
            clean, spoilt = (
                group.gathered(own, wiring.start) for own in (group.clean, group.spoilt)
            )
            between = [spoilt + share * (clean - spoilt) for share in shares.tolist()]
            self.read.given = {**self.read.given, wiring.start: xp.concatenate(between)}
            self.live = xp.asarray((firsts + group.live).ravel())
        list(batch.computed([self.graph.streams[-1]]))
        self.backward = Backward(self.read, self._objective((firsts + group.answers).T))

    def gradients(self) -> Iterator[tuple[range, int, Array]]:
        """Some receivers, how many senders they have, and their gradients on the live rows."""
        wiring, last = self.wiring, self.graph.streams[-1]
        for stage in wiring.stages:
            own = self._of_heads(stage) if stage.attends else [self._of_mlp(stage)]
            yield from ((receivers, stage.upstream, grads) for receivers, grads in own)
        with self.device.computing():
            grads = self._summed(self.backward.stored[last][self.live][None])
        yield range(len(wiring.receivers))[-1:], len(wiring.senders), grads

    def _objective(self, answers: NDArray[np.intp]) -> Known:
        """`answers` is pairs by copies. Only those rows go through the unembedding."""
        graph, device, last = self.graph, self.device, self.graph.streams[-1]
        normalized = next(n for n in graph.after_blocks if graph.parts[n].role == "normalized")
        with device.computing():
            rows, stream = device.xp.asarray(answers.ravel()), self.read(last, {})
            read, slopes = StandIns(self.forward, {last: stream[rows]}), []
            for n, measure in enumerate(pair.measure for pair in self.group.pairs):
                toward = np.full(answers.size, measure.toward)
                weighted = Weighted.of(read, np.ones(answers.size), toward, measure.against)
                own = slice(n * self.copies, (n + 1) * self.copies, 1)
                slopes.append(weighted.slope(read, {**read.whole, "token": own}, "logits"))
            grad = device.xp.zeros(stream.shape, "float32")
            grad[rows] = read.pulled_back(device.xp.concatenate(slopes), "logits", normalized)
        return Known(normalized, range(len(stream)), grad)

    def _of_heads(self, stage: Stage) -> Iterator[tuple[range, Array]]:
        """Each head's gradient goes back through its own rows of the matrix, and then the norm."""
        device, graph = self.device, self.graph
        with device.computing():
            read = StandIns(self.forward, {stage.stream: self.read(stage.stream, {})[self.live]})
        for part, receivers in self.wiring.projections(stage):
            grad = self.backward.of_part(part, self.read.bounded(part, {}))  # T,H,d
            with device.computing():
                weight = self.forward.weights[graph.weights_of(part)[0]]  # H,d,D
                each = device.matmul(grad[self.live].swapaxes(0, 1), weight)  # H,T,D
                grads = self._summed(read.pulled_back(each, graph.reads(part)[0], stage.stream))
            yield receivers, grads

    def _of_mlp(self, stage: Stage) -> tuple[range, Array]:
        uses = [
            use
            for use in self.backward.uses[stage.stream]
            if use.part.sublayer_name == stage.name and use.part.role != "stream"
        ]
        with self.device.computing():
            band = Band(self.backward, self.read, range(self.read.sizes["token"]))
            first, *others = (band.passed(use, stage.stream)[self.live] for use in uses)
            return stage.receivers, self._summed(sum(others, first)[None])

    def _summed(self, grads: Array) -> Array:
        return grads.reshape(len(grads), self.copies, -1).sum(axis=1)
