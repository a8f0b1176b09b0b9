"""The names of a model's files, and reading the ones that are text."""

import json
from pathlib import Path
from typing import Any

from exploded.basics.errors import Error

CONFIG = "config.json"
GENERATION_CONFIG = "generation_config.json"
WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"
TOKENIZER = "tokenizer.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
CHAT_TEMPLATE = "chat_template.jinja"
ADDED_TOKENS, SPECIAL_TOKENS = "added_tokens.json", "special_tokens_map.json"
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
# What stands in for tokenizer.json in older folders.
VOCABULARY, MERGES, WORD_PIECES = "vocab.json", "merges.txt", "vocab.txt"
SENTENCEPIECE = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model")
OLDER_TOKENIZER = (VOCABULARY, MERGES, WORD_PIECES, *SENTENCEPIECE)

POINTER = b"version https://git-lfs"


def read_bytes(path: Path, count: int = -1) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(count)
    except OSError as error:
        raise Error(f"{path.name} cannot be opened: {error.strerror}. Check that file.") from None
    if content.startswith(POINTER):
        raise Error(
            f"{path.name} is a Git LFS pointer, which only stands in for the file. Run "
            "`git lfs pull` in the model's clone."
        )
    return content


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise Error(f"{path.name} is not UTF-8 text. Save it as UTF-8, or replace it.") from None


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise Error(f"{path.name} cannot be read as JSON: {error}. Mend or replace it.") from None
    if not isinstance(values, dict):
        raise Error(f"{path.name} must hold a JSON object. Mend or replace it.")
    return values


def read_optional(path: Path) -> dict[str, Any]:
    return read_json(path) if path.is_file() else {}


def shard_names(index: Path) -> list[str]:
    files = read_json(index).get("weight_map")
    if not (files and isinstance(files, dict)) or not all(
        isinstance(name, str) and name == Path(name).name and name.endswith(".safetensors")
        for name in files.values()
    ):
        raise Error(f"{index.name} needs a weight_map that names .safetensors files beside it.")
    return sorted(set(files.values()))
