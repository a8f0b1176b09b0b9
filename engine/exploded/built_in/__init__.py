"""Models that need no files. Each module has `SPEC`, `weights()` and `tokenizer()`."""

from types import ModuleType

from exploded.built_in import tiny

BUILT_IN: dict[str, ModuleType] = {"tiny": tiny}
