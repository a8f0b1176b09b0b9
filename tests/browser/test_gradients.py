"""The tokens' surprise and the plates' gradients, against the Python API."""

import re
from decimal import Decimal
from itertools import product
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.scene import PROMPT, hover, ink, number, on_plate, pixels
from browser.screen import addressed, settle, shown_run, visit
from exploded import Edit
from exploded_app.lesson.export import page_of

HALVE = "scale blocks.1.attn.z value:0.5"
BOOK = {"model": "textbook", "prompt": "2 0 3", "target": "2 0 3 1", "flat": "on"}


def choose(page, name):
    page.get_by_role("button", name="Options").click()
    page.locator(".stage-menu").get_by_role("button", name=name, exact=True).click()
    page.keyboard.press("Escape")


def check_surprise(page, run):
    row, losses = page.locator(".sequence").last, run.losses
    expect(row.locator("h2")).to_have_text(f"Perplexity {np.exp(losses.mean()):#.4g}")
    read = "all => all.map((chip) => [chip.title, +chip.style.getPropertyValue('--tint')])"
    (first, *titles), tints = zip(*row.locator(".chip").evaluate_all(read), strict=True)
    assert "not predicted" in first
    said = [float(re.search(r"surprise (\S+) nats", title)[1]) for title in titles]
    assert said == pytest.approx(losses, rel=1e-3, abs=1e-5)
    full = max(np.log(run.model.spec.vocabulary), losses.max())
    assert tints == pytest.approx([0, *losses / full], abs=1e-4)


def test_the_tokens_are_tinted_by_the_surprise_of_the_run_on_show(page, server, load):
    run = load("tiny").run(PROMPT)
    visit(page, server, prompt=PROMPT, edits=HALVE, flat="on")
    choose(page, "Surprise")
    check_surprise(page, run.edited(Edit.scale("blocks.1.attn.z", (), 0.5)))
    page.get_by_role("button", name="Undo all").click()
    check_surprise(page, run)
    assert addressed(page)["tint"] == "surprise"
    assert serious_findings(page, ".token-row") == []
    page.get_by_role("button", name="Switch to the light theme").click()
    assert serious_findings(page, ".token-row") == []
    page.locator(".chip").nth(2).hover()
    expect(page.locator(".row-label p")).to_have_text(f"Surprise {run.losses[1]:#.4g} nats")

    page.mouse.move(0, 0)
    visit(page, server, **BOOK, tint="surprise", tower="encoder")
    check_surprise(page, load("textbook").run([2, 0, 3], target=[2, 0, 3, 1]))
    visit(page, server, prompt="a", tint="surprise", flat="on")
    expect(page.locator(".row-label h2")).to_have_text("No perplexity yet")


def check_printed(page, run, names, quantity="Gradient", position=-1, pair=None):
    """The flat view prints every cell of so small a model."""
    toward, against = pair or [each.id for each in run.top(2, position)]
    of = f"the log-probability of “{toward}”" if against is None else f"“{toward}” less “{against}”"
    expect(page.locator(".stage-paper")).to_contain_text(f"{quantity} of {of}")
    settle(page)
    grad = run.grad(toward, against, position)
    for name in names:
        expected = grad[name] * (1 if quantity == "Gradient" else run[name])
        plate = page.locator(f'.flat-plate[data-part="{name.split(".", 3)[-1]}"] .label-value')
        assert expected.any()
        for text, value in zip(plate.all_text_contents(), expected.flat, strict=True):
            printed = Decimal(text.replace("−", "-"))
            slack = 0.51 * 10.0 ** printed.as_tuple().exponent if printed else 0
            assert float(printed) == pytest.approx(value, abs=slack + 1e-7), name


def test_the_plates_gradient_follows_the_token_the_pair_and_the_edits(page, server, load):
    plain = load("textbook").run([2, 0, 3], target=[2, 0, 3, 1])
    run = plain.edited(Edit.scale("decoder.blocks.1.mlp_out", (), 3))
    names = [f"decoder.blocks.0.{name}" for name in ("mlp_out", "cross_attn.v")]
    visit(page, server, **BOOK, block=0, edits="scale decoder.blocks.1.mlp_out value:3")
    choose(page, "Gradient")
    check_printed(page, run, names)

    page.get_by_role("button", name="Colour by difference").click()
    expect(page.locator(".flat-legend")).to_contain_text("change")
    assert "gradient" not in page.locator(".stage-paper").text_content().lower()
    choose(page, "Value × gradient")
    check_printed(page, run, names, "Value × gradient")
    page.get_by_role("button", name="Undo all").click()
    expect(page.locator(".edit-toggle.difference")).to_have_count(0)
    check_printed(page, plain, names, "Value × gradient")
    page.get_by_role("group", name="Target tokens").locator(".chip").nth(1).click()
    check_printed(page, plain, names, "Value × gradient", 1)
    page.get_by_role("group", name="Source tokens").locator(".chip").first.click()
    expect(page.locator(".token-row .sequence").first).to_have_attribute("data-followed", "true")
    settle(page)
    block = re.search(r"Encoder block (\d)", page.locator(".stage-paper").text_content())[1]
    check_printed(page, plain, [f"encoder.blocks.{block}.mlp_out"], "Value × gradient")

    visit(page, server, **BOOK, block=0, plates="gradient", toward=4, against="none", position=2)
    check_printed(page, plain, names, position=2, pair=(4, None))
    page.get_by_role("button", name="Other models").click()
    page.get_by_role("button", name=re.compile("^tiny", re.IGNORECASE)).click()
    expect(page.locator(".app")).to_have_attribute("data-model", "tiny")
    settle(page)
    best = shown_run(page, server, f"top?position={addressed(page).get('position', -1)}")[0]["text"]
    expect(page.locator(".stage-paper")).to_contain_text(
        f"Gradient of the log-probability of “{best}”"
    )
    choose(page, "Value")
    expect(page.locator(".stage-paper")).not_to_contain_text("radient")


def test_a_cell_has_its_gradients_colour_and_says_what_it_is(page, server, load):
    run = load("tiny").run(PROMPT)
    grad = run.grad("4", "5")
    visit(page, server, prompt=PROMPT, block=1, plates="product", toward=52, against=53)
    expect(page.locator(".legend-value")).to_contain_text("value × gradientof “4” less “5”")
    picture, largest = pixels(page), 0
    for back, down in product(range(16, 50, 7), (-4, 0, 4)):
        x, y = np.add(on_plate(page, "attn_out", back), (0, down))
        page.mouse.move(x, y)
        if not page.locator(".tip-index").count():
            continue
        name, index, drawn = hover(page, (x, y))
        assert drawn == pytest.approx(grad[name, *index] * run[name, *index], rel=1e-4, abs=1e-7)
        if abs(drawn) > abs(largest):
            largest, (red, _, blue) = drawn, picture[int(y), int(x)]
            expect(page.locator(".tip-quantity")).to_have_text("Value × gradient of “4” less “5”")
            factors = map(number, page.locator(".tip-change span").all_text_contents())
            assert [*factors] == pytest.approx([run[name, *index], grad[name, *index]], rel=1e-4)
    assert largest and (red > blue) == (largest > 0)
    x, y = on_plate(page, "attn_out", 200)  # In the last block, no other token matters.
    assert np.abs(picture[int(y), int(x)] - ink(page, "--tray")).max() <= 2


def test_where_nothing_is_predicted_the_plates_show_values(page, server, console_errors):
    overflow = ";".join(["scale blocks.1.resid_mid 3 value:3e38"] * 2)
    for link in {"model": "packed-block"}, {"prompt": PROMPT, "edits": overflow, "position": 3}:
        page.goto("about:blank")
        page.goto(f"{server}/#{urlencode(link)}&plates=gradient&tint=surprise&flat=on")
        expect(page.locator(".flat-legend")).to_contain_text("Cells are a sample")
    expect(page.locator(".row-label h2")).to_have_text("Perplexity not finite")
    page.goto("about:blank")
    assert all("400" in error for error in console_errors)  # That token has no ranking.
    console_errors.clear()


def test_a_lesson_has_the_surprise_and_its_own_views_gradient(page, load, tmp_path):
    run = load("textbook").run([2, 0, 3], target=[2, 0, 3, 1])
    link = "flat=on&block=0&position=2&tint=surprise&plates=product&toward=1&against=4"
    (tmp_path / "lesson.html").write_text(page_of(run, link), "utf-8")
    page.context.set_offline(True)
    page.goto((tmp_path / "lesson.html").as_uri())
    check_surprise(page, run)
    check_printed(page, run, ["decoder.blocks.0.mlp_out"], "Value × gradient", 2, (1, 4))
    page.get_by_role("group", name="Target tokens").locator(".chip").nth(1).click()
    expect(page.locator(".stage-paper")).to_contain_text("No gradient is saved")
    expect(page.locator(".stage-paper")).not_to_contain_text("gradient up to")
