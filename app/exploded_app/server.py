"""The web application, put together."""

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError

import exploded
from exploded_app.lesson import route as lessons
from exploded_app.models.catalogue import Catalogue
from exploded_app.page_files import STATIC
from exploded_app.routes import (
    analyses,
    circuits,
    models,
    pages,
    refusals,
    runs,
    surveys,
    sweeps,
    training,
)
from exploded_app.runs.store import RunStore
from exploded_app.schemas import Problem
from exploded_app.sharing.access import Access
from exploded_app.sharing.budget import Busy
from exploded_app.sharing.guard import Guard, SmallRequestsOnly
from exploded_app.sharing.queue import Queue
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
            exploded.Error: refusals.refuse,
            Busy: refusals.put_off,
            RequestValidationError: refusals.refuse_malformed,
            400: refusals.refuse_undecoded,
        },
    )
    app.state.store = RunStore(catalogue)
    app.state.turns = Turns()
    app.add_middleware(Queue, budget=catalogue.budget, turns=app.state.turns)
    app.add_middleware(SmallRequestsOnly)
    app.add_middleware(Guard, access=access or Access())
    strict = [Depends(refusals.refuse_unknown_parameters)]
    # A model's id may hold slashes, so the route that ends in one comes last.
    for routes in (runs, analyses, sweeps, surveys, circuits, training, lessons, models):
        app.include_router(routes.router, prefix="/api", dependencies=strict)
    app.include_router(pages.router)
    app.mount("/static", pages.Bundle(directory=STATIC, check_dir=False))
    return app
