"""Intermediates and weights, and the arrays that follow from them."""

from collections.abc import Iterator
from functools import partial
from math import ceil

from fastapi import Response

from exploded.analysis import heads, readings, reduction
from exploded.hosting import intermediate, step
from exploded_app.routes import LoadedModel, StoredRun, Sublayer, rounding, slices
from exploded_app.routes.declaration import Question, Stored, ask, router, tensor
from exploded_app.routes.shown import Shown
from exploded_app.routes.slices import Labelled, by_key
from exploded_app.routes.tables import texts_in, texts_of

ALL_WEIGHTS = 2**18  # A lesson holds all of a model with no more parameters than this.
TABLE_ROWS = 128  # Of the position table, as the page samples it.
OTHER_TOKENS = "A lesson this large has these for the last token and each view's own. Another token"


def _intermediates(shown: Shown) -> Iterator[Question]:
    for name, bits in rounding.bits_of(shown.run.model, shown.run.given).items():
        yield Question({"name": name}, bits=bits)


@tensor("/runs/{id}/tensors/{name}", Stored(_intermediates))
def read_tensor(run: StoredRun, name: str) -> Labelled:
    """An intermediate, or a slice of it. `blocks.*.NAME` stacks every block's."""
    return Labelled(intermediate(run, name), texts_in(run, name))


def _readings(shown: Shown) -> Iterator[Question]:
    run = shown.run
    bits = None if rounding.is_small(run.model, run.given) else rounding.FINE
    for name in (f"{attention}.pattern" for attention in run.model.graph.attentions):
        last = len(run.tokens_of(name)) - 1
        tokens = sorted({last, *(min(position, last) for position in shown.followed)})
        only = None if shown.roomy else ("token", tokens)
        yield Question({"name": name, "reading": "mean"}, bits=bits)
        for reading in "steps", "carried":
            yield Question({"name": name, "reading": reading}, None, bits, only, OTHER_TOKENS)
    yield from (ask(name=edit.name, reading="edited") for edit in run.edits)


@tensor("/runs/{id}/tensors/{name}/{reading}", Stored(_readings))
def read_reading(run: StoredRun, name: str, reading: readings.Reading) -> Labelled:
    """An array that follows from an intermediate.

    Of an attention pattern: `steps` from q·k, its `mean` over the heads, or each weight times the
    length that is `carried`. Of any intermediate: 1 where it is `edited`.
    """
    array = readings.READINGS[reading](run, name)
    steps = readings.step_list(run, name) if "step" in array.axes else []
    return Labelled(array, {**texts_in(run, name), "step": lambda at: steps[at].name})


@router.post("/runs/{id}/tensors", **slices.BATCH)
def read_tensors(run: StoredRun, wanted: slices.Batch) -> Response:
    """Many slices in one answer, as `.npy` files one after another: `numpy.load` each in turn."""
    return slices.answer_all(partial(read_tensor, run), wanted)


def _attentions(shown: Shown) -> Iterator[Question]:
    return (ask(block=name) for name in shown.run.model.graph.attentions)


@tensor("/runs/{id}/carried/{block}", Stored(_attentions))
def read_carried(run: StoredRun, block: Sublayer) -> Labelled:
    """Heads by keys: the length of what a head would write if it looked at that token alone."""
    with step():
        lengths = heads.carried(run, block)
    return by_key(run, block, "carried", lengths)


def _weights(shown: Shown) -> Iterator[Question]:
    """The matrices stay behind: the panels draw gains, and what stands for positions."""
    run, model, graph = shown.run, shown.run.model, shown.run.model.graph
    is_small = model.parameters <= ALL_WEIGHTS
    for part in graph.parts.values():
        if is_small or part.op.kind in ("gain", "relative_bias") or part.role == "token_type":
            yield from (ask(name=name) for name in graph.weights_of(part))
    yield from (ask(name=name) for name in graph.constants if name.endswith(".buckets"))
    if model.spec.positions == "learned" and not is_small:
        rows = list(range(0, model.spec.context, ceil(model.spec.context / TABLE_ROWS)))
        axis = graph.axes[name := "pos_embed.weight"][0]
        yield Question({"name": name}, bits=rounding.FINE, only=(axis, rows))
    if model.spec.embedding_scale != 1 and not is_small:
        ids = sorted({*run.source_ids, *run.ids})
        yield Question({"name": "embed.weight"}, only=("vocabulary", ids))


@tensor("/models/{id:path}/weights/{name}", Stored(_weights))
def read_weight(model: LoadedModel, name: str) -> Labelled:
    """A weight, or a slice of it. Its output axes come first."""
    return Labelled(reduction.weight(model, name), texts_of(model))
