"""Real servers on free loopback ports, and their REST API as the tests read it."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.error import URLError
from urllib.request import Request, urlopen

EXPLODED = [sys.executable, "-m", "exploded_app"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def api(server: str, path: str, body: dict[str, Any] | None = None) -> Any:
    """GET /api/PATH, or POST when there is a body."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"{server}/api/{path}", data, {"Content-Type": "application/json"})
    with urlopen(request) as response:
        return json.load(response)


@contextmanager
def serving(
    *options: str,
    port: int | None = None,
    inherit: Mapping[str, str] = os.environ,
    **environment: str,
) -> Iterator[str]:
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*EXPLODED, "serve", "--no-browser", "--device=cpu", f"--port={port}", *options]
    with subprocess.Popen(command, env={**inherit, **environment}) as process:
        try:
            while True:
                assert process.poll() is None, "The server stopped before it answered."
                try:
                    api(url, "health")
                    break
                except (URLError, ConnectionError):
                    time.sleep(0.05)
            yield url
        finally:
            process.kill()
