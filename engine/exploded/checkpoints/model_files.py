"""All that a model is read from: a folder, and any adapter on it."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from exploded.checkpoints.adapter import Adapter
from exploded.checkpoints.checkpoint import Checkpoint
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.limits import spec_of
from exploded.checkpoints.opened import Opened
from exploded.checkpoints.saves import revision_of
from exploded.checkpoints.tensors import Tensor, tensors_in
from exploded.checkpoints.tokenizer_files import read_tokenizer
from exploded.families import Config, family_of
from exploded.text.tokens import Tokenizer


@dataclass(frozen=True)
class ModelFiles:
    base: Folder
    adapter: Adapter | None = None

    @property
    def own(self) -> Folder:
        """The one that was named."""
        return self.adapter.folder if self.adapter else self.base

    @property
    def folders(self) -> list[Folder]:
        return list(dict.fromkeys([self.base, self.own]))

    @cached_property
    def config(self) -> Config:
        return self.adapter.config(self.base.config) if self.adapter else self.base.config

    def tokenizer(self) -> Tokenizer:
        """An adapter's own, if it has one."""
        return read_tokenizer([self.own.path, self.base.path], self.config)

    def checkpoint(self) -> Checkpoint:
        family, spec, tensors = family_of(self.config), spec_of(self.config), self._tensors
        if self.adapter:
            tensors = self.adapter.applied(tensors, family, spec)
        return Checkpoint(tensors, family, spec)

    @property
    def stored_bytes(self) -> int:
        return sum(file.size for file in _opened(self._tensors))

    def revision(self) -> str:
        base = revision_of(self.base, _opened(self._tensors))
        if not self.adapter:
            return base
        own = revision_of(self.own, _opened(self.adapter.tensors))
        return own if own == base else sha256(f"{base} {own}".encode()).hexdigest()[:40]

    @cached_property
    def _tensors(self) -> list[Tensor]:
        self.own.weight_files()  # Says why an adapter has none.
        files = self.base.weight_files()
        files = files[:-1] if self.base.is_adapter else files
        return [each for file in files for each in tensors_in(file)]


def _opened(tensors: list[Tensor]) -> list[Opened]:
    return list(dict.fromkeys(tensor.file for tensor in tensors))
