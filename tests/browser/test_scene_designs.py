"""The stage for designs other than GPT-2's: two towers, other arrangements, and NaN."""

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.scene import hover, labels, middle, number, overlaps, recorded
from browser.screen import addressed, settle, visit
from browser.servers import api

UNEVEN = {"model": "textbook", "prompt": "2 0 3", "target": "2 0 3 1", "block": 1}
CROSS = "decoder.blocks.1.cross_attn.pattern"


def test_the_flat_view_prints_the_textbooks_numbers(page: Page, server: str) -> None:
    visit(page, server, **UNEVEN, flat="on")
    for part in ["cross_attn.q", "cross_attn.k", "mlp.post", "ln2.out"]:
        printed = page.locator(f'.flat-plate[data-part="{part}"] .label-value').all_text_contents()
        truth = recorded(page, server, f"decoder.blocks.1.{part}")
        assert [number(text) for text in printed] == pytest.approx(truth.ravel(), abs=0.0051)
    weights = [number(text) for text in labels(page, "weight")]
    assert weights == pytest.approx(recorded(page, server, CROSS, ":", 3).T.ravel(), abs=0.0006)
    assert serious_findings(page, ".stage") == []


def test_threads_reach_the_source_and_a_click_opens_the_encoder(page: Page, server: str) -> None:
    visit(page, server, **UNEVEN, head=1)
    name, index, value = hover(page, middle(page.locator(".thread-leader circle").first))
    assert (name, index[1]) == (CROSS, 3)
    assert np.float32(value) == recorded(page, server, CROSS, *index)
    strongest = recorded(page, server, CROSS, 1, 3).argmax()
    assert labels(page, "pair") == [f"“1” on “{'203'[strongest]}”"]
    assert overlaps(page, ".callout, .callout-heading") == []

    page.mouse.click(*middle(page.locator(".label-slab", has_text="encoder")))
    expect(page.locator(".stage-title h2")).to_contain_text("Encoder block")
    settle(page)
    assert addressed(page)["tower"] == "encoder"
    expect(page.locator('.callout[data-layer="attn.pattern"]')).to_contain_text("2×3×3")


def test_every_designs_captions_add_up_to_its_parameters(page: Page, server: str) -> None:
    for model, place, remark in [
        ("transformer-2017", {}, "Norm of the sum"),
        ("transformer-2017", {"tower": "encoder"}, "both ways"),
        ("gemma-2-2b", {"block": 0}, "window: the last 4,096 tokens"),
        ("qwen3-0.6b", {}, "Norms on Q and K"),
    ]:
        visit(page, server, model=model, flat="on", **place)
        expect(page.locator(".stage-paper").first).to_contain_text(remark)
        counts = [number(text) for text in labels(page, "count") if text not in ("", "tied")]
        assert sum(counts) == api(server, f"models/{model}")["parameters"]


def test_values_that_are_not_finite_are_named(page: Page, server: str) -> None:
    # In the last block, so that the last token's logits stay finite and the run is not refused.
    overflow = ";".join(f"scale blocks.1.attn_out 3 value:{by}" for by in ["1e30", "2e30"])
    visit(page, server, prompt="abcab", block=1, part="attn_out", edits=overflow)
    expect(page.locator('.callout[data-layer="attn_out"]')).to_contain_text("holds NaN or ∞")
    expect(page.locator('.callout[data-layer="ln1.out"]')).not_to_contain_text("NaN")
    expect(page.locator(".legend-value")).to_contain_text("NaN or ∞")
