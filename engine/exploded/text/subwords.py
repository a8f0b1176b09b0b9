"""A tokenizer that the tokenizers library runs: byte-level, SentencePiece or WordPiece."""

import re
from collections.abc import Sequence

import tokenizers

from exploded.basics.errors import Error
from exploded.text.chat import Messages
from exploded.text.tokens import Tokenizer

NO_ID = 2**32 - 1  # The library's ids have 32 bits.
# What transformers' `clean_up_tokenization_spaces` replaces, in its order.
LOOSE = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


class Subwords(Tokenizer):
    def __init__(
        self,
        tokenizer: tokenizers.Tokenizer,
        bos: int | None,
        tidies: bool = False,
        mask: str | None = None,
    ) -> None:
        self._tokenizer, self._tidies = tokenizer, tidies
        # Training scripts leave these on in the saved file, where they would alter the prompt.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        added = tokenizer.get_added_tokens_decoder()
        self._added = {token.content.encode(): id for id, token in added.items()}
        decoder = tokenizer.decoder
        self._byte_level = decoder is not None and decoder.decode(["a", "Ġa"]) == "a a"
        # What the tokenizer itself puts before a text is its BOS, whatever the config says.
        sample = tokenizers.Encoding()
        sample.pad(1, pad_id=NO_ID)
        ids = tokenizer.post_process(sample).ids
        self.adds_bos = ids[0] != NO_ID
        self.bos = ids[0] if self.adds_bos else bos
        self.appends = ids[::-1].index(NO_ID)
        self.mask = None if mask is None else tokenizer.token_to_id(mask)
        marked = {id for id, token in added.items() if token.special and not self.is_unknown(id)}
        self.special = frozenset({*marked, *ids} - {NO_ID, self.mask})
        if self.appends:
            pair = tokenizer.post_process(sample, sample)
            after = pair.ids[pair.ids.index(NO_ID) + 1]
            self.separator = None if after == NO_ID else after
            self.types_pair = pair.type_ids[-1] == 1

    @property
    def pipeline(self) -> tokenizers.Tokenizer:
        return self._tokenizer

    def split(self, text: str, special: bool = True) -> list[int]:
        return list(self._encoding(text, special).ids)

    def numbered(self, text: str) -> tuple[list[int], list[int | None]]:
        """The ids, and for each the number of the word that it was cut from."""
        encoding = self._encoding(text, special=False)
        return encoding.ids, encoding.word_ids

    def split_pair(self, first: str, second: str) -> list[int]:
        return list(self._encoding(first, True, second).ids)

    def spell(self, id: int) -> bytes | None:
        piece: str | None = self._tokenizer.id_to_token(id) if 0 <= id < NO_ID else None
        if piece is None:
            return None
        if self._byte_level:
            if self._added.get(piece.encode()) == id:
                return piece.encode()
            spelling = b"".join(_BYTE_OF.get(letter) or letter.encode() for letter in piece)
        elif re.fullmatch("<0x[0-9A-F]{2}>", piece):
            spelling = bytes.fromhex(piece[3:5])
            letter = spelling.decode("latin-1").replace(" ", "▁")
            if spelling.isascii() and self._tokenizer.token_to_id(letter) is not None:
                return piece.encode()
        else:
            spelling = piece.replace("▁", " ").encode()
        # Of two tokens with one spelling, the one that no text gives keeps its raw piece.
        return spelling if self._added.get(spelling, id) == id else piece.encode()

    def decode(self, ids: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(list(ids), skip_special_tokens=False)
        for loose in LOOSE if self._tidies else ():
            text = text.replace(loose, loose.strip())
        return text

    def is_unknown(self, id: int) -> bool:
        # Unigram does not tell which token that is, and SentencePiece always names it so.
        unknown = getattr(self._tokenizer.model, "unk_token", "<unk>")
        return bool(self._tokenizer.id_to_token(id) == unknown)

    def typed(self, prompt: str | Messages, ids: Sequence[int], chat: bool) -> tuple[int, int]:
        if isinstance(prompt, str) and not chat:
            return super().typed(prompt, ids, chat)
        spans, start, stop = self._in_template(prompt)
        added = len(ids) - len(spans)  # A BOS that was asked for.
        return added + start, added + stop

    def offsets(self, prompt: str | Messages, chat: bool) -> list[tuple[int, int]]:
        if isinstance(prompt, str) and not chat:
            return list(self._encoding(prompt, special=False).offsets)
        spans, start, stop = self._in_template(prompt)
        return [(max(0, first), last) for first, last in spans[start:stop]]

    def _in_template(self, prompt: str | Messages) -> tuple[list[tuple[int, int]], int, int]:
        """Every token's characters, counted from the last message's first, and which are its."""
        text, (before, after) = self.template.render(prompt), self.template.around(prompt)
        spans = self._encoding(text, special=False).offsets
        start = sum(stop <= len(before) for _, stop in spans)
        stop = sum(start < len(text) - len(after) for start, _ in spans)
        content = prompt if isinstance(prompt, str) else str(prompt[-1].get("content"))
        trimmed = max(0, content.find(text[len(before) : len(text) - len(after)]))
        origin = len(before) - trimmed
        return [(first - origin, last - origin) for first, last in spans], start, max(start, stop)

    def _encoding(self, text: str, special: bool, pair: str | None = None) -> tokenizers.Encoding:
        try:
            return self._tokenizer.encode(text, pair, add_special_tokens=special)
        except Exception as error:  # The library raises nothing narrower.
            raise Error(
                f"The tokenizer cannot split this text ({error}). Keep to its vocabulary."
            ) from None


# A byte-level vocabulary writes a printable byte as itself, and the others as letters from U+0100.
_PRINTABLE = [byte for byte in range(256) if chr(byte).isprintable() and byte != 0x20]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): bytes([byte]) for byte in _PRINTABLE} | {
    chr(0x100 + number): bytes([byte]) for number, byte in enumerate(_UNPRINTABLE)
}
