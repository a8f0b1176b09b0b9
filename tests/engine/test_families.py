"""How each family reads its config. The arithmetic that follows is in test_parity.py."""

import json

import pytest
from safetensors.numpy import load_file, save_file

import exploded
from exploded.families import FAMILIES, Config, family_of
from parity.reference import FIXTURES

# transformers' own, with every key written out.
DEFAULTS = {
    config["model_type"]: config
    for config in map(json.loads, (FIXTURES / "defaults.jsonl").read_text().splitlines())
}
SLIDING = {"num_hidden_layers": 1, "layer_types": ["sliding_attention"]}


def spec(kind, **values):
    config = Config({"model_type": kind, **values})
    return family_of(config).spec(config)


@pytest.mark.parametrize("kind", [kind for kind, family in FAMILIES.items() if family.tensors])
def test_a_missing_key_takes_transformers_default(kind):
    assert spec(kind) == spec(kind, **DEFAULTS[kind])


def test_a_null_switches_off_what_a_missing_key_leaves_on():
    assert spec("mistral").windows == (4096,) * 32
    assert spec("mistral", sliding_window=None).windows == ()
    assert spec("qwen2", use_sliding_window=True).windows == (None,) * 28 + (4096,) * 4
    assert spec("qwen2", use_sliding_window=True, sliding_window=None).windows == ()
    assert spec("qwen2", num_attention_heads=64, num_key_value_heads=None).kv_heads == 64
    assert (spec("gemma2").score_cap, spec("gemma2").logit_cap) == (50, 30)
    assert spec("gemma2", attn_logit_softcapping=None).score_cap is None


@pytest.mark.parametrize(
    ("kind", "ignored"),
    [
        ("mistral", {"attention_bias": True, "mlp_bias": True}),
        ("qwen2", {"attention_bias": False, "mlp_bias": True, "sliding_window": 8}),
        ("gemma2", {"hidden_act": "relu", "mlp_bias": True}),
        ("gemma3_text", {"attn_logit_softcapping": 50.0}),
        ("t5", {"n_positions": 512}),
    ],
)
def test_a_key_that_transformers_ignores_changes_nothing(kind, ignored):
    assert spec(kind, **ignored) == spec(kind)


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        ("mistral", {"per_layer_config": {"0": {"sliding_window": 8}}}, "per_layer_config"),
        ("mistral", {"sliding_window": 0}, "sliding_window is 0"),
        ("mistral", {"layer_types": ["full_attention"]}, "layer_types .* 32 blocks"),
        ("mistral", {"num_hidden_layers": 1, "layer_types": ["chunked_attention"]}, "chunked"),
        ("qwen2", {"rope_scaling": {"type": "dynamic", "factor": 4.0}}, "rope_type 'dynamic'"),
        ("qwen2", SLIDING, "use_sliding_window"),
        ("qwen2", {"max_window_layers": -1}, "max_window_layers is -1"),
        ("qwen3", {"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ("qwen3", {"rope_parameters": {"full_attention": {}}}, "for each layer type"),
        ("gemma2", {"sliding_window": None}, "sliding_window is None"),
        ("gemma2", {"final_logit_softcapping": "30"}, "final_logit_softcapping"),
        ("gemma3_text", {"use_bidirectional_attention": True}, "use_bidirectional_attention"),
        ("gemma3_text", {"rope_parameters": {"rope_theta": 5.0}}, "rope_parameters"),
        ("gemma3", {"text_config": {"rope_scaling": {"rope_type": "dynamic"}}}, "'dynamic'"),
        ("gpt_neox", {"rotary_pct": 0.1}, "rotary_pct .* 9 of a head's 96"),
        ("gpt_neox", {"rotary_pct": 2}, "rotary_pct"),
        ("gpt_neox", {"head_dim": 64}, "head_dim"),
        ("t5", {"feed_forward_proj": "gated-mish"}, "feed_forward_proj"),
        ("t5", {"is_encoder_decoder": False}, "is_encoder_decoder"),
        ("t5", {"relative_attention_num_buckets": 2}, "num_buckets is 2"),
        ("t5", {"relative_attention_max_distance": 16}, "max_distance is 16"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused_by_name(kind, values, cause):
    with pytest.raises(exploded.Error, match=cause):
        spec(kind, **values)


def test_a_t5_with_more_blocks_than_its_config_is_refused(copy_of):
    with pytest.raises(exploded.Error, match=r"decoder\.block\.1\..* no place"):
        exploded.load(copy_of("t5-relu-tied-v4", num_decoder_layers=1))


def test_copies_of_a_tensor_that_differ_are_refused(copy_of):
    file = copy_of("t5-relu-tied-v4") / "model.safetensors"
    tensors = load_file(file)
    tensors["decoder.embed_tokens.weight"] = -tensors["shared.weight"]
    save_file(tensors, file)
    with pytest.raises(exploded.Error, match=r"decoder\.embed_tokens\.weight.* differ, though"):
        exploded.load(file.parent)


def test_the_2017_design_has_no_checkpoints(copy_of):
    with pytest.raises(exploded.Error, match="described, but not run"):
        exploded.load(copy_of("t5-relu-tied-v4", model_type="transformer2017"))


def test_a_text_that_outgrows_longropes_context_reuses_nothing_of_the_shorter_one(copy_of):
    model, ids = exploded.load(copy_of("phi3-longrope-beyond-v5")), [3, 1, 4, 1, 5, 9, 2, 6]
    short, long = model.run(ids[:7]), model.run(ids)
    assert abs(short["logits"] - long["logits", :7]).max() > 0.01
    assert model.run(ids, reuse=short)["logits"] == pytest.approx(long["logits"], abs=1e-5)
    assert model.run(ids[:7], reuse=long)["logits"] == pytest.approx(short["logits"], abs=1e-5)


@pytest.mark.parametrize(
    ("case", "name"), [("smollm3-window", "attn.rot_q"), ("qwen3_moe-dense-blocks", "mlp.post")]
)
def test_a_part_that_differs_between_blocks_is_not_stacked(copy_of, case, name):
    with pytest.raises(exploded.Error, match="blocks differ"):
        exploded.load(copy_of(case)).run([1, 2])[f"blocks.*.{name}"]
