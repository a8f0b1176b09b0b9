"""Starting the server for someone at a terminal."""

import socket
import webbrowser
from ipaddress import ip_address
from threading import Thread

import uvicorn

import exploded
from exploded.devices import choose_device, spare
from exploded.devices.cpu import Cpu
from exploded_app.catalogue import Catalogue
from exploded_app.server import create_app


def serve(models: list[str], host: str, port: int, device_name: str, open_browser: bool) -> None:
    device = choose_device(device_name)
    listener = listen(host, port)
    # A visitor must not fill the owner's disk, or reach private models with the owner's token.
    is_private = ip_address(listener.getsockname()[0]).is_loopback
    catalogue = Catalogue(device, *models, can_add=is_private)
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
    because = f", because {device.reason}" if device.reason else ""
    print(f"Computing with {device.name}{because}.")
    print(f"exploded is at {url} (Ctrl-C stops it)", flush=True)
    catalogue.prepare_default()
    if isinstance(device, Cpu):
        Thread(target=spare.keep_ready, daemon=True).start()
    if open_browser:  # The socket already listens, so the page waits for the server.
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    config = uvicorn.Config(
        create_app(catalogue, host), log_level="warning", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise exploded.Error(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # Without this, the second part of a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
