"""The address holds the selection."""

import re

from playwright.sync_api import expect

from browser.screen import addressed, chip_ids, settle, visit


def test_back_forward_and_reload_restore_the_selection(page, server):
    visit(page, server, prompt="abcab", block=1, head=0)
    looks = page.locator(".looks h3")
    page.locator(".chip").nth(2).click()
    expect(page).to_have_url(re.compile("position=2"))
    page.get_by_label("Head 3", exact=True).click()
    expect(page).to_have_url(re.compile("head=3"))
    expected = {"model": "tiny", "prompt": "abcab", "block": "1", "position": "2", "head": "3"}
    assert addressed(page) == expected

    page.go_back()
    expect(looks).to_have_text("Where “c” looks in head 0")
    page.go_back()
    expect(looks).to_have_text("Where “b” looks in head 0")
    page.go_forward()
    page.go_forward()
    page.reload()
    expect(looks).to_have_text("Where “c” looks in head 3")


def test_a_typed_sentence_is_one_step_back(page, server):
    visit(page, server, prompt="a")
    page.get_by_label("Prompt").press("End")
    for typed in ["ab", "abc", "abcd"]:
        page.keyboard.type(typed[-1])
        expect(page).to_have_url(re.compile(f"prompt={typed}(&|$)"))
    page.go_back()
    expect(page.get_by_label("Prompt")).to_have_value("a")


def test_the_slider_and_reset_change_the_view_in_the_address(page, server):
    visit(page, server, view="40,10,2,0,0", explode=0.5)
    expect(page.get_by_label("Explode")).to_have_value("0.5")
    page.get_by_label("Explode").fill("0")
    page.get_by_title("Reset view").click()
    expect(page).to_have_url(re.compile("#model=tiny&explode=0$"))


def test_a_selection_beyond_the_model_takes_the_nearest_that_exists(page, server):
    visit(page, server, prompt="abc", block=99, head=99, position=99, part="no.such.part")
    expect(page.locator(".looks h3")).to_have_text("Where “c” looks in head 3")
    expect(page.locator(".about header")).to_contain_text("block 1")


def test_a_link_to_an_unknown_model_says_so_and_is_not_blank(page, server, console_errors):
    page.goto(f"{server}/#model=<b>nothing")
    expect(page.locator(".app")).to_have_attribute("data-model", "tiny")
    expect(page.get_by_role("alert")).to_contain_text("<b>nothing")
    assert chip_ids(page)
    page.get_by_label("Other models").click()
    page.locator(".sizes:popover-open button").first.click()
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(console_errors) == 1  # Chromium logs each 4xx.
    console_errors.clear()


def test_back_from_an_example_returns_to_what_was_just_typed(page, server):
    visit(page, server, prompt="a", flat="on")
    page.get_by_label("Prompt", exact=True).fill("mine")
    expect(page).to_have_url(re.compile("prompt=mine"))
    page.get_by_label("Examples").click()
    page.locator(".examples .choice").last.click()
    expect(page).not_to_have_url(re.compile("prompt=mine"))
    page.go_back()
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("mine")
