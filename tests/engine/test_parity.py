"""Every intermediate against transformers' own, as `python -m scripts.parity write` stored them."""

import numpy as np
import pytest

import exploded
from parity import interventions, reference
from parity.reference import FIXTURES, PROMPT, REAL_MODELS, TOLERANCE, TRANSLATION

CHECKPOINTS = FIXTURES / "checkpoints"
CASES = sorted(folder.name for folder in CHECKPOINTS.iterdir())


def errors(run, expected):
    return {name: expected.error(name, run[name]) for name in run.names}


def run_as(model, expected):
    prompt, target = expected.inputs
    return model.run(prompt, target=target)


def assert_matches(run, expected):
    # No intermediate is exempt: a new one needs a counterpart in scripts/parity/record.py.
    assert set(run.names) == set(expected.shapes)
    assert {run[name].dtype for name in run.names} == {np.dtype(np.float32)}
    assert {name: e for name, e in errors(run, expected).items() if not e < TOLERANCE} == {}


@pytest.mark.parametrize("case", CASES)
def test_every_intermediate_matches_transformers(case, device):
    expected = reference.load(case)
    model = exploded.load(CHECKPOINTS / case, device=device)
    for _ in range(2):  # A GPU records the second pass of a length, and replays it.
        assert_matches(run_as(model, expected), expected)


@pytest.mark.parametrize("case", interventions.CHECKPOINTS)
def test_edits_and_sweeps_match_transformer_lens_hooks(case, device):
    model, expected = exploded.load(CHECKPOINTS / case, device), reference.load(f"{case}-hooked")
    run, source = model.run(interventions.IDS), model.run(interventions.SOURCE)
    tokens, logits = (interventions.TOWARD, interventions.AGAINST), []
    for kind, name, index, value in interventions.EDITS:
        last = {"zero": (), "patch": (source,)}.get(kind, (value,))
        edit = getattr(exploded.Edit, kind)(name, index, *last)
        logits.append(model.run(run.ids, edits=[edit], reuse=run)["logits"])
        assert reference.relative_error(logits[-1], run["logits"]) > 10 * TOLERANCE
    results = {
        "edits": np.array(logits),
        "ablate_heads": exploded.ablate_heads(run, *tokens),
        "patch_heads": exploded.patch_heads(run, source, *tokens),
        "patch_stream": exploded.patch_stream(run, source, *tokens),
    }
    for name, values in results.items():
        assert expected.error(name, values) < TOLERANCE, name


@pytest.mark.real_models
@pytest.mark.parametrize("name", REAL_MODELS)
def test_a_real_model_matches_transformers(load, name):
    expected = reference.load(name)
    prompt, target = TRANSLATION if expected.source else (PROMPT, None)
    run = load(REAL_MODELS[name]).run(prompt, target=target)
    assert list(run.ids) == expected.ids
    assert_matches(run, expected)


@pytest.mark.parametrize(
    ("case", "mistake"),
    [
        ("gpt2-tanh-gelu", {"activation_function": "gelu"}),
        ("gpt2-tanh-gelu", {"layer_norm_epsilon": 1e-5}),
        ("gpt2-exact-gelu-bare-keys", {"activation_function": "gelu_new"}),
        ("gpt2-relu-untied-unscaled", {"scale_attn_weights": True}),
        ("gpt2-scaled-by-depth", {"scale_attn_by_inverse_layer_idx": False}),
        ("llama-full-untied", {"rms_norm_eps": 1e-6}),
        ("llama-grouped-wide-heads-tied-v4", {"rope_theta": 10_000.0}),
        ("llama-linear-v4", {"rope_scaling": None}),
        ("llama-llama3-v4", {"rope_scaling": None}),
        ("llama-llama3-v4", {"rope_scaling": {"rope_type": "linear", "factor": 8.0}}),
        ("mistral-window-long", {"sliding_window": 71}),
        ("mistral-window-long", {"sliding_window": None}),
        ("mistral-layer-types", {"layer_types": None}),
        ("qwen2-late-window-v4", {"max_window_layers": 0}),
        ("qwen2-unused-window-tied-v4", {"use_sliding_window": True}),
        ("qwen3-early-window-bias-v5", {"layer_types": None}),
        ("gemma2-capped-v4", {"attn_logit_softcapping": None}),
        ("gemma2-capped-v4", {"final_logit_softcapping": 30.0}),
        ("gemma2-capped-v4", {"query_pre_attn_scalar": 6}),
        ("gemma2-capped-v4", {"hidden_activation": "gelu"}),
        ("gemma2-null-caps-bias-v5", {"attn_logit_softcapping": 50.0}),
        ("gemma2-null-caps-bias-v5", {"final_logit_softcapping": 30.0}),
        ("gemma2-null-caps-bias-v5", {"layer_types": None}),
        ("gemma3-capped-v4", {"rope_local_base_freq": 10_000.0}),
        ("gemma3-capped-v4", {"rope_scaling": None}),
        ("gemma3-capped-v4", {"sliding_window_pattern": 6}),
        ("gpt_neox-parallel-v4", {"use_parallel_residual": False}),
        ("gpt_neox-parallel-v4", {"rotary_pct": 0.25}),
        ("gpt_neox-parallel-v4", {"rotary_emb_base": 10_000}),
        ("llama-yarn-v4", {"rope_scaling": None}),
        ("phi3-longrope-within-v4", {"original_max_position_embeddings": 6}),
        ("phi3-longrope-within-v4", {"sliding_window": None}),
        ("phi3-longrope-beyond-v5", {"original_max_position_embeddings": 8}),
        ("phi3-longrope-beyond-v5", {"max_position_embeddings": 8}),
        ("granite-bias", {"embedding_multiplier": 1.0}),
        ("granite-bias", {"attention_multiplier": 0.5}),
        ("granite-bias", {"residual_multiplier": 1.0}),
        ("granite-bias", {"logits_scaling": 1.0}),
        ("smollm3-window", {"no_rope_layers": [1, 1]}),
        ("smollm3-window", {"sliding_window": 4}),
        ("mixtral-window-v4", {"sliding_window": None}),
        ("qwen3_moe-renormalised", {"norm_topk_prob": False}),
        ("olmoe", {"norm_topk_prob": True}),
        ("bert-masked-gamma-beta", {"layer_norm_eps": 1e-12}),
        ("bert-masked-untied-long", {"hidden_act": "gelu"}),
        ("xlm-roberta-many-labels", {"pad_token_id": 1}),
        ("xlm-roberta-many-labels", {"problem_type": None}),
        ("t5-relu-tied-v4", {"scale_decoder_outputs": False}),
        ("t5-relu-tied-v4", {"relative_attention_max_distance": 128}),
        ("t5-gated-untied-v4", {"tie_word_embeddings": True}),
        ("t5-gated-untied-v4", {"dense_act_fn": "gelu"}),
        ("t5-gated-unscaled-v5-long", {"scale_decoder_outputs": True}),
    ],
)
def test_the_fixtures_would_show_a_misread_setting(case, mistake, copy_of):
    expected = reference.load(case)
    run = run_as(exploded.load(copy_of(case, **mistake), device="cpu"), expected)
    shared = set(run.names) & set(expected.shapes)
    assert max(expected.error(name, run[name]) for name in shared) > TOLERANCE


def test_the_measure_is_the_norm_of_the_difference_over_the_norm():
    expected = np.float32([3, 4, -np.inf])
    assert reference.relative_error(np.float32([3, 5, -np.inf]), expected) == 0.2
    for wrong in ([3, 4, 0], [3, 4, np.nan], [3, np.nan, -np.inf], [3, 4], [[3, 4, -np.inf]]):
        assert reference.relative_error(np.float32(wrong), expected) == np.inf
    assert reference.relative_error(np.float32([0, 0]), np.float32([0, 0])) == 0
    assert reference.relative_error(np.float32([0, 1e-9]), np.float32([0, 0])) == np.inf
