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
from exploded_app.routes import Store, StoredRun, events
from exploded_app.routes.tensors import TENSOR, Slice, answer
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
    return LogitSplit(**vars(split) | {"heads": split.heads.tolist(), "mlps": split.mlps.tolist()})


@router.get("/runs/{id}/attribution/{block}/sources", **TENSOR)
def read_sources(split: Attributed, block: int, wanted: Slice) -> Response:
    """Heads by keys: each head's share of the logit, split by the token that it came from."""
    return answer(Source.of("sources", ("head", "key"), split.sources(block)), wanted)


@router.get("/runs/{id}/attribution/{block}/units", **TENSOR)
def read_units(split: Attributed, block: int, wanted: Slice) -> Response:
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
        for number, block, row in sweeps.sweep_rows(recipe.kind, pairs):
            rows.append(row)
            yield "row", SweepRow(pair=number, block=block, values=row.tolist())
        yield "sweep", result(pairs, sweeps.Sweep.of(rows, len(pairs)))

    return events.stream(progress())


def result(pairs: list[sweeps.Pair], sweep: sweeps.Sweep) -> SweepResult:
    return SweepResult(
        unedited=[pair.unedited for pair in pairs],
        source=[pair.in_source for pair in pairs],
        results=sweep.results.tolist(),
        mean=sweep.mean.tolist(),
    )
