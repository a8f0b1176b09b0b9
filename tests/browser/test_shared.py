"""A server that asks for a token, offers few models, is busy, or comes back changed."""

from playwright.sync_api import Route, expect

from browser.screen import chip_ids, settle
from browser.servers import free_port, serving


def test_the_page_carries_its_token_and_outlasts_a_busy_server(page, server, console_errors):
    def without_tiny(route: Route) -> None:
        listing = route.fetch().json()
        models = [model for model in listing["models"] if model["id"] in ("textbook", "gpt3")]
        route.fulfill(json={"default": "textbook", "can_add": False, "models": models})

    sent = set()
    page.on(
        "request",
        lambda request: "/api/" in request.url and sent.add(request.headers.get("authorization")),
    )
    page.route("**/api/models", without_tiny)
    page.goto(f"{server}/?token=s3cret#model=gpt3&flat=on")
    page.get_by_role("button", name="Run textbook now").click()
    expect(page.locator(".chip")).to_have_count(8)
    settle(page)
    expect(page.locator(".add-model")).to_have_count(0)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".column-heading [title=Parameters]")).to_have_count(2)
    assert {each.input_value() for each in page.locator(".column-heading select").all()} == {
        "textbook",
        "gpt3",
    }
    page.keyboard.press("Escape")

    runs = "**/api/runs?quiet=*"
    page.route(runs, lambda route: route.fulfill(status=503, headers={"Retry-After": "0"}))
    page.get_by_label("Prompt").fill("1 2")
    expect(page.locator(".outage")).to_contain_text("busy")
    expect(page.locator(".chip")).to_have_count(8)
    page.unroute(runs)
    expect(page.locator(".chip")).to_have_count(6)
    expect(page.locator(".problems")).to_have_count(0)

    assert sent == {"Bearer s3cret"}
    assert page.url.startswith(f"{server}/?token=s3cret#model=textbook")
    assert all("503" in error for error in console_errors)
    console_errors.clear()


def test_a_new_token_is_asked_for_in_place_and_the_work_stays(page, console_errors):
    port = free_port()
    with serving("--model=tiny", "--token=old", port=port) as server:
        page.goto(f"{server}/?token=old#prompt=abc&flat=on")
        settle(page)
        page.locator(".chip").first.click()
        settle(page)
    page.evaluate("neverReloaded = true")
    page.get_by_label("Prompt").fill("mine")
    with serving("--model=tiny", "--token=new", port=port):
        field = page.get_by_label("Link or token")
        field.fill("öld…")
        field.press("Enter")
        expect(page.locator(".token-request [role=alert]")).to_contain_text("not this server's")
        field.press("Escape")
        expect(page.get_by_label("Prompt")).to_have_value("mine")
        page.get_by_role("button", name="Enter it").click()
        field.fill(f"{server}/?token=new#prompt=theirs ")
        field.press("Enter")
        expect(page.locator(".chip")).to_have_count(4)
        settle(page)
        assert (bytes(chip_ids(page)), page.evaluate("neverReloaded")) == (b"mine", True)
        expect(page.locator(".problems, .token-request")).to_have_count(0)
        page.get_by_role("button", name="More").click()
        expect(page.get_by_role("link", name="REST API")).to_have_attribute(
            "href", "/docs?token=new"
        )
        page.go_back()
        expect(page.locator(".chip")).to_have_count(3)
        assert page.evaluate("location.search") == "?token=new"

        # A reload with the old token meets the server's own form.
        page.goto(f"{server}/?token=old#prompt=kept&flat=on")
        field.fill("new ")
        field.press("Enter")
        settle(page)
        assert (page.evaluate("location.search"), bytes(chip_ids(page))) == ("?token=new", b"kept")
    assert all("Failed to load resource" in error for error in console_errors)
    console_errors.clear()
