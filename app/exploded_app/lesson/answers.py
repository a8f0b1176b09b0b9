"""Asks each analysis what it has declared that a lesson stores, and keeps the answers."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from fastapi.dependencies.models import Dependant
from fastapi.dependencies.utils import get_dependant, get_flat_params
from starlette.routing import compile_path

from exploded import Error, Run
from exploded.hosting import Changed, OutOfMemory
from exploded_app.lesson.archive import Archive, Call
from exploded_app.models.cache import Outdated
from exploded_app.routes import rounding
from exploded_app.routes.analyses import ANALYSES
from exploded_app.routes.declaration import Question, Spellings, Stored
from exploded_app.routes.shown import Shown
from exploded_app.routes.slices import Labelled
from exploded_app.runs.store import RunStore

STORED = {name: own.lesson for name, own in ANALYSES.items() if isinstance(own.lesson, Stored)}

# Of the calls that are no analyses, the export itself stores the runs, the sweeps, the models,
# training and the health. These are the rest, and why it stores nothing of them.
UNSTORED = {
    **dict.fromkeys(
        ("read_tensors", "read_gradients"),
        "The file answers a batch from what it has of each tensor.",
    ),
    "generate": "Writing makes runs that no view shows.",
    "make_survey": "A file has the examples of the survey that it was made with.",
    "export_lesson": "A file is changed by loading it into exploded.",
    **dict.fromkeys(
        ("add_model", "start_download", "cancel_download", "reload_model"),
        "A file has only its views' models.",
    ),
    **{name: own.lesson for name, own in ANALYSES.items() if isinstance(own.lesson, str)},
}


def rules() -> dict[str, object]:
    """What the page needs, to find each analysis's answers by their queries."""
    return {
        name: {"defaults": _defaults(name), "cut": stored.cut, "at_least": stored.at_least}
        for name, stored in STORED.items()
    }


class Answers:
    """About one model, and its runs."""

    def __init__(self, archive: Archive, store: RunStore, model: str) -> None:
        self.archive, self.store, self.ids = archive, store, {"models": model}
        self.seen: set[object] = set()
        self._given: dict[str, Any] = {"store": store}
        self._made: dict[object, object] = {}  # Such as a token's attribution, which blocks share.

    def record(self, id: str, shown: Shown) -> Iterator[int]:
        """Yields whenever the archive has grown: 1 after each token's answers, and otherwise 0."""
        run, last = shown.run, len(shown.run.ids) - 1
        self.ids["runs"] = id
        self._given |= {"run": run, "model": run.model}
        for position in range(last + 1):
            others = {-1: last, None: run.answer_position}
            at = Spellings([position, *(way for way in others if others[way] == position)])
            for name, stored in STORED.items():
                yield from self.keep(name, stored.of_token(shown, position), position=at)
            self._made.clear()
            yield 1
        for name, stored in STORED.items():
            yield from self.keep(name, stored.of_run(shown))
        self._given = {"store": self.store}
        yield len(run.source_ids)

    def keep(self, name: str, questions: Iterable[Question], **more: object) -> Iterator[int]:
        template = _template(name).lstrip("/")
        about = {"id": self.ids[top]} if (top := template.partition("/")[0]) in self.ids else {}
        for question in questions:
            spellings = list(_spellings({**about, **question.parameters, **more}))
            calls = [Call(name, template.format(**own), _query(template, own)) for own in spellings]
            if (key := repr((calls[0], question.only))) not in self.seen:
                self.seen.add(key)
                self._answer(calls, question, spellings[0])
                yield 0

    def _answer(self, calls: list[Call], question: Question, values: Mapping[str, object]) -> None:
        """What the engine refuses, as it does to rank NaN, the file refuses in the same words."""
        try:
            dependant = _dependant(calls[0].route)
            answer = question.answer() if question.answer else self._call(dependant, values)
        except (OutOfMemory, Changed, Outdated):  # These say nothing of the question.
            raise
        except Error as error:
            return self.archive.add(calls, refusal=self.store.catalogue.told(str(error)))
        if isinstance(answer, Labelled):
            self._tensor(calls, question, answer, self._given["run"])
        else:
            self.archive.add(calls, answer=answer)

    def _tensor(self, calls: list[Call], question: Question, whole: Labelled, run: Run) -> None:
        array, notes = whole.array, {}
        whole.prepare()
        with run.model.device.computing():
            if question.only:
                axis, places = array.axes.index(question.only[0]), question.only[1]
                pieces = [array[*[slice(None)] * axis, at : at + 1] for at in places]
                values = np.concatenate(pieces, axis)
                kept = {"places": places, "others": question.others}
                notes["only"] = {"axis": axis, "size": array.shape[axis], **kept}
            else:
                values = array[()]
            if question.bits not in (None, rounding.EXACT):
                values = rounding.kept(values, array.axes, question.bits)
                self.archive.is_rounded = True
            self.archive.tensor(calls, values, name=array.name, axes=array.axes, **notes)

    def _call(self, dependant: Dependant, values: Mapping[str, object]) -> object:
        """As the server would, but for the run and the model, which are at hand."""
        names = (field.name for field in (*dependant.path_params, *dependant.query_params))
        given = {name: values[name] for name in names if name in values}
        for needed in dependant.dependencies:
            name = str(needed.name)
            key = needed.call, *(values.get(field.name) for field in get_flat_params(needed))
            if name not in self._given and key not in self._made:
                self._made[key] = self._call(needed, values)
            given[name] = self._given[name] if name in self._given else self._made[key]
        assert dependant.call
        return dependant.call(**given)


@cache
def _template(name: str) -> str:
    return compile_path(ANALYSES[name].path)[1]


@cache
def _dependant(name: str) -> Dependant:
    return get_dependant(path=_template(name), call=ANALYSES[name].function)


def _defaults(name: str) -> dict[str, object]:
    fields = get_flat_params(_dependant(name))
    return {field.name: field.default for field in fields if not field.field_info.is_required()}


def _spellings(parameters: Mapping[str, object]) -> Iterator[dict[str, object]]:
    ways = (value if isinstance(value, Spellings) else [value] for value in parameters.values())
    return (dict(zip(parameters, values, strict=True)) for values in product(*ways))


def _query(template: str, parameters: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in parameters.items() if f"{{{name}}}" not in template}
