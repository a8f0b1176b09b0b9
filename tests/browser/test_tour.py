"""Every sentence of the tours is true of the screen, and each example shows what it says."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from browser.screen import addressed, chip_ids, settle, shown_run, visit
from browser.servers import api, serving

UNSEEN = Path(__file__).with_name("unseen.js").read_text("utf-8")
WINDOWS = [(1366, 657), (360, 560), (844, 390)]
TOURS = ["How it predicts", "Why this word", "How it learns", "Other designs"]


@pytest.fixture(scope="module")
def fresh(tmp_path_factory) -> Iterator[str]:
    """The address of a server that has downloaded nothing."""
    empty = str(tmp_path_factory.mktemp("hub"))
    with serving("--model=tiny", HF_HOME=empty, HF_HUB_CACHE=empty, HF_HUB_OFFLINE="1") as url:
        yield url


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).press("Enter")


def start(page: Page, tour: str) -> None:
    press(page, "Tour")
    page.locator(".choice").filter(has_text=tour).press("Enter")


def caption(page: Page) -> str:
    """Its words, once all that it puts in bold is drawn in view."""
    deadline = time.monotonic() + 20
    settle(page)
    while (unseen := page.evaluate(UNSEEN)) and time.monotonic() < deadline:
        page.wait_for_timeout(30)
    assert unseen == [], page.locator(".tour").inner_text()
    return page.locator(".tour-text").inner_text()


def sizes_of(model: dict) -> set[str]:
    """What a caption may say of a model without drawing it."""
    heads = len(model["attentions"]) * model["sizes"]["head"]
    counts = [*model["sizes"].values(), model["stacks"][-1]["blocks"], heads]
    return {f"{count:,}" for count in counts} | {f"{model['counts']['parameters'] / 1000:.0f}K"}


def check_chapter(page: Page, server: str) -> None:
    words = caption(page)
    assert 2 <= len(re.findall(r"[.?](?: |$)", re.sub("“.*?”", "", words))) <= 3, words
    assert not re.search("panel|inspector|on the left|something else|undefined|NaN", words)
    model = api(server, f"models/{page.locator('.app').get_attribute('data-model')}")
    for named in [model["name"], "temperature 1", *page.locator(".tour-text b").all_inner_texts()]:
        words = words.replace(named, "", 1)
    assert set(re.findall(r"\d[\d,]*\d*K?(?<!,)", words)) <= sizes_of(model), words
    if "whole" in addressed(page):  # Its one figure is the caption's, and large.
        figures = page.locator(".whole-tower text:visible").filter(has_text=re.compile(r"\d[.%]"))
        expect(figures).to_have_text([page.locator(".tour-text b").last.inner_text()])
        assert figures.bounding_box()["height"] > 30
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        caption(page)
        stage, bar = (page.locator(name).bounding_box() for name in [".centre, .learn", ".tour"])
        assert stage["height"] > 0.4 * height, words
        assert stage["y"] + stage["height"] <= bar["y"] + 1 <= height + 2 - bar["height"]
        assert page.locator(".tour-text").evaluate("box => box.scrollHeight <= box.clientHeight")
    page.set_viewport_size({"width": WINDOWS[0][0], "height": WINDOWS[0][1]})


@pytest.mark.parametrize("tour", TOURS)
def test_what_a_chapter_names_is_in_view_and_a_tour_ends_where_it_began(page, fresh, tour):
    visit(page, fresh, model="tiny", prompt="abcdab", flat="on")
    before = addressed(page)
    start(page, tour)
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_focused()
    count, stages = page.locator(".tour nav button").count(), []
    for number in range(1, count + 1):
        expect(page.locator(".tour h2")).to_contain_text(f"{number} of {count}")
        check_chapter(page, fresh)
        stages.append([addressed(page).get(name) for name in ["model", "part", "sheet", "whole"]])
        if (cut := page.get_by_role("button", name="Cut the threads")).count():
            expect(cut).to_have_attribute("aria-disabled", "false")
            cut.press("Enter")
            expect(page.locator(".tour-text")).to_contain_text("Edited")
            check_chapter(page, fresh)
            expect(page.get_by_role("button", name="Mend them")).to_be_focused()
        press(page, "Next" if number < count else "Finish")
    assert stages[0] == stages[-1]
    expect(page.get_by_role("button", name="Tour", exact=True)).to_be_focused()
    expect(page).not_to_have_url(re.compile("tour="))
    assert addressed(page) == before
    assert not {"downloading", "failed"} & {own["state"] for own in api(fresh, "models")["models"]}


def test_the_numbers_follow_the_slider_the_writing_and_the_stage(page, server):
    visit(page, server, prompt="ab ac a", tour=10, flat="on")
    page.get_by_label("Temperature").first.fill("0.3")
    best = shown_run(page, server, "top?count=1&temperature=0.3")[0]
    assert f"0.3, “{best['text']}” gets {best['probability']:.1%}" in caption(page)
    page.keyboard.press("PageDown")
    expect(page.locator(".tour-text")).to_contain_text(f"at {best['probability']:.1%}")
    assert "is drawn" in caption(page)
    page.keyboard.press("PageUp")
    page.get_by_label("Temperature").first.fill("0")
    expect(page.locator(".tour-text")).to_contain_text("100.0%")
    assert "At temperature 0," in caption(page)
    page.keyboard.press("PageDown")
    expect(page.locator(".tour-text")).to_contain_text("100.0%")
    assert "The likeliest token is taken" in caption(page)
    press(page, "Write a token")
    expect(page.locator(".tour-text")).to_contain_text(f"after “{best['text']}”")

    # Another picture is not spoken of, and the button that mends that leaves the focus behind.
    expect(page).to_have_url(re.compile("ids="))
    page.evaluate("location.hash += '&histogram=logits'")
    expect(page.locator(".tour-text")).to_have_text("The stage now shows something else.")
    press(page, "Go back to it")
    expect(page.get_by_role("button", name="Finish")).to_be_focused()
    assert "100.0%" in caption(page)
    press(page, "Show everything")
    expect(page.locator(".inspector")).to_be_visible()
    press(page, "Show only this")
    expect(page).to_have_url(re.compile("focus=on"))


# The subject of each chapter, in the order in which the first release numbered them.
RELEASED = [
    *("best guess", "cut into tokens", "its vector", "Dog bites man", "residual stream", "query"),
    *("of its attention", "MLP", "stacks 2", "temperature", "joins the text", "favourite's lead"),
    *("spoil a text", "Patching", "post-norm", "an encoder reads"),
]


def test_a_released_link_opens_the_chapter_on_its_subject(page, server):
    for number, subject in enumerate(RELEASED, 1):
        page.goto(f"{server}/#model=tiny&flat=on&tour={number}")
        expect(page.locator(".tour-text")).to_contain_text(subject)
        expect(page).to_have_url(re.compile("before_tour="))
        expect(page.locator(".app")).to_have_attribute("data-model", "tiny")
    page.go_back()  # Setting the stage adds nothing to the history.
    expect(page.locator(".tour-text")).to_contain_text(RELEASED[-2])


def test_a_first_visit_offers_the_tour_once(page, server):
    offer = page.get_by_role("button", name="Take the tour")
    visit(page, server, prompt="abc", flat="on")
    expect(offer).to_have_count(0)
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(server)
    offer.press("Enter")
    expect(page.locator(".tour h2")).to_contain_text("1 of 10")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Tour", exact=True)).to_be_focused()
    expect(offer).to_have_count(0)
    page.goto(server)
    settle(page)
    expect(offer).to_have_count(0)


def test_the_offer_goes_when_the_user_types_a_prompt(page, server):
    offer = page.get_by_role("button", name="Take the tour")
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(server)
    settle(page)
    expect(offer).to_be_visible()
    prompt = page.get_by_role("textbox", name="Prompt", exact=True)
    prompt.press("a")
    expect(offer).to_have_count(0)
    expect(prompt).to_be_focused()


def experiment(page: Page) -> tuple[str, str]:
    """The head that the experiment finds, and what is read once that is patched."""
    page.get_by_role("button", name="Try every head").dblclick()
    expect(page.locator(".tour-text")).to_contain_text("this head's true output")
    expect(page).to_have_url(re.compile("head="))
    head = "{block}.{head}".format(**addressed(page))
    page.keyboard.press("PageDown")
    press(page, "Patch that head")
    expect(page.locator(".tour-text")).to_contain_text("Edited")
    return head, caption(page)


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


def switch_model(page: Page) -> None:
    page.get_by_role("button", name="Other models").click()
    page.get_by_role("group", name="Built in").get_by_text("textbook").click()
    expect(page.locator(".app")).to_have_attribute("data-model", "textbook")


@pytest.mark.parametrize("way", ["reload", "switch", "Back"])
def test_leaving_the_experiment_gives_back_what_was_there(page, server, console_errors, way):
    visit(page, server, **OWN)
    start(page, "Why this word")
    page.get_by_role("button", name="Which head does it?").click()
    head, proved = experiment(page)
    assert head == "1.0"  # tiny's induction head.
    best = shown_run(page, server, "top?count=1")[0]
    assert f"the true answer “4” gets {best['probability']:.1%}" in proved
    expect(page).to_have_url(re.compile("edits=patch"))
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
    else:
        page.get_by_role("button", name="Finish").press("Escape")
    expect(page).not_to_have_url(re.compile("tour="))
    settle(page)
    assert (addressed(page), bytes(chip_ids(page))) == (OWN, b"abcab")
    if way == "switch":  # The server has refused the patch, which textbook has no place for.
        console_errors[:] = [error for error in console_errors if "400" not in error]


@pytest.mark.real_models
def test_the_tour_finds_the_head_that_picks_the_name(page, real_server):
    visit(page, real_server, model="gpt2", tour=13, flat="on")
    head, proved = experiment(page)
    assert head == "8.10"
    assert "the true answer “Mary” gets 10.2%" in proved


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
