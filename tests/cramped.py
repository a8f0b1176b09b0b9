"""Loading a model where there is no room for its weights as float32."""

import exploded
from exploded.devices.cpu import Cpu


def having(memory, kind=Cpu):
    return type("Small", (kind,), {"memory": int(memory)})()


def cramped(folder):
    return exploded.load(folder, having(1.3 * exploded.describe(folder).counts.weight_bytes))
