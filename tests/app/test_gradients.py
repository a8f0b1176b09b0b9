"""Gradients and losses over REST, and what the server keeps of them."""

import csv
import gc
import io
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from command_line import exploded
from exploded_app.runs import gradients
from waiting import until

PATTERN, PAIR = "blocks.1.attn.pattern", {"toward": 99, "against": 97}
HALVED = {"kind": "scale", "name": "blocks.1.attn.z", "value": 0.5}


def post(client, **recipe):
    recipe = {"model": "tiny", "prompt": "abcab"} | recipe
    return "/api/runs/" + client.post("/api/runs", json=recipe).raise_for_status().json()["id"]


def array(client, path, **query):
    answer = client.get(path, params={"format": "npy", **query}).raise_for_status()
    return np.load(io.BytesIO(answer.content))


def table(client, path, **query):
    text = client.get(path, params={"format": "csv", **query}).content.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.fixture
def passes(monkeypatch):
    """A weak reference to each gradient that the server makes."""
    made = []

    class Counted(gradients.Gradient):
        def __init__(self, *given):
            super().__init__(*given)
            made.append(weakref.ref(self))

    monkeypatch.setattr(gradients, "Gradient", Counted)
    return made


@pytest.mark.parametrize("measure", [{}, PAIR, {"toward": 98, "position": 3}])
def test_any_name_reads_as_it_does_in_python(client, load, measure):
    run, grad = post(client), load("tiny").run("abcab").grad(**measure)
    for name in (PATTERN, "blocks.*.resid_pre", "embed.weight", "logits", "logprobs"):
        ours = array(client, f"{run}/gradients/{name}", index="1:,::2", **measure)
        np.testing.assert_allclose(ours, grad[name, 1:, ::2], atol=1e-6, strict=True)


def test_value_times_gradient_is_the_slope_of_scaling_that_cell(client):
    def measured(factor):
        edit = {"kind": "scale", "name": PATTERN, "index": "0,4,2", "value": factor}
        return client.get(f"{post(client, edits=[edit])}/measure", params=PAIR).json()

    asked = {"index": "0,4,2", "times_value": True, **PAIR}
    product = array(client, f"{post(client)}/gradients/{PATTERN}", **asked)
    assert abs(product) > 0.01
    assert product == pytest.approx((measured(1.01) - measured(0.99)) / 0.02, rel=0.05)


def test_a_masked_score_times_its_gradient_is_zero(client):
    scores = array(client, f"{post(client)}/gradients/blocks.1.attn.scores", times_value=True)
    assert np.isfinite(scores).all()
    assert not np.triu(scores, 1).any()


def test_a_file_says_which_quantity_it_holds_and_labels_its_tokens(client):
    path = f"{post(client)}/gradients/{PATTERN}"
    assert client.get(path).json()["name"] == f"{PATTERN}-gradient"
    assert client.get(path, params={"times_value": True}).json()["name"].endswith("-times-value")
    assert table(client, path, index="0,:,:2")[0] == ["token", "token text", "key 0: a", "key 1: b"]


def test_many_readers_of_one_measure_share_one_pass(client, passes):
    run = post(client)
    with client, ThreadPoolExecutor(4) as pool:
        paths = [f"{run}/gradients/{name}" for name in ("embed", PATTERN, "logits", "embed.weight")]
        embed, *_ = pool.map(lambda path: array(client, path, **PAIR), paths)
    slices = [{"name": "embed", "positions": [4, 0]}, {"name": PATTERN, "fit": [1, 2, 2]}]
    both = client.post(f"{run}/gradients", params={**PAIR, "position": 4}, json=slices).content
    assert (np.load(file := io.BytesIO(both)) == embed[[4, 0]]).all()
    assert np.load(file).shape == (1, 2, 2)
    assert len(passes) == 1

    array(client, paths[0], toward=98)
    gc.collect()
    assert [bool(each()) for each in passes] == [False, True]


@pytest.mark.parametrize(
    ("asked", "status", "words"),
    [
        ("blocks.1.attn.patern", 404, PATTERN),
        ("embed.wieght", 404, "embed"),
        ("blocks.9.attn.q.weight", 404, "weight"),
        ("embed?index=9", 400, "9"),
        ("embed?toward=999", 400, "999"),
        ("embed?against=97", 400, "toward"),
        ("embed?toward=97&position=5", 400, "5"),
        ("logits", 400, "the limit is 1,000"),
    ],
)
def test_a_bad_question_is_refused_before_any_pass(
    client, passes, monkeypatch, asked, status, words
):
    monkeypatch.setattr("exploded_app.routes.slices.MOST_VALUES", {"json": 1000})
    answer = client.get(f"{post(client)}/gradients/{asked}")
    assert (answer.status_code, passes) == (status, [])
    assert words in answer.json()["detail"]


def test_a_gradient_counts_in_the_budget_and_goes_before_any_run(client, passes):
    run, store = post(client, prompt="abc" * 40), client.app.state.store
    before = store.budget.used
    array(client, f"{run}/gradients/embed", index="0")
    assert store.budget.used == before + passes[0]().nbytes
    until(lambda: sys.getrefcount(passes[0]()) == 2)  # The thread that answered has let go of it.
    store.budget.total = store.budget.used
    store.budget.claim(1000, "More")
    assert (passes[0](), store.budget.used) == (None, before)

    store.budget.total = before + 10_000
    answer = client.get(f"{run}/gradients/embed?index=0")
    assert answer.status_code == 400
    assert "--memory" in answer.json()["detail"]


def test_only_so_many_gradients_are_kept(client, passes, monkeypatch):
    monkeypatch.setattr(gradients, "MOST_KEPT", 2)
    for prompt in "ab", "cd", "ef":
        array(client, f"{post(client, prompt=prompt)}/gradients/embed")
    gc.collect()
    assert [bool(each()) for each in passes] == [False, True, True]


@pytest.mark.parametrize(
    "recipe", [{}, {"edits": [HALVED]}, {"model": "textbook", "prompt": "2 0 3", "target": "1 3"}]
)
def test_losses_are_minus_the_log_of_each_next_tokens_probability(client, recipe):
    recipe = {"model": "tiny", "prompt": "abcab"} | recipe
    ids = [token["id"] for token in client.post("/api/runs", json=recipe).json()["tokens"]]
    run = post(client, **recipe)
    logs = np.log(array(client, f"{run}/tensors/probs"))
    expected = -logs[range(len(ids) - 1), ids[1:]]
    found = client.get(f"{run}/losses").json()
    assert found["losses"][0] is None
    assert found["losses"][1:] == pytest.approx(expected, abs=1e-4)
    assert found["perplexity"] == pytest.approx(np.exp(expected.mean()), rel=1e-4)
    assert [row[2] == "" for row in table(client, f"{run}/losses")[1:3]] == [True, False]
    np.testing.assert_allclose(array(client, f"{run}/tensors/logprobs"), logs, atol=1e-4)
    assert table(client, f"{run}/tensors/logprobs", index=":,0")[0][1] == "token text"


def test_a_loss_that_does_not_exist_or_is_not_finite_is_null(client):
    nothing = {"mean": None, "perplexity": None}
    assert client.get(f"{post(client, prompt='a')}/losses").json() == {"losses": [None], **nothing}
    never = post(client, prompt="ab", edits=[{"kind": "zero", "name": "probs", "index": "0,98"}])
    assert client.get(f"{never}/losses").json() == {"losses": [None, None], **nothing}


def test_the_command_saves_logprobs_when_they_are_named(tmp_path):
    common = ["run", "abc", "--model=tiny", "--device=cpu", "--save", tmp_path / "out.npz"]
    assert exploded(*common, "--only=logprobs", "--only=*s").status == 0
    saved = dict(np.load(tmp_path / "out.npz"))
    np.testing.assert_allclose(np.exp(saved["logprobs"]), saved["probs"], atol=1e-6)
    assert exploded(*common).status == 0
    assert "logprobs" not in np.load(tmp_path / "out.npz")
