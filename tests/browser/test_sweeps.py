"""A sweep's map holds the API's numbers, and each cell is an edit that gives its number."""

import csv
import json
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.screen import addressed, offered, settle, shown_run, visit
from browser.servers import api

LINK = {"prompt": "abxdab", "source": "abcdab", "word": "c", "rival": "x"}
OPEN = {"mode": "edit", "tool": "sweep", "flat": "on"}
PAIR = {"prompt": "abxdab", "source": {"prompt": "abcdab"}, "toward": "c", "against": "x"}


def logit(value: float) -> str:
    return f"{value:.3f}".replace("-", "−")


def run_sweep(page: Page) -> None:
    page.get_by_role("button", name="Run the sweep").press("Enter")
    expect(page.locator(".sweep-map:not(:has(.outdated))")).to_be_visible()
    settle(page)


def drawn(page: Page) -> list[list[float]]:
    return page.locator("[data-chart=sweep] > div").evaluate("plot => plot.data[0].z")


def test_a_cell_of_the_map_selects_its_head_or_token_and_offers_its_edit(page, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, server, **LINK, **OPEN, block=0, head=3)
    assert not any("sweeps" in url for url in asked)
    run_sweep(page)
    truth = api(server, "sweeps", {"model": "tiny", "kind": "patch_heads", "pairs": [PAIR]})
    np.testing.assert_allclose(drawn(page), np.subtract(truth["mean"], truth["unedited"][0]))
    box = page.locator("[data-chart=sweep] .nsewdrag").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 8, box["y"] + box["height"] / 4)
    headline = page.locator(".sweep-map .headline")
    expect(headline).to_contain_text(f"{logit(truth['mean'][1][0])}for head 1.0")
    expect(page).to_have_url(re.compile("block=1&head=0"))
    page.get_by_role("button", name="Patch head 1.0").click()
    expect(page.locator(".side-by-side")).to_be_visible()
    logits = shown_run(page, server, "tensors/logits?index=-1")["values"]
    assert logits[ord("c")] - logits[ord("x")] == pytest.approx(truth["mean"][1][0], abs=1e-3)
    page.get_by_role("button", name="Undo all").click()

    page.get_by_label("Part", exact=True).select_option(label="the stream at each token")
    run_sweep(page)
    expect(page.locator(".sweep-map .bar-row")).to_contain_text(["token 2", "token 2"])
    for key in ["ArrowDown", "ArrowLeft", "ArrowLeft", "ArrowLeft"]:
        page.get_by_role("group", name="Map").press(key)
    expect(headline).to_contain_text(re.compile("block 0, token 2, from .* 100% of the way"))
    expect(page.locator(".sweep-map .edit-toggle")).to_have_text(
        "Patch the stream into block 0 at “x” (2)"
    )
    settle(page)
    assert serious_findings(page, ".inspector") == []


def test_the_sentence_sets_up_any_sweep_whose_cells_are_edits(page, server, tmp_path):
    def choose(**choices):
        for label, words in choices.items():
            page.locator(".sweep-sentence").get_by_label(label).select_option(label=words)
        run_sweep(page)

    def make_the_largest(words):
        page.locator(".sweep-map .bar-row").first.click()
        page.locator(".sweep-map").get_by_role("button", name=re.compile(words)).click()
        promised = page.locator(".sweep-map .headline").text_content().split("for")[0]
        expect(page.locator(".measure-now b")).to_contain_text(promised[:-2])
        page.get_by_label("Sweep the edited run").check()  # So its Python has to spell that edit.
        run_sweep(page)
        np.testing.assert_allclose(offered(page, ".sweep-map"), drawn(page), atol=1e-3)
        page.get_by_label("Sweep the edited run").uncheck()
        page.get_by_role("button", name="Undo all").click()

    visit(page, server, **LINK, **OPEN, block=1, head=0)
    choose(Reach="only into head 1.0's values", Part="the stream at each token")
    make_the_largest("Patch the stream .*, only into head 1.0's values")
    choose(Edit="Add noise to", Part="each head's values")
    make_the_largest("Add noise to head .*'s values")

    choose(Edit="Average", Part="each head", Measure="the loss")
    expect(page.locator(".sweep-map")).to_contain_text("change in loss. Every cell is measured.")
    live, views = drawn(page), [{"link": urlencode(addressed(page))}]
    file = tmp_path / "lesson.html"
    file.write_bytes(page.request.post(f"{server}/api/lessons", data={"views": views}).body())
    page.goto(file.as_uri())
    expect(page.locator(".sweep-map")).to_contain_text("Each head, averaged")
    settle(page)
    np.testing.assert_allclose(drawn(page), live, atol=1e-3)


def test_with_no_rival_the_map_is_of_the_log_probability_and_says_so(page, server):
    visit(page, server, **LINK | {"rival": ""}, **OPEN, block=1, head=0)
    expect(page.locator(".sweep-setup")).to_contain_text("Measures the log-probability of")
    before = shown_run(page, server, "tensors/logits?index=-1")["values"]
    run_sweep(page)
    expect(page.locator(".sweep-map")).to_contain_text("change in log-probability")
    page.get_by_role("button", name="Patch head 1.0").click()
    expect(page.locator(".side-by-side")).to_be_visible()
    after = shown_run(page, server, "tensors/logits?index=-1")["values"]
    was, now = (logits[ord("c")] - np.logaddexp.reduce(logits) for logits in (before, after))
    assert drawn(page)[1][0] == pytest.approx(now - was, abs=1e-3)
    chances = re.findall(r"[\d.]+(?=%)", page.locator(".sweep-map .chance").text_content())
    assert list(map(float, chances)) == pytest.approx(100 * np.exp([was, now]), abs=0.5)

    page.get_by_label("Rival").fill("x")  # The map is named for the sweep that made it.
    expect(page.locator(".sweep-map")).to_contain_text("change in log-probability")
    run_sweep(page)
    expect(page.locator(".sweep-map")).to_contain_text("change in logit difference")
    expect(page.locator(".sweep-map .chance")).to_have_count(0)


def test_pairs_give_their_own_results_and_the_mean(page, server, console_errors):
    visit(page, server, **LINK, **OPEN, block=1, head=0, full="inspector")
    page.get_by_role("button", name="Add a pair").click()
    second = page.get_by_role("group", name="Pair 1")
    second.get_by_label("Prompt", exact=True).fill("ax ac a")
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.get_by_role("alert")).to_contain_text(
        "In pair 1, the prompt has 7 tokens and the second prompt has 6"
    )
    assert len(console_errors) == 1  # Chromium logs each 4xx.
    console_errors.clear()
    second.get_by_label("Second prompt").fill("ac ac a")
    expect(page).to_have_url(re.compile(r"source:%22ac\+ac\+a"))
    page.reload()
    run_sweep(page)
    pairs = [PAIR, PAIR | {"prompt": "ax ac a", "source": {"prompt": "ac ac a"}}]
    truth = api(server, "sweeps", {"model": "tiny", "kind": "patch_heads", "pairs": pairs})
    expect(page.locator(".sweep-pairs td:last-child")).to_have_text(
        [logit(each[1][0]) for each in [truth["mean"], *truth["results"]]]
    )
    page.get_by_role("button", name="Pair 1", exact=True).click()
    settle(page)
    np.testing.assert_allclose(drawn(page), np.subtract(truth["results"][1], truth["unedited"][1]))
    np.testing.assert_allclose(offered(page, ".sweep-map"), drawn(page), atol=1e-3)


def test_cancelling_closes_the_connection_and_keeps_the_last_map(page, server):
    visit(page, server, prompt="abcdab", sweep="ablate_heads", **OPEN)
    run_sweep(page)
    pairs = [{"prompt": "abcdab", "toward": "c"}]  # The likeliest token.
    truth = api(server, "sweeps", {"model": "tiny", "kind": "ablate_heads", "pairs": pairs})
    before = drawn(page)
    np.testing.assert_allclose(before, np.subtract(truth["mean"], truth["unedited"][0]))
    page.route("**/api/sweeps", lambda route: None)  # It never answers.
    with page.expect_request("**/api/sweeps"):
        page.get_by_role("button", name="Run the sweep").press("Enter")
    expect(page.locator(".sweep-progress")).to_contain_text("0 of 2 blocks")
    with page.expect_event("requestfailed", lambda request: "sweeps" in request.url):
        page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.get_by_role("button", name="Run the sweep")).to_be_focused()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert drawn(page) == before


def sweeps_asked(page: Page) -> list:
    asked = []
    page.on("request", lambda request: "/api/sweeps" in request.url and asked.append(request))
    return asked


def test_a_link_copied_with_its_map_shows_it_and_back_does_not_sweep_again(page, server):
    asked = sweeps_asked(page)
    visit(page, server, prompt="abcdab", sweep="ablate_heads", **OPEN)
    run_sweep(page)
    expect(page).to_have_url(re.compile("swept=on"))
    first = drawn(page)
    page.reload()
    expect(page.locator(".sweep-map")).to_be_visible()
    settle(page)
    assert drawn(page) == first

    page.get_by_label("Rival").fill("x")
    expect(page).not_to_have_url(re.compile("swept"))
    run_sweep(page)
    assert drawn(page) != first
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Rival")).to_have_value("")
    settle(page)
    assert drawn(page) == first
    page.get_by_role("button", name="Steer", exact=True).click()
    expect(page).not_to_have_url(re.compile("swept"))
    assert len(asked) == 3


def test_a_links_sweep_that_was_cancelled_stays_so(page, server):
    asked = sweeps_asked(page)
    page.route("**/api/sweeps", lambda route: None)  # It never answers.
    page.goto(f"{server}/#{urlencode({'model': 'tiny', **LINK, **OPEN, 'swept': 'on'})}")
    with page.expect_event("requestfailed", lambda request: "sweeps" in request.url):
        page.get_by_role("button", name="Cancel").click()
    expect(page).not_to_have_url(re.compile("swept"))
    page.go_back()
    settle(page)
    expect(page.get_by_role("button", name="Run the sweep")).to_be_visible()
    assert len(asked) == 1


TWO = {"pairs": 'prompt:"ax ac a" source:"ac ac a" word:"c" rival:"x"'}


def lead(page: Page, server: str) -> str:
    logits = shown_run(page, server, "tensors/logits?index=-1")["values"]
    return logit(logits[ord("c")] - logits[ord("x")])


def test_a_cell_promises_what_its_edit_then_gives(page, server):
    own = "scale blocks.1.attn_out value:0.5"
    visit(page, server, **LINK, **TWO, **OPEN, block=1, head=0, edits=own)
    run_sweep(page)
    expect(page.locator(".sweep-map .headline")).to_contain_text("as the mean of 2 pairs")
    promise, now = (page.locator(f".{name} b") for name in ("promise", "measure-now"))
    assert promise.text_content() != page.locator(".sweep-map .headline > b").text_content()
    expect(now).to_have_text(lead(page, server))

    for name, count in ("Add it to your edits", 2), ("in place of your edits", 1):
        page.get_by_role("button", name=name).dblclick()
        expect(page.locator(".edit-list li")).to_have_count(count)
        settle(page)
        expect(now).to_have_text(lead(page, server))
        gap = float(now.text_content().replace("−", "-")) - float(promise.text_content())
        assert (abs(gap) < 2e-3) == (count == 1)

    page.get_by_role("button", name="Undo all").click()
    page.get_by_label("Prompt", exact=True).first.fill("ax ac a")
    expect(page.locator(".promise")).to_contain_text("On pair 1")


def test_get_this_data_gives_the_drawn_numbers(page, server):
    visit(page, server, **LINK, **TWO, **OPEN)
    run_sweep(page)
    mean = drawn(page)
    np.testing.assert_allclose(offered(page, ".sweep-map"), mean, atol=1e-3)
    page.get_by_role("button", name="Pair 1", exact=True).click()
    settle(page)
    page.locator(".sweep-map").get_by_label("Get this data").click()

    def saved(kind):
        with page.expect_download() as download:
            page.locator(".sweep-map").get_by_role("button", name=f"Save {kind}").click()
        return download.value.path().read_text("utf-8-sig")

    whole, table = json.loads(saved("JSON")), list(csv.DictReader(saved("CSV").splitlines()))
    for column, key, picture in ("mean_change", "mean_change", mean), ("change", "changes", None):
        in_table = [float(row[column]) for row in table if row["pair"] == "1"]
        in_json = whole[key] if picture else whole[key][1]
        for values in in_table, np.ravel(in_json):
            np.testing.assert_allclose(values, np.ravel(picture or drawn(page)), atol=1e-5)


def test_enter_in_a_word_runs_the_sweep_and_shift_enter_types_a_line_end(page, server):
    asked = sweeps_asked(page)
    visit(page, server, prompt="ab\nab", sweep="ablate_heads", **OPEN)
    page.get_by_label("Word", exact=True).press("Shift+Enter")
    page.get_by_label("Rival").fill("x")
    page.get_by_label("Rival").press("Enter")
    expect(page.locator(".sweep-map")).to_be_visible()
    (pair,) = asked[0].post_data_json["pairs"]
    assert (pair["toward"], pair["against"]) == ("\n", "x")


def test_a_double_click_starts_one_sweep_and_adds_or_removes_one_pair(page, server):
    visit(page, server, **LINK, **OPEN, pairs=";".join([TWO["pairs"]] * 2))
    page.get_by_label("Remove pair 1").dblclick()
    expect(page.locator(".more-pair")).to_have_count(1)
    page.route("**/api/sweeps", lambda route: None)  # It never answers.
    page.get_by_role("button", name="Run the sweep").dblclick()
    page.get_by_label("Rival").first.press("Enter")
    expect(page).to_have_url(re.compile("swept=on"))
    page.get_by_role("button", name="Cancel").dblclick()
    page.get_by_role("button", name="Add a pair").dblclick()
    expect(page.locator(".more-pair")).to_have_count(2)
    assert "swept" not in addressed(page)


def test_an_exported_file_shows_the_map_that_its_view_had(page, server, tmp_path):
    visit(page, server, **LINK, **OPEN, block=1, head=0)
    run_sweep(page)
    page.get_by_role("button", name="Patch head 1.0").click()
    expect(page).to_have_url(re.compile("edits="))
    live, views = drawn(page), [{"link": urlencode(addressed(page))}]
    file = tmp_path / "lesson.html"
    file.write_bytes(page.request.post(f"{server}/api/lessons", data={"views": views}).body())
    page.goto(file.as_uri())
    expect(page.locator(".sweep-map")).to_be_visible()
    settle(page)
    np.testing.assert_allclose(drawn(page), live, atol=1e-3)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_role("button", name="Run the sweep")).to_have_count(0)
