"""Surveying from the page, running an example, the rail's lens, and a lesson of them."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.screen import addressed, chip_ids, settle, shown_run, visit
from browser.servers import api, serving
from random_runs import CHECKPOINTS

FOLDER = CHECKPOINTS / "qwen3_moe-dense-blocks"
MODEL = f"local/{FOLDER.name}"


def rail(page):
    settle(page)
    return page.locator(".block").evaluate_all("rows => rows.map((row) => row.title).reverse()")


def assert_rail_shows(page, server, route):
    for title, [best] in zip(rail(page), shown_run(page, server, route), strict=True):
        assert title.startswith(f'"{best["text"]}" {100 * best["probability"]:.2f}%')


def test_one_button_gives_examples_that_run_and_a_lens_that_switches_back(page, tmp_path):
    with serving(f"--model={FOLDER}", HF_ASSETS_CACHE=str(tmp_path)) as server:
        visit(page, server, model=MODEL, block=1, part="mlp.post", flat="on")
        expect(page.locator(".lens-name")).to_have_count(0)
        page.locator(".about").get_by_role("button", name="Survey").click()
        page.get_by_role("button", name="Survey its own writing").dblclick()
        page.locator(".example-list button").nth(1).click()
        expect(page.locator(".example-list [aria-current=true]")).to_be_visible()
        settle(page)
        link = addressed(page)
        unit, expert = int(link["unit"]), int(link["expert"])
        found = api(server, f"models/{MODEL}/unit-examples/1/{unit}?expert={expert}")["examples"][1]
        assert (chip_ids(page)[0], int(link["position"])) == (found["ids"][0], found["position"])
        choice = shown_run(page, server, "routing/1")["experts"][found["position"]].index(expert)
        cell = f"tensors/blocks.1.mlp.post?index={found['position']},{choice},{unit}"
        assert shown_run(page, server, cell)["values"] == pytest.approx(found["value"], rel=1e-3)
        assert serious_findings(page) == []

        link = {**link, "ids": "3,1,4", "position": 2}
        visit(page, server, **link)
        expect(page.locator(".chip")).to_have_count(3)
        assert_rail_shows(page, server, "lens/fitted")
        fitted = rail(page)
        page.get_by_role("button", name="Fitted lens").click()
        page.get_by_role("group", name="Lens").get_by_role("button", name="Logit lens").click()
        expect(page.locator(".block").last).not_to_have_attribute("title", fitted[0])
        assert_rail_shows(page, server, "lens")
        page.keyboard.press("Escape")

        views = {"views": [{"link": urlencode(link)}]}
        shown = page.locator(".example-list").inner_text()
        file = tmp_path / "survey.html"
        file.write_bytes(page.request.post(f"{server}/api/lessons", data=views).body())
        page.goto(file.as_uri())
    expect(page.locator(".example-list")).to_have_text(shown, use_inner_text=True)
    assert rail(page) == fitted
    page.get_by_role("slider", name="Unit").fill(str(int(not unit)))
    expect(page.locator(".not-held")).to_be_visible()
