"""What the first token would hand on, were it some other word.

Under a causal mask, heads with nothing to do park on the first token, and the model counts on what
they get there. So a cut there can matter although the word does not.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.branches import Branches
from exploded.analysis.sampling import choices, likeliest
from exploded.edits import Edit
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun
from exploded.text.prompts import Sequences

OTHER_WORDS = 16

Usual = dict[str, NDArray[np.float32]]
_UNEDITED: WeakKeyDictionary[CoreModel, Usual] = WeakKeyDictionary()  # No prompt changes them.


def usual_first(run: CoreRun) -> Usual:
    """By name, each of the keys and values under a mask: other first words' mean, as 1,K,d."""
    model, names = run.model, run.graph.kv_cache
    if not names or run.source_ids or run.ids[0] in _markers(model):  # No word could stand there.
        return {name: run[name, :1] for name in names}
    if run.edits:
        return _of_others(run)
    if model not in _UNEDITED:
        _UNEDITED[model] = _of_others(run)
    return _UNEDITED[model]


def _markers(model: CoreModel) -> list[int]:
    """The tokens that come before a text."""
    ids = model.tokenizer.bos, *sorted(model.tokenizer.ends)
    return [id for id in ids if id is not None and id < model.spec.vocabulary]


def _openers(model: CoreModel) -> list[int]:
    """The words with which the model would begin a text, or else some from all over."""
    if model.spec.task == "next_token" and (markers := _markers(model)):
        logits = choices(CoreRun.of(model, Sequences((markers[0],))))
        return list(likeliest(logits, OTHER_WORDS).tolist())
    return [(2 * n + 1) * model.spec.vocabulary // (2 * OTHER_WORDS) for n in range(OTHER_WORDS)]


def _of_others(run: CoreRun) -> Usual:
    model, forward, others = run.model, run.model.forward, _openers(run.model)
    embed = next(name for name, part in run.graph.parts.items() if part.role == "embedding")
    with model.device.computing():
        rows = forward.reader(others, forward.empty_record, forward.no_edits).fetch(embed, {})
    read = Branches(run, 0).read([[Edit.set(embed, 0, row)] for row in rows])
    with model.device.computing():
        return {
            name: read.fetch(name, {}).mean(axis=0, keepdims=True) for name in run.graph.kv_cache
        }
