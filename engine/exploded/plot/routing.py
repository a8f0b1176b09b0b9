"""Which tokens went to which expert."""

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis.reduction import Excerpt
from exploded.models.readable import Readable
from exploded.plot.axes import TokenAxis, Window, counting, extent
from exploded.plot.figure import Json, about, finished, template
from exploded.public import Run


def routing(run: Run, block: int | str | None = None, *, positions: Window = None) -> Figure:
    """A block's weight for each token and expert. With no block, each expert's load in each."""
    notes, sizes = [about(run)], run.graph.sizes
    if block is None:
        found = run.routings()
        z, title = np.array([each.load for each in found], np.float32), "Each expert's load"
        y: Json = {"tickvals": list(range(len(found))), "ticktext": [f"{r.block}" for r in found]}
        y |= {"title": {"text": "block"}, "autorange": "reversed"}
        trace: Json = {"hovertemplate": "block %{y}, expert %{x}<br>%{z} tokens<extra></extra>"}
        notes.append(f"How many of the {len(run.ids):,} tokens went to it.")
        height, left = 17 * len(z), 64
    else:
        own, down = run.routing(block), TokenAxis.of(run.tokens, positions, "positions", 256)
        table = Readable.of(own.name, ("token", "expert"), own.table[down.index])
        z = Excerpt(table, fit=(down.bins, own.count)).values()
        title, height = f"Routing in block {own.block}", min(22 * down.bins, 620)
        y, left = down.axis(height, False) | {"title": {"text": ""}}, down.room(height) + 16
        trace = {"hovertemplate": "%{y} to expert %{x}<br>%{z:.3f}<extra></extra>"}
        trace["y"] = down.centres
        notes += ["The weight of each chosen expert.", extent(positions=down)]
    notes.insert(1, f"A token goes to {sizes['choice']} of {sizes['expert']} experts.")
    width, most = min(26 * sizes["expert"] + 60, 760), float(np.nanmax(z)) or 1.0
    look = template("sweep")
    _, (_, zero), positive = look["data"][0]["colorscale"]
    look["data"][0]["colorscale"] = [[0, zero], positive]
    trace |= {"z": z, "zmin": 0, "zmax": most, "hoverinfo": None, "xgap": 1, "ygap": 1}
    trace["colorbar"] = {"tickvals": [0, most], "ticktext": ["0", f"{most:.3g}"]}
    x = counting(sizes["expert"], 16) | {"title": {"text": "expert"}, "tickangle": 0}
    filled = {"data": [trace], "layout": {"xaxis": x, "yaxis": y}}
    return finished(look, filled, title, notes, (width, max(height, 40)), left=left, top=44)
