"""Edits, what they recompute, and sweeps of them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import exploded
from exploded import Edit, Pair
from exploded.analysis import branches
from exploded.edits import without_positions
from exploded.evaluation.editing import overlap
from exploded.evaluation.reader import Reader
from indices import with_lists

IDS, OTHER = [3, 1, 4, 1, 5, 9], [3, 1, 7, 1, 8, 9]


def close(actual, expected, name=""):
    np.testing.assert_allclose(actual, expected, rtol=2e-4, atol=2e-4, err_msg=name)


def indices(run, name):
    basic = basic_indices(run.shape(name)).map(lambda i: i if isinstance(i, tuple) else (i,))
    cells = np.empty(run.shape(name), bool)
    return (basic | with_lists(cells.shape)).filter(lambda index: cells[index].size)


@settings(max_examples=6)
@given(data=st.data())
def test_an_edit_does_to_any_slice_what_numpy_would(small, data):
    plain, other = small.run(IDS), small.run(OTHER)
    for name in (name for name in plain.names if not name.startswith("blocks.0.ln")):
        first, second, read = (data.draw(indices(plain, name)) for _ in range(3))
        expected = plain[name].copy()
        expected[first] *= 2
        expected[second] = other[name][second]
        expected[first] += 1
        if "key" in plain.part(name).axes:
            expected = np.where(np.tri(len(IDS), dtype=bool), expected, plain[name])
        edits = [
            Edit.scale(name, first, 2),
            Edit.patch(name, second, other),
            Edit.add(name, first, 1),
        ]
        close(small.run(IDS, edits=edits, reuse=plain)[name, *read], expected[read], name)


@settings(max_examples=15)
@given(data=st.data())
def test_reuse_equals_a_fresh_run_with_edits_added_or_taken_away(small, data):
    plain = small.run(IDS)
    names = data.draw(st.lists(st.sampled_from(plain.names), min_size=3, max_size=3))
    edits = [Edit.scale(name, data.draw(indices(plain, name)), 1.5) for name in names]
    edits = small.run(IDS, edits=edits).edits
    earlier = small.run(IDS, edits=edits[:2])
    for ids, now in (IDS, edits), ([*IDS, 2], edits[1:]), (IDS, ()), (OTHER, edits[:2]):
        run, fresh = small.run(ids, edits=now, reuse=earlier), small.run(ids, edits=now)
        for name in fresh.names:
            close(run[name], fresh[name], name)


def test_edited_adds_to_a_runs_edits_and_again_replaces_them(small):
    noise, clean = Edit.add("embed", 1, np.arange(small.spec.width)), small.run(IDS)
    noised, patch = clean.edited(noise), Edit.patch("blocks.0.mlp_out", 1, clean)
    both = small.run(IDS, edits=[noise, patch])["logits"]
    assert not np.allclose(both, clean["logits"], atol=1e-2)
    for run in noised.edited(patch), noised.edited([patch]), clean.edited(noise, iter([patch])):
        close(run["logits"], both)
    close(noised.again([patch])["logits"], clean["logits"])


def test_a_listed_edit_equals_one_edit_for_each_entry(small, tmp_path):
    name, plain, heads = "blocks.0.attn.z", small.run(IDS), np.array([-1, 0])
    edit = Edit.scale(name, np.s_[2:, heads], [[2], [0]])
    apart = plain.edited(Edit.scale(name, np.s_[2:, -1], 2), Edit.zero(name, np.s_[2:, 0]))
    heads[:] = 1  # The edit has its own copy.
    run, last = plain.edited(edit), small.spec.heads - 1
    close(run.again(then=[2, 7])["logits"], apart.again(then=[2, 7])["logits"])
    close(run.attribute(2, 5).sources(0), apart.attribute(2, 5).sources(0))
    close(exploded.ablate_heads(run, 2, 5), exploded.ablate_heads(apart, 2, 5))
    for cell in (3, last, 0), (3, 0, 0), (1, 0, 0), (3, 1, 0):
        ours, theirs = run.explain(name, cell), apart.explain(name, cell)
        assert (ours.edited, ours.total) == (theirs.edited, pytest.approx(theirs.total, abs=1e-4))
    assert f"scale {name}[2:,[{last},0]]" in str(run)
    run.save(tmp_path / "run.npz", only="logits")
    with np.load(tmp_path / "run.npz") as saved:
        assert f'"2:,[{last},0],0:{small.spec.head_width}"' in str(saved["edits"])


def test_a_listed_edit_keeps_its_tokens_and_reuses_the_earlier_ones(load):
    plain = load("tiny").run("abcabc")
    run = plain.edited(Edit.set("embed", [-1, 3, 3], 7)).again(then=[97])
    assert list(np.flatnonzero(run["embed", :, 0] == 7)) == [3, 5]
    assert run.reader.editor.first_row("embed", plain.reader.editor) == 3
    assert run.explain("embed", (3, 0)).value == 7


def test_long_lists_that_differ_in_the_middle_are_different_edits():
    first, second = np.arange(5000), np.arange(5000)
    second[2500] = 0
    assert Edit.zero("logits", (0, first)).digest != Edit.zero("logits", (0, second)).digest


@settings(max_examples=25)
@given(data=st.data())
def test_steering_adds_the_difference_wherever_its_index_points(load, data):
    name, model = "blocks.0.attn.z", load("tiny")
    plain, toward, away = (model.run(text) for text in ("abcd", "xy", "uvw"))
    index, expected = data.draw(indices(plain, name)), plain[name].copy()
    expected[index] = (expected + toward[name, -1] - away[name, -1])[index]
    close(plain.edited(Edit.steer(name, index, toward, away))[name], expected)


def test_only_what_lies_downstream_is_computed(load, monkeypatch):
    model, computed, compute = load("tiny", "cpu"), {}, Reader.compute
    plain = model.run("abcabc")

    def spy(read, part, at, out):
        computed[part.name] = len(out)
        compute(read, part, at, out)

    monkeypatch.setattr(Reader, "compute", spy)
    model.run("abcabc", edits=[Edit.zero("blocks.1.mlp.post", (4, 0))], reuse=plain)
    assert computed == {"blocks.1.mlp_out": 2, "blocks.1.resid_post": 2}


def test_a_head_is_switched_off_alike_at_its_pattern_its_mix_or_its_write(small):
    edits = [
        Edit.zero("blocks.0.attn.pattern", 1),
        Edit.zero("blocks.0.attn.z", np.s_[:, 1]),
        Edit.zero("blocks.0.attn.result", np.s_[:, 1]),
    ]
    first, *others = (small.run(IDS, edits=[edit])["logits"] for edit in edits)
    assert not np.allclose(first, small.run(IDS)["logits"], atol=1e-3)
    for logits in others:
        close(logits, first)


def test_cutting_tinys_induction_thread_takes_its_answer_away(load):
    run = load("tiny").run("abcdab", edits=[Edit.zero("blocks.1.attn.pattern", (0, -1, 2))])
    assert run.top(1)[0].probability < 0.01


def test_edits_hold_during_generation_and_a_negative_position_stays_put(small):
    edits = [Edit.zero("blocks.0.attn.z", np.s_[:, 1]), Edit.set("blocks.0.mlp_out", -1, 7)]
    *_, run = small.generate(IDS, max_tokens=3, seed=0, edits=edits)
    assert not run["blocks.0.attn.z", :, 1].any()
    assert list(np.flatnonzero(run["blocks.0.mlp_out", :, 0] == 7)) == [len(IDS) - 1]


def test_steering_adds_the_difference_of_two_last_tokens(small):
    name, toward, away = "blocks.0.resid_post", small.run([1, 2]), small.run([4, 5, 6])
    run = small.run(IDS, edits=[Edit.steer(name, (), toward, away, by=2)])
    close(run[name], small.run(IDS)[name] + 2 * (toward[name, -1] - away[name, -1]))


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["gpt2", "smollm2-135m"])
def test_without_positions_only_the_first_block_loses_the_order(load, name):
    model, prompts = load(name), ["The dog bites the man.", "The man bites the dog."]

    def differs(part, edits):
        a, b = (model.run(prompt, edits=edits)[part, -1] for prompt in prompts)
        return np.linalg.norm(a - b) > 1e-5 * np.linalg.norm(a)

    assert differs("blocks.0.resid_post", [])
    assert not differs("blocks.0.resid_post", without_positions(model.graph))
    assert differs("blocks.1.resid_post", without_positions(model.graph))


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (lambda m: [Edit.zero("embedd")], "Did you mean 'embed'"),
        (lambda m: [Edit.zero("embed", 3)], "from 0 to 2"),
        (lambda m: [Edit.add("embed", 0, [1, 2])], r"shape \(90,\).*\(2,\)"),
        (lambda m: [Edit.set("embed", 0, "1")], "a number or an array"),
        (lambda m: [Edit.set("embed", 0, None)], "a number or an array"),
        (lambda m: [Edit.patch("embed", (), m.run("a"))], "3 tokens.* 1 in.*same length"),
        (lambda m: [Edit.patch("embed", (), "abc")], "comes from a run"),
        (lambda m: [Edit.add("embed", [1, -2], [[1], [2]])], "a cell twice"),
        (lambda m: [Edit.zero("blocks.0.attn.z", np.s_[0, :, [1]])], "to the front"),
        (lambda m: [Edit.zero("blocks.*.attn.z", np.s_[:, 1])], "name one block"),
        (lambda m: [Edit.zero("embed", np.s_[2:2])], "picks nothing on the token axis"),
        (lambda m: [Edit.zero("embed", np.s_[-1:0])], "picks nothing on the token axis"),
        (lambda m: [Edit.zero("embed", np.s_[:-3])], "picks nothing on the token axis"),
        (lambda m: [Edit.zero("embed", np.s_[:, 90:])], "channel axis.*from 0 to 89"),
        (lambda m: [Edit.zero("blocks.0.attn.z", np.s_[:, []])], "nothing on the head axis"),
        (lambda m: [Edit.patch("embed", np.s_[5:], m.run("xyz"))], "picks nothing"),
        (lambda m: [Edit.patch("embed", 2, m.run("xy"))], "second prompt has 2 tokens.* 2 "),
        (lambda m: [Edit.patch("embed", -3, m.run("xy"))], "second prompt has 2 tokens"),
        (lambda m: Edit.zero("embed"), "a list of edits"),
    ],
)
def test_a_bad_edit_is_explained(load, edits, cause):
    with pytest.raises(exploded.Error, match=cause):
        load("tiny").run("abc", edits=edits(load("tiny")))


def test_a_slice_past_the_end_waits_for_written_tokens_but_a_source_never_grows(load):
    later = Edit.set("embed", np.s_[3:], 7)
    *_, run = load("tiny").generate("abc", max_tokens=2, top_k=1, edits=[later])
    assert list(np.flatnonzero(run["embed", :, 0] == 7)) == [3, 4]
    with pytest.raises(exploded.Error, match="picks nothing"):
        load("textbook").run("1 2", edits=[Edit.zero("encoder.blocks.0.mlp_out", np.s_[9:])])


RANGES = st.builds(range, st.integers(0, 20), st.integers(0, 60), st.integers(1, 7))


@given(RANGES, RANGES)
def test_the_overlap_of_two_ranges(a, b):
    assert list(overlap(a, b)) == sorted(set(a) & set(b))


@pytest.mark.parametrize("batch_rows", [384, 9])
@pytest.mark.parametrize("own", [[], [Edit.scale("blocks.1.attn.pattern", (0, 4, 1), 3)]])
def test_a_sweep_equals_its_edits_one_by_one(small, own, batch_rows, monkeypatch):
    monkeypatch.setattr(branches, "BATCH_ROWS", batch_rows)
    run, source = small.run(IDS, edits=own), small.run(OTHER)

    def each(count, edit):
        edits = [[edit(f"blocks.{b}", n) for n in range(count)] for b in range(small.spec.blocks)]
        logits = [[small.run(IDS, edits=[*own, e])["logits", -1] for e in row] for row in edits]
        return np.array(logits)[..., 2] - np.array(logits)[..., 5]

    heads = small.spec.heads
    patched = each(heads, lambda b, h: Edit.patch(f"{b}.attn.z", np.s_[:, h], source))
    close(exploded.patch_heads(run, source=source, toward=2, against=5), patched)
    ablated = each(heads, lambda b, h: Edit.zero(f"{b}.attn.z", np.s_[:, h]))
    close(exploded.ablate_heads(run, 2, 5), ablated)
    stream = each(len(IDS), lambda b, t: Edit.patch(f"{b}.resid_pre", t, source))
    close(exploded.patch_stream(run, source, 2, 5), stream)


def test_a_sweep_with_no_causal_mask_equals_its_edits_one_by_one(small):
    model = replace(small, spec=replace(small.spec, causal=False))
    run, source, z = model.run(IDS), model.run(OTHER), "blocks.0.attn.z"

    def leads(edits):
        return [np.subtract(*model.run(IDS, edits=[e])["logits", -1, [2, 5]]) for e in edits]

    heads = [np.s_[:, head] for head in range(model.spec.heads)]
    close(exploded.ablate_heads(run, 2, 5)[0], leads(Edit.zero(z, at) for at in heads))
    patched = leads(Edit.patch(z, at, source) for at in heads)
    close(exploded.patch_heads(run, source, 2, 5)[0], patched)
    stream = leads(Edit.patch("blocks.1.resid_pre", at, source) for at in range(len(IDS)))
    close(exploded.patch_stream(run, source, 2, 5)[1], stream)


def test_with_no_rival_a_sweep_gives_each_edits_log_probability(small):
    run = small.run(IDS)
    edits = [Edit.zero("blocks.1.attn.z", np.s_[:, head]) for head in range(small.spec.heads)]
    expected = [np.log(run.edited(edit)["probs", -1, 2]) for edit in edits]
    close(exploded.ablate_heads(run, 2)[1], expected)


def test_a_sweep_of_pairs_gives_each_result_and_their_mean(small):
    runs, seen = [(small.run(IDS[:n]), small.run(OTHER[:n])) for n in (4, 6)], []
    pairs = [Pair(run, source, 2, 5) for run, source in runs]
    sweep = exploded.sweep("patch_heads", pairs, lambda *progress: seen.append(progress))
    alone = [exploded.patch_heads(run, source, 2, 5) for run, source in runs]
    close(sweep.results, alone)
    close(sweep.mean, (alone[0] + alone[1]) / 2)
    leads = [np.subtract(*run["logits", -1, [2, 5]]) for run, _ in runs]
    close(sweep.changes, [each - lead for each, lead in zip(alone, leads, strict=True)])
    assert seen == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_a_pair_of_unequal_length_is_explained(small):
    with pytest.raises(exploded.Error, match="has 6 tokens and the second prompt has 2"):
        exploded.patch_heads(small.run(IDS), small.run([1, 2]), 2, 5)


@pytest.mark.real_models
def test_head_8_10_matters_most_for_the_indirect_object(load):
    model = load("gpt2")
    clean = model.run("When Mary and John went to the store, John gave a drink to")
    spoilt = model.run("When Mary and John went to the store, Mary gave a drink to")
    assert clean.attribute(" Mary", " John").total == pytest.approx(2.006, abs=1e-3)
    assert spoilt.attribute(" Mary", " John").total == pytest.approx(-1.789, abs=1e-3)
    patched = exploded.patch_heads(spoilt, source=clean, toward=" Mary", against=" John")
    assert patched.max() == patched[8, 10] == pytest.approx(-0.630, abs=1e-3)


def test_infinity_at_one_token_reaches_no_earlier_one_and_no_other_branch(small):
    spoilt = small.run(IDS, edits=[Edit.set("blocks.0.attn.v", -1, np.inf)])
    close(spoilt["logits", :-1], small.run(IDS)["logits", :-1])
    assert not np.isfinite(spoilt["logits", -1]).any()
    source = small.run(OTHER, edits=[Edit.set("blocks.0.attn.z", np.s_[:, 0], np.inf)])
    patched = exploded.patch_heads(small.run(IDS), source, 2)
    assert list(np.isfinite(patched[0, :3])) == [False, True, True]


def test_an_edit_to_the_probabilities_decides_the_next_token(load):
    edits = [Edit.zero("probs", np.s_[:, ord("c")])]
    assert load("tiny").run("abcab", edits=edits).top(1)[0].text != "c"
    assert next(load("tiny").generate("abcab", edits=edits, temperature=0)).ids[-1] != ord("c")


def test_a_row_for_a_lone_token_does_not_spread_to_later_ones_but_a_vector_does(load):
    row = load("tiny").run("x")["embed"]
    for value, changed in (row, 1), (row[0], 3):
        *_, run = load("tiny").generate(
            "a", max_tokens=2, edits=[Edit.set("embed", (), value)], top_k=1
        )
        assert (run["embed"] == row).all(axis=1).sum() == changed


@pytest.mark.parametrize(
    "mistake",
    [
        lambda m: Edit.steer("embed", (), "love", "hate"),
        lambda m: exploded.sweep("patch_heads", [(m.run("a"), m.run("b"), 1, 2)]),
        lambda m: exploded.sweep("patch_heads", Pair(m.run("a"), m.run("b"), 1)),
        lambda m: m.generate("a", max_tokens=1e2),
        lambda m: m.generate("a", max_tokens=-1),
        lambda m: m.generate("a", seed=1.5),
        lambda m: m.generate("a", top_p=None),
        lambda m: m.run("a").edited("embed"),
        lambda m: m.run("a").edited(None),
        lambda m: m.run("a").explain("embed", ([0], 0)),
        lambda m: m.run("a").top(None),
        lambda m: m.run("a").top(position=slice(None)),
        lambda m: m.run("a").attribute(""),
        lambda m: m.run("a").attribute(999),
        lambda m: exploded.load("a" * 300),
    ],
)
def test_an_ordinary_mistake_is_an_error_of_ours(load, mistake):
    with pytest.raises(exploded.Error):
        mistake(load("tiny"))


def test_a_patch_can_read_its_token_from_another_position(load):
    run, other = (load("tiny").run(text) for text in ("abc", "xxabcx"))
    stream, pattern = "blocks.1.resid_pre", "blocks.1.attn.pattern"
    edited = run.edited(Edit.patch(stream, 1, other, at=3))
    close(edited[stream], [run[stream, 0], other[stream, 3], run[stream, 2]])
    close(Edit.patch(pattern, (0, 2, 1), other, at=4).value, other[pattern, 0, 4, 1])
    for index, at, reason in ((), 3, "picks one token"), (1, 6, "none at position 6"):
        with pytest.raises(exploded.Error, match=reason):
            Edit.patch(stream, index, other, at=at)


def test_taking_positions_away_keeps_yarns_amplitude():
    model = exploded.load(Path(__file__).parent / "fixtures/checkpoints/llama-yarn-v4", "cpu")
    plain, bare = (model.run([3], edits=edits) for edits in ([], without_positions(model.graph)))
    np.testing.assert_allclose(bare["blocks.0.attn.rot_q"], plain["blocks.0.attn.rot_q"], 1e-6)
