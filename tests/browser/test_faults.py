"""Mistakes in the page's own code, planted by breaking what it calls, and a browser's refusals."""

import re

import pytest
from playwright.sync_api import expect

from browser.screen import chip_ids, settle, visit

BUG = "This is a bug in exploded's page"


def plant(page, owner, method):
    """It throws as a slip in the code would, until `mend()`."""
    page.evaluate(f"""() => {{
      const real = {owner}.{method};
      {owner}.{method} = () => {{ throw new TypeError("planted") }};
      window.mend = () => void ({owner}.{method} = real);
    }}""")


@pytest.fixture
def logged(console_errors):
    yield
    assert console_errors
    assert all("planted" in error for error in console_errors)
    console_errors.clear()


def test_a_panel_that_fails_says_so_in_its_place_and_the_rest_lives(page, server, console_errors):
    # Only the inspector asks for five.
    page.route(re.compile(r"/top\?position=2&count=5\b"), lambda route: route.fulfill(json=[None]))
    visit(page, server, prompt="abcd", flat="on")
    place = page.locator(".inspector").bounding_box()
    page.locator(".chip").nth(2).click()
    expect(page.locator(".fault.inspector")).to_contain_text(f"{BUG}, and nothing that you did: Ty")
    assert page.locator(".fault.inspector").bounding_box() == place
    expect(page.locator(".outage")).to_have_count(0)
    page.locator(".chip").nth(1).click()
    expect(page.locator(".row-label h2")).to_have_text("Following “b”")
    expect(page.locator(".fault")).to_have_count(0)
    assert console_errors
    assert all("TypeError" in error for error in console_errors)
    console_errors.clear()


def test_a_sheet_whose_effect_fails_can_be_closed(page, server, logged):
    visit(page, server, prompt="abc", flat="on")
    plant(page, "HTMLDialogElement.prototype", "showModal")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".fault")).to_contain_text("TypeError: planted")
    page.locator(".fault").get_by_role("button", name="Close").click()
    expect(page.locator(".fault")).to_have_count(0)
    settle(page)


def test_a_mistake_in_fetching_is_not_called_a_lost_server(page, server, logged):
    visit(page, server, prompt="abc", flat="on")
    plant(page, "ReadableStream.prototype", "pipeThrough")
    page.get_by_label("Prompt").fill("abcd")
    expect(page.get_by_role("alert")).to_contain_text(BUG)
    expect(page.locator(".outage")).to_have_count(0)
    page.evaluate("mend()")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".chip")).to_have_count(4)


def test_a_mistake_in_the_inspectors_fetching_shows_in_the_inspector(page, server, console_errors):
    page.route(re.compile(r"/top\?position=2&count=5\b"), lambda route: route.fulfill(body="{"))
    visit(page, server, prompt="abcd", flat="on")
    page.locator(".chip").nth(2).click()
    expect(page.locator(".fault.inspector")).to_contain_text("SyntaxError")
    expect(page.locator(".problems")).to_have_count(0)
    assert all("SyntaxError" in error for error in console_errors)
    console_errors.clear()


def test_a_mistake_outside_any_panel_is_shown(page, server, logged):
    visit(page, server, prompt="abc", flat="on")
    plant(page, "history", "pushState")
    page.locator(".chip").first.click()
    expect(page.get_by_role("alert")).to_contain_text(BUG)
    assert chip_ids(page) == [97, 98, 99]


def test_the_page_has_its_colours_where_site_data_is_blocked(page, server):
    page.add_init_script("""Object.defineProperty(window, "localStorage", {
      get() { throw new DOMException("Access is denied", "SecurityError") },
    })""")
    visit(page, server, prompt="abc", flat="on")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 24)")
    page.get_by_role("button", name="theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
