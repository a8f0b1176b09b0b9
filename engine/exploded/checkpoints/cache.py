"""The models that are in Hugging Face's cache, which other tools fill too, and often in part.

Its layout is read directly, because importing the hub's client would take a third of a start.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from huggingface_hub import constants

from exploded.basics.errors import Error
from exploded.checkpoints import files
from exploded.checkpoints.files import CONFIG, OLDER_TOKENIZER, TOKENIZER
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.hub_ids import COMMIT, split
from exploded.checkpoints.tensors import tensors_in

# Nearly every model has these, and gives other tokens without them.
USUAL = (files.GENERATION_CONFIG, files.TOKENIZER_CONFIG)
RARER = (files.CHAT_TEMPLATE, files.SPECIAL_TOKENS, files.ADDED_TOKENS, files.ADAPTER_CONFIG)


def small_files(has: Callable[[str], bool]) -> tuple[str, ...]:
    """Those that a model is read from if it has them, besides its weights."""
    return CONFIG, *USUAL, *RARER, TOKENIZER, *(() if has(TOKENIZER) else OLDER_TOKENIZER)


def cached(hub_id: str) -> Folder | None:
    """The model's folder, if all of it is known to be here. Makes no network call."""
    folder = with_weights(hub_id)
    return folder if folder and not unaccounted(folder) else None


def with_weights(hub_id: str) -> Folder | None:
    """The model's folder, if its weights are here and nothing is damaged."""
    folder = with_config(hub_id)
    if folder is None:
        return None
    try:
        weights = folder.weight_files()
    except Error:
        return None
    texts = [folder.path / name for name in small_files(_in(folder)) if _in(folder)(name)]
    return None if any(map(damage, [*texts, *weights])) else folder


def with_config(hub_id: str) -> Folder | None:
    """The model's folder, if its config is here, or an adapter's."""
    config = in_cache(hub_id, files.ADAPTER_CONFIG) or in_cache(hub_id, CONFIG)
    return folder_of(config) if config and not damage(config) else None


def unaccounted(folder: Folder) -> list[str]:
    """The small files that are not here, though the repository may have them."""
    has = _in(folder)
    names = [n for n in small_files(has) if not (has(n) or absence(folder, n).is_file())]
    with suppress(Error):  # `hf download` leaves the repository's list of files.
        tree = files.read_json(folder.path.parents[1] / "trees" / f"{folder.path.name}.json")
        return [name for name in names if name in tree.get("files", names)]
    return names


def doubtful(folder: Folder) -> list[str]:
    """Those of `unaccounted` that are too likely to exist for a model to run without them."""
    has = _in(folder)
    splits = has(files.WORD_PIECES) or any(map(has, files.SENTENCEPIECE))
    splits = splits or (has(files.VOCABULARY) and has(files.MERGES))
    return [n for n in unaccounted(folder) if n in USUAL or (n == TOKENIZER and not splits)]


def _in(folder: Folder) -> Callable[[str], bool]:
    return lambda name: (folder.path / name).is_file()


def in_cache(hub_id: str, name: str) -> Path | None:
    """A branch or a tag stays at the commit that was last fetched of it."""
    id, revision = split(hub_id)
    repository = Path(constants.HF_HUB_CACHE, f"models--{id.replace('/', '--')}")
    try:
        if not COMMIT.fullmatch(revision):
            revision = (repository / "refs" / revision).read_text("ascii")
        file = repository / "snapshots" / revision / name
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
