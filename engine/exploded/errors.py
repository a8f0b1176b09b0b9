"""The one exception that a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class Error(Exception):
    """Its message names the cause and the way out."""


class UnknownName(Error):
    """No model or intermediate has this name."""


class OutOfMemory(Error):
    """Dropping other runs may make room."""


def nearest(name: str, names: Iterable[str]) -> str:
    """A sentence that suggests the closest of `names`, or nothing."""
    matches = get_close_matches(name[:200], list(names), n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""
