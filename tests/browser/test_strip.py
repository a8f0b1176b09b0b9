"""The strip of tokens: hovering, and prompts longer than the window."""

import re

import pytest
from playwright.sync_api import Page, expect

from browser.screen import shown_run, visit

TINTS = "chips => chips.map((chip) => chip.style.getPropertyValue('--tint') ** 2)"


def chip(page: Page, position: int):
    return page.locator(f".chip[data-at='{position}']")


def test_hovering_shows_where_a_token_looks_and_asks_for_nothing(page, server):
    visit(page, server, prompt="abcdabcd", block=1, head=0)
    pattern = shown_run(page, server, "tensors/blocks.1.attn.pattern?index=0")["values"]
    expect(page.locator(".token-row")).to_have_attribute("data-ready", "true")
    page.wait_for_load_state("networkidle")
    asked: list[str] = []
    page.on("request", lambda request: asked.append(request.url))
    for position, source in [(4, "b"), (5, "c")]:
        chip(page, position).hover()
        weights = pattern[position]
        expect(page.locator(".row-label p")).to_have_text(f"{max(weights):.3f} on “{source}”")
        assert page.locator(".chip").evaluate_all(TINTS) == pytest.approx(weights, abs=1e-6)
    page.locator(".brand").hover()
    expect(page.locator(".row-label h2")).to_have_text("Following “d”")
    assert asked == []


@pytest.mark.real_models
def test_a_full_context_has_an_overview_and_only_some_chips(page, real_server):
    prompt = " one two three four" * 256
    visit(page, real_server, model="gpt2", prompt=prompt, block=5, head=5, flat="on")
    expect(page.locator(".prompt output")).to_have_text("1,024 tokens")
    expect(chip(page, 1023)).to_be_in_viewport()
    assert page.locator(".chip").count() == 256

    page.get_by_label("Followed position").fill("300")
    expect(chip(page, 300)).to_have_attribute("aria-pressed", "true")
    expect(chip(page, 300)).to_be_in_viewport()
    window = page.locator(".overview .window")
    first, count = (int(window.get_attribute(name)) for name in ["x", "width"])
    assert first < 300 < first + count < first + 30

    # Scrolling carries on past the chips that were there.
    expect(chip(page, 100)).to_have_count(0)
    for position in range(280, 80, -20):
        chip(page, position).scroll_into_view_if_needed()
        expect(chip(page, position)).to_be_in_viewport()
    expect(page.locator(".token-row")).to_have_attribute("data-ready", "true")
    chip(page, 100).hover()
    weights = shown_run(page, real_server, "tensors/blocks.5.attn.pattern?index=5,100")["values"]
    expect(page.locator(".row-label p")).to_contain_text(f"{max(weights):.3f} on")


def test_the_first_click_on_the_overview_follows_a_token(page, server):
    visit(page, server, prompt="abcd" * 50, flat="on")
    page.get_by_label("Followed position").click()  # In its middle.
    followed = page.locator(".chip[aria-pressed=true]")
    expect(followed).to_have_attribute("data-at", re.compile("^(99|100)$"), timeout=5000)
