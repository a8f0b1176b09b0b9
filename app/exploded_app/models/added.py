"""The list of added models that outlasts a server: each one's id, and its download in MB."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import constants
from pydantic import TypeAdapter, ValidationError

LIST = TypeAdapter(dict[str, int | None])


def recorded() -> dict[str, int | None]:
    """The oldest is first."""
    try:
        return LIST.validate_json(_file().read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError):
        print(f"{_file()} cannot be read. Add its models again from the page.", file=sys.stderr)
        return {}


def record(id: str, megabytes: int | None, dropped: str | None) -> None:
    """The list is read afresh, since another server may have added to it."""
    file = _file()
    others = {other: size for other, size in recorded().items() if other not in (id, dropped)}
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.write_bytes(LIST.dump_json(others | {id: megabytes}, indent=2))
            draft.replace(file)
    except OSError as error:
        print(
            f"Cannot write {file}: {error.strerror}. {id} is listed until this server stops.",
            file=sys.stderr,
        )


def _file() -> Path:
    return Path(constants.HF_ASSETS_CACHE, "exploded", "added-models.json")
