"""Where heads look, and what kind of head each is."""

from collections.abc import Iterable
from math import ceil, sqrt
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis.reduction import Excerpt
from exploded.basics.errors import Error, UnknownName, nearest
from exploded.graph.indexing import index_in
from exploded.models.readable import intermediate
from exploded.plot.axes import TokenAxis, Window, counting, extent, row_name, rows
from exploded.plot.figure import Json, about, finished
from exploded.plot.panels import CAPTION, GAP, Panels
from exploded.public import Model, Run

Sublayer = int | str

MOST_CELLS = 2**17  # In a figure, which a notebook stores.
MOST_BINS = 256
MOST_ACROSS = 760  # Pixels.
COLOURBAR = 90
ROLES = {
    "previous": "previous token",
    "first": "first token",
    "self": "own token",
    "duplicate": "earlier copy",
    "induction": "induction",
}


def attention(
    run: Run,
    block: Sublayer | Iterable[tuple[Sublayer, int]],
    head: int | Iterable[int] | None = None,
    *,
    queries: Window = None,
    keys: Window = None,
) -> Figure:
    """The pattern of one head, of several, or of all in a block. Masked cells are blank.

    `block` is a number, a name such as `decoder.blocks.2.cross_attn`, or a list of (block, head).
    """
    notes, heads = [about(run)], _heads(run, block, head)
    parts = [run.part(run.graph.within(name, "pattern").name) for name, _ in heads]
    part, count = parts[0], len(heads)
    if len({(each.on_source, each.axes) for each in parts}) > 1:
        raise Error("These heads read different sequences. Give each kind a figure of its own.")
    most, cross = min(MOST_BINS, int(sqrt(MOST_CELLS / count))), "source" in part.axes
    own = run.tokens_of(part.name)
    down = TokenAxis.of(own, queries, "queries", most)
    across = TokenAxis.of(run.source_tokens if cross else own, keys, "keys", most)

    longest = max(down.bins, across.bins)
    columns = min(count, 3 if count in (5, 6, 9) else 4 if count <= 16 else 6 if count < 48 else 8)
    side = min(max(26 * longest, 220), 30 * longest + 60, 520, MOST_ACROSS / columns - GAP)
    width, height = (max(side * each.bins / longest, side / 3) for each in (across, down))
    panels = Panels(count, columns, width, height)

    traces: list[Json] = []
    for own_part, (_, number) in zip(parts, heads, strict=True):
        index, fit = (number, down.index, across.index), (down.bins, across.bins)
        z = Excerpt(intermediate(run, own_part.name), index, fit=fit).values()
        if mask := own_part.op.mask:
            z = np.where(mask.hides(down.centres[:, None], across.centres) & (z == 0), np.nan, z)
        gap = int(across.labelled(width))
        hover = "%{y} → %{x}<br>%{z:.4f}<extra></extra>"
        place = {"x": across.centres, "y": down.centres, "xgap": gap, "ygap": gap}
        traces.append({"z": z, "hovertemplate": hover, **place})
    captions = [f"{row_name(each)}.{n}" for each, (_, n) in zip(parts, heads, strict=True)]
    x = across.axis(width, True) | {"title": {"text": "key (source)" if cross else "key"}}
    y = down.axis(height, False) | {"title": {"text": "query (target)" if cross else "query"}}
    figure = panels.filled(traces, captions if count > 1 else [], x, y)
    # An edit can put a weight outside 0 to 1.
    seen = np.concatenate([each["z"][np.isfinite(each["z"])] for each in traces] + [[0, 1]])
    figure["layout"]["coloraxis"] |= {"cmin": seen.min(), "cmax": seen.max()}

    kind = "Cross-attention" if cross else "Encoder attention" if part.on_source else "Attention"
    title = f"{kind} of {count} heads"
    if len({name for name, _ in heads}) == 1:
        title = f"{kind} in block {part.block}" + (f", head {heads[0][1]}" if count == 1 else "")
    notes += ["Each row is where one token looks.", extent(queries=down, keys=across)]
    margins = {"left": down.room(height) + 36, "bottom": across.height(width) + 36}
    top = CAPTION if count > 1 else 0
    return finished(figure, {}, title, notes, panels.size, right=COLOURBAR, top=top, **margins)


def head_roles(model: Model, role: str | None = None) -> Figure:
    """Each head's score for one of `model.head_roles()`, or for them all."""
    model = model.model if isinstance(model, Run) else model
    if not isinstance(model, Model):
        raise Error("Head roles are measured on a model with weights. Give it exploded.load(name).")
    if role is not None and role not in ROLES:
        raise UnknownName(
            f"There is no role {role!r}.{nearest(str(role), ROLES)} They are {', '.join(ROLES)}."
        )
    scores, names, heads = model.head_roles(), model.graph.attentions, model.spec.heads
    shown = [role] if role else list(ROLES)
    width = min(30 * heads + 40, 480, MOST_ACROSS / len(shown) - GAP)
    height = len(names) * max(min(width / heads, 420 / len(names)), 13)
    panels = Panels(len(shown), len(shown), width, height)
    hover = "block %{y}, head %{x}<br>%{z:.3f}<extra></extra>"
    traces = [{"z": scores[each], "xgap": 1, "ygap": 1, "hovertemplate": hover} for each in shown]
    x = counting(heads, ceil(width / 22)) | {"title": {"text": "head"}, "tickangle": 0}
    y = rows([model.graph.within(name, "pattern") for name in names])
    figure = panels.filled(traces, [] if role else [ROLES[each] for each in shown], x, y)
    title = f"Head roles: {ROLES[role]}" if role else "Head roles"
    notes = [f"{model.name}. Mean weight on the role's target, in a random sequence said twice."]
    top = 0 if role else CAPTION
    return finished(figure, {}, title, notes, panels.size, right=COLOURBAR, top=top)


def _heads(
    run: Run, block: Sublayer | Iterable[tuple[Sublayer, int]], head: int | Iterable[int] | None
) -> list[tuple[str, int]]:
    count = run.model.spec.heads
    pairs: list[tuple[Any, ...]]
    if isinstance(block, Iterable) and not isinstance(block, str):
        pairs = [tuple(pair) if isinstance(pair, Iterable) else () for pair in block]
        if head is not None or any(len(pair) != 2 for pair in pairs):
            raise Error("Give a block and a head, or a list such as [(5, 1), (6, 9)].")
    else:
        numbers = range(count) if head is None else head if isinstance(head, Iterable) else [head]
        pairs = [(block, number) for number in numbers]
    if not pairs:
        raise Error("The list of heads is empty. Give at least one.")
    return [
        (run.model.graph.sublayer(_plain(which), "attn"), index_in(number, count, "the heads"))
        for which, number in pairs
    ]


def _plain(block: Sublayer) -> Sublayer:
    return block.removesuffix(".pattern") if isinstance(block, str) else block
