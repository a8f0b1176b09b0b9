"""The models that this server offers: its registry, its downloader and its cache, joined up."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Thread

import exploded
from exploded import Model
from exploded.hosting import Device, Folder, limited, resolve
from exploded_app.models.cache import ModelCache
from exploded_app.models.downloader import Downloader
from exploded_app.models.entry import Entry
from exploded_app.models.registry import Registry
from exploded_app.models.surveys import Surveys
from exploded_app.models.training_ids import step_in
from exploded_app.models.trainings import Trainings
from exploded_app.sharing.budget import DEFAULT_SHARE, Budget
from exploded_app.sharing.paths import without_paths

__all__ = ["Catalogue", "Entry"]


class Catalogue:
    def __init__(
        self, device: Device, *named: str | Model, shared: bool = False, memory: int | None = None
    ) -> None:
        """`named` are the owner's models, the default first. A shared server offers no others."""
        self.device, self.can_add = device, not shared
        self.budget = Budget(memory or int(DEFAULT_SHARE * device.memory))
        self.registry, self.downloader = Registry(shared), Downloader(device, shared)
        self.cache = ModelCache(self.registry, device, self.budget)
        self.trainings = Trainings(device, self.budget)
        self.surveys = Surveys(self.budget, shared)
        given = [name if isinstance(name, Model) else resolve(name) for name in named or ["gpt2"]]
        sources = [each for each in given if not isinstance(each, Model)]
        owned = [
            self.cache.take(each)
            if isinstance(each, Model)
            else self.registry.offer(limited(each, sources) if shared else each)
            for each in given
        ]
        self._default, self._owned = owned[0].preset.id, [each.preset.id for each in owned]
        if isinstance(self.default.source, Folder):
            self.model(self.default)

    @property
    def entries(self) -> Mapping[str, Entry]:
        return self.registry.entries

    @property
    def loaded(self) -> Mapping[str, Model]:
        return self.cache.models

    @property
    def default(self) -> Entry:
        return self.entries[self._default]

    def told(self, text: str) -> str:
        """What a client may read of an error."""
        if self.can_add:
            return text
        folders = [entry.folder for entry in self.entries.values() if entry.folder]
        return without_paths(text, folders)

    def find(self, id: str) -> Entry:
        if step := step_in(id):
            return self.trainings.entry(*step)
        return self.cache.current(self.registry.find(id))

    def add(self, text: str) -> Entry:
        return self.find(text) if step_in(text) else self.registry.add(text, self.loaded)

    def is_ready(self, entry: Entry) -> bool:
        return self.cache.is_ready(entry)

    def model(self, entry: Entry) -> Model:
        step = step_in(entry.preset.id)
        return self.trainings.model(*step) if step else self.cache.model(entry)

    def name_surveys(self, paths: Iterable[Path]) -> None:
        """Each must be of one of the owner's models, as that is now."""
        for path in paths:
            entries = map(self.find, self._owned)
            self.surveys.name(path, (self.model(each) for each in entries if self.is_ready(each)))

    def start_download(self, entry: Entry) -> None:
        if not self.is_ready(entry):
            self.downloader.start(entry)

    def prepare_default(self) -> None:
        """In the background, so that the page is live at once."""
        if self.is_ready(self.default):
            Thread(target=self._preload, args=(self.default,), daemon=True).start()
        elif self.default.preset.hub_id:
            self.downloader.start(self.default)

    def _preload(self, entry: Entry) -> None:
        with suppress(exploded.Error):  # The first run meets the same error, and reports it.
            self.model(entry)
