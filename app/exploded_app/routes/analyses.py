"""Questions about a run, or about a model's weights.

A route that works on the whole vocabulary is one step, so that it holds nothing while it waits.
"""

from threading import Lock
from typing import Annotated, Literal
from weakref import WeakSet

import numpy as np
from fastapi import APIRouter, Depends, Query, Response

from exploded import Candidate, Model
from exploded.analysis import depth, heads, readings, vocabulary
from exploded.analysis.prediction import Histogram, Prediction, Ranked, Stage, chance, prediction
from exploded.analysis.sampling import Sampling, candidates
from exploded.basics.progress import step
from exploded.graph.ops.activation import curve
from exploded.graph.parts import Stack
from exploded.graph.spec import Activation
from exploded.text.prompts import Sequences
from exploded_app.routes import LoadedModel, Store, StoredRun, Sublayer
from exploded_app.routes.tables import Format, either, table
from exploded_app.schemas import Curve, HeadRoles, Promoted

router = APIRouter()

Position = Annotated[int, Query(description="A token of the prompt.")]
Count = Annotated[int, Query(ge=1, le=1000)]
Search = Annotated[str, Query(description="Text to find among the tokens.")]
Settings = Annotated[Sampling, Depends()]


@router.get("/runs/{id}/top", **table(list[Candidate]))
@step()
def read_top(
    run: StoredRun,
    sampling: Settings,
    position: Position = -1,
    count: Count = 12,
    format: Format = "json",
) -> list[Candidate] | Response:
    """The likeliest next tokens. Temperature, top-k and top-p act on the whole vocabulary."""
    top = list(run.top(count, position, **vars(sampling)))
    return either(format, "top", top, map(vars, top))


@router.get("/runs/{id}/prediction", **table(Prediction))
@step()
def read_prediction(
    run: StoredRun,
    sampling: Settings,
    position: Position = -1,
    count: Count = 12,
    search: Search = "",
    format: Format = "json",
) -> Prediction | Response:
    """The likeliest next tokens, the entropy, and the histogram of the whole vocabulary."""
    found = prediction(run, position, sampling, count, search)
    return either(format, "prediction", found, map(vars, found.matches if search else found.top))


@router.get("/runs/{id}/prediction/{piece}", **table(list[Ranked] | Histogram | dict[str, float]))
@step()
def read_prediction_piece(
    run: StoredRun,
    piece: Literal["matches", "histogram", "entropy"],
    sampling: Settings,
    position: Position = -1,
    count: Count = 12,
    search: Search = "",
    format: Format = "json",
) -> object:
    """One piece of the prediction. `entropy` comes with `kept`, the tokens that can be drawn."""
    found = prediction(run, position, sampling, count, search)
    if piece == "matches":
        return either(format, piece, found.matches, map(vars, found.matches))
    if piece == "entropy":
        spread = {"entropy": found.entropy, "kept": found.kept}
        return either(format, piece, spread, [spread])
    bins, columns = found.histogram, ("logit from", "logit to", "count", "kept", "probability")
    rows = zip(bins.edges, bins.edges[1:], bins.counts, bins.kept, bins.probabilities, strict=False)
    return either(format, piece, bins, (dict(zip(columns, row, strict=True)) for row in rows))


@router.get("/runs/{id}/chance/{token}", **table(list[Stage]))
@step()
def read_chance(
    run: StoredRun, token: int, sampling: Settings, position: Position = -1, format: Format = "json"
) -> list[Stage] | Response:
    """How the probability of the token with this id becomes its chance in the draw."""
    stages = chance(run, token, position, sampling)
    return either(format, "chance", stages, map(vars, stages))


@router.get("/runs/{id}/steps/{name}")
def read_steps(run: StoredRun, name: str) -> list[readings.Step]:
    """The steps from q·k to this attention pattern. `tensors/{name}/steps` has their numbers."""
    return readings.step_list(run, name)


@router.get("/runs/{id}/lens", **table(list[list[Candidate]]))
@step()
def read_lens(
    run: StoredRun,
    position: Position = -1,
    count: Annotated[int, Query(ge=1, le=100)] = 1,
    format: Format = "json",
) -> list[list[Candidate]] | Response:
    """For each block, the likeliest next tokens if the model had stopped there."""
    lens = [list(candidates(logits, run.model.tokenizer, count)) for logits in run.lens(position)]
    records = ({"block": n, **vars(each)} for n, top in enumerate(lens) for each in top)
    return either(format, "lens", lens, records)


@router.get("/runs/{id}/lens/table", **table(list[list[Candidate]]))
def read_lens_table(
    run: StoredRun,
    start: Annotated[int, Query(ge=0)] = 0,
    count: Annotated[int, Query(ge=1, le=64, description="Positions, at most.")] = 16,
    format: Format = "json",
) -> list[list[Candidate]] | Response:
    """Blocks by positions: the likeliest next token if the model had stopped there."""
    lens = depth.lens_table(run, range(start, max(start + 1, min(start + count, len(run.ids)))))
    records = (
        {"block": n, "position": at, "after": run.tokens[at].text, **vars(each)}
        for n, row in enumerate(lens)
        for at, each in enumerate(row, start)
    )
    return either(format, "lens-table", lens, records)


@router.get("/runs/{id}/lens/rank", **table(list[Ranked]))
@step()
def read_lens_rank(
    run: StoredRun, token: int, position: Position = -1, format: Format = "json"
) -> list[Ranked] | Response:
    """For each block, where the token with this id would stand if the model had stopped there."""
    ranks = depth.lens_rank(run, token, position)
    records = ({"block": n, **vars(each)} for n, each in enumerate(ranks))
    return either(format, "lens-rank", ranks, records)


@router.get("/runs/{id}/depth", **table(depth.Depth))
def read_depth(
    run: StoredRun, position: Position = -1, stack: Stack | None = None, format: Format = "json"
) -> depth.Depth | Response:
    """For each block, the length of a token's stream and of what each sub-layer adds."""
    lengths = depth.depth(run, position, stack)
    records = (
        {"block": n, **{name: own[n] for name, own in vars(lengths).items() if own}}
        for n in range(len(lengths.resid_pre))
    )
    return either(format, "depth", lengths, records)


_probed: WeakSet[Model] = WeakSet()
_probing = Lock()


def _with_roles(store: Store, model: LoadedModel) -> Model:
    """The first question about a model's heads takes a run, which needs room like any other."""
    if model not in _probed:
        with _probing:
            if model not in _probed:
                ids = (0,) * (2 * heads.REPEAT + 1)
                size = model.run_bytes(Sequences(ids, ids if model.spec.encoder_blocks else ()))
                claim = store.budget.claim(size, "Finding the heads' roles", model, for_run=True)
                model.head_roles()
                store.budget.release(claim)
                _probed.add(model)
    return model


@router.get("/models/{id:path}/head-roles", **table(HeadRoles))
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


@router.get("/models/{id:path}/neighbours/{token}", **table(list[vocabulary.Scored]))
@step()
def read_neighbours(
    model: LoadedModel, token: int, count: Count = 10, format: Format = "json"
) -> list[vocabulary.Scored] | Response:
    """The tokens nearest to the one with this id in the embedding table, by cosine."""
    nearest = vocabulary.neighbours(model, token, count)
    return either(format, "neighbours", nearest, map(vars, nearest))


@router.get("/models/{id:path}/units/{block}/{unit}", **table(Promoted))
@step()
def read_promoted(
    model: LoadedModel, block: Sublayer, unit: int, count: Count = 10, format: Format = "json"
) -> Promoted | Response:
    """The tokens whose logits an MLP unit raises and lowers most, directly.

    A score is for an activation of 1, less the vocabulary's mean, before the final norm's divisor.
    """
    raised, lowered = vocabulary.promoted(model, block, unit, count)
    promoted = Promoted(raised=raised, lowered=lowered)
    records = ({"effect": effect, **vars(each)} for effect, tokens in promoted for each in tokens)
    return either(format, "unit", promoted, records)


@router.get("/activations/{name}")
def read_activation(
    name: Activation, reach: Annotated[float, Query(gt=0, le=1e6, description="Either way.")] = 4
) -> Curve:
    """Points on an activation function, as the engine computes it."""
    x = np.linspace(-reach, reach, 201, dtype=np.float32)
    return Curve(x=x.tolist(), y=curve(name, x).tolist())
