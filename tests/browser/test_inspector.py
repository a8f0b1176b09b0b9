"""Each topic of the inspector against the API's numbers."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import Page, expect

from browser.accessibility import serious_findings
from browser.inspector import numbers, offered_lines, press, run_lines, step_columns, values
from browser.screen import addressed, chip_ids, settle, shown_run, visit
from browser.servers import api

PROMPT = "abcdXabcd"
TOPICS = ["Tokens", "Positions", "Norm", "Attention", "MLP", "Stream", "Logits"]


def traces(page: Page, chart: str) -> list[dict]:
    expect(page.locator(f"[data-chart={chart}][data-behind=false]")).to_be_visible()
    return page.locator(f"[data-chart={chart}] > div").evaluate("plot => plot.data")


def test_tokens_show_their_ids_and_neighbours(page, server):
    visit(page, server, prompt=PROMPT, part="embed", position=4, flat="on")
    assert numbers(page, ".token-map .label code") == list(PROMPT.encode())
    cosines = [near["score"] for near in api(server, f"models/tiny/neighbours/{ord('X')}")]
    assert numbers(page, ".neighbours .value") == pytest.approx(cosines, abs=1e-3)


@pytest.mark.parametrize("model", ["gpt2", "smollm2-135m"])
def test_without_positions_only_the_first_block_loses_the_order(page, real_server, model):
    visit(page, real_server, model=model, prompt="Hi there", part="pos_embed", flat="on")
    gaps = page.locator(".order .value")
    expect(gaps.first).to_contain_text("%")
    press(page, "Without")
    expect(gaps.first).to_have_text("same")
    expect(gaps.last).to_contain_text("%")


def test_a_dial_turns_by_position_times_its_speed(page, real_server):
    visit(page, real_server, model="smollm2-135m", prompt="a b c d", part="attn.rot_k", flat="on")
    base = api(real_server, "models/smollm2-135m")["spec"]["rotary"]["base"]
    turns = [float(text[:-1]) for text in page.locator(".dial-grid li").all_text_contents()]
    assert turns == pytest.approx(np.degrees(3 * base ** (-np.arange(32) / 32)), abs=0.5)
    with page.expect_download() as svg:
        press(page, "Save SVG")
    saved = ElementTree.parse(svg.value.path())
    assert [float(text.text[:-1]) for text in saved.iterfind("{*}text")] == turns
    # Each dial's second hand is its first, turned anticlockwise.
    hands = [path.get("transform")[7:-1].split(",")[:2] for path in saved.iterfind("{*}path")]
    before, after = (np.array(hands, float) @ [1, -1j]).reshape(-1, 2).T
    assert np.angle(after / before, deg=True) % 360 == pytest.approx(turns, abs=0.5)


def test_a_norm_shows_its_mean_and_divisor(page, server):
    visit(page, server, prompt=PROMPT, block=1, part="ln2.out", flat="on")
    stream = values(page, server, "blocks.1.resid_mid", "-1")
    [scale] = values(page, server, "blocks.1.ln2.scale", "-1")
    assert numbers(page, ".norm-steps dd") == pytest.approx([stream.mean(), scale], 1e-3, 1e-6)


def test_the_steps_lead_from_queries_and_keys_to_the_pattern(page, server):
    visit(page, server, prompt=PROMPT, block=1, head=0, position=6, tab="steps", key=2, flat="on")
    products = values(page, server, "blocks.1.attn.k", ":,0") @ values(
        page, server, "blocks.1.attn.q", "6,0"
    )
    scores = np.nan_to_num(values(page, server, "blocks.1.attn.scores", "0,6"), nan=-np.inf)
    raw, scaled, masked, _, weights = step_columns(page).values()
    assert numbers(page, ".pair .headline b") == pytest.approx([products[2]], abs=0.01)
    assert raw == pytest.approx(products, abs=0.01)
    assert scaled[:7] == pytest.approx(scores[:7], abs=0.01)
    assert masked == pytest.approx(scores, abs=0.01)
    assert weights == pytest.approx(values(page, server, "blocks.1.attn.pattern", "0,6"), abs=1e-3)


def test_a_hovered_word_shows_where_it_looks_and_threads_can_carry(page, server):
    visit(page, server, prompt=PROMPT, block=0, head=0, tab="threads", flat="on")
    page.locator(".words button").nth(5).hover()
    expect(page.locator(".running-text .footnote")).to_contain_text(
        "“a” looks most at “X” (position 4)"
    )
    press(page, "What they carry")
    lengths = shown_run(page, server, "carried/0?index=0")["values"]
    carried = values(page, server, "blocks.0.attn.pattern", "0,-1") * lengths
    assert max(numbers(page, ".weighting .value")) == pytest.approx(carried.max(), abs=1e-3)


def test_finding_the_induction_heads_jumps_to_the_best(page, server):
    scores = np.array(api(server, "models/tiny/head-roles")["induction"])
    block, head = np.unravel_index(scores.argmax(), scores.shape)
    visit(page, server, prompt=PROMPT, block=0, head=3, tab="grid", flat="on")
    press(page, "Find the induction heads")
    expect(page.locator(".roles [data-selected=true] .label")).to_have_text(
        f"block {block}, head {head}"
    )
    press(page, "Switch off the 1 head over 0.4")
    page.wait_for_url(re.compile("edits="))
    assert addressed(page)["edits"] == f"zero blocks.{block}.attn.z :,{head}"
    press(page, "Heads")
    expect(page.locator(".head[aria-pressed=true] .badge")).to_have_attribute("data-text", "ind")


def test_the_mlp_counts_active_units_and_follows_a_picked_one(page, server):
    visit(page, server, prompt=PROMPT, block=0, part="mlp.post", unit=3, flat="on")
    pre, post = (values(page, server, f"blocks.0.mlp.{name}", "-1") for name in ("pre", "post"))
    expect(page.locator(".units .headline b")).to_have_text(f"{(pre > 0).mean():.1%}")
    strongest = np.abs(numbers(page, ".strongest-units .value"))
    assert strongest == pytest.approx(np.sort(np.abs(post))[::-1][:8], 1e-3)
    assert numbers(page, ".unit-curve dd")[-1] == pytest.approx(post[3], 1e-3)
    raised = api(server, "models/tiny/units/0/3")["raised"]
    assert numbers(page, ".promotes .value")[0] == pytest.approx(raised[0]["score"], abs=1e-3)


def test_the_stream_charts_hold_the_apis_numbers(page, server):
    visit(page, server, prompt=PROMPT, part="resid_post", flat="on")
    depth = shown_run(page, server, "depth")
    drawn = [trace["y"] for trace in traces(page, "depth")]
    assert drawn == [depth[name] for name in ("resid_post", "attn_out", "mlp_out")]
    press(page, "Logit lens")
    table = shown_run(page, server, "lens/table?start=5&count=4")
    assert traces(page, "lens")[0]["z"] == [[cell["probability"] for cell in row] for row in table]
    page.get_by_label("Find a token").fill("7")
    expect(page.locator(".token-choices button").first).to_have_text("7")
    page.locator(".token-choices button").first.click()
    expect(page.locator(".rank .lesson")).to_contain_text("“7”")
    settle(page)
    ranks = shown_run(page, server, f"lens/rank?token={ord('7')}")
    assert traces(page, "rank")[0]["y"] == [at["rank"] for at in ranks]


def test_tokens_stay_text_in_a_chart_and_its_svg(page, real_server):
    link = {"part": "resid_post", "tab": "lens", "full": "inspector", "flat": "on"}
    visit(page, real_server, model="gpt2", prompt="<b> the the & %{y}", **link)
    run = page.request.post(
        f"{real_server}/api/runs", data={"model": "gpt2", "ids": chip_ids(page)}
    )
    words = [token["text"].strip() for token in run.json()["tokens"]]
    expect(page.locator(".lens .xtick text")).to_have_text(words)
    with page.expect_download() as svg:
        page.locator(".lens").get_by_text("Save SVG").click()
    assert set(words) <= set(ElementTree.parse(svg.value.path()).getroot().itertext())


def test_top_k_reshapes_the_logits_and_a_click_forces_a_token(page, server):
    visit(page, server, prompt="ab", part="logits", temperature=2, flat="on")
    kept = np.exp(np.sort(values(page, server, "logits", "-1"))[-3:] / 2)
    kept /= kept.sum()
    page.locator(".sampling").get_by_label("Top-k").fill("3")
    expect(page.locator(".sampling dd")).to_contain_text("3 of")
    expect(page.locator(".sampling .headline b")).to_have_text(f"{-kept @ np.log2(kept):.2f} bits")
    settle(page)
    assert sum(traces(page, "histogram")[1]["y"]) == 3
    page.get_by_label("Find a token").fill("7")
    page.locator(".search .label").first.click()
    expect(page.locator(".chip")).to_have_count(3)
    assert chip_ids(page) == list(b"ab7")


def test_every_view_is_accessible_and_its_python_and_curl_lines_run(page, server, tmp_path):
    visit(page, server, prompt=PROMPT, positions="off", flat="on")
    assert page.evaluate("typeof Plotly") == "undefined"
    page.get_by_label("Use the whole window").press("Enter")
    snippets, findings = {}, []
    for topic in TOPICS:
        page.get_by_role("group", name="Topic").get_by_text(topic).press("Enter")
        for tab in page.locator(".about .options button").all() or [page.locator(".about > p")]:
            tab.click()
            settle(page)
            snippets |= offered_lines(page)
            findings += serious_findings(page, ".inspector")
    run_lines(snippets, tmp_path)
    page.keyboard.press("Escape")
    expect(page.get_by_label("Use the whole window")).to_be_focused()
    assert findings == []


def test_a_phone_reaches_every_topic_from_the_title(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, server, prompt="<b>今 \n" * 20)
    page.get_by_role("button", name="Inspector").click()
    titles = set()
    for topic in TOPICS:
        page.get_by_title("Choose a part").click()
        press(page, topic)
        settle(page)
        titles.add(page.locator(".about h2").text_content())
        assert page.locator(".inspector-part").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert len(titles) == len(TOPICS)
