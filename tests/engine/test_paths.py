"""Paths through the whole model: every measured effect is what the same edit does alone."""

import tracemalloc

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.analysis import paths as analysis
from exploded.analysis.paths import estimates, measuring
from random_runs import CASES, measured_alone, model_of, random_edit, random_run

STORE = "When Mary and John went to the store, John gave a drink to"


def sublayer(name):
    return name.removesuffix(".pattern")


def undone(run, source, name, cells):
    """The edits that cut these cells of a pattern, or have them carry what they do in `source`."""
    edits = [Edit.zero(name, tuple(map(list, zip(*cells, strict=True))))] if cells else []
    if source and cells:
        weights, values = source[name], source[f"{sublayer(name)}.v"]
        carried = np.zeros(run.shape(f"{sublayer(name)}.z"))
        for head, token, at in cells:
            shared = head * values.shape[1] // len(weights)
            carried[token, head] += weights[head, token, at] * values[at, shared]
        edits.append(Edit.add(f"{sublayer(name)}.z", (), carried))
    return edits


def of_word(run, source, word):
    edits = []
    for name in (f"{each}.pattern" for each in run.graph.attentions):
        heads, tokens, _ = run.shape(name)
        if (name.startswith("encoder") or "cross" in name) == word.from_encoder:
            others = [token for token in range(tokens) if token != word.token or "cross" in name]
            cells = [(head, token, word.token) for head in range(heads) for token in others]
            edits += undone(run, source, name, cells)
    return edits


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("patches", [False, True])
def test_every_effect_is_that_of_the_same_edit_alone(case, patches, device):
    model, dice = model_of(case, device), np.random.default_rng([CASES.index(case), patches])
    for tokens, position, against in (7, 5, 2), (1, 0, None):
        run = random_run(model, dice, tokens, 3)
        source = random_run(model, dice, tokens, 3) if patches else None
        own = (random_edit(run, dice) for _ in range(2))
        run = run.edited(edit for edit in own if not edit.name.endswith(".z"))
        found = run.paths(1, against, position, source)

        changes = []
        for each in found.threads[::4]:
            cell = each.head, each.token, each.source
            changes.append((each, undone(run, source, each.name, [cell])))
            assert each.weight == pytest.approx(run[each.name, *cell], abs=1e-5)
            assert each.token != each.source or "cross" in each.name
        for each in found.mlps[::3]:
            value = source[each.name, each.token] if source else 0
            changes.append((each, [Edit.set(each.name, each.token, value)]))
        changes += [(each, of_word(run, source, each)) for each in found.words + found.source_words]
        assert found.value == pytest.approx(measured_alone(run, [], 1, against, position), abs=1e-4)
        for each, edits in changes:
            alone = measured_alone(run, edits, 1, against, position)
            assert each.measured
            assert each.effect == pytest.approx(found.value - alone, abs=3e-4), each
        if tokens > 1:
            edits = [edit for each in found.check.threads for edit in each.edits]
            together = measured_alone(run, edits, 1, against, position)
            assert found.check.value == pytest.approx(together, abs=3e-4)
            sizes = [abs(each.effect) for each in found.threads]
            assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("case", ["llama-grouped-wide-heads-tied-v4", "t5-gated-untied-v4"])
def test_the_estimate_is_the_pattern_times_its_gradient_in_any_bands(case, device, monkeypatch):
    run = random_run(model_of(case, device), np.random.default_rng(0), 7, 5)
    run = run.edited(Edit.scale(f"{run.graph.attentions[-1]}.z", np.s_[:, 0], 0.5))
    whole, grad = next(analysis.settling(run, 1, 2)), run.grad(1, 2)
    assert not whole.settled
    for each in whole.threads:
        cell = each.name, each.head, each.token, each.source
        assert not each.measured
        assert each.effect == pytest.approx(run[cell] * grad[cell], rel=1e-3, abs=1e-6)
    monkeypatch.setattr(estimates, "BAND_CELLS", 1)
    banded = next(analysis.settling(run, 1, 2))
    assert [each.edits[0].digest for each in banded.threads] == [
        each.edits[0].digest for each in whole.threads
    ]
    np.testing.assert_allclose(banded.tokens, whole.tokens, atol=1e-5)


def test_two_towers_have_threads_of_all_three_kinds(device):
    run = random_run(model_of("t5-gated-untied-v4", device), np.random.default_rng(0), 4, 4)
    kinds = {(each.stack, each.from_encoder) for each in run.paths().threads}
    assert kinds == {("encoder", True), ("decoder", True), ("decoder", False)}


def test_a_patch_carries_nothing_into_a_head_that_an_edit_has_silenced(small):
    run = small.run([5, 9, 2, 7], edits=[Edit.zero("blocks.1.attn.z", np.s_[:, 0])])
    threads = run.paths(1, 2, source=small.run([5, 8, 2, 7])).threads
    assert threads and (1, 0) not in {(each.block, each.head) for each in threads}


def test_a_long_prompt_has_its_strongest_words_measured_and_the_rest_estimated(load, monkeypatch):
    monkeypatch.setattr(measuring, "LEAST_TOKENS", 1)
    run = load("tiny").run("abcdefghijklmnopqrstuvwxyz abcdefghijklmnopqrstuvwxy")
    first, *_, last = analysis.settling(run)
    measured = [word for word in last.words if word.measured and word.token]
    assert last.words[np.abs(first.tokens).argmax()].measured
    assert sum(len(run.ids) - 1 - word.token for word in measured) <= 3 * len(run.ids)
    assert all(word == first.words[word.token] for word in last.words if not word.measured)


def test_the_estimate_never_holds_a_whole_pattern(device, monkeypatch):
    monkeypatch.setattr(estimates, "BAND_CELLS", 2**14)
    model, peaks = model_of("llama-llama3-v5-long", device), []
    for tokens in 300, 900:
        run = model.run([n % 30 for n in range(tokens)])
        tracemalloc.start()
        next(analysis.settling(run))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 4 * peaks[0]


def test_with_no_word_it_is_the_likeliest_against_its_rival(small):
    run = small.run([5, 9, 2, 7])
    best, second = np.argsort(-run["logits", 2])[:2]
    for against, pair in (None, (best, second)), (best, (second, best)):
        found = run.paths(against=against, position=2)
        assert (found.toward.id, found.against.id) == pair


def test_by_attention_they_are_the_heaviest_of_each_block(small):
    run = small.run([5, 9, 2, 7, 3, 1])
    threads = analysis.heaviest(run, 4)
    for block in range(small.spec.blocks):
        weights = run[f"blocks.{block}.attn.pattern", :, 4]
        expected = [*np.sort(weights[:, 1:4], axis=None)[-6:], weights[:, 0].max()]
        own = [each.weight for each in threads if each.block == block]
        assert own == pytest.approx(sorted(expected, reverse=True))


def test_bad_input_is_refused_with_its_cause(load):
    run = load("tiny").run("abc")
    for options, cause in [
        ({"source": load("tiny").run("abcd")}, "3 tokens and the second prompt has 4"),
        ({"source": "abd"}, "is a run, of this model"),
        ({"toward": "a", "against": "a"}, "no lead over itself"),
        ({"position": 3}, "the prompt"),
    ]:
        with pytest.raises(exploded.Error, match=cause):
            run.paths(**options)
    with pytest.raises(exploded.Error, match="not finite"):
        run.edited(Edit.set("logits", np.s_[:, 97], -np.inf)).paths("a")


@pytest.mark.real_models
def test_gpt2s_threads_for_the_indirect_object(load):
    """The effects were measured apart from this engine, in torch."""
    found = load("gpt2").run(STORE).paths(" Mary", against=" John")
    effects = {(t.block, t.head, t.token, t.source): t.effect for t in found.threads if t.measured}
    expected = {
        **{(10, 7, 13, 1): -1.05, (11, 10, 13, 1): -0.90},
        **{(8, 10, 13, 9): 0.59, (7, 9, 13, 9): 0.33, (8, 6, 13, 9): 0.29},
        **{(11, 2, 13, 1): 0.52, (10, 0, 13, 1): 0.36, (9, 9, 13, 1): 0.20},
        **{(5, 5, 9, 4): 0.38, (4, 11, 4, 3): 0.18},
    }
    assert {cell: effects[cell] for cell in expected} == pytest.approx(expected, abs=0.006)
    assert (found.value, found.tokens[1]) == pytest.approx((2.006, 5.71), abs=0.006)
    assert (len(found.check.threads), found.check.value) == (12, pytest.approx(-1.31, abs=0.006))
    assert found.words[0].parked


@pytest.mark.real_models
def test_gpt2_counts_the_days_in_an_mlp_and_the_first_day_matters(load):
    found = load("gpt2").run("Monday, Tuesday, Wednesday,").paths()
    assert (found.toward.text, found.mlps[0].block, found.mlps[0].token) == (" Thursday", 9, 5)
    assert all(each.block and each.token for each in found.mlps)
    assert not found.words[0].parked


@pytest.mark.real_models
def test_a_first_word_that_is_the_cause_is_told_from_one_that_heads_park_on(load):
    def first_word(prompt, *pair):
        return load("smollm2-135m").run(prompt).paths(*pair).words[0]

    cause = first_word("Paris is the capital of", " France", " Germany")
    idle = first_word("The capital of France is", " Paris", " Rome")
    assert min(cause.effect, idle.effect) > 2
    assert (cause.parked, idle.parked) == (False, True)
