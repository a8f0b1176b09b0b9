"""Reading intermediates by name and index."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import exploded
from exploded.analysis import reduction
from exploded.analysis.reduction import Excerpt
from exploded.evaluation.reader import Reader
from exploded.graph.indexing import parse_index, spell_index
from exploded.models import readable
from exploded.models.readable import intermediate
from indices import with_lists

IDS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5]


def close(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


@settings(max_examples=8)
@given(data=st.data())
def test_any_slice_equals_that_slice_of_the_whole(small, data):
    run = small.run(IDS, reuse=small.run(IDS[:4]))
    for name in run.names:
        index = data.draw(basic_indices(run.shape(name)))
        index = index if isinstance(index, tuple) else (index,)
        close(run[name, *index], run[name][index])
        close(Excerpt(intermediate(run, name), index).values(), run[name][index])


@settings(max_examples=6)
@given(data=st.data())
def test_lists_pick_what_they_would_from_the_whole(small, data):
    run = small.run(IDS, reuse=small.run(IDS[:4]))
    for name in (name.replace("blocks.1.", "blocks.*.") for name in run.names):
        index = data.draw(with_lists(run.shape(name)))
        close(run[name, *index], run[name][index])


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.uint8, lambda _: range(2, -1, -2)])
def test_any_sequence_of_integers_is_a_list(load, kind):
    run = load("tiny").run("abc")
    close(run["logits", -1, kind([2, 0])], run["logits"][-1, [2, 0]])


@pytest.mark.parametrize("most", [1, 3, 16])
def test_a_long_list_takes_few_reads_and_a_short_one_few_cells(load, monkeypatch, most):
    run, fetch, sizes = load("tiny").run("abcdef"), Reader.fetch, []
    logits, probs, ids = run["logits"], run["probs"], [250, 3, 120, 4, 3, 9, 200, 50]

    def spy(*arguments):
        sizes.append((values := fetch(*arguments)).size)
        return values

    monkeypatch.setattr(Reader, "fetch", spy)
    monkeypatch.setattr(readable, "MOST_READS", most)
    close(run["logits", -2, ids], logits[-2, ids])
    assert (len(sizes), sum(sizes)) == {1: (1, 248), 3: (3, 100), 16: (6, 7)}[most]
    sizes.clear()
    close(run["probs", -2, ids], probs[-2, ids])
    assert len(sizes) == 1  # A softmax computes its whole row for any cell.


def test_a_star_stacks_a_part_of_every_block(load):
    run = load("textbook").run([1, 2, 3], target=[1, 2])
    for name in "encoder.blocks.*.attn.hook_pattern", "decoder.blocks.*.cross_attn.k":
        whole = np.stack([run[name.replace("*", block)] for block in "01"])
        assert (name in run, run.shape(name)) == (True, whole.shape)
        for index in (), np.s_[::-1, 1], np.s_[-1, ..., 0], np.s_[0:0,]:
            close(run[name, *index], whole[index])
        assert not run[name].flags.writeable
    assert "encoder.blocks.*.cross_attn.k" not in run


def test_a_slice_of_heads_reads_the_key_heads_that_they_share(small):
    run = small.run(IDS)
    for heads in (slice(1, 3), slice(None, None, 2), slice(1, None), slice(None, None, -1)):
        close(run["blocks.0.attn.pattern", heads], run["blocks.0.attn.pattern"][heads])


def test_attention_in_bands_equals_attention_at_once(small, monkeypatch):
    whole = small.run(IDS)
    expected = {name: whole[name] for name in whole.names}
    monkeypatch.setattr(small.device, "band", lambda cells: 3)
    banded = small.run([*IDS, 7])
    for name, values in expected.items():
        close(banded[name, *(slice(size) for size in values.shape)], values)


def test_a_run_cannot_be_changed_through_what_it_gives(load):
    run = load("tiny").run("abc")
    for name in run.names:
        with pytest.raises(ValueError, match="read-only"):
            run[name][...] = 0


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("hook_embed", "embed"),
        ("blocks.1.attn.hook_attn_scores", "blocks.1.attn.scores"),
        ("blocks.1.hook_resid_pre", "blocks.1.resid_pre"),
        ("ln_final.hook_scale", "ln_final.scale"),
    ],
)
def test_transformer_lens_spellings_name_the_same_values(load, theirs, ours):
    run = load("tiny").run("abc")
    assert np.array_equal(run[theirs], run[ours])


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("blocks.0.attn.patern", "Did you mean 'blocks.0.attn.pattern'"),
        ("blocks.2.attn.q", "blocks run from 0 to 1"),
        (("embed", 3), "outside the token axis of embed, which runs from 0 to 2"),
        (("embed", -4), "outside the token axis"),
        (("embed", 0, 0, 0), "has 2 axes"),
        (("embed", [0, 3]), "outside the token axis"),
        (("embed", range(10**12)), "outside the token axis"),
        (("embed", [0.0]), "integers alone"),
        (("embed", np.array([True, False, True])), "np.flatnonzero"),
        (("embed", *np.ix_([0, 1], [0, 1])), "integers alone"),
        (("embed", np.s_[:, 1]), "unpack a whole index"),
        (("embed", [0, 1], [0, 1, 2]), "pair up"),
        (("blocks.0.attn.pattern", 1, slice(None), [0, 1]), "move the key axis"),
        (("blocks.0.attn.pattern", slice(None), 1, ..., [0, 1]), "move the key axis"),
        (("blocks.*.attn.q", 2), "outside the block axis"),
        ("blocks.*.attn.rot_q", r"no intermediate 'blocks\.\*\.attn\.rot_q'\. Its"),
        (("embed", True), "cannot index"),
        (("embed", 1.0), "cannot index"),
        (("embed", slice(None, None, 0)), "not zero"),
        (("embed", ..., ...), "only one"),
        (0, "read by name"),
    ],
)
def test_a_bad_name_or_index_is_explained(load, key, cause):
    with pytest.raises(exploded.Error, match=cause):
        load("tiny").run("abc")[key]


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("", ()),
        ("6,-1,:", np.s_[6, -1, :]),
        (" 1:5:2 , ..., ::-1,", np.s_[1:5:2, ..., ::-1]),
        (":, [6, -9],[]", np.s_[:, (6, -9), ()]),
    ],
)
def test_an_index_is_written_as_in_numpy(text, index):
    assert parse_index(text) == index == parse_index(spell_index(index))


@pytest.mark.parametrize(
    "text", ["a", "1,,2", "1:2:3:4", "1.5", "[0", "0]", "[[0]]", "[0, ,1]", "[:]", "1 2", "9" * 30]
)
def test_anything_else_is_not_an_index(text):
    with pytest.raises(exploded.Error, match="not an index"):
        parse_index(text)


def test_positions_pick_both_queries_and_keys(load):
    run, picked = load("tiny").run("abcabcabc"), [0, 4, 5, 8]
    values = Excerpt(intermediate(run, "blocks.0.attn.pattern"), positions=picked).values()
    close(values, run["blocks.0.attn.pattern"][:, picked][:, :, picked])


def test_pooling_keeps_each_bins_greatest_magnitude(small, monkeypatch):
    monkeypatch.setattr(reduction, "BAND_CELLS", 1)
    run = small.run(IDS[:9])
    bins = run["blocks.0.mlp.pre", :, :8].reshape(3, 3, 2, 4).swapaxes(1, 2).reshape(3, 2, -1)
    greatest = np.take_along_axis(bins, np.abs(bins).argmax(-1)[..., None], -1)[..., 0]
    close(
        Excerpt(intermediate(run, "blocks.0.mlp.pre"), np.s_[:, :8], fit=(3, 2)).values(), greatest
    )
    pooled = Excerpt(intermediate(run, "blocks.0.attn.scores"), (0,), fit=(3, 3)).values()
    assert np.array_equal(np.isfinite(pooled), np.tri(3))


@pytest.mark.parametrize("bins", [1, 2, 5, 29])
def test_pooling_across_bands_equals_pooling_at_once(load, monkeypatch, bins):
    source = intermediate(load("tiny").run("abcdefghij" * 3), "blocks.1.attn.q")
    at_once = Excerpt(source, fit=(bins, 2, 3)).values()
    monkeypatch.setattr(reduction, "BAND_CELLS", 1)
    close(np.abs(Excerpt(source, fit=(bins, 2, 3)).values()), np.abs(at_once))


def test_memory_grows_no_faster_than_the_prompt(copy_of):
    folder = copy_of("llama-full-untied", max_position_embeddings=4096)
    model, peaks = exploded.load(folder, device="cpu"), []
    for tokens in (400, 4000):
        tracemalloc.start()
        model.run([1] * tokens)["blocks.0.attn.pattern", :, -1]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 10 * peaks[0]
