"""Answers that arrive in pieces, as server-sent events."""

from collections.abc import Iterator
from typing import Any

from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic_core import to_json
from starlette.types import Receive, Scope, Send

import exploded
from exploded_app.routes.refusals import detail_of
from exploded_app.sharing.budget import Busy
from exploded_app.sharing.turns import Abandoned

Event = tuple[str, object]


def described(data: Any, description: str) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`: OpenAPI has no other place for the type of an event's data."""
    return {
        200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}},
        "default": {"model": data, "description": description},
    }


def stream(events: Iterator[Event]) -> EventSourceResponse:
    """An error that comes too late for a status is an `error` event. `busy` stands for a 503."""
    served: Scope = {}

    def encoded() -> Iterator[bytes]:
        try:
            yield from map(_encode, events)
        except (exploded.Error, Busy) as error:
            detail = detail_of(served["app"], error)
            yield _encode(("error", {"detail": detail, "busy": isinstance(error, Busy)}))
        except Abandoned:  # Raised any further, it would keep the run's memory in a cycle.
            return

    return _Response(encoded(), served)


class _Response(EventSourceResponse):
    """It notes in `served` which application sends it."""

    def __init__(self, content: Iterator[bytes], served: Scope) -> None:
        super().__init__(content, headers={"Cache-Control": "no-cache"})
        self.served = served

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.served["app"] = scope["app"]
        await super().__call__(scope, receive, send)


def _encode(event: Event) -> bytes:
    return format_sse_event(
        event=event[0], data_str=to_json(event[1], inf_nan_mode="null").decode()
    )
