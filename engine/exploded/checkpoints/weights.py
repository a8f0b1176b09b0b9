"""From a checkpoint's tensors to a graph's weights, on a device."""

import numpy as np

from exploded.checkpoints.checkpoint import Checkpoint
from exploded.devices import Array, Device
from exploded.graph.parts import Graph


def read_weights(checkpoint: Checkpoint, graph: Graph, device: Device) -> dict[str, Array]:
    tensors = checkpoint.tensors(graph)
    weights = dict.fromkeys(graph.weights)

    def load(name: str) -> None:
        if name not in tensors:
            weights[name] = device.put(np.zeros(graph.shape(name), np.float32))
            return
        tensor, axes = tensors[name], graph.axes[name]
        array = checkpoint.arranged(tensor.stored(), name, graph)
        # The matrices that read or write the stream are nearly all of a model.
        if not (device.maps_weights and len(axes) > 1 and "channel" in axes):
            array = array.widened() if device.kind == "cpu" else device.put(array.widened())
        weights[name] = array.reshape(graph.shape(name))

    device.each(load, list(weights))
    return weights
