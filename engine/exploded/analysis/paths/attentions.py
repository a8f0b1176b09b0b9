"""A run's attention sub-layers, as threads need them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.paths.found import Thread
from exploded.edits import Edit
from exploded.graph.parts import Graph, Part
from exploded.models.run import CoreRun

HEAVIEST = 6  # Threads of each sub-layer, in the view that needs no word.


@dataclass(frozen=True)
class Attention:
    pattern: Part
    mix: Part

    @property
    def values(self) -> str:
        return str(self.mix.op.looks_across)

    @property
    def is_cross(self) -> bool:
        return self.pattern.axes[-1] == "source"

    @property
    def from_encoder(self) -> bool:
        return self.is_cross or self.pattern.on_source

    def by_head(self, values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
        """S,K,d values as S,H,d: each query head's."""
        return np.repeat(values, heads // values.shape[1], axis=1)

    def thread(
        self,
        cell: tuple[int, int, int],
        weight: float,
        effect: float = np.nan,
        own_effect: float | None = None,
    ) -> Thread:
        head, token, source = map(int, cell)
        part = self.pattern
        place = part.name, part.stack, part.block or 0, head, token, source, self.from_encoder
        return Thread(*place, float(weight), effect=float(effect), own_effect=own_effect)


def attentions(graph: Graph) -> dict[str, Attention]:
    """By the pattern's name, in the order of the pass."""
    every = (
        Attention(graph.within(name, "pattern"), graph.within(name, "mix"))
        for name in graph.attentions
    )
    return {each.pattern.name: each for each in every}


def largest(values: NDArray[np.float32], count: int) -> tuple[NDArray[np.intp], ...]:
    """The index of the cells that are furthest from 0, and not 0, in no order."""
    sizes = np.abs(values).ravel()
    flat = np.argpartition(-sizes, min(count, len(sizes)) - 1)[:count]
    return np.unravel_index(flat[sizes[flat] > 0], values.shape)


def heaviest(run: CoreRun, position: int | None = None) -> list[Thread]:
    """One token's heaviest threads in each sub-layer, heaviest first. They have no effects.

    Under a causal mask, idle heads park on the first token. So of the threads to it there is only
    the heaviest, besides the others.
    """
    position, threads = run.row(position), []
    for name, attention in attentions(run.graph).items():
        if attention.pattern.on_source:
            continue
        weights = np.nan_to_num(run[name, :, position], posinf=0, neginf=0)  # H,S
        if not attention.is_cross:
            weights[:, position] = 0
        is_first = (np.arange(weights.shape[1]) == 0) & bool(attention.pattern.op.mask)
        for some, count in (weights * is_first, 1), (weights * ~is_first, HEAVIEST):
            for head, source in zip(*largest(some, count), strict=True):
                thread = attention.thread((head, position, source), weights[head, source])
                cut = Edit.zero(name, (thread.head, position, thread.source))
                threads.append(replace(thread, edits=(cut,)))
    return sorted(threads, key=lambda thread: -thread.weight)
