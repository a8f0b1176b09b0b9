"""The flat view, true scale, and the files that the stage saves."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.scene import PROMPT, hover, ink, middle, number, option, overlaps, recorded
from browser.screen import settle, shown_run, visit
from browser.servers import api


def threads(page: Page, query: int) -> dict[tuple[int, int], float]:
    """The weight that the thickness of each of a token's threads stands for, by head and key."""
    drawn = page.locator(".flat-thread").evaluate_all(
        "all => all.map((one) => [one.dataset.index.split(','), one.getAttribute('stroke-width')])"
    )
    return {
        (int(head), int(key)): (float(width) - 0.6) / 5.4
        for (head, source, key), width in drawn
        if int(source) == query
    }


def above_cut_off(weights: np.ndarray) -> dict[tuple[int, int], float]:
    return {(head, key): weights[head, key] for head, key in np.argwhere(weights >= 0.045).tolist()}


def saved(page: Page, kind: str) -> bytes:
    with page.expect_download() as download:
        option(page, f"Save as {kind}")
    return Path(download.value.path()).read_bytes()


def test_threads_are_weighted_by_attention_or_by_what_they_carry(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=0, flat="on", first="full")
    weights = recorded(page, server, "blocks.0.attn.pattern", ":", 13)
    assert threads(page, 13) == pytest.approx(above_cut_off(weights), abs=0.002)
    expect(page.locator(".flat-legend")).to_contain_text("Attention weight")

    option(page, "Carried")
    expect(page.locator(".flat-legend")).to_contain_text("Length carried")
    sizes = weights * np.float32(shown_run(page, server, "carried/0")["values"])
    shares = sizes / sizes.sum(axis=1).max()
    assert threads(page, 13) == pytest.approx(above_cut_off(shares), abs=0.002)


def test_the_flat_view_answers_to_the_pointer_and_the_keyboard(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, flat="on")
    for part in ["embed", "attn.k", "mlp.post", "logits"]:
        x, y = middle(page.locator(f'.flat-plate[data-part="{part}"]'))
        name, index, value = hover(page, (x + 9, y))
        assert name.removeprefix("blocks.1.") == part
        assert np.float32(value) == recorded(page, server, name, *index)
    page.locator(".flat-plate[data-part=attn_out]").click()
    expect(page).to_have_url(re.compile("part=attn_out"))
    page.locator(".flat-pipe[data-part=resid_mid]").first.click()
    expect(page).to_have_url(re.compile("part=resid_mid"))
    page.get_by_role("button", name="Down projection").press("Enter")
    expect(page.locator(".flat-caption[aria-pressed=true]")).to_contain_text("Down projection")
    assert serious_findings(page, ".stage") == []


def test_a_phone_gets_a_flat_view_whose_words_stay_apart(page: Page, server: str) -> None:
    page.set_viewport_size({"width": 390, "height": 2000})
    for model in ["tiny", "llama-3.1-405b"]:
        visit(page, server, model=model)
        expect(page.locator(".stage-paper")).to_contain_text("Unembedding")
        assert overlaps(page, ".flat-caption .label-count, .label-caption, .label-token") == []
    expect(page.locator(".fan .query")).to_have_count(128)


def test_the_flat_view_takes_over_without_webgl(
    page: Page, server: str, console_errors: list[str]
) -> None:
    visit(page, server, prompt=PROMPT)
    page.locator(".stage-canvas").evaluate(
        "canvas => canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()"
    )
    expect(page.locator(".stage").get_by_role("status")).to_contain_text("WebGL was lost")
    expect(page.locator(".stage-canvas")).to_be_visible()

    page.add_init_script("""const { getContext } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (kind, options) {
            return kind.startsWith("webgl") ? null : getContext.call(this, kind, options);
        };""")
    page.reload()
    settle(page)
    expect(page.locator(".flat-thread").first).to_be_attached()
    expect(page.locator(".stage").get_by_role("status")).to_contain_text("No WebGL")
    assert all("WebGL" in error for error in console_errors)
    console_errors.clear()


def test_the_saved_svg_stands_alone_and_keeps_text_as_text(page: Page, server: str) -> None:
    prompt = "<b>&\x01</b>"
    visit(page, server, prompt=prompt, flat="on")
    file = saved(page, "SVG").decode()
    tiles = ElementTree.fromstring(file).findall(".//{*}text[@class='label-token']")
    assert "".join(tile.text or "" for tile in tiles) == "<b>&\\x01</b>"
    assert "var(--" not in file and "data:font/woff2" in file


def test_the_saved_png_has_the_threads_and_the_labels(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=0)
    stage = page.locator(".stage").bounding_box()
    assert stage
    picture = np.asarray(Image.open(io.BytesIO(saved(page, "PNG"))).convert("RGB")).astype(int)
    assert picture.shape[:2] == pytest.approx((stage["height"] * 2, stage["width"] * 2), abs=2)
    for selector, token in [
        (".thread-leader circle", "--head-0"),
        (".label-bar", "--text"),
        (".callout-title", "--text"),
    ]:
        x, y = np.int_(
            2 * (np.array(middle(page.locator(selector).first)) - [stage["x"], stage["y"]])
        )
        near = picture[y - 16 : y + 16, x - 16 : x + 16]
        assert np.abs(near - ink(page, token)).max(axis=2).min() <= 4


def test_at_true_scale_every_number_has_the_same_area(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1)
    option(page, "True scale")
    expect(page.locator(".label-title")).to_have_text("Block 1 at true scale")
    expect(page.get_by_role("button", name="Options")).to_be_focused()
    spec = api(server, "models/tiny")["spec"]
    row = page.locator(".stage-paper [data-layer=mlp_out]")
    drawn, values, weights = map(
        number, re.findall(r"[\d,]+", " ".join(row.locator("text").all_text_contents()))
    )
    assert (values, weights) == (14 * spec["width"], spec["units"] * spec["width"])
    areas = row.locator(".scale-negative rect, .scale-bar rect, .scale-drawn").evaluate_all(
        "all => all.map((one) => one.width.baseVal.value * one.height.baseVal.value)"
    )
    assert np.divide(areas, areas[0]) == pytest.approx(
        np.divide([values, weights, drawn], values), rel=1e-4
    )
    assert serious_findings(page, ".stage") == []
