"""What is typed is what runs, and it stays text."""

import json

from playwright.sync_api import expect

from browser.screen import chip_ids, settle, visit
from browser.servers import free_port, serving

AWKWARD = [
    "  outer  spaces ",
    " \n\t",
    "a",
    "said שלום and 🦉",
    "x<y<z <!-- c --> <img src=x onerror=\"document.title='y'\"> &lt;",
    "\x1b[1m \u2028 \u202e",
]


def test_exactly_what_was_typed_is_run(page, server):
    visit(page, server)
    for prompt in AWKWARD:
        page.get_by_label("Prompt").fill(prompt)
        expect(page.locator(".chip")).to_have_count(len(prompt.encode()))
        assert chip_ids(page) == list(prompt.encode())
    assert page.title() == "exploded"
    expect(page.locator("img")).to_have_count(0)


def test_enter_types_a_line_end_and_white_space_is_visible(page, server):
    visit(page, server, prompt="a")
    page.get_by_label("Prompt").press("End")
    page.keyboard.type(" \nb")
    expect(page.locator(".chip .token-text")).to_have_text(["a", "␣", "↵", "b"])


def test_a_link_keeps_windows_line_ends(page, server):
    visit(page, server, prompt="a\r\nb")
    assert chip_ids(page) == [97, 13, 10, 98]


def test_a_split_character_shows_its_bytes_under_it(page, server):
    visit(page, server, prompt="a今", position=2)
    expect(page.locator(".character > .token-text")).to_have_text("今")
    expect(page.locator(".character .chip")).to_have_text(["E4", "BB", "8A"])
    expect(page.locator(".row-label h2")).to_have_text("Following “今2/3”")
    expect(page.locator("body")).not_to_contain_text("\ufffd")


def test_a_burst_of_typing_runs_only_its_first_and_last_text(page, server):
    visit(page, server, prompt="a", flat="on")
    runs: list[str] = []
    page.on(
        "request",
        lambda sent: "/runs?" in sent.url and runs.append(sent.post_data_json["prompt"]),
    )
    page.get_by_label("Prompt", exact=True).evaluate("""async (field) => {
        for (const letter of "bcdefgh") {
            field.value += letter;
            field.dispatchEvent(new Event("input"));
            await Promise.resolve();
        }
    }""")
    expect(page.locator(".prompt output")).to_have_text("8 tokens")
    assert runs in (["ab", "abcdefgh"], ["abcdefgh"])


def test_a_refused_prompt_is_explained_and_the_old_run_stays(page, server, console_errors):
    visit(page, server, prompt="abc")
    for prompt, cause in [("", "empty"), ("a" * 300, "256")]:
        page.get_by_label("Prompt").fill(prompt)
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(page.locator(".app")).to_have_attribute("data-stale", "true")
        assert chip_ids(page) == [97, 98, 99]
    page.get_by_label("Prompt").fill("ab")
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(console_errors) == 2  # Chromium logs each 4xx.
    console_errors.clear()


def test_the_rail_shows_blocks_arriving_while_the_old_run_stays(page, server):
    visit(page, server, prompt="abc")
    # Pass the server's stream on as far as its first event, and hold the rest back.
    page.evaluate("""() => {
        const fetch = window.fetch;
        const released = new Promise((resolve) => (window.release = resolve));
        window.fetch = async (path, init) => {
            // A run this short would send no blocks.
            const response = await fetch(path.replace(/quiet=[\\d.]+/, "quiet=0"), init);
            if (init.method !== "POST") return response;
            const [first, ...rest] = (await response.text()).split(/(?<=\\n\\n)/);
            window.first = first;
            return new Response(new ReadableStream({
                async start(stream) {
                    stream.enqueue(first);
                    await released;
                    stream.enqueue(rest.join(""));
                },
            }).pipeThrough(new TextEncoderStream()));
        };
    }""")
    page.get_by_label("Prompt").fill("abcd")
    expect(page.locator("[data-arrived=true]")).to_have_attribute("data-block", "0")
    event = json.loads(page.evaluate("first").partition("data:")[2])
    expect(page.locator(".rail header")).to_contain_text(f"0: {event['active_units']} units on")
    expect(page.locator(".prompt output")).to_have_text("running")
    assert chip_ids(page) == [97, 98, 99]
    page.evaluate("release()")
    expect(page.locator(".prompt output")).to_have_text("4 tokens")
    expect(page.locator("[data-arrived=true]")).to_have_count(0)


def test_the_page_outlives_its_server(page, console_errors):
    port = free_port()
    with serving("--model=tiny", port=port) as server:
        visit(page, server, prompt="abcde", block=0, head=0)
    page.locator(".chip").nth(2).click()
    expect(page.locator(".outage")).to_contain_text("does not answer")
    with serving("--model=tiny", port=port):
        # The new server has never seen this run.
        expect(page.locator(".row-label h2")).to_have_text("Following “c”")
        expect(page.locator(".outage")).to_have_count(0)
        page.locator(".chip").nth(1).click()
        expect(page.locator(".looks .strong .label")).to_have_text("a")
        settle(page)
        page.goto("about:blank")
    assert all("Failed to load resource" in error for error in console_errors)
    assert any("404" in error for error in console_errors)
    console_errors.clear()
