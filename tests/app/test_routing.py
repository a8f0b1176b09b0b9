"""A mixture of experts over REST, and from a terminal."""

import csv
import io
import json

import numpy as np
import pytest
from fastapi.testclient import TestClient

from command_line import exploded
from exploded import Edit
from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app
from random_runs import CHECKPOINTS

FOLDER, IDS = CHECKPOINTS / "qwen3_moe-dense-blocks", [3, 1, 4]
ROUTER = "blocks.1.mlp.router"
EDITS = [
    {"kind": "ban", "name": ROUTER, "index": "0,1:"},
    {"kind": "force", "name": ROUTER, "index": "1:,4"},
]
RECIPE = {"model": f"local/{FOLDER.name}", "ids": IDS, "edits": EDITS}


@pytest.fixture(scope="module")
def client():
    app = create_app(Catalogue(choose_device("cpu"), str(FOLDER)))
    return TestClient(app, "http://127.0.0.1:8765")


@pytest.fixture
def run(load):
    edits = [Edit.ban(ROUTER, np.s_[0, 1:]), Edit.force(ROUTER, np.s_[1:, 4])]
    return load(FOLDER).run(IDS, edits=edits)


def test_routing_follows_the_edits_in_json_and_in_a_table(client, run):
    streamed = client.post("/api/runs", json=RECIPE, headers={"Accept": "text/event-stream"})
    *blocks, last = (json.loads(line[5:]) for line in streamed.iter_lines() if line[:5] == "data:")
    assert [bool(each["strongest_experts"]) for each in blocks] == [False, True, False, False]
    here = f"/api/runs/{last['id']}"
    routing, seconds = client.get(f"{here}/routing/1").json(), run["blocks.1.mlp.experts", 1:, 1]
    assert routing["experts"] == [[0, None], *([4, second] for second in seconds)]
    np.testing.assert_allclose(routing["weights"], run["blocks.1.mlp.expert_weights"], atol=1e-6)
    load = np.bincount([0, 4, 4, *map(int, seconds)]).tolist()
    assert client.get(f"{here}/routing").json() == [{"block": 1, "load": load}]
    text = client.get(f"{here}/routing/1?format=csv").content.decode("utf-8-sig")
    rows = [(row["token"], row["expert"]) for row in csv.DictReader(io.StringIO(text))]
    assert (len(rows), rows[:2]) == (5, [("0", "0"), ("1", "4")])

    share = client.get(f"{here}/attribution?toward=2").json()["mlps"][1]
    units = client.get(f"{here}/attribution/1/units?toward=2").json()
    experts = client.get(f"{here}/attribution/1/experts?toward=2").json()["values"]
    assert units["axes"] == ["expert", "unit"]
    assert np.flatnonzero(experts).tolist() == [seconds[-1], 4]
    assert np.sum(units["values"]) == pytest.approx(share, abs=1e-5) == sum(experts)
    assert "one dense MLP" in client.get(f"{here}/routing/0").json()["detail"]
    valued = client.post("/api/runs", json=RECIPE | {"edits": [EDITS[1] | {"value": 2}]})
    assert "takes no `value`" in valued.json()["detail"]


def test_the_command_takes_those_edits_and_saves_them(run, tmp_path):
    edits, file = f"ban {ROUTER} 0,1:;force {ROUTER} 1:,4", tmp_path / "run.npz"
    result = exploded("run", "--model", FOLDER, "--ids", "3,1,4", "--edit", edits, "--save", file)
    assert result.status == 0, result.err
    saved = np.load(file)
    np.testing.assert_allclose(saved["logits"], run["logits"], atol=1e-5)
    assert [each["kind"] for each in json.loads(str(saved["edits"]))] == ["ban", "force"]
