"""Starting the server for someone at a terminal."""

import os
import socket
import sys
import webbrowser
from collections.abc import Mapping, Sequence
from ipaddress import ip_address
from pathlib import Path
from threading import Thread
from typing import cast
from urllib.parse import urlencode

import psutil
import uvicorn
from fastapi import FastAPI

import exploded
from exploded.hosting import choose_device, heap, spare
from exploded_app.models.catalogue import Catalogue
from exploded_app.server import create_app
from exploded_app.sharing.access import Access

LEAST_BUDGET_TO_SPARE = 4 * 10**9


def serve(
    models: Sequence[str | exploded.Model],
    host: str = "127.0.0.1",
    port: int = 8765,
    device: str = "auto",
    open_browser: bool = True,
    token: str | None = None,
    allowed_hosts: Sequence[str] = (),
    memory: int | None = None,
    view: Mapping[str, str] | None = None,
    held: Mapping[str, exploded.Edit] | None = None,
    surveys: Sequence[Path] = (),
) -> None:
    """`view` has the fields of the address to open, and `held` the edits that they name."""
    # A transfer over Xet cannot be cancelled from the page, and a plain one can.
    os.environ["HF_HUB_DISABLE_XET"] = "1"
    heap.share_between_threads()
    chosen = choose_device(device)
    listener = listen(host, port)
    address, port = listener.getsockname()[:2]
    access = Access.of(host, address, token, list(allowed_hosts))
    catalogue = Catalogue(chosen, *models, shared=access.shared, memory=memory)
    catalogue.name_surveys(surveys)
    catalogue.registry.remember()
    url = link({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port, access)
    url += f"#{urlencode(view, safe='*,')}" if view else ""
    because = f", because {chosen.reason}" if chosen.reason else ""
    print(f"Computing with {chosen.name}{because}.")
    print(f"exploded is at {url} (Ctrl-C stops it)")
    for other in network_addresses() if access.any_address else []:
        print(f"From another machine: {link(other, port, access)}")
    for name in allowed_hosts:
        print(f"Through the proxy: http://{name}/?token={access.token}")
    sys.stdout.flush()
    catalogue.prepare_default()
    if chosen.kind == "cpu" and catalogue.budget.total > LEAST_BUDGET_TO_SPARE:
        Thread(target=spare.keep_ready, daemon=True).start()
    if open_browser:  # The socket already listens, so the page waits for the server.
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    running = server(catalogue, access)
    cast(FastAPI, running.config.app).state.store.held.update(held or {})
    running.run([listener])


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Work under way is told so at its next step, rather than waited for."""
        cast(FastAPI, self.config.app).state.turns.stopping = True
        await super().shutdown(sockets)


def server(catalogue: Catalogue, access: Access) -> uvicorn.Server:
    """It logs no requests: an address can hold the token. A notebook keeps its own logging."""
    app = create_app(catalogue, access)
    config = uvicorn.Config(app, log_config=None, log_level="warning", timeout_graceful_shutdown=2)
    return Server(config)


def link(host: str, port: int, access: Access) -> str:
    query = f"?token={access.token}" if access.token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"


def network_addresses() -> list[str]:
    found = [each for interface in psutil.net_if_addrs().values() for each in interface]
    own = [each.address for each in found if each.family == socket.AF_INET]
    return [address for address in own if not ip_address(address).is_loopback]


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
