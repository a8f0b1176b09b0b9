"""First starts, against a hub on loopback that serves small checkpoints under the real names."""

import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from tokenizers import Tokenizer, models, pre_tokenizers

from browser.screen import settle, visit
from browser.servers import EXPLODED, api, free_port, serving
from mock_hub import MockHub

CHECKPOINTS = Path(__file__).parents[1] / "engine" / "fixtures" / "checkpoints"
STAND_INS = {
    "openai-community/gpt2": "gpt2-float16-long",
    "HuggingFaceTB/SmolLM2-135M": "llama-full-untied",
    "someone/own": "mistral-window-long",
}


@pytest.fixture
def hub(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "Mary": 1, "John": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    for hub_id, checkpoint in STAND_INS.items():
        shutil.copytree(CHECKPOINTS / checkpoint, tmp_path / hub_id)
        tokenizer.save(str(tmp_path / hub_id / "tokenizer.json"))
    repositories = {hub_id: tmp_path / hub_id for hub_id in STAND_INS}
    with MockHub(repositories, gated=["meta-llama/Llama-3.2-1B"]) as hub:
        hub.flowing.clear()
        yield hub


def test_tiny_is_live_until_the_default_model_arrives(page, hub, tmp_path):
    with serving(inherit=hub.env(tmp_path / "cache")) as server:
        visit(page, server)
        expect(page.locator(".app")).to_have_attribute("data-model", "tiny")
        expect(page.locator(".notices")).to_contain_text("no English")
        total = sum(
            file.stat().st_size for file in hub.repositories["openai-community/gpt2"].iterdir()
        )
        expect(page.locator(".download")).to_contain_text(f"of {total / 1000:.3g} kB")
        page.locator(".chip").first.click()
        expect(page.locator(".looks .value")).to_have_text(["1.000"])

        hub.flowing.set()
        expect(page.locator(".app")).to_have_attribute("data-model", "gpt2")
        settle(page)
        gpt2 = api(server, "models/gpt2")
        expect(page.get_by_label("Prompt")).to_have_value(gpt2["prompt"])
        expect(page.locator(".chip").last).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".download")).to_have_count(0)
        # The files, which here differ from the preset, decide what is drawn.
        expect(page.locator(".block")).to_have_count(gpt2["spec"]["blocks"])
        page.goto("about:blank")


def test_only_a_click_starts_a_download_and_it_can_be_cancelled(page, hub, tmp_path):
    with serving("--model=tiny", inherit=hub.env(tmp_path / "cache")) as server:
        visit(page, server, model="smollm2-135m", prompt="Mary John Mary", position=1)
        expect(page.get_by_role("button", name="Get the weights")).to_be_visible()
        assert hub.requests == []

        page.get_by_role("button", name="Llama", exact=True).click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Get the weights")).to_be_visible()
        assert api(server, "models/smollm2-135m")["state"] == "absent"

        hub.flowing.set()
        page.get_by_role("button", name="Get the weights").click()
        expect(page.locator(".row-label h2")).to_have_text("Following “John”")

        visit(page, server, model="llama-3.2-1b")
        page.get_by_role("button", name="Get the weights").click()
        expect(page.get_by_role("alert")).to_contain_text("is gated")
        page.get_by_role("button", name="Run SmolLM2-135M now").click()
        expect(page.locator(".app")).to_have_attribute("data-model", "smollm2-135m")

        # So large a download waits for a click on the button that has its size.
        page.get_by_role("button", name="Experts", exact=True).click()
        expect(page.get_by_role("button", name="Get the weights")).to_contain_text("2.67 GB")
        assert api(server, "models/granite-moe")["state"] == "absent"
        page.goto("about:blank")


def test_with_no_network_the_page_says_so_and_stays_on_tiny(page, hub, tmp_path):
    nobody_listens = f"http://127.0.0.1:{free_port()}"
    with serving(inherit=hub.env(tmp_path / "cache"), HF_ENDPOINT=nobody_listens) as server:
        visit(page, server)
        expect(page.get_by_role("alert")).to_contain_text("no network")
        expect(page.locator(".app")).to_have_attribute("data-model", "tiny")
        expect(page.locator(".next-token .strong")).to_be_visible()
        page.get_by_label("Dismiss").click()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.goto("about:blank")


def test_a_pasted_model_is_a_blueprint_first_and_outlives_its_server(
    page, hub, tmp_path, console_errors, monkeypatch
):
    port, app = free_port(), page.locator(".app")
    with serving("--model=tiny", port=port, inherit=hub.env(tmp_path / "cache")) as server:
        visit(page, server, prompt="Mary John Mary", flat="on")
        page.get_by_label("Other models").click()
        field = page.get_by_label("Any model on Hugging Face")
        field.fill("<b>no id</b>")
        field.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("'<b>no id</b>' is not a Hugging Face id")
        field.fill("https://huggingface.co/someone/own")
        field.press("Enter")
        expect(app).to_have_attribute("data-model", "someone/own")
        assert api(server, "models/someone/own")["state"] == "absent"
        hub.flowing.set()
        page.get_by_role("button", name="Get the weights").click()
        expect(page.locator(".chip")).to_have_count(3)
        settle(page)
    before = app.get_attribute("data-run")

    # Its successor has not heard of the model, and has another revision of its weights.
    monkeypatch.setattr("mock_hub.COMMIT", "f" * 40)
    changed = hub.env(tmp_path / "other cache")
    subprocess.run([*EXPLODED, "download", "someone/own"], env=changed, check=True)
    with serving("--model=tiny", port=port, inherit=changed):
        page.locator(".chip").first.click()
        expect(app).not_to_have_attribute("data-run", before)
        settle(page)
        expect(page.locator(".problems")).to_have_count(0)
        page.goto("about:blank")
    assert all("Failed to load resource" in error for error in console_errors)
    console_errors.clear()
