"""Real models and blueprints."""

import re

import pytest
from playwright.sync_api import Page, expect

from browser.screen import chip_ids, settle, shown_run, visit

# Every panel's text stays inside the window and inside its panel.
SPILLS = """() => [...document.querySelectorAll(
    "html, .app > *, .row-label, .blocks, .inspector-part, .section, .formula"
)].filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className || "html")"""


def assert_fits(page: Page) -> None:
    for width, height in [(1280, 720), (1920, 1080), (1440, 900)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(SPILLS) == []
        assert page.evaluate("document.documentElement.scrollHeight") == height


@pytest.mark.real_models
def test_from_gpt2s_first_screen_to_the_same_token_in_llama(page, real_server):
    prompt = "When Mary and John went to the store, John gave a drink to"
    visit(page, real_server)
    expect(page.get_by_label("Prompt")).to_have_value(prompt)
    expect(page.locator(".about header")).to_contain_text("block 9")
    expect(page.locator(".looks h3")).to_have_text("Where “to” looks in head 6")
    expect(page.locator(".looks .bar-row").nth(1)).to_have_text(re.compile(r"^␣Mary\D*0\.492$"))
    expect(page.locator(".next-token .bar-row").first).to_have_text(re.compile(r"^␣Mary\D*44\.6%$"))
    expect(page.locator(".block[aria-pressed=true]")).to_have_text("9them76%")
    expect(page.locator(".stats")).to_contain_text("124,439,808 parameters")
    expect(
        page.locator(".stats").get_by_text("KV cache 72 KiB per token (fp32)")
    ).to_be_in_viewport()
    page.locator(".stats").click()
    expect(page.locator(".details")).to_contain_text("KV cache per token (float32)72 KiB")
    page.keyboard.press("Escape")
    assert_fits(page)

    page.get_by_label("Prompt").fill("The capital of France is")
    expect(page.locator(".next-token .bar-row").first).to_have_text(re.compile(r"^␣the\D*8\.5%$"))
    assert chip_ids(page) == [464, 3139, 286, 4881, 318]
    page.locator(".chip").nth(3).click()
    page.get_by_role("button", name="Llama", exact=True).click()
    expect(page.locator(".app")).to_have_attribute("data-model", "smollm2-135m")
    settle(page)

    expect(page.locator(".stats")).to_contain_text("SmolLM2-135M (Llama architecture)")
    expect(page.get_by_label("Prompt")).to_have_value("The capital of France is")
    expect(page.locator(".row-label h2")).to_have_text("Following “France”")
    expect(page.locator(".block .word")).to_have_count(30)
    expect(page.get_by_label("Key/value head 1").locator(".number")).to_have_text(["3", "4", "5"])
    page.locator("[data-block='4']").click()
    page.get_by_label("Head 7", exact=True).click()
    weights = shown_run(page, real_server, "tensors/blocks.4.attn.pattern?index=7,3,:4")["values"]
    expect(page.locator(".looks .value")).to_have_text([f"{weight:.3f}" for weight in weights])
    assert_fits(page)


def test_a_size_without_weights_is_a_blueprint_with_true_counts(page, server):
    visit(page, server)
    page.get_by_label("Other models").click()
    page.get_by_role("button", name="Llama 3 8B").click()
    expect(page.locator(".stats")).to_contain_text("8,030,261,248 parameters")
    # 2 × 32 blocks × 8 key/value heads × 128 channels × 4 bytes.
    expect(page.locator(".stats")).to_contain_text("KV cache 256 KiB per token")
    expect(page.locator(".offer")).to_contain_text("hf auth login")
    expect(page.get_by_role("button", name="Get the weights")).to_contain_text("GB")
    expect(page.get_by_role("button", name="Run SmolLM2-135M now")).to_be_visible()
    expect(page.locator(".head-group")).to_have_count(8)
    expect(page.locator(".chip, .bar-row, .head canvas")).to_have_count(0)
    assert_fits(page)


def test_the_largest_blueprint_lists_every_block_and_head(page, server):
    visit(page, server, model="llama-3.1-405b", block=3)
    expect(page.locator(".block")).to_have_count(126)
    expect(page.locator(".head")).to_have_count(128)
    expect(page.locator("[data-block='3']")).to_be_in_viewport()
    assert_fits(page)


def test_unpublished_weights_are_not_offered(page, server):
    visit(page, server, model="gpt3")
    expect(page.locator(".offer")).to_contain_text("never published")
    expect(page.locator(".offer button")).to_have_count(1)
