"""Hugging Face's hub and its cache. Only the config, the tokenizer and safetensors are fetched."""

import shutil
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants, errors
from tqdm import tqdm

from exploded.checkpoints import files
from exploded.checkpoints.files import CONFIG, INDEX, TOKENIZER, WEIGHTS
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.hub_faults import OTHER_DISK, explained, unknown
from exploded.checkpoints.lacking import lacking
from exploded.checkpoints.tensors import tensors_in
from exploded.errors import Error
from exploded.pace import Progress

# In a notebook, the hub's library asks for widgets to draw bars that are never shown.
warnings.filterwarnings("ignore", "IProgress not found")

TEXTS = (CONFIG, files.GENERATION_CONFIG, files.TOKENIZER_CONFIG, files.CHAT_TEMPLATE, TOKENIZER)
OLDER_TOKENIZER = (files.VOCABULARY, files.MERGES, files.ADDED_TOKENS, files.SPECIAL_TOKENS)
MOST_CONFIG_BYTES = 2**20


def cached(hub_id: str) -> Folder | None:
    """The model's folder, if all of it is on this machine and whole. Makes no network call."""
    config = _in_cache(hub_id, CONFIG)
    # The cache also remembers a file that the repository does not have.
    if config is None or hub.try_to_load_from_cache(hub_id, TOKENIZER) is None:
        return None
    folder = _folder(config)
    try:
        weights = folder.weight_files()
    except Error:
        return None
    texts = [file for name in (*TEXTS, *OLDER_TOKENIZER) if (file := folder.path / name).is_file()]
    return None if any(map(_damage, [*texts, *weights])) else folder


def fetch_config(hub_id: str) -> Folder:
    """A folder with at least the config."""
    config = _in_cache(hub_id, CONFIG)
    if config and not _damage(config):
        return _folder(config)
    size = _size(hub_id, CONFIG)
    if size is None:
        raise _lacking(hub_id, CONFIG)
    if size > MOST_CONFIG_BYTES:
        raise Error(f"The {CONFIG} of {hub_id} has {size:,} bytes, too many for a language model.")
    return _folder(_download(hub_id, CONFIG, size))


def weights_size(hub_id: str) -> int | None:
    """In bytes, where one request can tell."""
    with suppress(Error):
        return _size(hub_id, WEIGHTS)
    return None


def fetch(hub_id: str, progress: Progress | None = None) -> Folder:
    """Download what is missing or damaged, with a bar on the terminal."""
    sizes = _needed(hub_id)
    _check_disk(hub_id, sum(size for name, size in sizes.items() if not _has(hub_id, name, size)))
    total, done = sum(sizes.values()), 0
    if progress:
        progress(0, total)
    # Off a terminal each redraw is a line in a log, so there are few.
    with tqdm(desc=hub_id, total=total, unit="B", unit_scale=True, mininterval=1) as bar:

        def advance(so_far: int) -> None:
            bar.update(done + so_far - bar.n)
            if progress:
                progress(done + so_far, total)

        for name, size in sizes.items():
            folder = _folder(_download(hub_id, name, size, advance))
            done += size
            advance(0)
    if TOKENIZER not in sizes:
        # The client notes an absence like this itself, but not after a mirror's bare 404.
        note = folder.path.parents[1] / ".no_exist" / folder.path.name / TOKENIZER
        with explained(hub_id):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch()
    return folder


def _needed(hub_id: str) -> dict[str, int]:
    """Each file's size, with the weights last."""
    sizes = {name: _size(hub_id, name) for name in (*TEXTS, INDEX)}
    if sizes[TOKENIZER] is None:
        sizes |= {name: _size(hub_id, name) for name in (*OLDER_TOKENIZER, *files.SENTENCEPIECE)}
    shards = [WEIGHTS]
    if (size := sizes[INDEX]) is not None:
        shards = files.shard_names(_download(hub_id, INDEX, size))
    sizes |= {name: _size(hub_id, name) for name in shards}
    for name in (CONFIG, *shards):
        if sizes[name] is None and name in (CONFIG, WEIGHTS):
            raise _lacking(hub_id, name)
        if sizes[name] is None:
            raise Error(f"{hub_id} lacks {name}, which its index names. Choose a whole model.")
    return {name: size for name, size in sizes.items() if size is not None}


def _check_disk(hub_id: str, needed: int) -> None:
    cache = Path(constants.HF_HUB_CACHE).absolute()
    free = shutil.disk_usage(next(path for path in (cache, *cache.parents) if path.exists())).free
    if needed > free:
        raise Error(
            f"{hub_id} needs {needed / 1e9:,.2f} GB of disk, and {cache} has {free / 1e9:,.2f} GB "
            f"free. {OTHER_DISK}"
        )


def _download(
    hub_id: str, name: str, size: int, advance: Callable[[int], None] = lambda _: None
) -> Path:
    # The client trusts any file that is in its cache.
    again = _in_cache(hub_id, name) is not None and not _has(hub_id, name, size)
    with explained(hub_id, name):
        file = hub.hf_hub_download(hub_id, name, force_download=again, tqdm_class=_bar(advance))
    if damage := _damage(Path(file)):
        raise Error(
            f"{hub_id} is published with a faulty file, so choose another copy of the model. "
            f"{damage.rpartition('. ')[0]}."
        )
    return Path(file)


def _in_cache(hub_id: str, name: str) -> Path | None:
    with explained(hub_id):
        file = hub.try_to_load_from_cache(hub_id, name)
    return Path(file) if isinstance(file, str) else None


def _has(hub_id: str, name: str, size: int) -> bool:
    file = _in_cache(hub_id, name)
    return file is not None and size in (0, file.stat().st_size) and not _damage(file)


def _damage(file: Path) -> str | None:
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


def _folder(file: Path) -> Folder:
    return Folder(file.parent, commit=file.parent.name)


def _size(hub_id: str, name: str) -> int | None:
    """Asks once, so that having no network shows at once, where a download would keep trying."""
    with explained(hub_id):
        try:
            return hub.get_hf_file_metadata(hub.hf_hub_url(hub_id, name)).size or 0
        except errors.HfHubHTTPError as error:
            # A mirror's 404 may not say what is missing, where the hub's own does.
            missing = error.response.status_code == 404
            if not missing or isinstance(error, errors.RepositoryNotFoundError):
                raise
            return None


def _lacking(hub_id: str, wanted: str) -> Error:
    try:
        with explained(hub_id):
            found = hub.HfApi().list_repo_files(hub_id)
    except Error:  # A mirror may serve files, and no list of them.
        usual = ("README.md", CONFIG, "adapter_config.json", "pytorch_model.bin")
        found = [name for name in usual if _size(hub_id, name) is not None]
    return lacking(hub_id, wanted, found, on_hub=True) if found else unknown(hub_id)


def _bar(advance: Callable[[int], None]) -> Any:
    """A silent progress bar for the hub's client, which reports one file's bytes so far."""

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **settings: Any) -> None:
            super().__init__(**{**settings, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            advance(int(self.n))

    return Bar
