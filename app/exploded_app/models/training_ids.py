"""A training run's id spells its settings, so that any server can compute its steps again.

A text is too long for an id, which has its hash instead.
"""

import re
from collections import OrderedDict
from hashlib import sha256
from threading import Lock
from typing import cast

from exploded import Error
from exploded.hosting import UnknownName
from exploded.hosting.training import Settings, TaskName

MOST_STEPS = 2000
MOST_TEXT = 20_000  # Letters. A link holds them.
MOST_TEXTS = 256  # That are remembered.

RUN = re.compile(
    r"(?:(?P<task>repeat|sort)|text-(?P<hash>[0-9a-f]{24}))-b(?P<blocks>[0-9])-h(?P<heads>[0-9])"
    r"-r(?P<rate>[0-9]{1,4}(?:\.[0-9]{1,24})?(?:e-[0-9]{1,2})?)-s(?P<seed>[0-9]{1,10})"
)
STEP = re.compile(f"(?P<run>{RUN.pattern})-step(?P<number>[0-9]{{1,9}})")


def id_of(settings: Settings) -> str:
    task = settings.task if settings.text is None else f"text-{_hash(settings.text)}"
    rate = repr(settings.learning_rate).removesuffix(".0")
    return f"{task}-b{settings.blocks}-h{settings.heads}-r{rate}-s{settings.seed}"


def model_id(run: str, number: int) -> str:
    return f"{run}-step{number}"


def step_in(id: str) -> tuple[str, int] | None:
    """The run and the step, if this is the id of such a model."""
    found = STEP.fullmatch(id)
    return (found["run"], int(found["number"])) if found else None


def check_step(number: int) -> None:
    if not 0 <= number <= MOST_STEPS:
        raise Error(
            f"There is no step {number:,}: this server trains from step 0 to {MOST_STEPS:,}. "
            "For more, use `exploded train`."
        )


class Texts:
    """The texts that were posted, by hash. Nothing lists them."""

    def __init__(self) -> None:
        self._texts: OrderedDict[str, str] = OrderedDict()  # The latest used is last.
        self._lock = Lock()

    @staticmethod
    def check(text: str) -> None:
        if len(text) > MOST_TEXT:
            raise Error(
                f"The text has {len(text):,} letters, and this server's limit is {MOST_TEXT:,}. "
                "Cut it, or use `exploded train`."
            )

    def remember(self, text: str) -> None:
        key = _hash(text)
        with self._lock:
            self._texts[key] = self._texts.pop(key, text)
            if len(self._texts) > MOST_TEXTS:
                self._texts.popitem(last=False)

    def settings(self, id: str) -> Settings:
        found = RUN.fullmatch(id)
        if found is None:
            raise UnknownName(
                f"{id[:200]!r} is not the id of a training run. Post its settings to "
                "/api/trainings, which gives one."
            )
        text = found["hash"] and self._recall(found["hash"])
        sizes = int(found["blocks"]), int(found["heads"])
        task = cast(TaskName, found["task"] or "text")
        return Settings(task, *sizes, float(found["rate"]), int(found["seed"]), text)

    def _recall(self, key: str) -> str:
        with self._lock:
            if key in self._texts:
                self._texts.move_to_end(key)
                return self._texts[key]
        raise UnknownName(
            "This server does not hold the text that this model was trained on. Train on it "
            "again: in the page's Learn, or by posting it to /api/trainings."
        )


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
