"""A tokenizer with a token for each letter of an alphabet."""

import tokenizers

from exploded.basics.errors import Error
from exploded.text.chat import Messages
from exploded.text.tokens import Tokenizer

MOST_LISTED = 80


class Letters(Tokenizer):
    def __init__(self, alphabet: str) -> None:
        self.alphabet = alphabet
        self._ids = {letter: id for id, letter in enumerate(alphabet)}

    def split(self, text: str, special: bool = True) -> list[int]:
        try:
            return [self._ids[letter] for letter in text]
        except KeyError as error:
            more = "…" * (len(self.alphabet) > MOST_LISTED)
            raise Error(
                f"This model has no token for {error.args[0]!r}. Keep to the letters that it was "
                f"trained on: {self.alphabet[:MOST_LISTED]!r}{more}"
            ) from None

    def spell(self, id: int) -> bytes | None:
        return self.alphabet[id].encode() if 0 <= id < len(self.alphabet) else None

    def offsets(self, prompt: str | Messages, chat: bool) -> list[tuple[int, int]]:
        return [(at, at + 1) for at in range(len(prompt))]

    def pipeline(self) -> str:
        """The same tokenizer, as a tokenizer.json."""
        made = tokenizers.Tokenizer(tokenizers.models.WordLevel(self._ids))
        made.pre_tokenizer = tokenizers.pre_tokenizers.Split(
            tokenizers.Regex(r"[\s\S]"), "isolated"
        )
        made.decoder = tokenizers.decoders.Fuse()
        return str(made.to_str())
