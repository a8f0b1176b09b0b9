"""Making a survey, portion by portion. With a file, it goes on from where it stopped."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from time import monotonic

from exploded.basics.errors import Error, OutOfMemory
from exploded.basics.files import path_of
from exploded.basics.progress import Progress, bar
from exploded.devices.memory import host_memory
from exploded.models.model import CoreModel
from exploded.surveys import cluster, file, lens, own_text
from exploded.surveys.findings import Findings
from exploded.surveys.gathering import gathering, working_bytes
from exploded.surveys.passages import Portion, Text, checked_length, portions
from exploded.surveys.survey import Survey

SAVE_SECONDS = 20
Step = tuple[int, int, Findings]  # Tokens done, and in all or else 0; the whole portions so far.


def survey(
    model: CoreModel,
    texts: Iterable[Text] | None,
    path: str | PathLike[str] | None = None,
    length: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Survey:
    place = None if path is None else path_of(path)
    found = saved = _start(model, place, length)
    due = monotonic() + SAVE_SECONDS
    try:
        with bar(progress, "tokens") as advance:
            for done, total, found in surveying(model, texts, saved, scheduler):
                if place and found is not saved and monotonic() > due:
                    file.write(found, place)
                    saved, due = found, monotonic() + SAVE_SECONDS
                advance(done, total)
    finally:  # Also after an interruption, or a text that cannot be read.
        if place and found is not saved:
            file.write(found, place)
    return Survey(model, found)


def blank(model: CoreModel, length: int | None = None) -> Findings:
    if model.spec.bare:
        raise Error(f"{model.name} is a block alone, and reads no text. Survey a whole model.")
    length = checked_length(model, length)
    if (size := 3 * working_bytes(model, length)) > host_memory():
        raise OutOfMemory(
            f"A survey of {model.name} takes about {size / 1e9:,.1f} GB, and this machine has "
            f"{host_memory() / 1e9:,.1f}. Use a smaller model, or shorter passages."
        )
    return Findings(model.name, model.revision, length)


def own_bytes(model: CoreModel, length: int) -> int:
    """About the most that a survey of its own text takes."""
    cache = own_text.cache_bytes(model, own_text.at_once(model, length), length)
    return cache + working_bytes(model, length)


def count_tokens(model: CoreModel, texts: Iterable[Text], length: int) -> int:
    """It meets any fault in the texts, in far less time than the survey takes."""
    return sum(portion.tokens for portion in portions(model, texts, length))


def surveying(
    model: CoreModel, texts: Iterable[Text] | None, found: Findings, scheduler: str | None = None
) -> Iterator[Step]:
    """Goes on from `found`. With no texts, the model writes them, and each token counts twice."""
    done, length, is_own = 0, found.length, texts is None
    if texts is None:
        if found.own:
            return
        if found.portions:
            raise _other_text()
        total = 2 * length * own_text.count(length)
        for done, ids in own_text.writing(model, length):  # noqa: B007
            yield done, total, found
        texts = ids.tolist()
    else:
        total = count_tokens(model, texts, length) if isinstance(texts, Sequence) else 0
    waiting = portions(model, texts, length)
    if {each.digest for each in islice(waiting, len(found.portions))} != found.portions:
        raise _other_text()
    done += int(found.sums.get("tokens", 0))
    for more in _gathered(model, waiting, length, scheduler):
        so_far = done + int(more.sums["tokens"])
        if more.portions:
            found, done = found.merged(replace(more, own=is_own)), so_far
        yield so_far, total, found


def _gathered(
    model: CoreModel, waiting: Iterable[Portion], length: int, scheduler: str | None
) -> Iterator[Findings]:
    if scheduler is not None:
        return cluster.gathered(model, waiting, length, scheduler)
    return (found for portion in waiting for found in gathering(model, portion, length))


def _start(model: CoreModel, path: Path | None, length: int | None) -> Findings:
    fresh = blank(model, length)
    if path is None:
        return fresh
    file.check_replaceable(path, lens.sum_bytes(model))
    if not (path.exists() and path.stat().st_size):
        return fresh
    found = Survey.open(path, model).findings
    if found.length != fresh.length:
        raise Error(
            f"{path} is a survey in passages of {found.length} tokens, and not {fresh.length}. "
            "Give that length, or choose another file."
        )
    return found


def _other_text() -> Error:
    return Error(
        "The file holds a survey of other text, or of these texts in another order. Delete it to "
        "start again, or choose another file."
    )
