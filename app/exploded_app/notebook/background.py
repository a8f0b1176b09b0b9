"""The one server that all of a kernel's cells share. Only this machine can reach it."""

import secrets
from collections.abc import Mapping
from threading import Lock, Thread
from typing import cast
from urllib.parse import urlencode

from fastapi import FastAPI, Response

from exploded import Edit, Error, Model, Run
from exploded_app import launch
from exploded_app.models.catalogue import Catalogue
from exploded_app.runs.handover import hand_over
from exploded_app.runs.store import RunStore
from exploded_app.sharing.access import Access

HOST = "127.0.0.1"
DOOR = "/here"


class Background:
    def __init__(self, model: Model) -> None:
        listener = launch.listen(HOST, 0)
        self.port: int = listener.getsockname()[1]
        self._access = Access(secrets.token_urlsafe(18))
        self._server = launch.server(Catalogue(model.device, model), self._access)
        app = cast(FastAPI, self._server.config.app)
        app.add_api_route(DOOR, _here, include_in_schema=False)
        self.store: RunStore = app.state.store
        self._thread = Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def link(self, run: Run, view: Mapping[str, str]) -> str:
        fields = {**hand_over(self.store, run), **view}
        return f"{launch.link(HOST, self.port, self._access)}#{urlencode(fields)}"

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()


_running: list[Background] = []
_lock = Lock()


def server(model: Model) -> Background:
    with _lock:
        if not _running:
            _running.append(Background(model))
        return _running[0]


def stop() -> None:
    """End the live cells, and let go of their models and runs. `show` starts afresh."""
    with _lock:
        while _running:
            _running.pop().stop()


def held(handle: str) -> Edit:
    """An edit that the page lists as made in Python. The code that the page writes calls this."""
    for each in _running:
        if handle in each.store.held:
            return each.store.held[handle]
    raise Error(
        "That edit was made in another Python process. Put in the Edit that you made there."
    )


async def _here() -> Response:
    """A cell asks this from the notebook's origin. As everywhere, the guard wants the token."""
    headers = {"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"}
    return Response(status_code=204, headers=headers)
