"""The latest sweeps' results, so that asking for one as a table does not run it again."""

from collections.abc import Sequence
from hashlib import sha256
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from exploded import Blueprint, Pair
from exploded.analysis.sweeps import Sweep
from exploded_app.schemas import SweepRecipe

KEPT_BYTES = 2**23  # For each model. The latest is kept whatever its size.
ENTRY_BYTES = 500

_results: WeakKeyDictionary[Blueprint, dict[bytes, NDArray[np.float32]]] = WeakKeyDictionary()
_lock = Lock()


def keep(recipe: SweepRecipe, sweep: Sweep) -> Sweep:
    """Its numbers alone, since its runs are large. They go when their model does."""
    with _lock:
        kept = _results.setdefault(sweep.pairs[0].run.model, {})
        kept.pop(key := _key(recipe, sweep.pairs), None)
        kept[key] = sweep.results
        size = sum(ENTRY_BYTES + each.nbytes for each in kept.values())
        while size > KEPT_BYTES and len(kept) > 1:
            size -= ENTRY_BYTES + kept.pop(next(iter(kept))).nbytes
    return sweep


def recall(recipe: SweepRecipe, pairs: Sequence[Pair]) -> Sweep | None:
    with _lock:
        results = _results.get(pairs[0].run.model, {}).get(_key(recipe, pairs))
    return None if results is None else Sweep.of(recipe.kind, pairs, list(results))


def _key(recipe: SweepRecipe, pairs: Sequence[Pair]) -> bytes:
    """With what comes from other models, which may have been saved again."""
    run, source = pairs[0].run, pairs[0].source
    others = source and source.model.revision, [edit.digest for edit in run.edits]
    return sha256(repr((recipe, others)).encode()).digest()
