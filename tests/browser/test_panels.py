"""The panels against the API's numbers, on `tiny`, whose heads have known jobs."""

import json
import subprocess

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.scene import painted
from browser.screen import chip_ids, settle, shown_run, visit
from browser.servers import api

PROMPT = "abcdXabcd"
PREVIOUS_TOKEN, FIRST_TOKEN = 0, 1  # Heads of block 0.


def thumbnail(page: Page, head: int) -> np.ndarray:
    """The weights that a thumbnail's pixels stand for."""
    pixels = (
        page.locator(".head canvas")
        .nth(head)
        .evaluate("c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]")
    )
    opacity = np.array(pixels[3::4]) / 255
    return opacity.reshape(-1, int(opacity.size**0.5)) ** 2


def test_tiny_opens_on_its_own_prompt_and_says_what_it_is(page, server):
    tiny = api(server, "models/tiny")
    visit(page, server)
    expect(page.get_by_label("Prompt")).to_have_value(tiny["prompt"])
    expect(page.locator(".notices")).to_contain_text("no English")
    assert chip_ids(page) == list(tiny["prompt"].encode())
    expect(page.locator(".stats")).to_contain_text(f"{tiny['parameters']:,} parameters")
    page.locator(".stats").click()
    expect(page.locator(".details")).to_contain_text(api(server, "health")["device_name"])


def test_a_picked_token_and_head_are_followed_in_every_panel(page, server):
    visit(page, server, prompt=PROMPT, block=0, head=FIRST_TOKEN)
    page.get_by_label(f"Head {PREVIOUS_TOKEN}", exact=True).click()
    page.locator(".chip").nth(5).click()
    expect(page.locator(".looks h3")).to_have_text("Where “a” looks in head 0")
    settle(page)

    weights = shown_run(page, server, "tensors/blocks.0.attn.pattern?index=0,5")["values"]
    expect(page.locator(".looks .value")).to_have_text([f"{w:.3f}" for w in weights[:6]])
    expect(page.locator(".looks .strong .label")).to_have_text("X")
    tints = page.locator(".chip").evaluate_all(
        "chips => chips.map((chip) => +chip.style.getPropertyValue('--tint'))"
    )
    assert np.square(tints) == pytest.approx(weights, abs=1e-6)

    lens = [best for [best] in reversed(shown_run(page, server, "lens?position=5&count=1"))]
    assert lens[0]["text"] == "b"
    expect(page.locator(".block .word").first).to_have_text("b")
    expect(page.locator(".block .share")).to_have_text([f"{w['probability']:.0%}" for w in lens])


def test_thumbnails_draw_each_heads_pattern(page, server):
    visit(page, server, prompt=PROMPT, block=0)
    expect(page.locator(".head canvas")).to_have_count(4)
    pattern = np.array(shown_run(page, server, "tensors/blocks.0.attn.pattern")["values"])
    for head in range(4):
        assert thumbnail(page, head) == pytest.approx(pattern[head], abs=0.01)
    expect(page.locator(".heads")).not_to_contain_text("Pooled")


def test_a_long_prompt_is_pooled_and_summarised_and_says_so(page, server):
    visit(page, server, prompt="abcdefghij" * 20, block=0, head=PREVIOUS_TOKEN)
    expect(page.locator(".heads")).to_contain_text("Pooled to 40×40")
    weights = np.array(shown_run(page, server, "tensors/blocks.0.attn.pattern?index=0")["values"])
    pooled = weights.reshape(40, 5, 40, 5).max(axis=(1, 3))
    assert thumbnail(page, PREVIOUS_TOKEN) == pytest.approx(pooled, abs=0.01)
    expect(page.locator(".looks .strong .label code")).to_have_text("198")
    listed = page.locator(".looks .label code").count()
    expect(page.locator(".looks .rest")).to_contain_text(f"{200 - listed} others")
    expect(page.locator(".chip").last).to_be_in_viewport()


def test_temperature_reshapes_the_next_token_without_a_new_run(page, server):
    visit(page, server, prompt=PROMPT)
    logits = np.array(shown_run(page, server, "tensors/logits?index=-1")["values"])
    methods = []
    page.on("request", lambda request: methods.append(request.method))
    page.get_by_label("Temperature").fill("2")
    top = np.sort(np.exp(logits / 2) / np.exp(logits / 2).sum())[::-1][:5]
    shares = [f"{share:.1%}" for share in [*top, 1 - top.sum()]]
    expect(page.locator(".next-token .value")).to_have_text(shares)
    expect(page.locator(".next-token .label").first).to_have_text("X")
    assert set(methods) == {"GET"}


def test_arrow_keys_step_through_blocks_and_tokens_and_stop_at_the_ends(page, server):
    visit(page, server, prompt=PROMPT, block=1)
    for key in ["ArrowDown"] * 3 + ["ArrowRight"] + ["ArrowLeft"] * 4:
        page.keyboard.press(key)
    expect(page.locator(".row-label h2")).to_have_text("Following “X”")
    expect(page.locator(".block[aria-pressed=true]")).to_have_attribute("data-block", "0")
    page.keyboard.press("ArrowUp")
    expect(page.locator(".about header")).to_contain_text("block 1")


def test_the_file_and_the_python_and_curl_lines_give_the_same_numbers(page, server, tmp_path):
    visit(page, server, prompt='it\'s "$HOME"\n\\é', block=0, head=3, position=4)
    expected = shown_run(page, server, "tensors/blocks.0.attn.pattern?index=3,4")["values"]
    looks = page.locator(".looks")
    looks.get_by_label("Get this data").click()

    with page.expect_download() as npy:
        looks.get_by_text("Save .npy").click()
    assert np.load(npy.value.path()) == pytest.approx(expected)
    with page.expect_download() as text:
        looks.get_by_text("Save JSON").click()
    assert json.loads(text.value.path().read_text())["values"] == expected

    python, curl = looks.locator("pre").all_text_contents()
    variables = {}
    exec(python, variables)
    assert variables["values"] == pytest.approx(expected, abs=1e-6)
    subprocess.run(["sh", "-ec", curl], cwd=tmp_path, check=True)
    assert np.load(tmp_path / npy.value.suggested_filename) == pytest.approx(expected)


@pytest.mark.parametrize("model", ["tiny", "llama-3-8b"])
def test_every_part_has_words_a_formula_and_its_sizes(page, server, model):
    visit(page, server, model=model, block=0)
    for part in api(server, f"models/{model}")["parts"]:
        if part["block"] or part["name"] == "blocks.0.attn.pattern":
            continue
        name = part["name"].removeprefix("blocks.0.")
        page.evaluate("hash => (location.hash = hash)", f"model={model}&block=0&part={name}")
        expect(page.locator(".part-sizes header p")).to_have_text(part["name"])
        assert page.locator(".formula").evaluate("box => box.scrollWidth <= box.clientWidth")
        about, sizes = page.locator(".about, .part-sizes").all_text_contents()
        assert "undefined" not in about + sizes and "NaN" not in about + sizes
        if part["parameters"]:
            assert f"Parameters{part['parameters']:,}" in sizes
    expect(page.locator(".formula math")).to_contain_text("softmax")


def test_the_theme_switch_recolours_the_data_and_is_remembered(page, server):
    visit(page, server, block=0, head=0)
    bar = page.locator(".looks .strong .meter span").first
    expect(bar).to_have_css("background-color", "rgb(238, 106, 102)")
    page.get_by_label("Switch to the light theme").click()
    expect(bar).to_have_css("background-color", "rgb(201, 64, 63)")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_an_idle_page_does_nothing(page, server):
    page.clock.install()
    visit(page, server)
    painted(page)
    page.wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.evaluate("""() => {
        window.changes = 0;
        new MutationObserver(() => changes++)
            .observe(document, {subtree: true, childList: true, attributes: true});
    }""")
    page.clock.run_for(60_000)
    assert page.evaluate("[changes, document.getAnimations().length]") == [0, 0]
    assert requests == []
