"""From a sweep's recipe to its runs, and the latest results, so that a table costs no sweep."""

from hashlib import sha256
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from exploded import Blueprint, Pair
from exploded.analysis.branches import Branches
from exploded.analysis.sweeps import KINDS, Plan, Sweep, Sweeping
from exploded.hosting import Sequences
from exploded_app.runs.recipes import receivers, run_of, sequences, source_run
from exploded_app.runs.store import RunStore
from exploded_app.schemas import SweepRecipe
from exploded_app.sharing.budget import claim_for_request

KEPT_BYTES = 2**23  # For each model. The latest is kept whatever its size.
ENTRY_BYTES = 500
BYTES_PER_RESULT = 160  # In the answer, it and its change are Python's numbers, and then text.

Numbers = tuple[NDArray[np.float32], NDArray[np.bool_]]
_results: WeakKeyDictionary[Blueprint, dict[bytes, Numbers]] = WeakKeyDictionary()
_lock = Lock()


def begin(store: RunStore, recipe: SweepRecipe) -> Sweeping:
    """Checked, with its runs made and its room claimed."""
    model = store.catalogue.model(store.catalogue.find(recipe.model))
    runs: set[tuple[Sequences, object]]
    runs = {(sequences(model, pair), bool(recipe.edits)) for pair in recipe.pairs}
    values = recipe.values or KINDS.get(recipe.kind, ("", "patch"))[1]
    other = None if values == "zero" else recipe.source_model
    # A mean and noise are of the unedited run, as those edits are in a recipe.
    own = other or (values in ("mean", "noise") and recipe.edits)
    sources = [pair.source or (pair if own else None) for pair in recipe.pairs]
    runs |= {(sequences(model, each), other or False) for each in sources if each}
    held = sum(model.run_bytes(given) for given, _ in runs)
    branches = max(Branches.bytes_for(model, given) for given, _ in runs)
    store.budget.check(held + branches, "This sweep", model)
    pairs = []
    for pair, given in zip(recipe.pairs, sources, strict=True):
        run = run_of(store, recipe.model, pair, positions=recipe.positions, edits=recipe.edits)
        source = source_run(store, recipe.model, other, recipe.positions, given) if given else None
        pairs.append(Pair(run, source, pair.toward, pair.against))
    named = {"over", "values", "token", "window", "measure", "measured", "seed"}
    to = None if recipe.to is None else receivers(recipe.to)
    plan = Plan.of(recipe.kind, pairs, to=to, **recipe.model_dump(include=named))
    results = BYTES_PER_RESULT * (len(pairs) + 1) * len(plan.rows) * plan.columns
    needed = max(plan.bytes_for(pair.run) for pair in pairs) + results
    store.budget.check(held + needed, "This sweep", model)
    claim_for_request(needed, "This sweep", model)
    return Sweeping(plan, pairs)


def keep(recipe: SweepRecipe, sweep: Sweep) -> Sweep:
    """Its numbers alone, since its runs are large. They go when their model does."""
    with _lock:
        kept = _results.setdefault(sweep.pairs[0].run.model, {})
        kept.pop(key := _key(recipe, sweep), None)
        kept[key] = sweep.results, sweep.estimated
        size = sum(map(_bytes, kept.values()))
        while size > KEPT_BYTES and len(kept) > 1:
            size -= _bytes(kept.pop(next(iter(kept))))
    return sweep


def recall(recipe: SweepRecipe, begun: Sweep) -> Sweep | None:
    with _lock:
        numbers = _results.get(begun.pairs[0].run.model, {}).get(_key(recipe, begun))
    return numbers and Sweep(*numbers, begun.plan, begun.pairs)


def _bytes(numbers: Numbers) -> int:
    return ENTRY_BYTES + sum(each.nbytes for each in numbers)


def _key(recipe: SweepRecipe, sweep: Sweep) -> bytes:
    """With what comes from other models, which may have been saved again."""
    run, source = sweep.pairs[0].run, sweep.pairs[0].source
    others = source and source.model.revision, [edit.digest for edit in run.edits]
    return sha256(repr((recipe, others)).encode()).digest()
