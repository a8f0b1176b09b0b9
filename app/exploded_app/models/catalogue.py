"""The models that this server offers. A client can name these, and nothing else."""

import gc
import sys
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from math import ceil
from pathlib import Path
from threading import Lock, Thread

import exploded
from exploded import Blueprint, Model
from exploded.checkpoints.cache import cached
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.saves import Stamps, stamps
from exploded.devices import Device
from exploded.errors import UnknownName, nearest
from exploded.fit import MAPPED_SHARE, fitted
from exploded.loading import is_downloaded
from exploded.presets import PRESETS, Preset
from exploded.sources import Source, on_hub, resolve
from exploded.text.tokens import NoTokenizer, Tokenizer
from exploded_app.models.downloads import Download
from exploded_app.models.listing import listed_as
from exploded_app.models.relatives import relative
from exploded_app.sharing.budget import DEFAULT_SHARE, Budget
from exploded_app.sharing.paths import without_paths

MOST_ADDED = 32  # By clients. Past it, the oldest that is not in use is forgotten.


class NotReady(exploded.Error):
    """The model's weights are not on this machine."""


class Outdated(UnknownName):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has been saved again, and its earlier weights are gone. Ask again, and post "
            "any run's recipe to /api/runs first."
        )


@dataclass(eq=False)
class Entry:
    """Once loaded, it stands for that one revision. A later save gets an entry of its own."""

    preset: Preset
    source: Source | str  # Empty for a design, which has no weights anywhere.
    download: Download | None = None
    loading: Lock = field(default_factory=Lock)
    described: Blueprint | None = None
    given: Model | None = None  # Handed over ready, with no files to load it from.
    revision: str | None = None
    saved: Stamps | None = None  # Its files, as they were before it was loaded.
    outdated: bool = False
    rewrites: int = 0  # Of a hub model's files, whose commit stays the same if they are edited.

    @classmethod
    def designed(cls, blueprint: Blueprint) -> "Entry":
        return cls(Preset("design", blueprint.name), "", described=blueprint)

    @property
    def blueprint(self) -> Blueprint:
        self.described = self.described or exploded.describe(self.source)
        return self.described

    @property
    def folder(self) -> Path | None:
        if self.given:
            return self.given.folder
        return self.source.path if isinstance(self.source, Folder) else None

    @property
    def has_changed(self) -> bool:
        """Whether another save is there to load. Files that have only gone are not one."""
        return self.saved is not None and not self.stamps().items() <= self.saved.items()

    def stamps(self) -> Stamps:
        hub_id = self.preset.hub_id
        folder = cached(hub_id) if hub_id else self.source
        return stamps(folder) if isinstance(folder, Folder) else {}

    def renewed(self) -> "Entry":
        rewrites = self.rewrites + bool(self.preset.hub_id)
        return Entry(self.preset, self.source, described=self.described, rewrites=rewrites)


class Catalogue:
    def __init__(
        self, device: Device, *named: str | Model, shared: bool = False, memory: int | None = None
    ) -> None:
        """`named` are the owner's models, the default first. A shared server offers no others.

        A visitor must not fill the owner's disk, or reach private models with the owner's login.
        """
        self.device, self.can_add = device, not shared
        self.budget = Budget(memory or int(DEFAULT_SHARE * device.memory))
        self.budget.evictors.append(lambda: self._unload(keep=1))
        # Replaced and never changed, so that it can be read without the lock.
        self.entries = {id: Entry(preset, preset) for id, preset in PRESETS.items() if not shared}
        self.loaded: OrderedDict[str, Model] = OrderedDict()  # The latest used is last.
        self.on_unload: Callable[[Model], None] = lambda model: None
        self._lock, self._reloading = Lock(), Lock()
        self._added: list[str] = []
        owned = [
            self.take(name) if isinstance(name, Model) else self._offer(resolve(name))
            for name in named or ["gpt2"]
        ]
        self._default = owned[0].preset.id
        if isinstance(self.default.source, Folder):
            self.model(self.default)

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
        """A model that is not in memory will be read from its files as they are now."""
        if entry := self._entry(id):
            is_gone = entry.preset.id not in self.loaded and entry.has_changed
            return self._succeed(entry, entry.renewed()) if is_gone else entry
        raise UnknownName(
            f"This server has no model {id[:200]!r}.{nearest(id, self.entries)} "
            f"It has {', '.join(self.entries)}. Others are named with --model when it starts"
            + (", or added by their Hugging Face id." if self.can_add else ".")
        )

    def add(self, text: str) -> Entry:
        """A client's model. It is looked for on the hub, and never among this machine's folders."""
        preset = on_hub(text)
        if entry := self._entry(preset.id if preset else text.strip()):
            return entry
        if not self.can_add:
            raise exploded.Error(
                "This server is shared, so only its owner adds models, with --model when it starts."
            )
        if preset is None:
            raise exploded.Error(
                f"{text[:200]!r} is not a Hugging Face id. Give one like openai-community/gpt2, or "
                "the address of its page. A folder is named with --model when the server starts."
            )
        new = _described(preset, preset)
        new.preset = replace(new.preset, download_megabytes=_megabytes(preset.id, new.blueprint))
        with self._lock:
            if entry := self._entry(preset.id):
                return entry
            dropped = self._make_room()
            self._added.append(preset.id)
            kept = {id: entry for id, entry in self.entries.items() if id != dropped}
            self.entries = kept | {preset.id: new}
        return new

    def take(self, model: Model) -> Entry:
        """A model that the owner's process has made. It replaces any other copy of itself."""
        preset = listed_as(model)
        with self._lock:
            entry = self.entries.get(preset.id) or Entry(preset, "")
            if entry.revision not in (None, model.revision):
                entry.outdated, entry = True, entry.renewed()
            if (other := self.loaded.pop(preset.id, model)) is not model:
                self.on_unload(other)
            entry.described = entry.given = model
            entry.revision, entry.saved = model.revision, None
            self.entries = self.entries | {preset.id: entry}
        return entry

    def is_ready(self, entry: Entry) -> bool:
        return bool(entry.given or entry.preset.id in self.loaded) or (
            entry.source != "" and is_downloaded(entry.source)
        )

    def model(self, entry: Entry) -> Model:
        id = entry.preset.id
        with entry.loading:
            if entry.outdated:
                raise Outdated(entry.preset.name)
            model = self.loaded.get(id) or entry.given or self._load(entry)
            with self._lock:
                if entry.outdated:  # Meanwhile.
                    raise Outdated(entry.preset.name)
                self.loaded[id] = model
                self.loaded.move_to_end(id)
        return model

    def reload(self, id: str) -> Entry:
        """Take a model's latest save. If that cannot be loaded, the one in memory stays."""
        with self._reloading:
            entry = self.find(id)
            if entry.has_changed:
                new = entry.renewed()
                entry = self._succeed(entry, new, self._load(new))
        self.model(entry)
        return entry

    def prepare_default(self) -> None:
        """In the background, so that the page is live at once."""
        if self.is_ready(self.default):
            Thread(target=self._preload, args=(self.default,), daemon=True).start()
        elif self.default.preset.hub_id:
            self.start_download(self.default)

    def start_download(self, entry: Entry) -> None:
        if self.is_ready(entry):
            return
        if entry.preset.hub_id is None:
            raise NotReady(f"{entry.preset.name} has no published weights to download.")
        with self._lock:
            if entry.download is None or not entry.download.running:
                entry.download = Download(lambda download: self._fetch(entry, download))

    def cancel_download(self, entry: Entry) -> None:
        if not self.can_add:
            raise exploded.Error("This server is shared, and others may be waiting for the model.")
        with self._lock:
            if entry.download:
                entry.download.cancel()
            entry.download = None

    def _entry(self, id: str) -> Entry | None:
        same = (entry for entry in self.entries.values() if entry.preset.has_hub_id(id))
        return self.entries.get(id) or next(same, None)

    def _succeed(self, old: Entry, new: Entry, model: Model | None = None) -> Entry:
        """Gives the entry in force, which is not `new` if another request was here first."""
        id = old.preset.id
        with self._lock:
            if not old.outdated:
                old.outdated = True
                if earlier := self.loaded.pop(id, None):
                    self.on_unload(earlier)
                if model:
                    self.loaded[id] = model
                self.entries = self.entries | {id: new}
            return self.entries[id]

    def _offer(self, source: Source) -> Entry:
        """A mistake in what the owner named is theirs to see, at the terminal."""
        if isinstance(source, Folder):
            exploded.describe(source)
            source.weight_files()
            for n in count(1):
                name = f"{source.name}-{n}" if n > 1 else source.name
                other = self.entries.get(f"local/{name}")
                if other is None or other.source == source:
                    break
            preset = Preset(f"local/{name}", name)
        else:
            preset = source
        if preset.id not in self.entries:
            known = preset.id in PRESETS
            self.entries[preset.id] = Entry(preset, preset) if known else _described(preset, source)
        return self.entries[preset.id]

    def _make_room(self) -> str | None:
        if len(self._added) < MOST_ADDED:
            return None
        for id in self._added:
            download = self.entries[id].download
            if not (id in self.loaded or (download and download.running)):
                self._added.remove(id)
                return id
        raise exploded.Error(
            f"{MOST_ADDED} added models are in use, which is the limit. Cancel a download, or "
            "start the server again."
        )

    def _fetch(self, entry: Entry, download: Download) -> None:
        try:
            exploded.download(entry.source, download.advance, self.device)
        except exploded.Error as error:
            print(error, file=sys.stderr)
            raise

    def _preload(self, entry: Entry) -> None:
        with suppress(exploded.Error):  # The first run meets the same error, and reports it.
            self.model(entry)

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
                blueprint = exploded.describe(entry.source.path)
        size = blueprint.counts.weight_bytes
        if fitted(blueprint, self.device) is not self.device:
            # The system can drop a file's pages from its cache, so they never fill the budget.
            size = min(size // 2, int(MAPPED_SHARE * self.budget.total))
        self.budget.check(size, preset.name)  # Before anything is unloaded for it.
        while size + sum(map(self.budget.size_of, self.loaded.copy().values())) > self.budget.total:
            self._unload(keep=0)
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
            entry.preset = _opening(Preset(preset.id, preset.name), model, model.tokenizer)
        return model

    def _unload(self, keep: int) -> bool:
        """The model used longest ago, if more than `keep` are loaded."""
        with self._lock:
            if len(self.loaded) <= keep:
                return False
            self.on_unload(self.loaded.popitem(last=False)[1])
        gc.collect()
        return True


def _described(preset: Preset, source: Source) -> Entry:
    """A model that is no preset."""
    blueprint = exploded.describe(source)
    tokenizer = source.tokenizer() if isinstance(source, Folder) else None
    return Entry(_opening(preset, blueprint, tokenizer), source, described=blueprint)


def _opening(preset: Preset, blueprint: Blueprint, tokenizer: Tokenizer | None) -> Preset:
    """With the prompt to open on. With an encoder, that is a task that its design suits."""
    if isinstance(tokenizer, NoTokenizer):
        tokens = min(7, blueprint.spec.vocabulary - 1, blueprint.spec.context)
        preset = replace(preset, prompt=" ".join(str(id + 1) for id in range(tokens)))
    elif blueprint.spec.encoder_blocks and (small := relative(preset.id, blueprint)):
        preset = replace(preset, prompt=small.prompt)
    return preset


def _megabytes(hub_id: str, blueprint: Blueprint) -> int | None:
    """The size of the one file, or for shards what the config's number type comes to."""
    from exploded.checkpoints import hub

    config = hub.fetch_config(hub_id).config.values
    number_type = str(config.get("dtype") or config.get("torch_dtype"))
    each = {"float32": 4, "float16": 2, "bfloat16": 2}.get(number_type, 0)
    return ceil((hub.weights_size(hub_id) or each * blueprint.parameters) / 10**6) or None
