"""The inspector's sums and sentences, under edits and sampling settings."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.inspector import numbers, step_columns, values
from browser.screen import settle, visit

LONG = "the quick brown fox jumps"
BOOK = {"model": "textbook", "prompt": "2 0 3", "target": "1 3", "block": 1, "flat": "on"}


def test_steps_show_the_whole_sum_and_the_cut_that_follows_it(page, server, load):
    scores = load("tiny").run(LONG)["blocks.1.attn.scores", 3, -1].astype(float)
    powers = np.exp(scores - scores.max())
    key, last = int(scores.argmax()), len(LONG) - 1
    link = {"prompt": LONG, "block": 1, "head": 3, "tab": "steps", "key": key, "flat": "on"}
    visit(page, server, **link, edits=f"zero blocks.1.attn.pattern 3,{last},{key}")
    steps = step_columns(page)
    assert list(steps) == ["q·k", "scaled", "masked", "exp", "softmax", "edited"]
    totals = [powers.sum(), 1, 1 - 1 / powers.sum()]
    assert numbers(page, ".softmax .total td") == pytest.approx(totals, abs=1e-3)
    rest = numbers(page, ".softmax .rest td")
    assert steps["exp"].sum() + rest[0] == pytest.approx(powers.sum(), abs=5e-3)
    assert steps["exp"] / totals[0] == pytest.approx(steps["softmax"], abs=1e-3)
    assert numbers(page, ".softmax [data-selected=true] td")[-1] == 0
    expect(page.locator(".weights .footnote")).to_contain_text("not shared out again")
    assert page.locator(".table-frame").evaluate("box => box.scrollWidth <= box.clientWidth")

    page.locator(".pair").get_by_label("Head").fill("2")
    expect(page.locator(".softmax thead th").last).to_have_text("softmax")


def test_a_lesson_has_the_steps_of_a_head_and_token_that_no_view_shows(
    page, server, load, tmp_path
):
    view = {"link": "prompt=abcab&block=0&head=0&tab=steps&flat=on"}
    lesson = page.request.post(f"{server}/api/lessons", data={"views": [view]})
    (tmp_path / "lesson.html").write_bytes(lesson.body())
    page.goto((tmp_path / "lesson.html").as_uri())
    settle(page)
    page.locator(".chip").nth(3).click()
    page.locator(".pair").get_by_label("Head").fill("2")
    expect(page.locator(".pair .barcodes .label").first).to_contain_text("“a”")
    settle(page)
    run = load("tiny").run("abcab")
    products = run["blocks.0.attn.k", :, 2] @ run["blocks.0.attn.q", 3, 2]
    assert step_columns(page)["q·k"] == pytest.approx(products, abs=0.01)
    weights = run["blocks.0.attn.pattern", 2, 3]
    assert step_columns(page)["softmax"] == pytest.approx(weights, abs=1e-3)


def test_a_traced_chance_opens_on_the_number_that_was_clicked(page, server):
    visit(page, server, **BOOK, temperature=0.5, top_k=2)
    probs = np.sort(values(page, server, "probs", "-1"))[::-1]
    squares = probs**2
    chances = [probs[0], squares[0] / squares.sum(), squares[0] / squares[:2].sum()]
    clicked = page.locator(".next-token .value").first
    expect(clicked).to_have_text(f"{chances[-1]:.1%}")
    clicked.click()
    expect(page.locator(".arithmetic .headline b")).to_have_text(
        [f"{chances[-1]:.1%}", f"{probs[0]:.3f}"]
    )
    expect(page.locator(".chance tbody th")).to_have_text(["model", "temp. 0.5", "top-k 2"])
    assert numbers(page, ".chance td:last-child") == pytest.approx(chances, abs=1e-3)


def test_a_scaled_unit_traces_on_through_the_edit(page, server, load):
    name = "blocks.0.mlp.post"
    plain = load("tiny").run("abc")[name, 2]
    unit = int(plain.argmax())
    link = {"prompt": "abc", "mode": "trace", "walk": f"{name}*2,{unit}", "flat": "on"}
    visit(page, server, **link, edits=f"scale {name} 2 value:3")
    expected = [plain[unit], 3 * plain[unit]]
    assert numbers(page, ".through-edits dd") == pytest.approx(expected, abs=1e-3)
    assert numbers(page, ".bend header b") == pytest.approx(expected[:1], abs=1e-3)
    page.locator(".terms button.name").first.click()
    expect(page.locator(".walk [aria-current]")).to_have_attribute("title", re.compile("ln2.out"))


@pytest.mark.parametrize(
    ("link", "edit", "section"),
    [
        ({"tab": "steps", "head": 1}, "cross_attn.z :,1", "mix"),
        ({"part": "ln2.out"}, "ln2.normalized 2,0", "norm-channel"),
        ({"part": "mlp.post"}, "mlp.post 2", "unit-curve"),
        ({"part": "resid_post"}, "ln2.in 2", "writes"),
    ],
)
def test_a_worked_result_says_when_an_edit_has_changed_it(page, server, link, edit, section):
    visit(page, server, **BOOK, **link, edits=f"zero decoder.blocks.1.{edit}")
    expect(page.locator(f".{section} .edited-note")).to_contain_text(edit.split()[0])


def test_what_leaves_out_the_settings_or_the_edits_says_so(page, server):
    link = {**BOOK, "temperature": 0.5, "edits": "scale logits 2,1 value:2"}
    visit(page, server, **link, part="resid_post", tab="lens")
    expect(page.locator(".lens .lesson")).to_contain_text("out temp. 0.5 and your edits after")
    visit(page, server, **link, mode="trace", trace="word")
    expect(page.locator(".logit-split .headline")).to_contain_text("likely, before temp. 0.5")
    visit(page, server, **link, part="attn.pattern", tab="grid")
    expect(page.locator(".roles")).to_contain_text("without your edits")
