"""The page, while its model's folder is saved again."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.screen import settle, visit
from browser.servers import api, serving

CHECKPOINTS = Path(__file__).parents[1] / "engine/fixtures/checkpoints"
LLAMA, GPT2 = CHECKPOINTS / "llama-full-untied", CHECKPOINTS / "gpt2-tanh-gelu"
LOOK_NOW = "document.dispatchEvent(new Event('visibilitychange'))"


@pytest.mark.usefixtures("built_page")
def test_the_page_says_that_the_folder_has_changed_and_takes_the_new_save(
    page, tmp_path, console_errors
):
    folder, app = shutil.copytree(LLAMA, tmp_path / "out"), page.locator(".app")
    notice = page.get_by_text("The folder of out has changed.")
    with serving(f"--model={folder}") as server:
        visit(page, server, flat="on")
        first = app.get_attribute("data-run")
        expect(notice).to_have_count(0)
        shutil.copytree(GPT2, folder, dirs_exist_ok=True)
        expect(notice).to_be_visible(timeout=15_000)
        assert app.get_attribute("data-run") == first
        page.get_by_role("button", name="Load it again").dblclick()
        expect(app).not_to_have_attribute("data-run", first, timeout=15_000)
        settle(page)
        expect(notice).to_have_count(0)
        parameters = api(server, "models/local/out")["parameters"]
        expect(page.locator(".stats")).to_contain_text(f"{parameters:,} parameters")

        # Someone else takes the next one.
        shutil.copytree(LLAMA, folder, dirs_exist_ok=True)
        api(server, "models/local/out/reload", {})
        page.evaluate(LOOK_NOW)
        expect(app).to_have_attribute("data-run", first)
        settle(page)
        expect(page.locator(".problems")).to_have_count(0)
        page.goto("about:blank")
    assert all("404" in error for error in console_errors)  # For the runs that were replaced.
    console_errors.clear()
