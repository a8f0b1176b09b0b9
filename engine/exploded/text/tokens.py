"""From text to ids, and from ids to what is shown."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from exploded.basics.errors import Error
from exploded.text.chat import ChatTemplate, Messages


@dataclass(frozen=True)
class Token:
    """Tokens `start` to `stop` together spell whole characters. Most do so alone."""

    id: int
    text: str  # A byte that is only part of a character is written like \xE4.
    bytes: str | None  # In hex, if it holds part of a character.
    character: str | None  # What its group spells, if the group is more than this token.
    start: int
    stop: int


class Tokenizer(ABC):
    bos: int | None = None
    adds_bos = False
    appends = 0  # How many tokens it puts after a text, as T5's puts its </s>.
    start: int | None = None  # What a decoder reads first, in a model with an encoder.
    chat: ChatTemplate | None = None
    ends: frozenset[int] = frozenset()  # The tokens after which generation stops.
    special: frozenset[int] = frozenset()  # Those that stand for no word, as [CLS] does.
    mask: int | None = None  # It stands for a word that the model is to fill in.
    separator: int | None = None  # It ends the first sentence of a pair,
    types_pair = False  # and the second then has token type 1.

    @abstractmethod
    def split(self, text: str, special: bool = True) -> list[int]:
        """The ids. `special` allows the tokens that this tokenizer adds by itself."""

    @abstractmethod
    def spell(self, id: int) -> bytes | None:
        """A token's bytes, or `None` for an id that has no text."""

    def encode(
        self,
        prompt: str | Messages,
        bos: bool | None = None,
        chat: bool = False,
        pair: str | None = None,
    ) -> list[int]:
        if bos and self.bos is None:
            raise Error("This model has no BOS token. Run without one.")
        if chat or not isinstance(prompt, str):  # A template writes its own special tokens.
            ids = self.split(self.template.render(prompt), special=False)
        else:
            ids = self.split_pair(prompt, pair) if pair else self.split(prompt)
            ids = ids[self.adds_bos and bos is not None :]
        return [self.bos, *ids] if bos and self.bos is not None and ids[:1] != [self.bos] else ids

    def split_pair(self, first: str, second: str) -> list[int]:
        raise Error("This model has no tokenizer to join a pair. Give both sentences as one text.")

    def sentences(self, ids: Sequence[int]) -> tuple[int, ...]:
        """For each token, 0 through the first separator, and then 1."""
        first = ids.index(self.separator) + 1 if self.separator in ids else len(ids)
        return (0,) * first + (1,) * (len(ids) - first)

    def decode(self, ids: Sequence[int]) -> str:
        return b"".join(map(self._bytes, ids)).decode(errors="replace")

    def is_unknown(self, id: int) -> bool:
        """Whether it stands for any text that the vocabulary lacks."""
        return False

    def typed(self, prompt: str | Messages, ids: Sequence[int], chat: bool) -> tuple[int, int]:
        """Which tokens came from the text or the last message, and not a template or a rule."""
        stop = len(ids) - self.appends
        return stop - len(self.split(str(prompt), special=False)), stop

    def typed_pair(self, first: str, second: str, ids: Sequence[int]) -> list[tuple[int, int]]:
        """The same for each sentence of a pair. Tokens are added before, between and after them."""
        start, stop = self.typed(first, ids[: len(ids) - self._pair_adds(first, second)], False)
        return [(start, stop), self.typed(second, ids, False)]

    def _pair_adds(self, first: str, second: str) -> int:
        return len(self.split_pair(first, second)) - len(self.split(first))

    def offsets(self, prompt: str | Messages, chat: bool) -> list[tuple[int, int]]:
        """Where each typed token starts and stops in that text. Numbers stand for no text."""
        return []

    def text(self, id: int) -> str:
        return _shown(self._bytes(id))

    def tokens(self, ids: Sequence[int]) -> tuple[Token, ...]:
        spellings = [self._bytes(id) for id in ids]
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        tokens: list[Token] = []
        for stop, spelling in enumerate(spellings, 1):
            decoder.decode(spelling)
            continues = stop < len(ids) and b"\x80" <= spellings[stop][:1] <= b"\xbf"
            if decoder.getstate()[0] and continues:
                continue
            start = len(tokens)
            character = _shown(b"".join(spellings[start:stop])) if stop - start > 1 else None
            for id, own in zip(ids[start:stop], spellings[start:stop], strict=True):
                text = _shown(own)
                partial = None if text.encode() == own else own.hex(" ").upper()
                tokens.append(Token(id, text, partial, character, start, stop))
        return tuple(tokens)

    @property
    def template(self) -> ChatTemplate:
        if self.chat is None:
            raise Error("This model has no chat template. Turn chat off, and give it plain text.")
        return self.chat

    def _bytes(self, id: int) -> bytes:
        spelling = self.spell(id)
        return f"⟨{id}⟩".encode() if spelling is None else spelling


class Bytes(Tokenizer):
    """A token is a byte of UTF-8."""

    def split(self, text: str, special: bool = True) -> list[int]:
        return list(text.encode())

    def spell(self, id: int) -> bytes:
        return bytes([id])

    def offsets(self, prompt: str | Messages, chat: bool) -> list[tuple[int, int]]:
        return [(at, at + 1) for at, letter in enumerate(str(prompt)) for _ in letter.encode()]


class NoTokenizer(Tokenizer):
    def __init__(
        self, cause: str = "This model has no tokenizer", way_out: str = "add one"
    ) -> None:
        self._refusal = f"{cause}, so it cannot read text. Give it token ids, or {way_out}."

    def split(self, text: str, special: bool = True) -> list[int]:
        """Ids can be typed, with spaces or commas between them."""
        words = text.replace(",", " ").split()
        if not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
            raise Error(self._refusal)
        return [int(word) for word in words]

    def spell(self, id: int) -> None:
        return None


def _shown(spelling: bytes) -> str:
    text = spelling.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda stray: f"\\x{ord(stray[0]) & 0xFF:02X}", text)
