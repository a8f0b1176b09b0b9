"""A model's files, as transformers saves them."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from exploded.basics.errors import Error
from exploded.checkpoints.files import ADAPTER_CONFIG, CONFIG, read_json, read_text
from exploded.checkpoints.lacking import lacking_in
from exploded.checkpoints.tokenizer_files import read_tokenizer
from exploded.checkpoints.weight_files import has_own_weights, weight_files
from exploded.families import Config
from exploded.text.tokens import Tokenizer


@dataclass(frozen=True)
class Folder:
    path: Path
    commit: str | None = None  # On the hub.
    # If it is an adapter, the only models that it may stand on. None allows any.
    bases: frozenset[str] | None = field(default=None, compare=False)

    @classmethod
    def at(cls, path: Path) -> "Folder":
        """From a folder, a file within it, or a model's folder in Hugging Face's cache."""
        # In that cache a file is a link to elsewhere, so its folder is taken first.
        path = (path if path.is_dir() else path.parent).resolve()
        if not os.access(path, os.X_OK):
            raise Error(f"{path} cannot be opened. Check its permissions.")
        if (path / "refs/main").is_file():
            path = path / "snapshots" / read_text(path / "refs/main").strip()
        return cls(path)

    @property
    def name(self) -> str:
        if self.path.parent.name == "snapshots":  # models--owner--name/snapshots/commit
            return self.path.parents[1].name.split("--")[-1]
        return self.path.name

    @cached_property
    def config(self) -> Config:
        if not (self.path / CONFIG).is_file():
            raise lacking_in(self.path, CONFIG)
        return Config(read_json(self.path / CONFIG))

    @property
    def is_adapter(self) -> bool:
        return (self.path / ADAPTER_CONFIG).is_file()

    @property
    def has_own_weights(self) -> bool:
        """Besides any adapter's."""
        return has_own_weights(lambda name: (self.path / name).is_file())

    def tokenizer(self) -> Tokenizer:
        return read_tokenizer([self.path], self.config)

    def weight_files(self) -> list[Path]:
        """An adapter's is the last."""
        is_alone = self.is_adapter and not self.has_own_weights
        return weight_files(self.path, Config({}) if is_alone else self.config)
