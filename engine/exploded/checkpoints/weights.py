"""From a checkpoint's tensors to a graph's weights, on a device."""

from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from exploded.checkpoints.checkpoint import Checkpoint
from exploded.checkpoints.merged import Merged
from exploded.devices import Array, Device
from exploded.devices.spare import CACHE_LINE_BYTES
from exploded.devices.stored import Resident
from exploded.graph.parts import Graph

FLOAT32 = np.dtype(np.float32)


def read_weights(
    checkpoint: Checkpoint, graph: Graph, device: Device, has_room: bool
) -> dict[str, Array]:
    """`has_room` says that they would all fit as float32."""
    shares, arrays, kinds = checkpoint.shares(graph), {}, {}
    for name, share in shares.items():
        array = arrays[name] = share.array(graph.shape(name))
        # The matrices that read or write the stream are nearly all of a model.
        is_matrix = len(graph.axes[name]) > 1 and "channel" in graph.axes[name]
        if is_matrix and not has_room and isinstance(share.tensors[0], Merged):
            continue  # Its sum is float32, so it is made again from the file when it is read.
        stays = is_matrix and (device.multiplies_narrow or not has_room)
        kinds[name] = array.dtype if stays and array.dtype.itemsize == 2 else FLOAT32
    on_host = {name: (arrays[name].shape, kind) for name, kind in kinds.items()}
    places = _together(on_host) if device.kind == "cpu" else {}

    def load(name: str) -> None:
        if name not in places:
            arrays[name] = device.put(arrays[name].read(np.empty(*on_host[name])))
        else:
            values = arrays[name].read(places[name])
            arrays[name] = values if values.dtype == FLOAT32 else Resident(values)

    device.each(load, list(kinds))
    return {
        name: arrays[name].reshape(shape) if name in arrays else device.put(np.zeros(shape))
        for name, shape in zip(graph.weights, map(graph.shape, graph.weights), strict=True)
    }


def _together(wanted: dict[str, tuple[tuple[int, ...], np.dtype[Any]]]) -> dict[str, Array]:
    """Empty arrays in one buffer, which gets large pages: they are quicker to fill and to read."""
    sizes = (prod(shape) * kind.itemsize for shape, kind in wanted.values())
    *starts, end = accumulate((size + -size % CACHE_LINE_BYTES for size in sizes), initial=0)
    buffer = np.empty(end + CACHE_LINE_BYTES, np.uint8)
    first = -buffer.ctypes.data % CACHE_LINE_BYTES
    return {
        name: np.ndarray(*wanted[name], buffer, first + start)
        for name, start in zip(wanted, starts, strict=True)
    }
