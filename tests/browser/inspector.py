"""Reading and pressing the inspector."""

import json
import subprocess
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from browser.screen import shown_run


def values(page: Page, server: str, name: str, index: str = "") -> np.ndarray:
    return np.array(shown_run(page, server, f"tensors/{name}?index={index}")["values"], float)


def numbers(page: Page, selector: str) -> list[float]:
    texts = page.locator(selector).all_text_contents()
    return [float(text.replace("−", "-").replace("∞", "inf")) for text in texts]


def step_columns(page: Page) -> dict[str, np.ndarray]:
    """The numbers of each listed key in Steps, under each heading."""
    names = page.locator(".softmax thead th").all_text_contents()[1:]
    cells = np.reshape(numbers(page, ".softmax [data-selected] td"), (-1, len(names)))
    return dict(zip(names, cells.T, strict=True))


def press(page: Page, name: str) -> None:
    page.locator(".inspector").get_by_role("button", name=name, exact=True).click()


def offered_lines(page: Page) -> dict[str, str]:
    """Each section's Python, and the curl that should give the same."""
    lines = page.locator(".data-offer pre").all_text_contents()
    return dict(zip(lines[::2], lines[1::2], strict=True))


def run_lines(snippets: dict[str, str], folder: Path) -> None:
    for python, curl in snippets.items():
        exec(python, variables := {})
        subprocess.run(["sh", "-ec", curl], cwd=folder, check=True)
        saved = folder / curl.split("curl -s -o ")[1].split()[0]
        if saved.suffix == ".npy":
            np.testing.assert_allclose(variables["values"], np.load(saved), atol=1e-3)
            continue
        answer = json.loads(saved.read_text())
        assert "detail" not in answer
        if "total" in answer:
            np.testing.assert_allclose(variables["values"].total, answer["total"], atol=1e-3)
