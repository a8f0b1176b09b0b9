"""The hand-wired model does what it says."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import exploded
from exploded.loading.presets import PRESETS


def test_it_solves_its_opening_prompt(device):
    best = exploded.load("tiny", device).run(PRESETS["tiny"].prompt).top(1)[0]
    assert best.text == "4"
    assert best.probability > 0.95


@settings(max_examples=30)
@given(st.lists(st.integers(0, 255), min_size=2, max_size=128, unique=True))
def test_its_heads_do_their_jobs_on_any_repeated_pattern(load, once):
    n = len(once)
    run, at = load("tiny").run(once * 2), np.arange(2 * n)
    previous, first, own, average = run["blocks.0.attn.pattern"]
    assert previous[at, np.maximum(at - 1, 0)].min() > 0.99
    assert first[:, 0].min() > 0.99
    assert own[at, at].min() > 0.99
    assert np.allclose(average[-1], 1 / (2 * n))
    induction = run["blocks.1.attn.pattern", 0]
    assert induction[at[:n], 0].min() > 0.9
    assert induction[at[n:], at[n:] - n + 1].min() > 0.9
    assert list(run["logits", n:].argmax(-1)) == [*once[1:], once[0]]


def test_it_has_no_guess_for_a_byte_that_is_new(load):
    assert load("tiny").run("The cat").top(1)[0].probability < 0.01
