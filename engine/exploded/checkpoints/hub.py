"""Hugging Face's hub. Only the config, the tokenizer and safetensors are fetched."""

import shutil
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache as remembered
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants, errors
from tqdm import tqdm

from exploded.basics.errors import Error
from exploded.basics.progress import Progress
from exploded.checkpoints import cache
from exploded.checkpoints.cache import absence, damage, folder_of, in_cache
from exploded.checkpoints.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, CONFIG, WEIGHTS
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.hub_faults import OTHER_DISK, explained, unknown
from exploded.checkpoints.hub_ids import split
from exploded.checkpoints.lacking import lacking
from exploded.checkpoints.weight_files import weight_names
from exploded.families import Config

# In a notebook, the hub's library asks for widgets to draw bars that are never shown.
warnings.filterwarnings("ignore", "IProgress not found")

MOST_CONFIG_BYTES = 2**20


def fetch_config(hub_id: str) -> Folder:
    """A folder with at least the config, or an adapter's."""
    if folder := cache.with_config(hub_id):
        return folder
    for name in (CONFIG, ADAPTER_CONFIG):
        if (size := _size(hub_id, name)) is None:
            continue
        if size > MOST_CONFIG_BYTES:
            raise Error(
                f"The {name} of {hub_id} has {size:,} bytes, too many for a language model."
            )
        return folder_of(_download(hub_id, name, size))
    raise _lacking(hub_id, CONFIG)


def weights_size(hub_id: str, name: str = WEIGHTS) -> int | None:
    """In bytes, where one request can tell."""
    with suppress(Error):
        return _size(hub_id, name)
    return None


def fetch(hub_id: str, progress: Progress | None = None) -> Folder:
    """Download what is missing or damaged, with a bar on the terminal."""
    here = cache.with_weights(hub_id)
    try:
        small = _small_sizes(hub_id)
    except Error as error:
        if here is None:
            raise
        if names := cache.doubtful(here):
            raise Error(
                f"The cache has the weights of {hub_id}, but not its {names[0]}. {error} If the "
                "model has no such file, give its folder in the cache."
            ) from None
        return here
    absent = [name for name, size in small.items() if size is None]
    if CONFIG in absent and ADAPTER_CONFIG in absent:
        raise _lacking(hub_id, CONFIG)
    sizes = {name: size for name, size in small.items() if size is not None}
    sizes |= _weight_sizes(hub_id, sizes)
    _check_disk(hub_id, sum(size for name, size in sizes.items() if not _has(hub_id, name, size)))
    total, done = sum(sizes.values()), 0
    if progress:
        progress(0, total)
    # Off a terminal each redraw is a line in a log, so there are few.
    with tqdm(
        desc=hub_id, total=total, unit="B", unit_scale=True, mininterval=1, disable=bool(here)
    ) as bar:

        def advance(so_far: int) -> None:
            bar.update(done + so_far - bar.n)
            if progress:
                progress(done + so_far, total)

        for name, size in sizes.items():
            folder = folder_of(_download(hub_id, name, size, advance))
            done += size
            advance(0)
    _note_absent(folder, absent)
    return folder


def fetch_tokenizer(hub_id: str) -> Folder:
    """A folder with all but the weights."""
    here = cache.with_weights(hub_id)
    if here and not cache.doubtful(here):
        return here
    folder = fetch_config(hub_id)
    if cache.unaccounted(folder):
        small = _small_sizes(hub_id)
        for name, size in small.items():
            if size is not None:
                folder = folder_of(_download(hub_id, name, size))
        _note_absent(folder, [name for name, size in small.items() if size is None])
    return folder


def _note_absent(folder: Folder, absent: list[str]) -> None:
    """The client notes an absence like this itself, but only when asked to download the file."""
    with suppress(OSError):  # A cache that is shared may be read-only. The hub is then asked again.
        for name in absent:
            absence(folder, name).parent.mkdir(parents=True, exist_ok=True)
            absence(folder, name).touch()


def _small_sizes(hub_id: str) -> dict[str, int | None]:
    size = remembered(partial(_size, hub_id))
    names = cache.small_files(lambda name: size(name) is not None)
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(names, pool.map(size, names), strict=True))


def _weight_sizes(hub_id: str, small: dict[str, int]) -> dict[str, int]:
    size = remembered(lambda name: small.get(name) or _size(hub_id, name))

    def get(name: str) -> Path:
        return _download(hub_id, name, size(name) or 0)

    config = folder_of(get(CONFIG)).config if CONFIG in small else Config({})
    names = weight_names(config, lambda name: size(name) is not None, get)
    if not names:
        raise _lacking(hub_id, ADAPTER_WEIGHTS if ADAPTER_CONFIG in small else WEIGHTS)
    return {name: size(name) or 0 for name in names}


def _check_disk(hub_id: str, needed: int) -> None:
    place = Path(constants.HF_HUB_CACHE).absolute()
    free = shutil.disk_usage(next(path for path in (place, *place.parents) if path.exists())).free
    if needed > free:
        raise Error(
            f"{hub_id} needs {needed / 1e9:,.2f} GB of disk, and {place} has {free / 1e9:,.2f} GB "
            f"free. {OTHER_DISK}"
        )


def _download(
    hub_id: str, name: str, size: int, advance: Callable[[int], None] = lambda _: None
) -> Path:
    # The client trusts any file that is in its cache.
    again = in_cache(hub_id, name) is not None and not _has(hub_id, name, size)
    repository, revision = split(hub_id)
    with explained(hub_id, name):
        file = hub.hf_hub_download(
            repository, name, revision=revision, force_download=again, tqdm_class=_bar(advance)
        )
    if fault := damage(Path(file)):
        raise Error(
            f"{hub_id} is published with a faulty file, so choose another copy of the model. "
            f"{fault.rpartition('. ')[0]}."
        )
    return Path(file)


def _has(hub_id: str, name: str, size: int) -> bool:
    file = in_cache(hub_id, name)
    return file is not None and size in (0, file.stat().st_size) and not damage(file)


def _size(hub_id: str, name: str) -> int | None:
    """Asks once, so that having no network shows at once, where a download would keep trying."""
    repository, revision = split(hub_id)
    with explained(hub_id):
        try:
            url = hub.hf_hub_url(repository, name, revision=revision)
            return hub.get_hf_file_metadata(url).size or 0
        except errors.HfHubHTTPError as error:
            # A mirror's 404 may not say what is missing, where the hub's own does.
            missing = error.response.status_code == 404
            whole = errors.RepositoryNotFoundError | errors.RevisionNotFoundError
            if not missing or isinstance(error, whole):
                raise
            return None


def _lacking(hub_id: str, wanted: str) -> Error:
    repository, revision = split(hub_id)
    try:
        with explained(hub_id):
            found = hub.HfApi().list_repo_files(repository, revision=revision)
    except Error:  # A mirror may serve files, and no list of them.
        usual = ("README.md", CONFIG, ADAPTER_CONFIG, "pytorch_model.bin", "adapter_model.bin")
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
