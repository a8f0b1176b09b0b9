"""A model set against another of the same shape, in the page and in a lesson's file."""

from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import command_line
import exploded
from browser.accessibility import serious_findings
from browser.screen import addressed, offered, settle, visit
from browser.servers import serving
from mock_hub import MockHub

FIXTURES = Path(__file__).parents[1] / "engine" / "fixtures"
FOLDERS = [FIXTURES / "adapters/llama-patterns", FIXTURES / "checkpoints/llama-full-untied"]
TUNED, BASE = (f"local/{folder.name}" for folder in FOLDERS)
MODELS, PROMPT = [f"--model={folder}" for folder in FOLDERS], "3 1 4 1 5"


@pytest.fixture(scope="module")
def runs():
    return [exploded.load(folder).run(PROMPT) for folder in FOLDERS]


def expect_comparison(page, runs, block):
    own, base = (run[f"blocks.{block}.resid_post", -1] for run in runs)
    share = np.linalg.norm(own - base) / np.linalg.norm(base)
    expect(page.locator(".parting-key .of-stream b")).to_have_text(f"{100 * share:.0f}%")
    best = runs[0].top(1)[0].id
    chances = [f"{run['probs', -1, best]:.1%}" for run in reversed(runs)]
    expect(page.locator(f".chances [data-id='{best}'] td")).to_have_text(chances)
    expect(page.get_by_text("Residual stream change")).to_be_attached()


def test_comparing_sweeping_and_switching(page, runs, tmp_path):
    with (
        MockHub({"some/base": FOLDERS[1]}) as hub,
        serving(*MODELS, "--model=some/base", inherit=hub.env(tmp_path)) as server,
    ):
        visit(page, server, model=TUNED, prompt=PROMPT, flat="on", block=1)
        page.get_by_role("button", name="Options").click()
        choice = page.get_by_label("Compare with")
        listed = ["No other model", FOLDERS[1].name, "some/base (download)"]
        expect(choice.locator("option")).to_have_text(listed)
        choice.select_option("some/base")
        expect_comparison(page, runs, 1)
        page.locator(".inspector").get_by_label("Compare with").select_option(BASE)
        expect(page.locator(".chances thead")).to_contain_text(FOLDERS[1].name)
        page.locator(".parting-curve").click(position={"x": 60, "y": 60})
        expect_comparison(page, runs, 0)
        assert serious_findings(page, ".inspector") == []
        assert offered(page, ".parting") == runs[0].parting(runs[1])

        page.get_by_role("button", name="Set up that sweep").click()
        page.get_by_role("button", name="Run the sweep").click()
        page.locator(".sweep-apply .edit-toggle").click()
        promised = page.locator(".sweep-map .headline > b").inner_text()
        expect(page.locator(".measure-now b")).to_have_text(promised)
        swept = exploded.sweep("patch_heads", [exploded.Pair(*runs, runs[0].top(1)[0].id)])
        assert offered(page, ".sweep-map") == pytest.approx(swept.changes[0], abs=1e-5)
        head = int(addressed(page)["head"])
        patched = runs[0].edited(exploded.Edit.patch("blocks.0.attn.z", np.s_[:, head], runs[1]))
        assert offered(page, ".side-by-side") == pytest.approx(patched["probs", -1], abs=1e-6)

        page.get_by_role("button", name="Undo all").click()
        page.get_by_role("button", name="Details").click()
        page.get_by_role("button", name="Other models").click()
        page.get_by_role("button", name=FOLDERS[1].name).click()
        expect(page.locator(".notice.baseline")).to_contain_text(FOLDERS[0].name)
        page.get_by_role("button", name="GPT-2", exact=True).click()
        expect(page.locator(".notice.baseline")).to_have_count(0)
        assert not {"baseline", "difference", "mode"} & addressed(page).keys()

        visit(page, server, model=TUNED, baseline="tiny", difference="on", flat="on")
        expect(page.locator(".notice.baseline [role=alert]")).to_contain_text("same shape")
        expect(page.get_by_text("Residual stream 7×16")).to_be_attached()


@pytest.mark.usefixtures("built_page")
def test_a_lesson_holds_both_runs_and_a_sweep_between_them(page, runs, tmp_path):
    view = {"model": TUNED, "prompt": PROMPT, "baseline": BASE, "difference": "on", "flat": "on"}
    view |= {"block": 1, "mode": "edit", "tool": "sweep", "from_baseline": "on", "swept": "on"}
    file = tmp_path / "lesson.html"
    result = command_line.exploded("export", *MODELS, "--link", urlencode(view), "-o", str(file))
    assert result.status == 0, result.err
    page.context.set_offline(True)
    page.goto(file.as_uri())
    settle(page)
    expect(page.locator(".sweep-settings")).to_contain_text(f"From {FOLDERS[1].name}")
    page.get_by_role("button", name="Details").click()
    expect_comparison(page, runs, 1)
