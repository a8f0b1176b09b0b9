"""What a sweep tries, checked against its pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Literal, get_args

from exploded.analysis.along import Receivers, check_path, receivers
from exploded.analysis.branches import Branches
from exploded.analysis.gradient import Gradient
from exploded.analysis.sweeps.pairs import MeasureName, Pair, check_source, value_in
from exploded.basics.errors import Error
from exploded.edits import check_averages
from exploded.graph.indexing import Item, check_whole, index_in
from exploded.graph.parts import EVERY_BLOCK, Graph, Part, own_name
from exploded.models.run import CoreRun

Values = Literal["patch", "zero", "mean", "noise"]

KINDS: dict[str, tuple[str, Values]] = {
    "patch_heads": ("blocks.*.attn.z", "patch"),
    "ablate_heads": ("blocks.*.attn.z", "zero"),
    "patch_stream": ("blocks.*.resid_pre", "patch"),
}
# The axes that answer to one word. Without `over`, the first word that fits is taken.
AXES = {"head": ("head", "kv_head"), "unit": ("unit", "dense_unit"), "token": ("token",)}
MOST_MEASURED = 2048  # Cells, for each pair. With more, they are estimated,
SHORTLIST = 64  # and then this many are measured.
HELD_COPIES = 4  # Of one part: its values, the new ones, their gradient and their product.


@dataclass(frozen=True)
class Plan:
    kind: str
    rows: tuple[str, ...]  # The part that each edits.
    axes: tuple[str, ...]  # For each row, the axis that the columns run along.
    columns: int
    values: Values
    token: int | None
    window: int
    to: dict[str, tuple[Item, ...]]
    measure: MeasureName
    measured: int  # How many cells. The others are estimated.
    seed: int

    @classmethod
    def of(
        cls,
        kind: str,
        pairs: Sequence[Pair],
        over: str | None,
        values: Values | None,
        token: int | None,
        window: int,
        to: Receivers | None,
        measure: MeasureName,
        measured: int | None,
        seed: int,
    ) -> Plan:
        if not isinstance(kind, str) or (kind not in KINDS and "blocks." not in kind):
            raise Error(
                "A sweep is patch_heads, ablate_heads, patch_stream, or a part of the blocks, such "
                "as 'blocks.*.mlp_out'."
            )
        name, usual = KINDS.get(kind, (kind, "patch"))
        values = usual if values is None else values
        _check_choice("values", values, get_args(Values))
        _check_choice("measure", measure, get_args(MeasureName))
        check_whole("`window`", window, 1)
        check_whole("The seed", seed, 0)
        _check_pairs(pairs, values, measure)
        run = pairs[0].run
        rows, axes, columns = _grid(name, over, values, pairs)
        if values == "mean":
            check_averages(run.part(rows[0]))
        if token is not None:
            _check_token(token, rows, axes, pairs)
        listed = {} if to is None else receivers(run, to)
        if listed:
            check_path(run, rows, listed)
        no_slope = "a window" if window > 1 else "a path" if listed else measure == "kl" and "KL"
        cells = len(rows) * columns
        if measured is None:
            measured = cells if no_slope or kind in KINDS or cells <= MOST_MEASURED else SHORTLIST
        check_whole("`measured`", measured, 0)
        if no_slope and measured < cells:
            raise Error(f"A gradient gives no estimate for {no_slope}. Leave `measured` out.")
        settings = values, token, int(window), listed, measure, min(measured, cells), seed
        return cls(kind, rows, axes, columns, *settings)

    @property
    def over(self) -> str:
        return next((word for word, axes in AXES.items() if self.axes[0] in axes), self.axes[0])

    @property
    def estimates(self) -> bool:
        return self.measured < len(self.rows) * self.columns

    def window_of(self, row: int, graph: Graph) -> list[int]:
        """The rows that are edited with this one: its own part, in the blocks around its own."""
        own = graph.parts[self.rows[row]]
        first = (own.block or 0) - self.window // 2
        return [
            n
            for n, part in enumerate(graph.parts[name] for name in self.rows)
            if (part.stack, part.label) == (own.stack, own.label)
            and part.block in range(first, first + self.window)
        ]

    def bytes_for(self, run: CoreRun) -> int:
        """The most that it holds for a pair, besides its runs and its results."""
        branches = Branches.bytes_for(run.model, run.given) * (2 if self.to else 1)
        part = 4 * max(prod(run.shape(name)) for name in self.rows)
        held = part * HELD_COPIES * min(self.window, len(self.rows))
        return max(branches, Gradient.bytes_for(run) * self.estimates) + held


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Error(f"`{name}` is {value!r}. It must be one of {', '.join(choices)}.")


def _check_pairs(pairs: Sequence[Pair], values: Values, measure: MeasureName) -> None:
    for number, pair in enumerate(pairs):
        which = f"In pair {number}, the" if len(pairs) > 1 else "The"
        run = pair.run
        source = pair.source if values == "patch" or (pair.source and values != "zero") else run
        if not (isinstance(run, CoreRun) and isinstance(source, CoreRun)):
            raise Error(f"{which} run and the source must both be given. Make them with model.run.")
        if run.model is not pairs[0].run.model:
            raise Error("A sweep's runs must be of one model. Only their sources may be another's.")
        check_source(run, source, which, any_length=values == "mean")
        value_in(measure, pair, run)  # Refuses a run with no logits, and an unknown token.


def _check_token(
    token: int, rows: Sequence[str], axes: Sequence[str], pairs: Sequence[Pair]
) -> None:
    if axes[0] == "token":
        raise Error(
            "This sweep goes over every token. Leave `token` out, or choose another `over`."
        )
    for pair in pairs:
        for name in rows:
            index_in(token, len(pair.run.tokens_of(name)), "the prompt")


def _grid(
    name: str, over: str | None, values: Values, pairs: Sequence[Pair]
) -> tuple[tuple[str, ...], tuple[str, ...], int]:
    """The rows, each one's axis, and how many columns they have."""
    grids = set()
    for pair in pairs:
        run = pair.run
        axes = _axes(_parts(run.graph, name), over)
        if "token" in axes.values() and len({run.part(each).on_source for each in axes}) > 1:
            # Two towers have tokens of their own. It is the encoder's, if the two differ there.
            differ = values == "patch" and pair.source and pair.source.source_ids != run.source_ids
            axes = {n: axis for n, axis in axes.items() if run.part(n).on_source == bool(differ)}
        sizes = {run.shape(n)[run.part(n).axes.index(axis)] for n, axis in axes.items()}
        if len(sizes) > 1:
            raise Error(f"This model's blocks differ in {name}. Name one, as in {min(axes)!r}.")
        grids.add((tuple(axes), tuple(axes.values()), sizes.pop()))
    if len(grids) > 1:
        raise Error("A mean over positions needs every pair to have the same length.")
    return grids.pop()


def _parts(graph: Graph, name: str) -> list[Part]:
    """With no tower named, it is both towers', and `attn` is cross-attention too."""
    if EVERY_BLOCK not in name:
        return [graph.part(name)]
    short = own_name(name).removeprefix(EVERY_BLOCK)
    in_blocks = (part for part in graph.parts.values() if part.block is not None)
    found = [part for part in in_blocks if part.label.name in (short, f"cross_{short}")]
    return found or [graph.parts[each] for each in graph.every(name)]


def _axes(parts: Sequence[Part], over: str | None) -> dict[str, str]:
    """For each part that has it, the axis that `over` stands for."""
    for word in AXES if over is None else [str(over)]:
        wanted = AXES.get(word, (word,))
        if found := {part.name: axis for part in parts for axis in part.axes if axis in wanted}:
            return found
    raise Error(f"`over` is {over!r}. The axes of {parts[0].name} are {', '.join(parts[0].axes)}.")
