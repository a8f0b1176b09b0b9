"""Edits as the page's links spell them: `zero blocks.9.attn.z :,6;scale embed -1 value:2`."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

from pydantic_core import from_json

from exploded import Edit, Error, Model, Run, load
from exploded.hosting import EmptyEdit, Sequences, parse_index
from exploded_app.runs.recipes import READING, edit, receivers, sequences, with_source
from exploded_app.schemas import EditRecipe, Prompt

PIECE = re.compile(r'([a-z]+):("(?:[^"\\]|\\.)*"|[^\s;]+)|;|[^\s;]+')


def parse(
    texts: list[str], bos: bool | None, chat: bool, pair: str | None = None
) -> list[EditRecipe]:
    recipes, alike = [], {"bos": bos, "chat": chat, "pair": pair}
    for text in texts:
        try:
            for words, settings in records(text):
                # A patch's prompt is wrapped as the main one is, so that their positions line up.
                wrapping = alike if words and words[0] in READING else {}
                for prompt in {"source", "baseline"} & set(settings):
                    settings[prompt] = {"prompt": settings[prompt], **wrapping}
                places = zip(("kind", "name", "index", "extra"), words, strict=False)
                recipes.append(EditRecipe.model_validate({**settings, **dict(places)}))
        except (ValueError, TypeError):  # The second is for text that is not Unicode.
            raise Error(
                f"{text[:200]!r} is not an edit. Write zero, scale, set, add, patch, steer, mean, "
                "noise, ban or force, an intermediate, an index with no spaces, and then any "
                'value:2 or source:"text".'
            ) from None
    return recipes


def made(recipes: list[EditRecipe], model: Model, given: Sequences) -> list[Edit]:
    def run(other: Prompt) -> Run:
        if other.ids:
            return model.run(other.ids, target=other.target)
        target = given.ids if given.source else None
        text, pair = other.prompt or "", other.pair
        return model.run(text, target=target, bos=other.bos, chat=other.chat, pair=pair)

    loaded = cache(lambda name: load(name, model.device))

    def run_in(name: str, other: Prompt) -> Run:
        own = sequences(model, other) if other.ids else run(other).given
        return loaded(name).run(own.source or own.ids, target=own.ids if own.source else None)

    edits: list[Edit] = []
    for recipe in recipes:
        one = edit(
            with_source(recipe, given), partial(run_in, recipe.model) if recipe.model else run
        )
        fixed = model.fix([one], recipe.length or len(given.ids), len(given.source))
        if recipe.to is not None:
            *_, so_far = model.stream(given, edits)
            fixed = so_far.along(fixed, receivers(recipe.to))
        edits += fixed
    return edits


def without_empty(text: str, model: Model, given: Sequences) -> str:
    """The same text, less each edit whose index picks nothing."""

    def is_empty(recipe: EditRecipe) -> bool:
        probe = Edit.zero(recipe.name, parse_index(recipe.index))
        try:
            model.fix([probe], recipe.length or len(given.ids), len(given.source))
        except EmptyEdit:
            return True
        return False

    ends = [piece.start() for piece in PIECE.finditer(text) if piece[0] == ";"]
    each = [text[before + 1 : end] for before, end in pairwise([-1, *ends, len(text)])]
    return ";".join(one for one in each if not any(map(is_empty, parse([one], None, False))))


def records(text: str) -> Iterator[tuple[list[str], dict[str, Any]]]:
    words: list[str] = []
    settings: dict[str, Any] = {}
    for piece in PIECE.finditer(text + ";"):
        if piece[1]:
            settings[piece[1]] = from_json(piece[2])  # Which refuses half of a character.
        elif piece[0] != ";":
            words.append(piece[0])
        elif words or settings:
            yield words, settings
            words, settings = [], {}
