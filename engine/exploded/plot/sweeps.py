"""What a sweep found, as a map."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from plotly.graph_objects import Figure

from exploded.analysis.reduction import Excerpt
from exploded.analysis.sweeps import KINDS, Sweep
from exploded.basics.errors import Error
from exploded.graph.parts import KEY_AXES
from exploded.models.readable import Readable
from exploded.plot.axes import TokenAxis, blocks, counting, extent, rows, short
from exploded.plot.figure import Json, about, finished, signed, template

TITLES = {
    ("patch_heads", "head"): "Patching each head",
    ("ablate_heads", "head"): "Switching off each head",
    ("patch_stream", "token"): "Patching the stream into each block",
}
VERBS = {"patch": "Patching", "zero": "Zeroing", "mean": "Averaging", "noise": "Adding noise to"}
MOST_COLUMNS, STRONGEST = 128, 24  # With more units than that, each row shows so many.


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
        values, names, title = result.mean, result.rows, _title(result)
        word = "position" if result.plan.over == "token" else result.plan.over
        y = rows([result.pairs[0].run.part(name) for name in names])
        if unedited is None:
            unedited = float(result.unedited.mean())
        notes = [
            about(result.pairs[0].run),
            f"The change in {_measure(result)}, from {signed(unedited, '.3f')}.",
            _method(result),
        ]
    else:
        values, title = _array(result, across), f"A sweep over each block and {across}"
        y, word = blocks(len(values)), across
        whose = "the median" if unedited is None else "the unedited value"
        unedited = float(np.nanmedian(values)) if unedited is None else unedited
        notes = [f"The change from {whose}, {signed(unedited, '.3f')}."]
    z, trace = values - np.float32(unedited), Json()
    places = np.broadcast_to(np.arange(z.shape[1]), z.shape)
    is_ranked = z.shape[1] > MOST_COLUMNS and word not in ("head", "position", *KEY_AXES)
    if is_ranked:
        places = np.argsort(-np.abs(z), axis=1, kind="stable")[:, :STRONGEST]
        z, trace = np.take_along_axis(z, places, 1), {"customdata": places}
        notes.append(f"Each row has its {STRONGEST} strongest, of {values.shape[1]:,}.")
    count, columns = z.shape
    width, top = min(34 * columns + 40, 720), 44
    x = counting(columns, 24) | {"title": {"text": "rank" if is_ranked else word}, "tickangle": 0}
    if isinstance(result, Sweep) and word == "position" and len(result.pairs) == 1:
        axis = TokenAxis.of(result.pairs[0].run.tokens_of(names[0]), None, "positions", 1024)
        z = Excerpt(Readable.of("", ("row", "column"), z), fit=(count, axis.bins)).values()
        x, top, trace = axis.axis(width, True), axis.height(width), {"x": axis.centres}
        notes.append(extent(positions=axis))
    if isinstance(result, Sweep) and result.estimated.any() and z.shape == places.shape:
        marks = np.where(np.take_along_axis(result.estimated, places, 1), "≈", "")
        trace |= {"text": marks} | ({"texttemplate": "%{text}"} if width / columns > 10 else {})
    trace |= diverging(z) | {"xgap": 2 if width / columns > 10 else 0, "ygap": 2}
    place, mark = "%{customdata}" if is_ranked else "%{x}", "%{text}" * ("text" in trace)
    trace["hovertemplate"] = f"block %{{y}}, {word} {place}<br>{mark}%{{z:+.3f}}<extra></extra>"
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


def _title(result: Sweep) -> str:
    plan = result.plan
    name, usual = KINDS.get(plan.kind, (plan.kind, None))
    general = f"{VERBS[plan.values]} {name}, at each {plan.over}"
    return TITLES.get((plan.kind, plan.over), general) if plan.values == usual else general


def _method(result: Sweep) -> str:
    plan, graph = result.plan, result.pairs[0].run.graph
    to = ["the logits" if name == graph.streams[-1] else name for name in plan.to]
    guessed = int(result.estimated.sum())
    sentences = {
        f"At token {plan.token} alone.": plan.token is not None,
        f"{plan.window} blocks at a time.": plan.window > 1,
        f"Only into {', '.join(to[:2])}{' and more' * bool(to[2:])}.": to,
        f"Measured: {plan.measured:,} cells. Estimated from gradients (≈): {guessed:,}.": guessed,
        "Every cell is measured.": not guessed,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _measure(result: Sweep) -> str:
    if (count := len(result.pairs)) > 1:
        return f"the mean {' or '.join(sorted(set(result.measures)))} of {count} prompts"
    if result.plan.measure != "answer":
        return f"the {result.measures[0]}"
    measure, text = result.pairs[0].measure, result.pairs[0].run.model.answer_text
    if measure.against is None:
        return f"the {measure.name} of “{short(text(measure.toward))}”"
    return f"logit(“{short(text(measure.toward))}”) − logit(“{short(text(measure.against))}”)"
