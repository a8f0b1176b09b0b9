"""The one exception that a user can cause."""

import re
from collections.abc import Iterable
from itertools import zip_longest

LOOK_ALIKES = [{"scale", "scaled"}]  # One letter apart, and each the name of something.


class Error(Exception):
    """Its message names the cause and the way out."""


class UnknownName(Error):
    """No model or intermediate has this name."""


class EmptyEdit(Error):
    """The edit's index picks nothing, so leaving it out changes no number."""


class OutOfMemory(Error):
    """Dropping other runs may make room."""


def nearest(name: str, names: Iterable[str]) -> str:
    """A sentence that suggests the one of `names` that was plainly meant, or nothing.

    A name that is merely alike is another thing. So this forgives only case, punctuation, a start
    that is left out, and one slip in one word. It never changes a number.
    """
    typed, names = _words(name[:200]), list(names)
    if name in names:
        return f" Did you mean {name!r}?"
    forms = [(each, _words(form)) for each in names for form in _short_forms(each)]
    found = [each for each, words in forms if _run_together(typed, words)]
    found = found or [each for each, words in forms if _one_slip(typed, words)]
    # With no block given, each stack's first stands for them all.
    firsts = {re.sub(r"blocks\.\d+\.", "blocks.", each): each for each in reversed(found)}
    if len({re.sub(r"^(en|de)coder\.", "", each) for each in firsts}) != 1:
        return ""
    return f" Did you mean {' or '.join(map(repr, reversed(firsts.values())))}?"


def _short_forms(name: str) -> set[str]:
    """Each of its endings, with and without its sub-layer: `pattern`, `blocks.0.pattern`."""
    wholes = [each.split(".") for each in (name, re.sub(r"\.(attn|mlp)\.", ".", name))]
    return {".".join(whole[start:]) for whole in wholes for start in range(len(whole))}


def _words(name: str) -> list[str]:
    """Runs of letters, and numbers. The hyphen in `blocks.-1` is a sign, and in `gpt-2` not."""
    return re.findall(r"[^\W\d_]+|(?<!\w)-\d+|\d+|\*", name.lower())


def _run_together(typed: list[str], meant: list[str]) -> bool:
    numbers = [[word for word in words if not word.isalpha()] for words in (typed, meant)]
    return "".join(typed) == "".join(meant) and numbers[0] == numbers[1]


def _one_slip(typed: list[str], meant: list[str]) -> bool:
    """Two letters swapped, or in a word of four or more, one letter added, lost or changed."""
    if len(typed) != len(meant):
        return False
    wrong = [(a, b) for a, b in zip(typed, meant, strict=True) if a != b]
    if len(wrong) != 1 or not "".join(wrong[0]).isalpha() or set(wrong[0]) in LOOK_ALIKES:
        return False
    a, b = wrong[0]
    at = next(n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y)
    swapped = a[:at] + a[at : at + 2][::-1] + a[at + 2 :] == b
    rests = [(a[at + 1 :], b[at:]), (a[at:], b[at + 1 :]), (a[at + 1 :], b[at + 1 :])]
    return swapped or (max(len(a), len(b)) >= 4 and any(x == y for x, y in rests))
