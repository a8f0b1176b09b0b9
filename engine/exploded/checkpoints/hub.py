"""Hugging Face's hub and its cache. Only the config, the tokenizer and safetensors are fetched."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from tqdm import tqdm

from exploded.checkpoints.folder import (
    CHAT_TEMPLATE,
    CONFIG,
    GENERATION_CONFIG,
    INDEX,
    TOKENIZER,
    TOKENIZER_CONFIG,
    WEIGHTS,
    Folder,
    shard_names,
)
from exploded.errors import Error, UnknownName

TOKENIZER_FILES = (GENERATION_CONFIG, TOKENIZER_CONFIG, CHAT_TEMPLATE, TOKENIZER)

# Called with the bytes so far and in all. An exception that it raises stops the download.
Progress = Callable[[int, int], None]


def cached(hub_id: str) -> Folder | None:
    """The model's folder, if all of it is on this machine. Makes no network call."""
    with _explained(hub_id):
        config = hub.try_to_load_from_cache(hub_id, CONFIG)
        # The cache also remembers a file that the repository does not have.
        if not isinstance(config, str) or hub.try_to_load_from_cache(hub_id, TOKENIZER) is None:
            return None
    folder = _folder(config)
    try:
        folder.weight_files()
    except Error:
        return None
    return folder


def fetch_config(hub_id: str) -> Folder:
    """A folder with at least the config."""
    with _explained(hub_id):
        config = hub.try_to_load_from_cache(hub_id, CONFIG)
        if isinstance(config, str):
            return _folder(config)
        if _size(hub_id, CONFIG) is None:
            raise Error(f"{hub_id} has no {CONFIG}, so it is not a model that can be read.")
        return _folder(hub.hf_hub_download(hub_id, CONFIG, tqdm_class=_bar(lambda _: None)))


def fetch(hub_id: str, progress: Progress | None = None) -> Folder:
    """Download what is missing, with a bar on the terminal."""
    with _explained(hub_id):
        sizes = {name: _size(hub_id, name) for name in (CONFIG, *TOKENIZER_FILES, INDEX)}
        shards = [WEIGHTS]
        if sizes[TOKENIZER] is None:
            with suppress(errors.EntryNotFoundError):  # So that the cache notes its absence.
                hub.hf_hub_download(hub_id, TOKENIZER)
        if sizes[INDEX] is not None:
            index = hub.hf_hub_download(hub_id, INDEX, tqdm_class=_bar(lambda _: None))
            shards = shard_names(Path(index))
        sizes |= {name: _size(hub_id, name) for name in shards}
        if missing := [name for name in (CONFIG, *shards) if sizes[name] is None]:
            raise Error(
                f"{hub_id} has no {missing[0]}. Choose a model that is published whole, as "
                "safetensors. A .bin or .pt file can run code, and is never read."
            )
        files = {name: size for name, size in sizes.items() if size is not None}
        total, done = sum(files.values()), 0
        # Off a terminal each redraw is a line in a log, so there are few.
        with tqdm(desc=hub_id, total=total, unit="B", unit_scale=True, mininterval=1) as bar:

            def advance(so_far: int) -> None:
                bar.update(done + so_far - bar.n)
                if progress:
                    progress(done + so_far, total)

            for name, size in files.items():
                advance(0)
                path = hub.hf_hub_download(hub_id, name, tqdm_class=_bar(advance))
                done += size
            advance(0)
    return _folder(path)


def _folder(file: str) -> Folder:
    return Folder(Path(file).parent, commit=Path(file).parent.name)


def _size(hub_id: str, name: str) -> int | None:
    """Asks once, so that having no network shows at once, where a download would keep trying."""
    try:
        return hub.get_hf_file_metadata(hub.hf_hub_url(hub_id, name)).size or 0
    except errors.HfHubHTTPError as error:
        # A mirror's 404 may not say what is missing, where the hub's own does.
        if error.response.status_code != 404 or isinstance(error, errors.RepositoryNotFoundError):
            raise
        return None


def _bar(advance: Callable[[int], None]) -> Any:
    """A silent progress bar for the hub's client, which reports one file's bytes so far."""

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **settings: Any) -> None:
            super().__init__(**{**settings, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            advance(int(self.n))

    return Bar


@contextmanager
def _explained(hub_id: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise Error(
            f"{hub_id} is gated. Accept its licence at https://huggingface.co/{hub_id}, "
            "run `hf auth login`, and try again."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise UnknownName(
            f"There is no folder or public Hugging Face model {hub_id!r}. Check the spelling, or "
            "run `hf auth login` if it is private."
        ) from None
    except errors.HfHubHTTPError as error:
        raise Error(
            f"Hugging Face answered {error.response.status_code} when asked for {hub_id}. "
            "Try again later, or load a copy from a folder."
        ) from None
    except (errors.HTTPError, ConnectionError, errors.LocalEntryNotFoundError):  # type: ignore[attr-defined]
        raise Error(
            f"There is no network connection to Hugging Face, so {hub_id} cannot be downloaded. "
            "Connect and try again. The model `tiny` needs no download."
        ) from None
    except OSError as error:
        raise Error(f"{hub_id} could not be saved: {error.strerror or error}.") from None
