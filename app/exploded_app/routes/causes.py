"""Where a number came from, and what it depends on."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response

from exploded.analysis import sweeps
from exploded.analysis.attribution import Attribution
from exploded.analysis.explanation import Explanation, explain
from exploded.analysis.reduction import Source
from exploded.indexing import parse_index
from exploded_app import recipes
from exploded_app.routes import Store, StoredRun, Sublayer, events
from exploded_app.routes.tensors import TENSOR, Slice, answer, by_key
from exploded_app.schemas import LogitSplit, SweepRecipe, SweepResult, SweepRow

router = APIRouter()


def _attribution(
    run: StoredRun,
    toward: Annotated[int, Query(description="A token's id.")],
    against: Annotated[int | None, Query(description="Less this token's logit.")] = None,
    position: int = -1,
) -> Attribution:
    return run.attribute(toward, against, position)


Attributed = Annotated[Attribution, Depends(_attribution)]


@router.get("/runs/{id}/explain/{name}")
def read_explanation(
    run: StoredRun,
    name: str,
    index: Annotated[str, Query(description="An integer for each axis: `4,1234`.")],
    terms: Annotated[int, Query(ge=1, le=1000, description="The rest are summed in one.")] = 8,
) -> Explanation:
    """The arithmetic of one cell of an intermediate, or a weight."""
    return explain(run, name, parse_index(index), terms)


@router.get("/runs/{id}/attribution")
def read_attribution(split: Attributed) -> LogitSplit:
    """A logit, split by what wrote it: the direct effect, with the final divisor held fixed."""
    arrays = {name: getattr(split, name).tolist() for name in ("heads", "cross_heads", "mlps")}
    return LogitSplit(**vars(split) | arrays)


@router.get("/runs/{id}/attribution/{block}/sources", **TENSOR)
def read_sources(split: Attributed, block: Sublayer, wanted: Slice) -> Response:
    """Heads by keys: each head's share of the logit, split by the token that it came from."""
    return answer(by_key(split.run, block, "sources", split.sources(block)), wanted)


@router.get("/runs/{id}/attribution/{block}/units", **TENSOR)
def read_units(split: Attributed, block: Sublayer, wanted: Slice) -> Response:
    """An MLP's share of the logit, split by unit."""
    return answer(Source.of("units", ("unit",), split.units(block)), wanted)


@router.post(
    "/sweeps",
    response_model=SweepResult,
    responses=events.described(SweepRow, "The data of a `row` event."),
)
def make_sweep(
    store: Store, recipe: SweepRecipe, accept: Annotated[str, Header()] = "application/json"
) -> SweepResult | Response:
    """Patch or ablate every head, or patch the stream at every block and position.

    With `Accept: text/event-stream`, a `row` event follows each block of each pair, and then a
    `sweep` event has the same answer. Closing the connection cancels it.
    """
    pairs = recipes.pairs(store, recipe)
    if "text/event-stream" not in accept:
        return result(pairs, sweeps.sweep(recipe.kind, pairs))

    def progress() -> Iterator[events.Event]:
        rows = []
        for number, row, values in sweeps.sweep_rows(recipe.kind, pairs):
            rows.append(values)
            yield "row", SweepRow(pair=number, row=row, values=values.tolist())
        yield "sweep", result(pairs, sweeps.Sweep.of(recipe.kind, pairs, rows))

    return events.stream(progress())


def result(pairs: list[sweeps.Pair], sweep: sweeps.Sweep) -> SweepResult:
    return SweepResult(
        unedited=[pair.unedited for pair in pairs],
        source=[pair.in_source for pair in pairs],
        rows=list(sweep.rows),
        results=sweep.results.tolist(),
        mean=sweep.mean.tolist(),
    )
