"""What the 3D stage draws, against the API's numbers and `tiny`'s known heads."""

import re

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.scene import (
    PROMPT,
    count_frames,
    hover,
    ink,
    labels,
    middle,
    number,
    on_plate,
    option,
    overlaps,
    painted,
    pixels,
    recorded,
    requests_from_now,
)
from browser.screen import addressed, settle, shown_run, visit
from browser.servers import api

COLUMN = ".callout, .callout-heading, .callout-header, .stage-legend, .stage-title"


def test_the_induction_thread_is_drawn_in_its_heads_colour(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=0)
    painted(page)
    assert labels(page, "pair") == ["“Z” on “4”"]
    x, y = middle(page.locator(".thread-leader circle").first)
    assert np.abs(pixels(page)[int(y), int(x)] - ink(page, "--head-0")).max() <= 2

    name, index, value = hover(page, (x, y))
    assert (name, index) == ("blocks.1.attn.pattern", [0, 13, 6])
    assert np.float32(value) == recorded(page, server, name, *index) > 0.9
    assert labels(page, "thread") == [f"head 0 {value:.2f}"]


def test_a_threads_thickness_follows_its_weight(page: Page, server: str) -> None:
    def thickness(head: int) -> float:
        visit(page, server, prompt="ab", block=0, head=head, first="full")
        apex = int(np.mean([middle(post)[0] for post in page.locator(".label-post").all()])) - 12
        colour = ink(page, f"--head-{head * 3}")  # Four heads take every third colour.
        return (np.abs(pixels(page)[:, apex - 20 : apex + 20] - colour).max(axis=2) < 8).sum() / 40

    # Both reach from b to a: the previous-token head with 1, and the averaging head with a half.
    measured = [thickness(0) + 1, thickness(3) + 1]  # Smoothing blends one pixel's worth of edge.
    keys = page.locator(".legend-widths i").evaluate_all("keys => keys.map((i) => i.offsetHeight)")
    assert measured == pytest.approx([keys[2], keys[1]], abs=0.7)


def test_parked_threads_can_be_thick_thin_or_hidden(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=1)
    left, right = (int(middle(page.locator(".label-post").nth(at))[0]) for at in (2, 4))
    pictures = []
    for mode in ["Full", "Thin", "Hidden"]:
        option(page, mode)
        page.keyboard.press("Escape")
        pictures.append(pixels(page)[150:780, left:right])
    full, thin, hidden = pictures
    assert np.abs(full - hidden).sum() > 3 * np.abs(thin - hidden).sum() > 0
    misses = [np.abs(one - ink(page, "--head-3")).max(axis=2).min() for one in (full, hidden)]
    assert misses[0] <= 2 and misses[1] > 10
    expect(page.locator(".legend-parking")).to_contain_text("To the first token: hidden")


def test_clicks_select_a_head_a_token_and_a_part(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1, head=1, first="full")
    rival = labels(page, "thread").index("head 2 1.00")
    page.mouse.click(*middle(page.locator(".thread-leader circle").nth(rival)))
    expect(page).to_have_url(re.compile("head=2"))

    page.mouse.click(*middle(page.locator(".label-token").nth(4)))
    expect(page.locator(".label-on-brass")).to_have_text("K")
    x, y = middle(page.locator(".label-post").nth(2))
    page.mouse.click(x - 12, y - 34)
    expect(page.locator(".label-on-brass")).to_have_text("7")

    page.mouse.click(*on_plate(page, "mlp_out", 200))
    expect(page.locator(".callout[aria-pressed=true]")).to_contain_text("Down projection")
    page.locator(".callout", has_text="Unembedding").click()
    expect(page).to_have_url(re.compile("part=logits"))
    page.locator(".callout[data-layer=earlier]").click()
    expect(page.locator(".stage-title h2")).to_have_text("Block 0")


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_zooming_in_ends_at_cells_with_their_values(page: Page, server: str, theme: str) -> None:
    page.emulate_media(color_scheme=theme)
    visit(page, server, prompt=PROMPT, block=0, part="embed")
    page.mouse.dblclick(*on_plate(page, "embed", 60))
    cells = page.locator(".cell-values text")
    expect(cells.first).to_be_attached()
    picture = pixels(page)
    for text, colour in [("1.00", "--positive"), ("−1.00", "--negative"), ("0.00", "--zero")]:
        places = cells.get_by_text(text, exact=True).evaluate_all("""(cells) => cells
            .map((cell) => cell.getBoundingClientRect())
            .map(({ x, y, width, height }) => [x + width / 2, y + height / 2])""")
        x, y = min(places, key=lambda at: np.hypot(at[0] - 540, at[1] - 480))
        behind_the_text = picture[int(y), int(x) - 12 : int(x) + 12]
        assert np.abs(behind_the_text - ink(page, colour)).max() <= 2
        name, index, value = hover(page, (x, y))
        assert value == number(text) == recorded(page, server, name, *index)


def test_hovering_gives_exact_values_without_a_request(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1)
    requests = requests_from_now(page)
    layers = ["embed", "ln1.out", "attn_out", "mlp.pre", "mlp.post", "ln_final.out", "logits"]
    places = [on_plate(page, layer, 62) for layer in layers]
    x, y = middle(page.locator(".label-bar").first)
    readings = [hover(page, at) for at in [*places, (x, y + 30)]]
    assert requests == []
    assert [name.removeprefix("blocks.1.") for name, _, _ in readings] == [*layers, "probs"]
    for name, index, value in readings:
        assert value == pytest.approx(recorded(page, server, name, *index), rel=1e-6)


def test_the_histogram_and_the_pipe_show_the_runs_numbers(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT, block=1)
    top = shown_run(page, server, "top?count=12")
    assert labels(page, "candidate")[0] == "4"
    assert labels(page, "bar") == [f"{token['probability']:.1%}" for token in top]
    option(page, "Logits")
    expect(page.locator(".label-bar").first).not_to_contain_text("%")
    logits = [number(text) for text in labels(page, "bar")]
    assert logits == pytest.approx([token["logit"] for token in top], abs=0.051)

    stages = [
        "embed",
        "blocks.0.resid_pre",
        *(f"blocks.1.resid_{s}" for s in ["pre", "mid", "post"]),
    ]
    lengths = [np.linalg.norm(recorded(page, server, name, -1)) for name in stages]
    assert labels(page, "length") == []
    page.evaluate("location.hash += '&part=resid_post'")
    expect(page.locator(".label-length")).to_have_count(len(stages))
    assert [number(text) for text in labels(page, "length")] == pytest.approx(lengths, rel=0.005)


def test_a_long_prompt_shows_a_window_with_the_source_in_it(page: Page, server: str) -> None:
    fetched: list[str] = []
    page.on("request", lambda request: fetched.append(request.url))
    visit(page, server, prompt="." * 60 + "QZ" + "." * 137 + "Q", block=1, head=0)
    painted(page)  # The overview has just taken its room from the drawing.
    assert "".join(labels(page, "token")) == ".Z" + "." * 29 + "Q"
    assert hover(page, middle(page.locator(".thread-leader circle").first))[1] == [0, 199, 61]
    page.mouse.move(*middle(page.locator(".label-gap").first))
    expect(page.locator(".stage-tip")).to_contain_text("60 tokens not shown")
    assert all("positions=" in url for url in fetched if "attn_out" in url)


def test_a_blueprint_has_true_counts_and_no_values(page: Page, server: str) -> None:
    visit(page, server, model="llama-3-8b")
    counts = api(server, "models/llama-3-8b")["counts"]
    subtotals = page.locator(".callout-heading .callout-count").all_text_contents()
    assert [*map(number, subtotals)] == [counts["mlp_parameters"], counts["attention_parameters"]]
    each = page.locator(".callout .callout-count").all_text_contents()
    assert sum(number(text) for text in each if text) == 8_030_261_248
    assert "32 query heads share 8 key/value heads" in labels(page, "caption")
    expect(page.locator(".label-bar, .label-length, .stage-legends")).to_have_count(0)


def test_callouts_never_overlap(page: Page, server: str) -> None:
    for model, width, height in [("tiny", 1440, 900), ("llama-3.1-405b", 1280, 720)]:
        page.set_viewport_size({"width": width, "height": height})
        for explode, view in [(1, "22,20"), (0.5, "-60,45"), (0, "22,20"), (1, "70,75")]:
            visit(page, server, model=model, explode=explode, view=f"{view},1,0,0")
            painted(page)
            assert page.locator(".callout").count() >= 15
            assert overlaps(page, COLUMN) == []


def test_dragging_turns_and_the_wheel_zooms_towards_the_pointer(page: Page, server: str) -> None:
    visit(page, server, prompt=PROMPT)
    tile = page.locator(".label-token").nth(3)
    page.mouse.move(*middle(tile))
    before = middle(tile)
    page.mouse.wheel(0, -400)
    expect(page).to_have_url(re.compile("view="))
    assert float(addressed(page)["view"].split(",")[2]) > 1.5
    assert middle(tile) == pytest.approx(before, abs=3)

    page.get_by_role("button", name="Reset view").click()
    painted(page)
    page.mouse.move(*before)
    page.mouse.down()
    page.mouse.move(before[0] - 150, before[1], steps=2)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"view=-\d+\.\d+,20,1,"))
    assert "position" not in addressed(page)


def test_an_idle_scene_draws_nothing(page: Page, server: str) -> None:
    page.add_init_script("globalThis.inSoftware = true")
    count_frames(page)
    visit(page, server, prompt=PROMPT)
    painted(page)
    drawn = page.evaluate("frames_drawn")
    assert drawn > 0
    hover(page, on_plate(page, "embed", 62))
    for _ in range(10):
        painted(page)
    assert page.evaluate("frames_drawn") == drawn
    page.get_by_role("slider", name="Explode").fill("0.5")
    painted(page)
    assert page.evaluate("frames_drawn") == drawn + 2  # Once roughly, and once at rest.


def test_a_picture_redrawn_in_parts_is_the_one_drawn_whole(page: Page, server: str) -> None:
    page.add_init_script("globalThis.inSoftware = true")
    selection: dict[str, object] = {"prompt": PROMPT, "block": 1}
    for change in [{"head": 0}, {"head": 1}, {"part": "mlp.post"}, {"position": 5}]:
        selection |= change
        visit(page, server, **selection)
        in_parts = pixels(page)
    page.reload()
    settle(page)
    box = page.locator(".stage-canvas").bounding_box()
    assert box
    left, top, width, height = (int(box[side]) for side in ("x", "y", "width", "height"))
    assert abs(pixels(page) - in_parts)[top : top + height, left : left + width].max() <= 2


@pytest.mark.real_models
def test_real_models_show_their_own_parts(page: Page, real_server: str) -> None:
    prompt = "When Mary and John went to the store, John gave a drink to"
    visit(page, real_server, model="gpt2", prompt=prompt, block=9, head=6)
    assert (labels(page, "candidate")[0], labels(page, "bar")[0]) == ("␣Mary", "44.6%")
    assert labels(page, "thread") == ["head 9 0.36", "head 6 0.49"]
    expect(page.locator(".callout-pins")).to_contain_text("462 of 3,072 active")
    expect(page.locator(".callout[data-layer=logits]")).to_contain_text("tied")
    page.set_viewport_size({"width": 1280, "height": 720})
    expect(page.locator(".label-candidate")).to_have_count(9)
    assert labels(page, "token")[:2] == ["When", "Mary"]
    expect(page.locator(".stage-labels")).not_to_contain_text("…")
    page.set_viewport_size({"width": 1440, "height": 900})

    visit(page, real_server, model="smollm2-135m", prompt=prompt, block=9)
    painted(page)
    assert labels(page, "letter") == ["Q", "K", "V", "Q′", "K′", "gate", "up"]
    name, index, value = hover(page, on_plate(page, "mlp.post", 200))
    assert name == "blocks.9.mlp.post"
    assert value == pytest.approx(recorded(page, real_server, name, *index), rel=1e-5)
