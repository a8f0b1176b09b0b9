"""Every intermediate against transformers' own, as `python -m scripts.parity write` stored them."""

import json
import shutil

import numpy as np
import pytest

import exploded
from parity import interventions, reference
from parity.reference import FIXTURES, PROMPT, REAL_MODELS, TOLERANCE

CHECKPOINTS = FIXTURES / "checkpoints"
CASES = sorted(folder.name for folder in CHECKPOINTS.iterdir())


def errors(run, expected):
    return {name: expected.error(name, run[name]) for name in run.names}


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
        assert_matches(model.run(expected.ids), expected)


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
def test_a_real_model_matches_transformers(name):
    expected = reference.load(name)
    run = exploded.load(REAL_MODELS[name]).run(PROMPT)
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
    ],
)
def test_the_fixtures_would_show_a_misread_setting(case, mistake, tmp_path):
    config = shutil.copytree(CHECKPOINTS / case, tmp_path / case) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | mistake))
    expected = reference.load(case)
    run = exploded.load(config.parent, device="cpu").run(expected.ids)
    assert max(errors(run, expected).values()) > TOLERANCE


def test_the_measure_is_the_norm_of_the_difference_over_the_norm():
    expected = np.float32([3, 4, -np.inf])
    assert reference.relative_error(np.float32([3, 5, -np.inf]), expected) == 0.2
    for wrong in ([3, 4, 0], [3, 4, np.nan], [3, np.nan, -np.inf], [3, 4], [[3, 4, -np.inf]]):
        assert reference.relative_error(np.float32(wrong), expected) == np.inf
