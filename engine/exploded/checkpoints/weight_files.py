"""Which of a folder's files hold its weights."""

from pathlib import Path

from exploded.checkpoints.files import INDEX, WEIGHTS, shard_names
from exploded.checkpoints.lacking import lacking_in
from exploded.errors import Error
from exploded.families import Config


def weight_files(folder: Path, config: Config) -> list[Path]:
    """The shards that the index names, or else the single file. Other files are not weights."""
    names = shard_names(folder / INDEX) if (folder / INDEX).is_file() else []
    missing = [name for name in names if not (folder / name).is_file()]
    if names and not missing:
        return [folder / name for name in names]
    # Saving a single file over shards removes them, but leaves their index behind.
    if missing == names and (folder / WEIGHTS).is_file():
        return [folder / WEIGHTS]
    if missing:
        raise Error(f"{INDEX} names {missing[0]}, which is missing. Get that file.")
    raise lacking_in(folder, WEIGHTS)
