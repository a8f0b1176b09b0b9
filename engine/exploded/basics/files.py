"""Files that a user names."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

from exploded.basics.errors import Error

# What a damaged .npy or .npz raises. NumPy reads a header as Python, before any checksum is met.
DAMAGE = (BadZipFile, EOFError, RuntimeError, SyntaxError, TokenError, ValueError, zlib.error)


def path_of(name: str | os.PathLike[str]) -> Path:
    """A `~` is a home folder if there is such a one, and otherwise part of the name."""
    if not isinstance(name, str | os.PathLike) or "\0" in os.fspath(name):
        raise Error(f"{name!r:.60} cannot name a file. Give its path, as a string or a Path.")
    return Path(os.path.expanduser(name))  # noqa: PTH111  # Path's own would raise.


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}. Check the path.") from None
