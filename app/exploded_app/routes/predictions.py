"""Questions about what a run predicts.

A route that works on the whole vocabulary is one step, so that it holds nothing while it waits.
"""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import Depends, Query, Response

from exploded import Candidate
from exploded.analysis.prediction import Histogram, Prediction, Ranked, Stage, chance, prediction
from exploded.analysis.sampling import PLAIN, Sampling
from exploded.hosting import step
from exploded_app.routes import (
    Count,
    Position,
    StoredRun,
)
from exploded_app.routes.declaration import Question, Stored, analysis, ask
from exploded_app.routes.shown import Shown
from exploded_app.routes.tables import Format, either

CANDIDATES = 12

Search = Annotated[str, Query(description="Text to find among the tokens.")]
Settings = Annotated[Sampling, Depends()]


def _draws(shown: Shown, position: int) -> Iterator[Question]:
    if shown.run.model.spec.predicts:
        views = shown.views if shown.run.graph.is_contest else []
        for sampling in [PLAIN, *(view.sampling for view in views)]:
            yield ask(count=CANDIDATES, **vars(sampling))


@analysis("/runs/{id}/top", Stored(of_token=_draws, cut=0), csv=list[Candidate])
@step()
def read_top(
    run: StoredRun,
    sampling: Settings,
    position: Position = None,
    count: Count = 12,
    format: Format = "json",
) -> list[Candidate] | Response:
    """The likeliest tokens or labels. Temperature, top-k and top-p act on the whole vocabulary."""
    top = list(run.top(count, position, **vars(sampling)))
    return either(format, "top", top, map(vars, top))


@analysis("/runs/{id}/prediction", Stored(of_token=_draws, cut=1), csv=Prediction)
@step()
def read_prediction(
    run: StoredRun,
    sampling: Settings,
    position: Position = None,
    count: Count = 12,
    search: Search = "",
    format: Format = "json",
) -> Prediction | Response:
    """The likeliest tokens or labels, the entropy, and the histogram of all the logits."""
    found = prediction(run, position, sampling, count, search)
    return either(format, "prediction", found, map(vars, found.matches if search else found.top))


@analysis(
    "/runs/{id}/prediction/{piece}",
    "The page reads the pieces from the whole prediction.",
    csv=list[Ranked] | Histogram | dict[str, float],
)
@step()
def read_prediction_piece(
    run: StoredRun,
    piece: Literal["matches", "histogram", "entropy"],
    sampling: Settings,
    position: Position = None,
    count: Count = 12,
    search: Search = "",
    format: Format = "json",
) -> object:
    """One piece of the prediction. `entropy` comes with `kept`, the tokens that can be drawn."""
    found = prediction(run, position, sampling, count, search)
    if piece == "matches":
        return either(format, piece, found.matches, map(vars, found.matches))
    if piece == "entropy":
        spread = {"entropy": found.entropy, "kept": found.kept}
        return either(format, piece, spread, [spread])
    bins, columns = found.histogram, ("logit from", "logit to", "count", "kept", "probability")
    rows = zip(bins.edges, bins.edges[1:], bins.counts, bins.kept, bins.probabilities, strict=False)
    return either(format, piece, bins, (dict(zip(columns, row, strict=True)) for row in rows))


def _traced_chances(shown: Shown) -> Iterator[Question]:
    for view in shown.views:
        for name, index in view.walk:
            if name == "probs" and len(index) == 2:
                yield ask(position=index[0], token=index[1], **vars(view.sampling))


@analysis("/runs/{id}/chance/{token}", Stored(_traced_chances), csv=list[Stage])
@step()
def read_chance(
    run: StoredRun,
    token: int,
    sampling: Settings,
    position: Position = None,
    format: Format = "json",
) -> list[Stage] | Response:
    """How the probability of the token with this id becomes its chance in the draw."""
    stages = chance(run, token, position, sampling)
    return either(format, "chance", stages, map(vars, stages))
