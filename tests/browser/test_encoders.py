"""Encoders and classifiers in the page: gaps, pairs, labels, and models that predict nothing."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.screen import addressed, chip_ids, offered, settle, visit
from browser.servers import api, serving
from browser.walk import faults, show
from command_line import exploded
from worded import WORDS, folder, worded

MASKED, CLASSIFIER, HEADLESS = "bert-masked-gamma-beta", "bert-text-label", "bert-no-head"
REGRESSION, MANY, DECODER = "distilbert-regression", "xlm-roberta-many-labels", "gpt2-text-label"
WRITING = re.compile(r"next (token|word)|temperature|perplexity|KV cache|NaN|undefined", re.I)


@pytest.fixture(scope="module")
def encoders() -> Iterator[str]:
    cases = MASKED, CLASSIFIER, HEADLESS, REGRESSION, MANY, DECODER
    with serving(*(f"--model={folder(case)}" for case in cases)) as url:
        yield url


def expect_chips(page, words):
    expect(page.locator(".chip .token-text")).to_have_text(words.split())
    settle(page)


def bars(page):
    """The likeliest answers in the inspector, each with its exact number."""
    rows = page.locator(".next-token .bar-row:not(.rest)")
    titles = rows.evaluate_all("rows => rows.map((row) => row.title)")
    values = [float(re.findall(r"-?\d+\.\d+(?:e-\d+)?", title)[-1]) for title in titles]
    return dict(zip(rows.locator(".label").all_text_contents(), values, strict=True))


def test_a_word_is_masked_in_a_pair_and_the_bars_fill_the_gap(page, encoders):
    visit(page, encoders, prompt="The cat playing.", flat="on", temperature=0.2, tint="surprise")
    page.get_by_role("button", name="Pair", exact=True).click()
    expect(page.get_by_label("Second sentence", exact=True)).to_be_focused()
    page.keyboard.insert_text("a dog ran")
    expect_chips(page, "[CLS] the cat play ##ing . [SEP] a dog ran [SEP]")
    expect(page.get_by_role("button", name="More")).to_be_in_viewport(ratio=1)
    page.locator(".chip").nth(4).click()
    expect_chips(page, "[CLS] the cat [MASK] . [SEP] a dog ran [SEP]")
    page.locator(".chip").nth(7).press("Enter")
    expect_chips(page, "[CLS] the cat [MASK] . [SEP] a [MASK] ran [SEP]")
    page.reload()
    settle(page)
    assert page.locator(".chip s").all_text_contents() == ["playing", "dog"]
    types = page.locator(".chip").evaluate_all("chips => chips.map((chip) => chip.dataset.type)")
    assert "".join(types) == "0000001111"

    chances = worded(MASKED).run(chip_ids(page))["probs", 7]
    best = np.argsort(-chances)[:5]
    expect(page.locator(".next-token h3")).to_have_text("What fills the gap")
    assert bars(page) == pytest.approx({WORDS[id]: chances[id] for id in best}, rel=1e-4)
    assert [each.id for each in offered(page, ".next-token")] == list(best)
    assert not WRITING.search(page.locator(".app").inner_text())

    page.locator(".chip").nth(3).click()
    expect_chips(page, "[CLS] the cat play ##ing . [SEP] a [MASK] ran [SEP]")
    page.get_by_role("button", name="Follow", exact=True).click()
    page.locator(".chip").nth(2).click()
    expect(page.locator(".next-token h3")).to_have_text("In place of “cat”")

    # A classifier has no mask, so the word comes back. A model of bytes takes no pair.
    switch(page, CLASSIFIER)
    expect_chips(page, "[CLS] the cat play ##ing . [SEP] a dog ran [SEP]")
    assert addressed(page)["position"] == "2"
    switch(page, "tiny")
    expect(page.locator(".chip")).to_have_count(len("The cat playing."))
    expect(page).not_to_have_url(re.compile("[#&]pair="))  # A text is written after a pause.

    visit(page, encoders, prompt="the [MASK] sat", flat="on")
    word = next(text for text in bars(page) if text.isalpha())
    page.locator(".next-token").get_by_role("button", name=word, exact=True).click()
    expect_chips(page, f"[CLS] the {word} sat [SEP]")


def switch(page, name):
    page.locator(".model-switch .family > [popovertarget]").last.click()
    page.locator(":popover-open").get_by_role("button", name=name).first.click()


@pytest.mark.parametrize(
    ("case", "prompt", "position", "part", "why"),
    [
        (CLASSIFIER, "the cat sat", 0, "probs", "label"),
        (MANY, "the cat sat", 0, "probs", "label"),
        (REGRESSION, "the cat sat", 0, "logits", "output"),
        (DECODER, "5 6 7", -1, "probs", "label"),
    ],
)
def test_a_classifier_shows_its_labels_and_why(page, encoders, case, prompt, position, part, why):
    visit(page, encoders, model=f"local/{case}", prompt=prompt, flat="on", top_k=1)
    run = worded(case).run(chip_ids(page))
    expected = dict(zip(["sad", "calm", "glad"], run[part, position], strict=True))
    assert bars(page) == pytest.approx(expected, rel=1e-4)
    expect(page.locator(".flat-bar")).to_have_count(3)
    assert not WRITING.search(page.locator(".app").inner_text())

    page.locator(".next-token header").get_by_role("button", name=f"Why this {why}?").click()
    expect(page.locator(".logit-split")).to_contain_text(f"“{max(expected, key=expected.get)}”")
    expect(page.locator(".logit-split .caveat")).to_have_count(int(case != DECODER))
    page.locator(".chip").nth(1).click()
    expect(page.locator(".logit-split")).to_contain_text("not read at this token")


def test_the_new_parts_have_panels_and_the_tour_skips_what_is_false(page, encoders):
    model = f"local/{MASKED}"
    visit(page, encoders, flat="on")
    for part in api(encoders, f"models/{model}")["parts"]:
        if part["role"] in ("token_type", "embedding_sum", "head_projection", "head_units"):
            show(page, model, part)
            assert list(faults(page)) == [], part["name"]

    link = {"model": f"local/{HEADLESS}", "prompt": "the cat sat", "flat": "on"}
    visit(page, encoders, **link, mode="edit", tool="sweep", swept="on")
    expect(page.locator(".header")).to_contain_text("Predicts nothing")
    page.get_by_role("button", name="Tour", exact=True).click()
    page.get_by_role("button", name="How it predicts").click()
    count = page.locator(".tour nav button").count()
    for number in range(1, count + 1):
        expect(page.locator(".tour h2")).to_contain_text(f"{number} of {count}")
        expect(page.locator(".tour-reading[data-behind=false]")).to_be_attached()
        assert not re.search("guess|never ahead|logit", page.locator(".tour-text").inner_text())
        page.keyboard.press("PageDown")


def test_a_lesson_holds_a_masked_pair_and_a_patch_of_it(page, tmp_path):
    link = {"prompt": "the [MASK] sat", "pair": "a dog", "hidden": "cat", "flat": "on"}
    link["edits"] = 'patch blocks.0.resid_post 3 source:"the [MASK] ran"'
    given = ["--model", folder(MASKED), "--link", urlencode({"model": f"local/{MASKED}", **link})]
    assert exploded("export", *given, "-o", tmp_path / "gap.html").status == 0
    page.context.set_offline(True)
    page.goto((tmp_path / "gap.html").as_uri())
    expect_chips(page, "[CLS] the [MASK] sat [SEP] a dog [SEP]")
    expect(page.locator(".chip s")).to_have_text("cat")
    page.locator(".chip").nth(3).click()
    expect(page.locator(".next-token h3")).to_have_text("In place of “sat”")


def test_a_classifiers_sweep_is_against_its_runner_up(page, encoders, load):
    link = {"model": f"local/{CLASSIFIER}", "prompt": "the cat sat", "flat": "on"}
    visit(page, encoders, **link, mode="edit", tool="sweep", sweep="ablate_heads")
    page.locator(".sweep-setup [type=submit]").click()
    runner_up = load(folder(CLASSIFIER)).run("the cat sat").top(2)[1].text
    expect(page.get_by_label("Rival")).to_have_value(runner_up)
    expect(page).to_have_url(re.compile("swept=on"))
