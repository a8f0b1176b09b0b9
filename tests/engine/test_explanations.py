"""Tracing a cell, and splitting a logit."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exploded
from exploded import Edit
from worded import worded

IDS = [3, 1, 4, 1, 5, 9]
FUNCTIONS = {
    "gelu_tanh": lambda x: x / 2 * (1 + math.tanh((2 / math.pi) ** 0.5 * (x + 0.044715 * x**3))),
    "gelu": lambda x: x / 2 * (1 + math.erf(x / 2**0.5)),
    "silu": lambda x: x / (1 + math.exp(-x)),
    "relu": lambda x: max(x, 0),
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    **vars(math),
}


def near(value):
    return pytest.approx(value, rel=1e-4, abs=1e-5)


def check(run, name, cell):
    """Recompute a cell from its explanation, and its explanation from the cells that it names."""
    explanation = run.explain(name, cell, terms=3)
    assert explanation.value == near(float(run[name][cell]))
    assert sum(term.value for term in explanation.terms) == near(explanation.total)
    assert eval(explanation.formula, FUNCTIONS | {"total": explanation.total}) == near(
        explanation.value
    )
    for term in (term for term in explanation.terms if term.factors):
        factors = [1 / each.value if each.divides else each.value for each in term.factors]
        assert math.prod(factors) == near(term.value)
        for each in (each for each in term.factors if each.index):
            whole = run[each.name] if each.name in run else run.model.weights[each.name]
            assert whole[each.index] == near(each.value)
            assert (each.name, each.index) in term.sources
    return explanation


def cells(run, name):
    return st.tuples(*(st.integers(0, size - 1) for size in run.shape(name)))


@settings(max_examples=6)
@given(data=st.data())
def test_any_cell_follows_from_its_explanation(small, data):
    run = small.run(IDS)
    for name in run.names:
        assert not check(run, name, data.draw(cells(run, name))).edited


@pytest.mark.parametrize(
    "case", ["bert-masked-gamma-beta", "xlm-roberta-many-labels", "distilbert-regression"]
)
def test_so_does_a_cell_of_an_encoder_and_of_its_head(case, device):
    run, dice = worded(case, device).run([2, 7, 3, 4, 9, 3]), np.random.default_rng(0)
    for name in (name for name in run.names if not name.startswith("blocks.1")):
        check(run, name, tuple(int(dice.integers(size // 2, size)) for size in run.shape(name)))


@settings(max_examples=3)
@given(data=st.data(), kind=st.sampled_from([Edit.scale, Edit.add, Edit.set]))
def test_an_edited_cell_shows_its_edit(small, data, kind):
    plain = small.run(IDS)
    for name in (name for name in plain.names if not name.startswith("blocks.1")):
        cell = data.draw(cells(plain, name))
        run = small.run(IDS, edits=[kind(name, cell, 0.5)], reuse=plain)
        masked = "key" in run.part(name).axes and cell[2] > cell[1]
        assert check(run, name, cell).edited != masked
        for reader in (p for p in small.graph.parts.values() if name in p.op.operands):
            check(run, reader.name, data.draw(cells(run, reader.name)))


@pytest.mark.parametrize("name", ["blocks.1.mlp.post", "blocks.1.ln2.scale", "probs", "logits"])
@pytest.mark.parametrize("first", [Edit.scale, Edit.set])
def test_an_edited_cell_traces_on_to_what_it_was_made_from(small, name, first):
    plain, cell = small.run(IDS), (4, 0)
    run = small.run(IDS, edits=[first(name, cell, 0.5), Edit.add(name, cell, 2)])
    explanation, before = check(run, name, cell), float(plain[name][cell])
    between = 0.5 * before if first == Edit.scale else 0.5
    assert explanation.total == near(plain.explain(name, cell).total)
    assert explanation.terms[0].sources == plain.explain(name, cell).terms[0].sources != ()
    steps = [value for edit in explanation.edits for value in (edit.before, edit.after)]
    assert steps == near([before, between, between, between + 2])


def test_the_largest_terms_lead_from_a_probability_back_to_a_weight(small):
    run, place, steps = small.run(IDS), ("probs", (5, 2)), 0
    while sources := [s for term in run.explain(*place).terms for s in term.sources]:
        place, steps = sources[0], steps + 1
    assert place[0] == "embed.weight"
    assert steps > 8


def test_small_terms_are_summed_in_one_row(small):
    terms = small.run(IDS).explain("blocks.0.mlp.pre", (0, 0), terms=4).terms
    assert [term.count for term in terms[:5]] == [1, 1, 1, 1, small.spec.width - 4]
    assert sorted(terms[:4], key=lambda term: -abs(term.value)) == list(terms[:4])


def test_a_cell_needs_an_integer_on_every_axis(small):
    with pytest.raises(exploded.Error, match="each of: token, channel"):
        small.run(IDS).explain("embed", (0,))


@pytest.mark.parametrize(("against", "at"), [(None, -1), (7, 2)])
def test_the_pieces_of_a_logit_add_up_at_every_level(small, against, at):
    run = small.run(IDS)
    split, logits = run.attribute(2, against, at), run["logits", at]
    pieces = split.embed + split.pos_embed + split.heads.sum() + split.mlps.sum() + split.biases
    assert pieces == near(split.total)
    assert split.total == near(logits[2] - (logits[against] if against else logits.mean()))
    assert split.edits == 0
    for block in range(small.spec.blocks):
        assert split.sources(block).sum(axis=1) == near(split.heads[block])
        assert split.units(block).sum() == near(split.mlps[block])


def test_a_piece_is_what_the_logit_loses_without_that_write(small):
    run = small.run(IDS)
    split, held = run.attribute(2, 7), Edit.patch("ln_final.scale", (), run)
    head = Edit.add("blocks.1.resid_post", -1, -run["blocks.0.attn.result", -1, 1])
    unit = Edit.zero("blocks.1.mlp.post", (-1, 3))
    for edit, piece, written_by_edits in (head, split.heads[0, 1], 1), (unit, split.units(1)[3], 0):
        without = small.run(IDS, edits=[edit, held]).attribute(2, 7)
        assert split.total - without.total == near(piece)
        assert without.edits == near(-piece * written_by_edits)


def test_tinys_answer_comes_from_the_token_after_the_earlier_copy(load):
    run = load("tiny").run("abcdab")
    assert np.argmax(run["blocks.1.attn.pattern", 0, -1]) == 2
    split = run.attribute("c", "d")
    assert split.mlps[1] == near(split.total)


@pytest.mark.parametrize(
    "name", ["attn.z", "attn.result", "attn_out", "mlp_out", "resid_mid", "resid_post"]
)
def test_a_write_that_is_switched_off_gets_no_credit(small, name):
    edits = [Edit.zero(f"blocks.1.{name}"), Edit.scale("ln_final.out", (-1, slice(3)), 2)]
    split = small.run(IDS, edits=edits).attribute(2, 7)
    assert split.edits == near(0)
    assert split.sources(1).sum(axis=1) == near(split.heads[1])
    assert split.heads[1].any() == (name == "mlp_out")
    assert bool(split.mlps[0]) == ("resid" not in name)
    assert name not in ("mlp_out", "resid_post") or split.mlps[1] == 0
