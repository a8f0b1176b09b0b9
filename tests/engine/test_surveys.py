"""A survey finds what single runs of its passages show, and its parts merge exactly."""

import itertools
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

import exploded
from exploded import Survey
from exploded.evaluation.abreast import Abreast
from exploded.surveys import lens, passages
from random_runs import model_of

LLAMA = "llama-grouped-wide-heads-tied-v4"
FAMILIES = ["gpt2-float16-long", LLAMA, "gpt_neox-parallel-v4", "gemma3-capped-v4"]
FAMILIES += ["qwen3_moe-dense-blocks", "bert-text-label", "t5-gated-untied-v4"]
WRITERS = [*FAMILIES[:5], "mistral-layer-types", "olmo2-bias", "phi3-longrope-beyond-v5"]


def texts_of(model, lengths, seed=0):
    dice = np.random.default_rng(seed)
    return [dice.integers(0, model.spec.vocabulary, length).tolist() for length in lengths]


def run_of(model, ids):
    return model.run(ids, target=[0] if model.spec.encoder_blocks else None)


def saved(survey, folder):
    survey.save(folder / "bytes.npz")
    return (folder / "bytes.npz").read_bytes()


@pytest.fixture
def llama():
    return model_of(LLAMA, "cpu")


@pytest.fixture
def small_portions(monkeypatch):
    monkeypatch.setattr(passages, "PORTION_TOKENS", 64)


@pytest.mark.parametrize("case", FAMILIES)
def test_units_and_heads_are_as_in_single_runs(case, device):
    model = model_of(case, device)
    texts = texts_of(model, [12, 5, 12, 9, 12, 2])
    survey, runs = model.survey(texts), [run_of(model, ids) for ids in texts]
    block = model.graph.stack(model.graph.blocks[0].stack)[:2][-1].name
    expert = 2 if model.spec.experts else None

    def computed(run, name):
        """Unit 3 at each token but the first, by position."""
        values = run[f"{block}.mlp.{name}"][..., 3]
        if expert is None:
            return dict(list(enumerate(values))[1:])
        chosen = np.argwhere(run[f"{block}.mlp.experts"] == expert)
        return {token: values[token, choice] for token, choice in chosen if token}

    unit, size = survey.unit(f"{block}.mlp", 3, expert), abs if model.spec.gated else float
    inputs = [value for run in runs for value in computed(run, "pre").values()]
    assert (unit.tokens, unit.active) == (len(inputs), sum(value > 0 for value in inputs))
    best = [
        max(((size(value), ids, at, value) for at, value in own.items()), default=(0,))
        for ids, own in zip(texts, (computed(run, "post") for run in runs), strict=True)
    ]
    expected = [each[1:] for each in sorted(best, reverse=True) if each[0] > 0]
    assert [(each.ids, each.position) for each in unit.examples] == [e[:2] for e in expected]
    assert [e.value for e in unit.examples] == pytest.approx([e[2] for e in expected], rel=2e-3)

    head = survey.head(f"{block}.attn", 1)
    patterns = [run[f"{block}.attn.pattern", 1] for run in runs]
    tokens = sum(len(ids) - 1 for ids in texts)
    assert head.parked == pytest.approx(sum(p[1:, 0].sum() for p in patterns) / tokens, abs=1e-4)
    for reach in head.reaches:
        low, high = sorted([reach.nearest, reach.farthest])
        share = sum(p[1:, 1:].trace(-back) for p in patterns for back in range(low, high + 1))
        assert reach.share == pytest.approx(share / tokens, abs=1e-4)
    assert head.parked + sum(reach.share for reach in head.reaches) == pytest.approx(1)
    assert len(head.examples) >= 4
    for each in head.examples:
        row = patterns[texts.index(each.ids)][each.position]
        assert each.value == pytest.approx(row[each.source], rel=2e-3)
        assert each.source == max(set(range(1, len(row))) - {each.position}, key=row.__getitem__)


@pytest.mark.parametrize("case", WRITERS)
def test_texts_written_abreast_have_the_logits_of_each_alone(case, device):
    model = model_of(case, device)
    texts = np.array(texts_of(model, [9] * 3))
    abreast = Abreast(model.forward, *texts.shape)
    logits = np.stack([abreast.add(column.tolist()) for column in texts.T], axis=1)
    for ids, own in zip(texts, logits, strict=True):
        np.testing.assert_allclose(own, model.run(ids)["logits"], rtol=2e-3, atol=2e-4)


def test_a_repeated_passage_gives_each_place_once_however_it_is_cut(load):
    model, refrain = load("tiny"), "abcdefghijklmnopqrstuvw"
    survey = model.survey([refrain * 40], length=16)
    for unit in range(0, model.spec.units, 5):
        found = survey.unit(1, unit).examples
        letters = [each.text[each.position] for each in found]
        assert len(letters) == len(set(letters))
        assert all(each.retypes and each.position > 0 for each in found)
    assert len(model.survey([refrain] * 40).head(0, 0).examples) == 1


def test_an_excerpt_keeps_a_split_character_whole(load):
    model = load("tiny")
    found = model.survey(["é" * 20]).unit(0, 1).examples
    assert found
    assert {span.text for span in found[0].excerpt if span.kind == "token"} == {"é"}


def test_the_lens_is_a_ridge_regression_on_standardised_streams(device):
    model = model_of(LLAMA, device)
    texts = texts_of(model, [24] * 48)
    names = ["blocks.0.resid_post", "ln_final.normalized"]
    x, y = (
        each[:, 1:].reshape(-1, model.spec.width).astype(float)
        for each in model.collect(texts, names, "all").values()
    )
    x /= np.sqrt((x**2).mean(axis=1, keepdims=True))
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    padding = np.sqrt(300) * np.eye(len(z.T))
    weights = np.linalg.lstsq(np.vstack([z, padding]), np.vstack([y - y.mean(0), 0 * padding]))[0]
    run, survey = model.run(texts[0]), model.survey(texts)
    guess = z[4] @ weights + y.mean(axis=0)
    expected = run.edited(exploded.Edit.set(names[1], 5, guess))["logits", 5]
    np.testing.assert_allclose(survey.lens(run, 5)[0], expected, rtol=2e-3, atol=1e-3)
    np.testing.assert_allclose(survey.lens(run, 5)[-1], run["logits", 5], rtol=2e-3, atol=2e-4)
    np.testing.assert_array_equal(survey.lens(run, 0), run.lens(0))
    with pytest.raises(exploded.Error, match="1,000 tokens"):
        model.survey(texts[:2]).lens(run)


@pytest.mark.real_models
@pytest.mark.parametrize(("name", "poor"), [("gpt2", False), ("smollm2-135m", True)])
def test_the_logit_lens_is_poor_in_smollm2_and_not_in_gpt2(load, name, poor):
    assert lens.check(load(name).run(lens.CHECKED_TEXT)).poor == poor


def test_surveys_merge_to_the_same_bytes_in_any_order(llama, tmp_path):
    common = texts_of(llama, [9], seed=9)
    parts = [llama.survey(common + texts_of(llama, [20] * 6, seed)) for seed in range(3)]
    files = {saved(a.merged(b, c), tmp_path) for a, b, c in itertools.permutations(parts)}
    files.add(saved(parts[0].merged(parts[1].merged(parts[2])), tmp_path))
    assert len(files) == 1
    whole = Survey.open(tmp_path / "bytes.npz", llama)
    assert whole.tokens == 3 * 129
    sizes = {abs(each.value) for part in parts for each in part.unit(1, 0).examples}
    assert abs(whole.unit(1, 0).examples[0].value) == max(sizes)
    with pytest.raises(exploded.Error, match="count twice"):
        whole.merged(parts[1])
    with pytest.raises(exploded.Error, match="passages of 8"):
        whole.merged(llama.survey(common, length=8))


@pytest.mark.usefixtures("small_portions")
def test_an_interrupted_survey_resumes_to_the_same_file(llama, tmp_path):
    texts, path, told = texts_of(llama, [16] * 20), tmp_path / "survey.npz", []

    def interrupt(done, total):
        if done > 130:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        llama.survey(texts, path=path, progress=interrupt)
    assert Survey.open(path, llama).tokens == 128
    before = path.read_bytes()
    for other in texts[::-1], texts[:2], None:
        with pytest.raises(exploded.Error, match="other text"):
            llama.survey(other, path=path)
    assert path.read_bytes() == before
    llama.survey(texts, path=path, progress=lambda *each: told.append(each))
    assert (told[0], told[-1]) == ((192, 320), (320, 320))
    assert path.read_bytes() == saved(llama.survey(iter(texts)), tmp_path)


@pytest.mark.usefixtures("small_portions")
def test_a_cluster_gives_the_same_file(llama, tmp_path):
    from distributed import LocalCluster

    texts = texts_of(llama, [16] * 12)
    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster:
        shared = llama.survey(texts, scheduler=cluster.scheduler_address)
    assert saved(shared, tmp_path) == saved(llama.survey(texts), tmp_path)


def test_its_memory_does_not_grow_with_the_text(llama, monkeypatch):
    monkeypatch.setattr(passages, "PORTION_TOKENS", 256)
    peaks = []
    for count in 4, 16:
        tracemalloc.start()
        llama.survey(texts_of(llama, [256], seed)[0] for seed in range(count))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_running_text_is_cut_alike_however_it_arrives(monkeypatch):
    monkeypatch.setattr(passages, "STRETCH", 10)
    text = "one two three  four\nunbrokenletters five"
    cut = list(passages.stretches([text]))
    assert cut == ["one two", " three", "  four", "\nunbrokenl", "etters", " five"]
    assert list(passages.stretches(text)) == cut


def test_a_file_that_is_cut_foreign_or_of_another_model_is_refused(llama, tmp_path):
    survey, path = llama.survey(texts_of(llama, [9])), tmp_path / "other.npz"
    whole = saved(survey, tmp_path)
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    at = whole.index(b"}", whole.index(b"sums/lens.0"))  # The end of a large array's header.
    unclosed = whole[:at] + b"(" + whole[at + 1 :]
    for damaged in whole[:-40], whole[: len(whole) // 2], whole[:50], flipped, unclosed:
        path.write_bytes(damaged)
        with pytest.raises(exploded.Error, match="cut short or damaged"):
            Survey.open(path, llama)
    with zipfile.ZipFile(path, "w") as archive, archive.open("exploded-survey.npy", "w") as member:
        np.save(member, np.array(json.dumps({"format": 2})))
    with pytest.raises(exploded.Error, match=r"format 2.*Upgrade"):
        Survey.open(path, llama)
    np.savez(path, mine=np.arange(3))
    for act in survey.save, lambda path: llama.survey([[1, 2]], path=path):
        with pytest.raises(exploded.Error, match="not a survey, and would be replaced"):
            act(path)
    assert np.load(path)["mine"].tolist() == [0, 1, 2]
    changed = llama.with_weights({"embed.weight": 2 * llama.weights["embed.weight"]})
    with pytest.raises(exploded.Error, match=f"revision {llama.revision[:12]}"):
        Survey.open(tmp_path / "bytes.npz", changed)


@pytest.mark.parametrize(
    ("case", "act", "cause"),
    [
        (LLAMA, lambda model: model.survey("1 2 3"), "as a list"),
        (LLAMA, lambda model: model.survey([[1, 2]], path=True), "cannot name a file"),
        (LLAMA, lambda model: Survey.open("a.npz", model.name), "takes a model"),
        (LLAMA, lambda model: model.survey([[], [4]]), "nothing to survey"),
        (LLAMA, lambda model: model.survey([[1, 2], None]), r"texts\[1\]: A text is"),
        (LLAMA, lambda model: model.survey([[1, 10**6]]), "not a token id"),
        (LLAMA, lambda model: model.survey([[1, 2]], length=10**6), "at most"),
        (LLAMA, lambda model: model.survey([[1, 2]]).unit(0, 0, 1), "no experts"),
        ("olmoe", lambda model: model.survey([[1, 2]]).unit(0, 0), "whose unit"),
        ("roberta-masked", lambda model: model.survey(), "cannot write"),
        ("t5-gated-untied-v4", lambda model: model.survey([[1, 2]]).head(0, 0), "Only the encoder"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(case, act, cause):
    with pytest.raises(exploded.Error, match=cause):
        act(model_of(case, "cpu"))
