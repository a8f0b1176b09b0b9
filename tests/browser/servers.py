"""Real servers on free loopback ports, and their REST API as the tests read it."""

import json
import os
import re
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Timer
from typing import Any
from urllib.request import Request, urlopen

EXPLODED = [sys.executable, "-m", "exploded_app"]
PATIENCE = 120  # Seconds, for a server to start or to answer.
PRINTED = re.compile(r"exploded is at (http://[^/]+)/(\S*)")


def free_port() -> int:
    """It is left in TIME_WAIT, so the system gives it only to one who asks for it by number."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()):
            listener.accept()[0].close()
        return listener.getsockname()[1]


def api(server: str, path: str, body: dict[str, Any] | None = None) -> Any:
    """GET /api/PATH, or POST when there is a body."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"{server}/api/{path}", data, {"Content-Type": "application/json"})
    with urlopen(request, timeout=PATIENCE) as response:
        return json.load(response)


@contextmanager
def running(command: list[Any], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def announced(process: subprocess.Popen[str], pattern: str | re.Pattern[str]) -> re.Match[str]:
    """The first line of its output that matches. It is killed if it takes too long over that."""
    deadline = Timer(PATIENCE, process.kill)
    deadline.start()
    try:
        for line in process.stdout or []:
            if found := re.search(pattern, line):
                return found
    finally:
        deadline.cancel()
    raise RuntimeError(f"{process.args!r} stopped, or had not started after {PATIENCE} seconds.")


@contextmanager
def serving(
    *options: str,
    port: int | None = None,
    inherit: Mapping[str, str] = os.environ,
    **environment: str,
) -> Iterator[str]:
    command = [*EXPLODED, "serve", "--no-browser", "--device=cpu", f"--port={port or 0}", *options]
    with running(command, env={**inherit, **environment}, stdout=subprocess.PIPE) as process:
        url, token = announced(process, PRINTED).groups()
        api(url, f"health{token}")  # It listens before it prints, so this waits.
        yield url
