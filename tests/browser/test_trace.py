"""Trace and "Why this word" against the API's numbers."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.inspector import numbers, offered_lines, press, run_lines, values
from browser.screen import addressed, settle, shown_run, visit
from browser.servers import api

LINK = {"prompt": "abcdXabcd", "flat": "on"}
X = ord("X")
MARY, JOHN = 5335, 1757


def added_up(page: Page, section: str) -> float:
    """A ledger's total, having checked that its rows come to it."""
    *rows, total = numbers(page, f"{section} :is(.ledger-row, tfoot) .term")
    assert sum(rows) == pytest.approx(total, rel=1e-4, abs=0.0006 * (len(rows) + 1))
    return total


def step(page: Page) -> str:
    settle(page)
    return page.locator(".walk [aria-current]").get_attribute("title")


def go(page: Page, fragment: str) -> None:
    page.evaluate("hash => (location.hash = hash)", f"prompt={LINK['prompt']}&flat=on&{fragment}")


def test_a_walk_leads_from_a_probability_to_the_embedding_table(page, server):
    visit(page, server, **LINK)
    page.locator(".next-token .value").first.click()
    expect(page.locator(".walk [aria-current]")).to_have_attribute("title", f"probs[8, {X}]")
    while not (cell := step(page)).startswith("embed.weight"):
        name, index = cell[:-1].replace(" ", "").split("[")
        answer = shown_run(page, server, f"explain/{name}?index={index}")
        assert numbers(page, ".cell .headline b") == pytest.approx([answer["value"]], abs=1e-3)
        assert added_up(page, ".terms") == pytest.approx(answer["total"], abs=1e-3)
        page.locator(".terms button.name").first.press("Enter")
        expect(page.locator(".walk [aria-current]")).not_to_have_attribute("title", cell)
    assert cell.startswith(f"embed.weight[{ord('d')}, ")
    expect(page.locator(".cell")).to_be_focused()

    page.reload()
    assert step(page) == cell
    page.locator(".walk .fold button").click()
    page.locator(".walk button").nth(1).click()
    expect(page.locator(".walk li")).to_have_count(2)
    assert step(page) == f"logits[8, {X}]"


def test_every_part_has_words_and_rows_that_add_up(page, server):
    visit(page, server, mode="trace", block=0, full="inspector", **LINK)
    form = page.locator(".cell-picker")
    for part in api(server, "models/tiny")["parts"]:
        if part["block"] or part["name"].startswith(("blocks.0.ln2", "ln_final")):
            continue
        form.get_by_label("name").select_option(part["name"])
        form.get_by_label("token", exact=True).press("Enter")
        expect(page.locator(".walk [aria-current]")).to_have_attribute(
            "title", re.compile(re.escape(part["name"] + "["))
        )
        index = step(page).split("[")[1][:-1].replace(" ", "")
        value = values(page, server, part["name"], index).item()
        assert numbers(page, ".cell .headline b") == pytest.approx([value], rel=1e-3, abs=1e-3)
        added_up(page, ".terms")
        text = page.locator(".arithmetic").text_content()
        assert "undefined" not in text and "NaN" not in text


def test_a_unit_shows_its_operands_its_curve_and_its_weights(page, server):
    visit(page, server, part="mlp.post", block=0, **LINK)
    post = values(page, server, "blocks.0.mlp.post", "8")
    unit = np.abs(post).argmax()
    press(page, "Trace")
    expect(page.locator(".cell strong")).to_have_text(f"MLP unit {unit}")
    settle(page)
    inputs = values(page, server, "blocks.0.ln2.out", "8")
    weights = np.array(api(server, "models/tiny/weights/blocks.0.mlp.pre.weight")["values"])
    channel = np.abs(inputs * weights[unit]).argmax()
    operands = numbers(page, ".terms .operand button")
    assert operands[:2] == pytest.approx([inputs[channel], weights[unit, channel]], 1e-3, 1e-3)
    with page.expect_download() as svg:
        press(page, "Save SVG")
    assert f"{post[unit]:#.4g}" in set(ElementTree.parse(svg.value.path()).getroot().itertext())

    page.locator(".terms .rest button").click()
    expect(page.locator(".terms .operand button")).to_have_count(2 * 32)
    added_up(page, ".terms")
    page.locator(".terms .operand button").nth(1).click()
    expect(page.locator(".cell .lesson")).to_contain_text("given, not learned")
    assert step(page) == f"blocks.0.mlp.pre.weight[{unit}, {channel}]"
    page.get_by_label("Slice").fill("2:4, 5:9")
    page.get_by_label("Slice").press("Enter")
    mosaic = page.get_by_role("img", name="blocks.0.mlp.pre.weight[2:4,5:9]")
    mosaic.click(position={"x": 1, "y": 1})
    expect(page.locator(".cell strong")).to_have_text("Weight, unit 2, channel 5")
    assert numbers(page, ".cell .headline b") == pytest.approx([weights[2, 5]], abs=1e-3)


def test_a_coloured_cell_opens_its_trace(page, server):
    corner = {"position": {"x": 1, "y": 1}}
    visit(page, server, part="attn.v", block=1, **LINK)
    mosaic = page.locator(".vector .mosaic")
    mosaic.hover(**corner)
    tip = page.get_by_text("Click to trace it").bounding_box()
    assert tip["y"] + tip["height"] == pytest.approx(mosaic.bounding_box()["y"], abs=16)
    mosaic.click(**corner)
    expect(page.locator(".walk button")).to_have_attribute("title", "blocks.1.attn.v[8, 0, 0]")
    press(page, "About")
    # Here one click follows the row's token.
    page.locator(".token-map .mosaic").nth(4).dblclick(**corner)
    expect(page.locator(".cell .headline")).to_contain_text("for “X” in block")
    assert step(page).startswith("blocks.1.attn.v[4, 0, ")


def test_masked_edited_and_missing_cells_say_so(page, server, tmp_path):
    visit(page, server, mode="trace", walk="blocks.1.attn.scores*0,2,5", **LINK)
    expect(page.locator(".cell .headline b")).to_have_text("−∞")
    expect(page.locator(".cell .lesson")).to_contain_text("Masked")
    go(page, "mode=trace&walk=embed*8,0+embed*99,0")
    expect(page.get_by_text("the walk stops short")).to_be_visible()
    assert step(page) == "embed[8, 0]"

    go(page, "block=0&head=0")
    expect(page.locator(".about header")).to_contain_text("block 0")
    settle(page)
    row = page.locator(".looks .strong")
    row.hover()
    row.get_by_text("Cut this thread").click()
    expect(page.locator(".looks .strong")).to_have_count(0)
    settle(page)
    snippets = offered_lines(page)
    page.locator(".looks .bar-row:has([aria-pressed=true]) .value").click()
    expect(page.locator(".cell .lesson")).to_contain_text("Edited")
    assert step(page) == "blocks.0.attn.pattern[0, 8, 7]"
    expect(page.locator(".through-edits dt").last).to_have_text("Set to 0")
    snippets |= offered_lines(page)
    press(page, "Why this word")
    expect(page.locator(".logit-split")).to_contain_text("Edits")
    added_up(page, ".logit-split")
    run_lines(snippets | offered_lines(page), tmp_path)


def test_a_logit_is_split_down_to_source_tokens_and_units(page, real_server):
    visit(page, real_server, model="gpt2", flat="on")
    page.locator(".next-token header").get_by_text("Why this word?").click()
    page.get_by_role("button", name="and not").click()
    page.get_by_role("searchbox").fill(" John")
    page.get_by_role("group", name="and not which token").get_by_text("␣John", exact=True).click()
    expect(page.locator(".logit-split .headline")).to_contain_text("“␣Mary” less that of “␣John”")
    settle(page)
    logits = values(page, real_server, "logits", "-1")
    assert added_up(page, ".logit-split") == pytest.approx(logits[MARY] - logits[JOHN], abs=1e-3)
    expect(page.locator(".logit-split")).to_contain_text("direct effect, with the final norm's")

    goal = f"toward={MARY}&against={JOHN}"
    split = shown_run(page, real_server, f"attribution?{goal}")
    heads = np.array(split["heads"])
    block, head = np.unravel_index(heads.argmax(), heads.shape)
    writers = heads.sum() + sum(split["mlps"])
    assert added_up(page, ".largest-writers") == pytest.approx(writers, abs=1e-3)
    page.locator(".writer-map i").nth(heads.shape[1]).click()
    expect(page.locator(".writer h3")).to_have_text(f"MLP {len(heads) - 1}, by unit")
    settle(page)
    assert added_up(page, ".writer") == pytest.approx(split["mlps"][-1], abs=1e-3)
    press(page, f"head {block}.{head}")
    expect(page.locator(".writer h3")).to_have_text(f"Head {block}.{head}, by source")
    settle(page)
    assert added_up(page, ".writer") == pytest.approx(heads.max(), abs=1e-3)
    assert serious_findings(page, ".inspector") == []

    page.get_by_label("Weight the drawing's threads").check()
    page.locator(".writer button.name").first.click()
    expect(page.locator(".cell strong")).to_have_text(f"Attention, head {head}, on “Mary”")
    assert addressed(page)["threads"] == "effect"
    assert serious_findings(page, ".inspector") == []
    press(page, "About")
    press(page, "Threads")
    expect(page.locator(".weighting .value")).to_have_count(8)
    sources = shown_run(page, real_server, f"attribution/{block}/sources?{goal}")["values"][head]
    assert max(numbers(page, ".weighting .value")) == pytest.approx(max(sources), abs=1e-3)
