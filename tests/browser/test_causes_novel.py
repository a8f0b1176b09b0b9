"""Parts with roles that the page does not know are traced and edited like any other."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.inspector import numbers
from browser.screen import settle, shown_run, visit
from browser.servers import PRINTED, announced, api, running

ROUTER = "blocks.1.mlp.router"


@pytest.fixture(scope="module")
def routed():
    command = [sys.executable, Path(__file__).parents[1] / "novel_family.py", "--port=0"]
    with running(command, stdout=subprocess.PIPE) as process:
        url = announced(process, PRINTED)[1]
        api(url, "health")
        yield url


def test_an_unknown_part_is_traced_by_its_own_title_and_axes_and_edited(page, routed):
    visit(page, routed, prompt="1 2 3", mode="trace", walk=f"{ROUTER}*2,1", flat="on")
    expect(page.locator(".cell .headline")).to_contain_text("Router, expert 1")
    value = shown_run(page, routed, f"tensors/{ROUTER}?index=2,1")["values"]
    assert numbers(page, ".cell .headline b") == pytest.approx([value], abs=1e-3)
    page.locator(".terms button.name").first.click()
    expect(page.locator(".walk [aria-current]")).to_contain_text("Norm")

    visit(page, routed, prompt="1 2 3", mode="trace", walk="blocks.1.mlp.weighed*2,1", flat="on")
    expect(page.locator(".terms .heading td").first).to_have_text("expert")
    assert sorted(page.locator(".terms .ledger-row .name").all_inner_texts()) == ["0", "1", "2"]

    visit(page, routed, prompt="1 2 3", mode="edit", tool="any", block=1, flat="on")
    page.get_by_label("Name", exact=True).select_option(label=ROUTER)
    expect(page.locator(".edit-form")).to_contain_text("token, expert: 3×3")
    page.get_by_role("button", name="Make this edit").click()
    expect(page.locator(".edit-list li")).to_have_text(f"Zero {ROUTER}")
    settle(page)
    # With no votes, the units write nothing.
    assert not any(shown_run(page, routed, "tensors/blocks.1.mlp.weighed?index=2")["values"])
    page.get_by_role("group", name="Tool").get_by_role("button", name="Switch off").click()
    page.get_by_role("button", name="Its MLP").click()
    expect(page.locator(".edit-list li").last).to_have_text("Switch off block 1's MLP")
