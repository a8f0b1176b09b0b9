"""Models and runs print as tables, and names complete."""

import re
from xml.etree import ElementTree

import pytest
from IPython.lib.pretty import pretty

import exploded
from exploded import Edit
from exploded.basics.visible import visible


def rows(thing):
    return [re.split(r" {2,}", line.strip()) for line in str(thing).splitlines()]


def test_a_model_shows_one_block_whose_parameters_add_up():
    gpt2 = exploded.describe("gpt2")
    assert ["mlp.pre", "T × 3072", "token, unit", "2,362,368"] in rows(gpt2)
    assert ["logits", "T × 50257", "token, vocabulary", "tied"] in rows(gpt2)
    counted = re.findall(r"^( *)\S+  .*  ([\d,]+)$", str(gpt2), re.M)
    assert (
        sum(int(n.replace(",", "")) * (12 if inside else 1) for inside, n in counted) == 124439808
    )
    large = str(exploded.describe("llama-3.1-405b"))
    assert "blocks.N, for N from 0 to 125" in large
    assert large.count("attn.pattern") == 1


def test_an_encoder_decoder_tells_source_from_target(load):
    assert ["cross_attn.pattern", "8 × T × S", "head, token, source"] in rows(
        exploded.describe("t5-small")
    )
    run = load("textbook").run([1, 2, 3], target=[1, 2])
    heads = run.model.spec.heads
    assert ["cross_attn.pattern", f"{heads} × 2 × 3", "head, token, source"] in rows(run)


def test_a_run_shows_its_tokens_edits_and_guess(load):
    text = str(load("tiny").run("abc d\nab", edits=[Edit.zero("blocks.0.mlp_out", -1)]))
    assert "tokens: a  b  c  ␣  d  ↵  a  b\nedits: zero blocks.0.mlp_out[7]\nnext: c " in text
    assert "… 18 more …" in str(load("tiny").run("a" * 50))
    assert "as far as blocks.0" in str(next(load("tiny").stream("a")))
    assert "not finite" in str(load("tiny").run("a", edits=[Edit.set("logits", (), float("nan"))]))


def test_token_text_stays_text(load):
    run = load("tiny").run("<b>&$\x1b")
    root = ElementTree.fromstring(run._repr_html_())
    assert ["".join(code.itertext()) for code in root.find("p[2]")] == [*"<b>&$", "\\x1B"]
    assert "\x1b" not in str(run)


def test_a_list_of_runs_stays_short(load):
    run = load("tiny").run("ab")
    assert pretty(run) == str(run)
    assert pretty([run]) == "[<Run of tiny on 2 tokens>]"
    assert repr(load("tiny").run("a")) == "<Run of tiny on 1 token>"


@pytest.mark.parametrize(
    ("text", "shown"),
    [("", "∅"), ("\u0301", "◌\u0301"), ("\u202e", "U+202E"), (" של", "\u2066␣של\u2069")],
)
def test_nothing_is_invisible_or_reorders_its_neighbours(text, shown):
    assert visible(text) == shown


@pytest.mark.parametrize("typed", ["pattern", "patern", "blocks.0.pattern"])
def test_the_end_of_a_name_suggests_all_of_it(load, typed):
    with pytest.raises(exploded.Error, match=r"Did you mean 'blocks\.0\.attn\.pattern'"):
        load("tiny").run("a")[typed]
