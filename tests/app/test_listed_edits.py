"""Edits whose index has lists, over REST and on the way to the page."""

import numpy as np

from exploded import Edit
from exploded_app.runs.edit_links import parse
from exploded_app.runs.handover import hand_over

NAME = "blocks.0.attn.z"


def test_the_address_of_a_run_with_listed_edits_gives_that_run(client, load):
    store, plain = client.app.state.store, load("tiny").run("abcab")
    run = plain.edited(
        Edit.zero(NAME, np.s_[:, [3, 1]]),
        Edit.patch(NAME, np.s_[[-1, 0], [1, 3]], plain),
        Edit.add(NAME, np.s_[::-1, np.array([2, 0]), 0], np.arange(10).reshape(5, 2)),
    )
    spelled = hand_over(store, run)["edits"]
    assert spelled.startswith(f"zero {NAME} :,[3,1];patch {NAME} [4,0],[1,3] held:")
    edits = [edit.model_dump() for edit in parse([spelled], None, False)]
    answer = client.post("/api/runs", json={"model": "tiny", "prompt": "abcab", "edits": edits})
    assert store.run(answer.json()["id"]) is run


def test_a_posted_patch_takes_a_list(client, load):
    edit = {"kind": "patch", "name": NAME, "index": "[4,2],[0,1]", "source": {"prompt": "xyzxy"}}
    answer = client.post("/api/runs", json={"model": "tiny", "prompt": "abcab", "edits": [edit]})
    expected = load("tiny").run("abcab")[NAME].copy()
    expected[[4, 2], [0, 1]] = load("tiny").run("xyzxy")[NAME][[4, 2], [0, 1]]
    run = client.app.state.store.run(answer.json()["id"])
    np.testing.assert_allclose(run[NAME], expected, atol=1e-5)


def test_a_list_beyond_the_limit_is_refused(client):
    edit = {"kind": "zero", "name": "embed", "index": str([0] * 10_002)}
    answer = client.post("/api/runs", json={"model": "tiny", "prompt": "a", "edits": [edit]})
    assert answer.is_client_error
    assert "over 10,000 numbers" in answer.text
