"""Requests that are refused before any route sees them."""

import re
import socket
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

EVERY_ADDRESS = ("0.0.0.0", "::")
MOST_REQUEST_BYTES = 2**21


class SmallRequestsOnly:
    """Starlette's limit, with an answer in JSON where the size is known beforehand."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = RequestBodyLimitMiddleware(app, max_body_size=MOST_REQUEST_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = int(Headers(raw=scope.get("headers", [])).get("content-length", 0))
        detail = f"The request has {size:,} bytes, and the limit is {MOST_REQUEST_BYTES:,}."
        answer = JSONResponse({"detail": detail}, 413) if size > MOST_REQUEST_BYTES else self.app
        await answer(scope, receive, send)


class SameSiteOnly:
    """Keeps other web sites from using the server through a visitor's browser.

    A foreign Host is a site that pointed its own name here. A foreign Origin is its script.
    """

    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app = app
        self.any_address = host in EVERY_ADDRESS
        self.names = {"localhost", "127.0.0.1", "::1", host.lower()}
        if self.any_address:
            self.names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        answer = JSONResponse({"detail": refusal}, 403) if refusal else self.app
        await answer(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = re.sub(r":[0-9]+$", "", host).strip("[]")
        if name not in self.names and not (self.any_address and _is_address(name)):
            return f"The Host {host!r} is not this server's. Use the address that it printed."
        origin = headers.get("origin")
        if origin is not None and origin.lower() != f"{scope['scheme']}://{host}":
            return f"The Origin {origin!r} is another site. Use this server's own page."
        # An image or a frame on another site sends no Origin. Only a link to a page may come in.
        is_link = headers.get("sec-fetch-dest") == "document" and "/api/" not in scope["path"]
        if headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link:
            return "This request comes from another site. Use this server's own page."
        return None


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
