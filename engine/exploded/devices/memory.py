"""How much memory this process may use: the machine's, or its container's if that is less."""

from functools import cache
from pathlib import Path

import psutil

from exploded.devices import cgroups


@cache
def host_memory(root: Path = Path("/")) -> int:
    limits = cgroups.limits(root, "memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])
