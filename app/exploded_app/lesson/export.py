"""From a lesson's views to its file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import TypeAdapter, ValidationError

from exploded import Blueprint, Error, Run
from exploded.basics.progress import Progress
from exploded.basics.wording import in_units
from exploded.models.design import Design
from exploded_app.lesson import fields, page, rounding, run_answers, side_runs, sweep_answers
from exploded_app.lesson.archive import Archive
from exploded_app.lesson.links import Link
from exploded_app.lesson.model_answers import ModelAnswers
from exploded_app.lesson.on_show import is_design, on_show
from exploded_app.lesson.views import Lesson, View
from exploded_app.models.catalogue import Catalogue, Entry
from exploded_app.models.descriptions import description, health_of, summary
from exploded_app.runs import recipes
from exploded_app.runs.handover import hand_over
from exploded_app.runs.store import RunStore
from exploded_app.schemas import Models, ModelSummary, Recipe, SweepRecipe

MOST_BYTES = 200 * 10**6
MOST_BLOCKS = 30_000  # In all of its models. A browser must hold their descriptions as one string.
BLOCK_BYTES, BLOCK_WORKING_BYTES = 500, 10**5  # To describe one: in the file, and meanwhile.
COPIES = 3  # Of the file, in memory: the compressed numbers, their base64, and the whole.
DESIGN = TypeAdapter(Design)

Claim = Callable[[int], object]  # Given more bytes that are about to be used. It can refuse.
Summary = TypeVar("Summary", bound=ModelSummary)


@dataclass
class Planned:
    recipe: Recipe
    view: int  # The first that shows it.
    tokens: int
    bytes: int
    working: int  # Bytes beside the run, while it is written.
    links: list[Link] = field(default_factory=list)
    edited: list[Recipe] = field(default_factory=list)  # Those whose baseline it is.


@dataclass
class Swept:
    """A view that shows a map."""

    link: Link
    recipe: Recipe
    view: int
    steps: int


class Export:
    """Making one checks every view and the size. No model runs until `html`."""

    def __init__(self, store: RunStore, lesson: Lesson) -> None:
        self.store, self.lesson = store, lesson.model_copy(deep=True)
        self.blocks: dict[str, int] = {}  # Of each model and design that it shows, by id.
        self.planned: dict[str, Planned] = {}
        self.swept: list[Swept] = []
        for number, view in enumerate(self.lesson.views):
            with self._about(number):
                self._plan(number, view)
        if (blocks := sum(self.blocks.values())) > MOST_BLOCKS:
            raise Error(
                f"This lesson's models and designs have {blocks:,} blocks in all, and the limit "
                f"is {MOST_BLOCKS:,}. Compare fewer designs, or split the lesson."
            )
        self.size = page.ABOUT_BYTES + BLOCK_BYTES * blocks
        self.size += sum(each.bytes for each in self.planned.values())
        self._check_size(self.size)

    def html(
        self, advance: Progress = lambda done, total: None, claim: Claim = lambda size: None
    ) -> bytes:
        archive, covered = Archive(), self.size
        working = [each.working for each in self.planned.values()]
        working.append(BLOCK_WORKING_BYTES * max(self.blocks.values()))
        claim(COPIES * covered + page.WORKING_BYTES + max(working))
        done, total = 0, sum(each.tokens for each in self.planned.values())
        total += sum(each.steps for each in self.swept)
        for id in self.blocks:
            for steps in self._record(archive, id):
                self._check_size(archive.size)  # The estimate leaves out what each view adds.
                if (beyond := page.ABOUT_BYTES + archive.size - covered) > 0:
                    claim(COPIES * beyond)
                    covered += beyond
                advance(done := done + steps, total)
        listed = [self._held(self._summary(id)) for id in self.blocks if not is_design(id)]
        first = next(iter(self.blocks))
        archive.answer("models", {}, Models(default=first, can_add=False, models=listed))
        health = health_of(self.store.catalogue.device)
        archive.answer("health", {}, health.model_copy(update={"device_reason": None}))
        return page.render(self.lesson, archive)

    def _record(self, archive: Archive, id: str) -> Iterator[int]:
        """One model after another, in case memory has room for only one. Yields steps done."""
        store, answers = self.store, ModelAnswers(archive, id)
        entry = Entry.designed(_design(id)) if is_design(id) else self._entry(id)
        model = self._held(description(store.catalogue, entry))
        model.id = id
        archive.answer(f"models/{id}", {}, model)
        answers.curves(model.spec.activation, 0)
        yield 0
        own = [each for each in self.planned.values() if each.recipe.model == model.id]
        for planned in own:
            with self._about(planned.view):
                id, run = side_runs.listed(archive, store, planned.recipe, whole=True)
                if model.revision not in (None, run.model.revision):
                    raise Error(f"{model.name} was saved again meanwhile. Export again.")
                edited = [store.run(recipes.accept(store, each).id) for each in planned.edited]
                yield from run_answers.record(archive, id, run, planned.links, edited)
                answers.record(run, planned.links)
                yield 0
        yield from self._sweeps(archive, model)
        # A model may refuse these prompts, in the live page too.
        if own and model.spec.encoder_blocks:
            with suppress(Error):
                side_runs.alignment(archive, store, model)
        for positions in {each.recipe.positions for each in own if not model.spec.bare}:
            with suppress(Error):
                side_runs.order(archive, store, model, positions)

    def _sweeps(self, archive: Archive, model: ModelSummary) -> Iterator[int]:
        done: list[SweepRecipe] = []
        for each in (each for each in self.swept if each.recipe.model == model.id):
            with self._about(each.view):
                unedited = recipes.accept(self.store, each.recipe.model_copy(update={"edits": []}))
                [likeliest] = self.store.run(unedited.id).top(1)
                recipe = each.link.sweep(model, each.recipe, likeliest.id)
                if recipe in done:
                    yield each.steps
                else:
                    yield from sweep_answers.record(archive, self.store, recipe)
                    done.append(recipe)

    def _check_size(self, size: int) -> None:
        if size > MOST_BYTES and self.planned:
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
        link = Link(on_show(fields.checked(fields.split(view.link))))
        catalogue = self.store.catalogue
        # By their ids, which the file answers to, and not by any address that named them.
        if link.fields.get("sheet") == "compare":
            link.fields["compare"] = ",".join(map(self._include, link.blueprints))
            view.link = str(link)
            return
        id = link.fields.get("model") or catalogue.default.preset.id
        # Its files have the last word on its design and its chat template.
        is_ready = not is_design(id) and catalogue.is_ready(self._entry(id))
        model = catalogue.model(self._entry(id)) if is_ready else None
        id = link.fields["model"] = self._include(id)
        for origin in link.blueprints:
            link.fields["from"] = self._include(origin)
        if model is not None and not model.spec.encoder_blocks:
            link.fields.pop("target", None)
            link.fields.pop("source_ids", None)
        view.link = str(link)
        recipe = None if is_design(id) else link.recipe(self._summary(id))
        if recipe is None or model is None:
            return
        given = recipes.sequences(model, recipe)
        tokens, size = len(given.ids) + len(given.source), rounding.bytes_in_file(model, given)
        for each in recipe, recipe.model_copy(update={"edits": []}):
            fresh = Planned(each, number, tokens, size, rounding.working_bytes(model, given))
            planned = self.planned.setdefault(each.model_dump_json(), fresh)
            planned.links.append(link)
        if recipe.edits and recipe not in planned.edited:
            planned.edited.append(recipe)
        if link.flag("swept"):
            pairs = link.sweep(self._summary(id), recipe, likeliest=0).pairs
            self.swept.append(Swept(link, recipe, number, sweep_answers.STEPS * len(pairs)))

    def _entry(self, id: str) -> Entry:
        catalogue = self.store.catalogue
        is_on_hub = "/" in id and not id.startswith("local/")
        return catalogue.add(id) if is_on_hub else catalogue.find(id)

    def _include(self, name: str) -> str:
        """Gives its id. It is described later, since that takes megabytes for a deep model."""
        if is_design(name):
            id, spec = name, _design(name).spec
        else:
            entry = self._entry(name)
            id, spec = entry.preset.id, entry.blueprint.spec
        self.blocks[id] = spec.blocks + spec.encoder_blocks
        return id

    def _summary(self, id: str) -> ModelSummary:
        return summary(self.store.catalogue, self._entry(id))

    def _held(self, model: Summary) -> Summary:
        """As the file has it: a model that no view runs is a blueprint there."""
        is_run = any(each.recipe.model == model.id for each in self.planned.values())
        if not is_run and model.state != "unpublished":  # A failure's words can name a folder.
            model.state, model.progress, model.failure = "absent", None, None
        model.changed = False  # A file has no folder to reload.
        return model


def page_of(run: Run, link: str = "") -> str:
    """The HTML for a run made in Python. `link` says where it opens, as `block=3&head=2` does."""
    store = RunStore(Catalogue(run.model.device, "tiny"))
    view = View(link=urlencode(Link.of(link).fields | hand_over(store, run)))
    return Export(store, Lesson(views=[view])).html().decode()


def _design(id: str) -> Blueprint:
    choices = dict(parse_qsl(id.partition("?")[2], keep_blank_values=True))
    try:
        return DESIGN.validate_python(choices, extra="forbid").blueprint()
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise Error(f"A design's {name!r:.40} cannot be read. Copy the page's link.") from None
