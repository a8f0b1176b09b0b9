"""With no rival, sweeps measure a log-probability, and attribution a lead over the mean logit."""

from pathlib import Path

import numpy as np
import pytest

import exploded
from exploded import Edit, Pair
from exploded.analysis import attribution
from exploded.evaluation import likelihood

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
IDS, OTHER, WORD = [3, 1, 4, 1], [3, 7, 4, 8], 9
EDITS = {
    "none": [],
    "scaled": [Edit.scale("logits", np.s_[:, 5:], 3)],
    "ruled out": [Edit.set("logits", np.s_[:, :8], -np.inf)],
    "probs": [Edit.scale("probs", np.s_[:, :8], 0.1)],
}


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=2e-4, atol=2e-4)


@pytest.fixture(autouse=True)
def small_bands(monkeypatch):
    monkeypatch.setattr(likelihood, "LOGIT_CELLS", 7)
    monkeypatch.setattr(attribution, "MEAN_ROWS", 7)


@pytest.fixture(scope="module", params=["gpt2-tanh-gelu", "gemma2-capped-v4", "t5-relu-tied-v4"])
def model(request, device):
    """Biases, a cap on the logits, and an encoder with an output scale."""
    return exploded.load(CHECKPOINTS / request.param, device=device)


def log_chance(run):
    probs = run["probs", -1].astype(float)
    return np.log(probs[WORD] / probs.sum())


@pytest.mark.parametrize("own", EDITS)
def test_a_sweep_gives_the_log_of_the_chance_after_each_edit(model, own):
    run, source = model.run(IDS, edits=EDITS[own]), model.run(OTHER)
    pair = Pair(run, source, WORD)
    close([pair.unedited, pair.in_source], [log_chance(run), log_chance(source)])
    swept = exploded.sweep("patch_heads", [pair])
    for name, row in zip(swept.rows, swept.mean, strict=True):
        patches = [Edit.patch(name, np.s_[:, head], source) for head in range(len(row))]
        close(row, [log_chance(model.run(IDS, edits=[*EDITS[own], each])) for each in patches])


@pytest.mark.parametrize("own", EDITS)
def test_the_writes_add_up_to_the_lead_over_the_mean_logit(model, own):
    run = model.run(IDS, edits=EDITS[own])
    split, logits = run.attribute(WORD), run["logits", -1]
    writes = split.heads.sum() + split.cross_heads.sum() + split.mlps.sum()
    lead = logits[WORD] - logits[np.isfinite(logits)].mean()
    close([split.total, split.embed + split.pos_embed + writes + split.biases], [lead, lead])


def test_a_share_with_no_rival_is_its_mean_over_every_rival(small):
    run = small.run(IDS)
    rivalled = [run.attribute(WORD, id, 2).heads for id in range(small.spec.vocabulary)]
    close(run.attribute(WORD, position=2).heads, np.mean(rivalled, axis=0))


def test_an_offset_to_every_logit_changes_neither_measure(small):
    plain, moved = small.run(IDS), small.run(IDS, edits=[Edit.add("logits", (), -100)])
    close(exploded.ablate_heads(moved, WORD), exploded.ablate_heads(plain, WORD))
    close(
        [moved.attribute(WORD).total, moved.attribute(WORD).edits], [plain.attribute(WORD).total, 0]
    )


def test_a_chance_too_small_for_float32_still_has_a_logarithm(small):
    run = small.run(IDS, edits=[Edit.zero("logits"), Edit.set("logits", (-1, WORD), -500)])
    close(Pair(run, None, WORD).unedited, -500 - np.log(small.spec.vocabulary - 1))


@pytest.mark.real_models
def test_patching_in_france_makes_paris_39_times_likelier(load, monkeypatch):
    """The expected values are from transformers, in float32."""
    monkeypatch.undo()
    italy, france = (load("gpt2").run(f"The capital of {name} is") for name in ("Italy", "France"))
    before = Pair(italy, france, " Paris").unedited
    after = exploded.patch_stream(italy, france, " Paris")[0, 3]
    assert (before, after) == pytest.approx((-7.102, -3.434), abs=1e-3)
    assert france.attribute(" Paris").total == pytest.approx(13.358, abs=1e-3)
