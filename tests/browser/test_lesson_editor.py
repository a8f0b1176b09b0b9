"""The editor loses nothing, and a view holds what it shows and no more."""

import json
from pathlib import Path

from playwright.sync_api import expect

from browser.screen import chip_ids, settle, visit
from browser.test_lessons import open_offline, press, titles


def load(page, tmp_path, *views):
    (tmp_path / "views.json").write_text(json.dumps({"views": views}))
    page.locator("input[type=file]").set_input_files(tmp_path / "views.json")


def lettered(page, server, tmp_path, letters):
    visit(page, server, flat="on", lesson="on", prompt="xy")
    views = [{"title": each, "link": f"model=tiny&flat=on&prompt={each}"} for each in letters]
    load(page, tmp_path, *views)
    expect(page.locator(".lesson-editor li")).to_have_count(len(letters))


def press_twice(page, name):
    """Slowly enough for the page to change between the two."""
    page.get_by_role("button", name=name, exact=True).dblclick(delay=60)


def downloaded(page, name, path):
    with page.expect_download() as download:
        press_twice(page, name)
    download.value.save_as(path)
    return Path(path)


def test_a_double_click_is_one_press(page, server, tmp_path):
    lettered(page, server, tmp_path, "ABCD")
    for name, left in [
        ("Delete: A", "BCD"),
        ("Delete: B", "CD"),
        ("Undo", "BCD"),
        ("Move down: B", "CBD"),
        ("Move up: D", "CDB"),
        ("Save this view", ["C", "D", "B", ""]),
    ]:
        press_twice(page, name)
        assert titles(page) == list(left), name
    files = []
    page.on("download", lambda download: files.append(download.suggested_filename))
    downloaded(page, "Save the views as JSON", tmp_path / "out.json")
    downloaded(page, "Download as HTML", tmp_path / "out.html")
    assert files == ["lesson.json", "lesson.html"]
    press_twice(page, "Present")
    expect(page.locator(".tour h2")).to_have_text("1 of 4 C")
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".lesson-editor")).to_be_focused()


def test_undo_outlasts_other_changes_and_keeps_them(page, server, tmp_path):
    lettered(page, server, tmp_path, "ABC")
    press(page, "Delete: A")
    press(page, "Replace: B")
    page.get_by_label("Title of view 1").fill("b")
    press(page, "Move down: b")
    load(page, tmp_path, {"title": "X", "link": "model=tiny"}, {"title": "Y", "link": "model=tiny"})
    press(page, "Replace mine")
    page.get_by_label("Title of view 2").fill("y")
    for left in "Cby", "Cby", "ACby":
        press(page, "Undo")
        assert titles(page) == list(left)
    expect(page.locator(".lesson-editor li small").nth(2)).to_contain_text("“B”")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_a_lesson_is_written_where_site_data_is_blocked(page, server, tmp_path):
    page.add_init_script(
        """Object.defineProperty(window, "localStorage", {
            get() { throw new DOMException("Denied", "SecurityError"); },
        })"""
    )
    visit(page, server, flat="on", lesson="on", prompt="xy")
    press(page, "Save this view")
    expect(page.locator(".lesson-status")).to_contain_text("does not keep the lesson")
    assert "xy" in downloaded(page, "Save the views as JSON", tmp_path / "out.json").read_text()


def test_a_view_keeps_nothing_that_it_does_not_show(page, server, tmp_path):
    released = "model=tiny&prompt=SECRET&sheet=compare&compare=tiny,textbook"
    kept = json.dumps(json.dumps({"views": [{"link": released}]}))
    page.add_init_script(f"localStorage['exploded.lesson'] ??= {kept}")
    visit(page, server, flat="on", lesson="on", prompt="SECRET", source="SECRET")
    press(page, "Compare")
    press(page, "Save this view")
    press(page, "Show: View 1")
    press(page, "Close")
    assert bytes(chip_ids(page)) == b"SECRET"
    alone = downloaded(page, "Download as HTML", tmp_path / "alone.html")
    page.get_by_label("Prompt").fill("ab")
    settle(page)
    press(page, "Save this view")
    saved = downloaded(page, "Save the views as JSON", tmp_path / "out.json").read_text()
    whole = downloaded(page, "Download as HTML", tmp_path / "whole.html")
    assert len(json.loads(saved)["views"]) == 3
    assert "SECRET" not in saved + page.evaluate("localStorage['exploded.lesson']")
    for path, behind in (alone, b""), (whole, b"ab"):
        assert "SECRET" not in path.read_text("utf-8")
        open_offline(page, path)
        expect(page.locator(".compare-sheet .column-heading")).to_have_count(2)
        press(page, "Close")
        expect(page.locator(".compare-sheet, .problems")).to_have_count(0)
        assert bytes(chip_ids(page)) == behind


def test_a_file_shows_the_map_that_its_view_was_saved_with(page, server, tmp_path):
    visit(page, server, flat="on", lesson="on", mode="edit", tool="sweep")
    press(page, "Open an example pair")
    save, result = page.get_by_role("button", name="Save this view"), page.locator(".sweep-result")
    maps = []
    for kind in "Patch", "Switch off":
        page.locator(".sweep-setup").get_by_label("Edit", exact=True).select_option(label=kind)
        settle(page)
        if maps:
            expect(save).to_be_disabled()
            expect(page.locator(".lesson-editor")).to_contain_text("Run the sweep again")
        page.get_by_role("button", name="Run the sweep").click()
        expect(page.locator(".sweep-map")).to_be_visible()
        expect(page.locator(".sweep-progress, .sweep-map .outdated")).to_have_count(0)
        save.click()
        maps.append(result.locator(".bar-rows").text_content())
    open_offline(page, downloaded(page, "Download as HTML", tmp_path / "lesson.html"))
    assert maps[0] != maps[1]
    settings = "Second prompt: “QX7-KZ4 QX7-KZ”. Measures the logit of “4” less “9”"
    expect(page.locator(".sweep-settings")).to_have_text(settings)
    for largest in maps:
        expect(result.locator(".bar-rows")).to_have_text(largest)
        page.keyboard.press("PageDown")


def test_on_a_laptop_the_editor_takes_no_room_from_the_drawing_or_its_bar(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, server, prompt="abcab", whole="on")
    before = page.locator(".centre").bounding_box()
    page.get_by_role("button", name="More", exact=True).click()
    page.get_by_role("button", name="Lesson Save views").click()
    expect(page.locator(".lesson-editor")).to_be_visible()
    assert page.locator(".centre").bounding_box() == before
    above, editor = (page.locator(name).bounding_box() for name in [".inspector", ".lesson-editor"])
    assert above["y"] + above["height"] <= editor["y"] + 1
    expect(page.locator(".paths-controls")).to_contain_text("strongest")
    assert page.locator(".bar").evaluate("bar => bar.scrollWidth <= bar.clientWidth")
