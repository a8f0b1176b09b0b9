"""Two models of one shape: where their runs part, and patching from one to the other."""

from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm

import exploded
from exploded import Edit

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
IDS = [3, 1, 4, 1, 5]


def doubled(model, name):
    return model.with_weights({name: 2 * model.weights[name]})


@pytest.mark.parametrize(
    ("case", "block", "write", "kind"),
    [
        ("llama-full-untied", "blocks.1", "mlp_out", "mlp"),
        ("gpt_neox-serial-tied-v5", "blocks.1", "attn_out", "attention"),
        ("mixtral-window-v4", "blocks.1", "attn_out", "attention"),
        ("t5-relu-tied-v4", "decoder.blocks.1", "cross_attn_out", "attention"),
        ("t5-relu-tied-v4", "encoder.blocks.1", "mlp_out", "mlp"),
    ],
)
def test_doubling_one_write_parts_the_runs_there_by_that_write(device, case, block, write, kind):
    base = exploded.load(CHECKPOINTS / case, device)
    own = base.run(IDS, target=IDS[:4] if "t5" in case else None)
    tuned = own.on(doubled(base, f"{block}.{write}.weight"))
    found = tuned.parting(own, 2, "encoder" if "encoder" in block else None)
    stream = own[f"{block}.resid_post", 2]
    assert found.embedding == 0
    assert max(found.stream[0], found.attention[0], found.mlp[0]) < 1e-6
    assert getattr(found, kind)[1] == pytest.approx(
        norm(own[f"{block}.{write}", 2]) / norm(stream), 1e-4
    )
    apart = norm(tuned[f"{block}.resid_post", 2] - stream) / norm(stream)
    assert found.stream[1] == pytest.approx(apart, 1e-4)
    p, q = tuned["probs", 2], own["probs", 2]
    expected = None if "encoder" in block else pytest.approx(p @ np.log(p / q), abs=1e-5)
    assert found.divergence == expected


@pytest.mark.parametrize("case", ["bert-masked-gamma-beta", "bert-no-head", "gemma2-capped-v4"])
def test_what_each_design_adds_to_its_stream_is_found(case):
    base = exploded.load(CHECKPOINTS / case)
    own = base.run(IDS)
    tuned = own.on(doubled(base, "embed.weight"))
    found, stream = tuned.parting(own, 1), norm(own["blocks.1.resid_post", 1])
    for kind, name in [("attention", "blocks.1.attn_out"), ("mlp", "blocks.1.mlp_out")]:
        expected = norm(tuned[name, 1] - own[name, 1]) / stream
        assert getattr(found, kind)[1] == pytest.approx(expected, 1e-4)


def test_patching_the_one_head_that_was_tuned_gives_the_other_model():
    base, name = exploded.load(CHECKPOINTS / "llama-full-untied"), "blocks.0.attn.v.weight"
    values = base.weights[name].copy()
    values[2] *= -1
    own = base.run(IDS)
    tuned = own.on(base.with_weights({name: values}))
    ours, theirs = (run["logits", -1, 7] - run["logits", -1, 9] for run in (own, tuned))
    assert abs(ours - theirs) > 0.01
    swept = exploded.patch_heads(own, tuned, 7, 9)
    assert swept[0] == pytest.approx([ours, ours, theirs, ours], abs=1e-4)
    patched = own.edited(Edit.patch("blocks.0.attn.z", np.s_[:, 2], tuned))
    assert np.allclose(patched["logits"], tuned["logits"], atol=1e-4)
    threads = [each for each in own.paths(7, 9, source=tuned).threads if abs(each.effect) > 1e-4]
    assert {each.head for each in threads if each.block == 0} == {2}


@pytest.mark.parametrize(
    "use",
    [
        lambda own, other: own.on(other.model),
        lambda own, other: own.parting(other),
        lambda own, other: own.paths(source=other),
        lambda own, other: exploded.patch_stream(own, other, 1),
        lambda own, other: own.edited(Edit.patch("blocks.0.resid_pre", (), other)),
    ],
)
def test_another_shape_is_refused_by_what_differs(use):
    cases = "gpt2-relu-untied-unscaled", "gpt2-scaled-by-depth"
    with pytest.raises(exploded.Error, match=r"same shape: .* has 2 blocks, and .* has 3"):
        use(*(exploded.load(CHECKPOINTS / case).run(IDS) for case in cases))


def test_other_tokens_are_refused(load):
    with pytest.raises(exploded.Error, match="different tokens"):
        load("tiny").run("ab").parting(load("tiny").run("ac"))
