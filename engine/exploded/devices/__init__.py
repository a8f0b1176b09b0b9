"""Where the arrays live."""

from exploded.devices.choice import choose_device
from exploded.devices.device import Array, Device

__all__ = ["Array", "Device", "choose_device"]
