"""A cell's output, on a page of another origin as in a notebook, and the figures as drawn."""

from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from playwright.sync_api import Browser, expect

from browser.chromium import ROOT
from browser.screen import chip_ids
from exploded import Edit, plot
from exploded_app import notebook


@pytest.fixture
def output(browser: Browser, tmp_path) -> Iterator:
    """Shows some HTML, and gives the browser's tab."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    errors = []
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as host,
        browser.new_context(viewport={"width": 1280, "height": 900}) as tab,
    ):
        Thread(target=host.serve_forever, args=(0.02,)).start()
        page = tab.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))

        def show(html):
            (tmp_path / "index.html").write_text(f"<meta charset='utf-8'>{html}", "utf-8")
            page.goto(f"http://localhost:{host.server_port}/")
            return page

        yield show
        host.shutdown()
    notebook.stop()
    assert errors == []


@pytest.fixture
def patched(load):
    """Only the patch, which no link can spell, makes it answer x."""
    model = load("tiny")
    patch = Edit.patch("blocks.1.attn.z", np.s_[:, 0], model.run("<b>xd<b>"))
    run = model.run("<b>cd<b>", edits=[patch, Edit.zero("blocks.0.mlp_out")])
    assert (run.again([]).top(1)[0].text, run.top(1)[0].text) == ("c", "x")
    return run


def test_a_live_cell_shows_the_very_run_until_its_kernel_ends(output, patched):
    page = output(notebook.cell(patched, "logits", offline=False).html)
    cell = page.frame_locator("iframe")
    expect(cell.get_by_label("Prompt", exact=True)).to_have_value("<b>cd<b>")
    expect(cell.locator(".inspector .bar-row .label").first).to_have_text("x")
    store = notebook.background.server(patched.model).store
    assert store.run(cell.locator(".app").get_attribute("data-run")) is patched
    assert {"clipboard-write", "fullscreen"} <= set(
        page.frames[1].evaluate("document.featurePolicy.allowedFeatures()")
    )

    cell.locator(".edited").get_by_role("button", name="Details").press("Enter")
    edits = ["Patch head 1.0 made in Python", "Switch off block 0's MLP"]
    expect(cell.locator(".edit-list li p")).to_have_text(edits)
    cell.get_by_role("button", name="Next token").press("Enter")
    expect(cell.locator(".chip").nth(8)).to_have_attribute("data-id", str(ord("x")))
    expect(cell.locator(".edit-list li p")).to_have_text(edits)

    page.goto("about:blank")
    notebook.stop()
    page.go_back()
    page.reload()
    expect(cell.get_by_text("This browser does not reach the kernel")).to_be_visible()


def test_an_offline_cell_shows_it_with_no_server(output, patched):
    cell = output(notebook.cell(patched, "logits", offline=True).html).frame_locator("iframe")
    expect(cell.locator(".edited")).to_contain_text("Patch head 1.0")
    expect(cell.locator(".inspector .bar-row .label").first).to_have_text("x")


def test_a_source_that_no_text_gives_is_shown_as_it_ran(output, load):
    model = load(ROOT / "tests/engine/fixtures/checkpoints/t5-relu-tied-v4")
    url = notebook.cell(model.run([4, 5, 6], target=[1, 2]), offline=False).url
    page = output("")
    page.goto(url.replace("prompt=4+5+6", "source_ids=6,4") + "&flat=on")
    expect(page.locator(".chip")).to_have_count(4)
    assert sorted(chip_ids(page)) == [1, 2, 4, 6]


def test_a_figure_draws_markup_in_a_token_as_text(output, load, monkeypatch):
    texts = ["<b>", "a</b>", " $x$", "%{y}", "&lt;", "<br>", "<b>"]
    model = load("tiny")
    monkeypatch.setattr(model.tokenizer, "spell", lambda id: texts[id % 7].encode())
    run, shown = model.run(range(7)), [text.replace(" ", "␣") for text in texts]
    figures = [plot.attention(run, 0, 0), plot.lens(run)]
    page = output(
        "".join(f.to_html(full_html=False, include_plotlyjs=f is figures[0]) for f in figures)
    )
    expect(page.locator(".xtick")).to_have_text(shown * 2)
    cells = page.locator(".heatmap-label").all_text_contents()
    assert len(cells) == 14
    assert set(cells) <= set(shown)
