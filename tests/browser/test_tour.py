"""The tour quotes the run on screen, and each example shows what it says."""

import math
import re

import pytest
from playwright.sync_api import Page, expect

from browser.screen import addressed, chip_ids, settle, shown_run, visit

CHAPTERS = 17


def turn(page: Page, chapter: int) -> None:
    page.keyboard.press("PageDown")
    expect(page.locator(".tour h2")).to_contain_text(f"{chapter} of {CHAPTERS}")


def test_the_tour_quotes_the_run_from_the_keyboard_on_a_projector(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, server, prompt="abcdab")
    best, second = shown_run(page, server, "top?count=2")

    def values(name: str, index: str = "-1") -> list[float]:
        return shown_run(page, server, f"tensors/{name}?index={index}")["values"]

    units = sum(value > 0 for value in values("blocks.1.mlp.pre"))
    expected = [
        ("probs", f"best guess is “c”, at {best['probability']:.1%}"),
        ("embed", "6 tokens. We follow “b”, which is id 98"),
        ("embed", "begins −1.000, 1.000, 1.000"),  # 98 is 01100010.
        ("pos_embed", "is at position 5"),
        ("resid_mid", f"length {math.hypot(*values('blocks.1.resid_pre')):#.4g}"),
        ("attn.scores", f"{max(values('blocks.1.attn.scores', '0,-1')):#.4g} with the key of “c”"),
        ("attn.pattern", f"gives {max(values('blocks.1.attn.pattern', '0,-1')):.1%} to “c”"),
        ("mlp.post", f"{units} of 32 units are on"),
        ("resid_post", "From block 1 on it stays “c”"),
        ("probs", f"{best['probability']:.1%} and {second['probability']:.1%}"),
        ("probs", "Nothing is written yet"),
    ]
    page.get_by_role("button", name="Tour").press("Enter")
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_focused()
    views = set()
    for chapter, (part, quoted) in enumerate(expected, 1):
        if chapter > 1:
            turn(page, chapter)
        expect(page.locator(".tour-reading")).to_contain_text(quoted)
        page.wait_for_function(
            """([chapter, part]) => {
                const link = new URLSearchParams(location.hash.slice(1));
                return link.get("tour") == chapter && link.get("part") === part;
            }""",
            arg=[chapter, part],
        )
        views.add(addressed(page).get("view"))
        assert page.locator(".tour-text").evaluate("box => box.scrollHeight <= box.clientHeight")
    assert len(views) > 5
    stage, caption = (page.locator(name).bounding_box() for name in [".centre", ".tour"])
    assert stage["y"] + stage["height"] <= caption["y"]

    page.get_by_role("button", name="Draw a token").press("Enter")
    expect(page.locator(".tour-reading")).to_contain_text("1 token written, ending in “c”")
    turn(page, 12)
    best, second = shown_run(page, server, "top?count=2")
    lead = f"{best['logit'] - second['logit']:.3f}"
    expect(page.locator(".tour-reading")).to_contain_text(f"by {lead}. Of the heads")
    expect(page.locator(".logit-split .headline")).to_contain_text(lead)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Tour")).to_be_focused()
    expect(page).not_to_have_url(re.compile("tour=|view="))


def test_the_tour_speaks_of_a_blueprints_own_design_and_invents_no_numbers(page, server):
    visit(page, server, model="llama-3-8b", tour=3, flat="on")
    expect(page.locator(".tour")).to_contain_text("a list of 4,096 numbers")
    turn(page, 4)
    expect(page.locator(".tour")).to_contain_text("hands of a clock")
    expect(page.locator(".tour-reading")).to_contain_text("This is a blueprint")
    expect(page).to_have_url(re.compile("part=attn.rot_q"))


def experiment(page: Page) -> tuple[str, str]:
    """What the experiment's two chapters read, once their buttons have been pressed."""
    action, reading = page.locator(".tour-action"), page.locator(".tour-reading")
    action.get_by_role("button", name="Try every head").dblclick()
    expect(reading).to_contain_text("further than any other")
    found = reading.inner_text()
    turn(page, 14)
    action.get_by_role("button", name="Patch head").click()
    expect(reading).to_contain_text("With the edits")
    return found, reading.inner_text()


def test_the_tour_finds_tinys_induction_head(page, server):
    visit(page, server, tour=13, flat="on")
    found, proved = experiment(page)
    logits = shown_run(page, server, "tensors/logits?index=-1")["values"]
    lead = f"{logits[ord('4')] - logits[ord('9')]:.3f}"
    assert f"Head 1.0 brings it to {lead}" in found
    assert f"is {lead}, and the best guess is “4”" in proved
    assert addressed(page)["prompt"] == "X7-KZ9Q QX7-KZ"
    turn(page, 15)
    expect(page).not_to_have_url(re.compile("prompt=|edits="))


OWN = {
    "model": "tiny",
    "prompt": "abca",
    "ids": "97,98,99,97,98",
    "spans": "0,4,4",
    "edits": "zero blocks.0.attn.z :,0",
    "positions": "off",
    "block": "0",
    "flat": "on",
}


def into_the_experiment(page: Page, server: str) -> None:
    visit(page, server, **OWN)
    page.get_by_role("button", name="Tour").click()
    page.get_by_role("button", name="Which head does it?").click()
    experiment(page)
    expect(page).to_have_url(re.compile("edits=patch"))


def switch_model(page: Page) -> None:
    page.get_by_role("button", name="Other models").click()
    page.get_by_role("group", name="Built in").get_by_text("textbook").click()
    expect(page.locator(".app")).to_have_attribute("data-model", "textbook")


@pytest.mark.parametrize("way", ["Escape", "reload", "switch", "Finish", "Back"])
def test_leaving_the_tour_gives_back_what_was_there(page, server, console_errors, way):
    into_the_experiment(page, server)
    if way == "reload":
        page.reload()
    elif way == "switch":
        switch_model(page)
    settle(page)
    if way == "Back":
        for _ in range(page.evaluate("history.length")):
            if "tour" in addressed(page):
                page.go_back()
                settle(page)
    elif way == "Finish":
        turn(page, 15)
        expect(page.locator(".chip")).to_have_count(5)
        turn(page, 16)
        turn(page, 17)
        page.get_by_role("button", name="Finish").click()
    else:
        page.get_by_role("button", name="Next", exact=True).press("Escape")
    expect(page).not_to_have_url(re.compile("tour="))
    settle(page)
    assert (addressed(page), bytes(chip_ids(page))) == (OWN, b"abcab")
    if way == "switch":  # The server has refused the patch, which textbook has no place for.
        console_errors[:] = [error for error in console_errors if "400" not in error]


def test_a_tour_that_a_link_opens_gives_the_positions_back(page, server):
    visit(page, server, prompt="abc", tour=4, flat="on")
    page.get_by_role("button", name="Take them away").click()
    expect(page).to_have_url(re.compile("positions=off"))
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("tour="))
    assert addressed(page) == {"model": "tiny", "prompt": "abc", "flat": "on"}


@pytest.mark.real_models
def test_the_tour_finds_the_head_that_picks_the_name(page, real_server):
    visit(page, real_server, model="gpt2", tour=13, flat="on")
    found, proved = experiment(page)
    assert "is 2.006, and −1.789 once spoilt. Head 8.10 brings it to −0.630" in found
    assert "is −0.630" in proved


def open_example(page: Page, server: str, title: str):
    """Its likeliest next tokens."""
    before = page.locator(".app").get_attribute("data-run")
    page.get_by_label("Examples").click()
    page.locator(".examples .choice").filter(has=page.get_by_text(title, exact=True)).click()
    page.mouse.move(0, 0)  # A token lies under the menu, and would now be hovered.
    expect(page.locator(".app")).not_to_have_attribute("data-run", before)
    settle(page)
    return shown_run(page, server, "top?count=2")


def most_attended(page: Page, after: int = -1) -> int:
    tints = "chips => chips.map((chip) => +chip.style.getPropertyValue('--tint'))"
    weights = page.locator(".chip").evaluate_all(tints)
    return weights.index(max(weights[after + 1 :]))


def test_tinys_examples_show_what_they_say(page, server):
    visit(page, server, prompt="z", flat="on")
    assert open_example(page, server, "Copying")[0]["text"] == "4"
    assert chip_ids(page)[most_attended(page)] == ord("4")
    assert open_example(page, server, "One step back")[0]["probability"] < 0.01
    assert most_attended(page) == 5
    both = open_example(page, server, "Two ways to go on")
    assert {each["text"] for each in both if each["probability"] > 0.4} == {"b", "c"}
    assert open_example(page, server, "Half a character")[0]["id"] == "é".encode()[0]


@pytest.mark.real_models
@pytest.mark.parametrize("model", ["gpt2", "smollm2-135m", "smollm2-135m-instruct"])
def test_the_examples_show_what_they_say(page, real_server, model):
    visit(page, real_server, model=model, prompt="z", flat="on")
    assert open_example(page, real_server, "Who is left?")[0]["text"] == " Mary"
    assert most_attended(page, after=0) == 1
    assert open_example(page, real_server, "Copying")[0]["text"] == "fe"
    expect(page.locator(".chip .token-text").nth(most_attended(page))).to_have_text("fe")
    assert open_example(page, real_server, "Grammar at a distance")[0]["text"] == " are"
    assert open_example(page, real_server, "A sequence")[0]["text"] == " Thursday"
    assert shown_run(page, real_server, "lens")[0][0]["text"] != " Thursday"
    assert open_example(page, real_server, "A fact")[0]["text"] == " Paris"
    assert open_example(page, real_server, "No right answer")[0]["probability"] < 0.1
    open_example(page, real_server, "Tokens are not words")
    assert page.locator(".character").count() > 0
