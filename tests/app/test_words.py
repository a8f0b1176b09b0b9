"""Tokenizers without weights, and the KV cache, on one's own server and on a shared one."""

import json

from fastapi.testclient import TestClient

from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app


def reused(client, prompt):
    run = client.post("/api/runs", json={"model": "tiny", "prompt": prompt}).json()["id"]
    return client.get(f"/api/runs/{run}/kv-cache").json()["reused"]


def test_the_cache_tells_what_this_server_had(client):
    assert [reused(client, text) for text in ("abcab", "abxyz", "q")] == [0, 2, 0]
    events = client.post("/api/generate", json={"model": "tiny", "prompt": "abc", "max_tokens": 2})
    last = [json.loads(line[5:]) for line in events.text.splitlines() if '"run"' in line][-1]
    use = client.get(f"/api/runs/{last['run']}/kv-cache").json()
    assert (use["reused"], use["computed"], use["again"]) == (4, 1, False)


def test_a_shared_server_tells_nothing_of_other_prompts_or_models():
    catalogue = Catalogue(choose_device("cpu"), "tiny", "textbook", shared=True)
    client = TestClient(create_app(catalogue), "http://127.0.0.1:8765")
    assert [reused(client, text) for text in ("secret", "secxxx", "xxxxxx")] == [5, 5, 5]
    splits = "/api/models/tiny/splits?text=2+0&other="
    assert [own["count"] for own in client.get(f"{splits}textbook").json()] == [3, 2]
    assert list(catalogue.loaded) == ["tiny"]
    assert client.get(f"{splits}gpt2").status_code == 404
