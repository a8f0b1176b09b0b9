"""Opening the page, and reading what it shows."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import Page, expect

from browser.servers import api


def settle(page: Page) -> None:
    """Wait until every panel shows the selected model and prompt."""
    expect(page.locator(".app[data-model][data-stale=false]")).to_be_visible()
    expect(page.locator("[data-behind=true]")).to_have_count(0)


def visit(page: Page, server: str, **selection: object) -> None:
    """Open a link, such as `visit(page, server, prompt="abc", block=0)`."""
    page.goto(f"{server}/#{urlencode(selection)}")
    settle(page)


def addressed(page: Page) -> dict[str, str]:
    """The selection that the address holds, once it has caught up with the page."""
    page.wait_for_function("() => document.documentElement.dataset.addressed !== 'false'")
    fragment = urlsplit(page.evaluate("location.href")).fragment
    return dict(parse_qsl(fragment, keep_blank_values=True))


def shown_run(page: Page, server: str, path: str) -> Any:
    """Ask the API about the run on screen."""
    return api(server, f"runs/{page.locator('.app').get_attribute('data-run')}/{path}")


def chip_ids(page: Page) -> list[int]:
    return page.locator(".chip").evaluate_all("chips => chips.map((chip) => +chip.dataset.id)")


def offered(page: Page, section: str) -> Any:
    """What the Python that a section offers comes to."""
    exec(page.locator(f"{section} .data-offer pre").first.text_content(), variables := {})
    return variables["values"]
