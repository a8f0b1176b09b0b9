"""From a lesson's views to its file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from urllib.parse import parse_qsl, urlencode

from pydantic import TypeAdapter, ValidationError

from exploded import Error, Run
from exploded.design import Design
from exploded.output.wording import in_units
from exploded.pace import Progress
from exploded_app.lesson import page, rounding, run_answers, side_runs
from exploded_app.lesson.archive import Archive
from exploded_app.lesson.links import Link
from exploded_app.lesson.model_answers import ModelAnswers
from exploded_app.lesson.views import Lesson, View
from exploded_app.models.catalogue import Catalogue, Entry
from exploded_app.models.descriptions import description, health_of
from exploded_app.runs import recipes
from exploded_app.runs.handover import hand_over
from exploded_app.runs.store import RunStore
from exploded_app.schemas import ModelDescription, Models, Recipe

MOST_BYTES = 200 * 10**6


@dataclass
class Planned:
    recipe: Recipe
    view: int  # The first that shows it.
    tokens: int
    bytes: int
    links: list[Link] = field(default_factory=list)
    edited: list[Recipe] = field(default_factory=list)  # Those whose baseline it is.


class Export:
    """Making one checks every view and the size. No model runs until `html`."""

    def __init__(self, store: RunStore, lesson: Lesson) -> None:
        self.store, self.lesson = store, lesson.model_copy(deep=True)
        self.described: dict[str, ModelDescription] = {}
        self.planned: dict[str, Planned] = {}
        for number, view in enumerate(self.lesson.views):
            with self._about(number):
                self._plan(number, view)
        self.bytes = page.ABOUT_BYTES + sum(each.bytes for each in self.planned.values())
        self._check_size(self.bytes)

    def html(self, advance: Progress = lambda done, total: None) -> bytes:
        archive = Archive()
        total = sum(each.tokens for each in self.planned.values())
        steps = chain.from_iterable(self._record(archive, each) for each in self.described.values())
        for done, _ in enumerate(steps, 1):
            self._check_size(archive.bytes)  # The estimate leaves out what each view adds.
            advance(done, total)
        listed = [model for id, model in self.described.items() if not _is_design(id)]
        first = Link.of(self.lesson.views[0].link).fields["model"]
        archive.answer("models", {}, Models(default=first, can_add=False, models=[*listed]))
        health = health_of(self.store.catalogue.device)
        archive.answer("health", {}, health.model_copy(update={"device_reason": None}))
        return page.render(self.lesson, archive)

    def _record(self, archive: Archive, model: ModelDescription) -> Iterator[None]:
        """One model after another, in case memory has room for only one. Yields for each token."""
        store, answers = self.store, ModelAnswers(archive, model.id)
        archive.answer(f"models/{model.id}", {}, model)
        answers.curves(model.spec.activation, 0)
        own = [each for each in self.planned.values() if each.recipe.model == model.id]
        for planned in own:
            with self._about(planned.view):
                id, run = side_runs.listed(archive, store, planned.recipe, whole=True)
                edited = [store.run(recipes.accept(store, each).id) for each in planned.edited]
                yield from run_answers.record(archive, id, run, planned.links, edited)
                answers.record(run, planned.links)
        # A model may refuse these prompts, in the live page too.
        if own and model.spec.encoder_blocks:
            with suppress(Error):
                side_runs.alignment(archive, store, model)
        for positions in {each.recipe.positions for each in own if not model.spec.bare}:
            with suppress(Error):
                side_runs.order(archive, store, model, positions)

    def _check_size(self, size: int) -> None:
        if size > MOST_BYTES:
            largest = max(self.planned.values(), key=lambda each: each.bytes)
            raise Error(
                f"This lesson would take about {in_units(size)}, and the limit is "
                f"{in_units(MOST_BYTES)}. Its largest run has {largest.tokens:,} tokens and takes "
                f"{in_units(largest.bytes)} (view {largest.view + 1}). Use shorter prompts, fewer "
                "runs or a smaller model, or keep a long run's numbers with `exploded run --save`."
            )

    @contextmanager
    def _about(self, view: int) -> Iterator[None]:
        try:
            yield
        except Error as error:
            if len(self.lesson.views) == 1:
                raise
            title = self.lesson.views[view].title
            raise Error(f"View {view + 1}{f', {title!r}' if title else ''}: {error}") from None

    def _plan(self, number: int, view: View) -> None:
        link, catalogue = Link.of(view.link), self.store.catalogue
        id = link.fields.get("model") or catalogue.default.preset.id
        # Its files have the last word on its design and its chat template.
        is_ready = not _is_design(id) and catalogue.is_ready(self._entry(id))
        model = catalogue.model(self._entry(id)) if is_ready else None
        described = self._describe(id)
        link.fields["model"] = described.id
        view.link = str(link)
        for other in link.blueprints:
            self._describe(other)
        recipe = link.recipe(described)
        if recipe is None or model is None:
            return
        given = recipes.sequences(model, recipe)
        tokens, size = len(given.ids) + len(given.source), rounding.bytes_in_file(model, given)
        for each in recipe, recipe.model_copy(update={"edits": []}):
            fresh = Planned(each, number, tokens, size)
            planned = self.planned.setdefault(each.model_dump_json(), fresh)
            planned.links.append(link)
        if recipe.edits and recipe not in planned.edited:
            planned.edited.append(recipe)

    def _entry(self, id: str) -> Entry:
        catalogue = self.store.catalogue
        is_on_hub = "/" in id and not id.startswith("local/")
        return catalogue.add(id) if is_on_hub else catalogue.find(id)

    def _describe(self, id: str) -> ModelDescription:
        if _is_design(id):
            try:
                design = TypeAdapter(Design).validate_python(dict(parse_qsl(id.partition("?")[2])))
            except ValidationError:
                raise Error(f"{id[:200]!r} is not a design. Copy the page's link.") from None
            described = description(self.store.catalogue, Entry.designed(design.blueprint()))
            described.id = id
        else:
            described = description(self.store.catalogue, self._entry(id))
        if described.state in ("downloading", "failed"):  # A failure's words can name a folder.
            described.state, described.progress, described.failure = "absent", None, None
        self.described[described.id] = described
        return described


def page_of(run: Run, link: str = "") -> str:
    """The HTML for a run made in Python. `link` says where it opens, as `block=3&head=2` does."""
    store = RunStore(Catalogue(run.model.device, "tiny"))
    view = View(link=urlencode(Link.of(link).fields | hand_over(store, run)))
    return Export(store, Lesson(views=[view])).html().decode()


def _is_design(id: str) -> bool:
    return id.partition("?")[0] == "design"
