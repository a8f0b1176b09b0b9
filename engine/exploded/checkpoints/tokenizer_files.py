"""A folder's tokenizer, as transformers resolves it."""

import json
import re
from codecs import BOM_UTF8
from pathlib import Path

import tokenizers

from exploded.basics.errors import Error
from exploded.checkpoints import files
from exploded.checkpoints.files import MERGES, TOKENIZER, VOCABULARY
from exploded.checkpoints.resolved import resolved
from exploded.families import Config
from exploded.text.chat import ChatTemplate
from exploded.text.library import Refused
from exploded.text.subwords import Subwords
from exploded.text.tokens import NoTokenizer, Tokenizer

SETTINGS = (files.TOKENIZER_CONFIG, files.SPECIAL_TOKENS, files.ADDED_TOKENS, files.CHAT_TEMPLATE)
# All that transformers takes from config.json for a tokenizer.
CONFIG_KEYS = ("model_type", "model_name", "tokenizer_class", "transformers_version")


def read_tokenizer(folders: list[Path], config: Config) -> Tokenizer:
    """From the first of these folders that has one."""

    def first_with(*names: str) -> Path:
        return next((folder for folder in folders if _among(folder, *names)), folders[-1])

    tokenizer = _splitter(first_with(TOKENIZER, *files.OLDER_TOKENIZER), config)
    settings = first_with(files.GENERATION_CONFIG) / files.GENERATION_CONFIG
    generation = Config(files.read_optional(settings))
    tokenizer.ends = config.ids("eos_token_id") | generation.ids("eos_token_id")
    starts = generation.ids("decoder_start_token_id") or config.ids("decoder_start_token_id")
    tokenizer.start = min(starts, default=None)
    return tokenizer


def _splitter(folder: Path, config: Config) -> Tokenizer:
    vocabulary = _among(folder, TOKENIZER) or _among(folder, *files.OLDER_TOKENIZER)
    if not vocabulary:
        return NoTokenizer(f"This model has no {TOKENIZER}", "put that file beside its config.json")
    if vocabulary in ([VOCABULARY], [MERGES]):
        other = MERGES if VOCABULARY in vocabulary else VOCABULARY
        return NoTokenizer(f"This model has {vocabulary[0]} but no {other}", "get that file")
    names = [*vocabulary, *_among(folder, *SETTINGS)]
    contents = {name: files.read_bytes(folder / name).removeprefix(BOM_UTF8) for name in names}
    settings = {key: config.values[key] for key in CONFIG_KEYS if config.has(key)}
    try:
        found = resolved(_name(folder), contents | {files.CONFIG: json.dumps(settings).encode()})
    except Refused as cause:
        _check_whole(folder, names)
        return NoTokenizer(
            f"transformers cannot build this model's tokenizer from {', '.join(names)} ({cause})",
            f"check those files, and the tokenizer_class that {files.TOKENIZER_CONFIG} should name",
        )
    if {VOCABULARY, MERGES} <= set(vocabulary):
        _check_merges(contents[VOCABULARY], contents[MERGES])
    pipeline = tokenizers.Tokenizer.from_str(found.pipeline)
    pipeline.encode_special_tokens = found.splits_special
    bos = min(config.ids("bos_token_id"), default=None) if found.bos is None else found.bos
    tokenizer = Subwords(pipeline, bos, found.tidies, found.special_tokens.get("mask_token"))
    tokenizer.chat = ChatTemplate(found.template, found.special_tokens) if found.template else None
    return tokenizer


def _among(folder: Path, *names: str) -> list[str]:
    return [name for name in names if (folder / name).is_file()]


def _name(folder: Path) -> str:
    """Its id on the hub, if it is in the hub's cache."""
    found = re.search(r"/models--(\w[\w.-]*?)--(\w[\w.-]*)/snapshots/[^/]+$", folder.as_posix())
    return "/".join(found.groups()) if found else "model"


def _check_whole(folder: Path, names: list[str]) -> None:
    """transformers does not say which file is damaged."""
    for name in names:
        if not name.endswith(".model"):
            files.read_text(folder / name)
        if name.endswith(".json"):
            files.read_json(folder / name)
    if TOKENIZER in names:
        try:
            tokenizers.Tokenizer.from_str(files.read_text(folder / TOKENIZER))
        except Exception as error:  # The library raises nothing narrower.
            raise Error(f"{TOKENIZER} cannot be read ({error}). Get a fresh copy of it.") from None


def _check_merges(vocabulary: bytes, merges: bytes) -> None:
    """Each merge made the next id. A list that stops short would split words otherwise, unseen."""
    ids, made = json.loads(vocabulary), merges.decode().replace(" ", "").splitlines()
    last = max(ids.get(piece, -1) for piece in made)
    if any(id > last and re.fullmatch("Ġ[a-z]+", piece) for piece, id in ids.items()):
        raise Error(f"{MERGES} is cut off: it ends before {VOCABULARY} does. Get it again.")
