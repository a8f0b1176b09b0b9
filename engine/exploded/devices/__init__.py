"""Where the arrays live."""

from exploded.devices.choice import choose_device
from exploded.devices.device import Device

__all__ = ["Device", "choose_device"]
