"""The edges that carry a difference between prompts, and those that a head's weights allow."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, Field

from exploded import Error, Pair, Run
from exploded.analysis import circuits
from exploded_app.routes import Count, LoadedModel, Store, Sublayer, events
from exploded_app.routes.declaration import Question, Stored, analysis
from exploded_app.routes.shown import Shown
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import CSV, Format, either
from exploded_app.runs import recipes
from exploded_app.runs.store import RunStore
from exploded_app.schemas import Posted, Prompt

MOST_LISTED, BYTES_PER_LISTED = 100_000, 1000
PARTNERS = 5

router = APIRouter()


class CircuitPair(Prompt):
    source: Prompt = Field(description="The spoilt prompt, of the same length.")
    toward: int | str | None = Field(
        default=None,
        description="A token's or a label's id, or its text. By default the prompt's likeliest, "
        "and then `against` is by default the spoilt prompt's likeliest other.",
    )
    against: int | str | None = None


class CircuitRecipe(Posted):
    model: str
    pairs: list[CircuitPair] = Field(min_length=1, max_length=64)
    steps: int = Field(default=circuits.STEPS, ge=1, le=50, description="How many gradients.")
    listed: int = Field(default=1000, ge=0, le=MOST_LISTED, description="How many edges to list.")
    counts: list[Annotated[int, Field(ge=0)]] | None = Field(
        default=None,
        max_length=50,
        description="Numbers of edges to measure. By default, a ladder from 5 up to all of them.",
    )


class Faithfulness(BaseModel):
    edges: int
    faithfulness: float | None = Field(description="Measured. It is null if it is not finite.")


class Word(BaseModel):
    id: int
    text: str


class CircuitResult(BaseModel):
    toward: list[Word] = Field(description="For each pair.")
    against: list[Word | None]
    clean: float = Field(description="The measure's mean, over the prompts.")
    spoilt: float = Field(description="The same, over their sources.")
    total: int = Field(description="How many edges the model has.")
    edges: list[circuits.Edge] = Field(description="The strongest, in order.")
    counts: list[int] = Field(description="Where the finished curve has its points.")
    curve: list[Faithfulness]


STREAMED = events.described(Faithfulness, "The data of a `point` event.")
STREAMED[200]["content"] |= CSV


@router.post("/circuits", response_model=CircuitResult, responses=STREAMED)
def make_circuit(
    store: Store,
    recipe: CircuitRecipe,
    accept: Annotated[str, Header()] = "application/json",
    format: Format = "json",
) -> CircuitResult | Response:
    """Score every edge with integrated gradients, and measure how much the strongest keep.

    With `Accept: text/event-stream`, `pairs` events count the pairs that are scored. `edges` has
    the answer with no curve, a `point` follows each measurement, and `circuit` has it all. Closing
    the connection cancels it. The CSV lists the edges.
    """
    if format == "csv":
        recipe = recipe.model_copy(update={"counts": []})
    work = finding(store, recipe)
    if format == "json" and "text/event-stream" in accept:
        return events.stream(work)
    [(_, answer)] = deque(work, maxlen=1)
    assert isinstance(answer, CircuitResult)
    return either(format, "circuit", answer, map(_record, answer.edges))


def finding(store: RunStore, recipe: CircuitRecipe) -> Iterator[events.Event]:
    """Any refusal comes at once, and the work as the events are read."""
    model = store.catalogue.model(store.catalogue.find(recipe.model))
    given = [recipes.sequences(model, own) for pair in recipe.pairs for own in (pair, pair.source)]
    size = circuits.bytes_for(model, [len(own.ids) for own in given[::2]], recipe.steps)
    size += BYTES_PER_LISTED * recipe.listed
    store.budget.check(size + sum(map(model.run_bytes, set(given))), "This circuit", model)
    found = circuits.Circuit(
        [_pair(store, recipe.model, own) for own in recipe.pairs], recipe.steps
    )
    for count in recipe.counts or ():
        found.check_count(count)
    return _events(found, recipe, store.budget.claim(size, "This circuit", model))


def _events(
    found: circuits.Circuit, recipe: CircuitRecipe, claim: object
) -> Iterator[events.Event]:
    """The claim lasts for as long as they are being made."""

    def named(id: int) -> Word:
        return Word(id=id, text=found.model.answer_text(id))

    yield from (("pairs", {"done": done}) for done in found.scoring())
    measures = [pair.measure for pair in found.pairs]
    answer = CircuitResult(
        toward=[named(each.toward) for each in measures],
        against=[None if each.against is None else named(each.against) for each in measures],
        clean=found.clean,
        spoilt=found.spoilt,
        total=len(found.edges),
        edges=found.edges[: recipe.listed],
        counts=found.counts if recipe.counts is None else recipe.counts,
        curve=[],
    )
    yield "edges", answer
    for count in answer.counts:
        answer.curve.append(Faithfulness(edges=count, faithfulness=found.faithfulness(count)))
        yield "point", answer.curve[-1]
    yield "circuit", answer


def _pair(store: RunStore, model: str, pair: CircuitPair) -> Pair:
    def likeliest(run: Run, but: int | None) -> int | None:
        return next((each.id for each in run.top(2) if each.id != but), None)

    run, source = (recipes.run_of(store, model, own) for own in (pair, pair.source))
    toward, against = pair.toward, pair.against
    if against is not None:
        against = run.model.answer_id(against)
    if toward is None:
        toward = likeliest(run, against)
        if against is None and run.graph.is_contest:
            against = likeliest(source, toward)
    return Pair(run, source, 0 if toward is None else toward, against)


def _record(edge: circuits.Edge) -> Record:
    """A spreadsheet would take `9.10` for a number, so blocks and heads have their own columns."""
    record: dict[str, object] = {}
    for end, node in ("sender", edge.sender), ("receiver", edge.receiver):
        first = node.heads[0] if node.heads else None
        record |= {end: node.kind, f"{end} block": node.block, f"{end} head": first}
    return record | {"receiver heads": len(edge.receiver.heads), "score": edge.score}


class Composition(BaseModel):
    reads_from: list[circuits.Partner] = Field(description="Earlier heads, strongest first.")
    feeds: list[circuits.Partner] = Field(description="Later heads.")


def _if_a_view_lists_them(shown: Shown) -> Iterator[Question]:
    """Every head's. The page does not ask of a design that has none."""
    if any(view.composes for view in shown.views) and shown.new(["composition"]):
        with suppress(Error):
            for block, head, found in circuits.every_heads_partners(shown.run.model, PARTNERS):
                answer = partial(Composition, reads_from=found[0], feeds=found[1])
                yield Question({"block": block, "head": head, "count": PARTNERS}, answer)


@analysis(
    "/models/{id:path}/composition/{block}/{head}",
    Stored(_if_a_view_lists_them, cut=1),
    csv=Composition,
)
def read_composition(
    store: Store,
    model: LoadedModel,
    block: int,
    head: int,
    count: Count = 10,
    format: Format = "json",
) -> Composition | Response:
    """The heads whose weights compose most with this one's, at a query, a key or a value."""
    claim = store.budget.claim(circuits.partners_bytes(model), "Composing heads", model)
    earlier, later = circuits.partners(model, block, head, count)
    store.budget.release(claim)
    answer = Composition(reads_from=earlier, feeds=later)
    records = ({"side": side, **vars(each)} for side, heads in answer for each in heads)
    return either(format, "composition", answer, records)


class Factors(BaseModel):
    left: list[list[float]] = Field(description="The stream's channels, by the head's.")
    right: list[list[float]] = Field(description="The head's channels, by the stream's.")


@analysis("/models/{id:path}/matrices/{block}/{head}", "The page does not show them.")
def read_matrices(
    model: LoadedModel,
    block: Sublayer,
    head: int,
    matrix: Annotated[Literal["ov", "qk"], Query(description="Which of the two.")] = "ov",
) -> Factors:
    """A head's OV or QK matrix with the norm folded in, as two factors."""
    found = (model.ov if matrix == "ov" else model.qk)(block, head)
    return Factors(left=found.left.tolist(), right=found.right.tolist())
