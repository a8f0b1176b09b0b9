"""Making a run, and reading from it."""

from collections.abc import Iterator
from io import BytesIO
from math import prod
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Header, Query, Response
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import BaseModel
from pydantic_core import to_json

import exploded
from exploded import Candidate, Run
from exploded.analysis.glance import BlockEvent, glance, histogram
from exploded.analysis.reduction import Excerpt
from exploded.analysis.sampling import candidates
from exploded.indexing import parse_index
from exploded_app.routes import Store
from exploded_app.schemas import Problem, Recipe, RunSummary, Tensor
from exploded_app.store import Job, RunStore

router = APIRouter()

MOST_VALUES = {"json": 2**22, "npy": 2**26}
MOST_POOLED = 2**30
INTEGERS = r"^-?[0-9]{1,9}(,-?[0-9]{1,9})*$"

Position = Annotated[int, Query(description="The token that the prediction follows.")]


@router.post(
    "/runs",
    response_model=RunSummary,
    responses={
        200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}},
        "default": {"model": BlockEvent, "description": "The data of a `block` event."},
    },
)
def make_run(
    store: Store, recipe: Recipe, accept: Annotated[str, Header()] = "application/json"
) -> RunSummary | Response:
    """Run a prompt.

    With `Accept: text/event-stream`, a `block` event follows each block as it is computed, and
    then a `run` event has the same answer (or an `error` event says what went wrong).
    """
    prompt = recipe.ids if recipe.prompt is None else recipe.prompt
    if prompt is None or (recipe.ids is not None and recipe.prompt is not None):
        raise exploded.Error("Give either `prompt` or `ids`.")
    job = store.accept(recipe.model, prompt, recipe.bos)
    if "text/event-stream" in accept:
        return EventSourceResponse(events(store, job), headers={"Cache-Control": "no-cache"})
    return summary(job, store.run(job.id))


@router.get(
    "/runs/{id}/tensors/{name}",
    response_model=Tensor,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def read_tensor(
    store: Store,
    id: str,
    name: str,
    index: Annotated[str, Query(description="As in NumPy: `6,-1,:`.")] = "",
    format: Annotated[Literal["json", "npy"], Query(description="`npy` is binary.")] = "json",
    positions: Annotated[
        str | None,
        Query(pattern=INTEGERS, description="Keep these on each whole token or key axis: `0,5,9`."),
    ] = None,
    fit: Annotated[
        str | None,
        Query(pattern=INTEGERS, description="Pool to this shape, by greatest magnitude: `12,8,8`."),
    ] = None,
) -> Response:
    """An intermediate, or a slice of it."""
    excerpt = Excerpt(store.run(id), name, parse_index(index), integers(positions), integers(fit))
    for size, most in (prod(excerpt.shape), MOST_VALUES[format]), (excerpt.cells, MOST_POOLED):
        if size > most:
            raise exploded.Error(
                f"That is {size:,} values, and the limit is {most:,}. Take a slice with `index`"
                + (", or ask for `format=npy`." if format == "json" else ".")
            )
    values = excerpt.values()
    if format == "npy":
        np.save(file := BytesIO(), np.require(values, requirements="C"))
        return Response(file.getvalue(), media_type="application/octet-stream")
    tensor = Tensor.model_construct(
        name=excerpt.name, shape=list(values.shape), axes=list(excerpt.axes), values=values.tolist()
    )
    return Response(to_json(dict(tensor), inf_nan_mode="null"), media_type="application/json")


@router.get("/runs/{id}/top")
def read_top(
    store: Store,
    id: str,
    position: Position = -1,
    count: Annotated[int, Query(ge=1, le=1000)] = 12,
    temperature: Annotated[float, Query(ge=0, description="0 is greedy.")] = 1,
) -> list[Candidate]:
    """The likeliest next tokens, with probabilities over the whole vocabulary."""
    return list(store.run(id).top(count, position, temperature))


@router.get("/runs/{id}/lens")
def read_lens(
    store: Store, id: str, position: Position = -1, count: Annotated[int, Query(ge=1, le=100)] = 1
) -> list[list[Candidate]]:
    """For each block, the likeliest next tokens if the model had stopped there."""
    run = store.run(id)
    return [list(candidates(logits, run.model.tokenizer, count)) for logits in run.lens(position)]


def summary(job: Job, run: Run) -> RunSummary:
    return RunSummary(
        id=job.id,
        model=job.entry.preset.id,
        tokens=list(run.tokens),
        top=list(run.top(12)),
        histogram=histogram(run),
        tensors={name: list(run.shape(name)) for name in run.names},
    )


def events(store: RunStore, job: Job) -> Iterator[bytes]:
    try:
        for run in store.stream(job):
            if run.last_block is None:
                yield event("run", summary(job, run))
            else:
                yield event("block", glance(run, run.last_block))
    except exploded.Error as error:
        yield event("error", Problem(detail=str(error)))


def event(kind: str, data: BaseModel | BlockEvent) -> bytes:
    return format_sse_event(event=kind, data_str=to_json(data, inf_nan_mode="null").decode())


def integers(text: str | None) -> list[int] | None:
    return None if text is None else [int(word) for word in text.split(",")]
