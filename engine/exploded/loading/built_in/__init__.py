"""Models that need no files. Each module has `SPEC`, `weights()` and `tokenizer()`."""

from types import ModuleType

from exploded.loading.built_in import packed_block, textbook, tiny

BUILT_IN: dict[str, ModuleType] = {"tiny": tiny, "textbook": textbook, "packed-block": packed_block}
