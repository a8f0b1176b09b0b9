"""From a token's text to its id."""

from contextlib import suppress
from weakref import WeakKeyDictionary

from exploded.basics.errors import Error
from exploded.basics.visible import SIGNS
from exploded.text.prompts import TextModel, check_rows, check_text

_IDS: WeakKeyDictionary[TextModel, dict[str, int]] = WeakKeyDictionary()
_UNSIGNED = str.maketrans({sign: letter for letter, sign in SIGNS.items() if len(sign) == 1})


def named(model: TextModel, text: str) -> int:
    """The token that is shown as this text, or else the one that the text splits into."""
    check_text(model, text, "token")
    tokenizer, ids = model.tokenizer, []
    with suppress(Error):
        ids = tokenizer.split(text, special=False)
    # The usual case needs no table of the whole vocabulary.
    if [tokenizer.text(id) for id in ids] != [text]:
        if text in _ids(model):
            return _ids(model)[text]
        if len(ids) != 1 or tokenizer.is_unknown(ids[0]):
            if (plain := text.translate(_UNSIGNED)) in _ids(model):
                return _ids(model)[plain]
            raise _no_token(model, text)
    check_rows(model, ids)
    return ids[0]


def _ids(model: TextModel) -> dict[str, int]:
    if model not in _IDS:
        _IDS[model] = {model.tokenizer.text(id): id for id in range(model.spec.vocabulary)[::-1]}
    return _IDS[model]


def _no_token(model: TextModel, text: str) -> Error:
    ids = model.tokenizer.split(text, special=False)
    if len(ids) == 1:
        return Error(f"{text[:80]!r} is not in the vocabulary. Choose a token that is.")
    pieces = ", ".join(repr(model.tokenizer.text(id)) for id in ids[:6])
    return Error(f"{text[:80]!r} is {len(ids)} tokens ({pieces}). Choose a single one.")
