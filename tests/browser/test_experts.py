"""A mixture of experts in the inspector: its routing, edits and trace, and a lesson of them."""

import re
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.screen import addressed, settle, shown_run, visit
from browser.servers import api
from browser.walk import faults, show

MODEL = "local/qwen3_moe-dense-blocks"
LINK = {"model": MODEL, "ids": "3,1,4,1,5", "block": 1, "flat": "on"}


def chosen(page):
    return page.locator(".choices [data-chosen=true] th")


def named(experts):
    return [f"expert {expert}" for expert in experts]


def test_an_expert_is_switched_off_forced_traced_and_kept_in_a_lesson(page, mixed, tmp_path):
    visit(page, mixed, part="mlp.router", **LINK)
    scores = np.array(shown_run(page, mixed, "tensors/blocks.1.mlp.router")["values"])
    ranked = np.argsort(-scores)
    first, second, third, *_, last = ranked[-1].tolist()
    expect(chosen(page)).to_have_text(named([first, second]))
    lit = page.locator(".routes li[data-selected] i").evaluate_all(
        "cells => cells.map((cell) => cell.dataset.chosen === 'true')"
    )
    assert np.reshape(lit, (5, 5)).tolist() == (np.argsort(ranked) < 2).tolist()
    assert serious_findings(page) == []

    page.get_by_role("button", name="Switch it off").dblclick()
    expect(chosen(page)).to_have_text(named([second, third]))
    expect(page.locator(".notice.edited")).to_contain_text(f"Switch off expert {first} of block 1")
    expect(page.locator(".side-by-side")).to_contain_text("of the probability has moved")
    page.get_by_role("button", name="Undo all").click()

    page.locator(".routes li[data-selected=true] i").nth(last).click()
    page.get_by_role("button", name="For this one alone").click()
    page.get_by_role("button", name="Force it").click()
    expect(chosen(page)).to_have_text(named([last, first]))
    assert addressed(page)["edits"] == f"force blocks.1.mlp.router 4,{last}"

    view = {"link": urlencode(addressed(page))}
    file = tmp_path / "experts.html"
    file.write_bytes(page.request.post(f"{mixed}/api/lessons", data={"views": [view]}).body())
    page.goto(file.as_uri())
    expect(chosen(page)).to_have_text(named([last, first]))
    for more in {"part": "mlp.post"}, {"part": "mlp.post", "mode": "trace", "trace": "word"}:
        page.evaluate("link => location.hash = link", urlencode(addressed(page) | more))
        expect(page.locator(".promotes li, .expert-writer .ledger").first).to_be_visible()
        settle(page)
        expect(page.locator(".not-held")).to_have_count(0)
    expect(page.locator(".writer")).to_contain_text(f"expert {last} at")

    walk = "blocks.1.mlp_out*4,0 blocks.1.mlp.expert_out*4,1,0"
    visit(page, mixed, mode="trace", walk=walk, **LINK)
    expect(page.locator(".cell .headline")).to_contain_text(f"expert {second}, channel 0")


def test_every_part_of_a_mixture_and_of_a_dense_block_beside_it_has_a_sound_panel(page, mixed):
    visit(page, mixed, **LINK)
    for part in api(mixed, f"models/{MODEL}")["parts"]:
        if part["name"] == "blocks.0.mlp.post" or part["name"].startswith("blocks.1.mlp"):
            show(page, MODEL, part, ids=LINK["ids"], edits="ban blocks.1.mlp.router :,1:")
            assert list(faults(page)) == [], part["name"]


def test_the_tour_tells_of_experts_where_a_block_has_them(page, mixed):
    visit(page, mixed, tour=8, **LINK)
    caption = page.locator(".tour-text")
    expect(caption).to_contain_text("units tests the vector")  # It opens on a dense block.
    page.evaluate("link => location.hash = link", urlencode(addressed(page) | {"block": 1}))
    expect(caption).to_contain_text("5 experts, of which a router picks 2")
    expect(page).to_have_url(re.compile("part=mlp.router"))
