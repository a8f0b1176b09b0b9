"""Runs by id. A recipe outlives its run's tensors, which are computed again when wanted."""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from threading import Lock, Semaphore
from weakref import WeakValueDictionary

from exploded import Edit, Model, Run
from exploded.errors import Error, OutOfMemory
from exploded.text.prompts import Sequences
from exploded_app.models.catalogue import Catalogue, Entry
from exploded_app.runs.jobs import Job, Jobs
from exploded_app.sharing.budget import Busy

KEPT_SHARE = 0.2  # Of the budget. The rest is for models, and for the runs being computed.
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
        catalogue.on_unload = self._forget
        self.budget.evictors.insert(0, self._evict)

    def job(
        self, entry: Entry, given: Sequences, edits: Sequence[Edit], minor: bool = False
    ) -> Job:
        """Remember a recipe, whose ids are checked and whose edits are fixed."""
        model = self.catalogue.model(entry)
        self.budget.check(model.run_bytes(given), "This run", model)
        revision = model.revision or entry.preset.id
        return self._jobs.remember(Job.of(entry, revision, given, edits), minor)

    def adopt(self, entry: Entry, run: Run) -> None:
        """Keep a run that this process has made, so that its recipe computes nothing."""
        self._keep(self.job(entry, run.given, run.edits), run)

    def run(self, id: str, reuse: Run | None = None) -> Run:
        job = self._jobs.find(id)
        with self._lock:
            turn = self._computing.setdefault(id, Semaphore())
        with turn:  # The page asks for many slices of an evicted run at once.
            return self._kept(id) or deque(self.stream(job, reuse), maxlen=1)[0]

    def stream(self, job: Job, reuse: Run | None = None) -> Iterator[Run]:
        """The run so far after each block, and then all of it. Closing this stops the work."""
        if run := self._kept(job.id):
            blocks = run.model.graph.blocks
            return iter([*(Run(run.model, run.given, run.reader, each) for each in blocks), run])
        model = self.catalogue.model(job.entry)
        reuse = reuse or self._closest(model, job)
        alike = reuse and _digests(reuse.edits) == _digests(job.edits)
        shared = model.shared_tokens(job.given, reuse) if reuse and alike else 0
        with suppress(Busy, Error):
            claim = self.budget.claim(model.run_bytes(job.given, shared), "This run", model)
            return self._computed(job, model, reuse, claim)
        del reuse  # It may be all that is in the way.
        claim = self.budget.claim(model.run_bytes(job.given), "This run", model)
        return self._computed(job, model, None, claim)

    def _computed(self, job: Job, model: Model, reuse: Run | None, claim: object) -> Iterator[Run]:
        yielded = 0
        try:
            for run in model.stream(job.given, job.edits, reuse):
                self._keep(job, run)
                if run.last_block is None or run.last_block.stack != "encoder":
                    self.budget.release(claim)  # All of the run's own memory counts by now.
                yielded += 1
                yield run
        except OutOfMemory:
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

    def demote(self, id: str) -> None:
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
            return model.shared_tokens(job.given, run), -len(digests ^ _digests(run.edits))

        with self._lock:
            runs = [run for run in reversed(self._runs.values()) if run.model is model]
        runs = [run for run in runs if run.source_ids == job.given.source]
        return max(runs, key=nearness, default=None)

    def _keep(self, job: Job, run: Run) -> Run:
        for segment in run.reader.segments():
            self.budget.count(segment, segment.buffer.nbytes)
        # Each value is held twice: as it was given, and on the device.
        self.budget.count(run.reader.editor, 2 * sum(edit.value.nbytes for edit in run.edits))
        if run.last_block is not None:
            return run
        with self._lock:
            self._runs[job.id] = run
            self._runs.move_to_end(job.id)
            while len(self._runs) > MOST_RUNS or (len(self._runs) > 1 and self._keeps_too_much()):
                self._runs.popitem(last=False)
        return run

    def _keeps_too_much(self) -> bool:
        """Rows that runs share count once."""
        readers = [run.reader for run in self._runs.values()]
        held = {id(each): each for read in readers for each in (read.editor, *read.segments())}
        return sum(map(self.budget.size_of, held.values())) > self.kept_bytes

    def _evict(self) -> bool:
        with self._lock:
            return bool(self._runs and self._runs.popitem(last=False))

    def _forget(self, model: Model) -> None:
        with self._lock:
            self._runs = OrderedDict(item for item in self._runs.items() if item[1].model != model)


def _digests(edits: Sequence[Edit]) -> set[str]:
    return {edit.digest for edit in edits}
