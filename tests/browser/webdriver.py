"""The system's Firefox and WebKit, by WebDriver: Playwright drives only its own builds of those."""

import json
import os
import shutil
import socket
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager, suppress

import httpx2
import psutil
import pytest

from browser.servers import PATIENCE, announced, free_port, running

# Each command's name in Firefox's Marionette, and its route in the standard.
ROUTES = {
    "Navigate": ("POST", "url"),
    "ExecuteScript": ("POST", "execute/sync"),
    "PerformActions": ("POST", "actions"),
    "SetWindowRect": ("POST", "window/rect"),
    "TakeScreenshot": ("GET", "screenshot"),
}


def eventually(attempt, what):
    """Its first result that is true."""
    deadline = time.monotonic() + PATIENCE / 2
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError):
            if result := attempt():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"Waited in vain for {what}")


class Window:
    def __init__(self, send):
        self.send = send
        self.resize(1440, 980)

    def resize(self, width, height):
        self.send("SetWindowRect", width=width, height=height)

    def goto(self, url):
        self.send("Navigate", url="about:blank")  # Or a new fragment would load nothing.
        self.send("Navigate", url=url)

    def evaluate(self, expression, *args):
        return self.send("ExecuteScript", script=f"return {expression}", args=args)

    def find(self, selector):
        query = "document.querySelector(arguments[0])"
        return eventually(lambda: self.evaluate(query, selector), selector)

    def texts(self, selector):
        every = "[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.evaluate(every, selector)

    def click(self, selector):
        move = {"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "parameters": {"pointerType": "mouse"}}
        self.send("PerformActions", actions=[{**mouse, "actions": [move, *press]}])

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def screenshot(self):
        return b64decode(self.send("TakeScreenshot", full=False))


def program(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    give_up = pytest.fail if os.environ.get("REQUIRE_BROWSERS") else pytest.skip
    give_up(f"{names[0]} is not on PATH: see docs/development.md.")


@contextmanager
def on_a_screen(command, home):
    """Neither has WebGL without a screen. What they would keep for their user goes in `home`."""
    screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1100x24"]
    with running(screen, stdout=subprocess.PIPE) as xvfb:
        display = ":" + announced(xvfb, r"\d+")[0]
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "DISPLAY": display}
        with running(command, env=environment) as browser:
            try:
                yield
            finally:
                for child in psutil.Process(browser.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()


def connect(port):
    address = ("127.0.0.1", port)
    return eventually(lambda: socket.create_connection(address, PATIENCE), "the browser's driver")


@contextmanager
def firefox(home):
    port = free_port()
    # With no names to look up, it cannot call its maker for updates and experiments.
    settings = f'user_pref("marionette.port", {port}); user_pref("network.dns.disabled", true);'
    (home / "user.js").write_text(settings)
    command = [program("firefox-esr", "firefox"), "--marionette", "--no-remote", "--profile", home]
    with on_a_screen(command, home), connect(port) as line, line.makefile("rb") as incoming:

        def receive():
            """A message is its length, a colon and JSON."""
            length = b""
            while (digit := incoming.read(1)).isdigit():
                length += digit
            return json.loads(incoming.read(int(length)))

        def send(name, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{name}", parameters])
            line.sendall(f"{len(message)}:{message}".encode())
            _, _, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # Its greeting.
        send("NewSession")
        yield Window(send)


@contextmanager
def webkit(home):
    port = free_port()
    with (
        on_a_screen([program("WebKitWebDriver"), f"--port={port}"], home),
        httpx2.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False
        ) as client,
    ):

        def ask(method, path, body):
            answer = client.request(method, path, json=body if method == "POST" else None)
            assert answer.is_success, answer.text
            return answer.json()["value"]

        def send(name, **parameters):
            method, route = ROUTES[name]
            return ask(method, f"/session/{session}/{route}", parameters)

        connect(port).close()
        session = ask("POST", "/session", {"capabilities": {}})["sessionId"]
        yield Window(send)
