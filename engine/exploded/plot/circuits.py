"""A circuit: heads and MLPs by depth, the strongest edges between them, and what those keep."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis.circuits import Circuit, Edge, Node
from exploded.basics.errors import Error
from exploded.basics.wording import plural
from exploded.plot.figure import Json, fill, finished, signed, template

MOST_DRAWN = 1000
ROW, COLUMN, CURVE = 52, 58, 230  # Pixels.
PORTS = {"query": -0.22, "key": 0, "value": 0.22}  # Of a column, from a head's middle.
Point = tuple[float, float]


def circuit(found: Circuit, edges: int = 20) -> Figure:
    """The strongest edges of `exploded.circuit()`, beside its faithfulness, which this measures."""
    if not isinstance(found, Circuit):
        what = type(found).__name__
        raise Error(f"This figure is of what exploded.circuit() returns, not {what}.")
    most = min(MOST_DRAWN, len(found.edges))
    if not isinstance(edges, int) or not 1 <= edges <= most:
        raise Error(f"`edges` says how many to draw. It must be from 1 to {most:,}.")
    look, drawn = template("circuit"), found.edges[:edges]
    grid = _Grid([node for edge in drawn for node in (edge.sender, edge.receiver)])
    strongest = abs(drawn[0].score) or 1
    lines = [_edge(edge, grid, abs(edge.score) / strongest, look) for edge in reversed(drawn)]
    ports = [
        look["port"]
        | dict(zip("xy", grid.port(node), strict=True))
        | {"text": node.kind[0].upper()}
        for node in dict.fromkeys(edge.receiver for edge in drawn)
        if node.kind in PORTS
    ]
    counts = sorted({*found.counts, edges})
    kept = [found.faithfulness(count) for count in counts]
    here = found.faithfulness(edges)
    curve = [look["curve"] | {"x": counts, "y": kept}, look["here"] | {"x": [edges], "y": [here]}]

    width = max(grid.columns, 4) * COLUMN
    whole, height = width + CURVE + 80, max(grid.top * ROW + 40, 260)
    layout = {
        "annotations": [look["node"] | _label(node, grid) for node in grid.nodes] + ports,
        "xaxis": {"domain": [0, width / whole], "range": [-0.7, grid.columns - 0.3]},
        "yaxis": {"range": [-0.4, grid.top + 0.4]},
        "xaxis2": {"domain": [1 - CURVE / whole, 1]},
        "yaxis2": {"domain": [1 - 200 / height, 1]},
    }
    notes = [
        f"{found.model.name}, on {plural(len(found.pairs), 'pair')}. The measure is",
        f"{signed(found.clean)} on the prompts, and {signed(found.spoilt)} on the spoilt ones.",
        "Read upward. Width is an edge's score, which gradients estimate: solid ones raise the",
        "measure, and dashed ones lower it. Q, K and V mark a query, a key and a value.",
        "Faithfulness is measured.",
    ]
    title = f"{edges:,} of {len(found.edges):,} edges keep {signed(here)} of the difference"
    figure = {"data": lines + curve, "layout": fill(look["layout"], layout)}
    return finished(figure, {}, title, notes, (whole, height), left=16, bottom=40)


class _Grid:
    """A row for each block that has a node, and a column for each such head. MLPs come last."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = list({node.name: node for node in nodes}.values())
        self._heads = sorted({head for node in nodes for head in node.heads})
        self._blocks = sorted({node.block for node in nodes if node.block is not None})
        self._pitch = 1.6 if any(len(node.heads) > 1 for node in nodes) else 1
        self.columns, self.top = len(self._heads) + 1, self._pitch * len(self._blocks) + 1.5

    def place(self, node: Node) -> Point:
        if node.block is None:
            return (self.columns - 1) / 2, self.top * (node.kind == "logits")
        row = self._pitch * (self._blocks.index(node.block) + 1)
        if not node.heads:
            return self.columns - 1, row + 0.45
        middle = np.mean([self._heads.index(head) for head in node.heads])
        return float(middle), row - 0.66 * (len(node.heads) > 1)

    def port(self, node: Node) -> Point:
        """Where edges arrive."""
        x, y = self.place(node)
        return (x + PORTS[node.kind], y - 0.32) if node.kind in PORTS else (x, y - 0.15)


def _label(node: Node, grid: _Grid) -> Json:
    x, y = grid.place(node)
    return {"x": x, "y": y, "text": node.name}


def _edge(edge: Edge, grid: _Grid, share: float, look: Json) -> Json:
    (x0, y0), (x1, y1) = grid.place(edge.sender), grid.port(edge.receiver)
    y0 += 0.15
    bow = 0.9 * (abs(x1 - x0) < 0.5 and y1 - y0 > 1.2)  # Round whatever stands between.
    t = np.linspace(0, 1, 16)
    x = x0 + (x1 - x0) * t**2 * (3 - 2 * t) + 2 * bow * t * (1 - t)
    line = {
        "color": look["colours"]["lowers" if edge.score < 0 else "raises"],
        "width": max(0.6, 6 * share**0.5),
        "dash": "10px,3px" if edge.score < 0 else "solid",
    }
    hover = f"{edge.sender} → {edge.receiver}<br>{signed(edge.score, '+.4g')}<extra></extra>"
    points = {"x": x.round(3).tolist(), "y": (y0 + (y1 - y0) * t).round(3).tolist()}
    strength = min(1, 0.15 + 1.6 * share**0.5)
    return dict(look["edge"]) | points | {"line": line, "opacity": strength, "hovertemplate": hover}
