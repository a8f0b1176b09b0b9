"""How an answer travels through the whole model."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Header, Query, Response

from exploded import Edit, Error, Run
from exploded.analysis import paths
from exploded.hosting import spell_index
from exploded_app.routes import Position, Store, StoredRun, events
from exploded_app.routes.declaration import Question, Stored, analysis, ask
from exploded_app.routes.shown import Shown, leaders
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import Format, either
from exploded_app.schemas import EditRecipe, PathsCheck, PathsResult


def _shown(shown: Shown, position: int) -> Iterator[Question]:
    """Each takes many passes, so only the views of the whole model get theirs."""
    for view in shown.predicting(position):
        if view.whole == "attention":
            yield ask(mode="attention")
        elif view.whole not in (None, "circuit"):
            pair = {}
            if view.alone or (view.toward, view.against) != (None, None):
                with suppress(Error):
                    best, second = leaders(shown.run, position)
                    toward, against = view.goal(best, second)
                    rival = second if toward == best else best
                    pair = {"toward": toward, "against": rival if against == toward else against}
            yield ask(**pair, source=view.source)


@analysis("/runs/{id}/paths", Stored(of_token=_shown), csv=PathsResult, event="paths")
def read_paths(
    store: Store,
    run: StoredRun,
    toward: Annotated[
        int | None, Query(description="A token's id. By default, the likeliest against its rival.")
    ] = None,
    against: Annotated[int | None, Query(description="Its rival's.")] = None,
    position: Position = None,
    source: Annotated[
        str | None, Query(description="The id of a run to patch from, in place of cutting.")
    ] = None,
    mode: Annotated[
        Literal["effect", "attention"],
        Query(description="`attention` gives the token's heaviest threads, and needs no word."),
    ] = "effect",
    accept: Annotated[str, Header()] = "application/json",
    format: Format = "json",
) -> PathsResult | Response:
    """The threads, MLPs and words that matter most to a word, each measured by cutting it.

    With `Accept: text/event-stream`, each `paths` event has the whole answer so far: first the
    estimate, and last the one that is `settled`. Closing the connection cancels it.
    """
    answers: Iterator[PathsResult]
    if mode == "attention":
        if (toward, against, source) != (None, None, None):
            raise Error("The attention mode takes no `toward`, `against` or `source`.")
        answers = iter([_by_attention(run, position)])
    else:
        other = None if source is None else store.run(source)
        found, size = paths.settling(run, toward, against, position, other), paths.bytes_for(run)
        held = sum(each.model.run_bytes(each.given) for each in {run, other or run})
        store.budget.check(size + held, "Measuring this run's paths", run.model)
        answers = _results(found, store.budget.claim(size, "Measuring paths", run.model))
    if format == "json" and "text/event-stream" in accept:
        return events.stream(("paths", answer) for answer in answers)
    [answer] = deque(answers, maxlen=1)
    return either(format, "paths", answer, _records(run, answer))


def _results(found: Iterable[paths.Paths], claim: object) -> Iterator[PathsResult]:
    """The claim lasts for as long as they are being made."""
    for each in found:
        check = each.check and PathsCheck(
            threads=list(map(each.threads.index, each.check.threads)),
            value=each.check.value,
            top=each.check.top,
        )
        lists = {"threads": each.threads, "mlps": each.mlps}
        lists |= {"tokens": each.words, "source_tokens": each.source_words}
        told = {name: list(map(_told, own)) for name, own in lists.items()}
        yield PathsResult.model_validate({**vars(each), **told, "mode": "effect", "check": check})


def _by_attention(run: Run, position: int | None) -> PathsResult:
    threads = [_told(each) | {"effect": None} for each in paths.heaviest(run, position)]
    return PathsResult.model_validate(
        dict.fromkeys(("toward", "against", "value", "in_source", "check"))
        | {name: [] for name in ("mlps", "tokens", "source_tokens")}
        | {"mode": "attention", "position": run.row(position)}
        | {"threads": threads, "settled": True}
    )


def _told(each: paths.Effect) -> dict[str, object]:
    edits = list(map(_recipe, getattr(each, "edits", ())))
    return {**vars(each), "parked": each.parked, "edits": edits}


def _recipe(edit: Edit) -> EditRecipe:
    """A patch is sent as its values, so that it needs no other run."""
    index = spell_index(edit.index)
    if edit.kind == "zero":
        return EditRecipe(kind="zero", name=edit.name, index=index)
    value = [float(f"{number:.7g}") for number in edit.value.tolist()]
    kind: Literal["add", "set"] = "add" if edit.kind == "add" else "set"
    return EditRecipe(kind=kind, name=edit.name, index=index, value=value)


def _records(run: Run, answer: PathsResult) -> Iterator[Record]:
    for thread in answer.threads:
        own = run.tokens_of(thread.name)
        seen = run.source_tokens if thread.from_encoder else own
        texts = {"token text": own[thread.token].text, "source text": seen[thread.source].text}
        yield {"kind": "thread", **thread.model_dump(exclude={"edits", "from_encoder"}), **texts}
    for mlp in answer.mlps:
        text = run.tokens_of(mlp.name)[mlp.token].text
        yield {"kind": "mlp", **mlp.model_dump(exclude={"edits"}), "token text": text}
    stacks = [("word", run.tokens, answer.tokens)]
    stacks += [("source word", run.source_tokens, answer.source_tokens)]
    for kind, tokens, words in stacks:
        for at, word in enumerate(words):
            yield {"kind": kind, "token": at, "token text": tokens[at].text, **word.model_dump()}
