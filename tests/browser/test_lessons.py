"""Writing a lesson in the page, and reading its file with the network off."""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.screen import chip_ids, settle, visit
from browser.servers import api
from browser.walk import faults, short_name, show
from command_line import exploded
from exploded import Edit
from exploded_app.lesson.export import page_of

SAMPLE = Path(__file__).parents[1] / "app/fixtures/lesson-version-1.html"
MARKUP = "</script><!--<b>a</b>"
NOTE = '<img src=x onerror="document.title=1">\n</template> & {{ 7 * 7 }}'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def titles(page):
    return page.get_by_label("Title of view").evaluate_all("all => all.map((e) => e.value)")


def open_offline(page, path):
    page.context.set_offline(True)
    page.goto(path.as_uri())
    settle(page)


def saved_logits(page, section):
    page.locator(f"{section} [aria-label='Get this data']").click()
    with page.expect_download() as download:
        press(page, "Save JSON")
    page.keyboard.press("Escape")
    return {each["id"]: each["logit"] for each in json.loads(download.value.path().read_bytes())}


def test_from_saved_views_to_a_file_that_shows_the_engines_numbers(page, server, load, tmp_path):
    visit(page, server, prompt=MARKUP, flat="on", part="resid_post", tab="lens")
    press(page, "More")
    page.get_by_role("button", name="Lesson").click()
    press(page, "Save this view")
    page.get_by_label("Title of view 1").fill("The lens")
    edits = 'patch blocks.0.resid_post 2 source:"xyzw";zero blocks.1.attn.z :,0'
    visit(page, server, prompt=MARKUP, flat="on", lesson="on", edits=edits, position=4, head=1)
    press(page, "Save this view")
    page.get_by_label("Title of view 2").fill(MARKUP)
    page.get_by_label("Note of view 2").fill(NOTE)
    page.get_by_label("The lesson's title").fill("</title>")
    press(page, f"Move up: {MARKUP}")
    assert serious_findings(page, ".lesson-editor") == []
    with page.expect_download() as download:
        press(page, "Download as HTML")
    download.value.save_as(tmp_path / "lesson.html")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    open_offline(page, tmp_path / "lesson.html")
    expect(page.locator(".tour h2")).to_have_text(f"1 of 2 {MARKUP}")
    assert page.locator(".tour [data-current=true]").text_content() == NOTE
    assert (page.title(), bytes(chip_ids(page)).decode()) == ("</title>", MARKUP)
    model = load("tiny")
    patch = Edit.patch("blocks.0.resid_post", 2, model.run("xyzw"))
    edited = model.run(MARKUP, edits=[patch, Edit.zero("blocks.1.attn.z", (slice(None), 0))])
    page.locator(".chip").nth(2).click()
    for run in edited, model.run(MARKUP):
        expect(page.locator(".next-token .value").first).to_have_text(
            f"{run.top(1, 2)[0].probability:.1%}"
        )
        saved = saved_logits(page, ".next-token")
        assert len(saved) == 5
        np.testing.assert_allclose([*saved.values()], run["logits", 2][[*saved]], atol=1e-4)
        if run is edited:
            press(page, "Undo all")
    expect(page.get_by_role("button", name="Next token")).to_be_disabled()
    expect(page.get_by_label("Prompt")).not_to_be_editable()
    assert serious_findings(page) == []

    press(page, "Next")
    expect(page.locator(".lens .js-plotly-plot")).to_be_visible()
    page.evaluate("location.hash = 'model=tiny&prompt=other'")
    expect(page.locator(".lesson-notice")).to_contain_text("A new run needs the engine")
    assert bytes(chip_ids(page)).decode() == MARKUP
    expect(page.locator(".problems")).to_have_count(0)
    assert [url for url in requests if not re.match("file:|data:|blob:", url)] == []


def test_views_outlast_reloads_and_failures(page, server, tmp_path, console_errors):
    visit(page, server, flat="on", lesson="on")
    picker, status = page.locator("input[type=file]"), page.locator(".lesson-status")
    picker.set_input_files(SAMPLE)
    press(page, "Delete: Head off")
    assert (titles(page), page.title()) == (["A repeat", ""], "exploded")
    press(page, "Undo")
    press(page, "Replace: A repeat")
    sample = SAMPLE.read_text("utf-8")
    broken = {"version 2": sample.replace('"version": 1', '"version": 2'), "damaged": sample[:500]}
    for words, text in broken.items():
        (tmp_path / "broken.html").write_text(text, "utf-8")
        picker.set_input_files(tmp_path / "broken.html")
        expect(status).to_contain_text(words)
    typed = '{"views": [\n{"title": "Café", "link": "model=tiny"},\n]}'
    for words, encoding in {"is not UTF-8": "cp1252", "has a mistake": "utf-8"}.items():
        (tmp_path / "typed.json").write_text(typed, encoding)
        picker.set_input_files(tmp_path / "typed.json")
        expect(status).to_contain_text(words)
    (tmp_path / "more.json").write_text('{"views": [{"title": "Lost", "link": "model=gone"}]}')
    picker.set_input_files(tmp_path / "more.json")
    press(page, "Add to mine")
    press(page, "Download as HTML")
    expect(status).to_contain_text("View 4, 'Lost': This server has no model 'gone'")
    assert ["400" in error for error in console_errors] == [True]
    console_errors.clear()

    page.reload()
    settle(page)
    assert titles(page) == ["A repeat", "Head off", "", "Lost"]
    press(page, "Delete: Lost")
    press(page, "Present")
    expect(page.locator(".tour")).to_contain_text("Follow the second “a”.")
    assert page.get_by_label("Prompt").input_value() == api(server, "models/tiny")["prompt"]
    page.get_by_label("Prompt").focus()
    page.keyboard.press("PageDown")
    expect(page.locator(".notice.edited")).to_contain_text("Switch off head 1.0")
    expect(page).to_have_url(re.compile("slide=2"))
    for key in "PageDown", "PageDown", "PageUp":
        page.keyboard.press(key)
    expect(page.locator(".tour h2")).to_contain_text("2 of 3")


def test_a_file_has_every_panel_of_both_towers_and_its_blueprints(page, server, tmp_path):
    patch = {"model": "textbook", "edits": 'patch encoder.blocks.0.resid_post 1 source:"3 3 1 0"'}
    links = [urlencode(patch | {"flat": "on"}), "model=gpt3&flat=on&sheet=compare"]
    path = tmp_path / "lesson.html"
    assert exploded("export", "--link", links[0], "--link", links[1], "-o", path).status == 0
    open_offline(page, path)
    expect(page.locator(".notice.edited")).to_contain_text("Edited run")
    opening = ["embed", "pos_embed", "ln1.out", "attn.q", "attn.pattern", "cross_attn.pattern"]
    opening += ["mlp.post", "resid_post", "logits"]
    for part in api(server, "models/textbook")["parts"]:
        if short_name(part) in opening and not part["block"]:
            show(page, "textbook", part, position=1)
            assert [*faults(page), *page.locator(".not-held, .problems").all()] == [], part["name"]
            if short_name(part) == "ln1.out":  # Live, a click on these traces them.
                expect(page.locator(".inspector .cells span").first).to_have_css("cursor", "auto")
    press(page, "Tour")
    press(page, "Next")
    expect(page.locator(".compare-sheet .tour h2")).to_have_text("2 of 2 View 2")
    expect(page.locator(".compare-sheet .column-heading")).to_contain_text(["124M", "8.03B"])


def test_a_run_from_python_opens_in_a_frame_with_no_storage(page, load):
    edit = Edit.add("blocks.0.resid_post", 1, np.linspace(-3, 3, 90))
    run = load("tiny").run("abcab", edits=[edit])
    page.set_content('<iframe sandbox="allow-scripts" width="1300" height="800"></iframe>')
    page.locator("iframe").evaluate("(frame, html) => frame.srcdoc = html", page_of(run, "flat=on"))
    frame = page.frame_locator("iframe")
    expect(frame.locator(".notice.edited")).to_contain_text("Add an array")
    frame.locator(".chip").nth(1).click()
    best = f"{run.top(1, 1)[0].probability:.1%}"
    expect(frame.locator(".next-token .value").first).to_have_text(best)
    expect(frame.locator(".tour")).to_have_count(0)


def test_a_file_that_cannot_open_says_why(page, load, tmp_path):
    html = page_of(load("tiny").run("a"))
    spoilt = [
        (html[:-2000], "damaged or incomplete"),
        (re.sub(r'(blob-index">.{400}).{4}', r"\1AAAA", html), "damaged"),
        (html.replace('"version": 1', '"version": 2'), "format version 2"),
    ]
    for number, (text, words) in enumerate(spoilt):
        (tmp_path / f"{number}.html").write_text(text, "utf-8")
        page.goto((tmp_path / f"{number}.html").as_uri())
        expect(page.get_by_role("status")).to_contain_text(words)
