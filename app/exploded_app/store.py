"""Runs by id. A recipe outlives its run's tensors, which are computed again when wanted."""

from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock

from exploded import Model, Run
from exploded.errors import OutOfMemory, UnknownName
from exploded_app.catalogue import Catalogue, Entry

RUNS_SHARE = 0.15  # Of the device's memory.
MOST_RUNS = 64
MOST_RECIPE_TOKENS = 2_000_000


@dataclass(frozen=True)
class Job:
    """A checked recipe."""

    id: str
    entry: Entry
    ids: tuple[int, ...]


class RunStore:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.budget = int(RUNS_SHARE * catalogue.device.memory)
        self._jobs: OrderedDict[str, Job] = OrderedDict()  # In both, the latest used is last.
        self._runs: OrderedDict[str, Run] = OrderedDict()
        self._job_tokens = 0
        self._lock = Lock()

    def accept(self, model_id: str, prompt: str | list[int], bos: bool | None) -> Job:
        entry = self.catalogue.find(model_id)
        model = self.catalogue.model(entry)
        ids = model.encode(prompt, bos)
        job = Job(sha256(repr((model.revision, ids)).encode()).hexdigest()[:24], entry, ids)
        with self._lock:
            self._job_tokens += 0 if self._jobs.pop(job.id, None) else len(ids)
            self._jobs[job.id] = job
            while self._job_tokens > MOST_RECIPE_TOKENS:
                self._job_tokens -= len(self._jobs.popitem(last=False)[1].ids)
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
            if id in self._runs:
                self._runs.move_to_end(id)
                return self._runs[id]
        return deque(self.stream(job), maxlen=1)[0]

    def stream(self, job: Job) -> Iterator[Run]:
        """The run so far after each block, and then all of it. Closing this stops the work."""
        model = self.catalogue.model(job.entry)
        given = 0
        try:
            for run in model.stream(job.ids, reuse=self._closest(model, job.ids)):
                given += 1
                yield self._kept(job, run)
        except OutOfMemory:
            with self._lock:
                if not self._runs:
                    raise
                self._runs.clear()
        else:
            return
        for number, run in enumerate(model.stream(job.ids)):
            if number >= given:
                yield self._kept(job, run)

    def _closest(self, model: Model, ids: tuple[int, ...]) -> Run | None:
        with self._lock:
            runs = list(reversed(self._runs.values()))
        return max(runs, key=lambda run: model.shared_tokens(ids, run), default=None)

    def _kept(self, job: Job, run: Run) -> Run:
        if run.last_block is not None:
            return run
        with self._lock:
            loaded = list(self.catalogue.loaded.values())
            self._runs = OrderedDict(item for item in self._runs.items() if item[1].model in loaded)
            self._runs[job.id] = run
            self._runs.move_to_end(job.id)
            while len(self._runs) > 1 and (
                len(self._runs) > MOST_RUNS
                or sum(kept.reader.record.bytes for kept in self._runs.values()) > self.budget
            ):
                self._runs.popitem(last=False)
        return run
