"""Who sees whom: in a sweep's branches, in packed prompts, and beside a GPU's padding."""

from dataclasses import replace

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.evaluation.forward import Forward
from exploded.graph.rows import Mask, Rows

PROMPT, OTHER = [5, 9, 2, 7, 3], [5, 9, 4, 7, 3]


@pytest.fixture
def unmasked(small):
    """It has logits, and every token sees every other."""
    return replace(small, spec=replace(small.spec, causal=False))


def gap(run):
    return run["logits", -1, 1] - run["logits", -1, 2]


@pytest.mark.parametrize(
    ("mask", "seen"),
    [
        (None, ["x....", "xxx..", "xxx..", "x..xx", "x..xx"]),
        (Mask(), ["x....", "xx...", "xxx..", "x..x.", "x..xx"]),
        (Mask(2), ["x....", "xx...", ".xx..", "x..x.", "...xx"]),
    ],
)
def test_a_branch_sees_itself_and_its_parent_within_the_mask(mask, seen):
    scores = np.zeros((5, 5))
    rows = Rows.branched(np, [7, 8, 9], 1, [range(1, 3)] * 2)
    rows.hide(np, mask, slice(0, 5), slice(0, 5), scores)
    assert ["".join(".x"[int(cell == 0)] for cell in row) for row in scores] == seen


def test_sweeps_with_no_mask_give_what_each_edit_does_alone(unmasked):
    run, source = unmasked.run(PROMPT), unmasked.run(OTHER)
    blocks, heads = range(unmasked.spec.blocks), range(unmasked.spec.heads)

    def alone(edit, part, indices):
        return [[gap(run.edited(edit(f"blocks.{n}.{part}", i))) for i in indices] for n in blocks]

    def patch(name, index):
        return Edit.patch(name, index, source)

    each_head = [(slice(None), head) for head in heads]
    for swept, expected in [
        (exploded.ablate_heads(run, 1, 2), alone(Edit.zero, "attn.z", each_head)),
        (exploded.patch_heads(run, source, 1, 2), alone(patch, "attn.z", each_head)),
        (exploded.patch_stream(run, source, 1, 2), alone(patch, "resid_pre", range(5))),
        (exploded.patch_heads(run, run, 1, 2), gap(run)),
    ]:
        np.testing.assert_allclose(swept, expected, atol=1e-4)


def test_a_sweep_with_no_mask_takes_no_pass_for_each_edit(unmasked, monkeypatch):
    run = unmasked.run(PROMPT)
    monkeypatch.setattr(Forward, "__call__", None)
    assert np.isfinite(exploded.ablate_heads(run, 1, 2)).all()


def test_a_model_with_no_mask_sees_no_padding_on_a_second_run(unmasked):
    first, second = unmasked.run(PROMPT), unmasked.run(PROMPT)
    np.testing.assert_allclose(second["logits"], first["logits"], atol=1e-5)
