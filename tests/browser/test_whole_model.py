"""The whole model's panel says what the engine measures, and its buttons do what they say."""

import re
from urllib.parse import urlencode

import pytest
from numpy import s_
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.screen import addressed, settle, visit
from command_line import exploded
from exploded import Edit

PROMPT, SPOILT = "QX7-KZ4 QX7-KZ", "X7-KZ9Q QX7-KZ"
PAIR = {"toward": ord("4"), "against": ord("9")}
WHOLE = {"model": "tiny", "prompt": PROMPT, "whole": "on", "flat": "on"}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settled(page):
    expect(page.locator(".whole-model")).to_have_attribute("data-progress", "settled")
    settle(page)


def figure(value):
    return f"{abs(value):.2f}"


def gap(run):
    return float(run["logits", -1, PAIR["toward"]] - run["logits", -1, PAIR["against"]])


def edited_gap(lead):
    expect(lead).to_contain_text("With your edits")
    return float(re.search(r"gap of (\S+)\.", lead.inner_text())[1].replace("−", "-"))


def selected(page):
    """The cell of the thread that is clicked: its pattern, and its head, token and source."""
    page.locator(".strongest-threads li button").first.click()
    expect(page).to_have_url(re.compile("thread=blocks"))
    name, index = addressed(page)["thread"].split("*")
    return name, tuple(map(int, index.split(",")))


def test_a_threads_effect_is_what_cutting_it_does(page, server, load):
    visit(page, server, **WHOLE, **PAIR)
    settled(page)
    name, cell = selected(page)
    before = gap(load("tiny").run(PROMPT))
    after = gap(load("tiny").run(PROMPT, edits=[Edit.zero(name, s_[cell])]))
    lead, card = page.locator(".paths-question > p"), page.locator(".thread-card")
    expect(lead).to_contain_text(figure(before))
    expect(card).to_contain_text(f"the gap falls by {figure(before - after)}.")
    expect(page.locator(".row-label")).to_contain_text("Words that matter")
    assert serious_findings(page) == []

    page.get_by_role("button", name="Cut it").dblclick()
    assert edited_gap(lead) == pytest.approx(after, abs=0.006)
    expect(page.locator(".notice.edited li")).to_have_count(1)
    expect(page.get_by_role("button", name="Undo it")).to_be_focused()
    page.keyboard.press("Enter")
    expect(card).to_contain_text(f"falls by {figure(before - after)}.")
    settled(page)

    page.get_by_role("button", name="Open block").dblclick()
    expect(page.locator(".inspector .about")).to_have_attribute("data-part", f"tiny {name}")
    expect(page).to_have_url(re.compile(f"head={cell[0]}.*key={cell[2]}"))
    page.go_back()
    expect(card).to_contain_text(f"falls by {figure(before - after)}.")


def test_a_second_prompt_patches_and_no_sentence_speaks_of_cutting(
    page, server, load, console_errors
):
    visit(page, server, **WHOLE, **PAIR)
    press(page, "Patch from a second prompt")
    page.get_by_label("Second prompt").fill("too short")
    expect(page.locator(".paths-question > p")).to_contain_text("prompts of the same length")
    assert "400" in console_errors.pop()
    page.get_by_label("Second prompt").fill(SPOILT)
    lead = page.locator(".paths-question > p")
    expect(lead).to_contain_text(f"it is −{figure(gap(load('tiny').run(SPOILT)))}.")
    settled(page)
    said = page.locator(".paths-panel").inner_text() + page.locator(".whole-model").text_content()
    assert re.findall(r"\b[Cc]ut\w*.{0,8}", said) == ["Cut threads"]  # The way back.
    effect = float(page.locator(".thread-card > header b").inner_text())
    press(page, "Patch it")
    assert edited_gap(lead) == pytest.approx(gap(load("tiny").run(PROMPT)) - effect, abs=0.011)
    press(page, "Undo it")
    expect(page.locator(".notice.edited")).to_have_count(0)


def test_the_view_lives_in_the_link_and_escape_leaves_it(page, server):
    page.emulate_media(reduced_motion="no-preference")
    visit(page, server, model="tiny", prompt=PROMPT, flat="on")
    page.get_by_role("button", name="Whole model").press("Enter")
    settled(page)
    expect(page.get_by_role("button", name="Whole model")).to_be_focused()
    press(page, "Attention")
    expect(page.locator(".paths-question h2")).to_have_text("Where does the last “Z” look?")
    selected(page)
    card = page.locator(".thread-card").inner_text()
    page.reload()
    expect(page.locator(".thread-card")).to_have_text(card, use_inner_text=True)
    page.keyboard.press("Escape")
    expect(page.locator(".thread-card")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator(".stage")).to_be_visible()


def test_estimates_are_marked_and_measuring_can_be_cancelled_and_begun_again(page, server):
    def only_the_estimate(route):
        first = route.fetch().text().split("\n\n")[0]
        route.fulfill(body=f"{first}\n\n", content_type="text/event-stream")

    page.route("**/paths?*", only_the_estimate)
    visit(page, server, **WHOLE)
    expect(page.locator(".thread-card")).to_contain_text(re.compile("≈.*should fall by about"))
    page.get_by_role("button", name="Cancel").dblclick()
    expect(page.locator(".paths-progress")).to_contain_text("Stopped")
    page.unroute_all(behavior="ignoreErrors")
    press(page, "Measure")
    settled(page)
    expect(page.locator(".paths-panel")).not_to_contain_text("≈")


def test_it_says_why_there_is_nothing_to_show(page, server):
    for link, where, words in [
        ({"model": "tiny", "prompt": "a"}, ".paths-panel", "no other to look at"),
        ({"model": "llama-3-8b"}, ".whole-model", "A blueprint has no weights"),
        ({"model": "packed-block"}, ".whole-model", "It predicts no word"),
        ({"model": "textbook", "prompt": "2 0 3", "target": "1"}, ".paths-panel", "the source's"),
    ]:
        visit(page, server, **link, whole="on")
        expect(page.locator(where)).to_contain_text(words)


def test_a_lesson_shows_the_same_offline(page, server, tmp_path):
    links = [WHOLE, WHOLE | PAIR, WHOLE | {"by": "attention"}]
    links += [WHOLE | {"by": "patch", "source": SPOILT, "against": "none", "position": 12}]
    live = []
    for link in links:
        visit(page, server, **link)
        settled(page)
        live.append(page.locator(".strongest-threads, .paths-question > p").all_inner_texts())
    views = (f"--link={urlencode(link)}" for link in links)
    assert exploded("export", *views, "-o", tmp_path / "lesson.html").status == 0
    page.context.set_offline(True)
    page.goto((tmp_path / "lesson.html").as_uri())
    for texts in live:
        shown = page.locator(".strongest-threads, .paths-question > p")
        expect(shown).to_have_text(texts, use_inner_text=True)
        expect(page.locator(".card-actions button").last).to_be_disabled()
        page.keyboard.press("PageDown")
