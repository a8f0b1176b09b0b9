"""Finding a kernel's mistake. The kernel is the block written out plainly, with its faults."""

from math import erf

import numpy as np
import pytest

import exploded
from exploded.packed import difference
from exploded.packed.layout import LAYOUT, seeded_buffer, seeded_input

BUFFER, X = seeded_buffer(1), seeded_input(1, 5)
BLOCK = exploded.packed_block(BUFFER, device="cpu")


def kernel(*faults, x=X):
    tensors = np.split(BUFFER, [stretch.offset for stretch in LAYOUT[1:]])
    g1, b1, w_qkv, b_qkv, w_out, b_out, g2, b2, up, b_up, down, b_down = tensors

    def norm(x, gain, bias):
        x = x if "rms" in faults else x - x.mean(1, keepdims=True)
        variance = (x * x).sum(1, keepdims=True) / (767 if "unbiased" in faults else 768)
        return x / np.sqrt(variance + (1e-3 if "eps" in faults else 1e-5)) * gain + bias

    def matrix(w, rows):
        return w.reshape(-1, rows).T if "transposed" in faults else w.reshape(rows, -1)

    ln1 = norm(x, g1, b1)
    qkv = ln1 @ matrix(w_qkv, 768) + b_qkv
    q, k, v = qkv.reshape(-1, 3, 12, 64).transpose(1, 2, 0, 3)
    if "interleaved" in faults:
        q, k, v = qkv.reshape(-1, 12, 3, 64).transpose(2, 1, 0, 3)
    scores = q @ k.swapaxes(1, 2) / (1 if "unscaled" in faults else 8)
    if "mask" in faults:
        scores = np.where(np.tri(len(x)), scores, -np.inf)
    pattern = np.exp(scores - scores.max(2, keepdims=True))
    z = (pattern / pattern.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(-1, 768)
    mid = x + z @ matrix(w_out, 768) + b_out
    h = norm(mid, g2, b2) @ matrix(up, 768) + b_up * ("bias" not in faults)
    post = h / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (h + 0.044715 * h**3)))
    if "erf" in faults:
        post = h / 2 * (1 + np.vectorize(erf)(h / 2**0.5))
    output = (x if "residual" in faults else mid) + post @ matrix(down, 3072) + b_down
    return {"ln1": ln1, "qkv": qkv, "scores": scores, "z": z, "mlp_post": post, "output": output}


def test_a_right_kernel_passes_with_no_remark():
    comparison = BLOCK.compare(X, kernel())
    assert comparison and len(comparison.steps) == 8
    assert (comparison.first, comparison.cause, comparison.hidden) == (None, None, ())


@pytest.mark.parametrize(
    ("fault", "step", "cause"),
    [
        ("mask", "attn.scores", "a causal mask"),
        ("unscaled", "attn.scores", "unscaled scores"),
        ("bias", "mlp.post", "no bias on mlp.pre"),
        ("rms", "ln1.out", "do not subtract the mean"),
        ("interleaved", "attn.scores", "side by side"),
        ("residual", "resid_post", "the MLP added to x"),
    ],
)
def test_the_first_wrong_step_and_its_cause_are_named(fault, step, cause):
    steps = kernel(fault)
    if fault == "interleaved":
        del steps["qkv"]  # The product is right. What it is split into is not.
    comparison = BLOCK.compare(X, steps)
    assert not comparison and comparison.first.step == step
    assert cause in comparison.cause.title and comparison.cause.difference.agrees


@pytest.mark.parametrize(
    ("fault", "cause"), [("mask", "a causal mask"), ("transposed", "every matrix read as")]
)
def test_the_output_alone_gives_the_cause(fault, cause):
    assert f"Likely cause: {cause}" in str(BLOCK.compare(X, {"output": kernel(fault)["output"]}))


def test_later_steps_choose_between_causes_that_look_alike():
    steps = kernel()
    steps["qkv"][:, :768] -= BUFFER[1_771_008:][:768]
    assert BLOCK.compare(X, {"qkv": steps["qkv"]}).cause.title == "no bias on attn.q"


@pytest.mark.parametrize(
    ("given", "wanted"),
    [([], "steps from ln1.scale to mlp_out, such as resid_mid."), (["mlp.post"], "mlp_out.")],
)
def test_an_unknown_mistake_asks_for_the_steps_that_would_place_it(given, wanted):
    run = BLOCK.run(X)
    steps = {step: run[f"blocks.0.{step}"] for step in given}
    report = str(BLOCK.compare(X, {**steps, "output": run["blocks.0.resid_post"] + 1}))
    assert f"also give {wanted}" in report


def test_a_second_mistake_is_not_passed_off_as_explained():
    cause = BLOCK.compare(X, kernel("mask", "bias")).cause
    assert (cause.title, cause.still_differs) == ("a causal mask", "mlp.post")


@pytest.mark.parametrize(
    ("fault", "step", "cause"),
    [("erf", "mlp_post", "exact GELU"), ("eps", "ln1", "eps 1e-3"), ("unbiased", "ln1", "by 767")],
)
def test_a_mistake_within_the_tolerance_is_noted(fault, step, cause):
    comparison = BLOCK.compare(X, {step: kernel(fault)[step]})
    assert comparison
    assert [cause in fit.title for fit in comparison.hidden] == [True]


def test_the_worst_cell_and_the_wrong_range_are_found_across_bands(monkeypatch):
    monkeypatch.setattr(difference, "BAND_CELLS", 1)
    x = seeded_input(1, 37)
    right = kernel(x=x)["ln1"]
    wrong = right.copy()
    wrong[32:, 700:] += 0.1
    wrong[34, 750] += 5
    comparison = BLOCK.compare(x, {"blocks.0.ln1.hook_out": wrong.ravel()})
    first = comparison.first
    assert (first.worst, first.wrong, first.spans) == ((34, 750), 5 * 68, ((32, 36), (700, 767)))
    assert (first.error, first.reference) == pytest.approx((5.1, right[34, 750]), abs=1e-4)
    assert comparison.cause is None


@pytest.mark.parametrize(("off", "agrees"), [(0.9e-3, True), (1.1e-3, False), (np.nan, False)])
def test_the_tolerance_is_absolute_plus_relative_and_nan_is_outside_it(off, agrees):
    x = X.copy()
    x[2, 3] += off * (1 + abs(x[2, 3]))
    comparison = BLOCK.compare(X, {"resid_pre": x})
    assert bool(comparison) == agrees
    assert agrees or (comparison.first.worst, comparison.first.wrong) == ((2, 3), 1)


@pytest.mark.parametrize("filling", [-np.inf, -1e9, 0])
def test_a_masked_score_may_hold_anything(filling):
    scores = np.where(np.tri(5), kernel()["scores"], filling)
    comparison = exploded.packed_block(BUFFER, causal=True).compare(X, {"scores": scores})
    assert comparison and comparison.steps[0].cells == 12 * 15


def test_heads_first_is_read_from_a_shape_and_recognised_without_one():
    z = kernel()["z"].reshape(5, 12, 64).swapaxes(0, 1)
    assert BLOCK.compare(X, {"z": z})
    assert BLOCK.compare(X, {"z": z.ravel()}).order == ("head", "token", "head_channel")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ({}, "nothing to compare"),
        ({"attn.patern": X}, "Did you mean 'attn.pattern'"),
        ({"q": X[:4]}, "3,072 values, and 5 tokens give 3,840.*fit 4 tokens"),
        ({"output": X, "resid_post": X + 0}, "twice"),
        ({"q": "q.bin"}, "array of numbers"),
    ],
)
def test_steps_that_cannot_be_compared_are_refused(steps, cause):
    with pytest.raises(exploded.Error, match=cause):
        BLOCK.compare(X, steps)
