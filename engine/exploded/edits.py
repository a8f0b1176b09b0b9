"""A change to a slice of an intermediate, which everything downstream then sees."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from sys import maxsize
from typing import Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exploded.basics.errors import EmptyEdit, Error
from exploded.graph.indexing import Item, check_whole, frozen, is_integer, one_per_axis, place
from exploded.graph.likeness import check_same_shape
from exploded.graph.parts import SEQUENCE_AXES, Graph, Part

Index = Item | tuple[Item, ...]
Kind = Literal["zero", "scale", "set", "add", "patch", "ban", "force"]
ROUTING: tuple[Kind, ...] = ("ban", "force")  # Of a router's scores alone. They have no value.


@runtime_checkable
class Intermediates(Protocol):
    """A run, as far as an edit reads it."""

    def row(self, position: int | None) -> int: ...

    @property
    def graph(self) -> Graph: ...

    def part(self, name: str) -> Part: ...

    def shape(self, name: str) -> tuple[int, ...]: ...

    def __getitem__(self, key: str | tuple[str, *tuple[Item, ...]]) -> NDArray[np.float32]: ...


@dataclass(frozen=True, eq=False)
class Edit:
    """Edits apply in order. A masked cell stays masked, and a pattern is not renormalised."""

    kind: Kind
    name: str
    index: tuple[Item, ...]
    value: NDArray[np.float32] = field(repr=False)  # Broadcast over the slice, as in NumPy.
    origin: Graph | None = field(default=None, repr=False)  # Of a patch's model, until it is fixed.

    @classmethod
    def zero(cls, name: str, index: Index = ()) -> Edit:
        return cls._of("zero", name, index, 0)

    @classmethod
    def scale(cls, name: str, index: Index, by: ArrayLike) -> Edit:
        return cls._of("scale", name, index, by)

    @classmethod
    def set(cls, name: str, index: Index, value: ArrayLike) -> Edit:
        return cls._of("set", name, index, value)

    @classmethod
    def add(cls, name: str, index: Index, value: ArrayLike) -> Edit:
        return cls._of("add", name, index, value)

    @classmethod
    def ban(cls, name: str, index: Index) -> Edit:
        """Switch experts off: their scores become -inf, so the next best take their places.

        `name` is a router, and `index` picks tokens and experts. Where too few are left on to fill
        a token's places, the spare places have no weight.
        """
        return cls._of("ban", name, index, 0)

    @classmethod
    def force(cls, name: str, index: Index) -> Edit:
        """Raise experts' scores to just over the token's highest, so that they are chosen first.

        Such an expert weighs as much as the router's own favourite then does.
        """
        return cls._of("force", name, index, 0)

    @classmethod
    def patch(cls, name: str, index: Index, source: Intermediates, at: int | None = None) -> Edit:
        """Put in what the same index reads from another run, or reads there for token `at`."""
        _require_runs(source)
        axes = source.part(name).axes
        items = list(one_per_axis(name, axes, _items(index)))
        if at is not None:
            if not (is_integer(at) and "token" in axes and is_integer(items[axes.index("token")])):
                raise Error("`at` is one position, for a patch whose index picks one token.")
            items[axes.index("token")] = at
        for axis, size, item in zip(axes, source.shape(name), items, strict=True):
            if axis in SEQUENCE_AXES and is_integer(item) and not -size <= item < size:
                raise Error(
                    f"The second prompt has {_tokens(size)}, and so none at "
                    f"position {item} to patch from. Lengthen it, or patch a token that both have."
                )
        read: tuple[Item, ...] = _items(index) if at is None else tuple(items)
        return replace(cls._of("patch", name, index, source[name, *read]), origin=source.graph)

    @classmethod
    def steer(
        cls, name: str, index: Index, toward: Intermediates, away: Intermediates, by: float = 1
    ) -> Edit:
        """Add `by` times the gap between two runs' answer positions. For a token-first part."""
        _require_runs(toward, away)
        if toward.part(name).axes[0] != "token":
            raise Error(f"{name} has no vector for each token. Steer the stream instead.")
        tokens, *rest = one_per_axis(name, toward.part(name).axes, _items(index))
        listed = isinstance(tokens, tuple | range)  # It may pair up with another list.

        def read(run: Intermediates) -> NDArray[np.float32]:
            row = run.shape(name)[0] - 1 if run.part(name).on_source else run.row(None)
            own: tuple[Item, ...] = ([row] if listed else slice(row, row + 1), *rest)
            return run[name, *own]

        with np.errstate(all="ignore"):
            difference = read(toward) - read(away)
            difference = difference if listed else difference[0]
            return cls.add(name, index, _value(name, by) * difference)

    @classmethod
    def mean(cls, name: str, index: Index, source: Intermediates) -> Edit:
        """Put in the mean over a run's tokens, of any number. For a token-first part."""
        _require_runs(source)
        usual = mean_of(source, name)
        tokens, *rest = one_per_axis(name, source.part(name).axes, _items(index))
        listed = isinstance(tokens, tuple | range)  # It may pair up with another list.
        own: tuple[Item, ...] = ((0,) if listed else slice(1), *rest)
        source[name, *own]  # Refuses a bad index.
        return cls.set(name, index, usual[None][own] if listed else usual[None][own][0])

    @classmethod
    def noise(
        cls, name: str, index: Index, source: Intermediates, by: float = 1, seed: int = 0
    ) -> Edit:
        """Add Gaussian noise, `by` times as wide as this part's values in a run of that length."""
        _require_runs(source)
        source[name, *_items(index)]  # Refuses a bad index.
        return cls.add(
            name, index, _value(name, by) * noise_like(source, name, seed)[_items(index)]
        )

    @classmethod
    def _of(cls, kind: Kind, name: str, index: Index, value: ArrayLike) -> Edit:
        return cls(kind, name, _items(index), _value(name, value))

    def __reduce__(self) -> tuple[object, ...]:
        """An array comes out of a pickle writeable."""
        return self._of, (self.kind, self.name, self.index, self.value)

    @cached_property
    def digest(self) -> str:
        what = repr((self.kind, self.name, self.index, self.value.shape))
        return sha256(what.encode() + self.value.tobytes()).hexdigest()

    def fixed(self, graph: Graph, tokens: int, source: int = 1) -> Edit:
        """The same edit, checked, and written so that it means the same on a longer prompt.

        A position counted from the end stays where it now is. A slice that runs to the end takes
        in later tokens too, unless the value has a row for each token. An index that picks
        nothing is refused, unless later tokens would fall in it.
        """
        if self.origin:
            check_same_shape(graph, self.origin, ("this model", "the patch's"))
        part = graph.part(self.name)
        shape = graph.shape(part.name, tokens, source)
        if self.kind in ROUTING and part.role != "router":
            raise Error(
                f"`{self.kind}` takes the router of a mixture of experts, such as "
                f"blocks.0.mlp.router, and {part.name} is none. Use `zero` or `set` on it."
            )
        if part.op.kind == "choose":
            self._check_experts(graph.sizes["expert"])
        sizes = dict(zip(part.axes, shape, strict=True))
        at = place(part.name, part.axes, shape, self.index)
        box, kept, lengths = at.box, list(at.lengths), list(at.lengths.values())
        finish = dict(zip(part.axes, at.finish, strict=True))
        value = self._aligned(at.lengths)[tuple(finish[axis] for axis in kept)]
        if at.lists:
            self._check_repeats(at.lists, np.moveaxis(value, kept.index(next(iter(at.lists))), 0))
        value = value.reshape(value.shape[value.ndim - self.value.ndim :])
        rows = dict(zip(reversed(kept), reversed(value.shape), strict=False))
        # A value has a row for each token, unless it lacks that axis or spreads one row over many.
        spread = [axis for axis, n in zip(kept, lengths, strict=True) if rows.get(axis) != n]
        index: list[Item] = []
        items = one_per_axis(part.name, part.axes, self.index)
        for axis, item in zip(part.axes, items, strict=True):
            if axis in at.lists:
                index.append(frozen(at.lists[axis]))
            elif not isinstance(item, slice):
                index.append(box[axis].start)
            elif axis in SEQUENCE_AXES and axis in spread and _runs_forwards(item):
                start = int(item.start or 0)
                start = item.indices(sizes[axis])[0] if start < 0 else start
                index.append(slice(start, item.stop and int(item.stop), int(item.step or 1)))
            else:
                index.append(box[axis])
            can_grow = axis in ("token", "key") and not part.on_source
            if _is_empty(index[-1], None if can_grow else sizes[axis]):
                raise EmptyEdit(
                    f"That index picks nothing on the {axis} axis of {part.name}, which runs from "
                    f"0 to {sizes[axis] - 1}. A slice stops before its end: 2:3 is entry 2 alone."
                )
        return Edit(self.kind, part.name, tuple(index), np.asarray(value))

    def short_index(self, run: Intermediates) -> list[Item]:
        """Of one of this run's edits, as it would be typed: `:,6` for `0:,6,0:64`."""
        index: list[Item] = []
        axes, shape = run.part(self.name).axes, run.shape(self.name)
        for item, axis, size in zip(self.index, axes, shape, strict=True):
            stop = None if axis in SEQUENCE_AXES else size
            whole = [slice(0, stop), slice(0, stop, 1)]
            if self.kind == "patch":  # It ends where its values do.
                whole.append(slice(0, size, 1))
            index.append(slice(None) if item in whole else item)
        while index[-1:] == [slice(None)]:
            index.pop()
        return index

    def _check_experts(self, count: int) -> None:
        if self.kind in ("scale", "add") or not np.isin(self.value, range(count)).all():
            raise Error(
                f"{self.name} holds the numbers of experts. Set it to whole numbers from 0 to "
                f"{count - 1}, or edit the router's scores."
            )

    def _check_repeats(
        self, lists: Mapping[str, NDArray[np.intp]], values: NDArray[np.float32]
    ) -> None:
        """A cell that is listed twice is edited once, so of two values NumPy would drop one."""
        if len(values) > 1:
            cells = np.array(list(lists.values()))
            _, firsts, which = np.unique(cells, return_index=True, return_inverse=True, axis=1)
            if not np.array_equal(values, values[firsts[which.ravel()]], equal_nan=True):
                raise Error(
                    f"An edit to {self.name} lists a cell twice, with different values. "
                    "List it once, or make two edits."
                )

    def _aligned(self, sizes: Mapping[str, int]) -> NDArray[np.float32]:
        """The value, with an axis for each of the slice's."""
        lengths = list(sizes.values())
        shape = (1,) * (len(lengths) - self.value.ndim) + self.value.shape
        for (axis, length), own in zip(sizes.items(), shape, strict=False):
            if self.kind == "patch" and axis in SEQUENCE_AXES and own != length:
                raise Error(
                    f"This patch covers {_tokens(length)} of the prompt, and {own} in the second "
                    "prompt. Give the two the same length, or patch a token that both have."
                )
        spreads = () if self.kind == "patch" else (1,)
        if len(shape) > len(lengths) or any(
            own not in (length, *spreads) for own, length in zip(shape, lengths, strict=True)
        ):
            advice = (
                "Patch from a model of the same shape."
                if self.kind == "patch"
                else "Give a number, or an array that broadcasts to it."
            )
            raise Error(
                f"That slice of {self.name} has shape {tuple(lengths)}, and what is put in it has "
                f"{self.value.shape}. {advice}"
            )
        return self.value.reshape(shape)


def without_positions(graph: Graph) -> list[Edit]:
    """The edits that leave every token with no position: no row or bias added, and no turn."""
    return [
        Edit.set(name, (), float(part.op.settings["amplitude"]))
        if part.role == "cosine"
        else Edit.zero(name)
        for name, part in graph.parts.items()
        if part.role in ("positions", "distance_bias", "cosine", "sine")
    ]


def check_averages(part: Part) -> None:
    if part.axes[0] != "token":
        raise Error(
            f"{part.name} has no vector for each token, to take a mean of. Patch or zero it."
        )


def mean_of(run: Intermediates, name: str) -> NDArray[np.float32]:
    check_averages(run.part(name))
    return np.asarray(_typical(run, name).mean(axis=0))


def noise_like(run: Intermediates, name: str, seed: int) -> NDArray[np.float32]:
    """For the whole part. Each part has a draw of its own, so no two blocks get the same."""
    check_whole("The seed", seed, 0)
    values, dice = _typical(run, name), np.random.default_rng([seed, *run.part(name).name.encode()])
    spread = values.std(where=np.isfinite(values))  # Masked scores are infinite.
    return np.asarray(spread * dice.standard_normal(run.shape(name), np.float32))


def _typical(run: Intermediates, name: str) -> NDArray[np.float32]:
    """Without the first of several tokens, whose values can be a hundred times the others'."""
    axis = run.part(name).axes.index("token")
    index: list[Item] = [*[slice(None)] * axis, slice(min(1, run.shape(name)[axis] - 1), None)]
    return run[name, *index]


def _value(name: str, value: ArrayLike) -> NDArray[np.float32]:
    try:
        with np.errstate(over="ignore"):
            values = np.array(value).astype(np.float32, casting="same_kind")
    except (TypeError, ValueError):
        raise Error(f"The value of an edit to {name} must be a number or an array.") from None
    values.flags.writeable = False
    return values


def _tokens(count: int) -> str:
    return f"{count} token{'s' * (count != 1)}"


def _is_empty(item: Item, size: int | None) -> bool:
    """Of a fixed index's item. An axis with no `size` can grow to any."""
    if isinstance(item, slice):
        return not range(maxsize if size is None else size)[item]
    return item == ()


def _runs_forwards(item: slice) -> bool:
    return bool((item.step or 1) > 0 and (item.stop or 0) >= 0)


def _require_runs(*runs: object) -> None:
    if not all(isinstance(run, Intermediates) for run in runs):
        raise Error("What an edit puts in comes from a run. Make one with model.run(prompt).")


def _items(index: Index) -> tuple[Item, ...]:
    return tuple(map(frozen, index if isinstance(index, tuple) else (index,)))
