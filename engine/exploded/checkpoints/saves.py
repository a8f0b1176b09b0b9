"""Telling one save of a folder from the next, and reading only a finished one."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from time import monotonic, sleep, time

from xxhash import xxh3_128_digest

from exploded.basics.errors import Error
from exploded.checkpoints.files import CONFIG, INDEX, read_bytes
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.opened import Changed, Opened, Stamp
from exploded.devices.threads import team

# What a load may read besides the weights. A training run's logs and state are none of it.
TEXTS = re.compile(
    r"(generation_|adapter_)?config\.json|.*(token|vocab|merges|chat_template).*\.(json|txt|jinja)"
    r"|.*\.model"
)
# The weights, and the names under which safetensors, rsync and scripts write before they rename.
WEIGHTS = re.compile(r"\.?(adapter_)?model.*\.safetensors.*|\.tmp.*")
LEAST_QUIET, MOST_QUIET = 0.02, 2.0  # Seconds. The least is more than a tick of a file's clock.
BETWEEN_SAVES = 10**9  # Nanoseconds, at least.
HASHED_BYTES = 2**19

Stamps = Mapping[Path, Stamp]


def stamps(folder: Folder) -> Stamps:
    """Of the model's files as they are now. It reads no weights."""
    files, found = [], {}
    with suppress(OSError):
        named = (TEXTS, WEIGHTS)
        files += [f for f in folder.path.iterdir() if any(n.fullmatch(f.name) for n in named)]
    with suppress(Error, OSError):
        files += Folder(folder.path).weight_files()
    for file in files:
        with suppress(OSError):
            if file.is_file():
                found[file] = Stamp.of(file.stat())
    return found


@contextmanager
def one_save(folder: Folder) -> Iterator[None]:
    """Around reading a folder. If it is written meanwhile, that is the fault, whatever else was."""
    before = stamps(folder)
    quiet_at = monotonic() + _wait(before)

    def check() -> None:
        sleep(max(0, quiet_at - monotonic()))
        if stamps(folder) != before:
            raise Changed(
                f"{folder.name} was being saved while it was read. Load it again when the save has "
                "finished."
            ) from None

    try:
        yield
    except Exception:
        check()
        raise
    check()
    _refuse_half_saved(folder, before)


def _wait(files: Stamps) -> float:
    """A save pauses between its files, and those that it has yet to reach are older than the rest.

    So the further apart their times lie, the longer the folder must have been left alone.
    """
    times = [stamp.changed / 1e9 for stamp in files.values()] or [0]
    quiet = min(MOST_QUIET, LEAST_QUIET + 2 * (max(times) - min(times)))
    return min(quiet, max(times) + quiet - time())


def _refuse_half_saved(folder: Folder, files: Stamps) -> None:
    """save_pretrained writes the config, each shard in turn, and then the index."""
    config, index = files.get(folder.path / CONFIG), files.get(folder.path / INDEX)
    if not (config and index) or config.modified < index.modified + BETWEEN_SAVES:
        return
    shards = folder.weight_files()
    new = [shard for shard in shards if files[shard].modified >= config.modified]
    old = [shard for shard in shards if files[shard].modified <= index.modified]
    if new and old and new + old == shards:
        raise Changed(
            f"{folder.name} is half saved: {new[-1].name} is of a later save than {old[0].name}. "
            f"Let the save finish, or save it again. If they do belong together, touch {INDEX}."
        )


def revision_of(folder: Folder, weights: Iterable[Opened]) -> str:
    """The hub's commit, or a hash of the weights, the config and the tokenizer's files."""
    if folder.commit:
        return folder.commit
    texts = sorted(file for file in stamps(folder) if TEXTS.fullmatch(file.name))
    pieces = [(file, at) for file in weights for at in range(0, file.size, HASHED_BYTES)]
    digests = [b""] * len(pieces)

    def digest(number: int) -> None:
        file, offset = pieces[number]
        digests[number] = xxh3_128_digest(file.read(offset, HASHED_BYTES).data)

    team().each(digest, range(len(pieces)))
    for file in texts:
        with suppress(Error):  # One that is needed has been refused already.
            digests.append(xxh3_128_digest(file.name.encode() + read_bytes(file)))
    return sha256(b"".join(digests)).hexdigest()[:40]
