"""Edits made in the page are the API's edits. `tiny` copies by way of heads 0.0 and 1.0."""

import re
from typing import Any

import numpy as np
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.screen import addressed, chip_ids, offered, settle, shown_run, visit
from browser.servers import api

PROMPT = "abcdab"
HEAD = {"kind": "zero", "name": "blocks.1.attn.z", "index": ":,0"}


def press(page: Page, name: str) -> None:
    page.locator(".inspector").get_by_role("button", name=name, exact=True).press("Enter")


def expect_edits(page: Page, server: str, *edits: dict[str, Any], **recipe: Any) -> dict[str, Any]:
    """The run on screen becomes the one that the API gives for these edits."""
    run = api(server, "runs", {"model": "tiny", "edits": edits, **(recipe or {"prompt": PROMPT})})
    expect(page.locator(".app")).to_have_attribute("data-run", run["id"])
    settle(page)
    return run


def test_things_are_switched_off_listed_linked_and_undone(page, server):
    visit(page, server, prompt=PROMPT, block=1, mode="edit", flat="on")
    plain = expect_edits(page, server)
    expect(page.locator(".edited")).to_have_count(0)
    press(page, "Cut this thread")
    thread = {"kind": "zero", "name": "blocks.1.attn.pattern", "index": "0,5,2"}
    cut = expect_edits(page, server, thread)
    expect(page.locator(".edited")).to_contain_text("Cut head 1.0's thread from “b” (5) to “c” (2)")
    chance = api(server, f"runs/{cut['id']}/tensors/probs?index=-1,99")["values"]
    assert plain["top"][0]["probability"] > 0.9 > 0.1 > chance
    expect(page.locator(".side-by-side [data-id='99'] td")).to_have_text(
        [f"{plain['top'][0]['probability']:.1%}", f"{chance:.1%}"]
    )
    press(page, "Cut this thread")
    expect_edits(page, server)

    press(page, "Switch off head 1.0")
    page.get_by_label("MLP unit", exact=True).fill("7")
    press(page, "Switch off unit 7")
    press(page, "Block 1")
    unit = {"kind": "zero", "name": "blocks.1.mlp.post", "index": ":,7"}
    block = [{"kind": "zero", "name": f"blocks.1.{name}"} for name in ["attn_out", "mlp_out"]]
    expect_edits(page, server, HEAD, unit, *block)
    page.locator(".edited").get_by_role("button", name="Colour by difference").click()
    expect(page).to_have_url(re.compile("difference=on"))
    assert "edits=zero+blocks.1.attn.z+:,0;zero+blocks.1.mlp.post+:,7;" in page.url
    page.reload()
    expect(page.locator(".edit-list li")).to_have_text(
        ["Switch off head 1.0", "Switch off unit 7 of block 1", "Switch off block 1"]
    )
    settle(page)
    assert serious_findings(page, ".notices, .inspector") == []
    press(page, "Undo: Switch off block 1")
    expect_edits(page, server, HEAD, unit)
    page.get_by_role("button", name="Undo all").click()
    expect_edits(page, server)
    page.go_back()
    expect_edits(page, server, HEAD, unit)


def test_steering_patching_and_any_slice_and_their_python(page, server):
    visit(page, server, prompt=PROMPT, block=1, mode="edit", tool="steer", flat="on")
    page.get_by_label("Toward").fill('<b>";')
    page.get_by_label("Away from").fill("y")
    press(page, "Steer block 1")
    expect(page.locator(".edit-list")).to_contain_text('toward “<b>";”, away from “y”')
    page.locator(".edit-list").get_by_label("Strength").fill("-0.5")
    steer = {"kind": "steer", "name": "blocks.1.resid_pre", "value": -0.5}
    steer |= {"source": {"prompt": '<b>";'}, "baseline": {"prompt": "y"}}
    expect_edits(page, server, steer)

    press(page, "Patch")
    page.get_by_label("Second prompt").fill("abxdab")
    expect(page.locator(".likeness")).to_have_text("Token 2 is “x” in place of “c”.")
    press(page, "MLP")
    press(page, "Patch block 1's MLP at “b” (5)")
    patch = {"kind": "patch", "name": "blocks.1.mlp_out", "index": "5"}
    patch |= {"source": {"prompt": "abxdab"}}

    press(page, "Any")
    press(page, "Scale")
    page.get_by_label("Name", exact=True).select_option("blocks.1.attn.q")
    page.get_by_label("Index").fill("-1, 0:2")
    page.get_by_label("By", exact=True).fill("0.25")
    page.keyboard.press("Enter")
    scale = {"kind": "scale", "name": "blocks.1.attn.q", "index": "-1,0:2", "value": 0.25}
    expect_edits(page, server, steer, patch, scale)
    expect(page).to_have_url(re.compile("value:0.25"))
    page.goto(f"{page.url}&positions=off")
    page.reload()
    run = expect_edits(page, server, steer, patch, scale, prompt=PROMPT, positions=False)
    chances = api(server, f"runs/{run['id']}/tensors/probs?index=-1")["values"]
    np.testing.assert_allclose(offered(page, ".side-by-side"), chances, atol=1e-5)


def test_edits_keep_their_place_while_the_model_writes(page, server):
    link = 'patch blocks.1.attn.z :,0 source:"abxdab";scale blocks.0.mlp_out -1 value:2'
    visit(page, server, prompt=PROMPT, edits=link, temperature=0, flat="on")
    edits = [
        HEAD | {"kind": "patch", "source": {"prompt": "abxdab"}},
        {"kind": "scale", "name": "blocks.0.mlp_out", "index": "-1", "value": 2},
    ]
    for count in [7, 8]:
        page.get_by_role("button", name="Next token").click()
        expect(page.locator(".chip")).to_have_count(count)
    assert chip_ids(page)[6] == ord("x")
    expect_edits(page, server, *(edit | {"length": 6} for edit in edits), ids=chip_ids(page))
    page.get_by_role("button", name="Clear").click()
    expect_edits(page, server, *edits)
    expect(page).not_to_have_url(re.compile("length"))
    assert addressed(page)["edits"] == link


def test_an_edit_that_does_not_fit_is_left_out_and_says_why(page, server, console_errors):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, server, prompt="abc", edits="zero blocks.1.attn.z :,0;zero embed 5")
    expect(page.get_by_role("alert")).to_contain_text("Index 5 is outside the token axis of embed")
    expect_edits(page, server, HEAD, prompt="abc")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_label("Prompt").fill(PROMPT)
    expect_edits(page, server, HEAD, {"kind": "zero", "name": "embed", "index": "5"})
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Prompt").fill("ab")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Undo: Zero embed[5]").click()
    expect_edits(page, server, HEAD, prompt="ab")
    assert console_errors and all(
        "400" in error for error in console_errors
    )  # Chromium logs each 4xx.
    console_errors.clear()


def test_a_double_click_makes_or_undoes_one_edit(page, server):
    visit(page, server, prompt=PROMPT, block=1, head=0, mode="edit", tool="steer", flat="on")
    listed, inspector = page.locator(".edit-list li"), page.locator(".inspector")
    page.get_by_label("Toward").fill("x")
    page.get_by_label("Away from").fill("y")
    page.get_by_role("button", name="Steer block 1").dblclick()
    expect(listed).to_have_count(1)
    press(page, "Any")
    page.get_by_role("button", name="Make this edit").dblclick()
    expect(listed).to_have_count(2)
    page.get_by_role("group", name="Tool").get_by_role("button", name="Patch").click()
    page.get_by_label("Second prompt").fill("abxdab")
    settle(page)
    page.get_by_role("button", name="Patch the stream").dblclick()
    expect(listed).to_have_count(3)
    press(page, "Switch off")
    inspector.get_by_role("button", name="Switch off head 1.0").dblclick()
    expect(listed).to_have_count(4)
    listed.nth(1).get_by_role("button").dblclick()
    expect(listed).to_have_count(3)


def test_a_patch_from_a_prompt_of_another_length_takes_the_matching_token(page, server):
    visit(page, server, prompt="abXYcd", block=0, mode="edit", tool="patch", flat="on")
    page.get_by_label("Second prompt").fill("abZce")
    page.get_by_role("button", name="Patch the stream").click()  # Before its tokens are known.
    columns = page.locator(".aligned > *")
    expect(columns).to_have_text(["aa", "bb", "X", "YZ", "cc", "de"])
    expect(page.locator(".edit-list li")).to_contain_text("at “d” (5)")
    expect(page.locator(".taken")).to_contain_text("“e” (4)")
    patch = {"kind": "patch", "name": "blocks.0.resid_pre", "source": {"prompt": "abZce"}}
    run = expect_edits(page, server, patch | {"index": "-1"}, prompt="abXYcd")
    second = api(server, "runs", {"model": "tiny", "prompt": "abZce"})
    ours, theirs = (
        api(server, f"runs/{each['id']}/tensors/blocks.0.resid_pre?index={at}")["values"]
        for each, at in ((run, 5), (second, 4))
    )
    assert ours == theirs
    assert serious_findings(page, ".inspector") == []

    button = page.locator(".edit-form [type=submit]")
    columns.nth(2).click()
    expect(page.locator(".edit-form")).to_contain_text("has no token under this one")
    expect(button).to_be_disabled()
    press(page, "Every token")
    expect(page.locator(".edit-form")).to_contain_text("need the same length")
    expect(button).to_be_disabled()


def test_a_patch_between_two_differences_of_length_takes_the_matching_token(page, server):
    texts = {"prompt": "aXbcdYe", "source": "aZZbcdWWWe"}
    visit(page, server, **texts, position=3, block=1, mode="edit", tool="patch", flat="on")
    columns = ["aa", "Z", "XZ", "bb", "cc", "dd", "W", "W", "YW", "ee"]
    expect(page.locator(".aligned > *")).to_have_text(columns)
    page.get_by_role("button", name="Patch the stream").click()
    expect(page.locator(".edit-list li")).to_contain_text("at “c” (3)")
    expect(page.locator(".taken")).to_contain_text("“c” (4)")
    page.reload()
    expect(page.locator(".taken")).to_contain_text("“c” (4)")
    settle(page)
    second = api(server, "runs", {"model": "tiny", "prompt": texts["source"]})
    theirs = api(server, f"runs/{second['id']}/tensors/blocks.1.resid_pre?index=4")
    ours = shown_run(page, server, "tensors/blocks.1.resid_pre?index=3")
    assert ours["values"] == theirs["values"]


def test_a_patch_lines_up_with_the_prompt_and_not_with_what_was_written(page, server):
    visit(page, server, prompt=PROMPT, source="abxdab", block=1, mode="edit", tool="patch")
    page.get_by_role("button", name="Next token").click()
    expect(page.locator(".chip")).to_have_count(7)
    press(page, "Every token")
    press(page, "Patch the stream into block 1")
    patch = {"kind": "patch", "name": "blocks.1.resid_pre", "source": {"prompt": "abxdab"}}
    expect_edits(page, server, patch | {"length": 6}, ids=chip_ids(page))


def test_a_link_with_an_empty_slice_opens_on_the_same_numbers(page, server, console_errors):
    visit(page, server, prompt=PROMPT, edits="zero embed 2:2;zero blocks.1.attn.z :,0", flat="on")
    expect(page.get_by_role("alert")).to_contain_text("picks nothing on the token axis")
    expect_edits(page, server, HEAD)
    console_errors.clear()  # Chromium logs each 4xx.
