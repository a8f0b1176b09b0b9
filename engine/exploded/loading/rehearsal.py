"""Compiling a model's kernels while its files are read, so that its first pass need not."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from exploded.devices import Array, Device
from exploded.devices.compiled.device import Compiled
from exploded.evaluation.forward import Forward
from exploded.evaluation.reuse import Reuse
from exploded.graph.parts import Graph


class WithoutProducts(Compiled):
    def matmul(self, a: Array, b: Array, out: Array | None = None) -> Array:
        return np.zeros((*a.shape[:-1], b.shape[-1]), np.float32)


@contextmanager
def rehearsing(graph: Graph, device: Device, kinds: Iterable[np.dtype[Any]]) -> Iterator[None]:
    """`kinds` are the types of the weights."""
    if not isinstance(device, Compiled):
        yield
        return
    with ThreadPoolExecutor(1) as beside:
        compiled = beside.submit(device.prepare, kinds), beside.submit(_first_block, graph)
        yield
        for each in compiled:
            each.result()


def _first_block(graph: Graph) -> None:
    """It calls each formula that the others do."""
    weights = {}
    for name, axes in graph.weights.items():
        row = np.zeros(graph.sizes[axes[-1]], np.float32)
        weights[name] = np.broadcast_to(row, graph.shape(name))
    on_source = graph.blocks[0].stack == "encoder"
    forward = Forward(graph, WithoutProducts(), weights, on_source)
    next(forward([0, 0][: graph.sizes["position"]], forward.no_edits, Reuse(forward.empty_record)))
