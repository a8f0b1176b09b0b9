"""Answers that arrive in pieces, as server-sent events."""

from collections.abc import Iterator
from typing import Any

from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic_core import to_json

import exploded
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

    def encoded() -> Iterator[bytes]:
        try:
            yield from map(_encode, events)
        except (exploded.Error, Busy) as error:
            yield _encode(("error", {"detail": str(error), "busy": isinstance(error, Busy)}))
        except Abandoned:  # Raised any further, it would keep the run's memory in a cycle.
            return

    return EventSourceResponse(encoded(), headers={"Cache-Control": "no-cache"})


def _encode(event: Event) -> bytes:
    return format_sse_event(
        event=event[0], data_str=to_json(event[1], inf_nan_mode="null").decode()
    )
