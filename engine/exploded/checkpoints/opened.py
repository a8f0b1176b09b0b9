"""A file of weights, held open. It gives what it held when it was opened, or refuses.

A save that renames a new file over it leaves this one whole. A save in place does not.
"""

import os
import weakref
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error


class Changed(Error):
    """A model's files were written while they were being read."""


class Stamp(NamedTuple):
    """Differs after any write. `cp -p` and `tar` set `modified` back, but cannot set `changed`."""

    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
        return cls(status.st_size, status.st_mtime_ns, changed)


class Opened:
    def __init__(self, path: Path) -> None:
        self.name, self._lock = path.name, Lock()
        try:
            self._file = path.open("rb", buffering=0)
        except OSError as error:
            raise self._unreadable(error) from None
        weakref.finalize(self, self._file.close)
        self._stamp = Stamp.of(os.fstat(self._file.fileno()))
        self.size, self._overwritten = self._stamp.size, False

    def read(self, offset: int, count: int) -> NDArray[np.uint8]:
        """Fewer bytes, if the file ends first."""
        content = np.empty(max(0, min(count, self.size - offset)), np.uint8)
        self.read_into(content, offset)
        return content

    def read_into(self, out: NDArray[Any], offset: int) -> None:
        rest = out.view(np.uint8).data
        try:
            while rest and (count := self._read(rest, offset)):
                rest, offset = rest[count:], offset + count
            status = os.fstat(self._file.fileno())  # A write marks the file before its bytes land.
        except OSError as error:
            raise self._unreadable(error) from None
        now = Stamp.of(status)
        if not status.st_nlink:  # Losing its name has changed it, but not its bytes.
            now = now._replace(changed=self._stamp.changed)
        if rest or now != self._stamp:
            self._overwritten = True
        if self._overwritten:
            raise Changed(
                f"{self.name} has changed since the model began to read it. Load the model again, "
                "once it has been saved."
            )

    def _read(self, into: memoryview, offset: int) -> int:
        if hasattr(os, "preadv"):
            return os.preadv(self._file.fileno(), [into], offset)
        with self._lock:  # Windows has only the one position, which threads would share.
            self._file.seek(offset)
            return self._file.readinto(into) or 0

    def _unreadable(self, error: OSError) -> Error:
        return Error(f"{self.name} cannot be opened: {error.strerror}. Check that file.")
