"""Requests that are refused before any route sees them."""

from base64 import b64encode
from hashlib import sha256

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exploded_app.page_files import TEMPLATES
from exploded_app.sharing.access import Access, token_in

MOST_REQUEST_BYTES = 2**21
CODE = ("/static/", "/plotly.min.js")  # The page's own files, which hold no secret.
INLINE = b64encode(sha256(TEMPLATES.get_template("theme.js").render().encode()).digest()).decode()
POLICY = (
    f"default-src 'self'; script-src 'self' 'sha256-{INLINE}'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'"
)


class SmallRequestsOnly:
    """Starlette's limit, with an answer in JSON where the size is known beforehand."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = RequestBodyLimitMiddleware(app, max_body_size=MOST_REQUEST_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = int(Headers(raw=scope.get("headers", [])).get("content-length", 0))
        detail = f"The request has {size:,} bytes, and the limit is {MOST_REQUEST_BYTES:,}."
        answer = JSONResponse({"detail": detail}, 413) if size > MOST_REQUEST_BYTES else self.app
        await answer(scope, receive, send)


class Guard:
    """Asks for the token, and keeps other web sites from using the server through a browser.

    There is no cookie, so a request that has the token was made by someone who knows it. Such a
    page may be shown in another site's frame, as it is in a notebook.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        pasted = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        given = token_in(pasted)
        has_token = self.access.is_token(given)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = list(message.get("headers", []))
                headers = MutableHeaders(scope=message)
                framing = "" if has_token else "; frame-ancestors 'self'"
                headers["Content-Security-Policy"] = POLICY + framing
                headers["Referrer-Policy"] = "same-origin"  # The address may hold the token.
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        answer: ASGIApp = self.app
        if refusal := self._foreign(request, has_token):
            answer = JSONResponse({"detail": refusal}, 403)
        elif self.access.token and not has_token and not scope["path"].startswith(CODE):
            answer = _ask_for_token(request, bool(given))
        elif has_token and given != pasted and scope["path"] == "/":
            answer = RedirectResponse(f"/?token={given}", 303)  # The page reads it from there.
        await answer(scope, receive, send_with_policy)

    def _foreign(self, request: Request, has_token: bool) -> str | None:
        """A foreign Host is a site that pointed its name here. A foreign Origin is its script."""
        headers = request.headers
        host = headers.get("host", "").lower()
        if not self.access.answers_to(host):
            return (
                f"The Host {host!r} is not this server's. Use the address that it printed, or "
                "start it with --allow-host."
            )
        if has_token:
            return None
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return f"The Origin {origin!r} is another site. Use this server's own page."
        # An image or a frame on another site sends no Origin. Only a link to a page may come in.
        is_link = (
            headers.get("sec-fetch-dest") == "document" and "/api/" not in request.scope["path"]
        )
        if headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link:
            return "This request comes from another site. Use this server's own page."
        return None


def _ask_for_token(request: Request, wrong: bool) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"}
    if "text/html" in request.headers.get("accept", ""):
        return TEMPLATES.TemplateResponse(request, "token.html", {"wrong": wrong}, 401, challenge)
    detail = (
        f"{'That is not the access token' if wrong else 'This server needs its access token'}. "
        "Open the link that the server printed, or send `Authorization: Bearer TOKEN`."
    )
    return JSONResponse({"detail": detail}, 401, challenge)
