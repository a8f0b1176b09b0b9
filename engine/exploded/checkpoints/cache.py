"""The models that are whole in Hugging Face's cache.

Its layout is read directly, because importing the hub's client would take a third of a start.
"""

from functools import lru_cache
from pathlib import Path

from huggingface_hub import constants

from exploded.checkpoints import files
from exploded.checkpoints.files import CONFIG, TOKENIZER
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.tensors import tensors_in
from exploded.errors import Error

TEXTS = (CONFIG, files.GENERATION_CONFIG, files.TOKENIZER_CONFIG, files.CHAT_TEMPLATE, TOKENIZER)
OLDER_TOKENIZER = (files.VOCABULARY, files.MERGES, files.ADDED_TOKENS, files.SPECIAL_TOKENS)


def cached(hub_id: str) -> Folder | None:
    """The model's folder, if all of it is on this machine and whole. Makes no network call."""
    config = in_cache(hub_id, CONFIG)
    if config is None:
        return None
    folder = folder_of(config)
    if not (in_cache(hub_id, TOKENIZER) or absence(folder, TOKENIZER).is_file()):
        return None
    try:
        weights = folder.weight_files()
    except Error:
        return None
    texts = [file for name in (*TEXTS, *OLDER_TOKENIZER) if (file := folder.path / name).is_file()]
    return None if any(map(damage, [*texts, *weights])) else folder


def in_cache(hub_id: str, name: str) -> Path | None:
    """A file of the main branch."""
    repository = Path(constants.HF_HUB_CACHE, f"models--{hub_id.replace('/', '--')}")
    try:
        file = repository / "snapshots" / (repository / "refs" / "main").read_text("ascii") / name
        return file if file.is_file() else None
    except (OSError, ValueError):
        return None


def absence(folder: Folder, name: str) -> Path:
    """The cache's note that the repository has no such file."""
    return folder.path.parents[1] / ".no_exist" / folder.path.name / name


def folder_of(file: Path) -> Folder:
    return Folder(file.parent, commit=file.parent.name)


def damage(file: Path) -> str | None:
    status = file.stat()
    return _damage_as_of(file, status.st_size, status.st_mtime_ns)


@lru_cache(1024)
def _damage_as_of(file: Path, size: int, modified: int) -> str | None:
    """Why the file cannot be read. Remembered, since a page asks after every model often."""
    readers = {".safetensors": tensors_in, ".json": files.read_json, ".txt": files.read_text}
    try:
        readers.get(file.suffix, files.read_bytes)(file)
    except Error as error:
        return str(error)
    return None
