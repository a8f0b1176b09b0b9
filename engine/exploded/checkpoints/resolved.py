"""What transformers makes of a tokenizer's files, kept on disk so that a start need not ask it."""

import json
import os
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

import tokenizers
from huggingface_hub import constants

from exploded.text.library import LIBRARY, WORKER


@dataclass(frozen=True)
class Resolved:
    pipeline: str  # JSON that the tokenizers library reads by itself.
    bos: int | None
    splits_special: bool  # Whether a special token that is typed is split like any text.
    tidies: bool  # Whether decoding takes away the space before punctuation.
    template: str | None
    special_tokens: dict[str, str]


def resolved(name: str, files: Mapping[str, bytes]) -> Resolved:
    """transformers is given these very bytes, so an entry is always of the files in its key."""
    entry = Path(constants.HF_ASSETS_CACHE, "exploded", "tokenizers", _key(name, files))
    if kept := _read(entry):
        return kept
    sent = {file: b64encode(content).decode() for file, content in files.items()}
    fresh = Resolved(**LIBRARY.ask("resolve", name=name, files=sent))
    _write(entry, fresh)
    return fresh


def _key(name: str, files: Mapping[str, bytes]) -> str:
    # transformers' first file holds its version, and is far quicker to read than its metadata.
    spec = find_spec("transformers")
    programs = [WORKER, *([Path(spec.origin)] if spec and spec.origin else [])]
    contents = [*map(Path.read_bytes, programs), *files.values()]
    digests = [sha256(content).hexdigest() for content in contents]
    return sha256(repr((name, tokenizers.__version__, list(files), digests)).encode()).hexdigest()


def _read(entry: Path) -> Resolved | None:
    """An entry's lines are a checksum of the rest, the settings, and the pipeline."""
    with suppress(OSError, ValueError):
        checksum, rest = entry.read_bytes().split(b"\n", 1)
        if int(checksum) == crc32(rest):
            settings, pipeline = rest.split(b"\n", 1)
            return Resolved(pipeline.decode(), **json.loads(settings))
    return None


def _write(entry: Path, fresh: Resolved) -> None:
    """Whole or not at all. Without it, the next start is only slower."""
    settings = asdict(fresh)
    pipeline = settings.pop("pipeline")
    rest = f"{json.dumps(settings)}\n{pipeline}".encode()
    partial = entry.with_suffix(f".{os.urandom(8).hex()}")
    with suppress(OSError):
        try:
            entry.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(b"%d\n%b" % (crc32(rest), rest))
            partial.replace(entry)
        finally:
            partial.unlink(missing_ok=True)
