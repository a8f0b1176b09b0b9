"""What a run's pass took from the KV cache."""

from typing import Annotated

from fastapi import Query, Response

from exploded import Run
from exploded.analysis import kv_cache
from exploded.hosting import growth
from exploded_app.routes import Store, StoredRun
from exploded_app.routes.declaration import Question, Stored, analysis
from exploded_app.routes.shown import Shown
from exploded_app.routes.tables import Format, either


def _of_the_last_step(shown: Shown) -> list[Question]:
    """An export's own pass depends on which runs its server happened to have."""
    run = shown.run
    return [Question(answer=lambda: kv_cache.last_step(run))] if run.graph.kv_cache else []


def _last_step(store: Store, run: Run) -> kv_cache.CacheUse:
    before = kv_cache.rows_before_last(run)
    size = growth(run, before, [len(run.ids) - before])
    claim = store.budget.claim(size, "The last token's step", run.model, for_run=True)
    found = kv_cache.last_step(run)
    store.budget.release(claim)
    return found


@analysis("/runs/{id}/kv-cache", Stored(_of_the_last_step), csv=kv_cache.CacheUse)
def read_kv_cache(
    store: Store,
    run: StoredRun,
    again: Annotated[
        bool, Query(description="Compute the last token again, and tell that.")
    ] = False,
    format: Format = "json",
) -> kv_cache.CacheUse | Response:
    """Which keys and values the pass that made this run reused, their bytes, and the FLOPs saved.

    A shared server always answers as with `again`: its own pass would tell of others' prompts.
    """
    is_private = store.catalogue.can_add
    found = kv_cache.cache_use(run) if is_private and not again else _last_step(store, run)
    totals = {name: value for name, value in vars(found).items() if name != "parts"}
    records = ({**vars(p), **{f"run {n}": own for n, own in totals.items()}} for p in found.parts)
    return either(format, "kv-cache", found, records)
