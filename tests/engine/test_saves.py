"""A folder that is saved again, during a load or after it, never gives a mixture of two saves."""

import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import exploded
from cramped import cramped
from exploded.checkpoints import saves
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.tensors import tensors_in
from exploded.devices import stored
from exploded.loading import load as loading

LLAMA = Path(__file__).parent / "fixtures/checkpoints/llama-full-untied"
SHARDS = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
IDS = [3, 1, 4]


def save(folder, scale=1, theta=10_000, rename=False):
    """In save_pretrained's order, stopping after each file."""
    folder.mkdir(exist_ok=True)
    config = json.loads((LLAMA / "config.json").read_text())
    config["rope_parameters"] = {"rope_type": "default", "rope_theta": theta}
    (folder / "config.json").write_text(json.dumps(config))
    yield
    tensors = load_file(LLAMA / "model.safetensors")
    places = {key: SHARDS[number % 2] for number, key in enumerate(sorted(tensors))}
    for shard in SHARDS:
        spare = folder.parent / "spare"
        save_file({key: scale * tensors[key] for key in tensors if places[key] == shard}, spare)
        (os.replace if rename else shutil.copyfile)(spare, folder / shard)
        yield
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))


def saved(folder, *settings, **named):
    list(save(folder, *settings, **named))
    return folder


def test_a_revision_follows_the_contents_and_not_the_times(tmp_path):
    base, same = saved(tmp_path / "base"), saved(tmp_path / "same")
    others = [saved(tmp_path / "tuned", 2), saved(tmp_path / "longer", theta=50_000)]
    others.append(saved(tmp_path / "chat"))
    (others[-1] / "chat_template.jinja").write_text("{{ messages[0].content }}")
    (same / "trainer_state.json").write_text("{}")
    for file in (file for folder in (base, *others) for file in folder.iterdir()):
        os.utime(file, (0, 0))
    revisions = [exploded.load(folder).revision for folder in (base, *others)]
    assert len(set(revisions)) == 4
    assert exploded.load(same).revision == cramped(same).revision == revisions[0]


def test_a_folder_named_earlier_is_loaded_with_its_new_config(tmp_path):
    folder = Folder.at(saved(tmp_path / "out"))
    exploded.load(folder)
    saved(folder.path, theta=50_000)
    assert exploded.load(folder).spec == exploded.describe(folder.path).spec


@pytest.mark.parametrize("rename", [False, True])
@pytest.mark.parametrize("written", [1, 2, 3])
def test_a_load_that_begins_within_a_save_is_refused(tmp_path, monkeypatch, written, rename):
    folder = saved(tmp_path / "out")
    time.sleep(0.02)
    saving = save(folder, 2, 50_000, rename)
    for _ in range(written):
        next(saving)
    # The save has paused for as long as the load takes, and goes on only if the load waits for it.
    monkeypatch.setattr(saves, "LEAST_QUIET", 60)
    monkeypatch.setattr(saves, "MOST_QUIET", 60)
    monkeypatch.setattr(saves, "sleep", lambda seconds: seconds and next(saving, None))
    with pytest.raises(exploded.Error, match="out was being saved while it was read"):
        exploded.load(folder)


def test_a_load_waits_only_for_a_folder_that_was_just_written(monkeypatch):
    waits = []
    monkeypatch.setattr(saves, "sleep", waits.append)
    exploded.load(LLAMA)
    assert waits == [0]


def test_a_save_that_stopped_between_shards_is_refused(tmp_path):
    folder = saved(tmp_path / "out")
    for file in folder.iterdir():
        os.utime(file, (1000, 1000))
    saving = save(folder, 2)
    next(saving), next(saving)
    with pytest.raises(exploded.Error, match=f"{SHARDS[0]} is of a later save than {SHARDS[1]}"):
        exploded.load(folder)
    list(saving)
    assert exploded.load(folder).revision == exploded.load(saved(tmp_path / "new", 2)).revision


@pytest.mark.parametrize("rename", [False, True])
def test_a_save_during_a_load_is_refused(tmp_path, monkeypatch, rename):
    def late(*given):
        time.sleep(0.02)
        saved(folder, 2, rename=rename)
        return read_weights(*given)

    folder, read_weights = saved(tmp_path / "out"), loading.read_weights
    monkeypatch.setattr(loading, "read_weights", late)
    with pytest.raises(exploded.Error, match="being saved"):
        exploded.load(folder)


def test_a_large_model_outlasts_any_save_and_its_folder(tmp_path):
    model = cramped(folder := saved(tmp_path / "out"))
    before = model.run(IDS)["logits"]
    saved(folder, 2)
    assert np.array_equal(model.run(IDS)["logits"], before)
    shutil.rmtree(folder)
    assert np.array_equal(model.run(IDS)["logits"], before)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_any_view_of_a_stored_tensor_has_numpys_values(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(stored, "BAND_BYTES", 64)
    random = np.random.default_rng(0)
    whole = random.normal(size=(5, 6, 7)).astype(dtype)
    save_file({"a": np.ones(3, dtype), "b": whole}, tmp_path / "file")
    tensor = tensors_in(tmp_path / "file")[1].stored()
    picks = [2, -1, np.s_[:], np.s_[1:4], np.s_[::2], np.s_[::-1], np.s_[3:0:-2], np.s_[2:2]]
    for _ in range(200):
        axes, index = random.permutation(3), tuple(picks[n] for n in random.integers(8, size=3))
        view, expected = tensor.transpose(*axes)[index], np.float32(whole.transpose(axes)[index])
        np.testing.assert_array_equal(view.widened(), expected, strict=True)
        np.testing.assert_array_equal(np.asarray(view), expected, strict=True)
        np.testing.assert_array_equal(np.asarray(view.reshape(-1)), expected.ravel())
    rows = np.array([4, 0, 4])
    np.testing.assert_array_equal(tensor[:, 1:3][rows], np.float32(whole[rows, 1:3]))


@pytest.mark.parametrize(
    "header",
    [
        [],
        {"a": 1},
        {"a": {"dtype": "F32", "shape": [1], "data_offsets": [4, 8]}},
        {"a": {"dtype": "F32", "shape": [3], "data_offsets": [0, 8]}},
        {"a": {"dtype": "F32", "shape": [-1, -2], "data_offsets": [0, 8]}},
        {"a": {"dtype": "F32", "shape": [2.0], "data_offsets": [0, 8]}},
        {"a": {"dtype": "F32", "shape": [4], "data_offsets": [0, 16]}},
        {"a": {"dtype": ["F32"], "shape": [2], "data_offsets": [0, 8]}},
    ],
)
def test_a_header_that_does_not_describe_its_file_is_refused(tmp_path, header):
    text = json.dumps(header).encode()
    (tmp_path / "file").write_bytes(len(text).to_bytes(8, "little") + text + bytes(8))
    with pytest.raises(exploded.Error, match="cut off or damaged"):
        tensors_in(tmp_path / "file")
