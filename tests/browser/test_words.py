"""The views of words and of the KV cache, as a student uses them and as a lesson holds them."""

import json
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from browser.screen import addressed, settle, visit


def test_writing_shows_one_computed_row_and_an_edit_shows_more(page, server):
    visit(page, server, prompt="kv kv", flat="on")
    page.get_by_role("button", name="Next token").first.click()
    page.locator(".written").get_by_role("button", name="KV cache").click()
    told, computed = page.locator(".kv-rows b"), page.locator(".cache-rows [data-state=computed]")
    expect(told).to_have_text("5 rows reused, 1 computed.")
    expect(computed).to_have_count(4)  # Keys and values, in two blocks.
    visit(page, server, **addressed(page), edits="zero blocks.0.mlp_out 3")
    expect(told).to_have_text("3 rows reused, 3 computed.")
    expect(computed).to_have_count(6)  # Block 1's alone.


@pytest.mark.real_models
def test_typed_words_are_in_the_link_and_in_a_lesson(page, real_server, console_errors, tmp_path):
    view = {"model": "gpt2", "prompt": "A tokenizer", "part": "embed", "flat": "on"}
    visit(page, real_server, **view, tab="pieces")
    last_step = page.locator(".piece-steps li:nth-last-child(2) .token-text")
    expect(last_step).to_have_text(["␣token", "izer"])
    page.get_by_label("A second tokenizer").select_option("tiny")
    expect(page.locator(".split b")).to_have_text(["3 tokens", "11 tokens"])
    links = [addressed(page)]

    page.locator(".inspector").get_by_role("button", name="Map", exact=True).click()
    field, rows = page.get_by_label("A sum of words"), page.locator(".word-sum .bar-row")
    expect(rows.first).to_contain_text("kinginput")
    field.fill("king queen")
    field.press("Enter")
    expect(page.locator(".word-sum [role=alert]")).to_contain_text("cannot be read as a sum")
    assert all("400" in error for error in console_errors)
    console_errors.clear()
    page.go_back()
    expect(field).to_have_value("king - man + woman")
    field.fill("<b> + tokenizer")
    field.press("Enter")
    expect(page.locator(".word-sum")).to_contain_text("“tokenizer” is 2 tokens (␣token · izer)")
    settle(page)
    links += [addressed(page), view | {"part": "attn.k", "tab": "cache"}]
    ranking = rows.all_text_contents()

    lesson = json.dumps({"views": [{"link": urlencode(link)} for link in links]}).encode()
    export = Request(f"{real_server}/api/lessons", lesson, {"Content-Type": "application/json"})
    with urlopen(export) as file:
        (tmp_path / "lesson.html").write_bytes(file.read())
    for link, found, texts in zip(
        links,
        (page.locator(".split b"), rows, page.locator(".kv-rows b")),
        (["3 tokens", "11 tokens"], ranking, ["2 rows reused, 1 computed."]),
        strict=True,
    ):
        page.goto(f"{(tmp_path / 'lesson.html').as_uri()}#{urlencode(link)}")
        expect(found).to_have_text(texts)
        expect(page.locator(".not-held")).to_have_count(0)
