"""The prompt, the token rows, the rail and the keys, for designs other than GPT-2's."""

import numpy as np
import pytest
from playwright.sync_api import Page, expect

import exploded
from browser.screen import addressed, settle, shown_run, visit


def chips(page: Page, sequence: str):
    return page.get_by_role("group", name=f"{sequence} tokens").locator(".chip")


def tints(page: Page, sequence: str) -> list[float]:
    squared = "chips => chips.map((chip) => chip.style.getPropertyValue('--tint') ** 2)"
    return chips(page, sequence).evaluate_all(squared)


def test_both_sequences_are_typed_tinted_stepped_through_and_written(page, server):
    visit(page, server, model="textbook", prompt="1 3 0", block=0, head=1, flat="on")
    page.get_by_role("textbox", name="Target").fill("4 1")
    expect(chips(page, "Target").locator("code")).to_have_text(["2", "4", "1"])
    run = exploded.load("textbook").run([1, 3, 0], target=[2, 4, 1])
    assert tints(page, "Source") == pytest.approx(run["decoder.blocks.0.cross_attn.pattern"][1, 2])

    chips(page, "Source").nth(2).click()
    selected = page.locator(".block[aria-pressed=true]")
    expect(selected).to_have_attribute("data-stack", "encoder")
    pattern = run["encoder.blocks.0.attn.pattern"]
    assert tints(page, "Source") == pytest.approx(pattern[1, 2])
    others = pattern[:, 2, :2].mean(axis=0)
    expect(selected).to_have_text(f"0{[1, 3][np.argmax(others)]}{others.max():.0%}")

    page.mouse.move(0, 0)
    page.keyboard.press("ArrowRight")
    expect(chips(page, "Target").first).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("ArrowDown")
    expect(page.locator("[data-stack=encoder][data-block='1']")).to_have_attribute(
        "aria-pressed", "true"
    )

    page.get_by_role("button", name="Next token").click()
    likeliest = str(run["logits"][-1].argmax())
    expect(chips(page, "Target").locator("code")).to_have_text(["2", "4", "1", likeliest])
    expect(chips(page, "Target").last).to_have_attribute("aria-pressed", "true")
    page.locator(".candidates [aria-pressed=false]").first.click()
    expect(chips(page, "Target").last).not_to_have_attribute("data-id", likeliest)
    page.get_by_role("button", name="Step back").click()
    expect(chips(page, "Target")).to_have_count(3)
    expect(chips(page, "Source").locator("code")).to_have_text(["1", "3", "0"])

    # Neither prompt means anything to the next model.
    page.get_by_label("Other models").click()
    page.get_by_role("group", name="Built in").get_by_text("Packed block").click()
    expect(page.get_by_label("Rows of x")).to_have_value("8")
    expect(page.locator(".chip")).to_have_count(8)
    settle(page)
    expect(
        page.locator(".write-buttons, .block .word, [data-later=true], .problems")
    ).to_have_count(0)


@pytest.mark.real_models
def test_t5_writes_its_translation_under_one_head_that_follows_the_source(page, server):
    exploded.download("t5-small")
    visit(page, server, model="t5-small", flat="on")
    block = page.locator(".block[aria-pressed=true]").get_attribute("data-block")
    head = page.get_by_text("Cross-attention, head").text_content()
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".written output")).to_have_text("Stopped at the end token")
    expect(page.locator(".running")).to_have_text("Das Haus ist klein.</s>")
    expect(page.locator(".block[aria-pressed=true]")).to_have_attribute("data-block", block)
    expect(page.get_by_text("Cross-attention, head")).to_have_text(head)
    assert not {"block", "head"} & addressed(page).keys()

    path = f"tensors/decoder.blocks.{block}.cross_attn.pattern?index={head.split()[-1]},1:5"
    source = chips(page, "Source").locator(".token-text").all_text_contents()
    looks = np.argmax(shown_run(page, server, path)["values"], axis=1)
    assert [source[at] for at in looks] == ["␣The", "␣house", "␣is", "␣small"]
