"""Each cell of a sweep is what its edit gives alone."""

import numpy as np
import pytest

import exploded
from exploded import Edit, Pair, plot
from exploded.analysis.sweeps import plan
from random_runs import CASES, model_of, random_edit, random_run

FAMILIES = [*CASES, "bert-masked-untied-long", "bert-text-label", "olmo2-bias", "granite-bias"]
FAMILIES += ["mixtral-window-v4", "qwen3_moe-dense-blocks"]
PARTS = ["attn.q", "attn.k", "attn.v", "attn.pattern", "attn.z", "attn.result", "attn_out"]
PARTS += ["mlp.post", "mlp_out", "resid_pre"]


def close(found, expected):
    np.testing.assert_allclose(found, expected, atol=3e-4, rtol=1e-3)


def two_runs(case, device, dice):
    """They share their first two tokens, and half of the time an encoder's too."""
    run, other = (random_run(model_of(case, device), dice, 5, 4) for _ in range(2))
    ids = run.ids[:2] + other.ids[2:]
    if run.source_ids:
        return run, run.model.run([run, other][dice.integers(2)].source_ids, target=ids)
    return run, run.model.run(ids)


def by_hand(measure, run, edited):
    logits = edited["logits"].astype(float)
    logs, at = logits - np.logaddexp.reduce(logits, 1, keepdims=True), run.answer_position
    if measure == "loss":
        return -logs[np.arange(len(logs) - 1), run.ids[1:]].mean()
    if measure == "kl":
        chances = run["probs", at].astype(float)
        return chances @ (np.log(chances) - logs[at])
    return logits[at, 1] - logits[at, 0]


def edit_of(values, name, places, source):
    index = tuple(places.get(axis, slice(None)) for axis in source.part(name).axes)
    if values == "zero":
        return Edit.zero(name, index)
    if values == "noise":
        return Edit.noise(name, index, source, seed=7)
    return {"patch": Edit.patch, "mean": Edit.mean}[values](name, index, source)


@pytest.mark.parametrize("case", FAMILIES)
def test_each_measured_cell_equals_the_same_edit_alone(case, device):
    dice = np.random.default_rng(FAMILIES.index(case))
    for short in dice.permutation(PARTS)[:5]:
        run, source = two_runs(case, device, dice)
        run = run.edited(Edit.scale(run.graph.streams[0], 3, 0.5)) if dice.random() < 0.3 else run
        part = next(p for p in run.graph.parts.values() if p.label.name == short)
        axes = [a for a, n in zip(part.axes, run.shape(part.name), strict=True) if n <= 8]
        over = dice.choice(axes).item()
        values = dice.choice(["patch", "zero", "noise", "mean"][: 4 - ("pattern" in short)]).item()
        writes = run.model.spec.task == "next_token" and run.model.spec.causal
        measure = dice.choice(["answer", "kl", "loss"][: 2 + writes]).item()
        token, window = -2 if over != "token" and dice.random() < 0.4 else None, dice.integers(1, 4)
        settings = {"values": values, "token": token, "window": window, "measure": measure}
        pairs = [Pair(run, source, 1, 0)]
        swept = exploded.sweep(f"blocks.*.{short}", pairs, over=over, seed=7, **settings)
        assert not swept.estimated.any()
        close(swept.unedited, by_hand(measure, run, run))
        for row, column in dice.integers(swept.mean.shape, size=(3, 2)).tolist():
            own, places = run.part(swept.rows[row]), {} if token is None else {"token": token}
            names = [swept.rows[row].replace(f"s.{own.block}.", f"s.{n}.") for n in range(9)]
            first = own.block - window // 2
            edits = [
                edit_of(values, name, places | {swept.plan.axes[row]: column}, source)
                for name in names[max(0, first) : first + window]
                if name in swept.rows
            ]
            close(swept.mean[row, column], by_hand(measure, run, run.edited(edits)))
            close(
                swept.mean[row, column], by_hand(measure, run, run.edited(swept.edits(row, column)))
            )


@pytest.mark.parametrize("case", FAMILIES)
def test_a_path_equals_two_runs_of_which_the_first_holds_every_head(case, device):
    dice = np.random.default_rng(FAMILIES.index(case))
    run, source = two_runs(case, device, dice)
    run = run.edited(random_edit(run, dice)) if case == FAMILIES[0] else run
    graph, last = run.graph, run.graph.stack()[-1].name
    held = [Edit.patch(f"{name}.z", (), run) for name in graph.attentions]
    reading = graph.attentions[-1]  # With two towers, its keys and values are the encoder's.
    for short, to, measure in [
        ("attn.z", {"logits": ()}, "answer"),
        ("attn.z", {f"{reading}.q": (-1, [0, 1]), f"{reading}.v": np.s_[1:, 0]}, "kl"),
        ("mlp_out", {f"{reading}.k": np.s_[:, 0], f"{last}.mlp_out": ()}, "answer"),
    ]:
        swept = exploded.sweep(
            f"blocks.*.{short}", [Pair(run, source, 1, 0)], to=to, measure=measure
        )
        for row, name in enumerate(swept.rows):
            column = int(dice.integers(swept.plan.columns))
            sent = edit_of("patch", name, {swept.plan.axes[row]: column}, source)
            arrived = run.edited(held, sent)
            edited = run.edited(Edit.patch(each, index, arrived) for each, index in to.items())
            close(swept.mean[row, column], by_hand(measure, run, edited))
        assert np.abs(swept.changes).max() > 1e-5


def test_the_last_heads_path_to_the_logits_is_all_of_its_effect(small):
    run, source = small.run([5, 9, 2, 7]), small.run([5, 1, 3, 7])
    sent = Edit.patch("blocks.1.attn.z", np.s_[:, 1], source)
    close(run.edited(run.along([sent], "logits"))["logits"], run.edited(sent)["logits"])
    settings = {"pairs": [Pair(run, source)], "measure": "loss"}
    direct = exploded.sweep("blocks.1.attn.z", to="logits", **settings)
    close(direct.mean[0], exploded.sweep("patch_heads", **settings).mean[1])


@pytest.mark.parametrize("measure", ["answer", "loss"])
def test_many_cells_are_estimated_and_the_strongest_measured(small, measure, monkeypatch):
    run, name = small.run([5, 9, 2, 7]), "blocks.*.mlp.post"
    near = small.run(run.ids, edits=[Edit.noise("embed", (), run, by=0.01)])
    pairs = [Pair(run, near, 1, 0)]
    exact = exploded.sweep(name, pairs, measure=measure, token=2)
    monkeypatch.setattr(plan, "MOST_MEASURED", 20)
    monkeypatch.setattr(plan, "SHORTLIST", 6)
    mixed = exploded.sweep(name, pairs, measure=measure, token=2)
    largest = np.abs(exact.changes).max()
    np.testing.assert_allclose(mixed.changes, exact.changes, atol=0.05 * largest + 2e-6)
    assert (~mixed.estimated).sum() == 6
    assert not any(mixed.estimated[cell] for cell in exact.top(2))
    assert "estimated" in repr(mixed)
    assert (plot.sweep(mixed).data[0].text == "≈").sum() == mixed.estimated.sum()
    for values in "zero", "mean", "noise":
        guess = exploded.sweep(name, pairs, values=values, measured=0)
        [edit] = guess.edits(1, 3)
        step = run.edited(edit)[edit.name] - run[edit.name]
        close(guess.changes[0, 1, 3], (step * run.grad(1, 0)[edit.name]).sum())


def test_a_mean_and_noise_follow_the_tokens_after_the_first(small):
    run, other, z = small.run([5, 9, 2, 7]), small.run(range(30)), "blocks.0.attn.z"
    edited = run.edited(Edit.mean(z, np.s_[1:, [0, 1]], other))
    close(edited[z, 2, :2], other[z][1:, :2].mean(axis=0))
    noise = [Edit.noise(z, (), other, by=2, seed=seed).value for seed in (0, 0, 1)]
    assert noise[0].std() == pytest.approx(2 * other[z][1:].std(), rel=0.1)
    assert (noise[0] == noise[1]).all()
    assert (noise[0] != noise[2]).all()


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        ("heads", {}, "a part of the blocks"),
        ("blocks.*.atn.q", {}, "Did you mean"),
        ("blocks.*.attn.q", {"over": "unit"}, "token, head, head_channel"),
        ("blocks.*.attn.pattern", {"values": "mean"}, "no vector for each token"),
        ("patch_heads", {"values": "random"}, "one of patch, zero"),
        ("patch_heads", {"token": 9}, "outside the prompt"),
        ("patch_stream", {"token": 1}, "over every token"),
        ("patch_heads", {"measure": "kl", "measured": 0}, "no estimate"),
        ("patch_heads", {"to": "blocks.0.attn.q"}, "No path leads"),
        ("blocks.*.attn.q", {"to": "logits"}, "No path leads"),
        ("patch_heads", {"to": "blocks.1.attn.pattern"}, "cannot receive"),
        ("patch_heads", {"to": {"blocks.1.attn.q": (0, 99)}}, "outside"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused_with_its_cause(small, kind, settings, cause):
    with pytest.raises(exploded.Error, match=cause):
        exploded.sweep(kind, [Pair(small.run([5, 9]), small.run([5, 1]), 1)], **settings)
