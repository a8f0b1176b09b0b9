"""A built wheel, installed by itself outside the checkout, serves the whole page."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import httpx2
import pytest

from browser import servers

ROOT = Path(__file__).resolve().parents[1]
BIN = "Scripts" if os.name == "nt" else "bin"


def uv(*args):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *args], cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def wheel_venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--build-constraints", "constraints.txt", "--out-dir", folder)
    uv("venv", "--python", sys.executable, folder / "venv")
    [wheel] = folder.glob("*.whl")
    uv("pip", "install", "--python", folder / "venv", "--constraints", "constraints.txt", wheel)
    return folder / "venv"


@pytest.fixture(scope="module")
def installed(wheel_venv):
    with (
        patch.object(servers, "EXPLODED", [wheel_venv / BIN / "exploded"]),
        chdir(wheel_venv.parent),
        servers.serving("--model=tiny", HF_HUB_OFFLINE="1", PYTHONPATH="") as url,
        httpx2.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):
        yield client


def fetch(client, path):
    return client.get(path).raise_for_status()


def test_the_wheel_serves_the_page_and_the_bundle_that_it_links(installed):
    index = fetch(installed, "/").text
    for name, kind in (("main.js", "javascript"), ("main.css", "text/css")):
        assert f"static/{name}" in index
        response = fetch(installed, f"/static/{name}")
        assert kind in response.headers["content-type"]
        assert response.content


def test_the_wheel_serves_every_font_that_the_stylesheet_names(installed):
    fonts = re.findall(r"files/[\w-]+\.woff2", fetch(installed, "/static/main.css").text)
    assert fonts
    for font in fonts:
        assert fetch(installed, f"/static/{font}").content.startswith(b"wOF2")


def test_the_wheel_keeps_the_licences_of_what_it_bundles(installed):
    notices = fetch(installed, "/static/licenses.txt").text
    packages = set(re.findall(r"^===== (\S+)", notices, re.MULTILINE))
    assert packages >= {"three", "preact", "@preact/signals-core", "@fontsource/inter"}
    assert "Permission is hereby granted" in notices
    assert "SIL OPEN FONT LICENSE" in notices


def test_the_wheel_runs_the_built_in_model(installed):
    run = installed.post("/api/runs", json={"model": "tiny", "prompt": "abcdabc"})
    assert run.raise_for_status().json()["top"][0]["text"] == "d"


def test_the_wheel_resolves_a_tokenizer_with_no_torch(wheel_venv, tmp_path):
    folder = shutil.copytree(
        ROOT / "tests/engine/fixtures/checkpoints/gpt2-tanh-gelu", tmp_path / "m"
    )
    (folder / "vocab.json").write_text('{"a": 0, "b": 1, "ab": 2}')
    (folder / "merges.txt").write_text("a b")
    command = [wheel_venv / BIN / "exploded", "run", "-m", folder, "aba", "--json"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""})
    assert json.loads(printed)["ids"] == [2, 0]
    assert not list(wheel_venv.rglob("torch-*.dist-info"))
