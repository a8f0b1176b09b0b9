"""How the 3D stage follows the selection, and what it asks of the server."""

import re

import pytest
from playwright.sync_api import Page, Route, expect

from browser.accessibility import serious_findings
from browser.scene import (
    PROMPT,
    count_frames,
    hover,
    labels,
    middle,
    on_plate,
    painted,
    recorded,
    requests_from_now,
)
from browser.screen import addressed, chip_ids, settle, shown_run, visit

# Time moves only with the frames, so that a slow machine sees as many of a glide's as a fast one.
STEPPED_CLOCK = """let now = 0;
    performance.now = () => now;
    (function tick() { now += 130; requestAnimationFrame(tick); })();"""
WATCH = """() => {
    window.places = new Set();
    frames_drawn = 0;
    const note = () => places.add(
        document.querySelector('.leader[data-layer="attn_out"] circle').getAttribute("cy"));
    note();
    window.watcher?.disconnect();
    window.watcher = new MutationObserver(note);
    watcher.observe(document.querySelector(".stage"), { subtree: true, attributes: true });
}"""


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_the_block_glides_unless_motion_is_reduced(page: Page, server: str, motion: str) -> None:
    page.emulate_media(reduced_motion=motion)
    page.add_init_script(STEPPED_CLOCK)
    count_frames(page)
    selection = {"model": "gpt2-xl"}
    visit(page, server, **selection)
    for change in [{"view": "40,30,1,0,0"}, {"explode": "0.5"}, {"model": "llama-3-8b"}]:
        selection |= change
        page.evaluate(WATCH)
        visit(page, server, **selection)
        expect(page.locator(".app")).to_have_attribute("data-model", selection["model"])
        page.wait_for_function("() => places.size > 1")
        painted(page)
        assert (page.evaluate("places.size") > 3) == (motion != "reduce")
        assert page.evaluate("frames_drawn >= places.size - 2")
    assert addressed(page)["view"] == "40,30,1,0,0"


def test_a_hovered_token_shows_its_threads_without_a_request(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=0)
    requests = requests_from_now(page)
    page.mouse.move(*middle(page.locator(".label-token").nth(10)))
    expect(page.locator(".label-pair")).to_have_text("“7” on “-”")
    page.mouse.move(0, 0)
    expect(page.locator(".label-pair")).to_have_text("“Z” on “4”")
    assert requests == []


def test_a_hovered_token_outside_the_window_brings_its_source(page: Page, server: str) -> None:
    with page.expect_response(re.compile(r"attn\.pattern\?index=0&")):
        visit(page, server, prompt="..AB" + "." * 40 + "A" + "." * 80, block=1, head=0)
    assert "A" not in labels(page, "post")
    page.locator(".chip").nth(44).hover()
    expect(page.locator(".label-pair")).to_have_text("“A” on “B”")

    page.get_by_role("slider", name="Followed token").fill("44")
    expect(page.locator(".label-on-brass")).to_have_text("A")
    assert "B" in labels(page, "token")


def test_a_block_under_the_pointer_is_fetched_before_the_click(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=0)
    block = page.locator(".block[data-block='0']")
    with page.expect_request(re.compile("/tensors$")):
        block.hover()
    requests = requests_from_now(page)
    block.click()
    expect(page.locator(".stage-title h2")).to_have_text("Block 0")
    settle(page)
    assert requests == []
    name, index, value = hover(page, on_plate(page, "attn_out", 62))
    assert name == "blocks.0.attn_out"
    assert value == pytest.approx(recorded(page, server, name, *index), rel=1e-5)


def test_threads_do_not_wait_for_the_plates(page: Page, server: str) -> None:
    held: list[Route] = []
    page.route(re.compile("/tensors$"), lambda route: held.append(route))
    page.goto(f"{server}/#prompt=ABCA&block=1&head=0")
    expect(page.locator(".label-pair")).to_have_text("“A” on “B”")
    expect(page.locator(".stage")).to_have_attribute("data-behind", "true")
    held.pop().continue_()
    settle(page)


def test_bars_follow_the_sampling_and_a_click_writes_one(page: Page, server: str) -> None:
    settings = {"temperature": 2, "top_k": 3, "top_p": 0.999}
    visit(page, server, prompt="abc", **settings)
    top = shown_run(page, server, "top?temperature=2&top_k=3&top_p=0.999")
    shares = [token["probability"] for token in top]
    assert labels(page, "bar") == [f"{share:.1%}" if share else "0" for share in shares]
    assert labels(page, "bar")[3:] == ["0"] * 9
    x, y = middle(page.locator(".label-bar").first)
    page.mouse.click(x, y + 20)
    expect(page.locator(".chip")).to_have_count(4)
    assert chip_ids(page) == [*b"abc", top[0]["id"]]


def test_the_pipe_and_the_tiles_select_parts(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1)
    x, y = middle(page.locator(".sign-plus").nth(1))
    page.mouse.click(x, y - 40)
    expect(page).to_have_url(re.compile("part=resid_mid"))
    page.mouse.click(*middle(page.locator(".label-token").nth(2)))
    expect(page).to_have_url(re.compile("part=embed"))


def test_the_keyboard_turns_zooms_and_selects(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1)
    assert serious_findings(page, ".stage") == []
    page.get_by_role("application").focus()
    for key in ["ArrowRight", "ArrowUp", "+", "PageUp", "PageUp"]:
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("part=resid_mid"))
    expect(page).to_have_url(re.compile("view=28,26,1.4,0,0"))
    assert addressed(page)["block"] == "1"


@pytest.mark.real_models
def test_a_long_prompt_costs_little_and_its_samples_are_exact(page: Page, real_server: str) -> None:
    visit(page, real_server, model="gpt2", prompt="今日", flat="off")
    assert labels(page, "token")[:2] == ["今 1/2", "今 2/2"]
    page.evaluate("performance.clearResourceTimings()")
    visit(page, real_server, model="gpt2", prompt=" one two three four" * 32)
    expect(page.locator(".stage-overview")).to_contain_text("128 tokens")
    settle(page)
    painted(page)
    sizes = page.evaluate("performance.getEntriesByType('resource').map((one) => one.transferSize)")
    assert sum(sizes) < 600_000
    for layer in ["mlp.pre", "attn.q", "logits"]:
        name, index, value = hover(page, on_plate(page, layer, 60))
        assert value == pytest.approx(recorded(page, real_server, name, *index), rel=1e-5)
