"""Training runs by id: their curves, and snapshots from which any step is soon computed."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import TypeVar
from weakref import WeakValueDictionary

from exploded import Model, Step
from exploded.hosting import Device, Preset, step
from exploded.hosting.training import EVERY, Settings, State, Training, TrainingPoint, point
from exploded_app.models.entry import Entry
from exploded_app.models.training_ids import Texts, check_step, id_of, model_id
from exploded_app.sharing.budget import Budget

KEPT_SHARE, MOST_KEPT_BYTES = 0.125, 2**29  # Of the budget, for snapshots.
MOST_CURVES, MOST_MODELS = 128, 64
CURVE_BYTES = 2**20  # A run's graph, its text and the longest curve.
MODEL_BYTES = 2**16  # Beside its weights.
WHAT = "Training"

Kept = TypeVar("Kept")


@dataclass(eq=False)
class Curve:
    """A run, with the steps that have been measured."""

    id: str
    training: Training
    points: dict[int, TrainingPoint] = field(default_factory=dict)


class Trainings:
    def __init__(self, device: Device, budget: Budget) -> None:
        self.device, self.budget, self.texts = device, budget, Texts()
        self.kept_bytes = min(MOST_KEPT_BYTES, int(KEPT_SHARE * budget.total))
        # In each, the latest used is last.
        self._curves: OrderedDict[str, Curve] = OrderedDict()
        self._snapshots: OrderedDict[tuple[str, int], State] = OrderedDict()
        self._models: OrderedDict[str, Model] = OrderedDict()
        self._alive: WeakValueDictionary[str, Model] = WeakValueDictionary()  # A run keeps its own.
        self._snapshot_bytes, self._lock = 0, Lock()
        budget.evictors.insert(0, self._evict)

    def accept(self, settings: Settings) -> Curve:
        """From now on its id is known, even if it has a text."""
        with step():
            if settings.text is not None:
                self.texts.check(settings.text)
            training = Training(settings, self.device)
        if settings.text is not None:
            self.texts.remember(settings.text)
        id = id_of(settings)
        with self._lock:
            curve = self._curves.setdefault(id, Curve(id, training))
            _used(self._curves, id, MOST_CURVES)
        self.budget.count(curve, CURVE_BYTES)
        return curve

    def find(self, id: str) -> Curve:
        settings = self.texts.settings(id)
        with self._lock:
            curve = self._curves.get(id)
        return curve or self.accept(settings)

    def points(self, curve: Curve, last: int) -> Iterator[TrainingPoint]:
        """Those that are known come at once. It ends early, with a loss that is not a number."""
        check_step(last)
        self.budget.check(curve.training.working_bytes, WHAT)
        return self._points(curve, last)

    def _points(self, curve: Curve, last: int) -> Iterator[TrainingPoint]:
        current = None
        for number in range(last + 1):
            if number not in curve.points:
                current = self._reach(curve, number, current)
                with self.turn(curve):
                    curve.points[number] = point(current)
            yield curve.points[number]
            if curve.points[number].loss is None:
                return

    @contextmanager
    def turn(self, curve: Curve) -> Iterator[None]:
        """With room for a step's passes, which a run that waits for its turn has no need of."""
        with step():
            room = self.budget.claim(curve.training.working_bytes, WHAT)
            try:
                yield
            finally:
                self.budget.release(room)

    def step(self, curve: Curve, number: int) -> Step:
        check_step(number)
        found = self._reach(curve, number)
        self._keep(curve, found.state)
        return found

    def entry(self, run: str, number: int) -> Entry:
        """It is in no list, and nothing is computed until its model is wanted."""
        check_step(number)
        curve = self.find(run)
        training = curve.training
        name, prompt = training.name(number), training.task.prompt
        preset = Preset(model_id(curve.id, number), name, "Llama", prompt=prompt, chat=False)
        return Entry(preset, "", described=training.learner.blueprint, is_step=True)

    def model(self, run: str, number: int) -> Model:
        id = model_id(run, number)
        model = self._alive.get(id) or self.step(self.find(run), number).model
        with self._lock:
            model = self._models[id] = self._alive.setdefault(id, model)
            _used(self._models, id, MOST_MODELS)
        self.budget.count(model, 4 * model.parameters + MODEL_BYTES)
        return model

    def _reach(self, curve: Curve, number: int, current: Step | None = None) -> Step:
        """From `current` or a later snapshot, which another request may make meanwhile."""
        while current is None or current.number < number:
            after = current.number if current else -1
            with self._lock:
                keys = ((curve.id, n) for n in range(number, after, -1))
                if key := next((key for key in keys if key in self._snapshots), None):
                    self._snapshots.move_to_end(key)
                    current = Step(curve.training, self._snapshots[key])
                    continue
            current = self._after(curve, current)
        return current

    def _after(self, curve: Curve, earlier: Step | None) -> Step:
        if earlier and earlier.is_worked:  # Only the update is left, which needs no turn.
            made = earlier.next()
        else:
            with self.turn(curve):
                made = earlier.next() if earlier else curve.training.first()
        if not made.number % EVERY:
            self._keep(curve, made.state)
        return made

    def _keep(self, curve: Curve, state: State) -> None:
        """A snapshot is never worth pushing out a run or a model for."""
        with self._lock:
            if (key := (curve.id, state.number)) not in self._snapshots:
                self._snapshots[key] = state
                self.budget.count(state, state.nbytes)
                self._snapshot_bytes += state.nbytes
            while self._snapshots and (
                self._snapshot_bytes > self.kept_bytes or self.budget.used > self.budget.total
            ):
                self._drop_snapshot()

    def _drop_snapshot(self) -> None:
        state = self._snapshots.popitem(last=False)[1]
        self._snapshot_bytes -= state.nbytes
        self.budget.release(state)

    def _evict(self) -> bool:
        with self._lock:
            if self._snapshots:
                self._drop_snapshot()
            elif shelf := self._models or self._curves:
                shelf.popitem(last=False)
            else:
                return False
        return True


def _used(shelf: OrderedDict[str, Kept], id: str, most: int) -> None:
    shelf.move_to_end(id)
    if len(shelf) > most:
        shelf.popitem(last=False)
