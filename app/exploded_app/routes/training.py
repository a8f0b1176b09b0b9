"""Training a small model, and looking at any of its steps."""

from collections.abc import Iterator
from math import log
from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Response
from pydantic import BaseModel, Field, StrictInt

from exploded.hosting import parse_index, step
from exploded.hosting import training as engine
from exploded.hosting.training import (
    Glimpse,
    Milestone,
    Settings,
    SlowStep,
    TaskName,
    TrainingPoint,
)
from exploded_app.models.training_ids import MOST_STEPS, MOST_TEXT
from exploded_app.models.trainings import Curve, Trainings
from exploded_app.routes import Store, events
from exploded_app.schemas import Posted

router = APIRouter()
Number = Annotated[int, Path(description="The step: how many updates the model has had.")]


class TrainingRecipe(Posted):
    task: TaskName = Settings.task
    blocks: StrictInt = Settings.blocks
    heads: StrictInt = Settings.heads
    learning_rate: float = Settings.learning_rate
    seed: StrictInt = Settings.seed
    steps: StrictInt | None = Field(default=None, description="By default, the task's.")
    text: str | None = Field(default=None, description="For the task `text`.")

    def settings(self) -> Settings:
        return Settings(**self.model_dump(exclude={"steps"}))


class TrainingTask(BaseModel):
    id: TaskName
    title: str
    steps: int = Field(description="By default.")


class TrainingChoices(BaseModel):
    tasks: list[TrainingTask]
    blocks: list[int]
    heads: list[int]
    least_learning_rate: float
    most_learning_rate: float
    most_seed: int
    most_steps: int
    least_text: int = Field(description="In letters, as is `most_text`.")
    most_text: int


class TrainingPlan(BaseModel):
    id: str = Field(description="Step N is the model `{id}-stepN`. It does not depend on `steps`.")
    steps: int = Field(description="The last step's number. The first is 0.")
    parameters: int
    letters: list[str] = Field(description="By token id.")
    context: int = Field(description="The most letters in a prompt.")
    guessing_loss: float = Field(description="Of a guess at random: ln of the number of letters.")
    prompt: str = Field(description="An example.")
    answer: str = Field(description="The letter that should follow the example.")
    every: int = Field(
        description="Steps between measurements, which are also the quickest to ask."
    )
    threshold: float = Field(description="The score that makes a milestone.")


class TrainingCurve(BaseModel):
    plan: TrainingPlan
    points: list[TrainingPoint] = Field(description="One for each step, from 0.")
    milestones: list[Milestone]
    failure: str | None = Field(description="Why it ended early: its loss became NaN.")


@router.get("/trainings")
def list_training_choices() -> TrainingChoices:
    """The tasks, and the limits on a training run's settings. No one's runs are listed."""
    tasks = engine.TASKS.items()
    return TrainingChoices(
        tasks=[TrainingTask(id=id, title=task.title, steps=task.steps) for id, task in tasks],
        blocks=list(engine.BLOCKS),
        heads=list(engine.HEADS),
        least_learning_rate=engine.LEAST_RATE,
        most_learning_rate=engine.MOST_RATE,
        most_seed=engine.MOST_SEED,
        most_steps=MOST_STEPS,
        least_text=engine.LEAST_TEXT,
        most_text=MOST_TEXT,
    )


@router.post(
    "/trainings",
    response_model=TrainingCurve,
    responses=events.described(
        TrainingPlan | TrainingPoint | Milestone,
        "The data of a `plan`, `step` or `milestone` event.",
    ),
)
def train(
    store: Store, recipe: TrainingRecipe, accept: Annotated[str, Header()] = "application/json"
) -> TrainingCurve | Response:
    """Train a small Llama from random weights. The same settings give the same run.

    With `Accept: text/event-stream`, a `plan` event comes first, then a `step` event for each step
    and any `milestone` that it reaches, and then a `curve` event has the same answer. Closing the
    connection stops it.
    """
    made = progress(store.catalogue.trainings, recipe)
    return events.stream(made) if "text/event-stream" in accept else whole(made)


def progress(trainings: Trainings, recipe: TrainingRecipe) -> Iterator[events.Event]:
    """It refuses before its first event."""
    curve = trainings.accept(recipe.settings())
    planned = plan(curve, curve.training.task.steps if recipe.steps is None else recipe.steps)
    points = trainings.points(curve, planned.steps)

    def made() -> Iterator[events.Event]:
        so_far = TrainingCurve(plan=planned, points=[], milestones=[], failure=None)
        yield "plan", planned
        for point in points:
            new = engine.reached(point, so_far.milestones)
            so_far.points.append(point)
            so_far.milestones += new
            yield "step", point
            yield from (("milestone", each) for each in new)
            if point.loss is None:
                so_far.failure = str(engine.Diverged(curve.training, point.number))
        yield "curve", so_far

    return made()


def whole(made: Iterator[events.Event]) -> TrainingCurve:
    *_, (_, curve) = made
    assert isinstance(curve, TrainingCurve)
    return curve


def plan(curve: Curve, steps: int) -> TrainingPlan:
    task = curve.training.task
    return TrainingPlan(
        id=curve.id,
        steps=steps,
        parameters=curve.training.learner.blueprint.parameters,
        letters=list(task.tokenizer.alphabet),
        context=task.length,
        guessing_loss=log(len(task.tokenizer.alphabet)),
        prompt=task.prompt,
        answer=task.answer,
        every=engine.EVERY,
        threshold=engine.THRESHOLD,
    )


@router.get("/trainings/{id}/steps/{number}")
def read_step(
    store: Store,
    id: str,
    number: Number,
    prompt: Annotated[str | None, Query(description="By default, the task's example.")] = None,
) -> Glimpse:
    """Every head's pattern on a prompt, and each letter's chance to come next, at one step."""
    trainings = store.catalogue.trainings
    curve = trainings.find(id)
    ids = curve.training.encode(prompt)
    found = trainings.step(curve, number)
    with step():
        return engine.glimpse(found, ids)


@router.get("/trainings/{id}/steps/{number}/update")
def read_update(
    store: Store,
    id: str,
    number: Number,
    name: Annotated[str, Query(description="A weight's.")] = engine.FOLLOWED,
    index: Annotated[
        str | None, Query(description="A cell, as in `3,7`. By default, the steepest.")
    ] = None,
    sequence: Annotated[int, Query(description="Which of the batch's to give.")] = 0,
) -> SlowStep:
    """How the next step follows from this one: the batch, its loss, and one cell's update."""
    trainings = store.catalogue.trainings
    curve = trainings.find(id)
    followed = engine.Followed.of(curve.training, name, parse_index(index or ""), sequence)
    found = trainings.step(curve, number)
    with trainings.turn(curve):
        return engine.slowly(found, followed)
