"""A model's files, as transformers saves them."""

import os
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from exploded.checkpoints.files import CONFIG, INDEX, WEIGHTS, read_json, read_text, shard_names
from exploded.checkpoints.lacking import lacking
from exploded.checkpoints.tokenizer_files import read_tokenizer
from exploded.errors import Error
from exploded.families import Config
from exploded.text.tokens import Tokenizer


@dataclass(frozen=True)
class Folder:
    path: Path
    commit: str | None = None  # On the hub.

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
            raise self._lacking(CONFIG)
        return Config(read_json(self.path / CONFIG))

    def tokenizer(self) -> Tokenizer:
        return read_tokenizer(self.path, self.config)

    def weight_files(self) -> list[Path]:
        """The shards that the index names, or else the single file. Other files are not weights."""
        names = shard_names(self.path / INDEX) if (self.path / INDEX).is_file() else []
        missing = [name for name in names if not (self.path / name).is_file()]
        if names and not missing:
            return [self.path / name for name in names]
        # Saving a single file over shards removes them, but leaves their index behind.
        if missing == names and (self.path / WEIGHTS).is_file():
            return [self.path / WEIGHTS]
        if missing:
            raise Error(f"{INDEX} names {missing[0]}, which is missing. Get that file.")
        raise self._lacking(WEIGHTS)

    def revision(self) -> str:
        if self.commit:
            return self.commit
        files = [
            (file.name, file.stat().st_size, file.stat().st_mtime) for file in self.weight_files()
        ]
        return sha256(repr((self.config.values, files)).encode()).hexdigest()[:40]

    def _lacking(self, wanted: str) -> Error:
        patterns = ("*", f"*/{CONFIG}", f"snapshots/*/{CONFIG}")
        if (self.path / wanted).is_symlink():
            return Error(
                f"In {self.path}, {wanted} is a link to a file that is gone. Copy a model out "
                "of Hugging Face's cache with `cp -rL`, which follows its links."
            )
        found = [file.relative_to(self.path) for each in patterns for file in self.path.glob(each)]
        return lacking(str(self.path), wanted, [file.as_posix() for file in found])
