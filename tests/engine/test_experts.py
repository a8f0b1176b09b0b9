"""Routing, its edits, and every analysis on mixtures of experts and the newer dense families."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import exploded
from exploded import Edit, plot
from exploded.analysis.glance import glance
from exploded.analysis.vocabulary import promoted
from exploded.devices import choose_device
from random_runs import measured_alone, model_of

MIXTURES = ["mixtral-window-v4", "qwen3_moe-dense-blocks", "olmoe", "granitemoe-tied"]
DENSE = ["phi3-longrope-within-v4", "olmo2-bias", "granite-bias", "smollm3-window"]
IDS, ALL, CPU = [3, 1, 4, 1, 5, 9], slice(None), choose_device("cpu")
MLP = "blocks.1.mlp"  # It has experts in each of the mixtures.
ROUTER = f"{MLP}.router"


def by_hand(run, off=(), forced=None):
    """Block 1's mixture from its input and weights: T,E weights, and T,E,M,D unweighted writes."""
    weights, settings = run.model.weights, run.model.spec.experts
    x = run["blocks.1.ln2.out"].astype(np.float64)
    scores = x @ weights[f"{ROUTER}.weight"].T
    scores[:, list(off)] = -np.inf
    if forced:
        scores[forced] = scores[forced[0]].max(axis=-1) + 1e-9
    chosen = scores >= np.sort(scores)[:, [-settings.chosen]]
    powers = np.exp(scores)
    shares = (
        powers * chosen / (powers * chosen if settings.among_chosen else powers).sum(1)[:, None]
    )
    gate, up = (
        np.einsum("td,emd->tem", x, weights[f"{MLP}.{n}.weight"]) for n in ("pre", "pre_linear")
    )
    units = gate / (1 + np.exp(-gate)) * up
    return shares, np.einsum("tem,edm->temd", units, weights["blocks.1.mlp_out.weight"])


@pytest.mark.parametrize("case", MIXTURES)
def test_routing_and_its_edits_agree_with_plain_numpy(case, device):
    plain = model_of(case, device).run(IDS)
    busiest, spurned = int(plain.routing(1).load.argmax()), int(plain[ROUTER, 2].argmin())
    for edits, meaning in [
        ([], {}),
        ([Edit.ban(ROUTER, (ALL, busiest))], {"off": [busiest]}),
        ([Edit.force(ROUTER, (2, spurned))], {"forced": (2, spurned)}),
        ([Edit.force(ROUTER, (ALL, spurned))], {"forced": (ALL, spurned)}),
    ]:
        run = plain.edited(edits)
        (shares, writes), found = by_hand(run, **meaning), run.routing(1)
        assert_allclose(found.table, shares, atol=1e-5)
        assert_array_equal(found.load, (shares > 0).sum(axis=0))
        total = np.einsum("te,temd->td", shares, writes)
        assert_allclose(run[run.graph.output(MLP).name], total, rtol=1e-4, atol=1e-4)
        afresh = run.model.run([*IDS, 2], edits=run.edits)
        assert_allclose(run.again(then=2)["logits"], afresh["logits"], atol=1e-4)
    assert (found.experts[:, 0] == spurned).all()


@pytest.mark.parametrize("case", ["mixtral-window-v4", "olmoe"])
def test_with_too_few_experts_left_on_the_rest_have_no_weight(case, device):
    plain = model_of(case, device).run(IDS)
    one = plain.edited(Edit.ban(ROUTER, np.s_[:, 1:])).routing(1)
    assert_allclose(one.table[:, 0], 1)
    assert one.load.tolist() == [len(IDS)] + [0] * (one.count - 1)
    none = plain.edited(Edit.ban(ROUTER, ()))
    assert_allclose(
        none["logits"], plain.edited(Edit.zero("blocks.1.mlp_out"))["logits"], atol=1e-5
    )
    assert none.explain(f"{MLP}.expert_weights", (0, 0)).total == -np.inf
    assert np.isfinite(none.grad()["embed"]).all()
    back = none.edited(Edit.force(ROUTER, (ALL, 2))).routing(1)
    assert_allclose(back.table[:, 2], 1)


def test_the_gradient_follows_a_forced_score_to_the_one_that_it_was_raised_to(device):
    plain = model_of("olmoe", device).run(IDS)
    order = np.argsort(plain[ROUTER, -1]).tolist()
    edits = [Edit.ban(ROUTER, (ALL, order[-1])), Edit.force(ROUTER, (-1, order[0]))]
    slopes, name = plain.edited(edits).grad(2, 3)["blocks.1.ln2.out", -1], "blocks.1.ln2.out"
    way = np.random.default_rng(0).normal(size=len(slopes)) * 2e-3
    up, down = (
        measured_alone(plain, [*edits, Edit.add(name, -1, each)], 2, 3, -1) for each in (way, -way)
    )
    assert slopes @ way == pytest.approx((up - down) / 2, rel=0.01)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        *((Edit.set(f"{MLP}.experts", (0, 0), id), "from 0 to 4") for id in (5, -1, 1.5, np.nan)),
        (Edit.add(f"{MLP}.experts", (0, 0), 1), "whole numbers"),
        (Edit.ban(ROUTER, (ALL, 5)), "0 to 4"),
        (Edit.force(ROUTER, (ALL, 1.5)), "1.5"),
        (Edit.force("blocks.1.attn.z", (ALL, 1)), "takes the router"),
    ],
)
def test_an_expert_that_does_not_exist_is_refused(edit, cause):
    with pytest.raises(exploded.Error, match=cause):
        model_of("olmoe", CPU).run(IDS, edits=[edit])


def test_only_the_chosen_experts_are_computed(monkeypatch):
    model = model_of("olmoe", CPU)
    matrices, multiply = model.arrays[f"{MLP}.pre.weight"], type(CPU).matmul
    rows = np.zeros(len(matrices))

    def counted(device, x, weight, *rest):
        rows[[np.shares_memory(weight, each) for each in matrices]] += len(x)
        return multiply(device, x, weight, *rest)

    monkeypatch.setattr(type(CPU), "matmul", counted)
    run = model.run(IDS)
    assert_array_equal(rows, (by_hand(run)[0] > 0).sum(axis=0))


@pytest.mark.parametrize("case", MIXTURES)
def test_a_mixtures_share_is_split_by_its_real_experts_and_their_units(case):
    run = model_of(case, CPU).run(IDS)
    model, split, (shares, writes) = run.model, run.attribute(2, 3), by_hand(run)
    table, spec = model.weights[model.graph.unembedding], model.spec
    direction = (table[2] - table[3]) * model.weights["ln_final.weight"] / run["ln_final.scale", -1]
    expected = shares[-1, :, None] * (writes[-1] @ direction) * spec.write_scale * spec.output_scale
    assert_allclose(split.units(1), expected, atol=1e-4)
    assert_allclose(split.experts(1), expected.sum(axis=1), atol=1e-4)

    event = glance(run, run.graph.blocks[1])
    expert, unit = event.strongest_experts[0], event.strongest_units[0]
    write = model.weights["blocks.1.mlp_out.weight"][expert, :, unit]
    assert_allclose(writes[-1, expert, unit], event.strongest_activations[0] * write, atol=1e-4)
    pushes = table @ (write * model.weights["ln_final.weight"])
    assert promoted(model, 1, unit, 1, expert)[0][0].id == pushes.argmax()
    drawn = plot.mlp(run, 1, [(expert, unit)]).data[0].z[0]
    assert_array_equal(np.isnan(drawn), shares[:, expert] == 0)
    assert_allclose(plot.routing(run, 1).data[0].z, shares, atol=1e-5)
    blocks = [each.block for each in run.routings()]
    assert_array_equal(plot.routing(run).data[0].z[blocks.index(1)], (shares > 0).sum(axis=0))


@pytest.mark.parametrize("case", MIXTURES + DENSE)
def test_every_analysis_agrees_with_the_run_and_with_its_edits(case, tmp_path):
    model, dice = model_of(case, CPU), np.random.default_rng(0)
    run, source = (model.run(dice.integers(model.spec.vocabulary, size=4)) for _ in range(2))
    if model.spec.experts:
        run = run.edited(Edit.ban(ROUTER, (ALL, 0)), Edit.force(ROUTER, (-1, 1)))
    split, lead = run.attribute(2, 3), run["logits", -1, 2] - run["logits", -1, 3]
    parts = split.embed + split.heads.sum() + split.mlps.sum() + split.biases
    assert parts == pytest.approx(lead, abs=1e-4)

    for name in run.names:
        if "blocks" not in name or name.startswith("blocks.1."):
            cell = run.explain(name, tuple(size - 1 for size in run.shape(name)))
            if cell.formula == "total":
                assert cell.total == pytest.approx(cell.value, abs=1e-4), name

    swept = exploded.patch_heads(run, source, 2, 3)[0, 1]
    patch = Edit.patch("blocks.0.attn.z", (ALL, 1), source)
    assert swept == pytest.approx(measured_alone(run, [patch], 2, 3, -1), abs=1e-4)
    found = run.paths(2, 3)
    for each in (*found.threads[:3], *found.mlps[:3]):
        assert each.effect == pytest.approx(
            lead - measured_alone(run, each.edits, 2, 3, -1), abs=1e-4
        )
    assert found.mlps

    assert model.head_roles()["previous"].shape == (model.spec.blocks, model.spec.heads)
    assert_array_equal(pickle.loads(pickle.dumps(run))["logits"], run["logits"])
    run.save(tmp_path / "run.npz")
    assert_array_equal(np.load(tmp_path / "run.npz")[f"{MLP}.post"], run[f"{MLP}.post"])
    longer = list(model.generate(IDS, max_tokens=2, temperature=0, edits=run.edits))[-1]
    assert_allclose(longer["logits"], model.run(longer.ids, edits=run.edits)["logits"], atol=1e-4)


def test_a_trace_names_the_real_experts():
    run = model_of("olmoe", CPU).run(IDS)
    shares, writes = by_hand(run)
    terms = run.explain("blocks.1.mlp_out", (4, 2)).terms
    assert len(terms) == 3
    for term in terms:
        [expert] = {factor.expert for factor in term.factors}
        assert term.value == pytest.approx(
            shares[4, expert] * writes[4, expert, :, 2].sum(), abs=1e-4
        )
    cell = run.explain(f"{MLP}.pre", (4, 0, 1))
    assert cell.expert == cell.terms[0].factors[1].index[0] == shares[4].argmax()


def test_an_overflow_is_not_blamed_on_an_expert_that_is_off():
    edits = [Edit.ban(ROUTER, (ALL, 0)), Edit.set("blocks.1.resid_post", (), np.nan)]
    with pytest.raises(exploded.Error, match=r"first appears in blocks\.1\.resid_post"):
        model_of("olmoe", CPU).run(IDS, edits=edits).top()


def test_a_dense_block_or_model_has_no_routing():
    run = model_of("qwen3_moe-dense-blocks", CPU).run(IDS)
    assert [each.block for each in run.routings()] == [1]
    assert run.attribute(2).units(0).shape == run.shape("blocks.0.mlp.post")[1:]
    with pytest.raises(exploded.Error, match=r"one dense MLP.*blocks\.1\.mlp"):
        run.routing(0)
    with pytest.raises(exploded.Error, match="no experts"):
        plot.routing(model_of("olmo2-bias", CPU).run(IDS))
    with pytest.raises(exploded.Error, match="Say whose"):
        promoted(run.model, 1, 0)
