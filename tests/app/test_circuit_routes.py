"""A circuit and a head's weights over REST are those of Python."""

import csv
import io
import json
from types import SimpleNamespace

import numpy as np
import pytest
from fastapi.testclient import TestClient

import exploded
from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.routes.analyses import ANALYSES
from exploded_app.routes.shown import Shown
from exploded_app.server import create_app
from random_runs import CHECKPOINTS

CLEAN, SPOILT = "QX7-KZ4 QX7-KZ", "X7-KZ9Q QX7-KZ"
PAIR = {"prompt": CLEAN, "source": {"prompt": SPOILT}}
RECIPE = {"model": "tiny", "pairs": [PAIR]}


@pytest.fixture(scope="module")
def api():
    app = create_app(Catalogue(choose_device("cpu"), "tiny"))
    with TestClient(app, "http://localhost/api") as client:
        yield client


def test_a_circuit_streams_its_edges_and_then_its_curve(api, load):
    model = load("tiny")
    found = exploded.circuit([exploded.Pair(model.run(CLEAN), model.run(SPOILT), "4", "9")])
    sent = api.post("circuits", json=RECIPE, headers={"Accept": "text/event-stream"}).text
    events = [each.split("\ndata: ") for each in sent.strip().split("\n\n")]
    names = [name.removeprefix("event: ") for name, _ in events]
    assert names == ["pairs", "edges", *["point"] * len(found.counts), "circuit"]
    answer = json.loads(events[-1][1])
    assert answer == api.post("circuits", json=RECIPE).json()
    assert (answer["toward"][0]["text"], answer["against"][0]["text"]) == ("4", "9")
    scores = [edge.score for edge in found.edges]
    assert [edge["score"] for edge in answer["edges"]] == pytest.approx(scores)
    for point in answer["curve"]:
        assert point["faithfulness"] == pytest.approx(found.faithfulness(point["edges"]))

    table = api.post("circuits?format=csv", json=RECIPE | {"listed": 3}).content
    rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    assert [float(row["score"]) for row in rows] == pytest.approx(scores[:3])
    assert rows[0]["receiver"] == found.edges[0].receiver.kind


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"pairs": [PAIR | {"source": {"prompt": "ab"}}]}, "same length"),
        ({"pairs": [PAIR | {"source": {"prompt": CLEAN}}]}, "no difference"),
        ({"pairs": [PAIR | {"toward": "two tokens"}]}, "token"),
        ({"pairs": [{"prompt": CLEAN}]}, "source"),
        ({"counts": [10**6]}, "Ask for that many or fewer"),
        ({"model": "textbook", "pairs": [{"ids": [1], "source": {"ids": [2]}}]}, "two streams"),
    ],
)
def test_a_circuit_is_refused_before_its_stream_starts(api, changes, words):
    sent = api.post("circuits", json=RECIPE | changes, headers={"Accept": "text/event-stream"})
    assert 400 <= sent.status_code < 500
    assert words in sent.text


def test_a_circuit_needs_room_in_the_budget(api, monkeypatch):
    budget = api.app.state.store.budget
    api.post("circuits", json=RECIPE)
    monkeypatch.setattr(budget, "total", budget.used + 10**6)
    assert "This circuit needs" in api.post("circuits", json=RECIPE | {"steps": 50}).text


def test_a_heads_matrices_and_partners_and_those_that_a_lesson_keeps():
    folder = CHECKPOINTS / "llama-grouped-wide-heads-tied-v4"
    model, app = exploded.load(folder), create_app(Catalogue(choose_device("cpu"), str(folder)))
    with TestClient(app, "http://localhost/api") as api:
        own = f"models/{api.get('models').json()['default']}"
        factors = api.get(f"{own}/matrices/1/2?matrix=qk").json()
        np.testing.assert_allclose(np.matmul(*factors.values()), model.qk(1, 2).full, atol=1e-4)
        assert "no block 9" in api.get(f"{own}/composition/9/0").text

        views = [SimpleNamespace(composes=True)]
        shown = Shown(model.run([1]), True, views, set(), [], set(), False, set())
        kept = list(ANALYSES["read_composition"].lesson.of_run(shown))
        assert len(kept) == model.spec.blocks * model.spec.heads
        for question in kept:
            path = "{own}/composition/{block}/{head}?count={count}"
            answer = api.get(path.format(own=own, **question.parameters)).json()
            for side, heads in question.answer():
                assert answer[side] == [pytest.approx(vars(each), abs=1e-5) for each in heads]
