from playwright.sync_api import expect

from browser.screen import settle, visit


def test_what_waits_for_the_server_says_so_and_then_dims(page, server):
    visit(page, server, prompt="abc", block=0)
    stage, strip, held = page.locator(".stage"), page.locator(".strip"), []
    page.route("**/api/runs**", lambda route: held.append(route))
    page.route("**/api/runs/**", lambda route: held.append(route))

    page.locator(".block[data-block='1']").click()
    expect(stage).to_have_attribute("data-behind", "true")
    expect(stage).to_have_attribute("data-threads", "false")
    expect(stage).to_have_css("opacity", "0.5")
    expect(strip).to_have_css("opacity", "1")

    page.get_by_role("textbox", name="Prompt").fill("abcd")
    expect(strip).to_have_css("opacity", "0.5")

    page.unroute_all()
    settle(page)
    expect(stage).to_have_css("opacity", "1")
    expect(strip).to_have_css("opacity", "1")
