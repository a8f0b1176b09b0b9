"""The model writes what the API would, and the address holds it."""

import json
import re
from typing import Any
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import Page, expect

from browser.screen import addressed, chip_ids, settle, shown_run, visit
from browser.servers import api


def generated(server: str, **generation: Any) -> list[dict[str, Any]]:
    """The token events of one call to /api/generate."""
    body, headers = json.dumps(generation).encode(), {"Content-Type": "application/json"}
    with urlopen(Request(f"{server}/api/generate", body, headers)) as response:
        return [json.loads(line[5:]) for line in response if line.startswith(b"data:")][:-1]


def origins(page: Page) -> str:
    """One letter for each chip: added, typed or written."""
    letters = "chips => chips.map((chip) => chip.dataset.origin[0]).join('')"
    return page.locator(".chip").evaluate_all(letters)


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def test_steps_draw_what_the_api_draws_and_a_reload_keeps_them(page, server):
    visit(page, server, prompt="wxyz", flat="on", temperature=1.5, top_p=0.9)
    press(page, "Settings")
    page.locator(".settings").get_by_label("Top-k").fill("40")
    page.locator(".settings").get_by_label("Seed").fill("7")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Next token", exact=True).click(click_count=3)
    settings = {"temperature": 1.5, "top_p": 0.9, "top_k": 40, "seed": 7}
    events = generated(server, model="tiny", prompt="wxyz", max_tokens=3, **settings)
    expect(page.locator(".app")).to_have_attribute("data-run", events[-1]["run"])
    page.wait_for_url(lambda url: url.count(",") == 6 + 2)

    page.reload()
    settle(page)
    assert chip_ids(page) == [*b"wxyz", *(event["id"] for event in events)]
    assert origins(page) == "ttttwww"
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("wxyz")
    expect(page.locator(".written output")).to_have_text("3 tokens written")


def test_a_character_is_written_a_byte_at_a_time_by_ids(page, server):
    visit(page, server, prompt="xé!xé!x", flat="on", temperature=0)
    for text in ["xé!xé!x\\xC3", "xé!xé!xé", "xé!xé!xé!"]:
        press(page, "Next token")
        expect(page.locator(".running")).to_have_text(text)
    assert chip_ids(page) == list("xé!xé!xé!".encode())


def test_another_candidate_replaces_a_token_and_steps_go_back_to_the_prompt(page, server):
    visit(page, server, prompt="ab ac a", flat="on", temperature=0)
    first, second = shown_run(page, server, "top?count=2")
    page.get_by_role("button", name="Next token", exact=True).click(click_count=2)
    expect(page.locator(".chip")).to_have_count(9)
    page.locator(".chip").nth(7).click()
    taken = page.locator(".candidates [aria-pressed=true]")
    expect(taken).to_have_text(f"{first['text']} {first['probability']:.1%}")
    settle(page)
    page.locator(f".candidates [data-id='{second['id']}']").click()
    expect(page.locator(".running")).to_have_text("ab ac a" + second["text"])

    press(page, "Next token")
    expect(page.locator(".chip")).to_have_count(9)
    for count in [8, 7]:
        press(page, "Step back")
        expect(page.locator(".chip")).to_have_count(count)
    expect(page.locator(".written")).to_have_count(0)
    expect(page).not_to_have_url(re.compile("ids="))


def test_play_pauses_and_stops_when_the_context_is_full(page, server):
    visit(page, server, prompt="abc" * 4, flat="on", temperature=0)
    press(page, "Play")
    expect(page.locator(".running")).to_contain_text("abc" * 4 + "ab")
    press(page, "Pause")
    expect(page.locator(".prompt output")).to_contain_text("tokens")

    page.get_by_label("Prompt", exact=True).fill("ab" * 127)
    expect(page.locator(".prompt output")).to_have_text("254 tokens")
    press(page, "Play")
    expect(page.locator(".written output")).to_contain_text("the context is full at 256 tokens")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_disabled()
    assert chip_ids(page) == list(b"ab" * 128)


def test_typing_takes_over_from_play(page, server):
    visit(page, server, prompt="abcab", flat="on")
    press(page, "Play")
    expect(page.locator(".written")).to_be_visible()
    page.get_by_label("Prompt", exact=True).fill("xy")
    expect(page.locator(".prompt output")).to_have_text("2 tokens")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert origins(page) == "tt"


def test_the_page_says_when_positions_are_away_and_writes_without_them(page, server):
    visit(page, server, prompt="abcab", flat="on", positions="off")
    expect(page.locator(".notices")).to_contain_text("Positions are taken away")
    press(page, "Next token")
    [event] = generated(server, model="tiny", prompt="abcab", positions=False, seed=0, max_tokens=1)
    expect(page.locator(".app")).to_have_attribute("data-run", event["run"])
    press(page, "Put them back")
    whole = api(server, "runs", {"model": "tiny", "ids": [*b"abcab", event["id"]]})
    expect(page.locator(".app")).to_have_attribute("data-run", whole["id"])


@pytest.mark.real_models
def test_an_instruct_model_answers_in_its_template_and_stops_at_its_end_token(page, real_server):
    recipe = {"model": "smollm2-135m-instruct", "prompt": "What is the capital of France?"}
    visit(page, real_server, model=recipe["model"], flat="on", temperature=0)
    wrapped = api(real_server, "runs", {**recipe, "chat": True})
    assert chip_ids(page) == [token["id"] for token in wrapped["tokens"]]
    assert re.fullmatch("a+t{7}a+", origins(page))

    press(page, "Play")
    expect(page.locator(".written output")).to_have_text("Stopped at the end token")
    expect(page.locator(".running")).to_contain_text("is Paris.<|im_end|>")
    press(page, "Step back")
    expect(page.locator(".written output")).to_contain_text("tokens written")
    page.locator(".next-token .bar-row .label").first.click()  # Forces the end token.
    expect(page.locator(".written output")).to_have_text("Stopped at the end token")
    assert "chat" not in addressed(page)
    assert re.fullmatch("a+t{7}a+w+", origins(page))

    press(page, "Chat")
    expect(page.locator(".chip")).to_have_count(7)
    press(page, "Settings")
    page.get_by_label("BOS token").check()
    expect(page.locator(".chip")).to_have_count(8)
    assert origins(page) == "a" + "t" * 7


def test_text_says_what_wrote_it_in_a_link_too_and_is_written_again(page, server):
    steer = 'steer blocks.1.resid_pre value:9 source:"q" baseline:"b"'
    visit(page, server, prompt="abcab", flat="on", temperature=0, edits=steer)
    note, status = page.locator(".other-writer"), page.locator(".written output")
    page.get_by_role("button", name="Next token", exact=True).click(click_count=2)
    expect(status).to_have_text("2 tokens written with these edits")
    expect(note).to_have_count(0)
    assert bytes(chip_ids(page)) != b"abcabca"

    press(page, "Undo all")
    page.wait_for_url(lambda url: "&edits=" not in url)
    page.reload()
    expect(note).to_contain_text("written with edits (Steer the stream into block 1 toward “q”")
    press(page, "Write again")
    expect(page.locator(".running")).to_have_text("abcabca")
    expect(status).to_have_text("2 tokens written")
    expect(note).to_have_count(0)

    # An edit of the last token comes too late to have changed the text.
    link = addressed(page)
    visit(page, server, **{**link, "edits": "zero blocks.1.attn.pattern 0,6,2"})
    expect(page.locator(".edited")).to_be_visible()
    expect(note).to_have_count(0)
    for change, words in [
        ({"edits": steer}, "written without edits"),
        ({"positions": "off"}, "written with positions"),
        ({"temperature": 1}, "written by taking the likeliest token"),
        ({"edits": steer, "writers": ""}, "The link does not say what wrote this"),
    ]:
        visit(page, server, **{**link, **change})
        expect(note).to_contain_text(words)


def test_a_written_token_outside_the_top_five_shows_its_own_chance(page, server):
    run = api(server, "runs", {"model": "tiny", "prompt": "wxyz"})
    unlikely = api(server, f"runs/{run['id']}/top?count=40")[-1]
    ids = ",".join(map(str, [*b"wxyz", unlikely["id"]]))
    visit(page, server, prompt="wxyz", ids=ids, spans="0,4,4", flat="on")
    shown = page.locator(".instead small").text_content()
    assert float(shown.strip("%")) == pytest.approx(100 * unlikely["probability"], rel=0.05)


@pytest.mark.real_models
def test_the_stages_bars_show_a_tokens_space(page, real_server):
    visit(page, real_server, model="gpt2", flat="on")
    expect(page.locator(".flat-bar").first).to_contain_text("␣Mary")


def test_back_returns_to_the_text_that_was_just_written(page, server):
    visit(page, server, prompt="abab", flat="on", temperature=0)
    for count in (5, 6):
        press(page, "Next token")
        expect(page).to_have_url(re.compile(rf"ids=(\d+,){{{count - 1}}}"))
    press(page, "Clear")
    expect(page).not_to_have_url(re.compile("ids="))
    page.go_back()
    expect(page.locator(".running")).to_have_text("ababab")
    page.go_back()  # Both tokens were one step.
    expect(page.locator(".written")).to_have_count(0)


def test_a_double_click_on_play_keeps_writing(page, server):
    visit(page, server, prompt="abab", flat="on", temperature=0)
    page.get_by_role("button", name="Play", exact=True).dblclick()
    expect(page.locator(".running")).to_contain_text("ababab")
    press(page, "Pause")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
