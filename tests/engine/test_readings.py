"""The steps to an attention weight and to a token's chance, and the arrays made from a part."""

from pathlib import Path

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.analysis import readings
from exploded.analysis.prediction import Sampling, chance

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
IDS = [3, 1, 4, 1, 5, 9]
SCORES, PATTERN = "blocks.1.attn.scores", "blocks.1.attn.pattern"


def near(values):
    return pytest.approx(values, rel=1e-4, abs=1e-5)


def columns(run, name, head, token):
    names = [step.name for step in readings.step_list(run, name)]
    return dict(zip(names, readings.steps(run, name)[head, token], strict=True))


def test_the_steps_pass_through_each_edit(small):
    edits = [Edit.add(SCORES, (1, 3, 0), 2), Edit.zero(PATTERN, (1, 3, 2))]
    run = small.run(IDS, edits=edits)
    queries, keys = (run[name] for name in small.graph.reads(run.part(SCORES)))
    product = keys[:, small.spec.kv_heads // small.spec.heads] @ queries[3, 1]
    scaled = product / small.spec.head_width**0.5
    masked = np.where(np.arange(6) > 3, -np.inf, scaled)
    scores = masked + 2 * (np.arange(6) == 0)
    powers = np.exp(scores - scores.max())
    expected = {"product": product, "scale": scaled, "mask": masked, "score_edits": scores}
    expected |= {"exp": powers, "softmax": powers / powers.sum()}
    expected["weight_edits"] = expected["softmax"] * (np.arange(6) != 2)
    found = columns(run, PATTERN, 1, 3)
    assert list(found) == list(expected)
    assert np.array([*found.values()]) == near(np.array([*expected.values()]))


def test_a_cap_and_a_bias_are_steps_only_where_the_model_has_them():
    run = exploded.load(CHECKPOINTS / "gemma2-capped-v4").run(IDS)
    found, cap = columns(run, PATTERN, 0, 5), run.model.spec.score_cap
    assert list(found) == ["product", "scale", "cap", "mask", "exp", "softmax"]
    assert found["cap"] == near(cap * np.tanh(found["scale"] / cap))

    run = exploded.load(CHECKPOINTS / "t5-relu-tied-v4").run(IDS, target=[0, 2])
    found = columns(run, "encoder.blocks.0.attn.pattern", 1, 4)
    assert list(found) == ["product", "bias", "exp", "softmax"]
    assert found["bias"] == near(found["product"] + run["encoder.pos_bias", 1, 4])
    cross = "decoder.blocks.0.cross_attn.pattern"
    assert columns(run, cross, 1, 1)["softmax"] == near(run[cross, 1, 1])


@pytest.mark.parametrize("reading", readings.READINGS.values())
def test_a_slice_of_a_reading_is_that_slice_of_the_whole(small, reading):
    array = reading(small.run(IDS, edits=[Edit.zero(PATTERN, (1, [2, 4], 1))]), PATTERN)
    whole, backwards = array[()], (slice(None, None, -2),) * len(array.axes)
    assert array[1, 2:] == near(whole[1, 2:])
    assert array[backwards] == near(whole[backwards])
    assert array.read(backwards) == near(whole[backwards])


def test_the_mean_what_is_carried_and_the_edited_cells(small):
    run = small.run(IDS, edits=[Edit.scale(PATTERN, (1, [2, 4], 1), 3)])
    marks = np.zeros(run.shape(PATTERN))
    marks[1, [2, 4], 1] = 1
    assert readings.edited(run, PATTERN)[()] == near(marks)
    assert not readings.edited(run, SCORES)[()].any()
    assert readings.mean(run, PATTERN)[()] == near(run[PATTERN].mean(axis=0))
    # The first token looks only at itself, so that thread carries all that the head writes.
    written = np.linalg.norm(run["blocks.1.attn.result", 0], axis=-1)
    assert readings.carried(run, PATTERN)[:, 0, 0] == near(written)
    with pytest.raises(exploded.Error, match="embed is no attention pattern"):
        readings.steps(run, "embed")


def test_a_chance_follows_from_the_probability_a_stage_at_a_time(small):
    own = np.zeros(small.spec.vocabulary)
    own[:4] = 0.2, 0.15, 0.1, 0.05
    run = small.run(IDS, edits=[Edit.set("probs", -1, own)])
    stages = chance(run, 1, -1, Sampling(0.5, 3, 0.8))
    assert [stage.name for stage in stages] == ["model", "temperature", "top_k", "top_p"]
    # Squared, the four stand as 16, 9, 4 and 1.
    assert [stage.probability for stage in stages] == near([0.3, 9 / 30, 9 / 29, 9 / 25])
    assert [stage.weight / stage.total for stage in stages] == near([0.3, 9 / 30, 9 / 29, 9 / 25])
    assert [stage.kept for stage in stages] == [4, 4, 3, 2]
    assert [stage.probability for stage in chance(run, 1, -1, Sampling(0))] == near([0.3, 0])
