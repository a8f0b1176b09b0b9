"""The limits that Linux's control groups put on this process, as a container's are."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def limits(root: Path, controller: str, v2: list[str], v1: list[str]) -> Iterator[list[int]]:
    """The numbers in that version's files, for each group over this process that sets them."""
    with suppress(OSError):  # Only Linux has control groups.
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)  # Version 2 lists no controllers.
            if controllers and controller not in controllers.split(","):
                continue
            mount, names = (controller, v1) if controllers else ("", v2)
            # Each group above limits it too, and a container sees its own as the top.
            own = Path(group.lstrip("/"))
            for each in (own, *own.parents):
                files = [root / "sys/fs/cgroup" / mount / each / name for name in names]
                with suppress(OSError, ValueError):  # No limit reads `max`.
                    yield [int(word) for file in files for word in file.read_text().split()]
