"""The backward pass, against torch's autograd and against finite differences."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exploded
from cramped import cramped
from exploded import Edit
from exploded.analysis.gradient import Gradient
from exploded.analysis.measure import Measure
from exploded.devices.compiled.device import Compiled
from exploded.devices.cpu import Cpu
from exploded.evaluation import backward
from parity import reference
from parity.reference import FIXTURES, REAL_MODELS, TOLERANCE

CHECKPOINTS = FIXTURES / "checkpoints"
CASES = sorted(folder.name for folder in CHECKPOINTS.iterdir() if "no-head" not in folder.name)
# Without a ReLU, whose corner a finite step can cross.
SMOOTH = [
    "gpt2-exact-gelu-bare-keys",
    "gemma2-capped-v4",
    "gemma3-capped-v4",
    "gpt_neox-parallel-v4",
    "qwen3-early-window-bias-v5",
    "t5-gated-untied-v4",
    "olmo2-bias",
    "granite-bias",
    "roberta-masked",
]
IDS, SOURCE = [3, 1, 4, 1, 5, 9], [2, 7, 1, 8]


def run_of(model, edits=()):
    if model.spec.encoder_blocks:
        return model.run(SOURCE, target=IDS, edits=edits)
    return model.run(IDS, edits=edits)


def assert_matches_torch(model, case, tolerance=TOLERANCE):
    expected = reference.load(f"{case}-gradients")
    prompt, target = expected.inputs
    run = model.run(prompt, target=target)
    grad = run.grad() if model.spec.task == "next_token" else run.grad(1, 0, position=2)
    # torch never holds the others. Finite differences check them.
    unheld = {"divisor", "normalized", "head_write", "probabilities", "cosine", "sine"}
    unheld |= {"scaled_write", "scaled_output", "chosen_experts"}
    parts = [part for part in run.graph.parts.values() if part.step.role != "experts"]
    names = {part.name for part in parts if part.role not in unheld} | set(model.weights)
    assert names <= set(expected.shapes)
    # A bias that moves all of a row's scores alike has a gradient of 0, less rounding.
    names = [name for name in names if np.abs(expected.samples[name]).max() > 1e-6]
    errors = {name: expected.error(name, grad[name]) for name in names}
    assert {name: error for name, error in errors.items() if not error < tolerance} == {}


@pytest.mark.parametrize("case", CASES)
def test_every_gradient_matches_torch(case, device):
    assert_matches_torch(exploded.load(CHECKPOINTS / case, device=device), case)


@pytest.mark.real_models
@pytest.mark.parametrize("name", ["gpt2", "smollm2-135m", "t5-small", "distilbert-sst2"])
def test_a_real_models_gradients_match_torch(load, name):
    # A sample of a table can have one cell that is not 0, and so no average to steady it.
    assert_matches_torch(load(REAL_MODELS[name]), name, 5 * TOLERANCE)


class Narrow(Cpu):
    def band(self, cells_per_row):
        return 2

    def split(self, rows):
        return [rows[first : first + 3] for first in range(0, len(rows), 3)]


@pytest.mark.parametrize(
    "case",
    [
        "gemma3-capped-v4",
        "t5-relu-tied-v4",
        "gpt2-tanh-gelu",
        "olmoe",
        "granitemoe-tied",
        "bert-text-label",
    ],
)
def test_bands_change_no_gradient(case, monkeypatch):
    monkeypatch.setattr(backward, "LOGIT_CELLS", 100)
    assert_matches_torch(exploded.load(CHECKPOINTS / case, device=Narrow()), case)


@pytest.mark.parametrize("load", [cramped, lambda folder: exploded.load(folder, Compiled())])
def test_16_bit_weights_pass_a_gradient_through_one_heads_write(load):
    folder = CHECKPOINTS / "gpt2-float16-long"
    models = load(folder), exploded.load(folder, Cpu())
    edits = [Edit.scale("blocks.1.attn.result", np.s_[:, 1], 2)]
    narrow, plain = (run_of(model, edits).grad() for model in models)
    for name in "embed", "blocks.1.attn_out.weight", "blocks.1.attn_out.bias":
        np.testing.assert_allclose(narrow[name], plain[name], atol=1e-5)


@st.composite
def an_edit(draw, run):
    name = draw(st.sampled_from([name for name in run.names if not name.endswith("scores")]))
    index = tuple(draw(st.integers(0, size - 1) | st.just(slice(None))) for size in run.shape(name))
    if name.endswith(("scale", "probs")) or draw(st.booleans()):  # These must stay positive.
        return Edit.scale(name, index, 1.5)
    return Edit.set(name, index, np.float32(0.75) * run[name, *index])


def value_of(run, toward, against, position):
    if toward is None:
        return run.losses.mean(dtype=np.float64)
    return Measure(toward, against).in_run(run, position)


@pytest.fixture(scope="module", params=SMOOTH)
def smooth(request):
    return exploded.load(CHECKPOINTS / request.param)


@settings(max_examples=40)
@given(data=st.data(), seed=st.integers(0, 99))
def test_a_gradient_is_the_slope_of_a_small_edit(smooth, data, seed):
    run = run_of(smooth, data.draw(st.lists(an_edit(run_of(smooth)), max_size=3)))
    loss = [(None, None, -1)] if smooth.spec.task == "next_token" else []
    asked = data.draw(st.sampled_from([*loss, (2, None, -1), (2, 6, -1), (2, 6, 3)]))
    name = data.draw(
        st.sampled_from(run.names) | st.sampled_from([e.name for e in run.edits] or ["logits"])
    )
    grad, values = run.grad(*asked)[name], np.nan_to_num(run[name], neginf=0)
    size = np.abs(values) if name.endswith(("scale", "probs")) else max(values.std(), 0.1)
    step = np.random.default_rng(seed).normal(size=grad.shape) * size * 0.001
    up, down = (value_of(run.edited(Edit.add(name, (), by)), *asked) for by in (step, -step))
    slack = 0.02 * np.linalg.norm(grad * step) + 3e-6
    assert (up - down) / 2 == pytest.approx((grad * step).sum(), abs=slack)


def test_a_slice_of_a_gradient_is_that_slice_of_the_whole(small):
    run = run_of(small, [Edit.scale("blocks.0.attn.result", np.s_[:, 1], 2)])
    grad = run.grad(2, against=6)
    for name in [*run.names, *small.weights, "logprobs", "blocks.*.attn.pattern"]:
        whole = grad[name]
        for index in [(-1,), np.s_[::-2, ...], np.s_[..., 1:], ([0, 0],), np.s_[3:3,]]:
            np.testing.assert_allclose(grad[name, *index], whole[*index], atol=1e-5, strict=True)


def test_nothing_later_than_the_measured_token_and_no_masked_cell_has_a_gradient(small):
    grad = run_of(small).grad(2, position=3)
    assert grad["blocks.0.resid_pre", :4].all()
    assert not grad["blocks.0.resid_pre", 4:].any()
    assert not np.triu(grad["blocks.0.attn.pattern"], 1).any()


def test_memory_is_linear_in_the_prompt_and_no_weight_gets_a_gradient_unasked(copy_of):
    model = exploded.load(copy_of("llama-full-untied", max_position_embeddings=4000), "cpu")
    run = model.run([1, 2, 3, 4] * 1000)
    tracemalloc.start()
    grad = run.grad()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert grad.nbytes == Gradient.bytes_for(run)
    assert peak < 4 * np.prod(run.shape("blocks.0.attn.pattern")) / 5


def test_losses_and_logprobs_are_the_logs_of_probs_and_follow_an_edit_to_them(small):
    for edits in [], [Edit.scale("probs", np.s_[:, :3], 4)]:
        run = run_of(small, edits)
        expected = np.log(run["probs"] / run["probs"].sum(axis=-1, keepdims=True))
        np.testing.assert_allclose(run["logprobs"], expected, atol=1e-5)
        np.testing.assert_allclose(run["logprobs", 1::2, [5, 2]], expected[1::2, [5, 2]], atol=1e-5)
        np.testing.assert_allclose(run.losses, -expected[range(5), IDS[1:]], atol=1e-5)
        assert run.grad().value == pytest.approx(run.losses.mean())
    assert small.run([1]).losses.shape == (0,)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda model: model.run([1]).grad(), "needs two tokens"),
        (lambda model: run_of(model).grad(against=2), "Give `toward` too"),
        (lambda model: run_of(model).grad(2, position=6), "outside the prompt"),
        (lambda model: run_of(model).grad()["blocks.0.q.weight"], "no weight"),
        (lambda model: run_of(model).grad()["blocks.0.patern"], "no intermediate"),
        (lambda model: next(model.stream(IDS)).grad(), "not computed yet"),
        (lambda model: run_of(model, [Edit.zero("logprobs")]), "can only be read"),
    ],
)
def test_a_gradient_that_means_nothing_is_refused(load, ask, cause):
    with pytest.raises(exploded.Error, match=cause):
        ask(load("tiny"))
