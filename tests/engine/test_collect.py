"""Many prompts in shared passes give what each gives alone."""

import tracemalloc

import numpy as np
import pytest

import exploded
from exploded.analysis.gradient import Weighted
from exploded.evaluation.backward import Backward
from exploded.evaluation.batch import Batch
from exploded.evaluation.forward import Forward
from exploded.models import batches
from random_runs import CASES, CHECKPOINTS, model_of

MORE = ["bert-masked-untied-long", "roberta-masked", "bert-text-label", "bert-no-head"]
MORE += [next(CHECKPOINTS.glob(f"{kind}*")).name for kind in ("mixtral", "qwen3_moe", "olmo2")]
MORE += [each.name for each in CHECKPOINTS.glob("*longrope*")]


def prompts_of(model, lengths, seed=0):
    dice = np.random.default_rng(seed)

    def ids(count):
        return dice.integers(0, model.spec.vocabulary, min(count, model.spec.context)).tolist()

    if model.spec.encoder_blocks:
        return [model.sequences(ids(3 + n % 2), ids(length)) for n, length in enumerate(lengths)]
    return [model.sequences(ids(length)) for length in lengths]


def alone(model, given):
    return list(model.stream(given))[-1]


def assert_holds(padded, values):
    own = tuple(map(slice, values.shape))
    np.testing.assert_allclose(padded[own], values, rtol=2e-3, atol=2e-4)
    assert np.isnan(padded).sum() == padded.size - values.size


@pytest.mark.parametrize("case", CASES + MORE)
def test_every_intermediate_is_that_of_the_prompt_alone(case, device, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 32)
    model = model_of(case, device)
    prompts = prompts_of(model, [5, 1, 5, 40, 5, 3, 5, 12])
    names = [*model.graph.parts, *(["logprobs"] if "probs" in model.graph.parts else [])]
    whole, last = model.collect(prompts, names, "all"), model.collect(prompts, names, -1)
    for n in 0, 1, 3, 6:
        run = alone(model, prompts[n])
        for name in names:
            assert_holds(whole[name][n], run[name])
            assert_holds(last[name][n], run[name].take(-1, model.graph.axes[name].index("token")))


def test_prompts_that_are_shared_among_threads_and_bands(monkeypatch):
    model = model_of("gpt2-float16-long", "cpu")
    monkeypatch.setattr(type(model.device), "band", lambda self, cells: 32)
    prompts = prompts_of(model, [7] * 60 + [90, 90, 33] + [11] * 30)
    found = model.collect(prompts, ["logits", "blocks.*.attn.z"], [n % 7 for n in range(93)])
    for n in range(0, 93, 4):
        run = alone(model, prompts[n])
        assert_holds(found["logits"][n], run["logits", n % 7])
        assert_holds(found["blocks.*.attn.z"][n], run["blocks.*.attn.z", :, n % 7])


@pytest.mark.parametrize("case", ["llama-grouped-wide-heads-tied-v4", "t5-gated-untied-v4"])
def test_a_batchs_gradient_is_the_sum_of_its_prompts(case, device):
    model = model_of(case, device)
    prompts = prompts_of(model, [4, 6, 4, 6, 6, 2])
    prompts.sort(key=lambda given: given.lengths)
    source = Batch(model.encoder, [p.source for p in prompts]) if prompts[0].source else None
    batch = Batch(model.forward, [p.ids for p in prompts], source=source)
    list(batch.computed(["logits"]))
    weights = np.zeros(batch.rows.starts[-1])
    weights[[span[-1] for span in batch.rows.spans]] = 1
    backward = Backward(batch.read, Weighted.of(batch.read, weights, np.full(len(weights), 3), 5))
    each = [alone(model, given).grad(3, 5) for given in prompts]
    for name, axes in model.graph.weights.items():
        box = {axis: slice(0, model.graph.sizes[axis], 1) for axis in axes}
        found = model.device.to_host(backward.of_weight(name, box))
        np.testing.assert_allclose(found, sum(g[name] for g in each), rtol=2e-3, atol=2e-4)


def test_by_default_it_reads_where_the_answer_is(device):
    model = model_of("bert-text-label", device)
    found = model.collect([[5, 6, 7], [8, 9]], "logits")["logits"]
    assert_holds(found[1], model.run([8, 9])["logits", 0])


def test_it_stops_at_the_last_part_that_it_needs(load, monkeypatch):
    computed, step = [], Forward.step
    monkeypatch.setattr(
        Forward, "step", lambda self, read, parts: (computed.extend(parts), step(self, read, parts))
    )
    load("tiny").collect(["abc", "de"], ["blocks.0.attn.pattern"])
    assert {part.block for part in computed} <= {0, None}
    assert not [part for part in computed if part.sublayer and part.sublayer.role == "mlp"]


def test_its_memory_does_not_grow_with_the_prompts(load):
    model, peaks, told = load("tiny"), [], []
    for count in 200, 800:
        prompts = prompts_of(model, [24] * count)
        tracemalloc.start()
        found = model.collect(prompts, "blocks.1.resid_post", progress=lambda *a: told.append(a))
        peaks.append(tracemalloc.get_traced_memory()[1] - found["blocks.1.resid_post"].nbytes)
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
    assert told[-1] == (800 * 24, 800 * 24)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("abc", "logits"), "as a list"),
        (([], "logits"), "no prompts"),
        ((["abc", ""], "logits"), r"prompts\[1\]: The prompt is empty"),
        ((["abc"], []), "Name an intermediate"),
        ((["abc"], "blocks.0.atn.z"), "Did you mean"),
        ((["abc", "d"], "logits", 2), r"outside prompts\[1\]"),
        ((["abc", "d"], "logits", [0]), "1 positions for 2 prompts"),
        ((["abc"], "logits", "last"), "'all'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(load, arguments, cause):
    with pytest.raises(exploded.Error, match=cause):
        load("tiny").collect(*arguments)


def test_more_than_fits_is_refused_before_anything_runs(load, monkeypatch):
    monkeypatch.setattr("exploded.analysis.collection.host_memory", lambda: 1000)
    with pytest.raises(exploded.Error, match="fewer names"):
        load("tiny").collect(["abc"] * 9, "logits")


@pytest.mark.parametrize("case", CASES[2:] + MORE[:6])
def test_a_part_that_is_asked_for_alone_is_the_same(case):
    model = model_of(case, "cpu")
    prompts = prompts_of(model, [5, 2, 5])
    run = alone(model, prompts[2])
    for name in np.random.default_rng(0).choice(run.names, 12).tolist():
        expected = run[name].take(1, model.graph.axes[name].index("token"))
        assert_holds(model.collect(prompts, name, 1)[name][2], expected)
