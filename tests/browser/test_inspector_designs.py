"""The inspector on the designs beyond GPT-2's and Llama's."""

import csv
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.accessibility import serious_findings
from browser.inspector import numbers, offered_lines, press, run_lines, step_columns, values
from browser.screen import settle, visit
from browser.servers import api, serving
from browser.walk import faults, show

CHECKPOINTS = Path(__file__).parents[1] / "engine" / "fixtures" / "checkpoints"
GEMMA, NEOX, T5 = "gemma3-capped-v4", "gpt_neox-parallel-v4", "t5-relu-tied-v4"
# One part for each panel that a design adds.
WALKS = {
    "textbook": ["decoder.pos_embed", "decoder.blocks.0.cross_attn.k", "encoder.blocks.0.ln1.in"],
    "packed-block": ["blocks.0.resid_pre"],
    f"local/{GEMMA}": ["blocks.0.attn.k_norm.out", "blocks.0.ln2_post.in", "rotary.cos", "logits"],
    f"local/{NEOX}": ["blocks.0.attn.rot_q"],
    f"local/{T5}": ["encoder.pos_bias", "encoder.blocks.0.mlp.post"],
}


@pytest.fixture(scope="module")
def designs() -> Iterator[str]:
    folders = [f"--model={CHECKPOINTS / name}" for name in (GEMMA, NEOX, T5)]
    with serving("--model=textbook", *folders) as url:
        yield url


def parts_of(server: str, model: str) -> dict[str, dict]:
    return {part["name"]: part for part in api(server, f"models/{model}")["parts"]}


def test_each_designs_panels_are_whole_and_their_lines_run(page, designs, tmp_path):
    visit(page, designs, flat="on", full="inspector")
    found, snippets = [], {}
    for model, names in WALKS.items():
        parts = parts_of(designs, model)
        for name in names:
            show(page, model, parts[name], full="inspector")
            found += [f"{name}: {fault}" for fault in faults(page)]
            # The first section is the one that the design adds.
            snippets |= dict([next(iter(offered_lines(page).items()))])
    assert found == []
    with chdir(CHECKPOINTS):
        run_lines(snippets, tmp_path)

    # With a window of 3, the token at position 5 sees 3, 4 and 5.
    pattern = parts_of(designs, f"local/{GEMMA}")["blocks.0.attn.pattern"]
    show(page, f"local/{GEMMA}", pattern, tab="steps", position=5, full="inspector")
    steps = step_columns(page)
    assert np.isfinite(steps["masked"]).tolist() == [False, False, True, True, True, False]
    assert steps["scaled"][2:5] == pytest.approx(steps["masked"][2:5], abs=0.011)

    pattern = parts_of(designs, f"local/{T5}")["encoder.blocks.0.attn.pattern"]
    show(page, f"local/{T5}", pattern, tab="steps", head=1, position=2, full="inspector")
    steps, bias = step_columns(page), values(page, designs, "encoder.pos_bias", "1,2")
    assert list(steps) == ["q·k", "+ bias", "exp", "softmax"]
    assert steps["q·k"] + bias == pytest.approx(steps["+ bias"], abs=0.011)


def test_the_textbook_prints_its_alignment_and_the_packed_block_its_offsets(page, designs):
    visit(page, designs, prompt="2 0 3", target="1", block=1, head=1, flat="on")
    pattern = values(page, designs, "decoder.blocks.1.cross_attn.pattern")
    expect(page.locator(".word-map .column")).to_have_text(["2", "0", "3"])
    expect(page.locator(".word-map .row")).to_have_text(["2", "1"])
    assert numbers(page, ".word-map .figure") == pytest.approx(pattern[1].ravel(), abs=6e-5)
    press(page, "Mean of heads")
    expect(page.locator(".alignment h3")).to_contain_text("mean")
    settle(page)
    assert numbers(page, ".word-map .figure") == pytest.approx(pattern.mean(0).ravel(), abs=6e-5)
    page.locator(".alignment").get_by_label("Get this data").click()
    with page.expect_download() as saved:
        page.locator(".alignment").get_by_text("Save CSV").click()
    rows = list(csv.reader(Path(saved.value.path()).read_text("utf-8-sig").splitlines()))
    assert np.array(rows)[1:, -3:].astype(float) == pytest.approx(pattern.mean(0))
    page.keyboard.press("Escape")

    show(page, "textbook", parts_of(designs, "textbook")["decoder.blocks.0.mlp_out"])
    x, *matrix, bias, result = np.split(numbers(page, ".operands .cells span"), range(16, 88, 4))
    assert x @ matrix + bias == pytest.approx(result, abs=2e-4)
    findings = serious_findings(page, ".inspector")

    show(page, "packed-block", parts_of(designs, "packed-block")["blocks.0.attn.pattern"])
    press(page, "Every offset")
    row = page.locator(".buffer-table tr", has_text="MLP up weight")
    expect(row.locator("td")).to_have_text(["2,365,440", "9,461,760"])
    findings += serious_findings(page, ".inspector")
    page.locator(".buffer-table").get_by_role("button", name="V", exact=True).first.click()
    page.get_by_role("group", name="View").get_by_text("Values").click()
    expect(page.locator(".in-buffer .facts").first).to_contain_text("columns1,536 to 2,303")
    assert findings == []
