"""Training over REST and from the command, against `exploded.train`."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient

import command_line
import exploded
from exploded.devices import choose_device
from exploded.training.steps import Step
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app

RUN = "repeat-b2-h2-r0.005-s3"
SECRET = "Dear diary: the <b>key</b> is under the mat & the cat's 🙂.\n" * 10


def shared(memory=None):
    catalogue = Catalogue(choose_device("cpu"), "tiny", shared=True, memory=memory)
    return TestClient(create_app(catalogue), "http://localhost")


@pytest.fixture(scope="module")
def steps():
    return list(exploded.train(seed=3, steps=25))


@pytest.fixture
def learned(monkeypatch):
    """The numbers of the steps whose gradients are computed."""
    numbers, learn = [], Step._learn
    monkeypatch.setattr(Step, "_learn", lambda step: numbers.append(step.number) or learn(step))
    return numbers


def chances(client, number):
    return client.get(f"/api/trainings/{RUN}/steps/{number}?prompt=abcab").json()["chances"]


def test_the_stream_is_pythons_run_and_is_computed_once(steps, learned):
    losses, client, body = [step.loss for step in steps], shared(), {"seed": 3, "steps": 25}
    learned.clear()
    client.post("/api/trainings", json=body | {"steps": 9})
    text = client.post("/api/trainings", json=body, headers={"Accept": "text/event-stream"}).text
    events = [each.removeprefix("event: ").split("\ndata: ") for each in text.strip().split("\n\n")]
    assert [kind for kind, _ in events] == ["plan", *["step"] * 26, "curve"]
    curve = json.loads(events[-1][1])
    assert curve == client.post("/api/trainings", json=body).json() and curve["plan"]["id"] == RUN
    assert [point["loss"] for point in curve["points"]] == losses
    roles = client.get(f"/api/models/{RUN}-step20/head-roles").json()
    np.testing.assert_allclose(curve["points"][20]["induction"], roles["induction"], atol=1e-5)
    assert learned.count(15) == 1
    learned.clear()
    assert chances(client, 23) == steps[23].model.run("abcab")["probs", -1].tolist()
    assert learned == [20, 21, 22]


def test_a_step_is_a_model_on_a_server_that_never_trained_it(steps):
    client, model = shared(), f"{RUN}-step12"
    runs = [{"model": id, "prompt": "abcab"} for id in (model, f"{RUN}-step2")]
    runs.append(runs[0] | {"edits": [{"kind": "patch", "name": "logits", "model": f"{RUN}-step2"}]})
    later, earlier, patched = (client.post("/api/runs", json=run).json() for run in runs)
    assert later["top"][0]["probability"] == pytest.approx(
        steps[12].model.run("abcab").top(1)[0].probability
    )
    logits = [run["top"][0]["logit"] for run in (patched, earlier, later)]
    assert logits[0] == pytest.approx(logits[1]) and logits[1] != pytest.approx(logits[2])
    for path in f"parting?baseline={earlier['id']}", "paths", "lens":
        assert client.get(f"/api/runs/{later['id']}/{path}").is_success
    cell = client.get(f"/api/trainings/{RUN}/steps/11/update?name=embed.weight&index=4,5").json()
    weight = client.get(f"/api/models/{model}/weights/embed.weight?index=4,5:6").json()
    assert weight["values"] == pytest.approx([cell["cell"]["new_value"]], rel=1e-6)
    assert [each["id"] for each in client.get("/api/models").json()["models"]] == ["tiny"]


def test_snapshots_keep_within_the_budget_and_come_back_the_same(steps):
    client = shared(memory=120 * 10**6)
    trainings = client.app.state.store.catalogue.trainings
    trainings.kept_bytes, before = 3 * steps[0].state.nbytes, trainings.budget.used
    numbers = [25, 4, 17, 9, 25, 21]
    with client, ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda number: chances(client, number), numbers))
    assert found == [steps[n].model.run("abcab")["probs", -1].tolist() for n in numbers]
    assert 0 < trainings.budget.used - before <= trainings.kept_bytes + 2**20
    refusal = shared(memory=10**7).post("/api/trainings", json={})
    assert refusal.status_code == 400 and "--memory" in refusal.text


def test_a_text_is_known_only_to_those_who_have_it():
    client, body = shared(), {"task": "text", "text": SECRET, "steps": 0}
    curve = client.post("/api/trainings", json=body).json()
    id, letters = curve["plan"]["id"], curve["plan"]["letters"]
    assert letters == sorted(set(SECRET)) and len(curve["points"][0]["sample"]) == 100
    for path in "models", "trainings", f"models/{id[:12]}", f"trainings/{id[:12]}/steps/0":
        assert id[12:29] not in (told := client.get(f"/api/{path}").text) and "diary" not in told
    replica, run = shared(), {"model": f"{id}-step1", "prompt": "the cat"}
    assert replica.post("/api/runs", json=run).status_code == 404
    replica.post("/api/trainings", json=body | {"text": SECRET.replace("\n", "\r\n")})
    assert replica.post("/api/runs", json=run).json() == client.post("/api/runs", json=run).json()


def test_nan_ends_the_curve_and_later_steps_say_why():
    client = shared()
    curve = client.post("/api/trainings", json={"learning_rate": 1000}).json()
    *_, before, end = curve["points"]
    assert end["loss"] is None and before["loss"] > 0
    assert f"NaN at step {end['number']}" in curve["failure"]
    last = client.get(f"/api/trainings/{curve['plan']['id']}/steps/{before['number']}/update")
    assert (last.json()["loss"], last.json()["loss_after"]) == (before["loss"], None)
    for path in f"{end['number']}/update", "300":
        answer = client.get(f"/api/trainings/{curve['plan']['id']}/steps/{path}")
        assert (answer.status_code, answer.json()["detail"]) == (400, curve["failure"])


def test_what_is_past_a_limit_is_refused_before_any_step(learned):
    client = shared()
    for answer, cause in [
        (client.post("/api/trainings", json={"steps": 2001}), "0 to 2,000"),
        (client.post("/api/trainings", json={"task": "text", "text": SECRET * 40}), "20,000"),
        (client.get(f"/api/models/{RUN}-step2001"), "0 to 2,000"),
        (client.get("/api/models/sort-b9-h2-r0.005-s0-step1"), "1, 2, 3 or 4"),
        (client.get(f"/api/trainings/{RUN}/steps/900?prompt=ABC"), "no token for 'A'"),
        (client.get(f"/api/trainings/{RUN}/steps/900?prompt={'a' * 25}"), "24"),
        (client.get(f"/api/trainings/{RUN}/steps/900/update?index=0,:"), "each of its axes"),
        (client.get(f"/api/trainings/{RUN}/steps/900/update?name=embed.wieght"), "embed.weight"),
        (client.get(f"/api/trainings/{RUN}/steps/900/update?sequence=32"), "0 to 31"),
    ]:
        assert answer.is_client_error and cause in answer.json()["detail"]
    assert learned == []


def test_the_command_prints_each_step_and_saves_the_last(steps, tmp_path):
    folder = tmp_path / "model"
    result = command_line.exploded("train", "--seed=3", "--steps=12", "--json", "--save", folder)
    assert [json.loads(line)["loss"] for line in result.out.splitlines()] == [
        step.loss for step in steps[:13]
    ]
    saved = exploded.load(folder, "cpu").weights
    assert all((saved[name] == own).all() for name, own in steps[12].model.weights.items())
    result = command_line.exploded("train", "--text=-", "--steps=0", stdin=SECRET.encode())
    assert result.status == 0 and result.out.split()[:2] == ["step", "loss"]
    result = command_line.exploded("train", "--learning-rate=1000")
    assert result.status == 1 and "became NaN" in result.err
