"""What each head, unit or token of a part does to a measure."""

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
from exploded_app.runs import swept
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
    """Patch, zero, average or add noise to a part, in each block and at each place on an axis.

    `estimated` says which cells come from gradients. The others were measured.

    With `Accept: text/event-stream`, a `row` event follows each block of each pair, and then a
    `sweep` event has the same answer. Closing the connection cancels it.

    The CSV of a recent sweep is made from its kept results.
    """
    sweeping = swept.begin(store, recipe)
    if format == "csv" or "text/event-stream" not in accept:
        kept = swept.recall(recipe, sweeping.found) if format == "csv" else None
        sweep = kept or swept.keep(recipe, sweeping.finished())
        name = recipe.kind if recipe.kind in sweeps.KINDS else "sweep"
        return either(format, name, result(sweep), sweep_records(sweep))

    def progress() -> Iterator[events.Event]:
        for number, row, values in sweeping:
            estimated = sweeping.found.estimated[row].tolist()
            yield "row", SweepRow(pair=number, row=row, values=values.tolist(), estimated=estimated)
        yield "sweep", result(swept.keep(recipe, sweeping.found))

    return events.stream(progress())


def result(sweep: sweeps.Sweep) -> SweepResult:
    changes = sweep.changes
    measures = [pair.measure if sweep.plan.measure == "answer" else None for pair in sweep.pairs]
    return SweepResult(
        unedited=sweep.unedited.tolist(),
        source=sweep.in_source,
        rows=list(sweep.rows),
        results=sweep.results.tolist(),
        over=sweep.plan.over,
        estimated=sweep.estimated.tolist(),
        mean=sweep.mean.tolist(),
        changes=changes.tolist(),
        mean_change=changes.mean(axis=0).tolist(),
        toward=[measure.toward if measure else None for measure in measures],
        against=[measure.against if measure else None for measure in measures],
    )


def sweep_records(sweep: sweeps.Sweep) -> Iterator[Record]:
    made = result(sweep)
    for number, (pair, measure) in enumerate(zip(sweep.pairs, sweep.measures, strict=True)):
        ends = {"unedited": made.unedited[number], "source": made.source[number]}
        for row, part in enumerate(sweep.rows):
            tokens = pair.run.tokens_of(part)
            for n, value in enumerate(made.results[number][row]):
                where: dict[str, object] = {made.over: n}
                if made.over == "token":
                    where = {"position": n, "text": tokens[n].text}
                yield {"pair": number, "part": part, **where, "result": value, **ends} | {
                    "measure": measure,
                    "change": made.changes[number][row][n],
                    "mean": made.mean[row][n],
                    "mean_change": made.mean_change[row][n],
                    "method": "estimated" if made.estimated[row][n] else "measured",
                }
