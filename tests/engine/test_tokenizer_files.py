"""Folders with no tokenizer.json. The expected ids follow from the merges below."""

import json

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

import exploded
from exploded.checkpoints.folder import Folder
from exploded.text.tokens import Subwords

PIECES = ["<|endoftext|>", "a", "b", "1", "Ġ", "(", "Ã", "©", "e", "11", "(a", "Ġa", "Ġab"]
MERGES = "#version: 0.2\n1 1\n( a\nĠ a\nĠa b\n"


@pytest.fixture
def older(copy_of):
    folder = copy_of("gpt2-tanh-gelu")
    (folder / "vocab.json").write_text(json.dumps({piece: id for id, piece in enumerate(PIECES)}))
    (folder / "merges.txt").write_text(MERGES, "utf-8")
    return folder


@pytest.mark.parametrize(
    ("settings", "text", "ids"),
    [
        ({}, "ab ab<|endoftext|>", [1, 2, 12, 0]),
        ({}, "11(a", [9, 5, 1]),
        ({"tokenizer_class": "Qwen2Tokenizer"}, "11(ae\u0301", [3, 3, 10, 6, 7]),
        ({"tokenizer_class": "GPTNeoXTokenizerFast"}, "11e\u0301", [9, 6, 7]),
        ({"add_prefix_space": True}, "ab", [12]),
        ({"add_bos_token": True}, "a", [0, 1]),
        ({"added_tokens_decoder": {"20": {"content": "<x>", "lstrip": True}}}, "a <x>", [1, 20]),
    ],
)
def test_a_vocabulary_and_merges_split_as_their_class_does(older, settings, text, ids):
    (older / "tokenizer_config.json").write_text(json.dumps(settings))
    assert Folder(older).tokenizer().encode(text) == ids


def test_they_are_fetched_with_their_added_tokens_and_may_come_from_windows(older, local_hub):
    (older / "added_tokens.json").write_text('{"[PAD]": 13}')
    (older / "merges.txt").write_text(MERGES, "utf-8-sig", newline="\r\n")
    local_hub.repositories["some/older"] = older
    run = exploded.load("some/older").run("a ab[PAD]")
    assert [(token.id, token.text) for token in run.tokens] == [
        (1, "a"),
        (12, " ab"),
        (13, "[PAD]"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("merges.txt", MERGES.removesuffix("Ġa b\n"), "cut off"),
        ("merges.txt", MERGES + "b b", "Line 6"),
        ("vocab.json", '{"a": "1"}', "'a' is '1', which is no id"),
        ("added_tokens.json", '{"<x>": "one"}', "added tokens"),
        ("tokenizer_config.json", '{"tokenizer_class": "CLIPTokenizer"}', "CLIPTokenizer"),
    ],
)
def test_files_that_would_split_text_wrongly_are_refused(older, name, content, cause):
    (older / name).write_text(content, "utf-8")
    with pytest.raises(exploded.Error, match=cause):
        exploded.load(older).run("a")


@pytest.mark.parametrize("on_hub", [False, True])
def test_with_only_a_sentencepiece_model_ids_still_run(copy_of, local_hub, on_hub):
    local_hub.repositories["some/llama"] = folder = copy_of("llama-full-untied")
    (folder / "tokenizer.model").write_bytes(b"\n\x0e\n\x05<unk>\xff")
    model = exploded.load("some/llama" if on_hub else folder)
    assert model.run([1, 2]).ids == (1, 2)
    with pytest.raises(exploded.Error, match=r"SentencePiece.*token ids.*save_pretrained"):
        model.run("text")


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
