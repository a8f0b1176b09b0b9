"""The manual's examples run, give the results that it quotes, and leave nothing out."""

import re
import shlex
import socket
import subprocess
from pathlib import Path
from threading import Thread

import pytest
import typer.main
import uvicorn

import command_line
import exploded
from exploded.devices import choose_device
from exploded.packed.layout import LAYOUT
from exploded_app import cli
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app
from quotes import run_code, run_page

ROOT = Path(__file__).parents[1]
COMMANDS = typer.main.get_command(cli.app).commands


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def examples(name):
    return re.findall(r"```(\w+)\n(.*?)```", page(name), re.S)


def section(anchor):
    parts = page("command-line.md").split("\n## ")
    titles = [part.split("\n")[0].replace("`", "").replace(" ", "-").lower() for part in parts]
    assert anchor in titles, f"docs/command-line.md has no section for {anchor}."
    return parts[titles.index(anchor)]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    """In the command's own section, or where that links to."""
    own = section(f"exploded-{name}")
    linked = [*map(section, re.findall(r"\]\(#(.+?)\)", own))]
    linked += map(page, re.findall(r"\]\(([\w-]+\.md)", own))
    documented = set(re.findall(r"`(--?[\w-]+)", own + "".join(linked)))
    options = {word for p in COMMANDS[name].params for word in (*p.opts, *p.secondary_opts)}
    assert {option for option in options if option.startswith("-")} - documented == set()
    assert all(parameter.help for parameter in COMMANDS[name].params)


@pytest.fixture
def loading_once(monkeypatch, load):
    monkeypatch.setattr(exploded, "load", lambda name, _="auto": load(getattr(name, "id", name)))


@pytest.mark.real_models
@pytest.mark.usefixtures("loading_once")
@pytest.mark.parametrize(
    "name",
    [
        "../README.md",
        "python.md",
        "causes.md",
        "batches.md",
        "survey.md",
        "gradients.md",
        "paths.md",
        "circuits.md",
        "coming-from.md",
        "fine-tunes.md",
        "learn.md",
    ],
)
def test_the_python_gives_the_results_that_are_quoted(name):
    assert run_page(page(name), {}) > 0


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("```python\n1 / 3  # 0.333\n```", ("0.333", "0.334")),
        ("```python\n[('a', 0.25), ('b', 0.5)]  # \"a\" 25%, ... 50.0%: why\n```", ("25%", "50%")),
        ("```python\n' a'  # \" a\"\n```", ('" a"', '"a"')),
        ("```python\nx = 2\n```\nOf 7, −2 and 2,000<!-- -x, 1000 * x -->.", ("−2", "2")),
    ],
)
def test_a_wrong_quote_is_caught(right, wrong):
    assert run_page(right, {}) == 1
    with pytest.raises(AssertionError, match="the manual says"):
        run_page(right.replace(*wrong), {})


def without_rounding(text):
    """The digits that differ between processors."""
    return re.sub(r"\d\.\de-0[5-9]|0\.0e\+00|(?<=\.\d{3})\d+|(?<=differs in )\S+", "", text)


@pytest.mark.parametrize(
    "name", [pytest.param("command-line.md", marks=pytest.mark.real_models), "packed-block.md"]
)
@pytest.mark.usefixtures("built_page", "loading_once")
def test_the_commands_print_what_the_manual_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, example in examples(name):
        if language == "python":
            run_code(example, names)
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", example, re.M):
            if not line.startswith("exploded "):
                subprocess.run(line, shell=True, check=True)
                continue
            result = command_line.exploded(*shlex.split(line)[1:])
            assert result.status == (3 if "differs" in shown else 0), result.err
            assert not shown or without_rounding(result.out) == without_rounding(shown)


def test_the_manual_has_the_buffers_layout():
    for each in LAYOUT:
        shape = " × ".join(map(str, each.shape))
        row = f"| {each.title} | {shape} | {each.offset:,} | {4 * each.offset:,} |"
        assert row in page("packed-block.md")


@pytest.mark.usefixtures("built_page")
def test_every_call_has_an_example_that_works_with_curl_and_in_python(
    local_hub, tmp_path, monkeypatch
):
    stand_in = ROOT / "tests/engine/fixtures/checkpoints/gpt2-tanh-gelu"
    local_hub.repositories["distilbert/distilgpt2"] = stand_in
    mixture = stand_in.with_name("granitemoe-tied")
    local_hub.repositories["ibm-granite/granite-3.1-1b-a400m-instruct"] = mixture
    exploded.download("granite-moe")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))  # For surveys.
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    catalogue = Catalogue(choose_device("cpu"), "tiny")
    app, calls = create_app(catalogue), []

    async def recorded(scope, receive, send):
        async def sending(message):
            if "status" in message:
                calls.append((scope["route"].name, scope["path"], message["status"]))
            await send(message)

        await app(scope, receive, sending)

    paths = app.openapi()["paths"].values()
    every = {operation["operationId"] for methods in paths for operation in methods.values()}
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"127.0.0.1:{listener.getsockname()[1]}"
    server = uvicorn.Server(uvicorn.Config(recorded, lifespan="off", log_config=None))
    thread = Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        for language in ("python", "sh"):
            script = "".join(text for kind, text in examples("rest.md") if kind == language)
            assert set(re.findall(r"https?://([^/\s]+)", script)) == {"localhost:8765"}
            script = script.replace("localhost:8765", address)
            if language == "sh":
                done = subprocess.run(["sh", "-ec", script], check=True, capture_output=True)
                assert b"event: error" not in done.stdout
            else:
                exec(script, {})
            assert [call for call in calls if call[2] != 200] == []
            assert every - {call[0] for call in calls} == set(), f"No example in {language}."
            calls.clear()
    finally:
        server.should_exit = True
        thread.join()
