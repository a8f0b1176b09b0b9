"""Where a number came from, and what it depends on."""

from collections.abc import Iterator
from math import isfinite
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response

from exploded.analysis import sweeps
from exploded.analysis.attribution import Attribution
from exploded.analysis.explanation import Explanation, explain
from exploded.analysis.measure import Measure
from exploded.graph.indexing import parse_index
from exploded.models.readable import Readable
from exploded_app.routes import Store, StoredRun, Sublayer, events
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import CSV, Format, either, table
from exploded_app.routes.tensors import TENSOR, Slice, answer, by_key
from exploded_app.runs import recipes, swept
from exploded_app.schemas import LogitSplit, SweepRecipe, SweepResult, SweepRow

router = APIRouter()


def _attribution(
    run: StoredRun,
    toward: Annotated[int, Query(description="A token's id.")],
    against: Annotated[
        int | None,
        Query(description="Less this token's logit. By default, less the vocabulary's mean logit."),
    ] = None,
    position: int = -1,
) -> Attribution:
    return run.attribute(toward, against, position)


Attributed = Annotated[Attribution, Depends(_attribution)]


@router.get("/runs/{id}/explain/{name}", **table(Explanation))
def read_explanation(
    run: StoredRun,
    name: str,
    index: Annotated[str, Query(description="An integer for each axis: `4,1234`.")],
    terms: Annotated[int, Query(ge=1, le=1000, description="The rest are summed in one.")] = 8,
    format: Format = "json",
) -> Explanation | Response:
    """The arithmetic of one cell of an intermediate, or a weight."""
    explanation = explain(run, name, parse_index(index), terms)
    return either(format, f"{explanation.name}-terms", explanation, term_records(explanation))


@router.get("/runs/{id}/attribution", **table(LogitSplit))
def read_attribution(split: Attributed, format: Format = "json") -> LogitSplit | Response:
    """A logit's lead over a rival's, or over the vocabulary's mean logit, split by what wrote it.

    This is the direct effect, with the final divisor held fixed.
    """
    arrays = {name: getattr(split, name).tolist() for name in ("heads", "cross_heads", "mlps")}
    return either(format, "attribution", LogitSplit(**vars(split) | arrays), share_records(split))


@router.get("/runs/{id}/attribution/{block}/sources", **TENSOR)
def read_sources(split: Attributed, block: Sublayer, wanted: Slice) -> Response:
    """Heads by keys: each head's share of that lead, split by the token that it came from."""
    return by_key(split.run, block, "sources", split.sources(block), wanted)


@router.get("/runs/{id}/attribution/{block}/units", **TENSOR)
def read_units(split: Attributed, block: Sublayer, wanted: Slice) -> Response:
    """An MLP's share of that lead, split by unit."""
    return answer(Readable.of("units", ("unit",), split.units(block)), wanted, {})


@router.get("/runs/{id}/measure")
def read_measure(
    run: StoredRun,
    toward: Annotated[int, Query(description="A token's id.")],
    against: Annotated[int | None, Query(description="Its rival's.")] = None,
) -> float | None:
    """What a sweep measures, in this run. It is null if it is not finite."""
    value = Measure.of(run.model, toward, against).in_run(run)
    return value if isfinite(value) else None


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


def term_records(explanation: Explanation) -> Iterator[Record]:
    for term in explanation.terms:
        record: dict[str, object] = {"value": term.value, "terms": term.count}
        for n, factor in enumerate(term.factors, 1):
            name = factor.name + (str(list(factor.index)) if factor.index else "")
            record[f"factor {n}"] = f"divided by {name}" if factor.divides else name
            record[f"value {n}"] = factor.value
        yield record


def share_records(split: Attribution) -> Iterator[Record]:
    """With no row for the total, so that the column adds up to it."""
    shares: list[tuple[str, int | None, float]]
    shares = [("embed", None, split.embed), ("pos_embed", None, split.pos_embed)]
    for n, block in enumerate(split.run.model.graph.stack()):
        for kind, heads in ("attn", split.heads), ("cross_attn", split.cross_heads):
            for row in heads[n : n + 1].tolist():
                shares += [(f"{block.name}.{kind}", head, share) for head, share in enumerate(row)]
        shares.append((f"{block.name}.mlp", None, float(split.mlps[n])))
    shares += [("biases", None, split.biases), ("edits", None, split.edits)]
    for part, head, share in shares:
        yield {"part": part, "head": head, "share": share}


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
