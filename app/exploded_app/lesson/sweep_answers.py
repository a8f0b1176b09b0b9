"""The maps that views show. `lesson/file/answers.ts` finds each by its recipe."""

from collections.abc import Iterator

from exploded.analysis import sweeps
from exploded_app.lesson.archive import Archive
from exploded_app.routes.causes import result
from exploded_app.runs import recipes
from exploded_app.runs.store import RunStore
from exploded_app.schemas import SweepRecipe
from exploded_app.sharing.budget import REQUEST, Claim

STEPS = 50  # Of an export's progress, for each pair. A token's answers are one.


def record(archive: Archive, store: RunStore, recipe: SweepRecipe) -> Iterator[int]:
    """Yields steps done. It is a request of its own, so that the next has its room again."""
    claims: list[Claim] = []
    outer = REQUEST.set((store.budget, claims))
    try:
        pairs = recipes.pairs(store, recipe)
    finally:
        REQUEST.reset(outer)
    count, rows = len(sweeps.swept(recipe.kind, pairs[0])), []
    for _, row, values in sweeps.sweep_rows(recipe.kind, pairs):
        rows.append(values)
        yield STEPS * (row + 1) // count - STEPS * row // count
    answer = result(sweeps.Sweep.of(recipe.kind, pairs, rows))
    archive.answer("sweeps", recipe.model_dump(exclude_defaults=True), answer)
