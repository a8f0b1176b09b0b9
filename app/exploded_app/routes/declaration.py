"""An analysis is declared once: its path, its function, and what a lesson stores of it.

The function's name is its operation's id, and its parameters are the call's.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from inspect import Parameter, signature
from typing import Any, TypeVar

from fastapi import APIRouter, Response

from exploded_app.routes import events, slices
from exploded_app.routes.shown import Shown
from exploded_app.routes.tables import CSV, table

Function = TypeVar("Function", bound=Callable[..., object])


class Spellings(tuple[object, ...]):
    """The ways to give one parameter's value, such as a block by its name or by its number."""


@dataclass(frozen=True)
class Question:
    """The parameters of a call that a lesson answers."""

    parameters: Mapping[str, object] = field(default_factory=dict)
    answer: Callable[[], object] | None = None  # In the function's place, where a batch is quicker.
    bits: int | None = None  # That a tensor is rounded to.
    only: tuple[str, list[int]] | None = None  # A tensor's axis, and the places kept of it.
    others: str = "This"  # What needs the engine, at the other places.


def ask(**parameters: object) -> Question:
    return Question(parameters)


@dataclass(frozen=True)
class Stored:
    """The questions for each run, and for each of its tokens, which are given their `position`.

    The answer to a smaller `count`, or from a `start`, is cut from the stored one: `cut` says how
    deep its lists lie. For a smaller value of the parameter `at_least`, it is given as it is.
    """

    of_run: Callable[[Shown], Iterable[Question]] = lambda shown: ()
    of_token: Callable[[Shown, int], Iterable[Question]] = lambda shown, position: ()
    cut: int | None = None
    at_least: str | None = None


@dataclass(frozen=True)
class Analysis:
    path: str
    function: Callable[..., object]
    lesson: Stored | str  # Or why a lesson stores nothing of it.


ANALYSES: dict[str, Analysis] = {}
router = APIRouter()


def analysis(
    path: str, lesson: Stored | str, csv: Any = None, event: str | None = None
) -> Callable[[Function], Function]:
    """`csv` is the answer's type, where the function can also give it as a table.

    `event` names the server-sent events in which it can also give that answer as it grows.
    """
    options = table(csv) if csv else {}
    if event:
        options["responses"] = events.described(csv, f"The data of a `{event}` event.")
        options["responses"][200]["content"] |= CSV

    def declare(function: Function) -> Function:
        ANALYSES[function.__name__] = Analysis(path, function, lesson)
        return router.get(path, **options)(function)

    return declare


def tensor(path: str, lesson: Stored | str) -> Callable[[Function], Function]:
    """For a function that gives a whole `Labelled` array. Its route answers with any slice."""

    def declare(function: Any) -> Any:
        def route(wanted: slices.Wanted, **given: object) -> Response:
            return slices.answer(function(**given), wanted)

        wanted = Parameter("wanted", Parameter.KEYWORD_ONLY, annotation=slices.Slice)
        whole = [*signature(function).parameters.values(), wanted]
        vars(route)["__signature__"] = signature(route).replace(parameters=whole)
        route.__name__, route.__doc__ = function.__name__, function.__doc__
        ANALYSES[function.__name__] = Analysis(path, function, lesson)
        router.get(path, **slices.TENSOR)(route)
        return function

    return declare
