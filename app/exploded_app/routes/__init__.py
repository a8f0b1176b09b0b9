"""The routes, which call the engine and do no arithmetic."""

import re
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from pydantic import BeforeValidator

from exploded import Model, Run
from exploded_app.runs.store import RunStore


async def _store(request: Request) -> RunStore:
    store: RunStore = request.app.state.store
    return store


Store = Annotated[RunStore, Depends(_store)]


def _run(store: Store, id: str) -> Run:
    return store.run(id)


def _model(store: Store, id: str) -> Model:
    return store.catalogue.model(store.catalogue.find(id))


Sublayer = Annotated[
    int | str,
    Path(description="A block's number, or a name such as `decoder.blocks.2.cross_attn`."),
    BeforeValidator(lambda text: int(text) if re.fullmatch("-?[0-9]{1,9}", text) else text),
]
Position = Annotated[
    int | None, Query(description="A token of the prompt. By default, the `answer_position`.")
]
Count = Annotated[int, Query(ge=1, le=1000)]
StoredRun = Annotated[Run, Depends(_run)]
LoadedModel = Annotated[Model, Depends(_model)]
