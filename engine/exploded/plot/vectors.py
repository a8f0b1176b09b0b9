"""What the MLP and the stream hold."""

from collections.abc import Iterable
from math import prod

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis import experts
from exploded.analysis.depth import depth
from exploded.analysis.reduction import Excerpt
from exploded.basics.errors import Error
from exploded.graph.indexing import check_whole, index_in
from exploded.graph.parts import Graph, Stack
from exploded.models.readable import Readable
from exploded.plot.axes import TokenAxis, Window, counting, extent, token_at
from exploded.plot.figure import about, fill, finished, template
from exploded.plot.sweeps import diverging
from exploded.public import Run

MOST_UNITS = 128


def mlp(
    run: Run,
    block: int | str,
    units: int | Iterable[int | tuple[int, int]] = 20,
    *,
    position: int | None = None,
    positions: Window = None,
) -> Figure:
    """`mlp.post` of some units, on every token. A number picks the most active at `position`.

    In a mixture, a unit is a pair, (expert, unit), and is blank where a token went elsewhere.
    """
    notes, name = [about(run)], run.graph.sublayer(block, "mlp")
    part, mixed = (
        run.part(experts.units_of(run.graph, name).name),
        experts.is_mixture(run.graph, name),
    )
    tokens, size = run.tokens_of(part.name), prod(run.shape(part.name)[1:])
    position = (-1 if part.on_source else run.answer_position) if position is None else position
    if isinstance(units, Iterable):
        axes = ("expert", "unit") if mixed else part.axes[1:]
        chosen = np.array([_unit(run.graph, axes, unit) for unit in units])
    else:
        check_whole("`units`", units, 1)
        chosen = experts.strongest_units(run, name, position, units)
        at = token_at(tokens, position)
        notes.append(f"The {len(chosen)} of {size:,} units that are most active at {at}.")
    if not 0 < len(chosen) <= MOST_UNITS:
        raise Error(f"A figure takes from 1 to {MOST_UNITS} units, and not {len(chosen):,}.")
    across = TokenAxis.of(tokens, positions, "positions", 256)
    values = experts.activations(run, name, chosen, across.index)
    if mixed:
        notes.append("A cell is blank where its token did not go to that expert.")
        values = np.nan_to_num(values) if across.pooled else values
    picked = Readable.of(part.name, ("unit", "token"), values)
    z = Excerpt(picked, fit=(len(chosen), across.bins)).values()
    width, height = min(34 * across.bins + 100, 720), len(chosen) * (17 if len(chosen) < 40 else 12)
    hover = {"hovertemplate": "unit %{y} at %{x}<br>%{z:.4g}<extra></extra>"}
    trace = diverging(z) | hover | {"x": across.centres, "xgap": int(across.labelled(width))}
    y = {
        "title": {"text": "expert.unit" if mixed else "unit"},
        "tickvals": list(range(len(chosen))),
        "ticktext": [".".join(map(str, unit)) for unit in chosen],
        "autorange": "reversed",
    }
    return finished(
        template("sweep"),
        {"data": [trace], "layout": {"xaxis": across.axis(width, True), "yaxis": y}},
        f"MLP activations in {f'{part.stack} ' if part.stack else ''}block {part.block}",
        [*notes, extent(positions=across)],
        (width, height),
        left=76,
        top=across.height(width),
    )


def _unit(graph: Graph, axes: tuple[str, ...], unit: int | tuple[int, int]) -> list[int]:
    numbers = list(unit) if isinstance(unit, tuple | list) else [unit]
    if len(numbers) != len(axes):
        kind = "a pair, (expert, unit)" if len(axes) > 1 else "one number"
        raise Error(f"In this block a unit is {kind}, and not {unit!r}.")
    names = ["the experts", "the units"][-len(axes) :]
    return [
        index_in(n, graph.sizes[a], name) for n, a, name in zip(numbers, axes, names, strict=True)
    ]


def stream(run: Run, position: int | None = None, stack: Stack | None = None) -> Figure:
    """The length of one token's stream after each block, and of what each block adds to it."""
    notes, lengths, look = [about(run)], depth(run, position, stack), template("depth")
    series = [lengths.resid_post, lengths.attn_out, lengths.cross_attn_out, lengths.mlp_out]
    blocks = list(range(len(lengths.resid_post)))
    look["data"] = [
        fill(t, {"x": blocks, "y": y}) for t, y in zip(look["data"], series, strict=True) if y
    ]
    tokens = run.source_tokens if stack == "encoder" else run.tokens
    if position is None:
        position = -1 if stack == "encoder" else run.answer_position
    return finished(
        look,
        {"layout": {"xaxis": counting(len(blocks))}},
        f"The {f'{stack} ' if stack else ''}stream at {token_at(tokens, position)}",
        [*notes, "Lengths are Euclidean norms."],
        (520, 320),
        left=72,
        top=24,
    )
