"""What is true of every prompt."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import exploded
from exploded import Edit
from exploded.graph.indexing import parse_index

IDS = st.lists(st.integers(0, 36), min_size=1, max_size=12)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


@settings(max_examples=10)
@given(ids=IDS)
def test_rows_of_a_pattern_sum_to_one_and_the_stream_is_the_sum_of_its_writes(small, ids):
    run = small.run(ids)
    total = run["embed"] + sum(run[name] for name in run.names if name == "pos_embed")
    for block in small.graph.blocks:
        close(run[f"{block.name}.attn.pattern"].sum(axis=-1), 1)
        total += run[f"{block.name}.attn.result"].sum(axis=1) + run[f"{block.name}.mlp_out"]
        total += small.weights.get(f"{block.name}.attn_out.bias", 0)
        close(run[f"{block.name}.resid_post"], total)


@settings(max_examples=5)
@given(ids=IDS, later=IDS)
def test_later_tokens_never_change_earlier_ones(small, ids, later):
    short, long = small.run(ids), small.run(ids + later)
    for name in short.names:
        close(long[name, *map(slice, short.shape(name))], short[name])


@settings(max_examples=300)
@given(st.text("0123456789:,-+. []", max_size=12) | st.text(max_size=8))
def test_an_index_is_refused_or_means_what_it_does_to_numpy(load, text):
    run = load("tiny").run("abcde")
    with contextlib.suppress(exploded.Error):
        values = run["blocks.0.attn.q", *parse_index(text)]
        with contextlib.suppress(SyntaxError):  # Python has no 007, and no empty index.
            close(values, eval(f"whole[{text}]", {"whole": run["blocks.0.attn.q"]}))


ENTRY = st.integers(-2, 1)
ITEMS = st.lists(ENTRY | st.slices(2) | st.just(...) | st.lists(ENTRY, max_size=3), max_size=5)


@settings(max_examples=300)
@given(ITEMS)
def test_lists_are_refused_or_mean_what_they_do_to_numpy(load, index):
    run, name = load("tiny").run("abcab"), "blocks.*.attn.pattern"
    with contextlib.suppress(exploded.Error):
        values = run[name, *index]
        np.testing.assert_allclose(values, run[name][*index], atol=1e-4, strict=True)


@pytest.mark.parametrize(
    ("key", "weight"),
    [
        ("transformer.h.1.attn.c_attn.bias", "blocks.1.attn.q.bias"),
        ("transformer.h.0.ln_2.weight", "blocks.0.ln2.weight"),
        ("transformer.ln_f.bias", "ln_final.bias"),
    ],
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_weight_that_is_not_finite_is_named(copy_of, key, weight, value):
    file = copy_of("gpt2-tanh-gelu") / "model.safetensors"
    tensors = load_file(file)
    tensors[key][0] = value
    save_file(tensors, file)
    with pytest.raises(exploded.Error, match=f"The weight {weight} holds NaN or infinity"):
        exploded.load(file.parent).run([1, 2]).top()


@pytest.mark.parametrize("name", ["blocks.0.mlp.post", "blocks.1.attn.scores", "embed", "logits"])
def test_an_edit_that_is_not_finite_is_located(small, name):
    with pytest.raises(exploded.Error, match=f"first appears in {name}. Take away the edit"):
        small.run([1, 2], edits=[Edit.set(name, (), np.inf)]).top()
