"""Runs by id. A recipe outlives its run's tensors, which are computed again when wanted."""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import median
from threading import Lock, Semaphore
from weakref import WeakValueDictionary

from exploded import Edit, Error, Model, Run
from exploded.analysis.sampling import Sampling
from exploded.hosting import OutOfMemory, Sequences, growth, holdings, is_in_pieces, logit_bytes
from exploded_app.models.catalogue import Catalogue
from exploded_app.models.entry import Entry
from exploded_app.runs.gradients import Gradients
from exploded_app.runs.jobs import Job, Jobs
from exploded_app.sharing.budget import Busy, Claim

KEPT_SHARE = 0.5  # Of the budget, besides the largest run. All of them go when room is needed.
MOST_RUNS = 256


class RunStore:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.budget = catalogue, catalogue.budget
        self.kept_bytes = int(KEPT_SHARE * self.budget.total)
        self.held: dict[str, Edit] = {}  # Made in this process, with values that no link spells.
        self._jobs = Jobs()
        self._runs: OrderedDict[str, Run] = OrderedDict()  # The latest used is last.
        self._lock = Lock()
        self._computing: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
        catalogue.cache.on_unload = self._forget
        self.budget.evictors.insert(0, self._evict)
        self.gradients = Gradients(self.budget)

    def job(self, entry: Entry, given: Sequences, edits: Sequence[Edit]) -> Job:
        """Remember a recipe, whose ids are checked and whose edits are fixed."""
        model = self.catalogue.model(entry)
        self.budget.check(model.run_bytes(given), "This run", model)
        return self._remember(entry, model, given, edits, minor=False)

    def adopt(self, entry: Entry, run: Run) -> None:
        """Keep a run that this process has made, so that its recipe computes nothing."""
        self._keep(self.job(entry, run.given, run.edits), run)

    def run(self, id: str) -> Run:
        job = self._jobs.find(id)
        with self._lock:
            turn = self._computing.setdefault(id, Semaphore())
        with turn:  # The page asks for many slices of an evicted run at once.
            return self._kept(id) or deque(self.stream(job), maxlen=1)[0]

    def stream(self, job: Job) -> Iterator[Run]:
        """The run so far after each block, and then all of it. Closing this stops the work."""
        if run := self._kept(job.id):
            return iter([*map(run.up_to, run.graph.blocks), run])
        model = self.catalogue.model(job.entry)
        reuse = self._closest(model, job)
        alike = reuse and _digests(reuse.edits) == _digests(job.edits)
        shared = reuse.shared_tokens(job.given) if reuse and alike else 0
        size = model.run_bytes(job.given)
        if reuse and shared:
            size = growth(reuse, shared, [len(job.given.ids) - shared])
        with suppress(Busy, Error):
            claim = self.budget.claim(size, "This run", model, for_run=True)
            return self._computed(job, model, reuse, claim)
        del reuse  # It may be all that is in the way.
        claim = self.budget.claim(model.run_bytes(job.given), "This run", model, for_run=True)
        return self._computed(job, model, None, claim)

    def generation(
        self, job: Job, most: int, sampling: Sampling, seed: int | None
    ) -> tuple[Run, Iterator[tuple[str, Run]]]:
        """The prompt's run, and each longer one with its id. Room for all is set aside first."""
        model, length = self.catalogue.model(job.entry), len(job.given.ids)
        most = min(most, model.spec.context - length)
        what = f"Writing up to {most:,} tokens"
        longest = replace(job.given, ids=(0,) * (length + most))
        self.budget.check(model.run_bytes(longest), what, model)

        def room_after(start: Run) -> Claim:
            size = growth(start, length, [1] * most) + 2 * logit_bytes(start)
            return self.budget.claim(size, what, model)

        start, claim = self.run(job.id), None
        if is_in_pieces(start):
            with suppress(Error):
                claim = room_after(start)
            if claim is None:  # In one piece it keeps no other run's rows, and is copied less.
                del start
                self._forget(model)
                start = self.run(job.id)
        claim = claim or room_after(start)
        return start, self._written(job, start, claim, most, sampling, seed)

    def _written(
        self, job: Job, start: Run, claim: Claim, most: int, sampling: Sampling, seed: int | None
    ) -> Iterator[tuple[str, Run]]:
        """It asks nothing more of the budget or the catalogue, so neither can refuse it midway."""
        size, given = self.budget.size_of(claim), _owned(start)

        def extended(earlier: Run, id: int) -> Run:
            nonlocal job
            if earlier is not start:
                self._demote(job.id)
            longer = replace(job.given, ids=(*earlier.ids, id))
            job = self._remember(job.entry, start.model, longer, job.edits, minor=True)
            run = self._kept(job.id) or deque(self._computed(job, start.model, earlier), 1)[0]
            own = [each for key, each in _owned(run).items() if key not in given]
            self.budget.resize(claim, max(0, size - sum(map(self.budget.size_of, own))))
            return run

        for run in start.continuations(most, sampling, seed, extended):
            yield job.id, run

    def _remember(
        self, entry: Entry, model: Model, given: Sequences, edits: Sequence[Edit], minor: bool
    ) -> Job:
        revision = model.revision or entry.preset.id
        return self._jobs.remember(Job.of(entry, revision, given, edits), minor)

    def _computed(
        self, job: Job, model: Model, reuse: Run | None, claim: Claim | None = None
    ) -> Iterator[Run]:
        yielded = 0
        try:
            for run in model.stream(job.given, job.edits, reuse):
                self._keep(job, run)
                if run.last_block is None or run.last_block.stack != "encoder":
                    self.budget.release(claim)  # All of the run's own memory counts by now.
                yielded += 1
                yield run
        except OutOfMemory:
            self.gradients.forget()
            with self._lock:
                if not self._runs:
                    raise
                self._runs.clear()
        else:
            return
        del reuse
        for number, run in enumerate(model.stream(job.given, job.edits)):
            if number >= yielded:
                yield self._keep(job, run)

    def _demote(self, id: str) -> None:
        """Make it the first to be evicted: a longer run has all of its rows."""
        with self._lock:
            if id in self._runs:
                self._runs.move_to_end(id, last=False)

    def _kept(self, id: str) -> Run | None:
        with self._lock:
            if id in self._runs:
                self._runs.move_to_end(id)
            return self._runs.get(id)

    def _closest(self, model: Model, job: Job) -> Run | None:
        """The kept run with the longest shared prefix and, of those, the nearest edits."""
        digests = _digests(job.edits)

        def nearness(run: Run) -> tuple[int, int]:
            return run.shared_tokens(job.given), -len(digests ^ _digests(run.edits))

        with self._lock:
            runs = [run for run in reversed(self._runs.values()) if run.model is model]
        runs = [run for run in runs if run.source_ids == job.given.source]
        return max(runs, key=nearness, default=None)

    def _keep(self, job: Job, run: Run) -> Run:
        for thing, size in holdings(run):
            self.budget.count(thing, size)
        if run.last_block is not None:
            return run
        with self._lock:
            self._runs[job.id] = run
            self._runs.move_to_end(job.id)
            if len(self._runs) > MOST_RUNS:  # Many short runs push out no long one.
                lengths = {id: sum(each.given.lengths) for id, each in self._runs.items()}
                usual = max(lengths[job.id], median(lengths.values()))
                del self._runs[next(id for id, length in lengths.items() if length <= usual)]
            while self._keeps_too_much():
                self._runs.popitem(last=False)
        return run

    def _keeps_too_much(self) -> bool:
        """Rows that runs share count once."""
        if self.budget.used <= self.kept_bytes:
            return False
        owned, size_of = list(map(_owned, self._runs.values())), self.budget.size_of
        largest = max(sum(map(size_of, own.values())) for own in owned)
        every = {key: each for own in owned for key, each in own.items()}
        return sum(map(size_of, every.values())) - largest > self.kept_bytes

    def _evict(self) -> bool:
        with self._lock:
            return bool(self._runs and self._runs.popitem(last=False))

    def _forget(self, model: Model) -> None:
        self.gradients.forget(model)
        with self._lock:
            self._runs = OrderedDict(item for item in self._runs.items() if item[1].model != model)


def _owned(run: Run) -> dict[int, object]:
    """What the budget counts of it, by id."""
    return {id(each): each for each, _ in holdings(run)}


def _digests(edits: Sequence[Edit]) -> set[str]:
    return {edit.digest for edit in edits}
