"""A served folder that is saved again, and what a visitor is told when it cannot be read."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from huggingface_hub import constants
from safetensors.numpy import load_file, save

import exploded
from exploded.devices.cpu import Cpu
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app
from exploded_app.sharing.paths import HIDDEN, without_paths

CHECKPOINTS = Path(__file__).parents[1] / "engine/fixtures/checkpoints"
LLAMA, GPT2 = CHECKPOINTS / "llama-full-untied", CHECKPOINTS / "gpt2-tanh-gelu"
IDS, OUT = [3, 1, 4], "/api/models/local/out"


def saved(folder, scale=1, like=LLAMA):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(like / "config.json", folder / "config.json")
    tensors = {key: scale * each for key, each in load_file(like / "model.safetensors").items()}
    (folder / "model.safetensors").write_bytes(save(tensors))
    for file in folder.iterdir():
        os.utime(file, (0, 0))  # As from an archive.
    return folder


def serving(*named, device=None, **settings):
    catalogue = Catalogue(device or Cpu(), *map(str, named), **settings)
    return TestClient(create_app(catalogue), "http://localhost")


def post(client, model="local/out", **headers):
    return client.post("/api/runs", json={"model": model, "ids": IDS}, headers=headers)


def logits(client, run):
    return client.get(f"/api/runs/{run.json()['id']}/tensors/logits")


def is_of(answer, folder):
    expected = exploded.load(folder, "cpu").run(IDS)["logits"]
    return np.allclose(answer.json()["values"], expected, atol=1e-4)


def unload(client):
    while client.app.state.store.catalogue.cache.unload(keep=0):
        pass


def test_folders_with_one_config_and_the_same_times_answer_for_themselves(tmp_path):
    base, tuned = saved(tmp_path / "base"), saved(tmp_path / "tuned", 2)
    client = serving(base, tuned)
    for folder in base, tuned:
        assert is_of(logits(client, post(client, f"local/{folder.name}")), folder)


def test_replicas_give_a_run_one_id_whatever_their_files_times(tmp_path):
    first, second = saved(tmp_path / "a/out"), saved(tmp_path / "b/out")
    (second / "model.safetensors").touch()
    assert post(serving(first)).json()["id"] == post(serving(second)).json()["id"]


def test_the_old_model_answers_until_the_new_one_is_asked_for(tmp_path):
    client = serving(folder := saved(tmp_path / "out"))
    old = post(client)
    (folder / "train.log").write_text("step 1")
    assert not client.get(OUT).json()["changed"]
    saved(folder, like=GPT2)
    assert client.get(OUT).json()["changed"]
    assert is_of(logits(client, post(client)), LLAMA)

    assert not client.post(f"{OUT}/reload").json()["changed"]
    assert client.get(OUT).json()["spec"]["positions"] == "learned"
    assert is_of(logits(client, post(client)), GPT2)
    assert logits(client, old).status_code == 404


@pytest.mark.parametrize("old_run_first", [False, True])
def test_an_unloaded_models_runs_are_not_computed_from_a_later_save(tmp_path, old_run_first):
    client = serving(folder := saved(tmp_path / "out"))
    old = post(client)
    unload(client)
    assert is_of(logits(client, old), LLAMA)
    unload(client)
    saved(folder, 2)
    if old_run_first:
        assert "has been saved again" in logits(client, old).json()["detail"]
    assert is_of(logits(client, post(client)), folder)
    assert logits(client, old).status_code == 404


def test_a_save_that_cannot_be_loaded_leaves_the_old_model(tmp_path):
    client = serving(folder := saved(tmp_path / "out"))
    old = post(client)
    os.truncate(folder / "model.safetensors", 1000)
    assert "cut off" in client.post(f"{OUT}/reload").json()["detail"]
    assert client.get(OUT).json()["changed"]
    assert is_of(logits(client, old), LLAMA)


def test_a_cached_model_whose_branch_has_moved_does_not_answer_for_old_runs(local_hub, monkeypatch):
    local_hub.repositories["some/model"] = LLAMA
    exploded.download("some/model")
    client = serving("some/model")
    old = post(client, "some/model")
    monkeypatch.setattr("mock_hub.COMMIT", "f" * 40)
    local_hub.repositories["some/model"] = GPT2
    shutil.rmtree(constants.HF_HUB_CACHE)
    exploded.download("some/model")
    assert is_of(logits(client, old), LLAMA)
    unload(client)
    assert logits(client, old).status_code == 404
    assert is_of(logits(client, post(client, "some/model")), GPT2)


def test_a_cached_model_that_is_edited_gets_other_run_ids(local_hub):
    local_hub.repositories["some/model"] = LLAMA
    snapshot = exploded.download("some/model")
    client = serving("some/model")
    old = post(client, "some/model")
    saved(snapshot, 2)
    client.post("/api/models/some/model/reload")
    assert is_of(logits(client, post(client, "some/model")), snapshot)
    assert logits(client, old).status_code == 404


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", ""])
def test_a_visitor_is_told_the_cause_and_only_the_owner_the_path(tmp_path, capsys, lost):
    folder = saved(tmp_path / "secret project" / "out")
    visitor, owner = serving(folder, shared=True), serving(folder)
    old = post(visitor)
    unload(visitor), unload(owner)
    (folder / lost).unlink() if lost else shutil.rmtree(folder)
    lesson = {"views": [{"link": "model=local/out"}]}
    refused = [
        *(post(visitor), post(visitor, accept="text/event-stream"), logits(visitor, old)),
        *(visitor.get(f"{OUT}/head-roles"), visitor.post(f"{OUT}/reload")),
        visitor.post("/api/lessons", json=lesson),
    ]
    for answer in refused:
        assert f"{HIDDEN} has no {lost or 'config.json'}" in answer.text
    for answer in [*refused, visitor.get(OUT), visitor.get("/api/models")]:
        assert "secret" not in answer.text
        assert "project" not in answer.text.replace("projection", "")
    assert str(folder) in capsys.readouterr().err
    assert str(folder) in post(owner).json()["detail"]


def test_no_event_failure_or_reason_names_a_path_to_a_visitor(monkeypatch):
    def fail(*_):
        raise exploded.Error("Cannot read /srv/secret/file.")
        yield

    client = serving("tiny", "gpt2", device=Cpu("No /opt/secret/libcuda.so"), shared=True)
    monkeypatch.setattr(exploded.Model, "stream", fail)
    assert f"Cannot read {HIDDEN}." in post(client, "tiny", accept="text/event-stream").text
    assert client.get("/api/health").json()["device_reason"] == f"No {HIDDEN}"
    monkeypatch.setattr(exploded, "download", lambda *_: next(fail()))
    monkeypatch.setattr("exploded_app.models.entry.is_downloaded", lambda _: False)
    client.post("/api/models/gpt2/download")
    while (model := client.get("/api/models/gpt2").json())["state"] == "downloading":
        pass
    assert model["failure"] == f"Cannot read {HIDDEN}."


@pytest.mark.parametrize(
    "path",
    [
        "/home/ann lee/my models/out",
        "/home/ann lee/my models/other/x.json",
        "/mnt/x",
        "~/x",
        r"C:\Users\ann",
        r"\\nas\ann",
        "file:///srv/x",
    ],
)
def test_any_form_of_path_is_hidden_and_nothing_else(path):
    rest = " See https://huggingface.co/a/b, /api/runs/1, local/out, </s>, 1/2/3 and/or '/'."
    for form in ("In {}, a file.", "Not found: '{}'.", "Check {}."):
        told = without_paths(form.format(path) + rest, [Path("/home/ann lee/my models/out")])
        assert told == form.format(HIDDEN) + rest
