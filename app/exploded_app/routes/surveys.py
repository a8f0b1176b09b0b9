"""What a model's units and heads respond to, and the lens that was fitted with that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, TypeVar
from weakref import WeakKeyDictionary

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, Field

from exploded import Candidate, Error, Model, Survey
from exploded.analysis import experts
from exploded.analysis.sampling import candidates
from exploded.hosting import step
from exploded.hosting import surveys as engine
from exploded.hosting.surveys import Example, LensCheck, SurveyedHead, SurveyedUnit
from exploded_app.routes import LoadedModel, Position, Store, StoredRun, Sublayer, events
from exploded_app.routes.declaration import Question, Stored, analysis, ask
from exploded_app.routes.shown import Shown
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import Format, either
from exploded_app.runs import recipes
from exploded_app.schemas import Posted, Prompt
from exploded_app.sharing.budget import claim_for_request

Surveyed = TypeVar("Surveyed", SurveyedUnit, SurveyedHead)
Passages = Annotated[
    bool, Query(description="`false` leaves each example only its excerpt, with no ids or text.")
]

router = APIRouter()
_checks: WeakKeyDictionary[Model, LensCheck] = WeakKeyDictionary()


class SurveyState(BaseModel):
    tokens: int = Field(description="That were surveyed. 0, if the model has no survey.")
    own: bool = Field(description="Whether the model wrote them itself.")
    lens: bool = Field(
        description="Whether it has a fitted lens, or with no survey, would get one."
    )
    why_not: str | None = Field(description="Why the model cannot be asked to survey its own text.")


class SurveyRecipe(Posted):
    model: str = Field(max_length=1000)


class SurveyProgress(BaseModel):
    done: int = Field(description="Tokens written, and then read.")
    total: int


def _survey(store: Store, model: Model) -> Survey:
    if survey := store.catalogue.surveys.of(model):
        return survey
    raise Error(
        f"{model.name} has no survey here. Make one with `exploded survey`, and give its file to "
        "--survey."
    )


@analysis("/models/{id:path}/survey", Stored(lambda shown: [ask()]))
def read_survey(store: Store, model: LoadedModel) -> SurveyState:
    """Whether a model has a survey, and of what."""
    survey, why_not = store.catalogue.surveys.of(model), store.catalogue.surveys.why_not(model)
    if survey is None:
        return SurveyState(
            tokens=0, own=False, lens=not engine.lens.why_none(model), why_not=why_not
        )
    own, lens = survey.findings.own, not survey.why_no_lens
    return SurveyState(tokens=survey.tokens, own=own, lens=lens, why_not=why_not)


@router.post(
    "/surveys",
    response_model=SurveyState,
    responses=events.described(SurveyProgress, "The data of a `progress` event."),
)
def make_survey(
    store: Store, recipe: SurveyRecipe, accept: Annotated[str, Header()] = "application/json"
) -> SurveyState | Response:
    """Survey what the model writes by itself, unless it has a survey. A shared server refuses.

    With `Accept: text/event-stream`, `progress` events come first, and then a `survey` event has
    the same answer. Closing the connection cancels it.
    """
    model, surveys = (
        store.catalogue.model(store.catalogue.find(recipe.model)),
        store.catalogue.surveys,
    )
    blank = None
    if surveys.of(model) is None:
        if refusal := surveys.why_not(model):
            raise Error(refusal)
        blank = engine.blank(model)
        claim_for_request(engine.own_bytes(model, blank.length), "A survey", model)

    def progress() -> Iterator[events.Event]:
        if blank:
            for done, total, found in engine.surveying(model, None, blank):
                yield "progress", SurveyProgress(done=done, total=total)
                if found.portions:
                    surveys.keep(Survey(model, found), model)
        yield "survey", read_survey(store, model)

    if "text/event-stream" in accept:
        return events.stream(progress())
    list(progress())
    return read_survey(store, model)


def _on_show(shown: Shown, kind: str) -> Iterator[tuple[str, int, int | None]]:
    """Of the views that are open on examples: the sub-layer, its unit or head, and any expert."""
    graph = shown.run.graph
    blocks = graph.stack(graph.blocks[0].stack)
    for view in shown.views if shown.survey else ():
        if (own := view.examples) and own.kind == kind and own.block < len(blocks):
            name = f"{blocks[own.block].name}.{kind}"
            yield name, own.number, own.expert if experts.is_mixture(graph, name) else None


def _shown_units(shown: Shown) -> Iterator[Question]:
    for block, unit, expert in _on_show(shown, "mlp"):
        yield ask(block=block, unit=unit, expert=expert, passages=False)


def _shown_heads(shown: Shown) -> Iterator[Question]:
    return (ask(block=name, head=n, passages=False) for name, n, _ in _on_show(shown, "attn"))


@analysis("/models/{id:path}/unit-examples/{block}/{unit}", Stored(_shown_units), csv=SurveyedUnit)
def read_unit_examples(
    store: Store,
    model: LoadedModel,
    block: Sublayer,
    unit: int,
    expert: Annotated[int | None, Query(description="In a mixture, whose unit it is.")] = None,
    passages: Passages = True,
    format: Format = "json",
) -> SurveyedUnit | Response:
    """How often an MLP unit is active in the survey's text, and where it is strongest."""
    found = _trimmed(_survey(store, model).unit(block, unit, expert), passages)
    return either(format, "unit-examples", found, map(_record, found.examples))


@analysis("/models/{id:path}/head-examples/{block}/{head}", Stored(_shown_heads), csv=SurveyedHead)
def read_head_examples(
    store: Store,
    model: LoadedModel,
    block: Sublayer,
    head: int,
    passages: Passages = True,
    format: Format = "json",
) -> SurveyedHead | Response:
    """How far a head looks in the survey's text, and the pairs of tokens that it weighs most."""
    found = _trimmed(_survey(store, model).head(block, head), passages)
    return either(format, "head-examples", found, map(_record, found.examples))


def _trimmed(found: Surveyed, passages: bool) -> Surveyed:
    bare = [replace(each, ids=[], text="", retypes=False) for each in found.examples]
    return found if passages else replace(found, examples=bare)


def _record(example: Example) -> Record:
    texts = {span.kind: span.text for span in example.excerpt}
    record: Record = {"value": example.value, "position": example.position, "token": texts["token"]}
    if example.source is not None:
        record = {**record, "source": example.source, "source token": texts.get("source", "")}
    return {**record, "excerpt": "".join(span.text for span in example.excerpt)}


def _if_it_has_one(shown: Shown, position: int) -> list[Question]:
    return [ask(count=1)] if shown.survey and not shown.survey.why_no_lens else []


@analysis("/runs/{id}/lens/fitted", Stored(of_token=_if_it_has_one), csv=list[list[Candidate]])
def read_fitted_lens(
    store: Store,
    run: StoredRun,
    position: Position = None,
    count: Annotated[int, Query(ge=1, le=100)] = 1,
    format: Format = "json",
) -> list[list[Candidate]] | Response:
    """For each block, the likeliest next tokens by the survey's fitted lens."""
    survey = _survey(store, run.model)
    with step():
        lens = [list(candidates(each, run.model, count)) for each in survey.lens(run, position)]
    records = ({"block": n, **vars(each)} for n, top in enumerate(lens) for each in top)
    return either(format, "fitted-lens", lens, records)


@analysis("/models/{id:path}/lens-check", "It leads to an offer that a file cannot make.")
def read_lens_check(store: Store, id: str, model: LoadedModel) -> LensCheck | None:
    """How far the logit lens is from the model's prediction. Null, if no lens could be fitted."""
    if model not in _checks:
        if (ids := engine.lens.checked_ids(model)) is None:
            return None
        _checks[model] = engine.lens.check(recipes.run_of(store, id, Prompt(ids=list(ids))))
    return _checks[model]
