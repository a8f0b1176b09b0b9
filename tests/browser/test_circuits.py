"""The circuit on screen is the engine's, live and in a lesson's file."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

import exploded
from browser.accessibility import serious_findings
from browser.screen import addressed, offered, settle, visit
from browser.test_whole_model import PROMPT, SPOILT, WHOLE, press, settled
from command_line import exploded as command
from random_runs import CHECKPOINTS


def expect_edges(page, found, count):
    kept = f"{found.faithfulness(count):.0%}".replace("-0%", "0%").replace("-", "−")
    expect(page.locator(".label-title")).to_have_text(
        f"{count} edges keep {kept} of the difference"
    )
    expect(page.locator(".circuit-edges path")).to_have_count(count)


def circuit_of(model, *pairs):
    runs = ((model.run(clean), model.run(spoilt), *words) for clean, spoilt, *words in pairs)
    return exploded.circuit([exploded.Pair(*each) for each in runs])


def test_a_circuit_is_found_measured_and_leads_to_its_heads(page, server, load, console_errors):
    found = circuit_of(load("tiny"), (PROMPT, SPOILT, "4", "9"))
    visit(page, server, **WHOLE | {"prompt": "abc"}, by="patch")
    press(page, "Find the circuit between two prompts")
    page.locator(".whole-nothing").get_by_role("button", name="Open an example").click()
    settled(page)
    expect_edges(page, found, 20)
    assert serious_findings(page) == []
    assert offered(page, ".strongest-edges")[:5] == found.edges[:5]
    page.get_by_role("slider", name="Edges").press("ArrowLeft")
    expect_edges(page, found, 10)
    with page.expect_download() as saved:
        press(page, "Save as SVG")
    assert "10 edges keep" in saved.value.path().read_text("utf-8")

    head = next(edge.sender for edge in found.edges if edge.sender.block == 1 and edge.sender.heads)
    page.get_by_role("button", name=f"Open head {head.name}").press("Enter")
    expect(page).not_to_have_url(re.compile("whole="))
    assert (addressed(page)["block"], addressed(page)["head"]) == ("1", str(head.heads[0]))
    press(page, "Whole model")
    expect_edges(page, found, 10)
    page.get_by_role("textbox", name="Second prompt").fill("ab")
    expect(page.locator(".paths-question .refusal")).to_contain_text("same length")
    assert all("status of 4" in error for error in console_errors)
    console_errors.clear()


def test_a_lesson_holds_a_circuit_and_the_heads_partners(page, load, tmp_path):
    other = "AB1-CD2 AB1-CD", "B1-CD5A AB1-CD", "2", "5"
    found = circuit_of(load("tiny"), (PROMPT, SPOILT, "4", "9"), other)
    pairs = 'prompt:"{}" source:"{}" word:"{}" rival:"{}"'.format(*other)
    link = urlencode(WHOLE | {"by": "circuit", "source": SPOILT, "pairs": pairs, "composes": "on"})
    result = command("export", "--link", link, "-o", str(path := tmp_path / "lesson.html"))
    assert result.status == 0, result.err
    page.goto(path.as_uri())
    settled(page)
    expect_edges(page, found, 20)
    page.locator(".circuit-curve circle").nth(1).click()
    expect_edges(page, found, 10)
    page.get_by_role("button", name="Open head 1.").first.click()
    settle(page)
    page.get_by_text("All heads", exact=True).click()
    expect(page.locator(".partners")).to_contain_text("No head")  # Theirs meet only in its MLP.


def test_a_heads_partners_are_the_engines_and_lead_to_their_own(page, mixed):
    model = exploded.load(CHECKPOINTS / "qwen3_moe-dense-blocks")
    scores = {input: model.composition(input)[0, :, 1, 1] for input in ("query", "key", "value")}
    input = max(scores, key=lambda input: scores[input].max())
    head = scores[input].argmax()
    visit(page, mixed, ids="1,2,3", block=1, head=1, flat="on", tab="grid")
    press(page, "Which heads does this one read from, and feed?")
    first = page.locator(".partners button").first
    expect(first).to_have_text(f"0.{head}as a {input}{scores[input][head]:.3f}")
    first.click()
    expect(page.locator(".composition h3")).to_contain_text(f"Head 0.{head} ")
