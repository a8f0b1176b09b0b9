"""The whole model from the front: a plate for each block, and the threads that rise from it."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis.paths import Mlp, Paths, Thread
from exploded.basics.errors import Error
from exploded.basics.wording import plural
from exploded.plot.axes import short
from exploded.plot.figure import LETTER, Json, about, fill, finished, literal, signed, template

Mark = Thread | Mlp
Block = tuple[str, int]  # With its stack's name, which is empty in a model with one.

LANE = 18  # Pixels, as all heights here are.
IDLE = 160  # What the blocks with no mark share, at most.
MOST_COLUMNS = 24


def paths(found: Paths, threads: int = 16, mlps: int = 3) -> Figure:
    """The strongest threads and MLPs of `run.paths()`. Each has a lane, with its effect."""
    if not isinstance(found, Paths):
        raise Error(f"This figure is of what run.paths() returns, not {type(found).__name__}.")
    if not all(isinstance(count, int) and count >= 0 for count in (threads, mlps)):
        raise Error("`threads` and `mlps` say how many to draw. Each must be 0 or more.")
    chosen: list[Mark] = [*found.threads[:threads], *found.mlps[:mlps]]
    marks = [mark for mark in chosen if 0 < abs(mark.effect) < np.inf]
    source, look = len(found.source_words), template("paths")
    tokens = [*(found.run.source_tokens if source else []), *found.run.tokens]
    ends = {mark: _ends(mark, source) for mark in marks}
    places = sorted({source + found.position}.union(*ends.values()))
    if len(tokens) <= MOST_COLUMNS:
        places = list(range(len(tokens)))

    blocks = {(part.stack or "", part.block) for part in found.run.graph.parts.values()}
    order: list[Block] = sorted(
        ((stack, block) for stack, block in blocks if block is not None),
        key=lambda own: (own[0] == "decoder", own[1]),
    )
    marks.sort(key=lambda own: (order.index(_block(own)), _rank(own), -ends[own][0], own.effect))
    plates, lanes, height = _heights(order, marks)

    drawn, effects, leaders = [], [], []
    for mark in marks:
        start, end = (places.index(place) for place in ends[mark])
        most = max(abs(own.effect) for own in marks if type(own) is type(mark))
        leaders.append((max(start, end), len(places), lanes[mark], lanes[mark]))
        colour = look["colours"]["parked" if mark.parked else _side(mark)]
        trace = _trace(mark, start, end, plates[_block(mark)], lanes[mark], colour, most)
        words = " → ".join(f"“{short(tokens[at].text)}”" for at in dict.fromkeys(ends[mark]))
        hover = f"{_name(mark)}, {literal(words)}<br>{signed(mark.effect, '+.4g')}"
        drawn.append(trace | {"name": _name(mark), "hovertemplate": f"{hover}<extra></extra>"})
        effects.append(
            {"text": _label(mark), "y": lanes[mark], "font": {"color": colour}}
            | {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
        )

    # An encoder's plates lie under the source's tokens, and its decoder's under the target's.
    split = sum(place < source for place in places)
    spans = [(0, split) if stack == "encoder" else (split, len(places)) for stack, _ in order]
    levels = zip(spans, plates.values(), strict=True)
    flat = _lines([(left - 0.45, right - 0.55, y, y) for (left, right), y in levels])
    upright = _lines([(x, x, 0, height) for x in range(len(places))])
    names = [short(tokens[place].text) for place in places]
    if len(places) < len(tokens):
        names = [
            f"{name} {at - source * (at >= source)}" for name, at in zip(names, places, strict=True)
        ]
    width, letters = min(max(56 * len(places), 280), 760), LETTER * max(map(len, names))
    turned = letters > width / len(places)
    named = _apart(plates, {_block(mark) for mark in marks})
    layout = {
        "annotations": effects,
        "xaxis": {
            "range": [-0.5, len(places) - 0.5],
            "tickvals": list(range(len(places))),
            "ticktext": [*map(literal, names)],
            "tickangle": -90 if turned else 0,
        },
        "yaxis": {
            "range": [0, height],
            "tickvals": [plates[block] for block in named],
            "ticktext": [f"{stack[:3]} {block}".strip() for stack, block in named],
        },
    }
    behind = [look["plates"] | flat, look["streams"] | upright, look["leaders"] | _lines(leaders)]
    title = f"How it got to “{short(found.toward.text)}”"
    notes = _notes(found, marks, len(tokens) - len(places))
    right = 20 + LETTER * max(map(len, map(_label, marks)), default=0)
    figure = {"data": behind + drawn, "layout": fill(look["layout"], layout)}
    margins = {"left": 80, "right": right, "bottom": letters + 24 if turned else 36}
    return finished(figure, {}, title, notes, (width, height), **margins)


def _block(mark: Mark) -> Block:
    return mark.stack or "", mark.block


def _ends(mark: Mark, source: int) -> tuple[int, int]:
    """Where it leaves and arrives, counting an encoder's tokens first."""
    end = mark.token + (0 if mark.stack == "encoder" else source)
    if isinstance(mark, Mlp):
        return end, end
    return mark.source + (0 if mark.from_encoder else source), end


def _rank(mark: Mark) -> int:
    """Self-attention, cross-attention and the MLP, as a block takes them."""
    return 2 if isinstance(mark, Mlp) else int(mark.from_encoder and mark.stack != "encoder")


def _side(mark: Mark) -> str:
    return "opposes" if mark.effect < 0 else "helps"


def _name(mark: Mark) -> str:
    if isinstance(mark, Mlp):
        return f"MLP {mark.block}"
    return f"{'cross' if _rank(mark) else 'head'} {mark.block}.{mark.head}"


def _label(mark: Mark) -> str:
    effect = ("" if mark.measured else "≈ ") + signed(
        mark.effect, "+#.2g" if abs(mark.effect) < 0.01 else "+.2f"
    )
    return f"{effect}  {_name(mark)}{', parked' * mark.parked}"


def _heights(
    blocks: Sequence[Block], marks: Sequence[Mark]
) -> tuple[dict[Block, float], dict[Mark, float], float]:
    """Each plate's, each mark's lane's, and that of the whole."""
    held = {block: list(own) for block, own in groupby(marks, _block)}
    idle = min(16, IDLE / max(len(blocks) - len(held), 1))
    lanes: dict[Mark, float] = {}
    plates, y = {}, 10.0
    for block in blocks:
        plates[block], own = y, held.get(block, [])
        lanes |= {mark: y + LANE * (at + 1) for at, mark in enumerate(own)}
        y += LANE * (len(own) + 1) if own else idle
    return plates, lanes, y


def _apart(plates: dict[Block, float], busy: set[Block]) -> list[Block]:
    """The blocks whose numbers have room, with the busy ones first."""
    named: list[Block] = []
    for block in sorted(plates, key=lambda own: own not in busy):
        if all(abs(plates[block] - plates[other]) >= 13 for other in named):
            named.append(block)
    return named


def _lines(lines: Sequence[tuple[float, float, float, float]]) -> Json:
    x = [value for left, right, _, _ in lines for value in (left, right, None)]
    y = [value for _, _, low, high in lines for value in (low, high, None)]
    return {"x": x, "y": y, "hoverinfo": "skip"}


def _trace(
    mark: Mark, start: int, end: int, plate: float, lane: float, colour: str, most: float
) -> Json:
    share, opacity = abs(mark.effect) / most, 1 if mark.measured else 0.45
    if isinstance(mark, Mlp):
        symbol = "diamond-open" if mark.effect < 0 else "diamond"
        marker = {
            "symbol": symbol,
            "size": 7 + 7 * share,
            "color": colour,
            "line": {"width": 2, "color": colour},
        }
        return {"x": [end], "y": [lane], "mode": "markers", "marker": marker, "opacity": opacity}
    turn, bend = np.linspace(0, np.pi / 2, 7), 0.4 * np.sign(end - start)
    x = [start, *start + bend * (1 - np.cos(turn)), *end - bend * (1 - np.sin(turn))]
    y = [plate, *lane - 14 * (1 - np.sin(turn)), *lane + 10 * (1 - np.cos(turn))]
    dash = "12px,2px" if mark.effect < 0 else "solid"
    line = {"color": colour, "width": max(7 * share, 1), "dash": dash}
    return {"x": x, "y": y, "mode": "lines", "line": line, "opacity": opacity}


def _notes(found: Paths, marks: Sequence[Mark], hidden: int) -> list[str]:
    word = f"“{short(found.toward.text)}”"
    measure = f"the log-probability of {word}"
    if found.against:
        measure = f"logit({word}) − logit(“{short(found.against.text)}”)"
    how = "patched" if found.source else "cut"
    return [
        about(found.run),
        f"Read upward. A number is how far {measure} falls from {signed(found.value)} when that",
        f"thread or MLP alone is {how}. Solid ones help, and dashed or hollow ones oppose.",
        "A parked one would act whatever word came first." * any(own.parked for own in marks),
        "Pale ones are estimates." * any(not own.measured for own in marks),
        f"Left out: {plural(hidden, 'token')} that none of these touches." * bool(hidden),
    ]
