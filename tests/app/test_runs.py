"""Runs and tensors over REST, against the Python API."""

import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest

from exploded.devices import Device
from exploded.evaluation.forward import Forward
from exploded.loading.presets import Preset
from exploded_app.models import catalogue
from exploded_app.routes import slices
from exploded_app.runs import recipes
from exploded_app.schemas import Recipe

PROMPT = "QX7-KZ4 QX7-KZ"
RECIPE = {"model": "tiny", "prompt": PROMPT}


def post(client, **changes):
    return client.post("/api/runs", json=RECIPE | changes)


def stream(client, query="", **changes):
    answer = client.post(
        f"/api/runs{query}", json=RECIPE | changes, headers={"Accept": "text/event-stream"}
    )
    events = [event.split("\n") for event in answer.text.strip().split("\n\n")]
    return [(kind[7:], json.loads(data[6:])) for kind, data in events]


@pytest.fixture
def url(client):
    return f"/api/runs/{post(client).json()['id']}"


def test_a_run_gives_its_tokens_prediction_and_shapes(client):
    run = post(client).json()
    assert [(t["id"], t["text"]) for t in run["tokens"]] == [(ord(c), c) for c in PROMPT]
    assert run["top"][0]["text"] == "4"
    assert run["tensors"]["blocks.1.attn.pattern"] == [4, 14, 14]
    assert sum(run["histogram"]["counts"]) == 256


def test_a_runs_id_follows_from_its_tokens(client):
    by_ids = client.post("/api/runs", json={"model": "tiny", "ids": list(PROMPT.encode())})
    assert by_ids.json()["id"] == post(client).json()["id"] != post(client, prompt="Q").json()["id"]


def test_a_quiet_stream_tells_of_blocks_only_if_it_lasts(client, monkeypatch):
    assert [kind for kind, _ in stream(client, "?quiet=60")] == ["run"]
    told = stream(client)
    clock = iter([0, 1, 2, 3])  # The first block ends within the quiet, and the second after it.
    monkeypatch.setattr("exploded_app.routes.runs.monotonic", lambda: next(clock))
    assert stream(client, "?quiet=1.5") == told


def test_a_stream_gives_each_block_and_then_the_same_answer(client, load):
    events, run = stream(client), load("tiny", "cpu").run(PROMPT)
    assert [kind for kind, _ in events] == ["block", "block", "run"]
    first, second, answer = (data for _, data in events)
    assert first["head_sources"][:3] == [12, 0, 13]
    assert second["head_sources"][0] == PROMPT.index("4")
    assert first["active_units"] == 16
    assert second["residual_norm"] == pytest.approx(np.linalg.norm(run["blocks.1.resid_post", -1]))
    assert answer == post(client).json()


def test_closing_a_stream_stops_its_work(client):
    store = client.app.state.store
    events = store.stream(recipes.accept(store, Recipe(**RECIPE)))
    assert next(events).last_block.number == 0
    events.close()
    assert not store._runs


def test_a_slice_in_json_has_null_for_a_masked_score(client, url, load):
    tensor = client.get(f"{url}/tensors/blocks.0.attn.hook_attn_scores?index=0,1,:3").json()
    expected = load("tiny", "cpu").run(PROMPT)["blocks.0.attn.scores", 0, 1, :2]
    assert tensor == {
        "name": "blocks.0.attn.scores",
        "shape": [3],
        "axes": ["key"],
        "values": [*map(pytest.approx, expected.tolist()), None],
    }


def test_every_tensor_in_binary_is_the_engines(client, url, load):
    run = load("tiny", "cpu").run(PROMPT)
    for name in run.names:
        values = np.load(BytesIO(client.get(f"{url}/tensors/{name}?format=npy").content))
        assert values.dtype == np.float32
        assert np.array_equal(values, run[name])


def test_one_cell_has_no_axes(client, url):
    tensor = client.get(f"{url}/tensors/pos_embed?index=0,-1").json()
    assert (tensor["shape"], tensor["axes"], tensor["values"]) == ([], [], 40)


def test_the_lens_has_an_answer_only_after_the_induction_head(client, url):
    (before,), (after,) = client.get(f"{url}/lens").json()
    assert before["probability"] == pytest.approx(1 / 256)
    assert after["text"] == "4"


def test_top_follows_any_position_at_any_temperature(client, url):
    top = client.get(f"{url}/top?position=8&count=2&temperature=0").json()
    assert (top[0]["text"], top[0]["probability"], top[1]["probability"]) == ("X", 1, 0)


def test_an_evicted_run_is_computed_again(client, url):
    before = client.get(f"{url}/tensors/logits?index=-1").json()
    client.app.state.store.kept_bytes = 0
    post(client, prompt="another")
    assert url.split("/")[-1] not in client.app.state.store._runs
    assert client.get(f"{url}/tensors/logits?index=-1").json() == before


def test_running_out_of_memory_evicts_runs_and_then_is_an_error(client, url, monkeypatch):
    store, empty = client.app.state.store, Device.empty

    def scarce(device, shape):
        if store._runs or shape[0] > 100_000:
            raise MemoryError
        return empty(device, shape)

    monkeypatch.setattr(Device, "empty", scarce)
    assert [kind for kind, _ in stream(client, prompt="ab")][:2] == ["block", "block"]
    assert "ran out of memory" in post(client, prompt="a" * 256).json()["detail"]
    assert stream(client, prompt="a" * 256)[-1][0] == "error"


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"prompt": ""}, 400, "empty"),
        ({"prompt": "a" * 300}, 400, "300 tokens, and tiny takes at most 256"),
        ({"prompt": None}, 400, "either `prompt`, `messages` or `ids`"),
        ({"ids": [1]}, 400, "either `prompt`, `messages` or `ids`"),
        ({"prompt": None, "ids": [999]}, 400, "999 is not a token id"),
        ({"prompt": None, "ids": [1.5]}, 422, "ids"),
        ({"bos": True}, 400, "no BOS"),
        ({"promt": "a"}, 422, "promt"),
        ({"model": "gtp2"}, 404, "Did you mean 'gpt2'"),
        ({"model": "gpt3"}, 409, "no published weights"),
        ({"model": "llama-3.1-405b"}, 409, "not on this machine"),
        ({"prompt": "a" * 2**21}, 413, "the limit is 2,097,152"),
    ],
)
@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
def test_a_bad_recipe_is_refused_with_its_cause(client, accept, changes, status, cause):
    answer = client.post("/api/runs", json=RECIPE | changes, headers={"Accept": accept})
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [b"{", b"\xff", rb'{"model":"tiny","prompt":"\ud800"}', rb'{"model":"\ud800","ids":[1]}'],
)
def test_a_broken_body_is_refused(client, body):
    answer = client.post("/api/runs", content=body, headers={"Content-Type": "application/json"})
    assert answer.is_client_error
    assert isinstance(answer.json()["detail"], str)


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("tensors/embedd", 404, "Did you mean 'embed'"),
        ("tensors/embed?index=14", 400, "from 0 to 13"),
        ("tensors/embed?index=x", 400, "'x' is not an index"),
        ("tensors/embed?format=xml", 422, "format"),
        ("tensors/embed?positions=14", 400, "from 0 to 13"),
        ("tensors/embed?fit=3", 400, "token, channel"),
        ("tensors/embed?fit=3,0", 400, "1 or more"),
        ("top?position=99", 400, "from 0 to 13"),
        ("top?temperature=inf", 400, "temperature"),
        ("lens?position=-15", 400, "from 0 to 13"),
    ],
)
def test_a_bad_read_is_refused_with_its_cause(client, url, path, status, cause):
    answer = client.get(f"{url}/{path}")
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_too_many_values_are_refused(client, url, monkeypatch):
    monkeypatch.setitem(slices.MOST_VALUES, "json", 1000)
    assert "3,584 values" in client.get(f"{url}/tensors/logits").json()["detail"]


def test_an_unknown_run_is_a_404(client):
    answer = client.get("/api/runs/0/tensors/embed")
    assert answer.status_code == 404
    assert "Post its recipe" in answer.json()["detail"]


def test_a_new_prompt_computes_only_what_follows_the_longest_shared_prefix(client):
    for prompt in ("abcdefgh", "abcxyz"):
        post(client, prompt=prompt)
    run = client.app.state.store.run(post(client, prompt="abcdefg!!").json()["id"])
    assert [(piece.start, piece.stop) for piece in run.reader.record.pieces] == [(0, 7), (7, 9)]


def test_reads_are_answered_while_a_run_computes(client, url, monkeypatch):
    step, answers = Forward.step, []

    def read_meanwhile(*arguments):
        answers.append(pool.submit(client.get, f"{url}/lens").result(timeout=30).status_code)
        step(*arguments)

    monkeypatch.setattr(Forward, "step", read_meanwhile)
    with ThreadPoolExecutor(1) as pool:
        post(client, prompt="another")
    assert answers == [200, 200]


def test_rows_that_runs_share_count_once_against_the_budget(client, url):
    store = client.app.state.store
    store.kept_bytes = (
        2 * store.run(url.split("/")[-1]).reader.record.pieces[0].segment.buffer.nbytes
    )
    client.post("/api/generate", json=RECIPE | {"max_tokens": 5})
    assert len(store._runs) == 6


def test_an_evicted_run_is_computed_once_for_many_readers(client, url):
    store = client.app.state.store
    store._runs.clear()
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(store.run, [url.split("/")[-1]] * 6))) == 1


def test_an_unloaded_model_takes_its_runs_with_it(client, url):
    store = client.app.state.store
    store.budget.total = 2 * store.budget.size_of(store.catalogue.loaded["tiny"]) - 1
    store.catalogue.model(catalogue.Entry(Preset("second", "second"), "tiny"))
    assert (list(store.catalogue.loaded), len(store._runs)) == (["second"], 0)
    assert client.get(f"{url}/top").is_success


def test_many_slices_come_in_one_answer(client, url, load):
    slices = [{"name": "embed", "index": "2"}, {"name": "logits", "positions": [0, 5]}]
    file, run = (
        BytesIO(client.post(f"{url}/tensors", json=slices).content),
        load("tiny").run(PROMPT),
    )
    np.testing.assert_allclose(np.load(file), run["embed", 2])
    np.testing.assert_allclose(np.load(file), run["logits"][[0, 5]], atol=1e-4)
    assert file.read() == b""


def test_a_patch_takes_a_list_of_positions(client, load):
    patch = {"kind": "patch", "name": "embed", "index": "[0,2]", "source": {"prompt": "xyz"}}
    id = post(client, prompt="abc", edits=[patch]).json()["id"]
    values = client.get(f"/api/runs/{id}/tensors/embed").json()["values"]
    np.testing.assert_array_equal(values, load("tiny").run("xbz")["embed"])
