"""Whether a model fits in a device's memory, and in which form."""

from exploded.basics.errors import Error
from exploded.devices import Device
from exploded.devices.mapped import Mapped
from exploded.models.model import Blueprint

# Of the host's memory. The rest is for runs, and for other programs.
WIDENED_SHARE, MAPPED_SHARE = 0.6, 0.85


def fitted(blueprint: Blueprint, device: Device, stored_bytes: int = 0) -> Device:
    """The device to load a model on. Its files have `stored_bytes`, or at least 2 a parameter."""
    widened, memory = blueprint.counts.weight_bytes, device.memory
    if widened <= (WIDENED_SHARE if device.kind == "cpu" else 1) * memory:
        return device
    if device.kind != "cpu":
        raise Error(
            f"{blueprint.name} needs {widened / 1e9:,.1f} GB in float32, and {device.name} has "
            f"{memory / 1e9:,.1f} GB. Choose the device cpu, or a smaller model."
        )
    needed = min(widened, max(stored_bytes, widened // 2)) / MAPPED_SHARE
    if needed > memory:
        raise Error(
            f"{blueprint.name} needs {needed / 1e9:,.1f} GB of memory even with its weights left "
            f"as stored, and there are {memory / 1e9:,.1f} GB here. Choose a smaller model."
        )
    return Mapped(device.reason)


def footprint(blueprint: Blueprint, device: Device, budget: int) -> int:
    """What its weights will take of a budget, in bytes."""
    size = blueprint.counts.weight_bytes
    if fitted(blueprint, device) is device:
        return size
    # The system can drop a file's pages from its cache, so they never fill the budget.
    return min(size // 2, int(MAPPED_SHARE * budget))
