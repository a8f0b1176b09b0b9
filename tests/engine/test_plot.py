"""Figures hold the run's own numbers, at their positions, with token text as text."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import exploded
from exploded import Edit, plot

ROOT = Path(__file__).parents[2]
CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
TEMPLATES = ROOT / "engine" / "exploded" / "plot" / "templates"


@pytest.fixture(scope="module")
def run(load):
    return load("tiny").run("a<b $a<\n")


def notes(figure):
    return html.unescape(figure.layout.title.subtitle.text.replace("<br>", " "))


def test_plotly_waits_until_a_figure_is_wanted():
    check = "import sys, exploded, exploded_app; assert not {'plotly', 'fastapi'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", f"{check}; exploded.plot.lens"], check=True)


def test_the_templates_have_the_pages_light_colours():
    sheet = (ROOT / "static" / "src" / "styles" / "tokens.css").read_text("utf-8")
    light = dict(re.findall(r"(--[\w-]+): (.+);", sheet.replace('"', "")))  # It comes last.
    texts = "".join(path.read_text("utf-8") for path in TEMPLATES.glob("*.json"))
    used = {name: light[name] for name in re.findall(r"var\((--.+?)\)", texts)}
    assert json.loads((TEMPLATES / "tokens.json").read_text("utf-8")) == used


def test_a_head_has_its_pattern_with_masked_cells_blank_and_tokens_by_position(run):
    figure = plot.attention(run, 1, 0)
    [trace], axis = figure.data, figure.layout.xaxis
    assert_array_equal(np.isnan(trace.z), np.triu(np.ones((8, 8), bool), 1))
    assert_array_equal(np.nan_to_num(trace.z), run["blocks.1.attn.pattern", 0])
    assert list(axis.tickvals) == list(trace.x) == list(range(8))
    assert axis.ticktext == ("a", "&#60;", "b", "␣", "&#36;", "a", "&#60;", "↵")


def test_heads_are_picked_by_block_or_by_pairs(run):
    assert len(plot.attention(run, -1).data) == 4
    figure = plot.attention(run, np.array([[0, 2], [1, 0]]), queries=range(-3, 0), keys=slice(4))
    assert [each.text for each in figure.layout.annotations] == ["0.2", "1.0"]
    assert_array_equal(figure.data[0].z, run["blocks.0.attn.pattern", 2, -3:, :4])
    assert "Queries 5 to 7 of 8. Keys 0 to 3 of 8." in notes(figure)


def test_an_edited_weight_outside_the_scale_widens_it(run):
    figure = plot.attention(run.again([Edit.set("blocks.0.attn.pattern", (0, 2, 1), -3)]), 0, 0)
    assert (figure.layout.coloraxis.cmin, figure.layout.coloraxis.cmax) == (-3, 1)
    assert "with 1 edit." in notes(figure)


def test_cross_attention_has_the_target_down_and_the_source_across(load):
    run = load(CHECKPOINTS / "t5-relu-tied-v4").run([5, 6, 7, 8], target=[1, 2])
    figure = plot.attention(run, "decoder.blocks.1.cross_attn", 1)
    assert_array_equal(figure.data[0].z, run["decoder.blocks.1.cross_attn.pattern", 1])
    assert figure.layout.xaxis.ticktext == ("⟨5⟩", "⟨6⟩", "⟨7⟩", "⟨8⟩")
    assert figure.layout.yaxis.ticktext == ("⟨1⟩", "⟨2⟩")
    assert len(plot.attention(run, "encoder.blocks.0.attn", 0).layout.yaxis.ticktext) == 4
    assert [each.name for each in plot.stream(run).data] == ["stream", "attention", "cross", "MLP"]
    assert "cross 1" in plot.head_roles(run.model).layout.yaxis.ticktext


def test_a_long_prompt_is_pooled_or_cut_and_says_so(load):
    model = load(CHECKPOINTS / "llama-llama3-v5-long")
    run = model.run(np.random.default_rng(0).integers(model.spec.vocabulary, size=512))
    figure = plot.attention(run, 0, 1)
    largest = run["blocks.0.attn.pattern", 1].reshape(256, 2, 256, 2).max(axis=(1, 3))
    assert_allclose(np.nan_to_num(figure.data[0].z), largest, atol=1e-6)
    assert list(figure.data[0].x[:2]) == [0.5, 2.5]
    assert "largest of up to 2 × 2 tokens" in notes(figure)
    assert "largest of up to 2 tokens" in notes(plot.mlp(run, 0))
    assert "Positions 502 to 511 of 512." in notes(plot.lens(run))
    window = plot.attention(run, 0, 1, queries=range(400, 500), keys=range(400, 500))
    assert window.layout.yaxis.labelalias["450"] == f"⟨{run.ids[450]}⟩ 450"


def test_the_other_figures_hold_the_runs_numbers(load):
    run = load(CHECKPOINTS / "gpt2-tanh-gelu").run([3, 1, 4, 1, 5])
    post, logits = run["blocks.1.mlp.post"], run["logits", 2]
    units = np.argsort(-np.abs(post[2]))[:3]
    assert_array_equal(plot.mlp(run, 1, 3, position=2).data[0].z, post[:, units].T)
    assert plot.mlp(run, 1, [7, 2]).layout.yaxis.ticktext == ("7", "2")
    lengths = [
        np.linalg.norm(run[f"blocks.1.{n}", 2]) for n in ("resid_post", "attn_out", "mlp_out")
    ]
    assert_allclose([each.y[1] for each in plot.stream(run, 2).data], lengths, rtol=1e-5)
    assert_allclose(plot.lens(run).data[0].z[-1], run["probs"].max(axis=1), rtol=1e-4)
    assert plot.rank(run, int(np.argsort(-logits)[6]), 2).data[0].y[-1] == 7
    assert_allclose(plot.logits(run, 2, 4).data[0].x, np.sort(run["probs", 2])[:-5:-1], rtol=1e-5)
    assert [sum(each.y) for each in plot.histogram(run, top_k=3).data[:2]] == [len(logits), 3]


def test_a_sweep_shows_the_change_from_the_unedited_value(load):
    run, source = load("tiny").run("abcdab"), load("tiny").run("abxdab")
    pair, unedited = exploded.Pair(run, source, "c", "x"), run.attribute("c", "x").total
    figure = plot.sweep(exploded.sweep("patch_stream", [pair]))
    values = exploded.patch_stream(run, source, "c", "x")
    assert_allclose(figure.data[0].z, values - unedited, atol=1e-3)
    assert figure.data[0].zmin == -figure.data[0].zmax == -np.abs(figure.data[0].z).max()
    assert figure.layout.xaxis.ticktext == tuple("abcdab")
    assert "logit(“c”) − logit(“x”)" in notes(figure)
    assert_array_equal(plot.sweep([[1, 2, 9]]).data[0].z, [[-1, 0, 7]])
    assert_array_equal(plot.sweep([[1, 2, 9]], unedited=1).data[0].z, [[0, 1, 8]])


def test_a_sweep_with_no_rival_says_that_it_shows_a_log_probability(load):
    run = load("tiny").run("abcdab")
    alone, rivalled = exploded.Pair(run, None, "c"), exploded.Pair(run, None, "c", "x")
    for pairs, words in [
        ([alone], "the log-probability of “c”"),
        ([alone, alone], "the mean log-probability of 2"),
        ([alone, rivalled], "the mean log-probability or logit difference of 2"),
    ]:
        assert words in notes(plot.sweep(exploded.sweep("ablate_heads", pairs)))


def test_head_roles_find_tinys_induction_head(load):
    scores = plot.head_roles(load("tiny"), "induction").data[0].z
    assert np.unravel_index(scores.argmax(), scores.shape) == (1, 0)


def test_a_thread_runs_from_the_word_looked_at_and_says_what_cutting_it_does(load):
    run = load("tiny").run("abcdefghijklmnopqrstuvwxyz< abc")
    found = run.paths(toward="d", against="b")
    figure, strongest = plot.paths(found, threads=1, mlps=0), found.threads[0]
    cell = (strongest.head, strongest.token, strongest.source)
    change = run["logits", -1] - run.edited(Edit.zero(strongest.name, cell))["logits", -1]
    [label], line = figure.layout.annotations, figure.data[-1]
    written = float(label.text.split()[0].replace("−", "-"))
    assert written == pytest.approx(change[ord("d")] - change[ord("b")], abs=0.006)
    names = [figure.layout.xaxis.ticktext[round(line.x[end])] for end in (0, -1)]
    assert [int(name.split()[-1]) for name in names] == [strongest.source, strongest.token]
    assert list(line.y) == sorted(line.y) and label.y in line.y
    assert f"Left out: {31 - len(figure.layout.xaxis.ticktext)} tokens" in notes(figure)


def test_a_thread_between_two_towers_leaves_the_source_for_the_target(load):
    run = load("textbook").run([1, 2, 3], target=[1, 2])
    figure = plot.paths(run.paths(), threads=48)
    crossing = [line for line in figure.data if (line.name or "").startswith("cross")]
    assert crossing and all(line.x[0] < len(run.source_tokens) <= line.x[-1] for line in crossing)
    assert np.diff([label.y for label in figure.layout.annotations]).min() >= 16


@pytest.mark.parametrize("name", ["textbook", "packed-block", *sorted(CHECKPOINTS.glob("*-v4"))])
def test_every_design_is_drawn_even_on_one_token(load, name):
    run = load(name).run([1])
    figures = [plot.attention(run, 0), plot.mlp(run, 0), plot.stream(run)]
    if "logits" in run:
        figures += [plot.lens(run), plot.rank(run, 1), plot.logits(run), plot.histogram(run)]
        figures.append(plot.paths(run.paths()))
    assert all(json.loads(each.to_json())["data"] for each in figures)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda run: plot.attention(run.model, 0), "model.run"),
        (lambda run: plot.attention(run, 2), "no block 2"),
        (lambda run: plot.attention(run, "blocks.1.atn"), "Did you mean 'blocks.1.attn'"),
        (lambda run: plot.attention(run, 0, 4), "0 to 3"),
        (lambda run: plot.attention(run, [0, 1]), "a list such as"),
        (lambda run: plot.attention(run, 0, []), "empty"),
        (lambda run: plot.attention(run, 0, keys=range(9, 12)), "consecutive"),
        (lambda run: plot.attention(run, 0, keys=[1, 3]), "consecutive"),
        (lambda run: plot.mlp(run, 0, [99]), "0 to 31"),
        (lambda run: plot.mlp(run, 0, position=8), "0 to 7"),
        (lambda run: plot.stream(run, stack="encoder"), "no separate encoder"),
        (lambda run: plot.rank(run, "ab"), "2 tokens"),
        (lambda run: plot.logits(run, count=0), "1 or more"),
        (lambda run: plot.paths(run), "run.paths"),
        (lambda run: plot.paths(run.paths(), threads=-1), "0 or more"),
        (lambda run: plot.sweep([1, 2]), "2-D"),
        (lambda run: plot.sweep([[1], [2, 3]]), "2-D"),
        (lambda run: plot.head_roles(run.model, "inducton"), "Did you mean 'induction'"),
        (lambda run: plot.head_roles(exploded.describe("gpt2")), "weights"),
    ],
)
def test_a_mistake_is_explained(run, draw, cause):
    with pytest.raises(exploded.Error, match=cause):
        draw(run)
