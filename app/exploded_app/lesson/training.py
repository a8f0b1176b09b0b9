"""What a lesson stores of a training run: its curves, Play's steps, and one step in full."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from urllib.parse import urlencode

from exploded import Error
from exploded.hosting.training import FOLLOWED, Settings, SlowStep
from exploded_app.lesson.archive import Archive, Call
from exploded_app.lesson.links import Link
from exploded_app.models.training_ids import RUN, id_of, model_id, step_in
from exploded_app.routes import training as routes
from exploded_app.routes.training import TrainingCurve, TrainingRecipe
from exploded_app.runs.store import RunStore

# As in the page's `features/learn/training.ts` and `selection/learn/link.ts`.
MOST_FRAMES, MOST_OVERLAID, LONGER = 50, 3, (1000, 2000)
NO_HASH = "text-" + "0" * 24


@dataclass(frozen=True)
class Learning:
    """A view of Learn, or of a model that it can go back to."""

    store: RunStore
    link: Link
    recipes: list[TrainingRecipe]  # Its own is first.
    curve: TrainingCurve
    step: int

    @classmethod
    def of(cls, store: RunStore, link: Link) -> "Learning | None":
        get, opened = link.fields.get, step_in(link.fields.get("model", ""))
        if not opened and get("sheet") != "learn":
            return None
        name, step = opened or (get("training") or id_of(Settings()), link.whole("step") or 0)
        own = _recipe(store, link, name)
        if opened and own.task == "text" and id_of(own.settings()) != name:
            raise Error("The link's own_text is not the text that its model was trained on.")
        names = filter(None, get("overlaid", "").split(",")[-MOST_OVERLAID:])
        others = [_recipe(store, link, name) for name in names if name.startswith(own.task)]
        curve = routes.whole(routes.progress(store.catalogue.trainings, own))
        return cls(store, link, [own, *others], curve, min(step, _last(curve)))

    @property
    def opened(self) -> dict[str, str]:
        """The fields of what "Open this model" shows."""
        prompt = self.link.fields.get("letters", self.curve.plan.prompt)
        return {"model": model_id(self.curve.plan.id, self.step), "prompt": prompt}

    def links(self) -> list[str]:
        """The runs that its two buttons lead to. `slow/state.ts` follows the worst guess."""
        batch = self._update().sequence
        worst = max(range(len(batch.ids)), key=lambda at: (batch.counted[at], batch.losses[at]))
        followed = self.link.whole("position") if self.link.fields.get("slowly") else None
        slow = self.opened | {"prompt": batch.text, "against": "none", "plates": "gradient"}
        guesses = [at for at in range(len(batch.ids)) if at in (worst, followed)]
        sloped = (slow | {"position": f"{at}", "toward": f"{batch.targets[at]}"} for at in guesses)
        return [urlencode(fields) for fields in (self.opened, *sloped)]

    def record(self, archive: Archive) -> Iterator[None]:
        """Yields whenever the archive has grown."""
        plan, prompt = self.curve.plan, self.opened["prompt"]
        choices = routes.list_training_choices()
        archive.add([Call("list_training_choices", "trainings")], answer=choices)
        for recipe in self.recipes:
            curve = routes.whole(routes.progress(self.store.catalogue.trainings, recipe))
            call = Call("train", "trainings", recipe.model_dump(exclude_none=True))
            archive.add([call], answer=curve, event="curve")
            yield
        stride, last = plan.every * ceil(plan.steps / plan.every / MOST_FRAMES), _last(self.curve)
        for step in sorted({*range(0, last, stride), last, self.step}):
            calls = [Call("read_step", f"trainings/{plan.id}/steps/{step}", {"prompt": prompt})]
            try:
                archive.add(calls, answer=routes.read_step(self.store, plan.id, step, prompt))
            except Error as error:
                if step == self.step:
                    raise
                archive.add(calls, refusal=str(error))
            yield
        queries = [{}, *({"name": name} for name in self._update().gradient_norms)]
        if self.link.fields.get("weight") and self.link.fields.get("weight_cell"):
            fields = self.link.fields
            queries.append({"name": fields["weight"], "index": fields["weight_cell"]})
        for query in queries:
            call = Call("read_update", f"trainings/{plan.id}/steps/{self.step}/update", query)
            archive.add([call], answer=self._update(**query))
            yield

    def _update(self, name: str = FOLLOWED, index: str | None = None) -> SlowStep:
        return routes.read_update(self.store, self.curve.plan.id, self.step, name, index)


def _last(curve: TrainingCurve) -> int:
    """The last step whose loss is a number."""
    return len(curve.points) - 1 - bool(curve.failure)


def _recipe(store: RunStore, link: Link, name: str) -> TrainingRecipe:
    """A link spells a run as its id does, but may leave out a text's hash."""
    found = RUN.fullmatch(name) or RUN.fullmatch(name.replace("text", NO_HASH, 1))
    if found is None:
        raise Error(f"The link names no training run. Spell one as {id_of(Settings())}.")
    recipe = TrainingRecipe.model_validate(
        {
            "task": found["task"] or "text",
            **{size: int(found[size]) for size in ("blocks", "heads", "seed")},
            "learning_rate": float(found["rate"]),
            "text": None if found["task"] else link.fields.get("own_text", ""),
        }
    )
    usual = store.catalogue.trainings.accept(recipe.settings()).training.task.steps
    recipe.steps = link.whole("steps") if link.whole("steps") in LONGER else usual
    return recipe
