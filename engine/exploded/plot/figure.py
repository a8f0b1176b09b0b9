"""From a template, which has the look of a chart and no data, to a plotly figure.

The page fills the same templates by the same rules, in static/src/widgets/charts/fill.ts.
"""

import json
import re
from collections.abc import Iterable
from importlib.resources import files
from textwrap import wrap
from typing import Any

from plotly.graph_objects import Figure

from exploded.basics.errors import Error
from exploded.basics.wording import plural
from exploded.models.run import CoreRun

Json = dict[str, Any]

LETTER = 7  # About how wide one is, in pixels.
LINE = 17
LEAST_WIDTH = 480


def template(name: str) -> Json:
    """With each design token's value in place of its `var(--name)`."""
    tokens = json.loads(_text("tokens"))
    return dict(json.loads(re.sub(r"var\((--.+?)\)", lambda use: tokens[use[1]], _text(name))))


def fill(base: Any, values: Any) -> Any:
    """Objects are merged by key and lists by place, so the nth trace fills the template's nth."""
    if isinstance(base, dict) and isinstance(values, dict):
        return base | {key: fill(base.get(key), value) for key, value in values.items()}
    if isinstance(base, list) and isinstance(values, list):
        return [*map(fill, base, values), *base[len(values) :], *values[len(base) :]]
    return values


def literal(text: str) -> str:
    """Plotly would read tags, entities, `%{…}` and `$…$` in a label."""
    return re.sub("[&<>%$]", lambda sign: f"&#{ord(sign[0])};", text)


def finished(
    look: Json,
    values: Json,
    title: str,
    notes: Iterable[str],
    size: tuple[float, float],
    *,
    left: float = 64,
    right: float = 20,
    top: float = 0,
    bottom: float = 52,
) -> Figure:
    """`size` is the plot's own. The margins are for its labels, and the title gets its own room."""
    width = round(max(left + size[0] + right, LEAST_WIDTH, 32 + 8.5 * len(title)))
    lines = wrap(" ".join(filter(None, notes)), int((width - 32) / 6.2))
    subtitle = "<br>".join(map(literal, [*lines, " "]))  # Plotly sets a single line too low.
    top += 52 + LINE * len(lines)
    frame = {
        "template": {"layout": fill(template("layout"), template("paper"))},
        "title": {"text": literal(title), "subtitle": {"text": subtitle}},
        "width": width,
        "height": round(top + size[1] + bottom),
        "margin": {"l": left, "r": width - left - size[0], "t": top, "b": bottom},
    }
    filled = fill(fill(look, {"layout": frame}), values)
    filled["layout"].pop("shapes", None)  # They frame the page's selection.
    return Figure(filled)


def signed(value: float, digits: str = ".2f") -> str:
    return format(value, digits).replace("-", "−")


def about(run: CoreRun) -> str:
    """The first of a figure's notes."""
    if not isinstance(run, CoreRun):
        raise Error(
            f"This figure is of a run, not {type(run).__name__}. Give it model.run(prompt)."
        )
    edited = f", with {plural(len(run.edits), 'edit')}" if run.edits else ""
    return f"{run.model.name}{edited}."


def _text(name: str) -> str:
    return (files("exploded.plot") / "templates" / f"{name}.json").read_text("utf-8")
