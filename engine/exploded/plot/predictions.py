"""What the model would answer, at its end and after each block."""

from math import isnan, log10

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis.depth import lens_rank, lens_table
from exploded.analysis.prediction import prediction
from exploded.analysis.sampling import Candidate, Sampling
from exploded.basics.errors import Error
from exploded.basics.visible import visible
from exploded.graph.indexing import check_whole
from exploded.plot.axes import TokenAxis, Window, counting, extent, short, token_at
from exploded.plot.figure import LETTER, Json, about, finished, literal, signed, template
from exploded.public import Run

LENS_COLUMNS = 10
MOST_LENS_COLUMNS = 64
MOST_BARS = 100


def lens(run: Run, positions: Window = None) -> Figure:
    """The likeliest token or label if the model had stopped after each block, token by token."""
    notes, spec = [about(run)], run.model.spec
    what = (
        "token to follow each one" if spec.task == "next_token" else f"{_kind(run)} at each token"
    )
    shade = "" if spec.chances == "none" else " The shade is its probability."
    notes.append(f"The likeliest {what}.{shade}")
    if positions is None and spec.task == "text_label":  # The head was trained on no other token.
        positions = slice(run.answer_position, run.answer_position + 1)
    elif positions is None and len(run.ids) > LENS_COLUMNS + 4:
        first = min(max(0, run.answer_position - LENS_COLUMNS // 2), len(run.ids) - LENS_COLUMNS)
        positions = slice(first, first + LENS_COLUMNS)
    across = TokenAxis.of(run.tokens, positions, "positions", MOST_LENS_COLUMNS)
    if across.pooled:
        raise Error(f"The lens is drawn for {MOST_LENS_COLUMNS} positions at most. Give fewer.")
    notes.append(extent(positions=across))
    table, x = lens_table(run, across.positions), list(across.positions)
    letters = 10 if len(x) <= LENS_COLUMNS else 8
    names = [short(run.tokens[at].text, letters) for at in x]
    cells = [[short(cell.text, letters) for cell in row] for row in table]
    column = 6.2 * max(len(text) for row in (names, *cells) for text in row) + 10
    trace = {
        "x": x,
        "z": [[_share(cell) for cell in row] for row in table],
        "text": [[*map(literal, row)] for row in cells],
        "textfont": {"size": 11},
        "hovertext": [
            [
                f"{literal(visible(cell.text))}: {_told(cell, '.2%')}<br>"
                f"block {block}, position {at}"
                for at, cell in zip(x, row, strict=True)
            ]
            for block, row in enumerate(table)
        ],
    }
    axis = {
        "tickvals": x,
        "ticktext": [*map(literal, names)],
        "tickfont": {"size": 11, "weight": 700},
    }
    values = {"data": [trace], "layout": {"xaxis": axis}}
    size = (max(column * len(x), 200), 23 * len(table))
    return finished(template("lens"), values, "The logit lens", notes, size, top=22)


def rank(run: Run, token: int | str, position: int | None = None) -> Figure:
    """Where one token would stand among the guesses, if the model had stopped after each block."""
    notes, vocabulary = [about(run)], run.model.answers
    ranks = lens_rank(run, run.model.answer_id(token), position)
    trace = {
        "x": list(range(len(ranks))),
        "y": [each.rank for each in ranks],
        "hovertext": [f"rank {each.rank:,}, {_told(each, '.3%')}" for each in ranks],
    }
    layout = {"xaxis": counting(len(ranks)), "yaxis": {"range": [log10(vocabulary), -0.1]}}
    return finished(
        template("rank"),
        {"data": [trace], "layout": layout},
        f"The rank of “{short(ranks[0].text)}” {_where(run, position)}",
        [*notes, f"Under the logit lens, among {vocabulary:,} {_kind(run)}s."],
        (500, 260),
        left=84,
        top=8,
    )


def logits(run: Run, position: int | None = None, count: int = 10) -> Figure:
    """The likeliest tokens or labels, with their probabilities and logits."""
    notes = [about(run)]
    check_whole("`count`", count, 1)
    if count > MOST_BARS:
        raise Error(f"A figure takes {MOST_BARS} tokens at most. `plot.histogram` has them all.")
    top = run.top(count, position)
    names, rows = [short(each.text, 24) for each in top], list(range(len(top)))
    trace = {
        "x": [each.probability for each in top],
        "y": rows,
        "text": [f"{_percent(each.probability)} ({signed(each.logit)})" for each in top],
        "hovertext": [f"{literal(visible(each.text))}<br>id {each.id}" for each in top],
    }
    layout: Json = {
        "xaxis": {"range": [0, top[0].probability]},
        "yaxis": {"tickvals": rows, "ticktext": [*map(literal, names)]},
    }
    share = _percent(sum(each.probability for each in top))
    spec, summary = (
        run.model.spec,
        f"The likeliest {len(top)} hold {share}. Logits are in brackets.",
    )
    if spec.chances == "sigmoid":
        summary = "Each label is judged by itself. Logits are in brackets."
    elif spec.chances == "none":
        scores, summary = [each.logit for each in top], "Its scores are plain numbers."
        trace |= {"x": scores, "text": [*map(signed, scores)]}
        layout["xaxis"] = {"title": {"text": "score"}, "tickformat": "~g"}
    what = "next token" if spec.task == "next_token" else _kind(run)
    return finished(
        template("top"),
        {"data": [trace], "layout": layout},
        f"The {what} {_where(run, position)}",
        [*notes, summary],
        (340, 23 * len(top)),
        left=LETTER * max(map(len, names)) + 28,
        right=130,
    )


def histogram(
    run: Run,
    position: int | None = None,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float = 1.0,
) -> Figure:
    """The logits of the whole vocabulary, and the probability that each bin of them holds."""
    notes, found = [about(run)], prediction(run, position, Sampling(temperature, top_k, top_p))
    bins, vocabulary = found.histogram, run.model.answers
    x = np.convolve(bins.edges, [0.5, 0.5], "valid")
    hovertext = [
        f"logits {signed(bins.edges[n])} to {signed(bins.edges[n + 1])}<br>"
        f"{count:,} {_kind(run)}s, {bins.kept[n]:,} can be drawn<br>"
        f"probability {bins.probabilities[n]:.4g}"
        for n, count in enumerate(bins.counts)
    ]
    values = {
        "data": [
            {"x": x, "y": bins.counts, "hovertext": hovertext},
            {"x": x, "y": bins.kept},
            {"x": x, "y": bins.probabilities},
        ],
        "layout": {
            "showlegend": found.kept < vocabulary,
            "yaxis": {"range": [-0.3, log10(max(bins.counts)) + 0.1]},  # So that 1 has a bar.
        },
    }
    if run.graph.is_contest:
        notes.append(f"{found.kept:,} of {vocabulary:,} {_kind(run)}s can be drawn.")
        notes.append(f"Entropy {found.entropy:.2f} bits, at temperature {temperature:g}.")
    title = f"All logits {_where(run, position)}"
    return finished(template("histogram"), values, title, notes, (520, 320), left=84, top=20)


def _kind(run: Run) -> str:
    return "label" if run.model.spec.labels else "token"


def _where(run: Run, position: int | None) -> str:
    side = "after" if run.model.spec.task == "next_token" else "at"
    return f"{side} {token_at(run.tokens, run.row(position))}"


def _share(each: Candidate) -> float:
    return 0 if isnan(each.probability) else each.probability


def _told(each: Candidate, digits: str) -> str:
    """Its probability, or a regression's score."""
    return signed(each.logit) if isnan(each.probability) else format(each.probability, digits)


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
