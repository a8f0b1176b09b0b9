"""What a sweep found, as a map."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from plotly.graph_objects import Figure

from exploded.analysis.reduction import Excerpt
from exploded.analysis.sweeps import Sweep
from exploded.basics.errors import Error
from exploded.models.readable import Readable
from exploded.plot.axes import TokenAxis, blocks, counting, extent, rows, short
from exploded.plot.figure import Json, about, finished, signed, template

TITLES = {
    "patch_heads": "Patching each head",
    "ablate_heads": "Switching off each head",
    "patch_stream": "Patching the stream into each block",
}


def sweep(
    result: Sweep | ArrayLike,
    *,
    unedited: float | None = None,
    across: Literal["head", "position"] = "head",
) -> Figure:
    """How far each edit moves the measure from its `unedited` value.

    What `exploded.sweep` returns knows that value, its rows and its tokens. An array, such as
    `patch_heads` gives, is compared with its median unless the value is given.
    """
    if isinstance(result, Sweep):
        values, names, title = result.mean, result.rows, TITLES[result.kind]
        across = "position" if result.kind == "patch_stream" else "head"
        y = rows([result.pairs[0].run.part(name) for name in names])
        if unedited is None:
            unedited = float(np.mean([pair.unedited for pair in result.pairs]))
        notes = [
            about(result.pairs[0].run),
            f"The change in {_measure(result)}, from {signed(unedited, '.3f')}.",
        ]
    else:
        values, title = _array(result, across), f"A sweep over each block and {across}"
        y = blocks(len(values))
        whose = "the median" if unedited is None else "the unedited value"
        unedited = float(np.nanmedian(values)) if unedited is None else unedited
        notes = [f"The change from {whose}, {signed(unedited, '.3f')}."]
    z, (count, columns) = values - np.float32(unedited), values.shape
    width, top = min(34 * columns + 40, 720), 44
    x = counting(columns, 24) | {"title": {"text": across}, "tickangle": 0}
    trace: Json = {}
    if isinstance(result, Sweep) and across == "position" and len(result.pairs) == 1:
        axis = TokenAxis.of(result.pairs[0].run.tokens_of(names[0]), None, "positions", 1024)
        z = Excerpt(Readable.of("", ("row", "column"), z), fit=(count, axis.bins)).values()
        x, top, trace = axis.axis(width, True), axis.height(width), {"x": axis.centres}
        notes.append(extent(positions=axis))
    trace |= diverging(z) | {"xgap": 2 if width / columns > 10 else 0, "ygap": 2}
    trace["hovertemplate"] = f"block %{{y}}, {across} %{{x}}<br>%{{z:+.3f}}<extra></extra>"
    filled = {"data": [trace], "layout": {"xaxis": x, "yaxis": y}}
    size = (width, count * min(28, max(420 / count, 14)))
    return finished(template("sweep"), filled, title, notes, size, top=top)


def diverging(z: NDArray[np.float32]) -> Json:
    """A trace whose colours are centred on 0, and reach the largest finite value."""
    reach = float(np.abs(z[np.isfinite(z)]).max(initial=0)) or 1.0
    bar = {"tickvals": [-reach, 0, reach], "ticktext": [f"−{reach:.3g}", "0", f"+{reach:.3g}"]}
    return {"z": z, "zmin": -reach, "zmax": reach, "colorbar": bar, "hoverinfo": None, "ygap": 1}


def _array(result: ArrayLike, across: str) -> NDArray[np.float32]:
    try:
        values = np.asarray(result)
    except ValueError:  # Rows of different lengths.
        values = np.empty(0)
    if values.ndim != 2 or not values.size or values.dtype.kind not in "fiu":
        raise Error(
            "A sweep's figure takes what exploded.sweep returns, or a 2-D array of numbers."
        )
    if across not in ("head", "position"):
        raise Error(f"`across` is {across!r}. It must be 'head' or 'position'.")
    return values.astype(np.float32)


def _measure(result: Sweep) -> str:
    if len(result.pairs) > 1:
        kinds = {pair.measure.name for pair in result.pairs}
        return f"the mean {' or '.join(sorted(kinds))} of {len(result.pairs)} prompts"
    measure, text = result.pairs[0].measure, result.pairs[0].run.model.answer_text
    if measure.against is None:
        return f"the {measure.name} of “{short(text(measure.toward))}”"
    return f"logit(“{short(text(measure.toward))}”) − logit(“{short(text(measure.against))}”)"
