import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Browser, ConsoleMessage, Page, Request, expect

from browser.chromium import chromium
from browser.servers import EXPLODED, PRINTED, announced, api, running, serving
from random_runs import CHECKPOINTS

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with chromium("--webgl-antialiasing-mode=none") as browser:  # It triples a frame's cost.
        yield browser


@pytest.fixture(scope="session")
def server() -> Iterator[str]:
    """The address of a server whose default model is `tiny`."""
    with serving("--model=tiny") as url:
        yield url


@pytest.fixture(scope="session")
def real_server() -> Iterator[str]:
    """The address of a server as users start it, with GPT-2 and both SmolLM2s downloaded."""
    for model in ["gpt2", "smollm2-135m", "smollm2-135m-instruct"]:
        subprocess.run([*EXPLODED, "download", model], check=True)
    with serving() as url:
        yield url


@pytest.fixture(scope="session")
def mixed() -> Iterator[str]:
    """The address of a server whose model's block 1 alone has experts: 2 of 5 for each token."""
    with serving(f"--model={CHECKPOINTS / 'qwen3_moe-dense-blocks'}") as url:
        yield url


@pytest.fixture(scope="session")
def routed() -> Iterator[str]:
    """The address of a server whose default model has parts that the page does not know."""
    command = [sys.executable, Path(__file__).parents[1] / "novel_family.py", "--port=0"]
    with running(command, stdout=subprocess.PIPE) as process:
        url = announced(process, PRINTED)[1]
        api(url, "health")
        yield url


@pytest.fixture
def console_errors() -> list[str]:
    """A test that provokes an error checks it here and clears it. Any that remain fail it."""
    return []


@pytest.fixture
def page(browser: Browser, console_errors: list[str]) -> Iterator[Page]:
    foreign: list[str] = []

    def on_console(message: ConsoleMessage) -> None:
        if message.type == "error":
            console_errors.append(message.text)
            print(message.text, message.location["url"])  # Shown if the test fails.

    def on_request(request: Request) -> None:
        own = urlsplit(request.url if request.is_navigation_request() else page.url).netloc
        if request.url.startswith("http") and urlsplit(request.url).netloc != own:
            foreign.append(request.url)

    with browser.new_context(viewport={"width": 1440, "height": 900}, color_scheme="dark") as tab:
        for script in "oldest.js", "card.js":
            tab.add_init_script(path=Path(__file__).with_name(script))
        page = tab.new_page()
        page.emulate_media(reduced_motion="reduce")  # A test of what moves turns this off.
        page.on("console", on_console)
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.on("request", on_request)
        yield page
        page.close()
    assert console_errors == []
    assert foreign == []
