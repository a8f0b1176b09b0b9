"""What a pass says that it reused, against the rows that it was seen to compute."""

import pickle

import numpy as np
import pytest

import exploded
from exploded import Edit
from exploded.analysis.kv_cache import cache_use, last_step
from exploded.devices import choose_device
from exploded.evaluation.reader import Reader
from random_runs import CASES, CHECKPOINTS, model_of, random_edit, random_run

CPU = choose_device("cpu")


@pytest.mark.parametrize("case", [case for case in CASES if "no mask" not in case])
def test_the_rows_told_as_computed_are_those_that_were(case, monkeypatch):
    dice, seen, compute = np.random.default_rng(0), {}, Reader.compute

    def watched(read, part, at, out):
        seen.setdefault(part.name, set()).update(range(read.sizes["token"])[at["token"]])
        compute(read, part, at, out)

    monkeypatch.setattr(Reader, "compute", watched)
    run = random_run(model_of(case, CPU), dice, 6, 4)
    for edits in [[], *([random_edit(run, dice)] for _ in range(8))]:
        seen.clear()
        for part in cache_use(run.again(edits, then=1)).parts:
            assert seen.get(part.name, set()) == set(range(part.reused, 4 if part.across else 7))


def test_a_written_token_costs_what_the_counts_say(small):
    counts, first = small.counts, small.run([1, 2, 3, 4])
    assert (cache_use(first).reused, cache_use(first).saved) == (0, 0)
    for use in cache_use(first.again(then=5)), last_step(small.run([1, 2, 3, 4, 5])):
        assert (use.reused, use.computed, use.edited) == (4, 1, False)
        assert use.flops == counts.flops_per_token + 5 * counts.flops_per_context_token
        logits = 2 * small.weights["embed.weight"].size
        each = 5 * counts.flops_per_token - 4 * logits
        assert use.flops_without == each + 15 * counts.flops_per_context_token
        assert use.held_bytes == 5 * counts.kv_cache_bytes_per_token
        values = first["blocks.0.attn.z", 0].nbytes  # One for each query head.
        assert use.ungrouped_bytes == 5 * 2 * small.spec.blocks * values


def test_a_window_bounds_the_rows_needed_and_the_arithmetic():
    model = model_of("gemma3-capped-v4", CPU)
    short, long = (last_step(model.run([1] * length)) for length in (11, 12))
    assert long.needed_bytes == model.count(context_length=12).kv_cache_bytes < long.held_bytes
    # One block of the two has a window.
    assert long.flops - short.flops == model.counts.flops_per_context_token // 2


def test_an_edit_to_the_source_computes_cross_attention_again(load):
    model = load("textbook")
    run = model.run("2 0 3", target="1")
    written = cache_use(run.again(then=4))
    assert {(p.reused, p.computed) for p in written.parts if p.across} == {(3, 0)}
    across = model.spec.blocks * 2 * 2 * 3 * 4  # Two products, on 3 source tokens of width 4.
    counts = model.counts
    assert written.flops == counts.flops_per_token + 3 * counts.flops_per_context_token + across
    edited = cache_use(run.edited(Edit.zero("encoder.embed", 2)))
    assert edited.edited and {p.reused for p in edited.parts if p.across} == {0}


def test_longer_angles_leave_nothing_to_reuse(load):
    model = load(CHECKPOINTS / "phi3-longrope-beyond-v5")
    run = model.run([1] * model.spec.rotary.original_context).again(then=1)
    assert cache_use(run).reused == last_step(run).reused == 0


def test_an_encoder_and_an_unpickled_run_are_refused(load):
    with pytest.raises(exploded.Error, match="has no KV cache"):
        cache_use(load(CHECKPOINTS / "bert-no-head").run([1, 2]))
    with pytest.raises(exploded.Error, match="last_step"):
        cache_use(pickle.loads(pickle.dumps(load("tiny").run("ab"))))
