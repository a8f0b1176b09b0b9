"""What holds for every design: slices, traces, edits, reuse, attribution and sweeps."""

import math
from dataclasses import replace

import numpy as np
import pytest

import exploded
from exploded import Edit, Model
from exploded.analysis import depth, heads, vocabulary
from exploded.edits import without_positions
from exploded.graph.spec import Buckets, Rotary
from exploded.graph.transformer import transformer
from exploded.loading.built_in import textbook

POST_NORM = replace(textbook.SPEC, width=8, head_width=4, units=6, vocabulary=11)
POST_NORM = replace(POST_NORM, attention_bias=True, output_bias=True)
DECODER = replace(POST_NORM, encoder_blocks=0, positions="rotary", rotary=Rotary(50.0))
SPECS = {
    "post-norm towers": POST_NORM,
    "relative towers": replace(
        POST_NORM,
        **{"arrangement": "pre_norm", "norm": "rms", "gated": True, "encoder_blocks": 1},
        **{"positions": "relative", "buckets": Buckets(4, 3), "output_scale": 0.4},
    ),
    "sandwich": replace(
        DECODER,
        **{"arrangement": "sandwich", "norm": "rms", "gain_offset": 1.0, "kv_heads": 1},
        **{"head_norms": True, "windows": (2, None), "local_rotary": Rotary(7.0)},
        **{"score_cap": 1.5, "logit_cap": 2.0},
    ),
    "parallel": replace(DECODER, arrangement="parallel", rotary_width=2),
}
SOURCE, IDS, OTHER = [7, 2, 8], [3, 1, 4, 1, 5], [3, 1, 9, 2, 5]
FUNCTIONS = {"relu": lambda x: max(x, 0), **vars(math)}


@pytest.fixture(scope="module", params=SPECS)
def model(request, device):
    spec, dice = SPECS[request.param], np.random.default_rng(0)
    graph = transformer(spec)
    weights = {name: device.put(dice.normal(0, 0.6, graph.shape(name))) for name in graph.weights}
    return Model(request.param, spec, "", textbook.tokenizer(), device, weights)


def run_of(model, ids=IDS, source=SOURCE, **options):
    if model.spec.encoder_blocks:
        return model.run(source, target=ids, **options)
    return model.run(ids, **options)


def close(actual, expected, name=""):
    np.testing.assert_allclose(actual, expected, rtol=2e-4, atol=2e-4, err_msg=name)


def test_any_cell_equals_that_cell_of_the_whole_and_follows_from_its_explanation(model):
    run, dice = run_of(model, reuse=run_of(model, IDS[:2])), np.random.default_rng(1)
    for name in run.names:
        assert run[name].shape == run.shape(name)
        for cell in map(tuple, dice.integers(run.shape(name), size=(3, len(run.shape(name))))):
            explained = run.explain(name, cell)
            close(explained.value, run[name][cell], name)
            close(eval(explained.formula, FUNCTIONS | {"total": explained.total}), explained.value)


def test_a_later_token_never_changes_an_earlier_one(model, monkeypatch):
    short = run_of(model, IDS[:3])
    monkeypatch.setattr(model.device, "band", lambda cells: 2)
    long = run_of(model)
    for name in short.names:
        close(long[name, *map(slice, short.shape(name))], short[name], name)


def test_reuse_equals_a_fresh_run_whichever_part_is_edited(model):
    plain = run_of(model)
    for name in plain.names:
        edits = [Edit.add(name, tuple(size - 1 for size in plain.shape(name)), 0.7)]
        edited, fresh = plain.again(edits), run_of(model, edits=edits)
        close(edited["probs"], fresh["probs"], name)
        close(edited.again([])["probs"], plain["probs"], name)


def test_generation_equals_a_fresh_run(model):
    start = {"prompt": SOURCE, "target": IDS} if model.spec.encoder_blocks else {"prompt": IDS}
    *_, last = model.generate(**start, max_tokens=4, seed=0)
    assert len(last.ids) == len(IDS) + 4
    close(last["logits"], run_of(model, last.ids)["logits"])
    close(last.lens()[-1], last["logits", -1])


def test_the_pieces_of_a_logit_add_up(model):
    run = run_of(model)
    split = run.attribute(2, 7)
    writes = split.heads.sum() + split.cross_heads.sum() + split.mlps.sum()
    close(split.embed + split.pos_embed + writes + split.biases, split.total)
    close(split.sources(1).sum(axis=1), split.heads[1])
    if model.spec.encoder_blocks:
        close(split.sources("decoder.blocks.0.cross_attn").sum(axis=1), split.cross_heads[0])
        with pytest.raises(exploded.Error, match="only by way of cross-attention"):
            split.units("encoder.blocks.0.mlp")


@pytest.mark.parametrize("source", [SOURCE, [7, 6, 8]])
def test_a_sweep_equals_its_edits_one_by_one(model, source):
    run, other = run_of(model), run_of(model, OTHER, source)
    for kind in "patch_heads", "patch_stream":
        sweep = exploded.sweep(kind, [exploded.Pair(run, other, 2)])
        for name, row in zip(sweep.rows, sweep.mean, strict=True):
            indices = [np.s_[:, n] if kind == "patch_heads" else n for n in range(len(row))]
            runs = [run_of(model, edits=[Edit.patch(name, at, other)]) for at in indices]
            close(row, [np.log(each["probs", -1, 2]) for each in runs], name)


def test_without_positions_the_first_block_ignores_the_order(model):
    name, edits = model.graph.stack()[0].name + ".attn.z", without_positions(model.graph)
    orders = [3, 1, 4, 4], [1, 3, 4, 4]
    close(*(run_of(model, ids, edits=edits)[name, -1] for ids in orders))
    if not model.spec.windows:
        assert not np.allclose(*(run_of(model, ids)[name, -1] for ids in orders), atol=1e-3)


def test_the_panels_questions_have_answers(model):
    run, last = run_of(model), model.graph.attentions[-1]
    assert model.head_roles()["first"].shape == (len(model.graph.attentions), model.spec.heads)
    assert heads.carried(run, last).shape == run.shape(f"{last}.pattern")[::2]
    assert len(depth.depth(run).resid_mid) == 2 * (model.spec.arrangement != "parallel")
    raised, lowered = vocabulary.promoted(model, 0, 1, count=1)
    assert raised[0].score > 0 > lowered[0].score


@pytest.mark.parametrize("model", ["sandwich"], indirect=True)
def test_a_window_stays_masked_under_an_edit(model):
    run = run_of(model, edits=[Edit.set("blocks.0.attn.pattern", (), 1)])
    close(run["blocks.0.attn.pattern", 0], np.tri(5) - np.tri(5, k=-2))
