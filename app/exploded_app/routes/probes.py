"""Questions about a model, which its weights or a short run of its own answer.

A route that works on the whole vocabulary is one step, so that it holds nothing while it waits.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from functools import partial
from threading import Lock
from typing import Annotated
from weakref import WeakSet

import numpy as np
from fastapi import Depends, Query, Response

from exploded import Model, Run
from exploded.analysis import experts, heads, vocabulary
from exploded.analysis.alignment import Alignment, alignment
from exploded.analysis.order import Order, order
from exploded.analysis.sampling import Sampling
from exploded.hosting import Sequences, step
from exploded.hosting.description import Activation, curve
from exploded_app.routes import (
    Count,
    LoadedModel,
    Store,
    Sublayer,
)
from exploded_app.routes.declaration import (
    Question,
    Stored,
    analysis,
    ask,
)
from exploded_app.routes.shown import Shown
from exploded_app.routes.tables import Format, either
from exploded_app.runs import recipes
from exploded_app.schemas import (
    Curve,
    HeadRoles,
    Promoted,
    Prompt,
    Recipe,
)

SAMPLE_TOKENS = 8  # That a model writes, to show its alignment.
NEIGHBOURS, PROMOTED = 10, 6
REACHES = [size * 2**power for power in range(18) for size in (4, 6)]

_probed: WeakSet[Model] = WeakSet()
_probing = Lock()


def _with_roles(store: Store, model: LoadedModel) -> Model:
    """The first question about a model's heads takes a run, which needs room like any other."""
    if model not in _probed:
        with _probing:
            if model not in _probed:
                ids = (0,) * (2 * heads.REPEAT + 2)
                size = model.run_bytes(Sequences(ids, ids if model.spec.encoder_blocks else ()))
                claim = store.budget.claim(size, "Finding the heads' roles", model, for_run=True)
                model.head_roles()
                store.budget.release(claim)
                _probed.add(model)
    return model


@analysis("/models/{id:path}/head-roles", Stored(lambda shown: [ask()]), csv=HeadRoles)
def read_head_roles(
    model: Annotated[Model, Depends(_with_roles)], format: Format = "json"
) -> HeadRoles | Response:
    """Blocks by heads: mean attention to each role's target, on a random sequence said twice."""
    roles = {role: scores.tolist() for role, scores in model.head_roles().items()}
    records = (
        {"attention": name, "head": head, **{role: own[n][head] for role, own in roles.items()}}
        for n, name in enumerate(model.graph.attentions)
        for head in range(model.spec.heads)
    )
    return either(format, "head-roles", HeadRoles(**roles), records)


def _if_it_has_a_source(shown: Shown) -> list[Question]:
    return [ask()] if shown.run.source_ids else []


@analysis("/models/{id:path}/alignment", Stored(_if_it_has_a_source))
def read_alignment(store: Store, id: str) -> Alignment:
    """The cross-attention heads that best follow the source, in the model's own example."""
    recipe = Recipe(model=id, prompt=(prompt := store.catalogue.find(id).preset.prompt))
    start, longer = store.generation(
        recipes.accept(store, recipe), SAMPLE_TOKENS, Sampling(0), None
    )
    [(_, run)] = deque(longer, maxlen=1) or [("", start)]
    return alignment(run, run.model.tokenizer.typed(prompt, run.source_ids or run.ids, False))


def _as_it_is_shown(shown: Shown) -> list[Question]:
    return [] if shown.run.model.spec.bare else [ask(positions=shown.positions)]


@analysis("/models/{id:path}/order", Stored(_as_it_is_shown), csv=Order)
def read_order(
    store: Store,
    id: str,
    model: LoadedModel,
    positions: Annotated[bool, Query(description="`false` takes the positions away.")] = True,
    format: Format = "json",
) -> Order | Response:
    """How far apart the streams of two prompts' last token are, where only their order differs."""

    def run(given: str | list[int]) -> Run:
        prompt = Prompt(prompt=given) if isinstance(given, str) else Prompt(ids=given)
        return recipes.run_of(store, id, prompt, positions=positions)

    found = order(model, positions, run)
    records = ({"block": n, "gap": gap} for n, gap in enumerate(found.gaps))
    return either(format, "order", found, records)


def _tokens(shown: Shown) -> Iterator[Question]:
    if not shown.run.model.spec.bare:
        yield from (
            ask(token=id, count=NEIGHBOURS) for id in (*shown.run.source_ids, *shown.run.ids)
        )


@analysis(
    "/models/{id:path}/neighbours/{token}", Stored(_tokens, cut=0), csv=list[vocabulary.Scored]
)
@step()
def read_neighbours(
    model: LoadedModel, token: int, count: Count = 10, format: Format = "json"
) -> list[vocabulary.Scored] | Response:
    """The tokens nearest to the one with this id in the embedding table, by cosine."""
    nearest = vocabulary.neighbours(model, token, count)
    return either(format, "neighbours", nearest, map(vars, nearest))


def _strongest_units(shown: Shown) -> Iterator[Question]:
    """Each token's, and the views' own."""
    model = shown.run.model
    is_direct = model.spec.predicts and not model.spec.head_activation
    for name in [f"{block.name}.mlp" for block in model.graph.stack()] if is_direct else []:
        if units := [unit for _, unit in shown.new((name, n) for n in _units(shown, name))]:
            found = vocabulary.promoted_by(model, name, units, PROMOTED)
            for (expert, unit), (raised, lowered) in zip(units, found, strict=True):
                asked = {"block": name, "unit": unit, "expert": expert, "count": PROMOTED}
                yield Question(asked, partial(Promoted, raised=raised, lowered=lowered))


def _units(shown: Shown, name: str) -> Iterator[tuple[int | None, int]]:
    """With their experts. In a mixture, only the tokens that views open on get theirs."""
    run, sizes = shown.run, np.abs(shown.run[f"{name}.post"])
    chosen = set(range(sizes.shape[-1])).intersection(view.unit for view in shown.views)
    strongest = sizes.argmax(axis=-1)
    if not experts.is_mixture(run.graph, name):
        yield from ((None, unit) for unit in [*strongest.tolist(), *chosen])
        return
    for token in shown.followed:
        for expert, own in zip(experts.chosen(run, name, token), strongest[token], strict=True):
            yield from ((int(expert), unit) for unit in [int(own), *chosen])


@analysis("/models/{id:path}/units/{block}/{unit}", Stored(_strongest_units, cut=1), csv=Promoted)
@step()
def read_promoted(
    model: LoadedModel,
    block: Sublayer,
    unit: int,
    count: Count = 10,
    expert: Annotated[int | None, Query(description="In a mixture, whose unit it is.")] = None,
    format: Format = "json",
) -> Promoted | Response:
    """The tokens whose logits an MLP unit raises and lowers most, directly.

    A score is for an activation of 1, less the vocabulary's mean, before the final norm's divisor.
    """
    raised, lowered = vocabulary.promoted(model, block, unit, count, expert)
    promoted = Promoted(raised=raised, lowered=lowered)
    records = ({"effect": effect, **vars(each)} for effect, tokens in promoted for each in tokens)
    return either(format, "unit", promoted, records)


def _reaches(shown: Shown) -> Iterator[Question]:
    """A ladder of scales, up to the largest input."""
    run = shown.run
    inputs = (run[f"{block.name}.mlp.pre"] for block in run.model.graph.blocks)
    farthest = max(np.abs(each[np.isfinite(each)]).max(initial=0) for each in inputs)
    for reach in REACHES[: bisect_left(REACHES, farthest) + 1]:
        yield ask(name=run.model.spec.activation, reach=reach)


@analysis("/activations/{name}", Stored(_reaches, at_least="reach"))
def read_activation(
    name: Activation, reach: Annotated[float, Query(gt=0, le=1e6, description="Either way.")] = 4
) -> Curve:
    """Points on an activation function, as the engine computes it."""
    x = np.linspace(-reach, reach, 201, dtype=np.float32)
    return Curve(x=x.tolist(), y=curve(name, x).tolist())
