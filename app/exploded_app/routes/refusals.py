"""From what is wrong with a request to what its client is told."""

import sys
from json import JSONDecodeError
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.exceptions import RequestValidationError
from fastapi.params import Query
from fastapi.responses import JSONResponse

import exploded
from exploded.hosting import Changed, UnknownName, nearest
from exploded_app.models.entry import NotReady
from exploded_app.sharing.budget import Busy
from exploded_app.sharing.queue import busy


def detail_of(app: FastAPI, error: Exception) -> str:
    """What a visitor is not told, the owner reads at the terminal."""
    detail: str = app.state.store.catalogue.told(str(error))
    if detail != str(error):
        print(ascii(str(error)), file=sys.stderr)  # It may quote a visitor's control characters.
    return detail


async def refuse(request: Request, error: exploded.Error) -> JSONResponse:
    conflict = isinstance(error, NotReady | Changed)
    status = 404 if isinstance(error, UnknownName) else 409 if conflict else 400
    return JSONResponse({"detail": detail_of(request.app, error)}, status)


async def put_off(request: Request, error: Busy) -> JSONResponse:
    return busy(str(error))


async def refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    causes = [_in_words(cause) for cause in error.errors()[:3]]
    if isinstance(fault := error.__cause__, JSONDecodeError):
        causes = [f"The body is not JSON: {fault}."]
    if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
        causes = ["The body must be JSON, sent with `Content-Type: application/json`."]
    return JSONResponse({"detail": " ".join(causes)}, 422)


def _in_words(cause: dict[str, Any]) -> str:
    """A list can outgrow its limit in the page too, where no one has seen a request's body."""
    if cause["type"] == "too_long" and len(cause["loc"]) == 2:
        given, most = cause["ctx"]["actual_length"], cause["ctx"]["max_length"]
        return f"That is {given:,} {cause['loc'][1]}, and the limit is {most:,}. Take some out."
    return f"{'.'.join(map(str, cause['loc']))!a}: {cause['msg']}."


async def refuse_undecoded(request: Request, error: HTTPException) -> JSONResponse:
    """FastAPI's own 400 does not say what is wrong with a body."""
    misencoded = isinstance(error.__cause__, UnicodeDecodeError)
    detail = "The body is not UTF-8. Save it as UTF-8." if misencoded else error.detail
    return JSONResponse({"detail": detail}, 400)


async def refuse_unknown_parameters(request: Request) -> None:
    """To ignore one would be to answer another question than the one that was asked."""
    if given := [name for name in request.query_params if name != "token"]:  # That is the guard's.
        fields = get_flat_params(request.scope["route"].dependant)
        known = [field.alias for field in fields if isinstance(field.field_info, Query)]
        if unknown := [name[:200] for name in given if name not in known]:
            raise HTTPException(
                422,
                f"This call has no query parameter {unknown[0]!a}.{nearest(unknown[0], known)} "
                f"It takes {', '.join(dict.fromkeys(known)) or 'none'}.",
            )
