"""The models that this server offers. A client can name these, and nothing else."""

import sys
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock, Thread

import exploded
from exploded import Blueprint, Model
from exploded.devices import Device
from exploded.errors import UnknownName, nearest
from exploded.loading import check_fit, is_downloaded, resolve
from exploded.presets import PRESETS, Preset
from exploded_app.downloads import Download

WEIGHTS_SHARE = 0.6  # Of the device's memory. Past it, the model used longest ago is unloaded.


class NotReady(exploded.Error):
    """The model's weights are not on this machine."""


@dataclass
class Entry:
    preset: Preset
    source: str | Path  # Empty for a design, which has no weights anywhere.
    download: Download | None = None
    loading: Lock = field(default_factory=Lock)
    described: Blueprint | None = None

    @property
    def blueprint(self) -> Blueprint:
        self.described = self.described or exploded.describe(self.source)
        return self.described


class Catalogue:
    def __init__(self, device: Device, default: str = "gpt2") -> None:
        self.device = device
        self.entries = {id: Entry(preset, id) for id, preset in PRESETS.items()}
        self.loaded: OrderedDict[str, Model] = OrderedDict()  # The latest used is last.
        self.on_unload: Callable[[Model], None] = lambda model: None
        self._lock = Lock()
        source = resolve(default)
        if isinstance(source, Path):
            self.default = Entry(Preset(f"local/{source.name}", source.name), source)
        else:
            self.default = self.entries.get(source.id) or Entry(source, source.id)
        self.entries[self.default.preset.id] = self.default
        # A mistake in what the owner named is theirs to see, at the terminal.
        self.default.blueprint  # noqa: B018
        if isinstance(source, Path):
            self.model(self.default)

    def find(self, id: str) -> Entry:
        for entry in self.entries.values():
            if id in (entry.preset.id, entry.preset.hub_id):
                return entry
        raise UnknownName(
            f"This server has no model {id[:200]!r}.{nearest(id, self.entries)} "
            f"It has {', '.join(self.entries)}. Others are named with --model when it starts."
        )

    def is_ready(self, entry: Entry) -> bool:
        return entry.preset.id in self.loaded or (
            entry.source != "" and is_downloaded(entry.source)
        )

    def model(self, entry: Entry) -> Model:
        id = entry.preset.id
        with entry.loading:
            model = self.loaded.get(id) or self._load(entry)
            with self._lock:
                self.loaded[id] = model
                self.loaded.move_to_end(id)
        return model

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
        with self._lock:
            if entry.download:
                entry.download.cancel()
            entry.download = None

    def _fetch(self, entry: Entry, download: Download) -> None:
        try:
            check_fit(entry.blueprint, self.device)
            exploded.download(entry.source, download.advance)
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
        check_fit(entry.blueprint, self.device)
        room = WEIGHTS_SHARE * self.device.memory - entry.blueprint.counts.weight_bytes
        with self._lock:
            while self.loaded and sum(m.counts.weight_bytes for m in self.loaded.values()) > room:
                self.on_unload(self.loaded.popitem(last=False)[1])
        model = exploded.load(entry.source, self.device)
        # The files have the last word on the design. This copy does not keep the weights alive.
        entry.described = Blueprint(model.name, model.spec)
        return model
