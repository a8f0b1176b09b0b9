"""Masked words, labels and pairs of sentences, through everything that asks a run a question."""

import json
import pickle

import numpy as np
import pytest
from safetensors import safe_open

import exploded
from exploded import Edit, Error, plot
from exploded.analysis import depth, vocabulary
from exploded.analysis.prediction import chance, prediction
from worded import WORDS, worded

MASKED, MOODS, TAGS = "bert-masked-gamma-beta", "bert-text-label", "bert-token-label"
MANY, SCORES, DECODER = "xlm-roberta-many-labels", "distilbert-regression", "gpt2-text-label"
HEADS = [MASKED, MOODS, TAGS, MANY, SCORES, DECODER]
# [CLS] the [MASK] sat [SEP] a dog [SEP], and the same with other words.
IDS, OTHER = [2, 5, 4, 8, 3, 13, 7, 3], [2, 13, 4, 9, 3, 5, 6, 3]
ANSWERS = {MASKED: 2, MOODS: 0, TAGS: 6, MANY: 0, SCORES: 0, DECODER: 7}


def near(value):
    return pytest.approx(value, rel=1e-3, abs=3e-4)


def measured(run, case, toward, against=None):
    logits = run["logits", ANSWERS[case]].astype(float)
    if against is not None:
        return logits[toward] - logits[against]
    return logits[toward] if case == SCORES else np.log(run["probs", ANSWERS[case], toward])


def test_a_pair_is_joined_by_the_tokenizer_and_its_second_sentence_has_type_1():
    model = worded(MASKED)
    run = model.run("The CAT playing", pair="a [MASK].")
    expected = ["[CLS]", "the", "cat", "play", "##ing", "[SEP]", "a", "[MASK]", ".", "[SEP]"]
    assert [token.text for token in run.tokens] == expected
    assert run.sentences == (0,) * 6 + (1,) * 4
    np.testing.assert_array_equal(
        run["type_embed"], model.weights["type_embed.weight"][list(run.sentences)]
    )
    assert model.run("the cat", pair="").ids == model.run("the cat").ids == (2, 5, 6, 3)
    assert model.run("the", pair="cat", bos=False).ids == (5, 3, 6, 3)
    assert [model.token_id(text) for text in ("Cat", " cat", "##ing")] == [6, 6, 11]
    one_type = worded(MANY).run("the", pair="cat")["type_embed"]
    assert (one_type == one_type[0]).all()


@pytest.mark.parametrize(
    ("case", "prompt", "pair", "cause"),
    [
        (DECODER, "1 2", "3", "takes no pair"),
        (MASKED, [2, 5, 3], "cat", "two plain texts"),
        (MASKED, "cat", [5], "two plain texts"),
        (MASKED, "", "cat", "prompt is empty"),
        (MASKED, "cat " * 7, "dog " * 7, "17 tokens"),
    ],
)
def test_a_bad_pair_is_refused(case, prompt, pair, cause):
    with pytest.raises(Error, match=cause):
        worded(case).run(prompt, pair=pair)


def test_the_answer_is_read_where_the_model_gives_it(copy_of):
    assert {case: worded(case).run(IDS).answer_position for case in HEADS} == ANSWERS
    assert worded(MASKED).run("the [MASK] [MASK]").answer_position == 2
    assert worded(MASKED).run("the cat sat").answer_position == 3
    padded = exploded.load(copy_of(DECODER, pad_token_id=9))
    assert padded.run([9, 1, 2, 9, 9]).answer_position == 2


@pytest.mark.parametrize("case", HEADS)
def test_the_likeliest_answers_and_the_lens_follow_the_head(case, device):
    model = worded(case, device)
    run = model.run(IDS)
    logits = run["logits", ANSWERS[case]]
    expected = np.full(3, np.nan) if case == SCORES else run["probs", ANSWERS[case]]
    best = int(logits.argmax())
    found = prediction(run)
    alike = run.top()[0], found.top[0], depth.lens_rank(run, best)[-1]
    for each in *alike, depth.lens_table(run, [ANSWERS[case]])[-1][0]:
        assert (each.id, each.text) == (best, (model.spec.labels or WORDS)[best])
        assert each.probability == pytest.approx(expected[best], abs=1e-5, nan_ok=True)
    assert run.lens()[-1] == near(logits)
    assert sum(found.histogram.counts) == sum(found.histogram.kept) == len(logits)
    if case != SCORES:
        assert run["logprobs", ANSWERS[case]] == near(np.log(expected))
        [stage] = chance(run, best)
        assert stage.probability == near(stage.weight / stage.total) == expected[best]


def test_a_label_that_is_judged_alone_follows_an_edit_to_its_probability():
    run = worded(MANY).run(IDS, edits=[Edit.set("probs", 0, [0.25, 1, 0])])
    found = {each.text: each.probability for each in run.top()}
    assert found == near({"calm": 1, "sad": 0.25, "glad": 0})


@pytest.mark.parametrize("case", HEADS)
@pytest.mark.parametrize("against", [None, 0])
def test_the_pieces_and_the_remainder_add_up_to_the_logit(case, against, device):
    run = worded(case, device).run(IDS)
    split, logits = run.attribute(1, against), run["logits", ANSWERS[case]]
    offset = logits[0] if against == 0 else 0 if case in (MANY, SCORES) else logits.mean()
    pieces = split.embed + split.pos_embed + split.type_embed + split.biases
    pieces += split.heads.sum() + split.mlps.sum()
    assert pieces + split.remainder == near(logits[1] - offset) == split.total
    assert split.sources(1).sum(axis=1) == near(split.heads[1])
    assert (split.caveat is None) == (case in (TAGS, DECODER))
    assert (split.remainder == 0) == (case in (TAGS, DECODER, SCORES))  # ReLU has no bend to miss.


@pytest.mark.parametrize("case", [MASKED, MOODS, SCORES])
def test_through_a_curve_a_piece_is_the_slope_of_the_logit_in_that_write(case):
    run = worded(case).run(IDS)
    held = [Edit.patch(n, (), run) for n in ("blocks.1.ln2.scale", "head.ln.scale") if n in run]
    more, less = (
        measured(run.edited(held, Edit.scale("blocks.1.mlp.post", (), by)), case, 1, 2)
        for by in (1.01, 0.99)
    )
    assert run.attribute(1, 2).mlps[1] == pytest.approx((more - less) / 0.02, rel=0.01)


@pytest.mark.parametrize("case", HEADS)
def test_sweeps_gradients_and_paths_equal_the_same_edits_alone(case, device):
    model, dice = worded(case, device), np.random.default_rng(HEADS.index(case))
    run, source = model.run(IDS), model.run(OTHER)
    for against in None, 0:

        def alone(*edits, against=against):
            return measured(run.edited(*edits), case, 1, against)

        block, head, token = map(int, dice.integers([2, model.spec.heads, len(IDS)]))
        z, stream = f"blocks.{block}.attn.z", f"blocks.{block}.resid_pre"
        own = np.s_[:, head]
        assert exploded.ablate_heads(run, 1, against)[block, head] == near(alone(Edit.zero(z, own)))
        patched = exploded.patch_heads(run, source, 1, against)[block, head]
        assert patched == near(alone(Edit.patch(z, own, source)))
        patched = exploded.patch_stream(run, source, 1, against)[block, token]
        assert patched == near(alone(Edit.patch(stream, token, source)))

        grad, way = run.grad(1, against), dice.normal(size=run.shape(stream)) * 1e-3
        slope = (alone(Edit.add(stream, (), way)) - alone(Edit.add(stream, (), -way))) / 2
        assert (grad[stream] * way).sum() == pytest.approx(slope, rel=0.02, abs=2e-6)

        paths = run.paths(1, against)
        assert paths.position == ANSWERS[case]
        assert paths.value == near(alone()) == grad.value
        for each in *paths.threads[:3], paths.mlps[0]:
            assert each.effect == near(alone() - alone(each.edits))


def test_a_label_is_named_by_its_text():
    run = worded(MOODS).run("the cat")
    lead = run["logits", 0, 2] - run["logits", 0, 0]
    assert run.attribute("glad", "sad").total == near(lead) == run.grad("glad", "sad").value
    assert run.paths("glad", "sad").toward.text == "glad"
    sweep = exploded.sweep("ablate_heads", [exploded.Pair(run, None, "glad", "sad")])
    assert sweep.pairs[0].unedited == near(lead)
    assert "logit(“glad”) − logit(“sad”)" in plot.sweep(sweep).layout.title.subtitle.text
    assert worded(MANY).run("the cat").paths().against is None
    tags = worded(TAGS)
    assert {each.text for each in vocabulary.promoted(tags, 1, 0)[0]} == set(tags.spec.labels)


@pytest.mark.parametrize(
    ("case", "call", "cause"),
    [
        (MOODS, lambda run: run.attribute("cat"), "no label 'cat'.*'sad', 'calm', 'glad'"),
        (MOODS, lambda run: run.attribute(3), "the labels"),
        (MOODS, lambda run: run.grad(), "Name a label"),
        (MASKED, lambda run: run.losses, "fills in masked words.*no loss"),
        (DECODER, lambda run: run.model.generate([1]), "gives labels.*cannot write"),
        (MASKED, lambda run: vocabulary.promoted(run.model, 0, 0), "depends on the prompt"),
        (MANY, lambda run: run.top(temperature=2), "no draw"),
        (SCORES, lambda run: run["logprobs"], "plain numbers"),
        ("bert-no-head", lambda run: run.top(), "has no head"),
        ("bert-no-head", lambda run: run.attribute("cat"), "has no head"),
    ],
)
def test_what_a_model_cannot_answer_is_refused_with_the_cause(case, call, cause):
    with pytest.raises(Error, match=cause):
        call(worded(case).run(IDS))


def test_steering_takes_the_difference_at_each_runs_mask():
    toward, away = (worded(MASKED).run(text) for text in ("the [MASK] sat", "[MASK] ran"))
    name = "blocks.1.resid_pre"
    assert Edit.steer(name, (), toward, away).value == near(toward[name, 2] - away[name, 1])


@pytest.mark.parametrize("case", [MASKED, MANY, SCORES])
def test_figures_show_the_answer(case):
    run = worded(case).run(IDS)
    best, where = run.top()[0], f"(position {ANSWERS[case]})"
    bars = plot.logits(run)
    assert bars.layout.yaxis.ticktext[0] == best.text
    assert bars.data[0].x[0] == near(best.logit if case == SCORES else best.probability)
    for figure in bars, plot.histogram(run), plot.rank(run, best.text), plot.stream(run):
        assert where in figure.layout.title.text
        assert "nan" not in figure.to_json().lower()
    lens = plot.lens(run).data[0]
    assert lens.text[-1][lens.x.index(ANSWERS[case])] == best.text


def test_a_pair_survives_a_pickle_and_a_save(tmp_path):
    run = worded(MOODS).run("the cat", pair="a dog")
    restored = pickle.loads(pickle.dumps(run))
    assert restored.top() == run.top()
    np.testing.assert_array_equal(restored["type_embed"], run["type_embed"])
    run.save(tmp_path / "run.safetensors", "logits")
    with safe_open(tmp_path / "run.safetensors", "np") as saved:
        assert json.loads(saved.metadata()["labels"]) == ["sad", "calm", "glad"]
        assert saved.metadata()["answer_position"] == "0"


def test_outlines_give_the_labels_and_robertas_true_context():
    assert f"label: {worded(MOODS).run(IDS).top()[0].text} " in str(worded(MOODS).run(IDS))
    assert "at most 512." in str(exploded.describe("roberta"))


def test_an_encoders_heads_are_probed_on_a_text_that_is_closed(monkeypatch):
    model, seen = worded(TAGS), []
    passes = type(model).passes
    monkeypatch.setattr(type(model), "passes", lambda *own: seen.append(own[1]) or passes(*own))
    assert model.head_roles()["previous"].shape == (2, 4)
    assert (seen[0].ids[0], seen[0].ids[-1]) == (WORDS.index("[CLS]"), WORDS.index("[SEP]"))
