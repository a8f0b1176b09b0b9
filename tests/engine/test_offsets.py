"""Where typed tokens lie in their text."""

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from exploded.text.chat import ChatTemplate
from exploded.text.subwords import Subwords
from exploded.text.tokens import Bytes


def test_every_byte_of_a_character_has_that_characters_place():
    assert Bytes().offsets("aé!", chat=False) == [(0, 1), (1, 2), (1, 2), (2, 3)]


@pytest.mark.parametrize("content", [None, "content", "content | trim"])
def test_offsets_count_in_the_text_as_typed_whatever_wraps_or_alters_it(content):
    words = Tokenizer(models.WordLevel({"?": 0, "she": 1}, unk_token="?"))
    words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer, text = Subwords(words, None), "  🦉 SHE   said "
    tokenizer.chat = ChatTemplate(f"she asks {{{{ messages[0].{content} }}}} end", {})
    offsets = tokenizer.offsets(text, chat=content is not None)
    assert [text[start:stop] for start, stop in offsets] == ["🦉", "SHE", "said"]
