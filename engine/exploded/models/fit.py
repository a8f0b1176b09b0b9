"""Whether a model fits in a device's memory, and in which form."""

from exploded.basics.errors import Error
from exploded.devices import Device
from exploded.devices.compiled.device import Compiled, can_compile
from exploded.devices.cpu import Cpu
from exploded.models.model import Blueprint

# Of the host's memory. The rest is for runs, and for other programs.
WIDENED_SHARE, STORED_SHARE = 0.6, 0.85
LEAST_COMPILED_BYTES = 2**26  # A smaller model would load before its kernels were ready.


def has_room(blueprint: Blueprint, device: Device) -> bool:
    """For all of its weights as float32."""
    share = WIDENED_SHARE if device.kind == "cpu" else 1
    return blueprint.counts.weight_bytes <= share * device.memory


def fitted(blueprint: Blueprint, device: Device, stored_bytes: int = 0) -> Device:
    """The device to load a model on. Its files have `stored_bytes`, or at least 2 a parameter."""
    widened, memory = blueprint.counts.weight_bytes, device.memory
    if widened > memory and device.kind != "cpu":
        raise Error(
            f"{blueprint.name} needs {widened / 1e9:,.1f} GB in float32, and {device.name} has "
            f"{memory / 1e9:,.1f} GB. Choose the device cpu, or a smaller model."
        )
    needed = min(widened, max(stored_bytes, widened // 2)) / STORED_SHARE
    if needed > memory and device.kind == "cpu":
        raise Error(
            f"{blueprint.name} needs {needed / 1e9:,.1f} GB of memory even with its weights left "
            f"as stored, and there are {memory / 1e9:,.1f} GB here. Choose a smaller model."
        )
    worth_it = type(device) is Cpu and widened >= LEAST_COMPILED_BYTES
    return Compiled(device.reason) if worth_it and can_compile() else device


def footprint(blueprint: Blueprint, device: Device, budget: int) -> int:
    """The most that its weights will take of a budget, in bytes."""
    size = blueprint.counts.weight_bytes
    if has_room(blueprint, fitted(blueprint, device)):
        return size
    return min(size // 2, int(STORED_SHARE * budget))
