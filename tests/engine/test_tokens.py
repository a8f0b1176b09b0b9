"""Text in, and text shown."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

import exploded
from exploded.text.continuation import Continuation
from exploded.text.subwords import Subwords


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


def test_a_tokenizers_own_bos_is_added_as_it_does_or_else_once(sentencepiece):
    tokenizer = Subwords(Tokenizer.from_file(str(sentencepiece)), bos=1)
    assert tokenizer.encode("a a a") == tokenizer.encode("<s>a a a", bos=True) == [1, 3, 4, 4]
    assert tokenizer.encode("<s>a") == [1, 1, 3]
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


def test_an_appended_end_token_was_not_typed():
    """Built as T5's is."""
    built = Tokenizer(models.Unigram([("</s>", 0), ("<unk>", 0), ("▁a", -1), ("b", -1)], 1))
    built.pre_tokenizer, built.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    built.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 0)])
    tokenizer = Subwords(built, bos=None)
    ids = tokenizer.encode("ab a")
    assert [token.text for token in tokenizer.tokens(ids)] == [" a", "b", " a", "</s>"]
    assert tokenizer.typed("ab a", ids, chat=False) == (0, 3)
    assert tokenizer.split("ab a", special=False) == ids[:3]


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["tiny", "textbook", "gpt2", "smollm2-135m", "t5-small"])
def test_the_text_shown_for_every_token_names_it(load, name):
    model = load(name)
    ids = range(model.spec.vocabulary)
    assert [id for id in ids if model.token_id(model.tokenizer.text(id)) != id] == []


@pytest.mark.real_models
def test_t5s_tokens_are_named_with_their_spaces_or_without_where_that_is_clear(load):
    """The ids are those of the pieces in T5's vocabulary."""
    model = load("t5-small")
    names = {"ing": 53, ".": 5, " Paris": 1919, "␣Paris": 1919, "Germany": 3434, "</s>": 1}
    assert {text: model.token_id(text) for text in names} == names
    with pytest.raises(exploded.Error, match="is 2 tokens"):
        model.token_id("the cat")


def test_a_byte_that_is_also_a_piece_is_shown_apart_from_it():
    pieces = ["a", "▁", "<0x61>", "<0x20>", "<0x0A>", "▁▁"]
    built = Tokenizer(models.BPE({piece: id for id, piece in enumerate(pieces)}, []))
    built.add_tokens(["  "])
    shown = [Subwords(built, None).text(id) for id in range(7)]
    assert shown == ["a", " ", "<0x61>", "<0x20>", "\n", "▁▁", "  "]


@pytest.mark.real_models
def test_decoding_gives_the_text_back(load):
    text = "naïve 🦉 , no\r\n<|endoftext|>"
    assert load("gpt2").decode(load("gpt2").encode(text)) == text
    assert load("tiny").decode([*text.encode()]) == text
    assert load("gpt2").decode(6342) == " Paris"
    assert load("t5-small").decode([644, 4598, 229, 1]) == "Das Haus ist</s>"


@pytest.mark.parametrize("ids", ["text", [256], [-1], [1.0], None])
def test_only_ids_are_decoded(load, ids):
    with pytest.raises(exploded.Error, match="token id"):
        load("tiny").decode(ids)


WORDS = ["it", "do", "n", "'", "##t", "##'", "s", "##s", "##ve", ".", ",", "\n"]


@given(st.lists(st.integers(0, len(WORDS) - 1)))
def test_generated_pieces_add_up_to_the_decoded_text(ids):
    built = Tokenizer(models.WordPiece({word: id for id, word in enumerate(WORDS)}))
    built.decoder = decoders.WordPiece()
    tokenizer = Subwords(built, None, tidies=True)
    written = Continuation(tokenizer, [0])
    pieces = [*map(written.add, ids), written.rest()]
    assert "it" + "".join(pieces) == "it" + written.text == tokenizer.decode([0, *ids])


def test_a_generated_character_waits_for_its_last_byte(sentencepiece):
    written = Continuation(Subwords(Tokenizer.from_file(str(sentencepiece)), 1), [1, 3])
    assert [written.add(id) for id in (4, 5, 6, 5)] == [" a", "", "é", ""]
