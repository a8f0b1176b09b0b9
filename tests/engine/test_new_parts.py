"""Analyses go by the model's tree, so they hold for parts that they have never heard of."""

import pytest

import exploded
from exploded import Edit
from novel_family import routed


@pytest.fixture(scope="module")
def run():
    with routed() as folder:
        yield exploded.load(folder, "cpu").run([5, 9, 2, 7, 3])


def gap(run):
    return run["logits", -1, 1] - run["logits", -1, 2]


def test_attribution_adds_up_with_a_part_between_the_units_and_their_write(run):
    split = run.attribute(1, 2)
    shares = split.embed + split.pos_embed + split.heads.sum() + split.mlps.sum() + split.biases
    assert shares == pytest.approx(gap(run), abs=1e-4)


def test_a_sweep_runs_through_a_new_op(run):
    alone = run.edited(Edit.zero("blocks.0.attn.z", (slice(None), 1)))
    assert exploded.ablate_heads(run, 1, 2)[0, 1] == pytest.approx(gap(alone), abs=1e-4)
