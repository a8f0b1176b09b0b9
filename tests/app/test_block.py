"""`exploded block`, and its files."""

import errno
import json

import numpy as np
import pytest
from fastapi.testclient import TestClient

from command_line import exploded
from exploded import packed_block
from exploded.devices import choose_device
from exploded.packed import files
from exploded.packed.layout import seeded_buffer, seeded_input
from exploded_app import launch
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app

OUTPUT = "blocks.0.resid_post"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_default_data_is_the_presets_and_a_new_reference_replaces_the_old(load, here):
    assert exploded("block", "--out", "ref").status == 0
    expected = load("packed-block").run("8")[OUTPUT]
    np.testing.assert_allclose(np.load(f"ref/{OUTPUT}.npy"), expected, atol=1e-4)
    (here / "ref/notes.txt").touch()
    assert exploded("block", "--out", "ref", "--raw", "--only", "resid_post").status == 0
    names = {"weights.bin", "x.bin", f"{OUTPUT}.bin", "reference.json", "notes.txt"}
    assert {file.name for file in (here / "ref").iterdir()} == names
    np.testing.assert_allclose(np.fromfile(f"ref/{OUTPUT}.bin", "<f4"), expected.ravel(), atol=1e-4)


def test_a_large_step_is_written_only_when_it_is_named(here, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 200_000)
    assert "attn.result" in exploded("block", "--out", "ref").err
    assert not (here / "ref/blocks.0.attn.result.npy").exists()
    exploded("block", "--out", "ref", "--only", "attn.res*")
    assert np.load("ref/blocks.0.attn.result.npy").shape == (8, 12, 768)


def test_a_users_data_and_steps_are_read_in_every_form(here):
    weights, x = seeded_buffer(7), seeded_input(7, 3) * 2
    run = packed_block(weights).run(x)
    weights.tofile("w.f32")
    np.save("in.npy", np.asfortranarray(x, np.float64))
    (here / "mine").mkdir()
    (here / "mine/kernel.cu").write_text("// Never opened.")
    run["blocks.0.ln1.out"].tofile("mine/ln1.out")
    run["blocks.0.attn.k"].tofile("mine/attn_k.bin")
    np.save("q.npy", run["blocks.0.attn.q"].reshape(1, 3, 768))
    wrong = run[OUTPUT].copy()
    wrong[2, 5] = np.nan
    np.savez("rest.npz", **{"blocks.0.attn.pattern": run["blocks.0.attn.pattern"], "y": wrong})
    data = ["--weights", "w.f32", "--x", "in.npy"]
    assert exploded("block", "mine", "q.npy", *data).status == 0
    result = exploded("block", "mine", "q.npy", "rest.npz", *data, "--json")
    report = json.loads(result.out)
    assert result.status == 3
    assert [step["wrong"] for step in report["steps"]] == [0, 0, 0, 0, 1]
    assert (report["first"]["worst"], report["first"]["yours"]) == ([2, 5], None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--weights", "x.npy"], "768 floats, and the packed block takes 7,087,872"),
        (["--x", "odd.bin"], "not raw float32"),
        (["--x", "cut.npy"], "cut short"),
        (["--x", "unclosed.npy"], "cut short"),
        (["--x", "garbled.npz"], "cut short"),
        (["--x", "x.npy", "--tokens", "2"], "too few"),
        (["nowhere"], "Cannot read nowhere"),
        (["."], "There is no step in"),
        (["--out", "."], "x.npy is not from an earlier reference"),
        (["--raw"], "Add --out"),
    ],
)
def test_a_mistake_is_explained_and_costs_no_file(here, arguments, cause):
    np.save("x.npy", np.ones(768, np.float32))
    (here / "odd.bin").write_bytes(b"12345")
    (here / "cut.npy").write_bytes((here / "x.npy").read_bytes()[:-4])
    (here / "unclosed.npy").write_bytes((here / "x.npy").read_bytes().replace(b"}", b"("))
    np.savez_compressed("garbled.npz", x=np.ones(768, np.float32))
    whole = (here / "garbled.npz").read_bytes()
    (here / "garbled.npz").write_bytes(whole[:55] + b"\xff" * 8 + whole[63:])
    before = {file: file.read_bytes() for file in here.iterdir()}
    result = exploded("block", *arguments)
    assert result.status == 1 and cause in result.err.splitlines()[-1]
    assert {file: file.read_bytes() for file in here.iterdir()} == before


@pytest.mark.parametrize("step", ["attn.k", "attn.scores", "mlp.post"])
def test_the_page_opens_on_the_kernels_worst_cell(monkeypatch, step):
    name, served = f"blocks.0.{step}", {}
    yours = packed_block(seeded_buffer(0), causal=True).run(seeded_input(0, 4))[name].copy()
    cell = {"attn.k": (2, 7, 5), "attn.scores": (7, 2, 1), "mlp.post": (2, 9)}[step]
    yours[np.isinf(yours)], yours[cell] = np.nan, 50
    np.save(f"{step}.npy", yours)
    monkeypatch.setattr(
        launch, "serve", lambda models, *_, **more: served.update(more, model=models[0])
    )
    assert exploded("block", f"{step}.npy", "--causal", "--serve").status == 3
    view, shown = served["view"], served["model"].run("4", edits=served["held"].values())
    assert (view["position"], view.get("head", "7")) == ("2", "7")
    assert view["walk"] == f"{name}*{','.join(map(str, cell))}"
    assert shown[name, *cell] == pytest.approx(50)
    assert np.isfinite(shown[OUTPUT]).all()


def test_the_page_is_served_the_users_own_data(monkeypatch):
    x, served = seeded_input(3, 4), []
    np.save("x.npy", x)
    monkeypatch.setattr(launch, "serve", lambda models, *_, **__: served.extend(models))
    assert exploded("block", "--x", "x.npy", "--serve").status == 0
    client = TestClient(create_app(Catalogue(choose_device("cpu"), *served)), "http://127.0.0.1")
    model = client.get(f"/api/models/{client.get('/api/models').json()['default']}").json()
    assert (model["state"], len(model["buffer"])) == ("ready", 12)
    run = client.post("/api/runs", json={"model": model["id"], "prompt": model["prompt"]}).json()
    values = client.get(f"/api/runs/{run['id']}/tensors/blocks.0.resid_pre").json()["values"]
    assert values == x.tolist()


@pytest.mark.parametrize("fault", ["full disk", "read-only step", "shortened x"])
def test_a_reference_that_fails_leaves_the_earlier_one(here, monkeypatch, fault):
    def contents():
        return {file.name: file.read_bytes() for file in (here / "ref").iterdir()}

    def write_until_full(array, file, npy):
        if len(array.shape) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        file.write(b"new")

    assert exploded("block", "--out", "ref").status == 0
    before, more = contents(), []
    if fault == "full disk":
        monkeypatch.setattr(files.Banded, "write", write_until_full)
    elif fault == "read-only step":
        (here / f"ref/{OUTPUT}.npy").chmod(0o444)
    else:
        more = ["--x", "ref/x.npy"]
    result = exploded("block", "--out", "ref", "--tokens", "3", "--raw", *more)
    words = {"full disk": "No space", "read-only step": "read-only", "shortened x": "lose its rows"}
    assert (result.status, words[fault] in result.err) == (1, True), result.err
    assert contents() == before
