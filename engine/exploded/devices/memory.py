"""How much memory this process may use: the machine's, or its container's if that is less."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

# By a line's controllers in /proc/self/cgroup: none in version 2, and a list in version 1.
LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


@cache
def host_memory(root: Path = Path("/")) -> int:
    limits = [int(psutil.virtual_memory().total)]
    with suppress(OSError):  # Only Linux has control groups.
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            for controller in LIMIT_FILES.keys() & controllers.split(","):
                # Each group above limits it too, and a container sees its own as the top.
                own = Path(group.lstrip("/"))
                for each in (own, *own.parents):
                    file = root / "sys/fs/cgroup" / controller / each / LIMIT_FILES[controller]
                    with suppress(OSError, ValueError):  # No limit reads `max`.
                        limits.append(int(file.read_text()))
    return min(limits)
