"""Traces, edits and sweeps on an encoder-decoder and on a block alone."""

import re

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.inspector import press
from browser.screen import offered, settle, shown_run, visit
from browser.servers import api
from browser.test_sweeps import drawn, run_sweep
from browser.test_trace import added_up, step

# No source token is the target's token at the same position.
TEXTBOOK = {"model": "textbook", "prompt": "1 3 0", "target": "4 4"}


def expect_run(page: Page, server: str, **recipe: object) -> None:
    expect(page.locator(".app")).to_have_attribute("data-run", api(server, "runs", recipe)["id"])
    settle(page)


def test_a_logit_is_traced_through_cross_attention_to_a_source_token(page, server):
    visit(page, server, **TEXTBOOK, mode="trace", trace="word", block=1, head=0, flat="on")
    best, second = shown_run(page, server, "top?count=2")
    lead = best["logit"] - second["logit"]
    assert added_up(page, ".logit-split") == pytest.approx(lead, abs=1e-3)
    page.get_by_role("button", name="and not").click()
    press(page, "No rival")
    expect(page.locator(".logit-split .headline")).to_contain_text("less the mean logit")
    settle(page)
    mean = np.mean(shown_run(page, server, "tensors/logits?index=-1")["values"])
    assert added_up(page, ".logit-split") == pytest.approx(best["logit"] - mean, abs=1e-3)
    expect(page.locator(".writer h3")).to_have_text("Cross head 1.0, by source")
    split = shown_run(page, server, f"attribution?toward={best['id']}")
    assert added_up(page, ".writer") == pytest.approx(split["cross_heads"][1][0], abs=1e-3)
    assert sorted(page.locator(".writer .name").all_text_contents()) == ["01", "13", "20"]

    mix = "decoder.blocks.1.cross_attn.z*2,0,1"
    visit(page, server, **TEXTBOOK, mode="trace", walk=mix, flat="on")
    expect(page.locator(".cell .lesson")).to_contain_text("Each source token")
    row = page.locator(".terms .ledger-row", has=page.locator("code", has_text="1"))
    expect(row.locator(".name .token-text")).to_have_text("3")
    row.locator(".operand button").nth(1).click()
    expect(page.locator(".cell .headline")).to_contain_text("for “3” in decoder block")
    cell = step(page)
    page.locator(".terms button.name").first.click()
    expect(page.locator(".cell .headline")).to_contain_text("for “3” in encoder block")
    expect(page).to_have_url(re.compile("tower=encoder"))
    assert cell == "decoder.blocks.1.cross_attn.v[1, 0, 1]"
    added_up(page, ".terms")


def test_both_towers_are_edited_and_swept_and_the_python_agrees(page, server):
    visit(page, server, **TEXTBOOK, mode="edit", block=0, head=1, key=2, flat="on")
    press(page, "Cut this thread")
    expect(page.locator(".edit-list")).to_contain_text("thread from “4” (2) to “0” (2)")
    press(page, "Encoder")
    press(page, "Switch off encoder head 0.1")
    edits = [
        {"kind": "zero", "name": "decoder.blocks.0.cross_attn.pattern", "index": "1,2,2"},
        {"kind": "zero", "name": "encoder.blocks.0.attn.z", "index": ":,1"},
    ]
    expect_run(page, server, **TEXTBOOK, edits=edits)
    page.get_by_role("button", name="Undo all").click()

    press(page, "Sweep")
    press(page, "Open an example pair")
    expect_run(page, server, model="textbook", prompt="2 0 0 0", target="2 0 3 1")
    run_sweep(page)
    expect(page.locator("[data-chart=sweep] .ytick")).to_have_text(
        ["enc 0", "enc 1", "dec 0", "cross 0", "dec 1", "cross 1"]
    )
    np.testing.assert_allclose(offered(page, ".sweep-map"), drawn(page), atol=1e-3)
    page.locator(".sweep-map .bar-row").get_by_text("cross 0.0").click()
    page.get_by_role("button", name="Patch cross-attention head 0.0").click()
    page.get_by_role("button", name="Next token").click()
    expect(page).to_have_url(re.compile("length:4"))
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    chances = shown_run(page, server, "tensors/probs?index=-1")["values"]
    np.testing.assert_allclose(offered(page, ".side-by-side"), chances, atol=1e-5)


def test_a_block_alone_offers_what_works_and_says_when_an_edit_overflows(page, server):
    link = {"model": "packed-block", "prompt": "2", "flat": "on"}
    visit(page, server, **link, mode="trace", walk="blocks.0.resid_pre*1,5")
    expect(page.get_by_role("button", name="Why this word")).to_have_count(0)
    page.locator(".terms button.name").click()
    expect(page.locator(".cell .lesson")).to_contain_text("given, not learned")
    assert step(page) == "x[1, 5]"

    visit(page, server, **link, mode="edit", edits="scale blocks.0.attn.q value:1e39")
    expect(page.locator(".edit-tools button")).to_have_text(["Switch off", "Any"])
    expect(page.get_by_role("alert")).to_contain_text("NaN or infinite")
    page.get_by_role("button", name="Undo all").click()
    expect_run(page, server, model="packed-block", prompt="2")
