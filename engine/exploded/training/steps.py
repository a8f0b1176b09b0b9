"""A training run, step by step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import isfinite, prod
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.heads import head_roles
from exploded.analysis.sampling import Sampling
from exploded.basics.errors import Error
from exploded.devices import Device, choose_device, heap
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import check_whole
from exploded.public import Model
from exploded.training import folder
from exploded.training.adamw import Change, State, Vector, adamw
from exploded.training.learner import Learner
from exploded.training.passes import Passes, losses
from exploded.training.settings import MOST_STEPS, Settings, check_up_to
from exploded.training.tasks import TASKS, Examples, Task, TaskName, Text

WEIGHTS, BATCHES = 1, 2  # With the seed, they name the dice.


class Training:
    def __init__(self, settings: Settings, device: Device) -> None:
        """`device` is where each step's model runs."""
        self.settings, self.device = settings, device
        self.task: Task = TASKS[settings.task]() if settings.text is None else Text(settings.text)
        self.learner = Learner(settings, self.task)

    @cached_property
    def passes(self) -> Passes:
        heap.expect(self.working_bytes)
        return Passes(self.learner)

    @cached_property
    def working_bytes(self) -> int:
        """A step holds each part's values and its gradient, and a few copies of the largest."""
        graph, task = self.learner.blueprint.graph, self.task
        sizes = [prod(graph.shape(name, task.length)) for name in graph.parts]
        return 4 * task.sequences * (2 * sum(sizes) + 4 * max(sizes))

    def first(self) -> Step:
        dice = np.random.default_rng([WEIGHTS, self.settings.seed])
        return Step(self, State.first(self.learner.drawn(dice)))

    def encode(self, prompt: str | None) -> list[int]:
        """A prompt that fits the context. By default, the task's example."""
        ids = self.task.tokenizer.split(self.task.prompt if prompt is None else prompt)
        if not 0 < len(ids) <= self.task.length:
            raise Error(
                f"The prompt has {len(ids):,} letters. Give from 1 to {self.task.length}, which is "
                "the length that this model is trained on."
            )
        return ids

    def name(self, number: int) -> str:
        return f"{self.task.title}, step {number}"


class Step:
    """The model after `number` updates, and how it does on the batch that makes the next."""

    def __init__(self, training: Training, state: State) -> None:
        self.training, self.state, self.number = training, state, state.number
        # 3.11's `cached_property` would hold one lock for all steps, while one waits its turn.
        self._opened: Model | None = None
        self._worked: tuple[float, Vector] | None = None

    def __repr__(self) -> str:
        return f"<{self.training.name(self.number)}: loss {self.loss:.3f}>"

    @property
    def model(self) -> Model:
        self._opened = self._opened or self._model(self.training.device)
        return self._opened

    @property
    def batch(self) -> Examples:
        dice = np.random.default_rng([BATCHES, self.training.settings.seed, self.number])
        return self.training.task.batch(dice)

    @property
    def loss(self) -> float:
        """The mean over the batch's counted tokens, in nats."""
        return self._learned()[0]

    @property
    def gradient(self) -> Mapping[str, NDArray[np.float32]]:
        """Of that loss, by weight."""
        return self.training.learner.named(self._learned()[1])

    @property
    def held_out_loss(self) -> float:
        examples = self.training.task.held_out()
        return float(self.losses(examples)[examples.counted].mean())

    def losses(self, examples: Examples) -> NDArray[np.float64]:
        """Of the guess at each token, whether it counts or not."""
        with self.training.passes.device.computing():
            return losses(self._read(examples.ids), examples)

    def head_roles(self) -> Mapping[str, NDArray[np.float32]]:
        """The model's own, measured where it trains."""
        device = self.training.passes.device
        with device.computing():
            return head_roles(self._model(device))

    def sample(
        self, prompt: str | None = None, letters: int = 100, temperature: float = 0.8
    ) -> str:
        """What the model writes after a prompt. It reads the last letters that fit its context."""
        if not isinstance(prompt, str | None):
            raise Error(f"The prompt is {prompt!r:.60}. Give a text, or leave it out.")
        check_whole("The number of letters", letters, 0)
        task, sampling = self.training.task, Sampling(temperature)
        ids = self.training.encode(prompt and prompt[-task.length :])
        for _ in range(letters):
            with self.training.passes.device.computing():
                logits = self._read(np.array([ids[-task.length :]]))("logits", {})[-1]
            ids.append(sampling.draw(logits, self.training.settings.seed, len(ids)))
        return task.tokenizer.decode(ids[len(ids) - letters :])

    def save(self, path: str | PathLike[str]) -> Path:
        """Write a folder that `exploded.load` and transformers both open."""
        return folder.save(self.training.learner, self.state.weights, path)

    @property
    def is_worked(self) -> bool:
        """Whether its passes have been made."""
        return self._worked is not None

    def change(self) -> Change:
        gradient, rate = self._learned()[1], self.training.settings.learning_rate
        with np.errstate(all="ignore"):
            return adamw(self.state, gradient, rate)

    def next(self) -> Step:
        if not isfinite(self.loss):
            raise Diverged(self.training, self.number)
        return Step(self.training, self.change().state)

    def _learned(self) -> tuple[float, Vector]:
        self._worked = self._worked or self._learn()
        return self._worked

    def _learn(self) -> tuple[float, Vector]:
        passes = self.training.passes
        with passes.device.computing():
            loss, gradient = passes.learn(self.state.weights, self.batch)
        gradient.flags.writeable = False
        return loss, gradient

    def _read(self, ids: NDArray[np.intp]) -> Reader:
        return self.training.passes.forward(self.state.weights, ids)

    def _model(self, device: Device) -> Model:
        name = self.training.name(self.number)
        return self.training.learner.model(name, self.state.weights, device)


class Diverged(Error):
    def __init__(self, training: Training, number: int) -> None:
        super().__init__(
            f"The loss became NaN at step {number}: the model's numbers outgrew float32, so there "
            f"are no later steps. Lower the learning rate from {training.settings.learning_rate:g}."
        )


def train(
    task: TaskName = "repeat",
    *,
    text: str | None = None,
    blocks: int = Settings.blocks,
    heads: int = Settings.heads,
    learning_rate: float = Settings.learning_rate,
    seed: int = Settings.seed,
    steps: int | None = None,
    device: str | Device = "cpu",
) -> Iterator[Step]:
    """Train a small Llama from random weights, and yield step 0 and each one up to `steps`.

    The task is `repeat`, `sort`, or `text` with a `text`. Each step's model runs on `device`.
    """
    settings = Settings(task, blocks, heads, learning_rate, seed, text)
    training = Training(settings, choose_device(device))
    last = training.task.steps if steps is None else steps
    check_up_to("The number of steps", last, MOST_STEPS)
    return _onward(training.first(), last)


def _onward(step: Step, last: int) -> Iterator[Step]:
    yield step
    while step.number < last:
        yield (step := step.next())
