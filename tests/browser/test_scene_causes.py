"""Traces, effects, cuts and differences on the stage, against the API's numbers."""

import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.scene import (
    PROMPT,
    hover,
    ink,
    labels,
    middle,
    number,
    on_plate,
    overlaps,
    painted,
    pixels,
    recorded,
    requests_from_now,
)
from browser.screen import addressed, settle, shown_run, visit
from browser.servers import api

INDUCTION = "blocks.1.attn.pattern"
OVERFLOW = ";".join(["scale blocks.1.resid_mid 3 value:3e38"] * 2)


def tagged(page: Page, kind: str) -> list[str]:
    return page.locator(f".trace-{kind}").evaluate_all("tags => tags.map((t) => t.dataset.cell)")


def strokes(page: Page, selector: str) -> list[tuple[str, float]]:
    read = "all => all.map((a) => [a.getAttribute('stroke'), +a.getAttribute('stroke-width')])"
    return [tuple(stroke) for stroke in page.locator(selector).evaluate_all(read)]


def hex_of(page: Page, token: str) -> str:
    return "#" + bytes(ink(page, token).tolist()).hex()


def test_a_shift_click_traces_the_cell_under_the_pointer(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1)
    at = on_plate(page, "attn_out", 200)
    name, index, value = hover(page, at)
    expect(page.locator(".tip-hint")).to_have_text("Shift-click to trace it")
    page.keyboard.down("Shift")
    page.mouse.click(*at)
    page.keyboard.up("Shift")
    expect(page.locator(".trace-cell")).to_have_attribute("data-cell", f"{name}{index}")
    assert number(page.locator(".trace-cell").text_content().split("= ")[1]) == pytest.approx(
        value, rel=1e-3
    )
    assert addressed(page)["mode"] == "trace"


@pytest.mark.parametrize("flat", ["off", "on"])
def test_a_traces_threads_are_its_terms(page: Page, server: str, flat: str) -> None:
    # The logit of "5" differs from that of the guess, "4", in one bit: one term is negative.
    visit(page, server, prompt=PROMPT, mode="trace", walk="logits*13,53", flat=flat)
    expect(page.locator(".trace-source")).to_have_count(8)
    settle(page)
    terms = shown_run(page, server, "explain/logits?index=13,53")["terms"][:8]
    assert tagged(page, "source") == [f"ln_final.out{term['sources'][0][1]}" for term in terms]
    values = np.array([term["value"] for term in terms])
    colours, widths = zip(*reversed(strokes(page, ".trace-thread")), strict=True)
    assert (values < 0).sum() == 1
    assert [*colours] == [hex_of(page, "--negative" if v < 0 else "--positive") for v in values]
    assert widths == pytest.approx(0.7 + 3.8 * abs(values) / abs(values).max(), abs=0.01)
    assert overlaps(page, ".trace-tag") == []
    assert serious_findings(page, ".stage") == []

    source = tagged(page, "source")[2]
    page.locator(".trace-source").nth(2).click()
    expect(page.locator(".trace-cell")).to_have_attribute("data-cell", source)
    assert tagged(page, "previous") == ["logits[13, 53]"]


def test_every_part_has_a_place_even_in_a_long_prompt(page: Page, server: str) -> None:
    visit(page, server, prompt="." * 60 + "QZ" + "." * 137 + "Q", block=1, mode="trace", flat="on")
    link = page.url
    for name, index in [
        ("blocks.1.attn.scores", [0, 199, 120]),
        ("blocks.1.attn.z", [199, 0, 1]),
        ("blocks.1.attn.result", [199, 0, 73]),
        ("blocks.1.ln1.scale", [199, 0]),
        ("blocks.1.ln1.normalized", [199, 1]),
        ("blocks.1.resid_mid", [199, 73]),
        ("blocks.1.mlp.pre.weight", [3, 4]),
    ]:
        page.goto(f"{link}&walk={name}*{','.join(map(str, index))}")
        expect(page.locator(".trace-cell")).to_have_attribute("data-cell", f"{name}{index}")
        assert bool(tagged(page, "source")) != name.endswith("weight")
        assert overlaps(page, ".trace-tag") == []


@pytest.mark.real_models
def test_threads_can_show_their_direct_effect(page: Page, real_server: str) -> None:
    goal = {"toward": 1757, "against": 5335}
    visit(page, real_server, model="gpt2", block=9, head=6, threads="effect", flat="on", **goal)
    path = f"attribution/9/sources?{urlencode(goal)}"
    effects = np.array(shown_run(page, real_server, path)["values"])
    shares = abs(effects) / abs(effects).max()
    drawn = page.locator(".flat-thread").evaluate_all("all => all.map((a) => a.dataset.index)")
    assert set(drawn) == {f"{head},13,{key}" for head, key in np.argwhere(shares >= 0.045)}
    for extreme in [effects.argmin(), effects.argmax()]:
        head, key = np.unravel_index(extreme, effects.shape)
        [(colour, width)] = strokes(page, f".flat-thread[data-index='{head},13,{key}']")
        assert width == pytest.approx(0.6 + 5.4 * shares[head, key], abs=0.01)
        red, _, blue = bytes.fromhex(colour[1:])  # Other heads than the selected one are faded.
        assert (red > blue) == (effects[head, key] > 0)
    assert number(labels(page, "thread")[0].split()[-1]) == pytest.approx(effects[6, 1], abs=0.005)
    expect(page.locator(".flat-legend")).to_contain_text("Direct effect")
    expect(page.locator("[data-layer='attn.pattern']")).to_contain_text("on “John” less “Mary”")


def test_a_thread_is_cut_and_mended_in_the_picture(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=0, mode="edit")
    at = middle(page.locator(".thread-leader circle").first)
    hover(page, at)
    expect(page.locator(".tip-hint")).to_contain_text("Click to cut it")
    page.mouse.click(*at)
    expect(page.locator(".sign-cut")).to_have_count(1)
    settle(page)
    assert recorded(page, server, INDUCTION, 0, 13, 6) == 0
    assert labels(page, "thread") == ["head 0 cut"]

    painted(page)
    at = middle(page.locator(".sign-cut"))
    assert hover(page, at) == (INDUCTION, [0, 13, 6], 0)
    page.mouse.click(*at)
    expect(page.locator(".sign-cut")).to_have_count(0)
    assert "edits" not in addressed(page)


def test_the_difference_is_blank_upstream_and_exact_on_hover(page: Page, server: str) -> None:
    edits = f"zero {INDUCTION} 0,13,6"
    visit(page, server, prompt=PROMPT, block=1, head=0, edits=edits, difference="on")
    expect(page.locator(".legend-value")).to_contain_text("Change")
    changed = page.locator(
        ".callout", has_text=re.compile("changed by|change in log")
    ).evaluate_all("all => all.map((one) => one.dataset.layer)")
    assert changed == [
        "logits",
        "ln_final.out",
        "mlp_out",
        "mlp.post",
        "mlp.pre",
        "ln2.out",
        "attn_out",
    ]
    picture = pixels(page)
    for back in range(100, 300, 7):
        x, y = on_plate(page, "attn_out", back)
        assert np.abs(picture[int(y), int(x)] - ink(page, "--tray")).max() <= 2

    requests = requests_from_now(page)
    hover(page, on_plate(page, "embed", 62))
    expect(page.locator(".tip-change")).to_have_text("Unchanged by the edits")
    name, index, value = hover(page, on_plate(page, "logits", 62))
    change = number(page.locator(".tip-change b").inner_text())
    assert requests == []
    plain = api(server, "runs", {"model": "tiny", "prompt": PROMPT})["id"]
    before = api(server, f"runs/{plain}/tensors/{name}?index={index[0]},{index[1]}")["values"]
    assert value == pytest.approx(recorded(page, server, name, *index), abs=1e-6)
    assert change == pytest.approx(value - before, rel=1e-5) != 0


@pytest.mark.parametrize("flat", ["off", "on"])
def test_an_overflow_or_a_part_switched_off_is_drawn(page: Page, server: str, flat: str) -> None:
    edits = f"zero blocks.1.attn_out;{OVERFLOW}"
    visit(page, server, prompt=PROMPT, block=1, edits=edits, flat=flat)
    expect(page.locator("[data-layer=attn_out]", has_text="switched off")).to_be_visible()
    assert np.isnan(recorded(page, server, "logits", 3, 0))
    assert not re.search(r'="[^"]*NaN', page.locator(".stage").inner_html())


def test_a_token_with_no_finite_logits_keeps_its_plates(
    page: Page, server: str, console_errors: list[str]
) -> None:
    visit(page, server, prompt=PROMPT, block=1, edits=OVERFLOW)
    page.locator(".chip").nth(3).click()
    expect(page.locator(".callout[data-layer=probs]")).to_contain_text("logits are not finite")
    assert labels(page, "length")[-1] == "NaN"
    page.wait_for_load_state("networkidle")
    page.goto("about:blank")
    # The other panels ask for that token's ranking, and are told why there is none.
    assert all("400" in error for error in console_errors)
    console_errors.clear()
