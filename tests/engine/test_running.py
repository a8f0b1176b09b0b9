"""Prompts, reuse, streaming, and the prediction."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exploded

IDS = st.lists(st.integers(0, 2), min_size=1, max_size=9)


def assert_same(run, fresh):
    for name in fresh.names:
        np.testing.assert_allclose(run[name], fresh[name], rtol=1e-4, atol=1e-4, err_msg=name)


@settings(max_examples=12)
@given(first=IDS, kept=st.integers(0, 9), rest=IDS)
def test_reuse_changes_neither_run(small, first, kept, rest):
    earlier = small.run(first)
    before = earlier["logits"].copy()
    for ids in (first[:kept] + rest, first[: kept + 1]):
        assert_same(small.run(ids, reuse=earlier), small.run(ids))
    assert np.array_equal(earlier["logits"], before)


def test_a_long_chain_of_reuse_stays_right_and_in_few_pieces(small):
    ids = np.random.default_rng(0).integers(small.spec.vocabulary, size=min(small.spec.context, 40))
    run = None
    for length in range(1, len(ids) + 1):
        run = small.run(ids[:length], reuse=run)
        assert len(run.reader.record.pieces) <= 8
    assert_same(run, small.run(ids))


def test_reuse_shares_the_earlier_rows(load):
    model = load("tiny", "cpu")
    earlier = model.run("abcd")
    later = model.run("abcde", reuse=earlier)
    assert np.shares_memory(earlier["blocks.1.mlp.pre", :4], later["blocks.1.mlp.pre", :4])


def test_a_short_prefix_does_not_keep_a_long_run_in_memory(load):
    model = load("tiny", "cpu")
    long = model.run("a" * 200)
    pieces = model.run("ab", reuse=long).reader.record.pieces
    assert sum(piece.segment.rows for piece in pieces) == 2


def test_a_run_of_another_model_or_an_unfinished_one_is_not_reused(small, load):
    ids = [1, 2, 3]
    assert_same(small.run(ids, reuse=load("tiny").run(ids)), small.run(ids))
    assert_same(small.run(ids, reuse=next(small.stream(ids))), small.run(ids))


def test_a_stream_gives_each_block_as_it_is_done(load):
    stream = load("tiny").stream("abca")
    first = next(stream)
    assert first.names[-1] == "blocks.0.resid_post"
    early = first["blocks.0.resid_post"].copy()
    with pytest.raises(exploded.Error, match="not computed yet"):
        first["logits"]
    _, whole = stream
    assert np.array_equal(early, whole["blocks.0.resid_post"])


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("", "empty"),
        ([], "empty"),
        ("a" * 257, "257 tokens, and tiny takes at most 256"),
        ([256], "from 0 to 255"),
        ([-1], "not a token id"),
        ([1.0], "not a token id"),
        ([True], "not a token id"),
        (["one", "two"], "one prompt"),
        (np.ones((1, 3), int), "one prompt"),
        (None, "text or a list"),
        (np.array(3), "text or a list"),
        (b"ab", "text or a list"),
        ("a\ud800", "surrogate"),
    ],
)
def test_a_bad_prompt_is_explained(load, prompt, cause):
    with pytest.raises(exploded.Error, match=cause):
        load("tiny").run(prompt)


def test_the_lens_normalises_each_blocks_stream_afresh(small):
    run, spec = small.run([1, 2, 3]), small.spec
    w = small.weights
    x = np.stack([run[f"blocks.{block}.resid_post", 1] for block in range(spec.blocks)])
    if spec.norm == "layer":
        x = x - x.mean(-1, keepdims=True)
    x = x / np.sqrt((x**2).mean(-1, keepdims=True) + spec.eps)
    x = x * w["ln_final.weight"] + w.get("ln_final.bias", 0)
    np.testing.assert_allclose(run.lens(1), x @ w["embed.weight"].T, atol=1e-4)


def test_temperature_reshapes_the_whole_vocabulary(small):
    run = small.run([1, 2, 3])
    expected = np.sqrt(run["probs", -1]) / np.sqrt(run["probs", -1]).sum()
    top = run.top(3, temperature=2)
    assert [candidate.id for candidate in top] == list(np.argsort(-expected)[:3])
    assert top[0].probability == pytest.approx(expected.max(), rel=1e-4)
    assert [candidate.probability for candidate in run.top(2, temperature=0)] == [1, 0]


@pytest.mark.real_models
@pytest.mark.parametrize(
    ("name", "prompt", "text", "probability"),
    [
        ("gpt2", "The capital of France is", " the", 0.0846),
        ("gpt2", "Monday, Tuesday, Wednesday,", " Thursday", 0.7923),
        ("smollm2-135m", "The Eiffel Tower is located in the city of", " Paris", 0.881),
    ],
)
def test_real_models_give_their_known_answers(load, name, prompt, text, probability):
    best = load(name).run(prompt).top(1)[0]
    assert (best.text, best.probability) == (text, pytest.approx(probability, abs=1e-4))
