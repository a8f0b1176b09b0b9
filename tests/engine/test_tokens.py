"""Text in, and text shown."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, normalizers, processors

import exploded
from exploded.text.tokens import Subwords


def spelled(tokens):
    return "".join(t.character or t.text for at, t in enumerate(tokens) if t.start == at)


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["tiny", "gpt2", "smollm2-135m"])
@given(st.text(st.characters(min_codepoint=0x20, max_codepoint=0x1FAFF, codec="utf-8")))
def test_the_tokens_rebuild_the_prompt(load, name, text):
    tokenizer = load(name).tokenizer
    text = f"  {text}\r\n\t<|endoftext|>"
    assert spelled(tokenizer.tokens(tokenizer.encode(text))) == text


def test_a_split_character_shows_its_bytes_as_a_group(load):
    plain, lead, tail, stray = load("tiny").run([0x61, 0xC3, 0xA9, 0xE2]).tokens
    assert (plain.text, plain.bytes, plain.character) == ("a", None, None)
    assert (lead.text, lead.bytes, lead.character) == ("\\xC3", "C3", "é")
    assert (tail.start, tail.stop, tail.character) == (1, 3, "é")
    assert (stray.text, stray.character, stray.start) == ("\\xE2", None, 3)


@pytest.mark.real_models
def test_gpt2_gets_a_bos_only_when_asked(load):
    model = load("gpt2")
    assert model.encode("The capital of France is") == (464, 3139, 286, 4881, 318)
    assert model.encode("The", bos=True) == model.encode("<|endoftext|>The", bos=True)
    assert model.encode("The", bos=True) == (50256, 464)


@pytest.fixture
def sentencepiece(tmp_path):
    """Built as Llama 2's is, and saved with the truncation and padding of a training script."""
    pieces = ["<unk>", "<s>", "▁", "a", "▁a", "<0xC3>", "<0xA9>"]
    vocabulary = {piece: id for id, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("▁", "a")], byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback()])
    tokenizer.add_special_tokens(["<s>"])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    tokenizer.enable_truncation(2)
    tokenizer.enable_padding(length=9)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json"


def test_a_tokenizers_own_bos_is_added_once(sentencepiece):
    tokenizer = Subwords(Tokenizer.from_file(str(sentencepiece)), bos=1)
    assert tokenizer.encode("a a a") == tokenizer.encode("<s>a a a") == [1, 3, 4, 4]
    assert tokenizer.encode("a", bos=True) == [1, 3]
    assert tokenizer.encode("a", bos=False) == [3]


def test_a_tokenizers_own_bos_wins_over_the_configs(sentencepiece):
    for configured in (None, 0):
        tokenizer = Subwords(Tokenizer.from_file(str(sentencepiece)), bos=configured)
        assert tokenizer.encode("a", bos=True) == [1, 3]
        assert tokenizer.encode("a", bos=False) == [3]


def test_empty_text_is_refused_even_where_a_bos_would_be_added(sentencepiece, copy_of):
    folder = copy_of("llama-full-untied")
    (folder / "tokenizer.json").write_text(json.dumps(json.loads(sentencepiece.read_bytes())))
    with pytest.raises(exploded.Error, match="empty"):
        exploded.load(folder).run("")


def test_sentencepiece_spaces_and_bytes_are_spelled_out(sentencepiece):
    tokenizer = Subwords(Tokenizer.from_file(str(sentencepiece)), bos=1)
    assert spelled(tokenizer.tokens(tokenizer.encode("a aé"))) == "<s>a aé"
    assert tokenizer.text(7) == "⟨7⟩"


def test_a_folder_with_no_tokenizer_asks_for_ids(small):
    with pytest.raises(exploded.Error, match="Give it token ids"):
        small.run("text")
