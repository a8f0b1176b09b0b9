"""The command, in a process of its own, with a hub on loopback."""

import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from mock_hub import MockHub
from waiting import until

CHECKPOINTS = Path(__file__).parents[1] / "engine/fixtures/checkpoints"
COMMAND = [sys.executable, "-m", "exploded_app"]
SHARDED = CHECKPOINTS / "llama-mlp-bias-bfloat16-sharded"


@pytest.fixture
def hub(tmp_path):
    cluttered = shutil.copytree(SHARDED, tmp_path / "cluttered")
    for name in ("pytorch_model.bin", "modeling.py", "consolidated.safetensors"):
        (cluttered / name).write_text("never fetched")
    pickled = shutil.copytree(CHECKPOINTS / "gpt2-tanh-gelu", tmp_path / "pickled")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    repositories = {
        "some/llama": cluttered,
        "some/pickle": pickled,
        "openai-community/gpt2": CHECKPOINTS / "gpt2-tanh-gelu",
    }
    with MockHub(repositories, gated=["some/gated"]) as hub:
        hub.environment = hub.env(tmp_path / "home")
        yield hub


def command(hub, *arguments):
    return subprocess.run(
        [*COMMAND, *arguments], env=hub.environment, capture_output=True, text=True, timeout=60
    )


@contextmanager
def server(hub, *arguments):
    """Gives a function that makes a call."""
    arguments = [*COMMAND, "--no-browser", "--port", "0", "--device", "cpu", *arguments]
    with subprocess.Popen(arguments, env=hub.environment, stdout=subprocess.PIPE, text=True) as p:
        url = next(found[0] for line in p.stdout if (found := re.search(r"http://\S+", line)))
        assert url.startswith("http://127.0.0.1:")

        def call(path, method="GET", **body):
            data = json.dumps(body).encode() if body else None
            headers = {"Content-Type": "application/json"}
            with urlopen(Request(f"{url}api/{path}", data, headers, method=method)) as answer:
                return json.load(answer)

        try:
            yield call
        finally:
            p.terminate()


def test_a_download_takes_only_what_is_needed_and_then_needs_no_network(hub):
    assert command(hub, "download", "some/llama").returncode == 0
    assert hub.downloaded() == {"config.json", *(file.name for file in SHARDED.glob("model*"))}
    hub.requests.clear()
    with server(hub, "--model", "some/llama") as call:
        assert call("models")["default"] == "some/llama"
        assert len(call("runs", "POST", model="some/llama", ids=[1, 2])["tokens"]) == 2
    assert hub.requests == []


def test_a_mirrors_bare_404_for_an_optional_file_is_no_failure(hub):
    hub.is_mirror = True
    assert command(hub, "download", "gpt2").returncode == 0
    assert "model.safetensors" in hub.downloaded()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("some/gated", "Accept its licence"),
        ("some/nothing", "Check the spelling"),
        ("some/pickle", "has no model.safetensors"),
    ],
)
def test_a_download_that_cannot_work_says_why_in_one_line(hub, model, cause):
    result = command(hub, "download", model)
    assert result.returncode == 1
    assert [cause in line for line in result.stderr.splitlines()] == [True]


def test_the_first_start_downloads_while_tiny_is_live_and_can_be_cancelled(hub):
    home = Path(hub.environment["HF_HOME"])
    hub.flowing.clear()
    with server(hub) as call:
        until(lambda: "model.safetensors" in hub.downloaded())
        progress = call("models/gpt2")["progress"]
        assert 0 < progress["done"] < progress["total"]
        assert call("runs", "POST", model="tiny", prompt="abca")["top"][0]["text"] == "b"

        assert call("models/gpt2/download", "DELETE")["state"] == "absent"
        hub.flowing.set()
        until(lambda: not list(home.rglob("*.incomplete")))
        assert call("models/gpt2")["state"] == "absent"

        call("models/gpt2/download", "POST")
        until(lambda: call("models/gpt2")["state"] == "ready")


def test_with_no_network_the_server_says_so_and_tiny_runs(hub):
    hub.__exit__()
    with server(hub) as call:
        assert "no network" in until(lambda: call("models/gpt2")["failure"])
        assert call("runs", "POST", model="tiny", prompt="abca")["top"][0]["text"] == "b"


def test_a_port_in_use_is_explained(hub):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command(hub, "serve", "--port", str(taken.getsockname()[1]), "--no-browser")
    assert result.returncode == 1
    assert "Choose another --port" in result.stderr
