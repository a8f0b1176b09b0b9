"""One part on the whole stage: any part of any design, with the run's own numbers."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.screen import addressed, settle, visit
from command_line import exploded

CROWDED = Path(__file__).with_name("crowded.js").read_text("utf-8")
PLAYING = (
    "document.querySelector('.focus').getAnimations({subtree: true}).map(a => a.animationName)"
)


def button(page: Page, name: str):
    return page.get_by_role("button", name=name, exact=True)


def figures(page: Page) -> list[str]:
    return sorted(page.locator(".focus-figure").all_text_contents())


def test_attention_acts_out_the_runs_weights_once_and_three_ways_lead_out(page, server, load):
    visit(page, server, model="tiny", prompt="ab ac a", block=1, head=0, flat="on")
    before = addressed(page)
    button(page, "Focus").press("Enter")
    expect(button(page, "Show everything")).to_be_focused()
    expect(page.locator(".inspector, .rail")).to_have_count(0)
    settle(page)
    weights = load("tiny").run("ab ac a")["blocks.1.attn.pattern"][0, -1]
    assert figures(page) == sorted(f"{weight:.0%}" for weight in weights if weight >= 0.045)
    assert page.evaluate(PLAYING) == []
    assert serious_findings(page, ".app") == []

    page.emulate_media(reduced_motion="no-preference")
    button(page, "Play it again").click()
    assert {"focus-flash", "focus-draw", "focus-flow"} <= set(page.evaluate(PLAYING))
    # One that went on for ever could not be finished.
    page.evaluate("document.getAnimations().forEach((own) => own.finish())")
    page.emulate_media(reduced_motion="reduce")

    for leave in [
        page.go_back,
        lambda: page.keyboard.press("Escape"),
        button(page, "Show everything").click,
    ]:
        expect(page).to_have_url(re.compile("focus=on"))
        leave()
        expect(page).not_to_have_url(re.compile("focus="))
        assert addressed(page) == before
        button(page, "Focus").click()


@pytest.mark.parametrize(
    ("where", "model", "window", "acts"),
    [
        ("mixed", {"block": 1, "prompt": "1 2 3 4 5"}, (360, 560), {"experts"}),
        ("server", {"model": "textbook"}, (844, 390), set()),
        ("server", {"model": "llama-3-8b"}, (1366, 657), set()),
    ],
)
def test_every_part_takes_the_stage_and_its_words_have_room(
    page, request, where, model, window, acts
):
    page.set_viewport_size({"width": window[0], "height": window[1]})
    visit(page, request.getfixturevalue(where), **model, part="embed", focus="on")
    seen: dict[str, str] = {}
    while (part := addressed(page).get("part", "")) not in seen:
        settle(page)
        seen[part] = page.locator(".focus-world").get_attribute("data-act")
        assert page.evaluate(CROWDED) == [], part
        if seen[part] == "answers":
            break
        with page.expect_event("framenavigated"):
            page.keyboard.press("PageUp")
    assert {"vector", "attention", "write", "stream", *acts} <= set(seen.values())


def test_a_phones_locator_keeps_the_head_whole_and_its_buttons_are_one_row(page, server):
    page.set_viewport_size({"width": 320, "height": 560})
    visit(page, server, model="textbook", part="cross_attn.scores", focus="on")
    head = page.locator(".focus-locator").get_by_text("Head")
    word, line = head.bounding_box(), page.locator(".focus-locator p").bounding_box()
    assert word["x"] + word["width"] <= line["x"] + line["width"] + 0.5
    assert head.evaluate("box => box.scrollWidth <= box.clientWidth")
    earlier, out = (button(page, name).bounding_box() for name in ["Earlier", "Show everything"])
    assert earlier["y"] == out["y"]


def test_the_whole_model_in_focus_leaves_every_chip_in_view(page, server):
    visit(page, server, prompt="abcdabcdabcd", whole="on", focus="on")
    expect(page.locator(".stage-paper")).to_be_visible()
    for chip in [page.locator(".chip").first, page.locator(".chip").last]:
        expect(chip).to_be_in_viewport(ratio=0.95)


def test_a_lessons_file_presents_a_view_in_focus(page, load, tmp_path):
    link = "model=tiny&prompt=abcab&block=1&head=0&flat=on"
    views = [{"link": f"{link}&focus=on", "note": "Close"}, {"link": link, "note": "Whole"}]
    (tmp_path / "views.json").write_text(json.dumps({"views": views}))
    exploded("export", "--lesson", tmp_path / "views.json", "-o", tmp_path / "lesson.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "lesson.html").as_uri())
    settle(page)
    weights = load("tiny").run("abcab")["blocks.1.attn.pattern"][0, -1]
    assert f"{weights.max():.0%}" in figures(page)
    page.keyboard.press("PageDown")
    expect(page.locator(".inspector")).to_be_visible()
    button(page, "Show only this").click()
    expect(page.locator(".focus-world")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".tour, .focus")).to_have_count(0)
