"""Encoder-decoders and the packed block, over REST."""

import json

import pytest

RECIPE = {"model": "textbook", "prompt": "0 1 4", "target": "3"}


def test_a_run_has_both_sequences_and_its_id_follows_the_target(client):
    run = client.post("/api/runs", json=RECIPE).json()
    assert [[token["id"] for token in run[side]] for side in ("source", "tokens")] == [
        [0, 1, 4],
        [2, 3],
    ]
    assert client.post("/api/runs", json=RECIPE | {"target": [2, 3]}).json()["id"] == run["id"]
    assert client.post("/api/runs", json=RECIPE | {"target": [2]}).json()["id"] != run["id"]


@pytest.mark.parametrize(
    ("route", "axes", "shape"),
    [
        ("tensors/encoder.blocks.*.attn.pattern", "block head token key", [2, 2, 3, 3]),
        ("tensors/decoder.blocks.0.cross_attn.pattern?positions=1&sources=0,2", "", [2, 1, 2]),
        ("carried/decoder.blocks.1.cross_attn", "head source", [2, 3]),
        ("carried/1", "head key", [2, 2]),
        ("attribution/decoder.blocks.1.cross_attn/sources?toward=1", "head source", [2, 3]),
    ],
)
def test_each_sequence_has_its_own_length(client, route, axes, shape):
    id = client.post("/api/runs", json=RECIPE).json()["id"]
    tensor = client.get(f"/api/runs/{id}/{route}").json()
    assert tensor["shape"] == shape
    assert not axes or tensor["axes"] == axes.split()


def test_writing_lengthens_the_target(client):
    lines = client.post("/api/generate", json=RECIPE | {"max_tokens": 2}).text.splitlines()
    *_, last, _ = (json.loads(line[5:]) for line in lines if line.startswith("data:"))
    name = "decoder.blocks.0.cross_attn.pattern"
    assert client.get(f"/api/runs/{last['run']}/tensors/{name}").json()["shape"] == [2, 4, 3]


def test_the_packed_block_runs_and_predicts_nothing(client):
    recipe = {"model": "packed-block", "prompt": "3"}
    assert (
        "event: run"
        in client.post("/api/runs", json=recipe, headers={"Accept": "text/event-stream"}).text
    )
    run = client.post("/api/runs", json=recipe).json()
    assert ([token["text"] for token in run["tokens"]], run["top"]) == (["x0", "x1", "x2"], [])
    assert "predicts no token" in client.get(f"/api/runs/{run['id']}/lens").json()["detail"]
    assert client.get("/api/models/packed-block").json()["buffer"][2]["offset"] == 1536
