"""What the first token would hand on, were it some other word.

Under a causal mask, heads with nothing to do park on the first token, and the model counts on what
they get there. So a cut there can matter although the word does not.
"""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.branches import Branches
from exploded.analysis.paths.attentions import Attention
from exploded.edits import Edit
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun

OTHER_WORDS = 16

Values = dict[str, NDArray[np.float32]]
_UNEDITED: WeakKeyDictionary[CoreModel, Values] = WeakKeyDictionary()  # No prompt changes them.


def usual_values(run: CoreRun, attentions: Iterable[Attention]) -> Values:
    """By the name of each masked pattern: the mean of other first words' values, as 1,K,d."""
    masked = [each for each in attentions if each.pattern.op.mask]
    model, tokenizer = run.model, run.model.tokenizer
    if not masked or run.source_ids or run.ids[0] in {tokenizer.bos, *tokenizer.ends}:
        # The first token is a marker, for which no word could stand.
        return {each.pattern.name: run[each.values, :1] for each in masked}
    if run.edits:
        return _of_others(run, masked)
    if model not in _UNEDITED:
        _UNEDITED[model] = _of_others(run, masked)
    return _UNEDITED[model]


def _of_others(run: CoreRun, attentions: Iterable[Attention]) -> Values:
    """The words are spread evenly over the vocabulary."""
    model, forward = run.model, run.model.forward
    embed = next(name for name, part in run.graph.parts.items() if part.role == "embedding")
    others = [(2 * n + 1) * model.spec.vocabulary // (2 * OTHER_WORDS) for n in range(OTHER_WORDS)]
    with model.device.computing():
        rows = forward.reader(others, forward.empty_record, forward.no_edits).fetch(embed, {})
    read = Branches(run, 0).read([[Edit.set(embed, 0, row)] for row in rows])
    with model.device.computing():
        return {
            each.pattern.name: read.fetch(each.values, {}).mean(axis=0, keepdims=True)
            for each in attentions
        }
