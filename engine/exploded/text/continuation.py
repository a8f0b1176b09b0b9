"""Generated tokens as text, piece by piece, which together read as the tokenizer decodes them."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from exploded.text.tokens import Tokenizer

# An end that the next token may change: part of a character, or a space that may be tidied away.
UNSETTLED = re.compile("(\ufffd| ('[vr]?|n'?)?)*\\Z")


class Continuation:
    def __init__(self, tokenizer: Tokenizer, prompt: Sequence[int]) -> None:
        self._tokenizer, self._ids = tokenizer, list(prompt)
        self._prompt = tokenizer.decode(prompt)
        self.text = ""  # The pieces so far.

    def add(self, id: int) -> str:
        self._ids.append(id)
        return self._piece(UNSETTLED.sub("", self._unwritten()))

    def rest(self) -> str:
        """What was held back, once no more tokens will come."""
        return self._piece(self._unwritten())

    def _unwritten(self) -> str:
        """A token's text depends on those before it, so all are decoded together."""
        whole = self._tokenizer.decode(self._ids)
        new = whole[len(commonprefix([self._prompt, whole])) :]  # noqa: RUF071
        return new[len(self.text) :]

    def _piece(self, piece: str) -> str:
        self.text += piece
        return piece
