"""The routes, which call the engine and do no arithmetic."""

from typing import Annotated

from fastapi import Depends, Request

from exploded import Model, Run
from exploded_app.store import RunStore


async def _store(request: Request) -> RunStore:
    store: RunStore = request.app.state.store
    return store


Store = Annotated[RunStore, Depends(_store)]


def _run(store: Store, id: str) -> Run:
    return store.run(id)


def _model(store: Store, id: str) -> Model:
    return store.catalogue.model(store.catalogue.find(id))


StoredRun = Annotated[Run, Depends(_run)]
LoadedModel = Annotated[Model, Depends(_model)]
