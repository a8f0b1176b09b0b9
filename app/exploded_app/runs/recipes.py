"""From what a client posts to a checked job for the engine."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import exploded
from exploded import Edit, Model, Run
from exploded.analysis.branches import Branches
from exploded.edits import without_positions
from exploded.hosting import (
    Item,
    Sequences,
    check_same_shape,
    footprint,
    parse_index,
    slice_sizes,
    step,
)
from exploded_app.runs.jobs import Job
from exploded_app.runs.store import RunStore
from exploded_app.schemas import MOST_EDITS, EditRecipe, Prompt, Recipe
from exploded_app.sharing.budget import Claim

READING = ("patch", "mean", "noise")  # The edits that read a part of their source.
MOST_PATCHED_VALUES = 2**22
BYTES_PER_PATCHED = 12  # While it is read: an op's input, its result, and the edit's copy.


def accept(store: RunStore, recipe: Recipe) -> Job:
    entry = store.catalogue.find(recipe.model)
    model = store.catalogue.model(entry)
    ids = sequences(model, recipe)
    edits = [] if recipe.positions else without_positions(model.graph)
    values, claims = 0, []
    for each in (with_source(posted, ids) for posted in recipe.edits):
        run_alike = partial(source_run, store, recipe.model, each.model, recipe.positions)
        computed = 0
        if each.kind in READING and each.source:  # Its values are counted before they are read.
            source = sequences(model, each.source)
            if each.kind != "mean":
                size, computed = slice_sizes(model, source, each.name, parse_index(each.index))
                values += size
            if each.kind != "patch":
                _, computed = slice_sizes(model, source, each.name, ())
        for name, index in receivers(each.to).items() if each.to is not None else ():
            read = model.graph.streams[-1] if name == "logits" else name
            values += slice_sizes(model, ids, read, index)[0]
        if values > MOST_PATCHED_VALUES:
            raise exploded.Error(
                f"The patches hold over {MOST_PATCHED_VALUES:,} values, which is the limit. "
                "Patch a smaller slice."
            )
        if each.held is not None:
            made = held(store, each)
        elif computed:
            made, claim = patch(store, each, run_alike, computed)
            claims.append(claim)
        else:
            made = edit(each, run_alike)
        values += made.value.size if each.kind == "steer" else 0
        fixed = model.fix([made], each.length or len(ids.ids), len(ids.source))
        if each.to is not None:
            so_far = store.run(store.job(entry, ids, model.fix(edits, *ids.lengths)).id)
            room = store.budget.claim(Branches.bytes_for(model, ids), "This path", model)
            try:
                fixed = so_far.along(fixed, receivers(each.to))
            finally:
                store.budget.release(room)
        edits += fixed
    return store.job(entry, ids, model.fix(edits, *ids.lengths))


@step()
def sequences(model: Model, prompt: Prompt) -> Sequences:
    given = [each for each in (prompt.prompt, prompt.messages, prompt.ids) if each is not None]
    if len(given) != 1:
        raise exploded.Error("Give either `prompt`, `messages` or `ids`.")
    return model.sequences(given[0], prompt.target, prompt.bos, prompt.chat, prompt.pair)


def prompt_of(given: Sequences, length: int | None = None) -> Prompt:
    """These very tokens, up to a length."""
    ids = list(given.ids[:length])
    return Prompt(ids=list(given.source), target=ids) if given.source else Prompt(ids=ids)


def with_source(recipe: EditRecipe, given: Sequences) -> EditRecipe:
    """A mean, noise and a patch from another model read the run's own tokens, by default."""
    if recipe.model is None and recipe.kind not in ("mean", "noise"):
        return recipe
    if recipe.model and (recipe.kind != "patch" or recipe.held):
        raise exploded.Error("Only a `patch` takes a `model`, to read its values from.")
    return recipe.model_copy(update={"source": recipe.source or prompt_of(given, recipe.length)})


def source_run(store: RunStore, own: str, other: str | None, positions: bool, given: Prompt) -> Run:
    """In the model `other`, if there is one, of the tokens that `own` makes of the prompt."""
    if other is None:
        return run_of(store, own, given, positions=positions)
    catalogue = store.catalogue
    model, entry = catalogue.model(catalogue.find(own)), catalogue.find(other)
    check_same_shape(model.graph, entry.blueprint.graph, (model.name, entry.preset.name))
    if entry.preset.id not in catalogue.loaded:
        size = footprint(entry.blueprint, catalogue.device, store.budget.total)
        store.budget.check(size, f"{entry.preset.name}, beside {model.name},", model)
    return run_of(store, other, prompt_of(sequences(model, given)), positions=positions)


def patch(
    store: RunStore, recipe: EditRecipe, run: Callable[[Prompt], Run], computed: int
) -> tuple[Edit, Claim]:
    """With room for its values. The source comes first, or claims could leave no room for it."""
    source = run(cast(Prompt, recipe.source))
    claim = store.budget.claim(BYTES_PER_PATCHED * computed, "This patch", source.model)
    made = edit(recipe, lambda _: source)
    store.budget.resize(claim, 2 * made.value.nbytes)  # As it is given, and once it is fixed.
    return made, claim


def run_of(store: RunStore, model: str, prompt: Prompt, **settings: Any) -> Run:
    fields = {name: getattr(prompt, name) for name in Prompt.model_fields}
    return store.run(accept(store, Recipe(model=model, **fields, **settings)).id)


def receivers(text: str) -> dict[str, tuple[Item, ...]]:
    listed = [each.strip().partition(" ") for each in text.split(";", MOST_EDITS) if each.strip()]
    found = {name: parse_index(index) for name, _, index in listed}
    if len(found) < len(listed):
        raise exploded.Error("`to` names a part twice. List its heads together: `:,[6,9]`.")
    return found


def held(store: RunStore, recipe: EditRecipe) -> Edit:
    made = store.held.get(recipe.held or "")
    if made is None:
        raise exploded.Error(
            "This edit was made in Python, and this server does not hold its values. "
            "Show the run from its notebook again, or serve your kernel's steps again."
        )
    if recipe.kind != made.kind or recipe.value is not None or recipe.source or recipe.baseline:
        raise exploded.Error(f"That `held` edit is a `{made.kind}`, and has its own values.")
    return Edit(made.kind, recipe.name, parse_index(recipe.index), made.value)


def edit(recipe: EditRecipe, run: Callable[[Prompt], Run]) -> Edit:
    name, index, value = recipe.name, parse_index(recipe.index), recipe.value
    if recipe.at is not None and recipe.kind != "patch":
        raise exploded.Error(f"Only a `patch` takes `at`. Leave it out of this `{recipe.kind}`.")
    if recipe.seed is not None and recipe.kind != "noise":
        raise exploded.Error(f"Only `noise` takes a `seed`. Leave it out of this `{recipe.kind}`.")
    match recipe.kind, recipe.source, recipe.baseline:
        case "mean", Prompt() as source, None if value is None:
            return Edit.mean(name, index, run(source))
        case "noise", Prompt() as source, None if not isinstance(value, list):
            by = 1 if value is None else value
            return Edit.noise(name, index, run(source), by, recipe.seed or 0)
        case "zero" | "ban" | "force", None, None if value is None:
            return {"zero": Edit.zero, "ban": Edit.ban, "force": Edit.force}[recipe.kind](
                name, index
            )
        case "scale" | "set" | "add", None, None if value is not None:
            make = {"scale": Edit.scale, "set": Edit.set, "add": Edit.add}[recipe.kind]
            return make(name, index, value)
        case "patch", Prompt() as source, None if value is None:
            return Edit.patch(name, index, run(source), recipe.at)
        case "steer", Prompt() as source, Prompt() as baseline if not isinstance(value, list):
            runs = run(source), run(baseline)
            return Edit.steer(name, index, *runs, by=1 if value is None else value)
    takes = {
        **dict.fromkeys(("zero", "ban", "force", "mean"), "no"),
        "noise": "no `baseline`, and at most one",
        "patch": "a `source` and no",
        "steer": "a `source`, a `baseline` and one",
    }
    raise exploded.Error(
        f"A `{recipe.kind}` edit takes {takes.get(recipe.kind, 'only a')} `value`."
    )
