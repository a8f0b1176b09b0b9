"""A sweep's table, and its measure in any run."""

import csv
import json

import numpy as np
import pytest

from exploded.analysis import sweeps


def test_the_table_of_a_sweep_that_has_run_does_not_run_it_again(client, monkeypatch):
    pairs = [{"prompt": prompt, "toward": "c"} for prompt in ("abcab", "xcyx")]
    recipe = {"model": "tiny", "kind": "ablate_heads", "pairs": pairs}
    made = client.post("/api/sweeps", json=recipe).json()

    def column(recipe, name):
        text = client.post("/api/sweeps?format=csv", json=recipe).content.decode("utf-8-sig")
        return [float(row[name]) for row in csv.DictReader(text.splitlines())]

    assert column(recipe | {"pairs": pairs[1:]}, "result") == list(np.ravel(made["results"][1]))
    monkeypatch.delattr(sweeps.Sweeping, "__iter__")
    changes = np.array(made["results"]) - np.array(made["unedited"])[:, None, None]
    assert column(recipe, "change") == pytest.approx(changes.ravel())
    assert column(recipe, "mean_change") == pytest.approx(np.tile(changes.mean(0).ravel(), 2))


def test_a_runs_measure_is_a_logit_difference_or_a_log_probability(client):
    def asked(path, **recipe):
        run = client.post("/api/runs", json={"model": "tiny", "prompt": "abcab", **recipe}).json()
        return client.get(f"/api/runs/{run['id']}/{path}").json()

    logits = np.array(asked("tensors/logits?index=-1")["values"])
    assert asked("measure?toward=99&against=97") == pytest.approx(logits[99] - logits[97])
    assert asked("measure?toward=97") == pytest.approx(logits[97] - np.logaddexp.reduce(logits))
    ruled_out = [{"kind": "zero", "name": "probs", "index": ":,97"}]
    assert asked("measure?toward=97", edits=ruled_out) is None


@pytest.mark.parametrize(
    ("settings", "edit"),
    [
        ({"values": "mean"}, {"kind": "mean"}),
        ({"values": "noise", "seed": 3}, {"kind": "noise", "seed": 3}),
        (
            {"values": "zero", "to": "blocks.1.attn.q :,[0,1];blocks.1.attn.k -1"},
            {"kind": "zero", "to": "blocks.1.attn.q :,[0,1];blocks.1.attn.k -1"},
        ),
    ],
)
def test_a_cell_is_what_the_same_edit_gives_in_a_recipe(client, settings, edit):
    own = [{"kind": "scale", "name": "embed", "index": "1", "value": 0.5}]
    recipe = {"model": "tiny", "kind": "blocks.*.resid_pre", "edits": own, **settings}
    recipe["pairs"] = [{"prompt": "abcab", "toward": "c", "against": "a"}]
    made = client.post("/api/sweeps", json=recipe).json()
    edits = [*own, {"name": "blocks.1.resid_pre", "index": "4", **edit}]
    run = client.post("/api/runs", json={"model": "tiny", "prompt": "abcab", "edits": edits}).json()
    alone = client.get(f"/api/runs/{run['id']}/measure?toward=99&against=97").json()
    assert made["mean"][1][4] == pytest.approx(alone, abs=1e-3)
    assert abs(made["mean_change"][1][4]) > 0.01


def test_every_form_of_the_answer_says_which_cells_are_estimated(client):
    recipe = {"model": "tiny", "kind": "blocks.*.attn.v", "values": "zero", "measure": "loss"}
    recipe |= {"measured": 3, "pairs": [{"prompt": "abcab"}]}
    lines = client.post("/api/sweeps", json=recipe, headers={"Accept": "text/event-stream"}).text
    *rows, made = (json.loads(line[5:]) for line in lines.splitlines() if line.startswith("data:"))
    assert [row["estimated"] for row in rows] == made["estimated"]
    assert [row["values"] for row in rows] == made["results"][0]
    assert (np.size(made["estimated"]), np.sum(made["estimated"]), made["over"]) == (8, 5, "head")
    table = client.post("/api/sweeps?format=csv", json=recipe).content.decode("utf-8-sig")
    methods = [row["method"] for row in csv.DictReader(table.splitlines())]
    assert methods == [["measured", "estimated"][int(n)] for n in np.ravel(made["estimated"])]
