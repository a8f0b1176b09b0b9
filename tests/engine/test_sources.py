"""Models that cannot be read, in a folder and on the hub, and the faults of a download."""

import errno
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants, file_download
from safetensors.numpy import load_file, save_file

import exploded
from exploded.devices import Device
from exploded.loading.inventory import is_downloaded
from exploded.loading.sources import resolve

GPT2 = "gpt2-tanh-gelu"
CONFIG, WEIGHTS, INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 548105171\n"


def logits(name):
    return exploded.load(name).run([1, 2, 3])["logits"]


def moved(**targets):
    def move(folder):
        for name, target in zip((CONFIG, WEIGHTS), targets.values(), strict=True):
            (folder / target).parent.mkdir(exist_ok=True)
            (folder / name).rename(folder / target)

    return move


def configured(**changes):
    def change(folder):
        (folder / CONFIG).write_text(
            json.dumps(json.loads((folder / CONFIG).read_text()) | changes)
        )

    return change


def cut(file):
    file.write_bytes(file.read_bytes()[:-9])


def trained(folder):
    moved(config=f"checkpoint-1000/{CONFIG}", weights=f"checkpoint-1000/{WEIGHTS}")(folder)
    shutil.copytree(folder / "checkpoint-1000", folder / "checkpoint-500")


def without_a_tensor(folder):
    save_file(dict(sorted(load_file(folder / WEIGHTS).items())[1:]), folder / WEIGHTS)


@pytest.fixture
def published(copy_of, local_hub):
    local_hub.repositories["some/model"] = copy_of(GPT2)
    return local_hub.repositories["some/model"]


@pytest.mark.parametrize("on_hub", [False, True])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (moved(config=CONFIG, weights="pytorch_model.bin"), r"pytorch_model\.bin.*save_pretrained"),
        (moved(config="README.md", weights="q4.gguf"), "GGUF.*converted from"),
        (moved(config=CONFIG, weights="q4.gguf"), "GGUF"),
        (
            moved(config="adapter_config.json", weights="adapter_model.safetensors"),
            "peft_type is missing",
        ),
        (moved(config="params.json", weights=WEIGHTS), r"config\.json beside them"),
        (moved(config=CONFIG, weights="final.safetensors"), "final.safetensors.*rename it"),
        (moved(config=CONFIG, weights="model-00001-of-00002.safetensors"), f"no {INDEX}"),
        (trained, "the latest, checkpoint-1000"),
        (configured(quantization_config={"bits": 4}), "unquantised"),
        (configured(model_type="mamba"), "'mamba'.*no attention.*types that run are: .*gpt2"),
        (configured(vocab_size=7), "wte.weight has shape"),
        (configured(n_layer=10**6), "n_layer is 1,000,000, and the limit"),
        (configured(vocab_size=10**30), "the vocabulary is 1,000"),
        (configured(layer_norm_epsilon=10**400), "too large"),
        (without_a_tensor, "lacks the tensor"),
        (lambda folder: (folder / WEIGHTS).write_text(POINTER), "Git LFS pointer"),
        (lambda folder: (folder / "tokenizer.json").write_text(POINTER), "Git LFS pointer"),
        (lambda folder: cut(folder / WEIGHTS), "cut off"),
        (lambda folder: (folder / CONFIG).write_text("[" * 10**5), "cannot be read as JSON"),
    ],
)
def test_what_cannot_be_read_has_a_message_of_its_own(published, on_hub, spoil, cause):
    spoil(published)
    with pytest.raises(exploded.Error, match=cause):
        exploded.load("some/model" if on_hub else published)


def test_a_file_inside_and_a_folder_of_the_cache_stand_for_the_model(published, tmp_path):
    clean, snapshot = logits(published), exploded.download("some/model")
    for stray in ("optimizer.pt", "training_args.bin", "optimizer.safetensors"):
        (published / stray).write_text("never read")
    for path in (published / WEIGHTS, published / CONFIG, snapshot / WEIGHTS, snapshot.parents[1]):
        assert np.array_equal(logits(path), clean)
    assert exploded.describe(snapshot).name == "model"
    copied = shutil.copytree(snapshot, tmp_path / "copied", symlinks=True)
    with pytest.raises(exploded.Error, match="link to a file that is gone"):
        exploded.load(copied)


@pytest.mark.parametrize(
    "pasted",
    [
        " some/model\n",
        "https://huggingface.co/some/model",
        "huggingface.co/some/model/?library=transformers",
        "https://hf.co/some/model/tree/main",
        "https://huggingface.co/some/model/blob/main/config.json#L3",
        "https://huggingface.co/some/model/discussions/4",
    ],
)
def test_a_pasted_address_is_its_id(pasted):
    assert resolve(pasted).hub_id == "some/model"


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("https://huggingface.co/datasets/some/data", "not a model's page"),
        ("some/model@../main", "A revision is the name of"),
        ("https://huggingface.co/some/model/tree/main/onnx", "subfolder"),
        ("https://huggingface.co.example/some/model", "no preset or folder"),
    ],
)
def test_an_address_of_something_else_is_not_taken_for_the_model(pasted, cause):
    with pytest.raises(exploded.Error, match=cause):
        resolve(pasted)


def test_through_a_mirror_a_model_with_no_tokenizer_counts_as_cached(published, local_hub):
    local_hub.is_mirror = True
    exploded.download("some/model")
    local_hub.requests.clear()
    assert is_downloaded("some/model")
    assert np.array_equal(logits("some/model"), logits(published))
    assert local_hub.requests == []
    with pytest.raises(exploded.Error, match="Check the spelling"):
        exploded.describe("some/nothing")


@pytest.mark.parametrize("name", [CONFIG, WEIGHTS])
def test_a_damaged_file_in_the_cache_is_fetched_again_alone(published, local_hub, name):
    cut(exploded.download("some/model") / name)
    local_hub.requests.clear()
    assert not is_downloaded("some/model")
    assert np.array_equal(logits("some/model"), logits(published))
    assert local_hub.downloaded() == {name}


def test_a_download_that_breaks_off_says_so_and_can_be_finished(published, local_hub, monkeypatch):
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
    local_hub.cuts_off = True
    with pytest.raises(exploded.Error, match=r"model\.safetensors from some/model broke off"):
        exploded.download("some/model")
    assert not is_downloaded("some/model")
    local_hub.cuts_off = False
    assert np.array_equal(logits("some/model"), logits(published))


@pytest.mark.parametrize(
    ("status", "cause"),
    [(401, "hf auth login"), (403, "refuses"), (429, "too many"), (503, "503.*again later")],
)
def test_a_hub_that_refuses_is_quoted(published, local_hub, status, cause):
    local_hub.status = status
    with pytest.raises(exploded.Error, match=cause):
        exploded.download("some/model")


def test_a_gated_model_and_offline_mode_are_named(published, monkeypatch):
    with pytest.raises(exploded.Error, match="Accept its licence"):
        exploded.load("some/gated")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(exploded.Error, match="HF_HUB_OFFLINE is set"):
        exploded.load("some/model")


def test_a_disk_that_fills_up_is_named(published, monkeypatch):
    def fill(*arguments, **settings):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file_download, "http_get", fill)
    with pytest.raises(exploded.Error, match=r"No space left.*HF_HOME"):
        exploded.download("some/model")


def test_too_little_disk_or_memory_is_refused_before_the_weights(published, local_hub, monkeypatch):
    size = (published / WEIGHTS).stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(Device, "memory", int(0.9 * size))  # It would hold them as 16-bit numbers.
        with pytest.raises(exploded.Error, match="GB of memory"):
            exploded.load("some/model", "cpu")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=size - 1))
    with pytest.raises(exploded.Error, match="GB of disk"):
        exploded.load("some/model")
    assert local_hub.downloaded() == {CONFIG}
