"""What a model has a logit for, a token or a label, and the position at which that is read."""

from collections.abc import Sequence

from exploded.basics.errors import Error, nearest
from exploded.graph.indexing import check_whole, index_in
from exploded.text.prompts import TextModel

LABELS_LISTED = 8


def answer_position(model: TextModel, ids: Sequence[int]) -> int:
    spec = model.spec  # An unpickled model is loaded only if its tokenizer is asked for.
    if spec.task == "masked_token" and model.tokenizer.mask in ids:
        return ids.index(model.tokenizer.mask)
    if spec.task == "text_label":
        said = (at for at, id in enumerate(ids) if id != spec.padding)
        return max(said, default=0) if spec.causal else 0
    if spec.causal and spec.task != "token_label":
        return len(ids) - 1
    typed = (at for at, id in enumerate(ids) if id not in model.tokenizer.special)
    return max(typed, default=len(ids) - 1)


def label_id(model: TextModel, label: int | str) -> int:
    labels = model.spec.labels
    if not isinstance(label, str):
        check_whole("A label's id", label, 0)
        return index_in(label, len(labels), "the labels")
    if label not in labels:
        more = " and more" if labels[LABELS_LISTED:] else ""
        raise Error(
            f"{model.name} has no label {label[:80]!r}.{nearest(label, labels)} Its labels are "
            f"{', '.join(repr(each[:40]) for each in labels[:LABELS_LISTED])}{more}."
        )
    return labels.index(label)
