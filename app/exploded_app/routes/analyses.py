"""Questions about a run, or about a model's weights."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Query

from exploded import Candidate
from exploded.analysis import depth, vocabulary
from exploded.analysis.prediction import Prediction, Ranked, prediction
from exploded.analysis.sampling import Sampling, candidates
from exploded.graph import Stack
from exploded.ops.activation import curve
from exploded.spec import Activation
from exploded_app.routes import LoadedModel, StoredRun, Sublayer
from exploded_app.schemas import Curve, HeadRoles, Promoted

router = APIRouter()

Position = Annotated[int, Query(description="A token of the prompt.")]
Count = Annotated[int, Query(ge=1, le=1000)]
Settings = Annotated[Sampling, Depends()]


@router.get("/runs/{id}/top")
def read_top(
    run: StoredRun, sampling: Settings, position: Position = -1, count: Count = 12
) -> list[Candidate]:
    """The likeliest next tokens. Temperature, top-k and top-p act on the whole vocabulary."""
    return list(run.top(count, position, **vars(sampling)))


@router.get("/runs/{id}/prediction")
def read_prediction(
    run: StoredRun,
    sampling: Settings,
    position: Position = -1,
    count: Count = 12,
    search: Annotated[str, Query(description="Text to find among the tokens.")] = "",
) -> Prediction:
    """The likeliest next tokens, the entropy, and the histogram of the whole vocabulary."""
    return prediction(run, position, sampling, count, search)


@router.get("/runs/{id}/lens")
def read_lens(
    run: StoredRun, position: Position = -1, count: Annotated[int, Query(ge=1, le=100)] = 1
) -> list[list[Candidate]]:
    """For each block, the likeliest next tokens if the model had stopped there."""
    return [list(candidates(logits, run.model.tokenizer, count)) for logits in run.lens(position)]


@router.get("/runs/{id}/lens/table")
def read_lens_table(
    run: StoredRun,
    start: Annotated[int, Query(ge=0)] = 0,
    count: Annotated[int, Query(ge=1, le=64, description="Positions, at most.")] = 16,
) -> list[list[Candidate]]:
    """Blocks by positions: the likeliest next token if the model had stopped there."""
    return depth.lens_table(run, range(start, max(start + 1, min(start + count, len(run.ids)))))


@router.get("/runs/{id}/lens/rank")
def read_lens_rank(run: StoredRun, token: int, position: Position = -1) -> list[Ranked]:
    """For each block, where the token with this id would stand if the model had stopped there."""
    return depth.lens_rank(run, token, position)


@router.get("/runs/{id}/depth")
def read_depth(run: StoredRun, position: Position = -1, stack: Stack | None = None) -> depth.Depth:
    """For each block, the length of a token's stream and of what each sub-layer adds."""
    return depth.depth(run, position, stack)


@router.get("/models/{id:path}/head-roles")
def read_head_roles(model: LoadedModel) -> HeadRoles:
    """Blocks by heads: mean attention to each role's target, on a random sequence said twice."""
    return HeadRoles(**{role: scores.tolist() for role, scores in model.head_roles().items()})


@router.get("/models/{id:path}/neighbours/{token}")
def read_neighbours(model: LoadedModel, token: int, count: Count = 10) -> list[vocabulary.Scored]:
    """The tokens nearest to the one with this id in the embedding table, by cosine."""
    return vocabulary.neighbours(model, token, count)


@router.get("/models/{id:path}/units/{block}/{unit}")
def read_promoted(model: LoadedModel, block: Sublayer, unit: int, count: Count = 10) -> Promoted:
    """The tokens whose logits an MLP unit raises and lowers most, directly.

    A score is for an activation of 1, less the vocabulary's mean, before the final norm's divisor.
    """
    raised, lowered = vocabulary.promoted(model, block, unit, count)
    return Promoted(raised=raised, lowered=lowered)


@router.get("/activations/{name}")
def read_activation(
    name: Activation, reach: Annotated[float, Query(gt=0, le=1e6, description="Either way.")] = 4
) -> Curve:
    """Points on an activation function, as the engine computes it."""
    x = np.linspace(-reach, reach, 201, dtype=np.float32)
    return Curve(x=x.tolist(), y=curve(name, x).tolist())
