"""Making runs: of a prompt, and of each token that the model then writes."""

from collections.abc import Iterator
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from exploded import Run
from exploded.analysis.glance import BlockEvent, glance
from exploded.analysis.prediction import prediction
from exploded.analysis.sampling import Sampling
from exploded.hosting import step
from exploded_app.routes import Store, events
from exploded_app.runs import recipes
from exploded_app.runs.jobs import Job
from exploded_app.schemas import Generation, Recipe, RunSummary, StopEvent, TokenEvent

router = APIRouter()


@router.post(
    "/runs",
    response_model=RunSummary,
    responses=events.described(BlockEvent, "The data of a `block` event."),
)
def make_run(
    store: Store,
    recipe: Recipe,
    accept: Annotated[str, Header()] = "application/json",
    quiet: Annotated[
        float,
        Query(ge=0, le=60, description="Seconds for which to hold `block` events back."),
    ] = 0,
) -> RunSummary | Response:
    """Run a prompt.

    With `Accept: text/event-stream`, a `block` event follows each block as it is computed, and
    then a `run` event has the same answer (or an `error` event says what went wrong). A run
    that ends within `quiet` seconds sends no `block` event.
    """
    job = recipes.accept(store, recipe)
    if "text/event-stream" not in accept:
        return summary(recipe, job, store.run(job.id))
    return events.stream(progress(recipe, job, store.stream(job), monotonic() + quiet))


def progress(recipe: Recipe, job: Job, runs: Iterator[Run], due: float) -> Iterator[events.Event]:
    untold = []
    for run in runs:
        if run.last_block is None:
            yield "run", summary(recipe, job, run)
            continue
        untold.append(run.last_block)
        while untold and monotonic() >= due:
            yield "block", glance(run, untold.pop(0))


@router.post(
    "/generate",
    response_class=Response,
    responses=events.described(TokenEvent | StopEvent, "The data of a `token` or `stop` event."),
)
def generate(store: Store, recipe: Generation) -> Response:
    """Let the model write: a `token` event for each new token, and then a `stop` event.

    Closing the connection stops it. A seed gives the same text whether it is taken in one call or
    token by token. It is refused at once if `max_tokens` would not fit in the server's memory.
    """
    sampling = Sampling(recipe.temperature, recipe.top_k, recipe.top_p)
    job = recipes.accept(store, recipe)
    store.catalogue.model(job.entry).check_writes()
    return events.stream(written(*store.generation(job, recipe.max_tokens, sampling, recipe.seed)))


def written(start: Run, longer: Iterator[tuple[str, Run]]) -> Iterator[events.Event]:
    run = start
    for id, run in longer:
        tokens = run.model.tokenizer.tokens(run.ids)
        group = list(tokens[tokens[-1].start :])
        yield "token", TokenEvent(run=id, id=run.ids[-1], text=group[-1].text, tokens=group)
    yield "stop", StopEvent(reason=run.stop_reason(start))


@step()
def summary(recipe: Recipe, job: Job, run: Run) -> RunSummary:
    spec, tokenizer = run.model.spec, run.model.tokenizer
    answer = prediction(run) if spec.predicts else None
    mask = tokenizer.mask if spec.task == "masked_token" else None
    typed, offsets, pair_typed, pair_offsets = None, [], None, []
    if (text := recipe.messages or recipe.prompt) is not None:
        chat = recipe.chat or bool(recipe.messages)
        typed = tokenizer.typed(text, run.source_ids or run.ids, chat)
        offsets = tokenizer.offsets(text, chat)
    if recipe.prompt and recipe.pair:
        typed, pair_typed = tokenizer.typed_pair(recipe.prompt, recipe.pair, run.ids)
        pair_offsets = tokenizer.offsets(recipe.pair, False)
    return RunSummary(
        id=job.id,
        model=job.entry.preset.id,
        tokens=list(run.tokens),
        source=list(run.source_tokens),
        typed=typed,
        offsets=offsets,
        pair_typed=pair_typed,
        pair_offsets=pair_offsets,
        sentences=list(run.sentences),
        special=[id in tokenizer.special for id in run.ids],
        mask=None if mask is None else tokenizer.tokens([mask])[0],
        answer_position=run.answer_position,
        has_chat=tokenizer.chat is not None,
        has_bos=tokenizer.bos is not None,
        ended=run.ended,
        top=answer.top if answer else [],
        histogram=answer.histogram if answer else None,
        tensors={name: list(run.shape(name)) for name in run.names},
    )
