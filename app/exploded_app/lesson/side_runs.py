"""Runs that the page makes for itself and never draws. A file keeps only what is read of them."""

from exploded import Run
from exploded.analysis import reduction
from exploded.analysis.sampling import Sampling
from exploded.models import readable
from exploded_app.lesson import run_answers
from exploded_app.lesson.archive import Archive
from exploded_app.routes.runs import summary
from exploded_app.runs import recipes
from exploded_app.runs.store import RunStore
from exploded_app.schemas import ModelDescription, Recipe

SAMPLE_TOKENS = 8
SENTENCES = ["The dog bites the man.", "The man bites the dog."]
IDS = [[0, 1, 2, 3], [2, 1, 0, 3]]


def listed(archive: Archive, store: RunStore, recipe: Recipe, whole: bool) -> tuple[str, Run]:
    """Run it, and let the file answer its recipe."""
    job = recipes.accept(store, recipe)
    run, spelled = store.run(job.id), recipe.model_dump(exclude_defaults=True)
    archive.run(spelled, summary(recipe, job, run), whole)
    return job.id, run


def alignment(archive: Archive, store: RunStore, model: ModelDescription) -> None:
    """`state/alignment.ts` picks an encoder-decoder's heads by how they translate its example."""
    recipe = Recipe(model=model.id, prompt=model.prompt)
    _, start = listed(archive, store, recipe, whole=False)
    *_, written = start, *start.continuations(SAMPLE_TOKENS, Sampling(0), None)
    archive.answer("generate", {"model": model.id}, written.ids[1:])
    recipe.target = list(written.ids)
    id, run = listed(archive, store, recipe, whole=False)
    run_answers.tensors(archive, id, run, [n for n in run.names if "cross_attn.pattern" in n])


def order(archive: Archive, store: RunStore, model: ModelDescription, positions: bool) -> None:
    """`topics/order.tsx` asks whether two streams are the same, so these are never rounded."""
    name = "encoder.blocks.*.resid_post" if model.spec.encoder_blocks else "blocks.*.resid_post"
    is_worded = any(map(str.isalpha, model.prompt))
    for sentence, ids in zip(SENTENCES, IDS, strict=True):
        recipe = Recipe(model=model.id, positions=positions)
        recipe.prompt, recipe.ids = (sentence, None) if is_worded else (None, ids)
        id, run = listed(archive, store, recipe, whole=False)
        last = reduction.Excerpt(readable.intermediate(run, name), (slice(None), -1))
        archive.tensor(f"runs/{id}/tensors/{name}", {"index": ":,-1"}, last.axes, last.values())
