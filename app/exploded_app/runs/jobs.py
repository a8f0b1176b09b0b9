"""Checked recipes, remembered by their hash."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock

from exploded import Edit
from exploded.hosting import Sequences, UnknownName
from exploded_app.models.entry import Entry

SHELF_BYTES = 2**26
HEAVY_BYTES = 2**16


@dataclass(frozen=True)
class Job:
    id: str
    entry: Entry
    given: Sequences
    edits: tuple[Edit, ...]

    @classmethod
    def of(cls, entry: Entry, revision: str, given: Sequences, edits: Sequence[Edit]) -> "Job":
        digests = [edit.digest for edit in edits]
        recipe = (entry.preset.id, entry.rewrites, revision, given.ids, given.source, digests)
        return cls(sha256(repr(recipe).encode()).hexdigest()[:24], entry, given, tuple(edits))

    @property
    def bytes(self) -> int:
        edits = sum(500 + edit.value.nbytes for edit in self.edits)
        return 500 + 36 * sum(self.given.lengths) + edits


class Jobs:
    """Heavy recipes and minor ones have their own shelf, so that they push out no others."""

    def __init__(self) -> None:
        self._shelves: list[OrderedDict[str, Job]] = [OrderedDict(), OrderedDict()]
        self._bytes = [0, 0]
        self._lock = Lock()

    def remember(self, job: Job, minor: bool) -> Job:
        heavy = minor or job.bytes > HEAVY_BYTES
        with self._lock:
            shelf = self._shelves[heavy]
            self._bytes[heavy] += 0 if shelf.pop(job.id, None) else job.bytes
            shelf[job.id] = job
            while self._bytes[heavy] > SHELF_BYTES and len(shelf) > 1:
                self._bytes[heavy] -= shelf.popitem(last=False)[1].bytes
        return job

    def find(self, id: str) -> Job:
        with self._lock:
            for shelf in self._shelves:
                if id in shelf:
                    shelf.move_to_end(id)
                    return shelf[id]
        raise UnknownName(
            f"This server does not know the run {id[:40]!r}. Post its recipe to /api/runs again."
        )
