"""What another model of the same shape makes of a run's tokens."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Query, Response

from exploded.analysis.parting import Parting
from exploded.hosting.description import Stack
from exploded_app.routes import Position, Store, StoredRun
from exploded_app.routes.declaration import Question, Spellings, Stored, analysis, ask
from exploded_app.routes.shown import Shown
from exploded_app.routes.tables import Format, either


def _from_each_baseline(shown: Shown) -> Iterator[Question]:
    run = shown.run
    own = Spellings([None, run.graph.blocks[-1].stack])
    for baseline in dict.fromkeys(view.baseline for view in shown.views if view.baseline):
        for stack, ids in (own, run.ids), ("encoder", run.source_ids):
            yield from (ask(baseline=baseline, position=n, stack=stack) for n in range(len(ids)))


@analysis("/runs/{id}/parting", Stored(_from_each_baseline), csv=Parting)
def read_parting(
    store: Store,
    run: StoredRun,
    baseline: Annotated[
        str, Query(description="The id of a run of the same tokens, in a model of the same shape.")
    ],
    position: Position = None,
    stack: Stack | None = None,
    format: Format = "json",
) -> Parting | Response:
    """For each block, how far a token's stream and each sub-layer's write are from another run's.

    Each is a share of the length of the baseline's stream. `divergence` is between the predictions.
    """
    found = run.parting(store.run(baseline), position, stack)
    records = (
        {"block": n, "stream": stream, "attention": found.attention[n], "mlp": found.mlp[n]}
        for n, stream in enumerate(found.stream)
    )
    return either(format, "parting", found, records)
