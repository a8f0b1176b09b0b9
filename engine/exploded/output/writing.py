"""Writing a file whole, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

from exploded.errors import Error
from exploded.output.wording import in_units


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """What was at `path` stays there until the new file is complete."""
    with _explained(path):
        target = path.resolve()  # A link stays a link.
        partial = target.with_name(f".{target.name[:40]}.{token_hex(4)}.partial")
        file = partial.open("xb")
        try:
            with file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def check_room(path: Path, needed: int = 0, less: str = "less") -> None:
    """Refuse, before any work, a file that could not be written."""
    with _explained(path):
        if path.exists() and not path.is_file():
            raise Error(f"{path} is not a file, so it cannot be replaced. Choose another name.")
        if not path.parent.is_dir():
            raise Error(f"There is no folder {path.parent}. Make it first.")
        free = shutil.disk_usage(path.resolve().parent).free
    if needed > free:
        raise Error(
            f"That needs {in_units(needed)}, and the disk of {path.parent.absolute()} has "
            f"{in_units(free)} free. Choose {less}, or another disk."
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
