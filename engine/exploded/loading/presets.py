"""Well-known models, by short name."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from exploded.checkpoints.hub_ids import split

DEFAULT_PROMPT = "When Mary and John went to the store, John gave a drink to"


@dataclass(frozen=True)
class Preset:
    id: str
    name: str
    family: str = "Other"
    note: str | None = None
    prompt: str = DEFAULT_PROMPT
    target: str = ""  # What an encoder-decoder's decoder opens on.
    tasks: dict[str, str] = field(default_factory=dict)  # The prefixes it was trained on, by name.
    hub_id: str | None = None
    chat: bool | None = None  # Whether it opens in its chat template. Left out: if it has one.
    gated: bool = False
    download_megabytes: int | None = None
    config: dict[str, Any] = field(default_factory=dict)  # As in its config.json.
    bases: frozenset[str] | None = field(default=None, compare=False)  # As a Folder's.

    @property
    def download_bytes(self) -> int | None:
        return self.download_megabytes and self.download_megabytes * 10**6

    def has_hub_id(self, id: str) -> bool:
        """As on the hub, its case does not matter, though a revision's does."""
        ours, theirs = split(self.hub_id or ""), split(id)
        return bool(self.hub_id) and (ours[0].lower(), ours[1]) == (theirs[0].lower(), theirs[1])


def _read() -> dict[str, Preset]:
    presets: dict[str, Preset] = {}
    table = tomllib.loads((files("exploded.loading") / "presets.toml").read_text("utf-8"))
    for id, values in table.items():
        if "like" in values:
            values["config"] = presets[values.pop("like")].config
        presets[id] = Preset(id, **values)
    return presets


PRESETS = _read()
