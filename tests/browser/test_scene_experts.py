"""The picture of a mixture's routing, held to the numbers that the API gives."""

from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.scene import hover, labels, middle, number, overlaps, painted, recorded
from browser.screen import addressed, settle, visit

MODEL = "local/qwen3_moe-dense-blocks"
LINK = {"model": MODEL, "prompt": "1 2 3 4 5 6", "block": 1, "part": "mlp.router"}
MLP = "blocks.1.mlp"


def route(page, server, token):
    """Each chosen expert's weight, in the order of the shelf."""
    ids, weights = (
        recorded(page, server, f"{MLP}.{n}", token) for n in ("experts", "expert_weights")
    )
    return dict(sorted(zip(map(int, ids), weights, strict=True)))


def check_weights(page, weights):
    drawn = [number(text) for text in labels(page, "weight")]
    assert drawn == pytest.approx(list(weights.values()), abs=0.005)


def working(page):
    lit = page.locator(".flat-expert[data-working=true]")
    return lit.evaluate_all("all => all.map((one) => +one.dataset.expert)")


def test_the_fan_follows_the_token_and_an_expert_is_read_and_selected(page, mixed):
    visit(page, mixed, **LINK)
    last = route(page, mixed, 5)
    check_weights(page, last)
    assert labels(page, "on-brass")[-2:] == [str(expert) for expert in last]
    assert overlaps(page, ".label-weight") == []

    other = next(at for at in range(5) if route(page, mixed, at).keys() != last.keys())
    page.locator(".chip").nth(other).click()
    settle(page)
    check_weights(page, route(page, mixed, other))

    idle = min({*range(5)} - route(page, mixed, other).keys())
    spot = middle(page.locator(".label-expert").nth(idle))
    name, index, score = hover(page, spot)
    assert (name, index) == (f"{MLP}.router", [other, idle])
    assert np.float32(score) == recorded(page, mixed, name, *index)
    expect(page.locator(".stage-tip")).to_contain_text("does no work")
    page.mouse.click(*spot)
    page.wait_for_url(f"**expert={idle}**")

    page.get_by_role("button", name="folded: click to open").click()
    settle(page)
    painted(page)
    assert addressed(page)["part"] == "attn.pattern"
    assert len(labels(page, "post")) == 6

    visit(page, mixed, **{**LINK, "block": 0, "part": "mlp.post"})
    assert labels(page, "expert") == []
    expect(page.locator(".stage")).to_contain_text("MLP units")


def test_the_flat_view_shows_an_expert_switched_off_and_works_in_a_file(page, mixed, tmp_path):
    link = {**LINK, "flat": "on"}
    visit(page, mixed, **link)
    before = route(page, mixed, 5)
    assert working(page) == list(before)
    best = max(before, key=before.get)
    name, index, value = hover(page, middle(page.locator(f"[data-expert='{best}'] .flat-cells")))
    assert (name, index[:2]) == (f"{MLP}.post", [5, 0])
    assert np.float32(value) == recorded(page, mixed, name, *index)
    expect(page.locator(".tip-title")).to_contain_text(f"Expert {best} ")

    link |= {"edits": f"ban {MLP}.router :,{best}", "difference": "on"}
    visit(page, mixed, **link)
    after = route(page, mixed, 5)
    changes = {e: after.get(e, 0) - before.get(e, 0) for e in sorted({*before, *after})}
    large = {e: size for e, size in changes.items() if abs(size) >= before[best] / 10}

    def check():
        assert working(page) == list(after)
        check_weights(page, large)
        expect(page.locator(".flat-shelf .sign-cut")).to_have_count(1)
        expect(page.locator(".stage")).to_contain_text(f"expert {best} off")
        expect(page.locator(".stage")).not_to_contain_text("NaN")

    check()
    lesson = page.request.post(f"{mixed}/api/lessons", data={"views": [{"link": urlencode(link)}]})
    (tmp_path / "lesson.html").write_bytes(lesson.body())
    page.goto("about:blank")
    page.context.set_offline(True)
    page.goto((tmp_path / "lesson.html").as_uri())
    settle(page)
    check()
