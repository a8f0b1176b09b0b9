"""The web application, put together."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

import exploded
from exploded.errors import UnknownName
from exploded_app.models.catalogue import Catalogue, NotReady
from exploded_app.routes import analyses, causes, lessons, models, pages, runs, tensors
from exploded_app.runs.store import RunStore
from exploded_app.schemas import Problem
from exploded_app.sharing.access import Access
from exploded_app.sharing.budget import Busy
from exploded_app.sharing.guard import Guard, SmallRequestsOnly
from exploded_app.sharing.queue import Queue, busy
from exploded_app.sharing.turns import Turns


def create_app(catalogue: Catalogue, access: Access | None = None) -> FastAPI:
    app = FastAPI(
        title="exploded",
        summary="Run a transformer, and read any of its intermediates.",
        version=exploded.__version__,
        docs_url=None,  # Both of FastAPI's reference pages load their code from another host.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={
            "4XX": {"model": Problem, "description": "The request was refused."},
            503: {"model": Problem, "description": "The server is busy. See `Retry-After`."},
        },
        exception_handlers={
            exploded.Error: refuse,
            Busy: put_off,
            RequestValidationError: refuse_malformed,
        },
    )
    app.state.store = RunStore(catalogue)
    app.state.turns = Turns()
    app.add_middleware(Queue, budget=catalogue.budget, turns=app.state.turns)
    app.add_middleware(SmallRequestsOnly)
    app.add_middleware(Guard, access=access or Access())
    # A model's id may hold slashes, so the route that ends in one comes last.
    for routes in (runs, tensors, analyses, causes, lessons, models):
        app.include_router(routes.router, prefix="/api")
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=pages.STATIC, check_dir=False))
    return app


async def refuse(request: Request, error: exploded.Error) -> JSONResponse:
    status = 404 if isinstance(error, UnknownName) else 409 if isinstance(error, NotReady) else 400
    return JSONResponse({"detail": str(error)}, status)


async def put_off(request: Request, error: Busy) -> JSONResponse:
    return busy(str(error))


async def refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    causes = [
        f"{'.'.join(map(str, cause['loc']))!a}: {cause['msg']}." for cause in error.errors()[:3]
    ]
    if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
        causes = ["The body must be JSON, sent with `Content-Type: application/json`."]
    return JSONResponse({"detail": " ".join(causes)}, 422)
