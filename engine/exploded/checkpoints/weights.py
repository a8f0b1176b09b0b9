"""From a checkpoint's tensors to a graph's weights, on a device."""

import numpy as np

from exploded.checkpoints.checkpoint import Checkpoint
from exploded.devices import Array, Device
from exploded.graph.parts import Graph


def read_weights(checkpoint: Checkpoint, graph: Graph, device: Device) -> dict[str, Array]:
    shares = checkpoint.shares(graph)
    weights = dict.fromkeys(graph.weights)

    def load(name: str) -> None:
        axes, shape = graph.axes[name], graph.shape(name)
        if name not in shares:
            weights[name] = device.put(np.zeros(shape, np.float32))
            return
        array = shares[name].array(shape)
        # The matrices that read or write the stream are nearly all of a model.
        if not (device.maps_weights and len(axes) > 1 and "channel" in axes):
            array = array.widened() if device.kind == "cpu" else device.put(array.widened())
        weights[name] = array if array.shape == shape else array.reshape(shape)

    device.each(load, list(weights))
    return weights
