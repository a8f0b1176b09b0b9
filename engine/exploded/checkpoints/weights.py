"""From a checkpoint's tensors to a graph's weights, on a device."""

from exploded.checkpoints.checkpoint import Checkpoint
from exploded.devices import Device
from exploded.graph import Array, Graph


def read_weights(checkpoint: Checkpoint, graph: Graph, device: Device) -> dict[str, Array]:
    tensors = checkpoint.tensors(graph)
    weights = dict.fromkeys(tensors)

    def load(name: str) -> None:
        tensor, axes = tensors[name], graph.axes[name]
        # The matrices that read or write the stream are nearly all of a model.
        if device.maps_weights and len(axes) > 1 and "channel" in axes:
            array = checkpoint.arranged(tensor.mapped(), tensor.key, name, graph)
        else:
            array = device.put(checkpoint.arranged(tensor.readable(), tensor.key, name, graph))
        weights[name] = array.reshape(graph.shape(name))

    device.each(load, list(tensors))
    return weights
