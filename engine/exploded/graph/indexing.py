"""NumPy's indexing, as a box on named axes and the cells that lists pick from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from reprlib import repr as brief
from types import EllipsisType
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.graph.parts import Axes, Box

Item: TypeAlias = int | slice | EllipsisType | Sequence[int] | NDArray[np.integer[Any]]

MOST_COMMAS = 10_000  # In an index that is text, which may be a stranger's.

_NUMBER = r"\s*([+-]?[0-9]{1,18})?\s*"
_SLICE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")


@dataclass(frozen=True)
class Place:
    """What an index picks. Its lists pair up, entry by entry, and make one axis between them."""

    box: Box  # These two are what `locate` gives, with each listed axis left whole.
    finish: tuple[int | slice, ...]
    lists: Mapping[str, NDArray[np.intp]]  # By axis. All have one length, and count from the front.
    lengths: Mapping[str, int]  # The result's shape, by axis. The first list stands for them all.


def parse_index(text: str) -> tuple[Item, ...]:
    """An index as it is written between NumPy's brackets, such as `6,-1,:` or `:,[6,9]`."""
    if text.count(",") > MOST_COMMAS:
        raise Error(f"That index lists over {MOST_COMMAS:,} numbers. Use slices, or fewer.")
    items: list[Item] = []
    pieces = iter(text.strip().removesuffix(",").split(",") if text.strip() else [])
    for piece in pieces:
        words = [piece.strip()]
        while words[0].startswith("[") and not words[-1].endswith("]"):
            words.append(next(pieces, "?]").strip())
        items.append(_parsed(" ".join(",".join(words).split())))
    return tuple(items)


def _parsed(word: str) -> Item:
    if word == "...":
        return ...
    if word and re.fullmatch(_NUMBER, word):
        return int(word)
    if match := _SLICE.fullmatch(word):
        return slice(*(None if bound is None else int(bound) for bound in match.groups()))
    if word.startswith("["):
        entries = word[1:-1].split(",") if word[1:-1].strip() else []
        if all(entry.strip() and re.fullmatch(_NUMBER, entry) for entry in entries):
            return tuple(map(int, entries))
    raise Error(
        f"{word.removesuffix(',?]')[:40]!r} is not an index. Give integers, slices and lists, "
        "such as 6,-1,0:4 or :,[6,9]."
    )


def spell_index(index: Sequence[Item]) -> str:
    """What `parse_index` reads."""

    def spelled(item: Item) -> str:
        if isinstance(item, slice):
            bounds = (item.start, item.stop) + (() if item.step in (None, 1) else (item.step,))
            return ":".join("" if bound is None else str(bound) for bound in bounds)
        if isinstance(item, Sequence):
            return f"[{spell_index(item)}]"
        return "..." if item is ... else str(item)

    return ",".join(map(spelled, index))


def frozen(item: Any) -> Any:
    """A list or an array, of any library, as a tuple, which nobody can change afterwards."""
    item = item.tolist() if hasattr(item, "tolist") else item
    return tuple(item) if isinstance(item, list) else item


def place(name: str, axes: Axes, shape: Sequence[int], index: Sequence[Item]) -> Place:
    index = [frozen(item) for item in index]
    items, sizes = one_per_axis(name, axes, index), dict(zip(axes, shape, strict=True))
    lists = {
        axis: _entries(item, sizes[axis], f"the {axis} axis of {name}")
        for axis, item in zip(axes, items, strict=True)
        if isinstance(item, tuple | range)
    }
    plain = [slice(None) if axis in lists else item for axis, item in zip(axes, items, strict=True)]
    box, finish = locate(name, axes, shape, plain)
    kept = [axis for axis, last in zip(axes, finish, strict=True) if last != 0]
    lengths = {axis: len(range(sizes[axis])[box[axis]]) for axis in kept}
    if lists:
        lists = _paired(name, lists)
        first, *others = lists
        lengths = {axis: length for axis, length in lengths.items() if axis not in others}
        lengths[first] = len(lists[first])
        picks = [at for at, item in enumerate(index) if not isinstance(item, slice | EllipsisType)]
        if picks[-1] - picks[0] >= len(picks) and first != kept[0]:
            raise Error(
                f"With a slice between a list and an integer, NumPy would move the {first} axis of "
                f"{name} to the front. Write the integer as a slice, such as 6:7 for 6."
            )
    return Place(box, finish, lists, lengths)


def _entries(listed: Sequence[Any], size: int, where: str) -> NDArray[np.intp]:
    entries = []
    for entry in map(frozen, listed):
        if not is_integer(entry):
            raise Error(
                f"{brief(listed)} cannot index {where}. A list holds integers alone. Turn a mask "
                "into them with np.flatnonzero, and unpack a whole index, as in run[name, *index]."
            )
        entries.append(index_in(entry, size, where))
    return np.array(entries, np.intp)


def _paired(name: str, lists: Mapping[str, NDArray[np.intp]]) -> dict[str, NDArray[np.intp]]:
    try:
        return dict(zip(lists, np.broadcast_arrays(*lists.values()), strict=True))
    except ValueError:
        lengths = " and ".join(str(len(each)) for each in lists.values())
        raise Error(
            f"Lists in one index of {name} pair up, entry by entry, and these have {lengths} "
            "entries. For every combination, take the entries of one list in turn."
        ) from None


def locate(
    name: str, axes: Axes, shape: Sequence[int], index: Sequence[Item]
) -> tuple[Box, tuple[int | slice, ...]]:
    """The box to compute, with its steps positive, and the index that makes it what was asked.

    It refuses lists, which `place` takes.
    """
    if not len(index):
        whole = {axis: slice(0, size, 1) for axis, size in zip(axes, shape, strict=True)}
        return whole, (slice(None, None, 1),) * len(axes)
    box: dict[str, slice] = {}
    finish: list[int | slice] = []
    for axis, size, item in zip(axes, shape, one_per_axis(name, axes, index), strict=True):
        if is_integer(item):
            start = index_in(item, size, f"the {axis} axis of {name}")
            box[axis] = slice(start, start + 1)
            finish.append(0)
        elif isinstance(item, slice) and _is_plain(item):
            picked = range(size)[item]
            rising = picked if picked.step > 0 else picked[::-1]
            step = min(rising.step, size)
            box[axis] = slice(rising[0], rising[-1] + 1, step) if picked else slice(0, 0, 1)
            finish.append(slice(None, None, 1 if picked.step > 0 else -1))
        else:
            raise Error(
                f"{brief(item)} cannot index {name} here. Use integers, and slices of integers "
                "whose step is not zero."
            )
    return box, tuple(finish)


def index_in(item: int, size: int, where: str) -> int:
    """An integer index, counted from the front."""
    if not is_integer(item) or not -size <= item < size:
        raise Error(f"Index {item!r} is outside {where}, which runs from 0 to {size - 1}.")
    return int(item) % size


def check_whole(name: str, value: object, least: int) -> None:
    if not is_integer(value) or value < least:
        raise Error(f"{name} is {value!r}. It must be a whole number, {least} or more.")


def one_per_axis(name: str, axes: Axes, index: Sequence[Item]) -> list[Item]:
    items = [item for item in index if item is not ...]
    if len(items) > len(axes):
        raise Error(
            f"{name} has {len(axes)} axes ({', '.join(axes)}), and the index has {len(items)}."
        )
    if len(index) - len(items) > 1:
        raise Error("An index can have only one `...`.")
    gap = next((place for place, item in enumerate(index) if item is ...), len(items))
    return [*items[:gap], *[slice(None)] * (len(axes) - len(items)), *items[gap:]]


def is_integer(item: object) -> TypeGuard[int]:
    """Python's or NumPy's. The first test is for speed: a prompt has thousands."""
    return type(item) is int or (isinstance(item, Integral) and not isinstance(item, bool))


def _is_plain(item: slice) -> bool:
    bounds = (item.start, item.stop, item.step)
    return all(bound is None or is_integer(bound) for bound in bounds) and item.step != 0
