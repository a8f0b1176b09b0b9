import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
# WebGL in software, for machines without a GPU.
FLAGS = ["--enable-unsafe-swiftshader"]


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own. The page is bundled first."""
    subprocess.run([sys.executable, ROOT / "scripts" / "build_page.py"], check=True)
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    executable = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*FLAGS, *flags])
