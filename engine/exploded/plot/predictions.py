"""What the model would say next, at its end and after each block."""

from math import log10

import numpy as np
from plotly.graph_objects import Figure

from exploded.analysis.depth import lens_rank, lens_table
from exploded.analysis.prediction import prediction
from exploded.analysis.sampling import Sampling
from exploded.basics.errors import Error
from exploded.basics.visible import visible
from exploded.graph.indexing import check_whole
from exploded.plot.axes import TokenAxis, Window, counting, extent, short, token_at
from exploded.plot.figure import LETTER, about, finished, literal, signed, template
from exploded.public import Run

LENS_COLUMNS = 10
MOST_LENS_COLUMNS = 64
MOST_BARS = 100


def lens(run: Run, positions: Window = None) -> Figure:
    """The likeliest next token if the model had stopped after each block, token by token."""
    notes = [about(run), "The likeliest token to follow each one. The shade is its probability."]
    if positions is None and len(run.ids) > LENS_COLUMNS + 4:
        positions = slice(-LENS_COLUMNS, None)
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
        "z": [[cell.probability for cell in row] for row in table],
        "text": [[*map(literal, row)] for row in cells],
        "textfont": {"size": 11},
        "hovertext": [
            [
                f"{literal(visible(cell.text))}: {cell.probability:.2%}<br>"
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


def rank(run: Run, token: int | str, position: int = -1) -> Figure:
    """Where one token would stand among the guesses, if the model had stopped after each block."""
    notes, vocabulary = [about(run)], run.model.spec.vocabulary
    ranks = lens_rank(run, run.model.token_id(token), position)
    trace = {
        "x": list(range(len(ranks))),
        "y": [each.rank for each in ranks],
        "hovertext": [f"rank {each.rank:,}, {each.probability:.3%}" for each in ranks],
    }
    layout = {"xaxis": counting(len(ranks)), "yaxis": {"range": [log10(vocabulary), -0.1]}}
    return finished(
        template("rank"),
        {"data": [trace], "layout": layout},
        f"The rank of “{short(ranks[0].text)}” after {token_at(run.tokens, position)}",
        [*notes, f"Under the logit lens, among {vocabulary:,} tokens."],
        (500, 260),
        left=84,
        top=8,
    )


def logits(run: Run, position: int = -1, count: int = 10) -> Figure:
    """The likeliest next tokens, with their probabilities and logits."""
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
    layout = {
        "xaxis": {"range": [0, top[0].probability]},
        "yaxis": {"tickvals": rows, "ticktext": [*map(literal, names)]},
    }
    share = _percent(sum(each.probability for each in top))
    return finished(
        template("top"),
        {"data": [trace], "layout": layout},
        f"The next token after {token_at(run.tokens, position)}",
        [*notes, f"The likeliest {len(top)} hold {share}. Logits are in brackets."],
        (340, 23 * len(top)),
        left=LETTER * max(map(len, names)) + 28,
        right=130,
    )


def histogram(
    run: Run,
    position: int = -1,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float = 1.0,
) -> Figure:
    """The logits of the whole vocabulary, and the probability that each bin of them holds."""
    notes, found = [about(run)], prediction(run, position, Sampling(temperature, top_k, top_p))
    bins, vocabulary = found.histogram, run.model.spec.vocabulary
    x = np.convolve(bins.edges, [0.5, 0.5], "valid")
    hovertext = [
        f"logits {signed(bins.edges[n])} to {signed(bins.edges[n + 1])}<br>"
        f"{count:,} tokens, {bins.kept[n]:,} can be drawn<br>"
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
    notes.append(f"{found.kept:,} of {vocabulary:,} tokens can be drawn.")
    notes.append(f"Entropy {found.entropy:.2f} bits, at temperature {temperature:g}.")
    title = f"All logits after {token_at(run.tokens, position)}"
    return finished(template("histogram"), values, title, notes, (520, 320), left=84, top=20)


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
