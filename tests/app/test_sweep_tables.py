"""A sweep's table, and its measure in any run."""

import csv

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
    monkeypatch.delattr(sweeps, "sweep_rows")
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
