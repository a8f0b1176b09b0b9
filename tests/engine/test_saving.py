"""A saved run, read back by NumPy and by safetensors."""

import json
import shutil
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors import safe_open

import exploded
from exploded import Edit
from exploded.output import saving


def read(path):
    if path.suffix == ".npz":
        with np.load(path) as file:
            return {n: a.item() if a.dtype.kind == "U" else a for n, a in file.items()}
    with safe_open(path, "np") as file:
        return {name: file.get_tensor(name) for name in file.keys()} | file.metadata()  # noqa: SIM118


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
@pytest.mark.parametrize(("name", "target"), [("tiny", None), ("textbook", [2, 0])])
def test_a_file_has_every_intermediate_and_its_recipe(
    load, tmp_path, monkeypatch, suffix, name, target
):
    monkeypatch.setattr(saving, "BAND_CELLS", 10)
    edit = Edit.scale("logits", (-1, slice(1, 4, 2)), [2, 3])
    run = load(name).run([1, 2, 3], target=target, edits=[edit])
    assert run.save(tmp_path / f"run{suffix}") == list(run.names)
    saved = read(tmp_path / f"run{suffix}")
    for each in run.names:
        np.testing.assert_allclose(saved[each], run[each], 1e-5, 1e-5, strict=True)
    assert saved["ids"].tolist() == (target or [1, 2, 3])
    assert not target or saved["source_ids"].tolist() == [1, 2, 3]
    assert saved["revision"] == run.model.revision
    index = f"{len(run.ids) - 1},1:4:2"
    assert json.loads(saved["edits"]) == [{"kind": "scale", "name": "logits", "index": index}]
    assert saved["edits.0"].tolist() == [2, 3]


def test_globs_pick_names_and_one_that_matches_none_is_refused(load, tmp_path):
    run, path = load("tiny").run("ab"), tmp_path / "run.npz"
    names = ["blocks.0.attn.pattern", "blocks.1.attn.pattern", "logits"]
    assert run.save(path, only=["logits", "*.hook_pattern"]) == names
    assert set(read(path)) & set(run.names) == set(names)
    with pytest.raises(exploded.Error, match="Did you mean 'logits'"):
        run.save(path, only=["embed", "logit"])


def test_saving_holds_far_less_than_the_file_in_memory(load, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "BAND_CELLS", 2**16)
    run, path = load("tiny").run("a" * 256), tmp_path / "run.npz"
    tracemalloc.start()
    run.save(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


def test_a_write_that_cannot_finish_leaves_the_earlier_file(load, tmp_path, monkeypatch):
    run, path = load("tiny").run("ab"), tmp_path / "run.npz"
    path.write_text("earlier")

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.save(path, progress=interrupt)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(exploded.Error, match=r"needs \d+\.\d kB.* has 1\.0 kB free"):
        run.save(path, progress=interrupt)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


def test_a_tilde_is_the_home_folder_or_else_part_of_the_name(load, tmp_path, monkeypatch):
    run, step = load("tiny").run("ab"), next(exploded.train())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    run.save("~/a.npz")
    run.save("~b.npz")
    run.model.survey(["abc"], path="~c.npz")
    step.save("~d.1")
    assert {each.name for each in tmp_path.iterdir()} == {"a.npz", "~b.npz", "~c.npz", "~d.1"}
