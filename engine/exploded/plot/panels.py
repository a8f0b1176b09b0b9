"""Several heatmaps of one size and one scale, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from exploded.plot.figure import Json, fill, literal, template

GAP = 18
CAPTION = 20
BETWEEN_ROWS = GAP + CAPTION


@dataclass(frozen=True)
class Panels:
    count: int
    columns: int
    width: float  # Of each.
    height: float

    @property
    def size(self) -> tuple[float, float]:
        rows = ceil(self.count / self.columns)
        across = self.columns * self.width + (self.columns - 1) * GAP
        return across, rows * self.height + (rows - 1) * BETWEEN_ROWS

    def filled(self, traces: Sequence[Json], captions: Sequence[str], x: Json, y: Json) -> Json:
        """Only the outer axes are labelled, and zooming in on one panel moves them all."""
        look, (across, down) = template("weights"), self.size
        layout: Json = {"coloraxis": look["layout"]["coloraxis"], "annotations": []}
        data = []
        for n, trace in enumerate(traces):
            row, column = divmod(n, self.columns)
            left, top = column * (self.width + GAP), down - row * (self.height + BETWEEN_ROWS)
            own = str(n + 1) if n else ""
            data.append(fill(look["data"][0], trace) | {"xaxis": f"x{own}", "yaxis": f"y{own}"})
            for letter, other, axis, ends, outer in (
                ("x", "y", x, (left / across, (left + self.width) / across), self._lowest(n)),
                ("y", "x", y, ((top - self.height) / down, top / down), column == 0),
            ):
                placed: Json = {"anchor": other + own, "domain": np.clip(ends, 0, 1).tolist()}
                placed |= {"matches": letter} if n else {}
                placed |= {} if outer else {"showticklabels": False, "title": {"text": ""}}
                layout[f"{letter}axis{own}"] = fill(look["layout"][f"{letter}axis"], axis) | placed
            if captions:
                place = {"text": literal(captions[n]), "x": left / across, "y": top / down}
                layout["annotations"].append(look["layout"]["annotations"][0] | place)
        layout["coloraxis"]["colorbar"] |= {"len": min(down, 180), "x": 1 + 6 / across}
        return {"data": data, "layout": layout}

    def _lowest(self, n: int) -> bool:
        return n // self.columns == (self.count - 1) // self.columns
