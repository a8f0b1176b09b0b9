"""A model's files, as transformers saves them."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from exploded.chat import ChatTemplate
from exploded.errors import Error
from exploded.families import Config
from exploded.tokens import NoTokenizer, Tokenizer, TokenizerFile

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
CHAT_TEMPLATE = "chat_template.jinja"
GENERATION_CONFIG = "generation_config.json"
WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"


@dataclass(frozen=True)
class Folder:
    path: Path
    commit: str | None = None  # On the hub.

    @cached_property
    def config(self) -> Config:
        if not (self.path / CONFIG).is_file():
            raise Error(f"{self.path} has no {CONFIG}. Give the folder that a model was saved to.")
        return Config(read_json(self.path / CONFIG))

    def tokenizer(self) -> Tokenizer:
        file, bos = self.path / TOKENIZER, self.config.ids("bos_token_id")
        tokenizer = TokenizerFile(file, min(bos, default=None)) if file.is_file() else NoTokenizer()
        tokenizer.ends = self.config.ids("eos_token_id")
        tokenizer.ends |= Config(self._optional(GENERATION_CONFIG)).ids("eos_token_id")
        tokenizer.start = min(self.config.ids("decoder_start_token_id"), default=None)
        tokenizer.chat = self._chat_template()
        return tokenizer

    def _chat_template(self) -> ChatTemplate | None:
        """transformers 5 saves it as a file, and 4 in the tokenizer's config."""
        file, values = self.path / CHAT_TEMPLATE, self._optional(TOKENIZER_CONFIG)
        source = file.read_text("utf-8-sig") if file.is_file() else values.get("chat_template")
        if isinstance(source, list):
            source = {each.get("name"): each.get("template") for each in source}.get("default")
        special = {
            key: value.get("content", "") if isinstance(value, dict) else value
            for key, value in values.items()
            if key.endswith("_token") and isinstance(value, str | dict)
        }
        return ChatTemplate(source, special) if source else None

    def _optional(self, name: str) -> dict[str, Any]:
        return read_json(self.path / name) if (self.path / name).is_file() else {}

    def weight_files(self) -> list[Path]:
        """The shards that the index names, or else the single file. Other files are not weights."""
        names = shard_names(self.path / INDEX) if (self.path / INDEX).is_file() else []
        missing = [name for name in names if not (self.path / name).is_file()]
        if names and not missing:
            return [self.path / name for name in names]
        # Saving a single file over shards removes them, but leaves their index behind.
        if missing == names and (self.path / WEIGHTS).is_file():
            return [self.path / WEIGHTS]
        if missing:
            raise Error(f"{INDEX} names {missing[0]}, which is missing. Get that file.")
        raise Error(
            f"{self.path} has no {WEIGHTS}. Only safetensors are read, since a .bin or .pt file "
            "can run code. Save the model again with save_pretrained."
        )

    def revision(self) -> str:
        if self.commit:
            return self.commit
        files = [
            (file.name, file.stat().st_size, file.stat().st_mtime) for file in self.weight_files()
        ]
        return sha256(repr((self.config.values, files)).encode()).hexdigest()[:40]


def shard_names(index: Path) -> list[str]:
    files = read_json(index).get("weight_map")
    if not isinstance(files, dict) or not all(
        isinstance(name, str) and name == Path(name).name and name.endswith(".safetensors")
        for name in files.values()
    ):
        raise Error(f"{INDEX} must have a weight_map that names .safetensors files beside it.")
    return sorted(set(files.values()))


def read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise Error(f"{path.name} cannot be read as JSON: {error}. Mend or replace it.") from None
    if not isinstance(values, dict):
        raise Error(f"{path.name} must hold a JSON object. Mend or replace it.")
    return values
