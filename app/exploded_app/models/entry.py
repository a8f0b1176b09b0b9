"""One model of a server's list."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

import exploded
from exploded import Blueprint, Model
from exploded.hosting import (
    Folder,
    NoTokenizer,
    Preset,
    Source,
    Stamps,
    Tokenizer,
    files_on_disk,
    is_downloaded,
    stamps_of,
)
from exploded_app.models.downloads import Download
from exploded_app.models.relatives import relative


class NotReady(exploded.Error):
    """The model's weights are not on this machine."""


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
    is_step: bool = False  # Of a training run, which computes its weights.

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

    @property
    def has_weights(self) -> bool:
        is_made = self.is_step or bool(self.given)
        return is_made or (self.source != "" and is_downloaded(self.source))

    def tokenizer(self) -> Tokenizer | None:
        """Without loading the weights, if its files are here."""
        if self.given:
            return self.given.tokenizer
        files = None if isinstance(self.source, str) else files_on_disk(self.source)
        with suppress(exploded.Error):  # A run says what is wrong.
            return files.tokenizer() if files else None
        return None

    def stamps(self) -> Stamps:
        return {} if isinstance(self.source, str) else stamps_of(self.source)

    def renewed(self) -> "Entry":
        rewrites = self.rewrites + bool(self.preset.hub_id)
        return Entry(self.preset, self.source, described=self.described, rewrites=rewrites)


def opening(preset: Preset, blueprint: Blueprint, tokenizer: Tokenizer | None) -> Preset:
    """With the prompt to open on. It suits what the model does: it has a task, say, or a gap."""
    if isinstance(tokenizer, NoTokenizer):
        tokens = min(7, blueprint.spec.vocabulary - 1, blueprint.spec.context)
        preset = replace(preset, prompt=" ".join(str(id + 1) for id in range(tokens)))
    elif blueprint.spec.task == "masked_token":
        mask = "<mask>" if blueprint.spec.first_position else "[MASK]"  # RoBERTa's, and BERT's.
        if tokenizer and tokenizer.mask is not None:
            mask = tokenizer.text(tokenizer.mask)
        preset = replace(preset, prompt=f"The capital of France is {mask}.")
    elif (blueprint.spec.encoder_blocks or blueprint.spec.labels) and (
        small := relative(preset.id, blueprint)
    ):
        preset = replace(preset, prompt=small.prompt)
    return preset
