"""From a lesson's views to its file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, TypeAdapter, ValidationError

from exploded import Blueprint, Error, Model, Run
from exploded.hosting import Progress, Sequences, check_same_shape, in_units
from exploded.hosting.description import Counting, Design
from exploded_app.lesson import fields, page
from exploded_app.lesson.answers import Answers
from exploded_app.lesson.archive import Archive, Call
from exploded_app.lesson.links import Link
from exploded_app.lesson.on_show import COUNTING, is_design, on_show
from exploded_app.lesson.training import Learning
from exploded_app.lesson.views import Lesson, View
from exploded_app.models.catalogue import Catalogue, Entry
from exploded_app.models.descriptions import description, health_of, summary
from exploded_app.routes import circuits, rounding, runs
from exploded_app.routes.declaration import ask
from exploded_app.routes.probes import REACHES
from exploded_app.routes.shown import Focus, Goal, Shown
from exploded_app.routes.sweeps import result
from exploded_app.runs import edit_links, recipes, swept
from exploded_app.runs.handover import hand_over
from exploded_app.runs.store import RunStore
from exploded_app.schemas import ModelDescription, Models, ModelSummary, Recipe, SweepRecipe
from exploded_app.sharing import budget

MOST_BYTES = 200 * 10**6
ROOMY_BYTES = MOST_BYTES // 2  # Past this, a pattern's steps are kept only for the views' tokens.
SWEEP_STEPS = 50  # Of the progress, for each pair. A token's answers are one.
MOST_BLOCKS = 30_000  # In all of its models. A browser must hold their descriptions as one string.
BLOCK_BYTES, BLOCK_WORKING_BYTES = 500, 10**5  # To describe one: in the file, and meanwhile.
COPIES = 3  # Of the file, in memory: the compressed numbers, their base64, and the whole.
DESIGN, COUNTED = TypeAdapter(Design), TypeAdapter(Counting)

Claim = Callable[[int], object]  # Given more bytes that are about to be used. It can refuse.
Summary = TypeVar("Summary", bound=ModelSummary)


@dataclass
class Planned:
    recipe: Recipe
    view: int  # The first that shows it.
    tokens: int
    bytes: int
    steps_bytes: int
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

    def __init__(self, store: RunStore, lesson: Lesson, typed: int = 0) -> None:
        """The last `typed` views are new. The rest were saved, and open as in the page."""
        self.store, self.lesson = store, lesson.model_copy(deep=True)
        self.blocks: dict[str, int] = {}  # Of each model and design that it shows, by id.
        self.countings: dict[str, set[Counting]] = {}  # The others that each is compared in.
        self.planned: dict[str, Planned] = {}
        self.baselines: dict[str, Recipe] = {}  # In another model, by the view's link.
        self.swept: list[Swept] = []
        self.circuits: dict[str, tuple[int, circuits.CircuitRecipe]] = {}  # Each with its view.
        self.learnings: list[tuple[int, Learning]] = []  # Each with its view.
        for number, view in enumerate(self.lesson.views):
            with self._about(number):
                self._plan(number, view, is_saved=number < len(lesson.views) - typed)
        blocks = sum(n * (1 + len(self.countings.get(id, ()))) for id, n in self.blocks.items())
        if blocks > MOST_BLOCKS:
            raise Error(
                f"This lesson's models and designs have {blocks:,} blocks in all, and the limit "
                f"is {MOST_BLOCKS:,}. Compare fewer designs, or split the lesson."
            )
        self.size = page.ABOUT_BYTES + BLOCK_BYTES * blocks
        self.size += sum(each.bytes for each in self.planned.values())
        steps = sum(each.steps_bytes for each in self.planned.values())
        self.roomy = self.size + steps <= ROOMY_BYTES
        self.size += steps if self.roomy else 0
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
        total += SWEEP_STEPS * len(self.circuits)
        for id in self.blocks:
            for steps in self._record(archive, id):
                self._check_size(archive.size)  # The estimate leaves out what each view adds.
                if (beyond := page.ABOUT_BYTES + archive.size - covered) > 0:
                    claim(COPIES * beyond)
                    covered += beyond
                advance(done := done + steps, total)
        for view, learning in self.learnings:
            with self._about(view):
                for _ in learning.record(archive):
                    self._check_size(archive.size)
                    advance(done, total)
        listed = [self._held(self._summary(id)) for id in self.blocks if not is_design(id)]
        first = next(iter(self.blocks))
        archive.add(
            [Call("list_models", "models")],
            answer=Models(default=first, can_add=False, models=listed),
        )
        health = health_of(self.store.catalogue.device)
        health.device_reason = None
        archive.add([Call("health", "health")], answer=health)
        return page.render(self.lesson, archive)

    def _record(self, archive: Archive, id: str) -> Iterator[int]:
        """One model after another, in case memory has room for only one. Yields steps done."""
        store, answers = self.store, Answers(archive, self.store, id)
        entry = Entry.designed(_design(id)) if is_design(id) else self._entry(id)
        for counting in (*sorted(self.countings.get(id, ()), key=repr), Counting()):
            model = self._held(description(store.catalogue, entry, counting))
            model.id = id
            archive.add([_describing(id, counting)], answer=model)
        yield from answers.keep(
            "read_activation", [ask(name=model.spec.activation, reach=REACHES[0])]
        )
        measures: set[Goal] = set()
        yield from self._sweeps(archive, model, measures)
        yield from self._circuits(archive, id)
        for planned in (each for each in self.planned.values() if each.recipe.model == id):
            with self._about(planned.view):
                recipe, job = planned.recipe, recipes.accept(store, planned.recipe)
                run = store.run(job.id)
                if model.revision not in (None, run.model.revision):
                    raise Error(f"{model.name} was saved again meanwhile. Export again.")
                told = runs.summary(recipe, job, run)
                archive.add([_posted("make_run", "runs", recipe)], answer=told, event="run")
                views = [self._focus(archive, link, model, recipe) for link in planned.links]
                # A view that names no token follows the answer's, or the last that was typed.
                followed = {run.answer_position, max(0, told.typed[1] - 1) if told.typed else 0}
                followed |= {view.position for view in views if view.position is not None}
                edited = [store.run(recipes.accept(store, each).id) for each in planned.edited]
                about = (
                    recipe.positions,
                    views,
                    followed,
                    edited,
                    measures,
                    self.roomy,
                    answers.seen,
                    store.catalogue.surveys.of(run.model),
                )
                yield from answers.record(job.id, Shown(run, *about))

    def _focus(self, archive: Archive, link: Link, model: ModelDescription, run: Recipe) -> Focus:
        """Of a run that is only patched from, the file needs no more than its tokens."""
        focus = link.focus(len(model.labels) or model.spec.vocabulary)
        focus = replace(focus, fields={"prompt": model.prompt, **focus.fields})
        if baseline := self.baselines.get(str(link)):
            focus = replace(focus, baseline=recipes.accept(self.store, baseline).id)
        if (second := link.second(model, run)) is None:
            return focus
        job = recipes.accept(self.store, second)
        told = runs.summary(second, job, self.store.run(job.id))
        archive.add([_posted("make_run", "runs", second)], answer=told, event="run")
        return replace(focus, source=job.id)

    def _sweeps(self, archive: Archive, model: ModelSummary, measures: set[Goal]) -> Iterator[int]:
        done: list[SweepRecipe] = []
        for each in (each for each in self.swept if each.recipe.model == model.id):
            with self._about(each.view):
                unedited = recipes.accept(self.store, each.recipe.model_copy(update={"edits": []}))
                [likeliest] = self.store.run(unedited.id).top(1)
                recipe = each.link.sweep(model, each.recipe, likeliest.id)
                if recipe in done:
                    yield each.steps
                else:
                    yield from self._sweep(archive, recipe, measures)
                    done.append(recipe)

    def _sweep(self, archive: Archive, recipe: SweepRecipe, measures: set[Goal]) -> Iterator[int]:
        """It is a request of its own, so that the next has its room again."""
        claims: list[budget.Claim] = []
        outer = budget.REQUEST.set((self.store.budget, claims))
        try:
            sweeping = swept.begin(self.store, recipe)
        finally:
            budget.REQUEST.reset(outer)
        count = len(sweeping.found.rows)
        for _, row, _ in sweeping:
            yield SWEEP_STEPS * (row + 1) // count - SWEEP_STEPS * row // count
        answer = result(sweeping.found)
        archive.add([_posted("make_sweep", "sweeps", recipe)], answer=answer, event="sweep")
        goals = zip(answer.toward, answer.against, strict=True)
        measures.update((toward, against) for toward, against in goals if toward is not None)

    def _circuits(self, archive: Archive, model: str) -> Iterator[int]:
        for view, recipe in self.circuits.values():
            if recipe.model == model:
                with self._about(view):
                    for event, answer in circuits.finding(self.store, recipe):
                        if is_last := event == "circuit":
                            calls = [_posted("make_circuit", "circuits", recipe)]
                            archive.add(calls, answer=answer, event=event)
                        yield SWEEP_STEPS * is_last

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

    def _plan(self, number: int, view: View, is_saved: bool) -> None:
        link = Link(on_show(fields.checked(fields.split(view.link))))
        if learning := Learning.of(self.store, link):
            self.learnings.append((number, learning))
            for each in learning.links():
                self._plan_link(number, View(link=each), Link.of(each), is_saved)
            if link.fields.get("sheet") == "learn":  # Its step's model lies behind it.
                link.fields.update(learning.opened)
        self._plan_link(number, view, link, is_saved)

    def _plan_link(self, number: int, view: View, link: Link, is_saved: bool) -> None:
        catalogue = self.store.catalogue
        # By their ids, which the file answers to, and not by any address that named them.
        if link.fields.get("sheet") == "compare":
            ids = list(map(self._include, link.blueprints))
            link.fields["compare"] = ",".join(ids)
            for id in ids:
                self.countings.setdefault(id, set()).update({_counting(link)} - {Counting()})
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
        if model is not None and not model.spec.takes_pair:
            link.fields.pop("pair", None)
        view.link = str(link)
        recipe = None if is_design(id) else link.recipe(self._summary(id))
        if recipe is None or model is None:
            return
        given = recipes.sequences(model, recipe)
        if is_saved and recipe.edits:
            link.fields["edits"] = edit_links.without_empty(link.fields["edits"], model, given)
            view.link, recipe = str(link), link.recipe(self._summary(id)) or recipe
        tokens = len(given.ids) + len(given.source)
        sizes = rounding.bytes_in_file(model, given), rounding.steps_bytes(model, given)
        for each in recipe, recipe.model_copy(update={"edits": []}):
            fresh = Planned(each, number, tokens, *sizes, rounding.working_bytes(model, given))
            planned = self.planned.setdefault(each.model_dump_json(), fresh)
            planned.links.append(link)
        if recipe.edits and recipe not in planned.edited:
            planned.edited.append(recipe)
        if link.fields.get("baseline"):
            baseline = self._baseline(link, model, given)
            fresh = Planned(baseline, number, tokens, *sizes, planned.working)
            planned = self.planned.setdefault(baseline.model_dump_json(), fresh)
            planned.edited += [] if recipe in planned.edited else [recipe]
            view.link = str(link)
        if circuit := link.circuit(self._summary(id), recipe):
            self.circuits.setdefault(circuit.model_dump_json(), (number, circuit))
        if link.flag("swept"):
            pairs = link.sweep(self._summary(id), recipe, likeliest=0).pairs
            self.swept.append(Swept(link, recipe, number, SWEEP_STEPS * len(pairs)))

    def _baseline(self, link: Link, model: Model, given: Sequences) -> Recipe:
        """The view's tokens, in the model that it is set against."""
        id = link.fields["baseline"] = self._include(self._entry(link.fields["baseline"]).preset.id)
        other = self.store.catalogue.model(self._entry(id))
        check_same_shape(model.graph, other.graph, (model.name, other.name))
        tokens, positions = dict(recipes.prompt_of(given)), link.flag("positions") is not False
        self.baselines[str(link)] = Recipe(model=id, **tokens, positions=positions)
        return self.baselines[str(link)]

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


def _posted(route: str, path: str, recipe: BaseModel) -> Call:
    return Call(route, path, recipe.model_dump(exclude_defaults=True))


def _counting(link: Link) -> Counting:
    try:
        return COUNTED.validate_python({n: v for n in COUNTING if (v := link.fields.get(n))})
    except ValidationError as error:
        raise Error(f"The link's number_type cannot be read. {error.errors()[0]['msg']}.") from None


def _describing(id: str, counting: Counting) -> Call:
    said = COUNTED.dump_python(counting, exclude_defaults=True)
    query = {name: str(value) for name, value in said.items()}
    if is_design(id):
        return Call("describe_design", "design", _choices(id) | query)
    return Call("describe_model", f"models/{id}", query)


def _choices(design: str) -> dict[str, str]:
    return dict(parse_qsl(design.partition("?")[2], keep_blank_values=True))


def _design(id: str) -> Blueprint:
    try:
        return DESIGN.validate_python(_choices(id), extra="forbid").blueprint()
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise Error(f"A design's {name!r:.40} cannot be read. Copy the page's link.") from None
