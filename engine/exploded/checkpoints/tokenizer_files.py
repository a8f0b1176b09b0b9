"""A folder's tokenizer: from tokenizer.json, or else built as transformers builds it."""

import re
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import AddedToken, decoders, models, normalizers, pre_tokenizers, processors

from exploded.checkpoints import files
from exploded.checkpoints.files import MERGES, TOKENIZER, VOCABULARY, read_optional, read_text
from exploded.errors import Error
from exploded.families import Config
from exploded.text.chat import ChatTemplate
from exploded.text.tokens import NoTokenizer, Subwords, Tokenizer

CLASS_OF = {"gpt2": "GPT2", "gpt_neox": "GPTNeoX", "qwen2": "Qwen2", "qwen3": "Qwen2"}
QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
END = "<|endoftext|>"
CONVERT = "load its tokenizer in transformers and write tokenizer.json with save_pretrained"


def read_tokenizer(folder: Path, config: Config) -> Tokenizer:
    settings = read_optional(folder / files.TOKENIZER_CONFIG)
    tokenizer = _splitter(folder, config, settings)
    generation = Config(read_optional(folder / files.GENERATION_CONFIG))
    tokenizer.ends = config.ids("eos_token_id") | generation.ids("eos_token_id")
    tokenizer.start = min(config.ids("decoder_start_token_id"), default=None)
    tokenizer.chat = _chat_template(folder, settings)
    return tokenizer


def _splitter(folder: Path, config: Config, settings: dict[str, Any]) -> Tokenizer:
    bos = min(config.ids("bos_token_id"), default=None)
    if (folder / TOKENIZER).is_file():
        text = read_text(folder / TOKENIZER)
        try:
            return Subwords(tokenizers.Tokenizer.from_str(text), bos)
        except Exception as error:  # The library raises nothing narrower.
            raise Error(f"{TOKENIZER} cannot be read ({error}). Get a fresh copy of it.") from None
    here = [name for name in (VOCABULARY, MERGES) if (folder / name).is_file()]
    if len(here) == 2:
        named = settings.get("tokenizer_class") or config.values.get("tokenizer_class")
        kind = str(named or CLASS_OF.get(config.values.get("model_type", ""), "unnamed"))
        if (short := re.sub("Tokenizer(Fast)?$", "", kind)) not in CLASS_OF.values():
            return NoTokenizer(f"This model has no {TOKENIZER}, and its class is {kind}", CONVERT)
        try:
            return Subwords(_byte_pairs(folder, short, settings), bos)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise Error(
                f"The added tokens in {files.TOKENIZER_CONFIG} or {files.ADDED_TOKENS} cannot be "
                f"read ({error!r:.80}). Get fresh copies of them."
            ) from None
    if here:
        other = MERGES if VOCABULARY in here else VOCABULARY
        return NoTokenizer(f"This model has {here[0]} but no {other}", "get that file")
    for name in files.SENTENCEPIECE:
        if (folder / name).is_file():
            return NoTokenizer(f"This model has only SentencePiece's {name}", CONVERT)
    return NoTokenizer(f"This model has no {TOKENIZER}", "put that file beside its config.json")


def _byte_pairs(folder: Path, kind: str, settings: dict[str, Any]) -> tokenizers.Tokenizer:
    vocabulary = files.read_json(folder / VOCABULARY)
    for piece, id in vocabulary.items():
        if type(id) is not int or id < 0:
            raise Error(f"In {VOCABULARY}, {piece!r} is {id!r}, which is no id. Get a fresh copy.")
    if "added_tokens_decoder" not in settings:
        settings = settings | read_optional(folder / files.SPECIAL_TOKENS)
    added = _added_tokens(folder, settings, vocabulary)
    merges = _merges(folder / MERGES, vocabulary)
    # Within the vocabulary an added token keeps its id, even after a gap.
    vocabulary |= {token.content: id for id, token in added.items()}
    tokenizer = tokenizers.Tokenizer(models.BPE(vocabulary, merges))
    tokenizer.add_tokens(list(added.values()))
    tokenizer.decoder = decoders.ByteLevel()
    if kind != "GPT2":
        tokenizer.normalizer = normalizers.NFC()
    space = bool(settings.get("add_prefix_space"))
    steps: list[Any] = [pre_tokenizers.ByteLevel(add_prefix_space=space, use_regex=kind != "Qwen2")]
    if kind == "Qwen2":
        steps.insert(0, pre_tokenizers.Split(tokenizers.Regex(QWEN_WORDS), "isolated"))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    named = _named_tokens({"bos_token": END, "eos_token": END} | settings)
    own = {
        role: (role, vocabulary[named[f"{role}_token"]])
        for role in ("bos", "eos")
        if settings.get(f"add_{role}_token") and f"{role}_token" in named
    }
    tokenizer.post_processor = processors.TemplateProcessing(
        [piece for piece in ("bos", "$A", "eos") if piece == "$A" or piece in own],
        special_tokens=list(own.values()),
    )
    return tokenizer


def _added_tokens(
    folder: Path, settings: dict[str, Any], vocabulary: dict[str, int]
) -> dict[int, AddedToken]:
    """By id. These are found in a text before it is split into words."""
    options = ("single_word", "lstrip", "rstrip", "normalized", "special")
    listed = settings.get("added_tokens_decoder", {})
    added = {
        int(id): AddedToken(
            token["content"], **{key: token[key] for key in options if key in token}
        )
        for id, token in listed.items()
    }
    older = {} if listed else read_optional(folder / files.ADDED_TOKENS)
    special = [
        *_named_tokens({"unk_token": END, "pad_token": "<|padding|>"} | settings).values(),
        *map(_content, settings.get("additional_special_tokens") or ()),
        *map(_content, settings.get("extra_special_tokens") or ()),
    ]
    for text in (*older, *special):
        if (id := older.get(text, vocabulary.get(text))) is not None:
            added.setdefault(id, AddedToken(text, special=text in special))
    return added


def _merges(path: Path, vocabulary: dict[str, int]) -> list[tuple[str, str]]:
    merges = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.startswith("#version"):
            continue
        pair = line.split()
        if len(pair) != 2 or not all(piece in vocabulary for piece in (*pair, "".join(pair))):
            raise Error(
                f"Line {number} of {MERGES}, {line[:40]!r}, is not two pieces of {VOCABULARY}. "
                "Get fresh copies of both."
            )
        merges.append((pair[0], pair[1]))
    # Each merge made the next id. A list that stops short would split words otherwise, unnoticed.
    last = max((vocabulary[left + right] for left, right in merges), default=-1)
    if any(id > last and re.fullmatch("Ġ[a-z]+", piece) for piece, id in vocabulary.items()):
        raise Error(f"{MERGES} is cut off: it ends before {VOCABULARY} does. Get it again.")
    return merges


def _chat_template(folder: Path, settings: dict[str, Any]) -> ChatTemplate | None:
    """transformers 5 saves it as a file, and 4 in the tokenizer's config."""
    file = folder / files.CHAT_TEMPLATE
    source = read_text(file) if file.is_file() else settings.get("chat_template")
    if isinstance(source, list):
        named = (each for each in source if isinstance(each, dict))
        source = next((each.get("template") for each in named if each.get("name") == "default"), "")
    return ChatTemplate(source, _named_tokens(settings)) if source else None


def _named_tokens(settings: dict[str, Any]) -> dict[str, str]:
    return {
        key: _content(value)
        for key, value in settings.items()
        if key.endswith("_token") and isinstance(value, str | dict)
    }


def _content(token: str | dict[str, Any]) -> str:
    return str(token.get("content", "")) if isinstance(token, dict) else token
