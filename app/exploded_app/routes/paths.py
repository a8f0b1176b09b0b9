"""How an answer travels through the whole model."""

from typing import Annotated, Literal

from fastapi import Header, Query, Response

from exploded import Error
from exploded_app.routes import Position, Store, StoredRun
from exploded_app.routes.declaration import Stored, analysis
from exploded_app.routes.tables import Format
from exploded_app.schemas import PathsResult


@analysis("/runs/{id}/paths", Stored(), csv=PathsResult, event="paths")
def read_paths(
    store: Store,
    run: StoredRun,
    toward: Annotated[
        int | None, Query(description="A token's id. By default, the likeliest against its rival.")
    ] = None,
    against: Annotated[int | None, Query(description="Its rival's.")] = None,
    position: Position = -1,
    source: Annotated[
        str | None, Query(description="The id of a run to patch from, in place of cutting.")
    ] = None,
    mode: Annotated[
        Literal["effect", "attention"],
        Query(description="`attention` gives the token's heaviest threads, and needs no word."),
    ] = "effect",
    accept: Annotated[str, Header()] = "application/json",
    format: Format = "json",
) -> PathsResult | Response:
    """The threads, MLPs and words that matter most to a word, each measured by cutting it.

    With `Accept: text/event-stream`, each `paths` event has the whole answer so far: first the
    estimate, and last the one that is `settled`. Closing the connection cancels it.
    """
    raise Error("This server cannot measure paths yet.")
