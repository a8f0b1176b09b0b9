"""The packed block, against the same block written out plainly from the buffer's offsets."""

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.packed.layout import LAYOUT, seeded_buffer, seeded_input

OFFSETS = [0, 768, 1536, 1_771_008, 1_773_312, 2_363_136, 2_363_904, 2_364_672, 2_365_440]
OFFSETS += [4_724_736, 4_727_808, 7_087_104]
BUFFER, X = seeded_buffer(1), seeded_input(1, 5)


def plainly(x, causal):
    g1, b1, qkv, b_qkv, out, b_out, g2, b2, up, b_up, down, b_down = np.split(BUFFER, OFFSETS[1:])

    def norm(x, gain, bias):
        return (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + 1e-5) * gain + bias

    x = x.astype(np.float64)
    mixed = norm(x, g1, b1) @ qkv.reshape(768, -1) + b_qkv
    q, k, v = mixed.reshape(-1, 3, 12, 64).transpose(1, 2, 0, 3)
    weights = np.exp(q @ k.swapaxes(1, 2) / 8) * (np.tri(len(x)) if causal else 1)
    z = (weights / weights.sum(2)[..., None] @ v).swapaxes(0, 1).reshape(-1, 768)
    x = x + z @ out.reshape(768, -1) + b_out
    h = norm(x, g2, b2) @ up.reshape(768, -1) + b_up
    h = h / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (h + 0.044715 * h**3)))
    return x + h @ down.reshape(-1, 768) + b_down


@pytest.mark.parametrize("causal", [False, True])
def test_the_output_is_that_of_the_plain_block(device, causal):
    run = exploded.packed_block(BUFFER, causal, device).run(X)
    assert all(name.startswith("blocks.0.") for name in run.names)
    np.testing.assert_allclose(run["blocks.0.resid_post"], plainly(X, causal), atol=1e-4)
    assert np.array_equal(run["blocks.0.resid_pre"], X)


def test_threads_and_bands_see_every_token_without_a_mask():
    x = seeded_input(2, 300)
    run = exploded.packed_block(BUFFER, device="cpu").run(x.ravel())
    np.testing.assert_allclose(run["blocks.0.resid_post"], plainly(x, False), atol=1e-4)


def test_the_layout_has_the_exercises_offsets():
    assert [stretch.offset for stretch in LAYOUT] == OFFSETS
    assert exploded.describe("packed-block").parameters == len(BUFFER) == 7_087_872


def test_without_a_mask_a_change_to_the_last_token_reaches_the_first(load):
    edited = exploded.packed_block(BUFFER).run(X).again([Edit.zero("blocks.0.resid_pre", -1)])
    expected = plainly(np.vstack([X[:-1], 0 * X[-1:]]), False)
    np.testing.assert_allclose(edited["blocks.0.resid_post"], expected, atol=1e-4)
    model, name = load("packed-block"), "blocks.0.resid_post"
    assert np.array_equal(model.run("3", reuse=model.run("2"))[name], model.run("3")[name])


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: exploded.packed_block(BUFFER[:-768]), "7,087,104 floats.*7,087,872"),
        (lambda: exploded.packed_block("weights.bin"), "array of numbers"),
        (lambda: exploded.packed_block(BUFFER).run(X.T), r"\(768, 5\)"),
        (lambda: exploded.packed_block(BUFFER).run(np.stack([X, X])), "one sequence"),
        (lambda: exploded.packed_block(BUFFER).run(X).top(), "predicts no token"),
    ],
)
def test_a_mistake_is_explained(mistake, cause):
    with pytest.raises(exploded.Error, match=cause):
        mistake()
