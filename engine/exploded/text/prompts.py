"""From what a user gives as a prompt to checked token ids."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from exploded.basics.errors import Error
from exploded.graph.indexing import is_integer
from exploded.graph.spec import Spec
from exploded.text.chat import Messages
from exploded.text.tokens import Tokenizer

MOST_CHARACTERS_PER_TOKEN = 128

Prompt = str | Iterable[int] | Messages


class TextModel(Protocol):
    """A model, as far as its prompts depend on it."""

    @property
    def name(self) -> str: ...

    @property
    def spec(self) -> Spec: ...

    @property
    def tokenizer(self) -> Tokenizer: ...


@dataclass(frozen=True)
class Sequences:
    ids: tuple[int, ...]  # The tokens that have logits: in an encoder-decoder, the decoder's.
    source: tuple[int, ...] = ()  # The encoder's.

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.ids), len(self.source)


def sequences(model: TextModel, prompt: tuple[int, ...], target: Prompt | None) -> Sequences:
    """A target that is text follows the start token. One that is ids runs exactly as given."""
    if not model.spec.encoder_blocks:
        if target is not None:
            raise Error(f"{model.name} has no encoder, and so takes no target. Leave it out.")
        return Sequences(prompt)
    if target is None or isinstance(target, str):
        start = model.tokenizer.start
        if start is None:
            raise Error(f"{model.name} names no decoder_start_token_id. Give the target as ids.")
        if not 0 <= start < model.spec.vocabulary:
            raise _no_row(model, f"decoder_start_token_id is {start}", "Give the target as ids")
        check_text(model, target or "", "target")
        typed = model.tokenizer.split(target, special=False) if target else []
        check_rows(model, typed)
        target = typed if typed[:1] == [start] else [start, *typed]
    return Sequences(encode(model, target, what="target"), prompt)


def encode(
    model: TextModel,
    prompt: Prompt,
    bos: bool | None = None,
    chat: bool = False,
    what: str = "prompt",
    pair: str | None = None,
) -> tuple[int, ...]:
    given = _plain(prompt, what)
    if pair is not None and pair != "":  # As in transformers, an empty one is none.
        ids = _paired(model, given, pair, bos, chat)
    elif isinstance(given, str):
        check_text(model, given, what)
        ids = model.tokenizer.encode(given, bos, chat) if given or bos else []
        check_rows(model, ids)
    elif what == "prompt" and given and isinstance(given[0], Mapping):
        check_text(model, _as_json(given), "chat")
        ids = model.tokenizer.encode(given, bos)
        check_rows(model, ids)
    elif given and (bos is not None or chat):
        raise Error("A BOS token and a chat template apply to text. Ids run as they are given.")
    else:
        ids = given
    if not ids:
        raise Error(f"The {what} is empty. Give it at least one token.")
    if len(ids) > model.spec.context:
        raise Error(
            f"The {what} has {len(ids):,} tokens, and {model.name} takes at most "
            f"{model.spec.context:,}. Shorten it."
        )
    return _checked(model, ids, what)


def _paired(
    model: TextModel, first: object, second: object, bos: bool | None, chat: bool
) -> list[int]:
    if not model.spec.takes_pair:
        raise Error(f"{model.name} takes no pair of sentences. Give it both as one prompt.")
    if not (isinstance(first, str) and isinstance(second, str)) or chat:
        raise Error("A pair is two plain texts. Give ids or a chat whole, with no pair.")
    if not first:
        raise Error("The prompt is empty. Give it the first sentence of the pair.")
    check_text(model, first, "prompt")
    check_text(model, second, "pair")
    ids = model.tokenizer.encode(first, bos, pair=second)
    check_rows(model, ids)
    return ids


def decode(model: TextModel, ids: int | Iterable[int]) -> str:
    given = _plain([ids] if is_integer(ids) else ids, "sequence")
    if isinstance(given, str):
        raise Error("`decode` takes token ids, not text. `encode` gives a text's ids.")
    return model.tokenizer.decode(_checked(model, given, "sequence"))


def check_rows(model: TextModel, ids: Sequence[int]) -> None:
    """A tokenizer can know more tokens than its model, which matters only when one is used."""
    tokenizer = model.tokenizer
    for at, id in enumerate(ids):
        if 0 <= id < model.spec.vocabulary:
            continue
        if at == 0 and id == tokenizer.bos:
            raise _no_row(model, f"The BOS token (bos_token_id) is {id}", "Run without a BOS")
        if tokenizer.spell(id) is None:  # It was typed as a number.
            _checked(model, [id], "prompt")
        raise _no_row(
            model,
            f"The tokenizer gives {tokenizer.text(id)!r} the id {id}",
            "Avoid that token, or save the model again after resize_token_embeddings",
        )


def _no_row(model: TextModel, cause: str, way_out: str) -> Error:
    return Error(
        f"{cause}, which is beyond the vocabulary: {model.name} has embedding rows only for ids 0 "
        f"to {model.spec.vocabulary - 1}. {way_out}."
    )


def _plain(prompt: object, what: str) -> str | list[Any]:
    if hasattr(prompt, "tolist"):  # An array, of any library.
        prompt = prompt.tolist()
    if isinstance(prompt, str):
        return prompt
    if isinstance(prompt, Mapping):
        raise Error(f"A {what} is not a {type(prompt).__name__}. Put messages or ids in a list.")
    if isinstance(prompt, Iterable) and not isinstance(prompt, bytes):
        return list(prompt)
    raise Error(f"A {what} is text or a list of token ids, not {type(prompt).__name__}.")


def _checked(model: TextModel, ids: Sequence[Any], what: str) -> tuple[int, ...]:
    for id in ids:
        if not (is_integer(id) and 0 <= id < model.spec.vocabulary):
            raise Error(
                f"{repr(id)[:40]} is not a token id of {model.name}. Give one {what}, as text "
                f"or as integers from 0 to {model.spec.vocabulary - 1}."
            )
    return tuple(map(int, ids))


def _as_json(messages: list[Any]) -> str:
    """A template would write a missing content as nothing, and say nothing of it."""
    for number, message in enumerate(messages):
        fields = message if isinstance(message, Mapping) else {}
        said = isinstance(fields.get("content"), str | list) or fields.get("tool_calls")
        if not (isinstance(fields.get("role"), str) and said):
            raise Error(
                f"Message {number} needs a role and a content, as in "
                '{"role": "user", "content": "Hello"}.'
            )
    try:
        return json.dumps([*map(dict, messages)], ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise Error(f"Messages hold only what JSON can: {error}. Give it as text.") from None


def check_text(model: TextModel, text: str, what: str) -> None:
    """Before it is split, which for megabytes takes seconds."""
    if len(text) > MOST_CHARACTERS_PER_TOKEN * model.spec.context:
        raise Error(
            f"The {what} has {len(text):,} characters, and {model.name} takes at most "
            f"{model.spec.context:,} tokens. Shorten it."
        )
    check_unicode(text, what)


def check_unicode(text: str, what: str) -> None:
    if stray := re.search("[\ud800-\udfff]", text):
        raise Error(
            f"Character {stray.start()} of the {what} is half of a surrogate pair, which is not "
            "text. Remove it."
        )
