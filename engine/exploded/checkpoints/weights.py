"""From a checkpoint's tensors to a graph's weights, on a device."""

import numpy as np

from exploded.checkpoints.checkpoint import Checkpoint
from exploded.checkpoints.merged import Merged
from exploded.devices import Array, Device
from exploded.graph.parts import Graph


def read_weights(
    checkpoint: Checkpoint, graph: Graph, device: Device, has_room: bool
) -> dict[str, Array]:
    """`has_room` says that they would all fit as float32."""
    shares = checkpoint.shares(graph)
    weights = dict.fromkeys(graph.weights)

    def held(name: str) -> Array:
        axes, shape = graph.axes[name], graph.shape(name)
        if name not in shares:
            return device.put(np.zeros(shape, np.float32))
        array = shares[name].array(shape)
        # The matrices that read or write the stream are nearly all of a model.
        is_matrix = len(axes) > 1 and "channel" in axes
        if is_matrix and not has_room and isinstance(shares[name].tensors[0], Merged):
            return array  # Its sum is float32, so it is made again from the file when it is read.
        if is_matrix and array.dtype.itemsize == 2 and (device.multiplies_narrow or not has_room):
            return array.resident()
        return array.widened() if device.kind == "cpu" else device.put(array.widened())

    def load(name: str) -> None:
        array, shape = held(name), graph.shape(name)
        weights[name] = array if array.shape == shape else array.reshape(shape)

    device.each(load, list(weights))
    return weights
