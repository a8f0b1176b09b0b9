"""What training leaves in a checkpoint: the right weights run, or the true cause is named."""

import json
import re
import shutil

import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_download
from safetensors.numpy import load_file, save_file

import exploded
from exploded.loading.sources import resolve
from mock_hub import COMMIT

GPT2, LLAMA, SHARDED = "gpt2-tanh-gelu", "llama-full-untied", "llama-mlp-bias-bfloat16-sharded"
TIED, GEMMA = "llama-grouped-wide-heads-tied-v4", "gemma3-with-images-v5-long"
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
UP = "model.layers.1.mlp.up_proj.weight"


def logits(name):
    return exploded.load(name).run([1, 2, 3])["logits"]


def rewrite(folder, change):
    save_file(change(load_file(folder / WEIGHTS)), folder / WEIGHTS)


def renamed(old, new):
    return lambda tensors: {re.sub(old, new, key): value for key, value in tensors.items()}


def without(pattern):
    return lambda tensors: {k: v for k, v in tensors.items() if not re.search(pattern, k)}


@pytest.fixture
def published(copy_of, local_hub):
    local_hub.repositories["some/model"] = copy_of(GPT2)
    return local_hub.repositories["some/model"]


@pytest.mark.parametrize("case", [GPT2, LLAMA, GEMMA, "gpt_neox-parallel-v4", "t5-gated-untied-v4"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("^", "_orig_mod."),
        ("^", "module._orig_mod."),
        ("^", "model."),
        ("^", "base_model.model."),
        ("^", "policy.net."),
        (r"((?:layers|h|block)\.\d+\.)", r"\1_fsdp_wrapped_module._checkpoint_wrapped_module."),
    ],
)
def test_keys_under_a_wrapper_give_the_same_model(copy_of, case, old, new):
    folder = copy_of(case)
    clean = logits(folder)
    rewrite(folder, renamed(old, new))
    assert np.array_equal(logits(folder), clean)


def test_gemma_3_loads_in_both_of_its_layouts(copy_of):
    folder = copy_of(GEMMA)
    clean = logits(folder)
    assert "language_model.model.norm.weight" in load_file(folder / WEIGHTS)
    rewrite(folder, renamed(r"^language_model\.model", "model.language_model"))
    rewrite(folder, renamed(r"^language_model\.", ""))
    assert np.array_equal(logits(folder), clean)


def test_an_averaged_copy_beside_the_model_is_left_alone(copy_of):
    folder = copy_of(LLAMA)
    clean = logits(folder)
    rewrite(folder, lambda t: t | {f"ema.{key}": 2 * value for key, value in t.items()})
    assert np.array_equal(logits(folder), clean)


@pytest.mark.parametrize("gone", [r"\.bias$", r"c_\w+\.bias$"])
def test_gpt2_without_biases_is_gpt2_with_zeros_for_them(copy_of, gone):
    folder = copy_of(GPT2)
    rewrite(folder, lambda t: {k: 0 * v if re.search(gone, k) else v for k, v in t.items()})
    zeroed = logits(folder)
    rewrite(folder, without(gone))
    assert np.array_equal(logits(folder), zeroed)


def test_a_leftover_auto_map_is_ignored_for_a_class_of_transformers(copy_of):
    clean = logits(copy_of(LLAMA))
    leftover = {"AutoModelForCausalLM": "modeling_llama.LlamaForCausalLM"}
    assert np.array_equal(logits(copy_of(LLAMA, auto_map=leftover)), clean)


def test_an_original_context_at_the_top_wins_as_in_transformers(copy_of):
    def context(case):
        folder = copy_of(case, original_max_position_embeddings=19)
        return exploded.describe(folder).spec.rotary.original_context

    assert context("llama-llama3-v4") == context("llama-llama3-v5-long") == 19


@pytest.mark.parametrize(
    ("case", "change", "cause"),
    [
        (TIED, lambda t: t | {"score.weight": np.ones((1, 4), "f")}, "classifier or a reward"),
        (LLAMA, renamed("lm_head", "score"), "classifier or a reward"),
        (GPT2, lambda t: t | {"classifier.weight": np.ones((2, 4), "f")}, "classifier"),
        (LLAMA, lambda t: t | {UP: np.zeros(0, "f")}, "up_proj.weight was saved empty.*ZeRO-3"),
        (LLAMA, lambda t: t | {UP: t[UP].ravel()}, "saved flat"),
        (LLAMA, lambda t: t | {UP: t[UP].T.copy()}, "the transpose"),
        (LLAMA, lambda t: {}, "no tensors"),
        (LLAMA, without(UP), "saved in part"),
        (LLAMA, without("model.norm"), "saved in part"),
        (GPT2, without("h.1.ln_1.bias"), "saved in part"),
        (LLAMA, renamed("q_proj", "q_proj.base_layer"), "adapter"),
        (LLAMA, renamed("q_proj.weight", "q_proj.qweight"), "quantised"),
        (LLAMA, lambda t: {w + k: t[k] for k in t for w in ("a.", "b.")}, "'a.model.'.*'b.model.'"),
    ],
)
def test_a_fault_of_the_weights_is_not_blamed_on_the_config(copy_of, case, change, cause):
    folder = copy_of(case)
    rewrite(folder, change)
    with pytest.raises(exploded.Error, match=cause) as refusal:
        exploded.load(folder)
    assert "config.json" not in str(refusal.value)


def test_a_value_head_beside_a_language_models_own_is_left_alone(copy_of):
    folder = copy_of(TIED)
    clean = logits(folder)
    rewrite(folder, lambda t: t | {"v_head.summary.weight": np.ones((1, 4), "f")})
    assert np.array_equal(logits(folder), clean)


@pytest.mark.parametrize("on_hub", [False, True])
def test_an_adapter_with_no_weights_is_not_left_out_silently(published, local_hub, on_hub):
    (published / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    with pytest.raises(exploded.Error, match=r"no adapter_model\.safetensors.*merged into"):
        exploded.load("some/model" if on_hub else published)
    assert WEIGHTS not in local_hub.downloaded()


def negated_shard(folder):
    """Other weights, as the one shard of an index."""
    tensors = {key: -value for key, value in load_file(folder / WEIGHTS).items()}
    save_file(tensors, folder / "other.safetensors")
    index = {"weight_map": dict.fromkeys(tensors, "other.safetensors")}
    (folder / INDEX).write_text(json.dumps(index))


def test_two_whole_sets_of_weights_are_a_conflict_unless_published(published):
    single = logits(published)
    negated_shard(published)
    with pytest.raises(exploded.Error, match="two sets of weights"):
        exploded.load(published)
    assert np.array_equal(logits("some/model"), single)


@pytest.mark.parametrize("on_hub", [False, True])
@pytest.mark.parametrize("named", ["other.safetensors", INDEX])
def test_the_config_can_name_the_weights(published, copy_of, tmp_path, on_hub, named):
    negated_shard(copy_of(GPT2, transformers_weights=named))
    alone = shutil.copytree(published, tmp_path / "alone")
    (alone / WEIGHTS).write_bytes((alone / "other.safetensors").read_bytes())
    assert np.array_equal(logits("some/model" if on_hub else published), logits(alone))


@pytest.mark.parametrize("on_hub", [False, True])
def test_an_index_whose_shards_are_gone_is_ignored(published, on_hub):
    clean = logits(published)
    negated_shard(published)
    (published / "other.safetensors").unlink()
    assert np.array_equal(logits("some/model" if on_hub else published), clean)


def fill_cache(*names):
    for name in ("config.json", WEIGHTS, *names):
        hf_hub_download("some/model", name)


def test_a_cache_that_was_filled_in_part_is_completed(published, local_hub):
    (published / "generation_config.json").write_text('{"eos_token_id": [5, 7]}')
    (published / "chat_template.jinja").write_text("{{ messages[0].content }}")
    fill_cache()
    local_hub.requests.clear()
    assert exploded.load("some/model").tokenizer.ends >= {5, 7}
    assert local_hub.downloaded() == {"generation_config.json", "chat_template.jinja"}
    local_hub.requests.clear()
    exploded.load("some/model")
    assert local_hub.requests == []


def test_offline_a_cache_runs_only_with_the_files_that_most_models_have(published, monkeypatch):
    texts = {"generation_config.json": "{}", "tokenizer_config.json": "{}", "merges.txt": "a b\n"}
    texts["vocab.json"] = '{"a": 0, "b": 1, "ab": 2}'
    for name, text in texts.items():
        (published / name).write_text(text)
    fill_cache("tokenizer_config.json", "vocab.json", "merges.txt")
    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(exploded.Error, match=r"but not its generation_config\.json"):
            exploded.load("some/model")
    fill_cache("generation_config.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert exploded.load("some/model").encode("aba") == (2, 0)


def test_a_whole_download_by_the_hubs_client_needs_no_network(published, local_hub, tmp_path):
    names = [file.name for file in published.iterdir()]
    fill_cache(*names)
    trees = tmp_path / "cache" / "models--some--model" / "trees"
    trees.mkdir()
    (trees / f"{COMMIT}.json").write_text(json.dumps({"files": {name: {} for name in names}}))
    local_hub.requests.clear()
    assert np.array_equal(logits("some/model"), logits(published))
    assert local_hub.requests == []


@pytest.mark.parametrize(
    ("typed", "hub_id"),
    [
        ("distilgpt2", "distilbert/distilgpt2"),
        ("t5-base", "google-t5/t5-base"),
        ("https://huggingface.co/distilgpt2/tree/main", "distilbert/distilgpt2"),
        ("gpt2-small", "openai-community/gpt2"),
        ("GPT2", "openai-community/gpt2"),
        ("Llama-2-7b", "meta-llama/Llama-2-7b-hf"),
        ("SmolLM2-135M", "HuggingFaceTB/SmolLM2-135M"),
    ],
)
def test_a_name_from_another_tool_finds_its_model(typed, hub_id):
    assert resolve(typed).hub_id == hub_id
