"""How a word is built, against the tokenizers library's own result and tables worked by hand."""

import json
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

import exploded
from exploded.analysis.splitting import build, build_at, compare
from exploded.text.subwords import Subwords

AWKWARD = [
    *(
        "今日は晴れ 🦉 naïve",
        "👩‍🔬",
        "שלום",
        "مرحبا",
        "cafe\u0301",
        "<!-- a<b --> &amp;",
        "$x^2$ %{y}",
    ),
    *(" the the", "  ", " \n\t", "\r\n", "<|endoftext|>", '=SUM(A1:A2), "q";', "50% a+b=c #1"),
    *("\x1b[31m", "\x04", "-------", "aaaaa", " unbelievably", "2024", "don't", "a"),
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), max_size=5))
tokenizer_of = cache(exploded.load_tokenizer)


@cache
def merges_of(name):
    return json.loads(tokenizer_of(name).pipeline.to_str())["model"]["merges"]


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["gpt2", "smollm2-135m", "t5-small", "minilm"])
@settings(max_examples=150)
@given(TEXTS.map(lambda pieces: "".join(pieces)[:100]))
def test_the_last_steps_are_the_tokenizers_tokens(name, text):
    tokenizer = tokenizer_of(name)
    ids, last = tokenizer.pipeline.encode(text, add_special_tokens=False).ids, []
    for word in build(tokenizer, text).words:
        assert word.steps or word.method in ("added", "unknown")
        last += word.steps[-1].pieces if word.steps else [token.text for token in word.tokens]
        for before, step in pairwise(word.steps if word.method == "merges" else ()):
            pair = map(tokenizer.pipeline.token_to_id, merges_of(name)[step.rank - 1])
            assert before.pieces[step.made : step.made + 2] == tuple(map(tokenizer.text, pair))
            assert len(step.pieces) == len(before.pieces) - 1
    assert last == [tokenizer.text(id) for id in ids]


def made(model, splitter=None):
    pipeline = Tokenizer(model)
    pipeline.pre_tokenizer = splitter or pre_tokenizers.WhitespaceSplit()
    return Subwords(pipeline, None)


def numbered(*pieces):
    return {piece: id for id, piece in enumerate(pieces)}


def test_the_earliest_merge_goes_first_unless_the_word_is_taken_whole():
    tables = numbered("a", "b", "c", "bc", "ab", "abc"), [("b", "c"), ("a", "b"), ("ab", "c")]
    [word] = build(made(models.BPE(*tables)), "abc").words
    assert [(s.pieces, s.rank) for s in word.steps] == [(("a", "b", "c"), None), (("a", "bc"), 1)]
    [word] = build(made(models.BPE(*tables, ignore_merges=True)), "abc").words
    assert (word.method, word.steps, word.tokens[0].text) == ("whole", (), "abc")


def test_a_text_that_is_one_word_to_the_library_is_cut_at_its_spaces():
    pieces = numbered("▁", "a", "▁a", "<0xC3>", "<0xA9>")
    pipeline = Tokenizer(models.BPE(pieces, [("▁", "a")], byte_fallback=True))
    pipeline.normalizer, pipeline.decoder = normalizers.Replace(" ", "▁"), decoders.ByteFallback()
    first, second = build(Subwords(pipeline, None), "a aé").words
    assert [step.pieces for step in first.steps] == [("a",)]
    assert [s.pieces[:-2] for s in second.steps] == [(" ", "a"), (" a",)]


def test_wordpiece_takes_the_longest_start_and_unigram_the_best_sum():
    pieces = models.WordPiece(numbered("[UNK]", "a", "ab", "##bc", "##c"), unk_token="[UNK]")
    word, unknown = build(made(pieces), "abc z").words
    assert [step.pieces for step in word.steps] == [("abc",), ("ab", "c"), ("ab", "##c")]
    assert (word.method, unknown.method) == ("longest", "unknown")
    scores = [("<unk>", 0.0), ("a", -1.0), ("b", -2.0), ("c", -4.0), ("ab", -2.5), ("bc", -3.0)]
    [word] = build(made(models.Unigram(scores, 0)), "abc").words
    cuts = [(("a", "b", "c"), -7), (("ab", "c"), -6.5), (("a", "bc"), -4)]
    assert [(step.pieces, step.score) for step in word.steps] == cuts


@pytest.mark.real_models
def test_a_runs_token_finds_its_word_and_says_when_it_was_cut_otherwise(load):
    model = load("gpt2")
    run = model.run("A tokenizer, 🦉")
    words = [[own.text for own in build_at(run, at).words[0].tokens] for at in range(4)]
    assert words == [["A"], [" token", "izer"], [" token", "izer"], [","]]
    assert len(build_at(run, -1).words[0].tokens) == 3
    spelled = build_at(model.run([model.token_id(letter) for letter in "the"]), 1)
    assert not spelled.as_run and [token.text for token in spelled.words[0].tokens] == ["the"]


def test_two_tokenizers_share_the_tokens_that_cover_the_same_letters():
    first = made(models.BPE(numbered("a", "b", "ab"), [("a", "b")]))
    ours, bytewise = compare({"ours": first, "bytes": tokenizer_of("tiny")}, "ab a")
    assert (ours.shared, bytewise.shared) == ((False, True), (False, False, False, True))
    with pytest.raises(exploded.Error, match="101 characters, and the limit is 100"):
        build(first, "a" * 101)


def test_a_tokenizer_is_fetched_without_the_weights_and_only_once(local_hub, copy_of):
    folder = local_hub.repositories["some/model"] = copy_of("llama-full-untied")
    made(models.BPE(numbered("a", "b", "ab"), [("a", "b")])).pipeline.save(
        f"{folder}/tokenizer.json"
    )
    assert exploded.load_tokenizer("some/model").split("ab") == [2]
    assert "model.safetensors" not in local_hub.downloaded()
    local_hub.requests.clear()
    assert exploded.load_tokenizer("some/model").split("b") == [1] and not local_hub.requests
    assert exploded.load("some/model").encode("ab") == (2,)
