"""From text to ids, and from ids to what is shown."""

import codecs
import re
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import tokenizers

from exploded.errors import Error
from exploded.text.chat import ChatTemplate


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

    @abstractmethod
    def split(self, text: str, special: bool = True) -> list[int]:
        """The ids. `special` allows the tokens that this tokenizer adds by itself."""

    @abstractmethod
    def spell(self, id: int) -> bytes | None:
        """A token's bytes, or `None` for an id that has no text."""

    def encode(self, text: str, bos: bool | None = None, chat: bool = False) -> list[int]:
        if chat:  # A template writes its own special tokens.
            return self.encode(self._template().render(text), bool(bos))
        ids = self.split(text)
        if bos and self.bos is None:
            raise Error("This model has no BOS token. Leave `bos` out.")
        typed = ids[1:] if self.adds_bos else ids
        wanted = self.adds_bos if bos is None else bos
        if wanted and self.bos is not None and typed[:1] != [self.bos]:
            return [self.bos, *typed]
        return typed

    def typed(self, text: str, ids: Sequence[int], chat: bool) -> tuple[int, int]:
        """Which of a prompt's tokens came from its text, and not from a template or a rule."""
        if not chat:
            stop = len(ids) - self.appends
            return stop - len(self.split(text, special=False)), stop
        before, _, after = self._template().render("\0").encode().partition(b"\0")
        if ids[0] == self.bos and not before.startswith(self._bytes(ids[0])):
            before = self._bytes(ids[0]) + before
        stops = list(accumulate(len(self._bytes(id)) for id in ids))
        return bisect_right(stops, len(before)), bisect_left(stops, stops[-1] - len(after)) + 1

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

    def _template(self) -> ChatTemplate:
        if self.chat is None:
            raise Error("This model has no chat template. Leave `chat` out.")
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


class Subwords(Tokenizer):
    """Byte-level like GPT-2's, or SentencePiece like Llama 2's and T5's."""

    def __init__(self, tokenizer: tokenizers.Tokenizer, bos: int | None) -> None:
        self._tokenizer = tokenizer
        # Training scripts leave these on in the saved file, where they would alter the prompt.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._added = self._tokenizer.get_added_tokens_decoder()
        decoder = self._tokenizer.decoder
        self._byte_level = decoder is not None and decoder.decode(["a", "Ġa"]) == "a a"
        # What the tokenizer itself puts before a text is its BOS, whatever the config says.
        sample = self._tokenizer.encode("a")
        self.adds_bos = sample.sequence_ids[:1] == [None]
        self.bos = sample.ids[0] if self.adds_bos else bos
        self.appends = sample.sequence_ids[1:].count(None)

    def split(self, text: str, special: bool = True) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=special).ids)

    def spell(self, id: int) -> bytes | None:
        piece: str | None = self._tokenizer.id_to_token(id)
        if piece is None:
            return None
        if self._byte_level and id not in self._added:
            return b"".join(_BYTE_OF.get(letter) or letter.encode() for letter in piece)
        if re.fullmatch("<0x[0-9A-F]{2}>", piece):
            return bytes.fromhex(piece[3:5])
        return (piece if self._byte_level else piece.replace("▁", " ")).encode()


def _shown(spelling: bytes) -> str:
    text = spelling.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda stray: f"\\x{ord(stray[0]) & 0xFF:02X}", text)


# A byte-level vocabulary writes a printable byte as itself, and the others as letters from U+0100.
_PRINTABLE = [byte for byte in range(256) if chr(byte).isprintable() and byte != 0x20]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): bytes([byte]) for byte in _PRINTABLE} | {
    chr(0x100 + number): bytes([byte]) for number, byte in enumerate(_UNPRINTABLE)
}
