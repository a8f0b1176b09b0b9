"""Training, against torch's AdamW, the ordinary backward pass, and the tasks' own definitions."""

import codecs
import re
import this
import unicodedata
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

import exploded
from exploded.devices.compiled.device import Compiled, can_compile
from exploded.training import passes
from exploded.training.passes import Passes
from exploded.training.readings import Followed, point, slowly
from exploded.training.settings import BLOCKS, HEADS
from parity import reference

ZEN = codecs.decode(this.s, "rot13")
FOREIGN = "Où est l’été? 東京 🙂 a\tb  c , d .\n" * 20


def last(*task, **settings):
    return deque(exploded.train(*task, **settings), maxlen=1)[0]


def test_the_first_20_steps_agree_with_torchs_adamw():
    expected, steps = reference.load("training"), list(exploded.train("repeat", seed=0, steps=20))
    model = steps[20].model
    assert [step.number for step in steps] == list(range(21)) and model.parameters == 22_560
    found = {"losses": np.float32([step.loss for step in steps[:20]]), **model.weights}
    found["logits"] = model.run("qzplanetplane")["logits"]
    assert found.keys() == expected.samples.keys()
    assert max(expected.error(name, found[name]) for name in found) < reference.TOLERANCE


@pytest.mark.parametrize(("blocks", "heads"), [(1, 8), (3, 1)])
def test_the_gradient_is_the_mean_of_each_sequences_own(blocks, heads, device):
    step = last("text", text=ZEN, blocks=blocks, heads=heads, steps=1, device=device)
    batch = step.batch
    # The last guess is left out of a run's loss, since its answer lies past the context.
    runs = [step.model.run(ids.tolist()) for ids in batch.ids]
    pairs = zip(runs, batch.targets[:, -1], strict=True)
    slopes = [(run.grad(), run.grad(int(target))) for run, target in pairs]
    for name in "embed.weight", "blocks.0.attn.k.weight", "blocks.0.ln2.weight", "logits.weight":
        mean = sum(47 * most[name] - final[name] for most, final in slopes) / batch.counted.size
        assert reference.relative_error(step.gradient[name], mean) < reference.TOLERANCE


@pytest.mark.skipif(not can_compile(), reason="Only compiled kernels are taped.")
@pytest.mark.parametrize(("blocks", "heads"), [*zip(BLOCKS, HEADS, strict=True)])
@pytest.mark.parametrize("task", [{}, {"task": "sort"}, {"task": "text", "text": FOREIGN}])
def test_a_taped_step_is_the_same_to_the_bit_as_the_ops_own(task, blocks, heads, monkeypatch):
    def run(seed):
        steps = exploded.train(**task, blocks=blocks, heads=heads, seed=seed, steps=2)
        return [(step.loss, step.change().state.weights.tobytes()) for step in steps]

    with ThreadPoolExecutor(3) as pool:  # Runs of one shape hand a tape on, and never share one.
        taped = [*pool.map(run, range(3))]
    monkeypatch.setattr(
        Passes, "_results", lambda own, *x: nullcontext(own._both_ways(own.device, *x))
    )
    assert taped == [*map(run, range(3))]
    assert sum(tape.nbytes for _, tape in passes._idle[:-1]) <= passes.MOST_IDLE_BYTES


@pytest.mark.skipif(not can_compile(), reason="Only compiled kernels are taped.")
@pytest.mark.parametrize(
    "escape",
    [
        np.asarray,
        bool,
        np.add.reduce,
        lambda x: np.concatenate([x, x]),
        lambda x: np.add(x, 1, out=np.empty(3, np.float32)),
        lambda x: x[[0, 2]],
    ],
)
def test_a_tape_refuses_what_it_could_not_replay(escape):
    with pytest.raises((TypeError, AssertionError)):
        Compiled().tape(lambda _, x: (escape(x), [x])[1], np.ones(3, np.float32))


def test_the_repeat_grows_an_induction_head():
    model = last(steps=300).model
    roles, run = model.head_roles(), model.run("qzplanetplane")
    assert roles["previous"][0].max() > 0.5 and roles["induction"][1].max() > 0.6
    assert run.top(1)[0].text == "t"
    assert run["blocks.1.attn.pattern", :, -1].max(axis=0).argmax() == "qzplanet".index("t")


def test_sorting_is_learned():
    step, words = last("sort", steps=200), ["planet", "voyage", "jumbled", "quickly", "brownfox"]
    right = [step.sample(f"{w}>", len(w), temperature=0) == "".join(sorted(w)) for w in words]
    assert sum(right) >= 3


def test_a_seed_gives_the_same_run_and_another_seed_another():
    first, again, other = (last(seed=seed, steps=3).model for seed in (5, np.int64(5), 6))
    assert first.revision == again.revision != other.revision


def test_only_guesses_that_could_be_known_count():
    def sequences(task):
        for step in exploded.train(task, steps=2):
            for letters, counted in zip(step.batch.letters, step.batch.counted, strict=True):
                yield step.model.decode(letters), np.flatnonzero(counted).tolist()

    for text, counted in sequences("repeat"):
        first = counted[0]  # The first letter that has been seen before.
        assert counted == list(range(first, 24))
        assert any(text[first:] == text[first - n : -n] for n in range(4, min(first, 11) + 1))
    for text, counted in sequences("sort"):
        given, ordered = re.fullmatch(r"([a-z]{4,11})>([a-z]+)\.+", text).groups()
        assert list(ordered) == sorted(given) == sorted(set(given))
        assert "".join(text[at + 1] for at in counted) == f"{ordered}."


def test_a_short_text_is_overfitted_and_its_last_tenth_is_never_trained_on():
    steps = list(exploded.train("text", text=ZEN, steps=120))
    held_out = [step.held_out_loss for step in steps[::10]]
    assert min(held_out) < held_out[0] - 0.7 and held_out[-1] > min(held_out) + 0.3
    assert steps[-1].loss < 1 and set(steps[-1].sample("The", 60)) <= set(ZEN)
    seen, unseen, decode = ZEN[: -(len(ZEN) // 10)], ZEN[-(len(ZEN) // 10) :], steps[0].model.decode
    assert all(decode(row) in seen for step in steps for row in step.batch.letters)
    assert all(decode(row) in unseen for row in steps[0].training.task.held_out().letters)


def test_a_saved_step_loads_with_the_same_logits_and_tokens(tmp_path):
    saved_on_windows = "\ufeff" + unicodedata.normalize("NFD", FOREIGN).replace("\n", "\r\n")
    step = last("text", text=saved_on_windows, heads=4, steps=2)
    assert step.model.revision == last("text", text=FOREIGN, heads=4, steps=2).model.revision
    last(steps=0).save(tmp_path / "model")
    loaded, prompt = exploded.load(step.save(tmp_path / "model"), "cpu"), FOREIGN[:40]
    ours, theirs = step.model.run(prompt), loaded.run(prompt)
    assert [token.text for token in theirs.tokens] == list(prompt) and theirs.ids == ours.ids
    np.testing.assert_array_equal(theirs["logits"], ours["logits"])
    with pytest.raises(exploded.Error, match="holds other files"):
        step.save(tmp_path)
    with pytest.raises(exploded.Error, match="The prompt is 100"):
        step.sample(100)


def test_a_steps_working_is_adamws_arithmetic_on_the_real_batch():
    *_, step, after = exploded.train(steps=4)
    name, index = "blocks.1.attn.q.weight", (1, 2, 3)
    slow = slowly(step, Followed.of(step.training, name, index, sequence=7))
    cell, own = slow.cell, step.model.run(slow.sequence.text)
    np.testing.assert_allclose(slow.sequence.losses[:-1], own.losses, rtol=1e-4)
    first = 0.9 * cell.first_moment_before + 0.1 * cell.gradient
    second = 0.98 * cell.second_moment_before + 0.02 * cell.gradient**2
    update = -0.005 * first / (1 - 0.9**4) / ((second / (1 - 0.98**4)) ** 0.5 + 1e-8)
    found = cell.first_moment, cell.second_moment, cell.decay, cell.update
    assert found == pytest.approx((first, second, -0.005 * 0.01 * cell.value, update), rel=1e-4)
    assert (cell.value, cell.new_value) == tuple(
        s.model.weights[name][index] for s in (step, after)
    )
    assert slow.loss_after < slow.loss == step.loss


def test_a_loss_that_becomes_nan_says_so():
    points = []
    with pytest.raises(exploded.Error, match=r"became NaN at step \d+.*Lower the learning rate"):
        points.extend(map(point, exploded.train(learning_rate=1000)))
    assert [each.loss is None for each in points] == [False] * (len(points) - 1) + [True]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"task": "repeet"}, "repeat"),
        ({"task": "text"}, "needs a text"),
        ({"text": ZEN}, "take none"),
        ({"task": "text", "text": ""}, "at least 500"),
        ({"task": "text", "text": "ab" * 300}, "2 different letters"),
        ({"task": "text", "text": ZEN + "\ud83d"}, "surrogate"),
        ({"task": "text", "text": ZEN * 2400}, "limit is 2,000,000"),
        ({"blocks": 5}, "1, 2, 3 or 4"),
        ({"heads": 3}, "1, 2, 4 or 8"),
        ({"learning_rate": float("nan")}, "learning rate"),
        ({"seed": -1}, "seed"),
        ({"steps": 10**6}, "0 to 100,000"),
    ],
)
def test_bad_settings_are_refused_before_any_step(settings, cause):
    with pytest.raises(exploded.Error, match=cause):
        exploded.train(**settings)
