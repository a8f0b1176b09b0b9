"""The whole model's drawing: it lines up, reads clearly, and answers to pointer and keyboard."""

from itertools import combinations
from xml.etree import ElementTree

import pytest
from numpy import s_
from playwright.sync_api import expect

from browser.screen import addressed, visit
from exploded import Edit

PROMPT = "QX7-KZ4 QX7-KZ"
TINY = {"model": "tiny", "prompt": PROMPT, "toward": ord("4"), "against": ord("9")}
SELECTED = ".whole-thread[aria-pressed=true]"


def drawn(page, server, **selection):
    visit(page, server, whole="on", flat="on", **selection)
    expect(page.locator("[data-progress=settled] svg[data-moving=false]")).to_be_visible()


def boxes(page, selector):
    script = "all => all.map((each) => each.getBoundingClientRect().toJSON())"
    return page.locator(selector).evaluate_all(script)


def middles(page, selector, axis):
    size = {"x": "width", "y": "height"}[axis]
    return [box[axis] + box[size] / 2 for box in boxes(page, selector)]


def test_the_rail_is_level_with_the_plates_and_the_chips_stand_over_the_tiles(page, server):
    drawn(page, server, **TINY)
    plates = middles(page, ".whole-plate .face", "y")
    assert middles(page, ".rail .block", "y")[::-1] == pytest.approx(plates, abs=1)
    tiles = middles(page, ".whole-tile > g", "x")
    assert len(tiles) == len(PROMPT)
    assert middles(page, ".chip", "x") == pytest.approx(tiles, abs=1)


@pytest.mark.parametrize(
    ("size", "selection"),
    [
        ((1366, 657), TINY | {"prompt": "QX7-KZ4" + " and so on" * 9 + " QX7-KZ", "count": 48}),
        ((390, 720), TINY),
        ((1440, 900), {"model": "textbook", "by": "attention"}),
    ],
)
def test_no_words_overlap_or_leave_the_picture(page, server, size, selection):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    drawn(page, server, **selection)
    [paper], words = boxes(page, ".whole-tower > svg"), boxes(page, ".whole-tower text:visible")
    assert all(paper["left"] <= box["left"] and box["right"] <= paper["right"] for box in words)
    for a, b in combinations(words, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across < 0.5 or down < 2  # A line's box is taller than its letters.

    if len(selection.get("prompt", "")) > 100:
        hidden = len(selection["prompt"]) - page.locator(".whole-tile[data-closed='0']").count()
        expect(page.locator(".whole-tower")).to_contain_text(f"{hidden} tokens with no thread")


def test_the_pointer_is_told_what_cutting_a_thread_does(page, server, load):
    drawn(page, server, **TINY)
    name, cell = page.locator(SELECTED).get_attribute("data-key").split("*")
    run = load("tiny").run(PROMPT)
    cut = run.edited(Edit.zero(name, s_[tuple(map(int, cell.split(",")))]))
    change = run["logits", -1] - cut["logits", -1]
    on_it = """(mark) => {
      const { x, y, width, height } = mark.getBoundingClientRect();
      const down = Array.from({ length: 2 * height }, (_, at) => y + at / 2);
      const hits = down.filter((at) => document.elementFromPoint(x + width / 2, at) === mark);
      return [x + width / 2, hits[hits.length >> 1]];
    }"""
    page.mouse.move(*page.locator(f"{SELECTED} .mark").evaluate(on_it))
    said = page.locator(".inspector-tip:visible").inner_text().split("Measured effect ")[1]
    assert float(said) == pytest.approx(change[ord("4")] - change[ord("9")], rel=2e-3)


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_the_keyboard_picks_a_thread_and_opens_its_block(page, server, motion):
    page.emulate_media(reduced_motion=motion)
    drawn(page, server, **TINY)
    first = page.locator(SELECTED).get_attribute("data-key")
    page.get_by_role("button", name="Save as SVG").focus()
    page.keyboard.press("Shift+Tab")
    expect(page.locator(SELECTED)).to_be_focused()
    for _ in range(20):
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(SELECTED)).to_be_focused()
    key = page.locator(SELECTED).get_attribute("data-key")
    assert key != first

    page.evaluate(
        """() => new MutationObserver(() => {
          window.grew ||= !!document.querySelector(".whole-ghost");
        }).observe(document.querySelector("main"), { childList: true })"""
    )
    page.keyboard.press("Enter")
    expect(page.locator(".stage .stage-paper")).to_be_visible()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate("!!window.grew") == (motion != "reduce")
    expect(page.locator(".whole-ghost, .tower[data-level=true]")).to_have_count(0)
    page.wait_for_url(lambda url: "whole=on" not in url)
    name, cell = key.split("*")
    assert [addressed(page)[own] for own in ("block", "head")] == [name.split(".")[1], cell[0]]


def test_the_saved_picture_needs_nothing_else(page, server):
    drawn(page, server, **TINY)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save as SVG").click()
    assert saved.value.suggested_filename == "tiny-whole-model.svg"
    text = saved.value.path().read_text("utf-8")
    words = [each.text for each in ElementTree.fromstring(text).findall(".//{*}text")]
    assert {"How it got to “4”", "helps “4”", "helps “9”", "0", "1"} <= set(words)
    assert "data:font/woff2" in text and "var(--" not in text
