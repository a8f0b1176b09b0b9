"""NumPy's basic indexing, as a box on named axes."""

import re
from collections.abc import Sequence
from numbers import Integral
from types import EllipsisType
from typing import TypeAlias, TypeGuard

from exploded.errors import Error
from exploded.graph import Axes, Box

Item: TypeAlias = int | slice | EllipsisType

_NUMBER = r"\s*([+-]?[0-9]{1,18})?\s*"
_SLICE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")


def parse_index(text: str) -> tuple[Item, ...]:
    """An index as it is written between NumPy's brackets, such as `6,-1,:`."""
    items: list[Item] = []
    for word in text.strip().removesuffix(",").split(",") if text.strip() else []:
        word = " ".join(word.split())
        if word == "...":
            items.append(...)
        elif word and re.fullmatch(_NUMBER, word):
            items.append(int(word))
        elif match := _SLICE.fullmatch(word):
            items.append(
                slice(*(None if bound is None else int(bound) for bound in match.groups()))
            )
        else:
            raise Error(
                f"{word[:40]!r} is not an index. Give integers and slices, such as 6,-1,0:4."
            )
    return tuple(items)


def spell_index(index: Sequence[Item]) -> str:
    """What `parse_index` reads."""

    def spelled(item: slice) -> str:
        bounds = (item.start, item.stop) + (() if item.step in (None, 1) else (item.step,))
        return ":".join("" if bound is None else str(bound) for bound in bounds)

    return ",".join(spelled(item) if isinstance(item, slice) else str(item) for item in index)


def locate(
    name: str, axes: Axes, shape: Sequence[int], index: Sequence[Item]
) -> tuple[Box, tuple[int | slice, ...]]:
    """The box to compute, with its steps positive, and the index that makes it what was asked."""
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
                f"{item!r} cannot index {name}. Use integers, and slices of integers whose step "
                "is not zero."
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
