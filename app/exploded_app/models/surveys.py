"""Which survey a model has: one that the owner named, or else one of its own text."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from weakref import WeakKeyDictionary

from huggingface_hub import constants

from exploded import Error, Model, Survey
from exploded.hosting import path_of
from exploded.hosting.surveys import Reading, file, own_text
from exploded_app.sharing.budget import Budget


class Surveys:
    def __init__(self, budget: Budget, shared: bool) -> None:
        """A shared server neither reads the owner's cache nor writes to it."""
        self.budget, self.shared = budget, shared
        self._named: dict[str, Reading] = {}  # By revision.
        self._own: WeakKeyDictionary[Model, Reading | None] = WeakKeyDictionary()
        self._lock = Lock()

    def name(self, path: Path, models: Iterable[Model]) -> None:
        """It is read now, so that a mistake is the owner's to see, at the terminal."""
        found = file.read(path := path_of(path))
        model = next((each for each in models if each.revision == found.revision), None)
        if model is None:
            raise Error(
                f"{path} is a survey of {found.model} at revision {found.revision[:12]}, which is "
                "not among these models. Name that one with --model, or survey the text again."
            )
        if model.revision in self._named:
            raise Error(f"Two surveys are of {model.name}. Join them: exploded survey --merge")
        file.check_fit(found, model, path)
        self._named[model.revision] = self._counted(Survey(model, found))

    def of(self, model: Model) -> Survey | None:
        reading = self._named.get(model.revision)
        if reading is None and not self.shared:
            if model not in self._own:
                with self._lock:
                    if model not in self._own:
                        self._own[model] = self._cached(model)
            reading = self._own[model]
        return reading.on(model) if reading else None

    def why_not(self, model: Model) -> str | None:
        """Why a client cannot have the model survey its own text."""
        if self.shared:
            return "This server is shared, so only its owner gives it a survey, with --survey."
        return own_text.why_not(model)

    def keep(self, survey: Survey, model: Model) -> None:
        self._own[model] = self._counted(survey)
        try:
            _path(model).parent.mkdir(parents=True, exist_ok=True)
            survey.save(_path(model))
        except (Error, OSError) as error:
            print(f"{error} The survey lasts while {model.name} is loaded.", file=sys.stderr)

    def _cached(self, model: Model) -> Reading | None:
        if not (path := _path(model)).exists():
            return None
        claim = self.budget.claim(path.stat().st_size, "Its survey", model)
        try:
            survey = Survey.open(path, model)
        except Error as error:  # The page then offers to make another.
            print(error, file=sys.stderr)
            with suppress(OSError):
                path.unlink()
            return None
        reading = self._counted(survey)
        self.budget.release(claim)
        return reading

    def _counted(self, survey: Survey) -> Reading:
        reading = Reading.of(survey)
        self.budget.count(reading, reading.nbytes)
        return reading


def _path(model: Model) -> Path:
    name = f"{sha256(model.revision.encode()).hexdigest()[:32]}-{file.FORMAT}.npz"
    return Path(constants.HF_ASSETS_CACHE, "exploded", "surveys", name)
