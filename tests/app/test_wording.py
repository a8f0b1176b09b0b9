"""The page shows the server's refusals as they are, so they name no argument and no route."""

import re

import pytest

from exploded_app.routes import slices

API_WORDS = re.compile(r"`|\w_\w|\w=|/api|body\.")
ZERO = {"kind": "zero", "name": "embed"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"prompt": "ab", "bos": True}, "no BOS token"),
        ({"prompt": "ab", "chat": True}, "no chat template"),
        ({"ids": [1], "chat": True}, "apply to text"),
        ({"prompt": "ab", "edits": [ZERO | {"name": "blocks.9.mlp.pre"}]}, "no intermediate"),
        ({"prompt": "ab", "edits": [ZERO] * 1000}, "1,000 edits, and the limit is"),
    ],
)
def test_a_run_is_refused_in_plain_words(client, fields, cause):
    detail = client.post("/api/runs", json={"model": "tiny", **fields}).json()["detail"]
    assert cause in detail and not API_WORDS.search(detail)


def test_a_read_is_refused_in_plain_words(client, monkeypatch):
    monkeypatch.setitem(slices.MOST_VALUES, "csv", 1)
    run = client.post("/api/runs", json={"model": "tiny", "prompt": "ab"}).json()["id"]
    detail = client.get(f"/api/runs/{run}/tensors/embed?format=csv").json()["detail"]
    assert "smaller slice" in detail and not API_WORDS.search(detail)
