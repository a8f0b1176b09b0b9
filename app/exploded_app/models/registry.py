"""Which models a client may name: the presets, the owner's, and those added from the hub."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from itertools import count
from threading import RLock

import exploded
from exploded.hosting import (
    PRESETS,
    Folder,
    Preset,
    Source,
    UnknownName,
    describe_cached,
    download_megabytes,
    files_on_disk,
    nearest,
    on_hub,
)
from exploded_app.models import added
from exploded_app.models.entry import Entry, opening

MOST_ADDED = 32  # By clients. Past it, the oldest that is not in use is forgotten.


class Registry:
    def __init__(self, shared: bool) -> None:
        """A visitor must not fill the owner's disk, or reach private models with their login."""
        self.can_add = not shared
        # Replaced and never changed, so that it can be read without the lock.
        self.entries = {id: Entry(preset, preset) for id, preset in PRESETS.items() if not shared}
        self._lock = RLock()
        self._added: list[str] = []
        self._remembers = False

    def find(self, id: str) -> Entry:
        if entry := self._entry(id):
            return entry
        raise UnknownName(
            f"This server has no model {id[:200]!r}.{nearest(id, self.entries)} "
            "Choose one from its list"
            + (", or add one by its Hugging Face id." if self.can_add else ".")
        )

    def put(self, entry: Entry) -> None:
        with self._lock:
            self.entries = self.entries | {entry.preset.id: entry}

    def offer(self, source: Source) -> Entry:
        """A mistake in what the owner named is theirs to see, at the terminal."""
        if isinstance(source, Folder):
            exploded.download(source)  # An adapter's base. A folder has no button for that.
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
            self.put(Entry(preset, preset) if preset.id in PRESETS else _described(preset, source))
        return self.entries[preset.id]

    def add(self, text: str, in_memory: Container[str]) -> Entry:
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
        megabytes = download_megabytes(preset, new.blueprint)
        new.preset = replace(new.preset, download_megabytes=megabytes)
        with self._lock:
            if entry := self._entry(preset.id):
                return entry
            dropped = self._make_room(in_memory)
            self._added.append(preset.id)
            self.put(new)
            if self._remembers:
                added.record(preset.id, new.preset.download_megabytes, dropped)
        return new

    def remember(self) -> None:
        """List the models that were added before this start, and keep later ones for the next."""
        self._remembers = self.can_add
        earlier = added.recorded() if self._remembers else {}
        for id, megabytes in [*earlier.items()][-MOST_ADDED:]:
            with suppress(exploded.Error):  # Adding it again says what is wrong.
                if not self._entry(id) and (entry := _from_cache(id, megabytes)):
                    self._added.append(entry.preset.id)
                    self.put(entry)

    def _entry(self, id: str) -> Entry | None:
        same = (entry for entry in self.entries.values() if entry.preset.has_hub_id(id))
        return self.entries.get(id) or next(same, None)

    def _make_room(self, in_memory: Container[str]) -> str | None:
        if len(self._added) < MOST_ADDED:
            return None
        for id in self._added:
            download = self.entries[id].download
            if not (id in in_memory or (download and download.running)):
                self._added.remove(id)
                self.entries = {other: each for other, each in self.entries.items() if other != id}
                return id
        raise exploded.Error(
            f"{MOST_ADDED} added models are in use, which is the limit. Cancel a download, or "
            "start the server again."
        )


def _described(preset: Preset, source: Source) -> Entry:
    """A model that is no preset."""
    blueprint = exploded.describe(source)
    files = files_on_disk(source) if isinstance(source, Folder) else None
    tokenizer = files.tokenizer() if files else None
    return Entry(opening(preset, blueprint, tokenizer), source, described=blueprint)


def _from_cache(id: str, megabytes: int | None) -> Entry | None:
    preset = on_hub(id)
    if preset is None or (blueprint := describe_cached(preset)) is None:
        return None
    listed = replace(opening(preset, blueprint, None), download_megabytes=megabytes)
    return Entry(listed, preset, described=blueprint)
