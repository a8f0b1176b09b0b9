"""What is measured of a step, for a curve or for a closer look."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Literal

import numpy as np

from exploded.basics.errors import Error, UnknownName
from exploded.basics.hints import hint
from exploded.graph.indexing import Item, index_in
from exploded.training.adamw import BETAS, EPSILON, WEIGHT_DECAY
from exploded.training.steps import Step, Training

EVERY = 10  # Steps between measurements,
SAMPLE_EVERY = 50  # and between samples of a text.
THRESHOLD = 0.4  # The score at which a head is said to have taken up a role.
FOLLOWED = "logits.weight"  # By default, in a step's working.


@dataclass(frozen=True)
class TrainingPoint:
    """One step of a curve. A loss that is not a number is null, in JSON."""

    number: int
    loss: float | None
    held_out_loss: float | None = None  # These three are measured at intervals.
    previous: list[list[float]] | None = None  # Blocks by heads, as in a model's head roles.
    induction: list[list[float]] | None = None
    sample: str | None = None  # What it writes after the task's prompt, if that is a text.


@dataclass(frozen=True)
class Milestone:
    """The first measured step at which a head's score passes the threshold."""

    step: int
    role: Literal["previous", "induction"]
    block: int
    head: int
    score: float


def point(step: Step) -> TrainingPoint:
    if not isfinite(step.loss):
        return TrainingPoint(step.number, None)
    if step.number % EVERY:
        return TrainingPoint(step.number, step.loss)
    writes = step.training.settings.text and not step.number % SAMPLE_EVERY
    roles = step.head_roles()
    scores = roles["previous"].tolist(), roles["induction"].tolist()
    sample = step.sample() if writes else None
    return TrainingPoint(step.number, step.loss, step.held_out_loss, *scores, sample)


def reached(point: TrainingPoint, earlier: list[Milestone]) -> list[Milestone]:
    """The milestones that are new at this point."""
    known = {(each.role, each.block, each.head) for each in earlier}
    return [
        Milestone(point.number, role, block, head, score)
        for role in ("previous", "induction")
        for block, scores in enumerate(getattr(point, role) or [])
        for head, score in enumerate(scores)
        if score > THRESHOLD and (role, block, head) not in known
    ]


@dataclass(frozen=True)
class Glimpse:
    """A step's model on a prompt."""

    ids: list[int]
    patterns: list[list[list[list[float]]]]  # Block, head, the token that looks, the one looked at.
    chances: list[float]  # Of each letter, after the last token.


def glimpse(step: Step, ids: Sequence[int]) -> Glimpse:
    run = step.model.run(ids)
    patterns, chances = run["blocks.*.attn.pattern"], run["probs", -1]
    if not np.isfinite(chances).all():
        raise Error(f"At step {step.number} the model's numbers are NaN. Choose an earlier step.")
    return Glimpse(list(run.ids), patterns.tolist(), chances.tolist())


@dataclass(frozen=True)
class BatchSequence:
    """At each token: the letter that should follow, whether that guess counts, and its loss."""

    text: str
    ids: list[int]
    targets: list[int]
    counted: list[bool]
    losses: list[float]
    answers: str  # The targets, as text.


@dataclass(frozen=True)
class CellUpdate:
    """One cell of a weight, through AdamW. `new_value` is `value` + `decay` + `update`."""

    name: str
    index: list[int]
    value: float
    gradient: float  # Of the whole batch's loss.
    first_moment_before: float
    second_moment_before: float
    first_moment: float  # beta1 × before + (1 − beta1) × gradient
    second_moment: float  # beta2 × before + (1 − beta2) × gradient²
    corrected_first: float  # first_moment / (1 − beta1^(step + 1))
    corrected_second: float
    decay: float  # −learning_rate × weight_decay × value
    update: float  # −learning_rate × corrected_first / (sqrt(corrected_second) + epsilon)
    new_value: float


@dataclass(frozen=True)
class SlowStep:
    """The working of the update that makes the next step's model from this one's."""

    number: int
    loss: float
    loss_after: float | None  # On the same batch, with the new weights, if it is a number.
    sequences: int  # In the batch,
    counted: int  # and its tokens that count.
    sequence: BatchSequence
    cell: CellUpdate
    gradient_norms: dict[str, float]  # The length of each weight's gradient.
    learning_rate: float
    beta1: float
    beta2: float
    epsilon: float
    weight_decay: float


@dataclass(frozen=True)
class Followed:
    """What a step's working follows: a weight's cell, and a sequence of the batch."""

    name: str
    cell: tuple[int, ...] | None  # If left out, the one whose gradient is largest.
    sequence: int

    @classmethod
    def of(
        cls, training: Training, name: str = FOLLOWED, index: Sequence[Item] = (), sequence: int = 0
    ) -> "Followed":
        places = training.learner.places
        if name not in places:
            raise UnknownName(f"This model has no weight {name[:200]!r}.{hint(name, places)}")
        shape, wholes = places[name][1], [at for at in index if isinstance(at, int)]
        if index and not len(index) == len(wholes) == len(shape):
            raise Error(f"{name} has shape {shape}. Give a whole number for each of its axes.")
        cell = tuple(index_in(at, size, name) for at, size in zip(wholes, shape, strict=False))
        return cls(name, cell or None, index_in(sequence, training.task.sequences, "the batch"))


def slowly(step: Step, followed: Followed) -> SlowStep:
    training, batch, row = step.training, step.batch, followed.sequence
    ids = batch.ids[row].tolist()
    targets, counted, losses = (
        each[row].tolist() for each in (batch.targets, batch.counted, step.losses(batch))
    )
    decode = training.task.tokenizer.decode
    after = float(step.next().losses(batch)[batch.counted].mean())
    return SlowStep(
        step.number,
        step.loss,
        after if isfinite(after) else None,
        len(batch.ids),
        int(batch.counted.sum()),
        BatchSequence(decode(ids), ids, targets, counted, losses, decode(targets)),
        _cell(step, followed.name, followed.cell),
        {name: float(np.linalg.norm(each.astype(float))) for name, each in step.gradient.items()},
        training.settings.learning_rate,
        *BETAS,
        EPSILON,
        WEIGHT_DECAY,
    )


def _cell(step: Step, name: str, cell: tuple[int, ...] | None) -> CellUpdate:
    gradient = step.gradient[name]
    cell = cell or tuple(map(int, np.unravel_index(np.abs(gradient).argmax(), gradient.shape)))
    before, change = step.state, step.change()
    after = change.state
    vectors = (
        *(before.first_moment, before.second_moment, after.first_moment, after.second_moment),
        *(change.corrected_first, change.corrected_second, change.decay, change.update),
        after.weights,
    )
    value, *working = (
        float(step.training.learner.named(each)[name][cell]) for each in (before.weights, *vectors)
    )
    return CellUpdate(name, list(cell), value, float(gradient[cell]), *working)
