"""The models that are in memory: as many as fit, and each of one save."""

import gc
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Lock

import exploded
from exploded import Blueprint, Model
from exploded.hosting import Device, Folder, Preset, UnknownName, footprint
from exploded_app.models.entry import Entry, NotReady, opening
from exploded_app.models.listing import listed_as
from exploded_app.models.registry import Registry
from exploded_app.sharing.budget import Budget


class Outdated(UnknownName):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has been saved again, and its earlier weights are gone. Make the run again, "
            "to use the new ones."
        )


class ModelCache:
    def __init__(self, registry: Registry, device: Device, budget: Budget) -> None:
        self.registry, self.device, self.budget = registry, device, budget
        self.models: OrderedDict[str, Model] = OrderedDict()  # The latest used is last.
        self.on_unload: Callable[[Model], None] = lambda model: None
        self._lock, self._reloading = Lock(), Lock()
        budget.evictors.append(lambda: self.unload(keep=1))

    def is_ready(self, entry: Entry) -> bool:
        return entry.preset.id in self.models or entry.has_weights

    def current(self, entry: Entry) -> Entry:
        """A model that is not in memory will be read from its files as they are now."""
        is_gone = entry.preset.id not in self.models and entry.has_changed
        return self._succeed(entry, entry.renewed()) if is_gone else entry

    def model(self, entry: Entry) -> Model:
        id = entry.preset.id
        with entry.loading:
            if entry.outdated:
                raise Outdated(entry.preset.name)
            model = self.models.get(id) or entry.given or self._load(entry)
            with self._lock:
                if entry.outdated:  # Meanwhile.
                    raise Outdated(entry.preset.name)
                self.models[id] = model
                self.models.move_to_end(id)
        return model

    def reload(self, id: str) -> Entry:
        """Take a model's latest save. If that cannot be loaded, the one in memory stays."""
        with self._reloading:
            entry = self.current(self.registry.find(id))
            if entry.has_changed:
                new = entry.renewed()
                entry = self._succeed(entry, new, self._load(new))
        self.model(entry)
        return entry

    def take(self, model: Model) -> Entry:
        """A model that the owner's process has made. It replaces any other copy of itself."""
        preset = listed_as(model)
        with self._lock:
            entry = self.registry.entries.get(preset.id) or Entry(preset, "")
            if entry.revision not in (None, model.revision):
                entry.outdated, entry = True, entry.renewed()
            if (other := self.models.pop(preset.id, model)) is not model:
                self.on_unload(other)
            entry.described = entry.given = model
            entry.revision, entry.saved = model.revision, None
            self.registry.put(entry)
        return entry

    def unload(self, keep: int) -> bool:
        """The model used longest ago, if more than `keep` are loaded."""
        with self._lock:
            if len(self.models) <= keep:
                return False
            self.on_unload(self.models.popitem(last=False)[1])
        gc.collect()
        return True

    def _succeed(self, old: Entry, new: Entry, model: Model | None = None) -> Entry:
        """Gives the entry in force, which is not `new` if another request was here first."""
        id = old.preset.id
        with self._lock:
            if not old.outdated:
                old.outdated = True
                if earlier := self.models.pop(id, None):
                    self.on_unload(earlier)
                if model:
                    self.models[id] = model
                self.registry.put(new)
            return self.registry.entries[id]

    def _load(self, entry: Entry) -> Model:
        preset = entry.preset
        if not self.is_ready(entry):
            raise NotReady(
                f"The weights of {preset.name} are not on this machine. Get them from the page, "
                f"or with `exploded download {preset.id}`."
                if preset.hub_id
                else f"{preset.name} has no published weights, so it cannot run. Choose another."
            )
        saved, blueprint = entry.stamps(), entry.blueprint
        if isinstance(entry.source, Folder):
            with suppress(exploded.Error):  # The load says better what is wrong.
                blueprint = exploded.describe(replace(entry.source))  # Its config as it is now.
        size = footprint(blueprint, self.device, self.budget.total)
        self.budget.check(size, preset.name)  # Before anything is unloaded for it.
        while size + sum(map(self.budget.size_of, self.models.copy().values())) > self.budget.total:
            self.unload(keep=0)
        claim = self.budget.claim(size, preset.name)
        model = exploded.load(entry.source, self.device)
        self.budget.release(claim)
        self.budget.count(model, size)
        if entry.revision not in (None, model.revision) or (preset.hub_id and entry.has_changed):
            self._succeed(entry, entry.renewed())
            raise Outdated(preset.name)
        entry.revision, entry.saved = model.revision, saved
        # The files have the last word on the design. This copy does not keep the weights alive.
        entry.described = Blueprint(model.name, model.spec)
        if isinstance(entry.source, Folder):
            entry.preset = opening(Preset(preset.id, preset.name), model, model.tokenizer)
        return model
