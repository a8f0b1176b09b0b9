"""Folders as people have them, and what is refused."""

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import exploded
from exploded.devices import Device

GPT2, LLAMA, SHARDED = "gpt2-tanh-gelu", "llama-full-untied", "llama-mlp-bias-bfloat16-sharded"
TIED = "llama-grouped-wide-heads-tied-v4"


def logits(folder):
    return exploded.load(folder).run([1, 2, 3])["logits"]


def rewrite(folder, change):
    tensors = load_file(folder / "model.safetensors")
    change(tensors)
    save_file(tensors, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("case", "changes", "cause"),
    [
        (GPT2, {"model_type": "mamba"}, "model_type 'mamba'"),
        (GPT2, {"add_cross_attention": True}, "add_cross_attention"),
        (GPT2, {"activation_function": "mish"}, "activation_function is 'mish'"),
        (GPT2, {"n_layer": "2"}, "n_layer is '2'"),
        (GPT2, {"n_layer": 0}, "n_layer is 0"),
        (GPT2, {"n_layer": 9}, "lacks the tensor"),
        (GPT2, {"n_layer": 1}, "has no place"),
        (GPT2, {"n_head": 7}, "multiple of n_head"),
        (GPT2, {"vocab_size": 7}, "wte.weight has shape"),
        (GPT2, {"tie_word_embeddings": False}, "no language-model head, lm_head.weight"),
        (LLAMA, {"rope_scaling": {"rope_type": "dynamic", "factor": 2}}, "rope_type 'dynamic'"),
        (LLAMA, {"rope_scaling": {"type": "linear"}}, "factor is missing"),
        (LLAMA, {"rope_scaling": {"type": "linear", "factor": 0}}, "factor is 0"),
        (LLAMA, {"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        (LLAMA, {"rope_interleaved": True}, "rope_interleaved"),
        (LLAMA, {"quantization_config": {"bits": 4}}, "quantization_config"),
        (LLAMA, {"auto_map": {"AutoModel": "own.Own"}, "architectures": ["Own"]}, "never run"),
        (LLAMA, {"auto_map": {"AutoModel": "own.Own"}, "architectures": None}, "never run"),
        (TIED, {"architectures": ["LlamaForSequenceClassification"]}, "no classifier's head"),
        (LLAMA, {"transformers_weights": "../model.safetensors"}, "transformers_weights is"),
        (LLAMA, {"transformers_weights": "gone.safetensors"}, "transformers_weights is"),
        (SHARDED, {"mlp_bias": False}, "has no place"),
    ],
)
def test_a_config_that_cannot_be_honoured_is_refused_by_name(copy_of, case, changes, cause):
    with pytest.raises(exploded.Error, match=cause):
        exploded.load(copy_of(case, **changes))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(copy_of, encoding):
    folder = copy_of(GPT2)
    clean, config = logits(folder), folder / "config.json"
    config.write_text(config.read_text().replace(",", ",\r\n"), encoding)
    assert np.array_equal(logits(folder), clean)


def test_a_stray_file_beside_the_shards_is_not_read(copy_of):
    folder = copy_of(SHARDED)
    clean = logits(folder)
    for stray in ("optimizer.safetensors", "consolidated.safetensors"):
        save_file({"model.norm.weight": np.zeros(3, np.float32)}, folder / stray)
    assert np.array_equal(logits(folder), clean)


def test_a_missing_shard_is_named(copy_of):
    shard = min(copy_of(SHARDED).glob("model-*"))
    shard.unlink()
    with pytest.raises(exploded.Error, match=shard.name):
        exploded.load(shard.parent)


def test_a_pickle_is_never_read(copy_of):
    folder = copy_of(GPT2)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(exploded.Error, match="Only safetensors"):
        exploded.load(folder)


def test_a_cut_off_file_is_named(copy_of):
    file = copy_of(GPT2) / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(exploded.Error, match="not a whole safetensors file"):
        exploded.load(file.parent)


def test_integer_weights_are_refused(copy_of):
    folder = copy_of(LLAMA)
    rewrite(folder, lambda t: t.update({"lm_head.weight": t["lm_head.weight"].astype(np.int8)}))
    with pytest.raises(exploded.Error, match="unquantised"):
        exploded.load(folder)


def test_a_tied_table_may_be_stored_under_the_output_name(copy_of):
    folder = copy_of(TIED)
    clean = logits(folder)
    rewrite(folder, lambda t: t.update({"lm_head.weight": t.pop("model.embed_tokens.weight")}))
    assert np.array_equal(logits(folder), clean)


def test_two_different_tables_are_not_tied_whatever_the_config_says(copy_of):
    clean = logits(copy_of(LLAMA))
    assert np.array_equal(logits(copy_of(LLAMA, tie_word_embeddings=True)), clean)


def test_new_weights_are_a_new_revision(copy_of):
    folder = copy_of(LLAMA)
    before = exploded.load(folder).revision
    assert exploded.load(str(folder)).revision == before
    rewrite(folder, lambda t: t.update({"lm_head.weight": -t["lm_head.weight"]}))
    assert exploded.load(folder).revision != before


def test_a_model_that_cannot_fit_is_refused_before_any_download(monkeypatch):
    monkeypatch.setattr(Device, "memory", 8 * 10**9)
    with pytest.raises(exploded.Error, match=r"needs 18\.9 GB of memory .* are 8\.0 GB"):
        exploded.load("llama-3-8b", "cpu")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gtp2", "Did you mean 'gpt2'"),
        ("./nowhere", "no preset or folder"),
        ("gpt3", "no published weights"),
        ("", "named by"),
    ],
)
def test_a_name_that_cannot_be_loaded_is_explained(name, cause):
    with pytest.raises(exploded.Error, match=cause):
        exploded.load(name)
