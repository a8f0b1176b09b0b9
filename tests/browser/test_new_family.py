"""A family with parts that the page does not know. test_compare.py counts and compares it."""

import json
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.inspector import numbers
from browser.scene import hover, middle
from browser.screen import settle, shown_run, visit
from browser.walk import faults

BALLOT = "blocks.1.mlp.ballot"
LINK = {"model": "local/routed", "prompt": "1 2 3", "block": 1, "flat": "on"}


def check_plate_and_panel(page, values):
    plate = page.locator(".stage [data-part='mlp.ballot']")
    name, index, value = hover(page, middle(plate))
    assert name == BALLOT
    assert value == pytest.approx(values[*index], abs=1e-3)
    page.locator(".stage").get_by_text("Ballot", exact=True).click()
    expect(page.locator(".inspector .about")).to_have_attribute(
        "data-part", f"local/routed {BALLOT}"
    )
    expect(page.locator(".inspector .about header")).to_contain_text("Ballot")
    settle(page)
    assert list(faults(page)) == []


def test_an_unknown_part_is_drawn_and_opened_live_and_in_an_exported_file(page, routed, tmp_path):
    visit(page, routed, **LINK)
    values = np.array(shown_run(page, routed, f"tensors/{BALLOT}")["values"])
    assert values.shape == (3, 3)
    check_plate_and_panel(page, values)

    lesson = json.dumps({"views": [{"link": urlencode(LINK)}]}).encode()
    request = Request(f"{routed}/api/lessons", lesson, {"Content-Type": "application/json"})
    with urlopen(request, timeout=60) as answer:
        (tmp_path / "lesson.html").write_bytes(answer.read())
    page.goto("about:blank")
    page.context.set_offline(True)
    page.goto((tmp_path / "lesson.html").as_uri())
    settle(page)
    check_plate_and_panel(page, values)


def test_an_unknown_part_is_traced_by_its_own_title_and_axes_and_edited(page, routed):
    visit(page, routed, prompt="1 2 3", mode="trace", walk=f"{BALLOT}*2,1", flat="on")
    expect(page.locator(".cell .headline")).to_contain_text("Ballot, voter 1")
    value = shown_run(page, routed, f"tensors/{BALLOT}?index=2,1")["values"]
    assert numbers(page, ".cell .headline b") == pytest.approx([value], abs=1e-3)
    page.locator(".terms button.name").first.click()
    expect(page.locator(".walk [aria-current]")).to_contain_text("Norm")

    visit(page, routed, prompt="1 2 3", mode="trace", walk="blocks.1.mlp.weighed*2,1", flat="on")
    expect(page.locator(".terms .heading td").first).to_have_text("voter")
    assert sorted(page.locator(".terms .ledger-row .name").all_inner_texts()) == ["0", "1", "2"]

    visit(page, routed, prompt="1 2 3", mode="edit", tool="any", block=1, flat="on")
    page.get_by_label("Name", exact=True).select_option(label=BALLOT)
    expect(page.locator(".edit-form")).to_contain_text("token, voter: 3×3")
    page.get_by_role("button", name="Make this edit").click()
    expect(page.locator(".edit-list li")).to_have_text(f"Zero {BALLOT}")
    settle(page)
    # With no votes, the units write nothing.
    assert not any(shown_run(page, routed, "tensors/blocks.1.mlp.weighed?index=2")["values"])
    page.get_by_role("group", name="Tool").get_by_role("button", name="Switch off").click()
    page.get_by_role("button", name="Its MLP").click()
    expect(page.locator(".edit-list li").last).to_have_text("Switch off block 1's MLP")
