"""From the estimate to the measurements, within a bound on the work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import TypeVar

import numpy as np

from exploded.analysis.branches import Branches
from exploded.analysis.gradient import Gradient
from exploded.analysis.measure import Measure
from exploded.analysis.paths.changes import Changes
from exploded.analysis.paths.estimates import Estimates
from exploded.analysis.paths.found import Check, Mlp, Paths, Thread, Word
from exploded.analysis.sampling import Candidate, candidates, chances, choices, likeliest
from exploded.analysis.sweeps.pairs import check_source
from exploded.basics.errors import Error
from exploded.edits import Edit
from exploded.models.run import CoreRun

CHECKED = 12
# The work that each may take, in passes over the prompt. A short prompt counts as a longer one.
PASSES = {Thread: 6, Mlp: 1, Word: 3}
LEAST_TOKENS = 200

Found = Thread | Mlp | Word
Each = TypeVar("Each", Thread, Mlp, Word)


@dataclass(frozen=True)
class Trial:
    """One branch: a cut or a patch, or with `own`, what other first words would hand on."""

    of: Found
    own: bool = False


def bytes_for(run: CoreRun) -> int:
    """What it holds at most, besides the runs. The gradient goes before the branches come."""
    return max(Gradient.bytes_for(run), Branches.bytes_for(run.model, run.given))


def settling(
    run: CoreRun,
    toward: int | str | None = None,
    against: int | str | None = None,
    position: int | None = None,
    source: CoreRun | None = None,
) -> Iterator[Paths]:
    """The estimate, then the same after each batch of measurements, and last with the check.

    Bad input is refused at once, and the work is done as the answers are taken.
    """
    logits, position = choices(run, position), run.row(position)
    if source is not None:
        if not isinstance(source, CoreRun):
            raise Error("`source` is a run, of this model or a like one. Make it with model.run.")
        check_source(run, source)
    if toward is None:
        rival = None if against is None else run.model.answer_id(against)
        toward, *others = [id for id in likeliest(logits, 2).tolist() if id != rival] or [0]
        against = others[0] if rival is None and others and run.graph.is_contest else rival
    measure = Measure.of(run.model, toward, against)
    if measure.toward == measure.against:
        raise Error("A word has no lead over itself. Give another as `against`, or none.")
    if not isfinite(value := measure.in_run(run, position)):
        raise Error(f"The {measure.name} is not finite. Choose a word that no edit rules out.")
    own, text = chances(logits, run.model), run.model.answer_text

    def candidate(id: int) -> Candidate:
        return Candidate(id, text(id), float(own[id]), float(logits[id]))

    words = (
        candidate(measure.toward),
        None if measure.against is None else candidate(measure.against),
    )
    in_source = measure.in_run(source, position) if source else None
    return _settling(
        Paths(run, source, position, *words, value, in_source, (), (), (), ()), measure
    )


def _settling(paths: Paths, measure: Measure) -> Iterator[Paths]:
    changes, branches = Changes(paths.run, paths.source), Branches(paths.run, paths.position)
    threads, mlps, words = _shortlist(changes, measure, paths.position)
    every: list[Found] = [*threads, *mlps, *words]
    now = {each: each for each in every}
    trials = []
    by_size = sorted(words, key=lambda word: -abs(word.effect))
    for shortlist in threads, mlps, by_size:
        trials += _affordable(shortlist, changes, branches)

    def edits(trial: Trial) -> Sequence[Edit]:
        with changes.run.model.device.computing():
            if trial.own and not isinstance(trial.of, Mlp):
                return changes.of_own_word(trial.of)
            return changes.of_word(trial.of) if isinstance(trial.of, Word) else trial.of.edits

    def so_far() -> Paths:
        each = list(now.values())
        own = [word for word in each if isinstance(word, Word)]
        return replace(
            paths,
            threads=_strongest_first(one for one in each if isinstance(one, Thread)),
            mlps=_strongest_first(one for one in each if isinstance(one, Mlp)),
            words=tuple(word for word in own if not word.from_encoder),
            source_words=tuple(word for word in own if word.from_encoder),
        )

    for word in words:
        if not _work(word, changes, branches):  # No token that counts can see it.
            now[word] = replace(word, measured=True)
    yield so_far()
    waiting = iter(trials)
    for values in branches.measured(map(edits, trials), measure):
        for value, trial in zip(values, waiting, strict=False):
            each, effect = now[trial.of], paths.value - value
            if trial.own:
                now[trial.of] = replace(each, own_effect=effect)
            else:
                now[trial.of] = replace(each, effect=effect, measured=True)
        yield so_far()
    del branches
    paths = so_far()
    yield replace(paths, check=_check(paths, measure), settled=True)


def _shortlist(
    changes: Changes, measure: Measure, position: int
) -> tuple[list[Thread], list[Mlp], list[Word]]:
    gradient = Gradient(changes.run, measure.toward, measure.against, position)
    estimates = Estimates(changes, gradient)
    mlps = [replace(each, edits=changes.of_mlp(each)) for each in estimates.mlps()]
    with changes.run.model.device.computing():
        threads = [replace(each, edits=changes.of_thread(each)) for each in estimates.threads()]
    return threads, mlps, [*estimates.words(False), *estimates.words(True)]


def _affordable(shortlist: Sequence[Found], changes: Changes, branches: Branches) -> list[Trial]:
    """In order, each that there is still room for."""
    run, trials, spent = changes.run, [], 0.0
    tokens = max(LEAST_TOKENS, len(run.ids) + len(run.source_ids))
    for each in shortlist:
        own = [Trial(each)] if each.own_effect is None else [Trial(each, own=True), Trial(each)]
        work = len(own) * _work(each, changes, branches)
        if work and spent + work <= PASSES[type(each)] * tokens:
            trials += own
            spent += work
    return trials


def _work(each: Found, changes: Changes, branches: Branches) -> float:
    if not isinstance(each, Word):
        return branches.work(each.name, each.token)
    if changes.run.model.spec.causal and not each.from_encoder and each.token >= branches.position:
        return 0
    first = next(changes.looking_at(each), None)
    return branches.work(first[0].pattern.name, first[1].start) if first else 0


def _strongest_first(found: Iterable[Each]) -> tuple[Each, ...]:
    return tuple(sorted(found, key=lambda each: -abs(np.nan_to_num(each.effect))))


def _check(paths: Paths, measure: Measure) -> Check | None:
    helpful = [each for each in paths.threads if each.measured and each.effect > 0]
    if not (threads := tuple(each for each in helpful if not each.parked)[:CHECKED]):
        return None
    run, edits = paths.run, [edit for each in threads for edit in each.edits]
    changed = CoreRun.of(run.model, run.given, [*run.edits, *edits], run)
    try:
        [top] = candidates(choices(changed, paths.position), run.model, 1)
    except Error:
        top = None
    return Check(threads, measure.in_run(changed, paths.position), top)
