"""The routes, which call the engine and do no arithmetic."""

from typing import Annotated

from fastapi import Depends, Request

from exploded_app.store import RunStore


async def _store(request: Request) -> RunStore:
    store: RunStore = request.app.state.store
    return store


Store = Annotated[RunStore, Depends(_store)]
