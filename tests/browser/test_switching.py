"""Another model, or another wrapping, keeps the selection on the same text."""

import re
import subprocess

import pytest
from playwright.sync_api import Page, expect

from browser.screen import addressed, settle, visit
from browser.servers import EXPLODED, api, serving
from browser.test_downloads import hub  # noqa: F401
from browser.test_writing import press

TEXT = "Yesterday Olivia baked croissants and she shared them with neighbours"
LLAMA = "smollm2-135m"


def tokens(server: str, model: str, prompt: str = TEXT, **wrapping: bool) -> list[str]:
    run = api(server, "runs", {"model": model, "prompt": prompt, **wrapping})
    return [token["text"] for token in run["source"] or run["tokens"]]


def id_of(server: str, model: str, word: str) -> str:
    [token] = api(server, "runs", {"model": model, "prompt": word})["tokens"]
    return str(token["id"])


def expect_following(page: Page, model: str, word: str) -> None:
    expect(page.locator(".app")).to_have_attribute("data-model", model)
    settle(page)
    page.mouse.move(0, 0)  # A token under the pointer would take the heading.
    expect(page.locator("[data-followed=true] .row-label h2")).to_have_text(f"Following “{word}”")


def choose(page: Page, menu: str, name: str) -> None:
    page.get_by_label(menu).click()
    page.locator(".member").get_by_text(name, exact=True).click()


@pytest.mark.real_models
def test_the_followed_word_the_why_word_and_edits_reach_llama_as_text(page, real_server):
    ours, theirs = tokens(real_server, "gpt2"), tokens(real_server, LLAMA)
    (she, baked), (her, made) = ([own.index(" she"), own.index(" baked")] for own in (ours, theirs))
    assert she != her
    paris, rome = (id_of(real_server, "gpt2", word) for word in (" Paris", " Rome"))
    edits = (
        f"zero blocks.1.attn.pattern 0,{she},{baked};zero blocks.2.attn.z :,1;"
        f'patch blocks.3.resid_pre {she} source:"{TEXT}!"'
    )
    words = {"toward": paris, "against": rome, "track": paris}
    link = {"position": she, "key": baked, "edits": edits, "walk": f"embed*{she},3", **words}
    visit(page, real_server, model="gpt2", prompt=TEXT, flat="on", **link)
    before = addressed(page)

    press(page, "Llama")
    expect_following(page, LLAMA, "she")
    paris, rome = (id_of(real_server, LLAMA, word) for word in (" Paris", " Rome"))
    after = {
        **{"model": LLAMA, "prompt": TEXT, "flat": "on", "position": str(her), "key": str(made)},
        **{"toward": paris, "against": rome, "track": paris},
        "edits": f"zero blocks.1.attn.pattern 0,{her},{made};zero blocks.2.attn.z :,1",
    }
    assert addressed(page) == after
    expect(page.locator(".prompt-hint")).to_contain_text("Dropped 1 edit that held only for")

    page.go_back()
    expect_following(page, "gpt2", "she")
    assert addressed(page) == before
    expect(page.locator(".prompt-hint")).to_have_count(0)
    page.go_forward()
    expect_following(page, LLAMA, "she")
    assert addressed(page) == after


@pytest.mark.real_models
def test_the_word_outlasts_blueprints_written_tokens_and_wrapping(page, real_server):
    visit(page, real_server, model="gpt2", prompt=TEXT, flat="on")
    press(page, "Next token")
    expect(page.locator(".written")).to_be_visible()
    page.locator(".chip", has_text="she").first.click()
    choose(page, "Other models", "Llama 3 8B")
    expect(page.locator(".offer")).to_be_visible()
    assert "position" not in addressed(page)
    page.get_by_role("button", name="Run SmolLM2-135M now").click()
    expect_following(page, LLAMA, "she")

    press(page, "Settings")
    page.get_by_label("BOS token").check()
    expect_following(page, LLAMA, "she")
    assert int(addressed(page)["position"]) == tokens(real_server, LLAMA).index(" she") + 1
    page.keyboard.press("Escape")

    page.evaluate("history.go(-2)")
    expect(page.locator(".offer")).to_be_visible()
    choose(page, "Other models", "SmolLM2-135M-Instruct")
    expect_following(page, f"{LLAMA}-instruct", "she")
    assert int(addressed(page)["position"]) > 20  # After the template's system message.
    press(page, "Chat")
    expect_following(page, f"{LLAMA}-instruct", "she")


@pytest.mark.real_models
def test_t5_takes_the_word_in_its_encoder_and_a_task_in_one_click(page):
    for model in ["gpt2", "t5-small"]:
        subprocess.run([*EXPLODED, "download", model], check=True)
    with serving() as server:
        she = tokens(server, "gpt2").index(" she")
        visit(page, server, model="gpt2", prompt=TEXT, position=she, flat="on")
        press(page, "T5")
        expect_following(page, "t5-small", "she")
        press(page, "To French")
        french = f"translate English to French: {TEXT}"
        expect(page.get_by_label("Prompt")).to_have_value(french)
        expect_following(page, "t5-small", "she")
        expect(page.get_by_role("group", name="Tasks")).to_have_count(0)
        press(page, "GPT-2")
        expect_following(page, "gpt2", "she")
        assert "tower" not in addressed(page)
        page.goto("about:blank")


def test_a_model_that_arrives_takes_over_the_followed_word(page, hub, tmp_path):  # noqa: F811
    with serving(inherit=hub.env(tmp_path / "cache")) as server:
        visit(page, server, prompt="Mary John Mary", position=6, toward=1, flat="on")
        expect_following(page, "tiny", "o")
        hub.flowing.set()
        expect_following(page, "gpt2", "John")
        expect(page).to_have_url(re.compile("position=1"))
        assert "toward" not in addressed(page)
        page.goto("about:blank")
