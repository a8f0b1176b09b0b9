"""Runs by id. A recipe outlives its run's tensors, which are computed again when wanted."""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock, Semaphore
from weakref import WeakValueDictionary

from exploded import Edit, Model, Run
from exploded.errors import OutOfMemory, UnknownName
from exploded.prompts import Sequences
from exploded_app.catalogue import Catalogue, Entry

RUNS_SHARE = 0.15  # Of the device's memory.
MOST_RUNS = 64
MOST_RECIPE_BYTES = 2**27


@dataclass(frozen=True)
class Job:
    """A checked recipe."""

    id: str
    entry: Entry
    given: Sequences
    edits: tuple[Edit, ...]

    @property
    def bytes(self) -> int:
        return (
            500 + 36 * sum(self.given.lengths) + sum(500 + edit.value.nbytes for edit in self.edits)
        )


class RunStore:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.budget = int(RUNS_SHARE * catalogue.device.memory)
        self._jobs: OrderedDict[str, Job] = OrderedDict()  # In both, the latest used is last.
        self._runs: OrderedDict[str, Run] = OrderedDict()
        self._job_bytes = 0
        self._lock = Lock()
        self._computing: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
        catalogue.on_unload = self._forget

    def job(self, entry: Entry, given: Sequences, edits: Sequence[Edit]) -> Job:
        """Remember a recipe, whose ids are checked and whose edits are fixed."""
        recipe = (self.catalogue.model(entry).revision, given, [edit.digest for edit in edits])
        job = Job(sha256(repr(recipe).encode()).hexdigest()[:24], entry, given, tuple(edits))
        with self._lock:
            self._job_bytes += 0 if self._jobs.pop(job.id, None) else job.bytes
            self._jobs[job.id] = job
            while self._job_bytes > MOST_RECIPE_BYTES and len(self._jobs) > 1:
                self._job_bytes -= self._jobs.popitem(last=False)[1].bytes
        return job

    def run(self, id: str) -> Run:
        with self._lock:
            if id not in self._jobs:
                raise UnknownName(
                    f"This server does not know the run {id[:40]!r}. Post its recipe to /api/runs "
                    "again."
                )
            self._jobs.move_to_end(id)
            job = self._jobs[id]
            turn = self._computing.setdefault(id, Semaphore())
        with turn:  # The page asks for many slices of an evicted run at once.
            with self._lock:
                if id in self._runs:
                    self._runs.move_to_end(id)
                    return self._runs[id]
            return deque(self.stream(job), maxlen=1)[0]

    def stream(self, job: Job) -> Iterator[Run]:
        """The run so far after each block, and then all of it. Closing this stops the work."""
        model = self.catalogue.model(job.entry)
        yielded = 0
        try:
            for run in model.stream(job.given, job.edits, self._closest(model, job)):
                yielded += 1
                yield self.keep(job, run)
        except OutOfMemory:
            with self._lock:
                if not self._runs:
                    raise
                self._runs.clear()
        else:
            return
        for number, run in enumerate(model.stream(job.given, job.edits)):
            if number >= yielded:
                yield self.keep(job, run)

    def _closest(self, model: Model, job: Job) -> Run | None:
        """The kept run with the longest shared prefix and, of those, the nearest edits."""
        digests = {edit.digest for edit in job.edits}

        def nearness(run: Run) -> tuple[bool, int, int]:
            unlike = digests ^ {edit.digest for edit in run.edits}
            alike = run.model is model and run.source_ids == job.given.source
            return alike, model.shared_tokens(job.given, run), -len(unlike)

        with self._lock:
            runs = list(reversed(self._runs.values()))
        return max(runs, key=nearness, default=None)

    def keep(self, job: Job, run: Run) -> Run:
        if run.last_block is not None:
            return run
        with self._lock:
            self._runs[job.id] = run
            self._runs.move_to_end(job.id)
            while len(self._runs) > MOST_RUNS or (len(self._runs) > 1 and self._over_budget()):
                self._runs.popitem(last=False)
        return run

    def _over_budget(self) -> bool:
        """Rows that runs share count once."""
        readers = [r for run in self._runs.values() for r in (run.reader, run.reader.source) if r]
        pieces = [piece for reader in readers for piece in reader.record.pieces]
        sizes = {id(piece.segment): piece.segment.buffer.nbytes for piece in pieces}
        return bool(sum(sizes.values()) > self.budget)

    def _forget(self, model: Model) -> None:
        with self._lock:
            self._runs = OrderedDict(item for item in self._runs.items() if item[1].model != model)
