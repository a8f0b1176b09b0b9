"""From what a user gives as a prompt to checked token ids."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from exploded.errors import Error
from exploded.indexing import is_integer

if TYPE_CHECKING:
    from exploded.model import Model

MOST_CHARACTERS_PER_TOKEN = 128

Prompt = str | Iterable[int]


@dataclass(frozen=True)
class Sequences:
    ids: tuple[int, ...]  # The tokens that have logits: in an encoder-decoder, the decoder's.
    source: tuple[int, ...] = ()  # The encoder's.

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.ids), len(self.source)


def sequences(model: Model, prompt: tuple[int, ...], target: Prompt | None) -> Sequences:
    """A target that is text follows the start token. One that is ids runs exactly as given."""
    if not model.spec.encoder_blocks:
        if target is not None:
            raise Error(f"{model.name} has no encoder, and so takes no target. Leave it out.")
        return Sequences(prompt)
    if target is None or isinstance(target, str):
        start = model.tokenizer.start
        if start is None:
            raise Error(f"{model.name} names no decoder_start_token_id. Give the target as ids.")
        _check_text(model, target or "", "target")
        typed = model.tokenizer.split(target, special=False) if target else []
        target = typed if typed[:1] == [start] else [start, *typed]
    return Sequences(encode(model, target, what="target"), prompt)


def encode(
    model: Model, prompt: Prompt, bos: bool | None = None, chat: bool = False, what: str = "prompt"
) -> tuple[int, ...]:
    if hasattr(prompt, "tolist"):  # An array, of any library.
        prompt = prompt.tolist()
    if isinstance(prompt, str):
        _check_text(model, prompt, what)
        ids = model.tokenizer.encode(prompt, bos, chat) if prompt or bos else []
    elif bos is not None or chat:
        raise Error("`bos` and `chat` apply to text. Token ids run exactly as they are given.")
    elif isinstance(prompt, Iterable) and not isinstance(prompt, bytes):
        ids = list(prompt)
    else:
        raise Error(f"A {what} is text or a list of token ids, not {type(prompt).__name__}.")
    if not ids:
        raise Error(f"The {what} is empty. Give it at least one token.")
    if len(ids) > model.spec.context:
        raise Error(
            f"The {what} has {len(ids):,} tokens, and {model.name} takes at most "
            f"{model.spec.context:,}. Shorten it."
        )
    for id in ids:
        if not (is_integer(id) and 0 <= id < model.spec.vocabulary):
            raise Error(
                f"{repr(id)[:40]} is not a token id of {model.name}. Give one {what}, as text "
                f"or as integers from 0 to {model.spec.vocabulary - 1}."
            )
    return tuple(map(int, ids))


def _check_text(model: Model, text: str, what: str) -> None:
    """Before it is split, which for megabytes takes seconds."""
    if len(text) > MOST_CHARACTERS_PER_TOKEN * model.spec.context:
        raise Error(
            f"The {what} has {len(text):,} characters, and {model.name} takes at most "
            f"{model.spec.context:,} tokens. Shorten it."
        )
    if stray := re.search("[\ud800-\udfff]", text):
        raise Error(
            f"Character {stray.start()} of the {what} is half of a surrogate pair, which is not "
            "text. Remove it."
        )
