"""What each head, or each place in the stream, does to a measure."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Header, Response

from exploded.analysis import sweeps
from exploded_app.routes import (
    Store,
    events,
)
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import CSV, Format, either
from exploded_app.runs import recipes, swept
from exploded_app.schemas import SweepRecipe, SweepResult, SweepRow

router = APIRouter()

SWEPT = events.described(SweepRow, "The data of a `row` event.")
SWEPT[200]["content"] |= CSV


@router.post("/sweeps", response_model=SweepResult, responses=SWEPT)
def make_sweep(
    store: Store,
    recipe: SweepRecipe,
    accept: Annotated[str, Header()] = "application/json",
    format: Format = "json",
) -> SweepResult | Response:
    """Patch or ablate every head, or patch the stream at every block and position.

    Each result is the logit of `toward` less that of `against`, or with no `against`, the
    log-probability of `toward`.

    With `Accept: text/event-stream`, a `row` event follows each block of each pair, and then a
    `sweep` event has the same answer. Closing the connection cancels it.

    The CSV of a recent sweep is made from its kept results.
    """
    pairs = recipes.pairs(store, recipe)
    if format == "csv" or "text/event-stream" not in accept:
        kept = swept.recall(recipe, pairs) if format == "csv" else None
        sweep = kept or swept.keep(recipe, sweeps.sweep(recipe.kind, pairs))
        return either(format, recipe.kind, result(sweep), sweep_records(sweep))

    def progress() -> Iterator[events.Event]:
        rows = []
        for number, row, values in sweeps.sweep_rows(recipe.kind, pairs):
            rows.append(values)
            yield "row", SweepRow(pair=number, row=row, values=values.tolist())
        yield "sweep", result(swept.keep(recipe, sweeps.Sweep.of(recipe.kind, pairs, rows)))

    return events.stream(progress())


def result(sweep: sweeps.Sweep) -> SweepResult:
    changes, measures = sweep.changes, [pair.measure for pair in sweep.pairs]
    return SweepResult(
        unedited=[pair.unedited for pair in sweep.pairs],
        source=[pair.in_source for pair in sweep.pairs],
        rows=list(sweep.rows),
        results=sweep.results.tolist(),
        mean=sweep.mean.tolist(),
        changes=changes.tolist(),
        mean_change=changes.mean(axis=0).tolist(),
        toward=[measure.toward for measure in measures],
        against=[measure.against for measure in measures],
    )


def sweep_records(sweep: sweeps.Sweep) -> Iterator[Record]:
    by_token, made = sweep.kind == "patch_stream", result(sweep)
    for number, pair in enumerate(sweep.pairs):
        ends = {"unedited": pair.unedited, "source": pair.in_source, "measure": pair.measure.name}
        for row, part in enumerate(sweep.rows):
            tokens = pair.run.tokens_of(part)
            for n, value in enumerate(made.results[number][row]):
                where = {"position": n, "text": tokens[n].text} if by_token else {"head": n}
                yield {"pair": number, "part": part, **where, "result": value, **ends} | {
                    "change": made.changes[number][row][n],
                    "mean": made.mean[row][n],
                    "mean_change": made.mean_change[row][n],
                }
