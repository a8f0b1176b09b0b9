"""From a phone to a wide monitor, on paper, and for assistive technology."""

import subprocess

import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.scene import labels, overlaps
from browser.screen import settle, visit
from browser.servers import EXPLODED

OUTSIDE = """() => [...document.querySelectorAll(":is(.header, .bar, .written-actions) button")]
    .filter((button) => button.checkVisibility())
    .filter((button) => {
        const { left, right, bottom } = button.getBoundingClientRect();
        return left < 0 || right > innerWidth || bottom > innerHeight;
    }).map((button) => button.ariaLabel ?? button.textContent)"""
BOX = "(element) => element.getBoundingClientRect().toJSON()"
WRITTEN = {"prompt": "abca", "ids": "97,98,99,97,98", "spans": "0,4,4"}


def findings_at_rest(page: Page) -> list[str]:
    """A panel is dimmed while it waits for its numbers."""
    page.wait_for_load_state("networkidle")
    settle(page)
    return serious_findings(page)


def test_every_control_is_inside_the_window_at_every_width(page, server):
    visit(page, server, flat="on", positions="off", **WRITTEN)
    for width in [390, 699, 700, 1023, 1024, 1360, 2560]:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OUTSIDE) == [], width
        size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        assert page.evaluate(size) == [width, 800]


def test_a_phone_opens_flat_and_reaches_the_rail_and_the_inspector(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, server)
    expect(page.get_by_role("button", name="Flat")).to_have_attribute("aria-pressed", "true")
    panes = {"Blocks": ".rail", "Inspector": ".inspector", "Drawing": ".centre"}
    for name, selected in panes.items():
        page.get_by_label("Panes").get_by_role("button", name=name).click()
        for pane in panes.values():
            expect(page.locator(pane)).to_be_visible(visible=pane == selected)
        assert page.locator(selected).bounding_box()["width"] == 390
    assert findings_at_rest(page) == []


@pytest.mark.parametrize("size", [(1440, 900), (390, 720)])
def test_a_menu_opens_by_its_button_without_anchor_positioning(page, server, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.add_init_script("CSS.supports = (rule) => !rule.startsWith('position-area')")
    visit(page, server, flat="on", pane="inspector")
    page.add_style_tag(content="[popover] { position-area: none !important }")
    buttons = page.locator("[popovertarget]:visible").all()
    assert len(buttons) > 5
    for button in buttons:
        button.click()
        expect(page.locator(":popover-open > *").first).to_be_visible()
        menu, by = (each.evaluate(BOX) for each in [page.locator(":popover-open"), button])
        assert 0 <= max(menu["top"] - by["bottom"], by["top"] - menu["bottom"]) < 8
        assert 0 <= menu["left"] < by["right"] and by["left"] < menu["right"] <= size[0]
        assert menu["top"] >= 0 and menu["bottom"] <= size[1]
        page.keyboard.press("Escape")


@pytest.mark.real_models
def test_a_phone_keeps_the_tasks_to_one_line(page, server):
    subprocess.run([*EXPLODED, "download", "t5-small"], check=True)
    page.set_viewport_size({"width": 390, "height": 720})
    visit(page, server, model="t5-small", prompt="Hello")
    tasks = page.get_by_role("group", name="Tasks").get_by_role("button")
    expect(tasks.first).to_be_in_viewport(ratio=1)
    assert len({task.bounding_box()["y"] for task in tasks.all()}) == 1
    tasks.last.click()
    expect(tasks).to_have_count(0)


@pytest.mark.real_models
def test_a_laptop_shows_whole_words_and_callouts_clear_of_the_legend(page, server):
    """The geometry of every design is tested without a browser, on stages of these sizes."""
    subprocess.run([*EXPLODED, "download", "t5-small"], check=True)
    source = "translate English to German: My brother bought a beautiful motorcycle."
    cases = [
        ((1366, 657), (658, 517), {"model": "gpt2"}),
        ((1280, 720), (588, 466), {"model": "t5-small", "prompt": source, "target": "Mein Bruder"}),
    ]
    for (width, height), stage, selection in cases:
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": height})
        visit(page, server, **selection)
        drawing = page.locator(".stage-viewport").bounding_box()
        assert drawing["width"] == stage[0] and drawing["height"] >= stage[1]
        assert overlaps(page, ".callout, .callout-heading, .stage-legend, .stage-title") == []
        words = [word for kind in ("token", "post", "candidate") for word in labels(page, kind)]
        assert len(words) > 15 and [word for word in words if "…" in word] == []
        if "prompt" not in selection:
            assert page.locator(".header textarea").bounding_box()["height"] < 30


def test_paper_gets_the_flat_view_in_the_light_theme(page, server):
    visit(page, server)
    # The sheet is laid out straight after this event, before any frame or timer.
    page.evaluate("""() => addEventListener("beforeprint", () => {
        const drawn = document.querySelector(".printout svg")?.ariaLabel;
        window.printed = [drawn, document.documentElement.dataset.theme];
    })""")
    assert b"/Count 1\n" in page.pdf(prefer_css_page_size=True)
    assert page.evaluate("printed") == ["Block 1", "light"]
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator(".printout")).to_have_count(0)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_axe_finds_nothing_serious(page, server, theme):
    page.emulate_media(color_scheme=theme)
    visit(page, server, positions="off", **WRITTEN)
    assert findings_at_rest(page) == []
    for menu in ["[aria-label=Settings]", "[aria-label=Examples]", "[aria-label=More]", ".stats"]:
        page.locator(menu).click()
        expect(page.locator(":popover-open > *").first).to_be_visible()
        assert serious_findings(page, ":popover-open") == []
        page.keyboard.press("Escape")
    page.goto("about:blank")
    visit(page, server, tour=10, prompt="abc" * 20, flat="on")
    expect(page.locator(".tour-reading")).to_contain_text("temperature")
    assert findings_at_rest(page) == []
