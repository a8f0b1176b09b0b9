"""The one exception that a user can cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class Error(Exception):
    """Its message names the cause and the way out."""


class UnknownName(Error):
    """No model or intermediate has this name."""


class OutOfMemory(Error):
    """Dropping other runs may make room."""


def nearest(name: str, names: Iterable[str]) -> str:
    """A sentence that suggests the closest of `names`, or nothing. A name's end finds it too."""
    name, names = name[:200], list(names)
    matches = [each for each in names if each.endswith(f".{name}")]
    matches = matches or get_close_matches(name, names, n=1)
    if not matches:  # A mistyped last word or two.
        ends = {".".join(each.split(".")[-name.count(".") - 1 :]): each for each in names[::-1]}
        matches = [ends[end] for end in get_close_matches(name, ends, n=1, cutoff=0.75)]
    return f" Did you mean {matches[0]!r}?" if matches else ""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Around the reading of a file that a user has named."""
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}. Check the path.") from None
