"""Lets API requests in while there is room, and works only while someone waits for it."""

import asyncio
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import exploded
from exploded.hosting import AROUND_STEP
from exploded_app.sharing.budget import REQUEST, Budget, Busy, Claim, claim_for_request
from exploded_app.sharing.turns import Ticket, Turns

MOST_REQUESTS = 128
DELAY_SECONDS = 0.03  # For each request that the same address has under way already.
PIECE_BYTES = 2**18
SMALL_BYTES = 2**18  # A request, once parsed, or an answer of up to this size is not counted.
PARSED = 32  # Bytes for each of a request's. `0,` becomes a float, in a list and in its copy.
STALLED_SECONDS = 30  # A connection that reads nothing for this long is dropped.
# Their answers follow from the request alone. Writing draws lots, and the catalogue changes.
SHARED = ("/api/runs", "/api/sweeps", "/api/surveys", "/api/trainings")


def busy(detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, 503, {"Retry-After": "2"})


class NoRoom(Exception):
    """Holds the refusal. The application has no handler for it, so it passes through."""


class Work:
    """One call of the application, whose answer any number of connections can follow.

    It does not wait for them to read, so a slow one holds nothing up.
    """

    def __init__(self, queue: "Queue", scope: Scope, body: bytes, ticket: Ticket) -> None:
        self.ticket, self.followers, self._ended = ticket, 0, False
        self.budget, self.claims = queue.budget, list[Claim]()
        self.budget.requests += 1
        self._unread: list[Message] = [{"type": "http.request", "body": body}]
        self._messages: list[Message] = []
        self._more, self._left = asyncio.Event(), asyncio.Event()
        self.task = asyncio.create_task(self._run(queue, scope, len(body)))

    async def follow(self, receive: Receive, send: Send) -> None:
        self.followers += 1
        tasks = asyncio.create_task(self._deliver(send)), asyncio.ensure_future(receive())
        try:
            for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for task in tasks:
                task.cancel()
            self.followers -= 1
            if not self.followers:
                self.ticket.abandoned = True
                self._left.set()
                self._let_go()

    async def _run(self, queue: "Queue", scope: Scope, size: int) -> None:
        AROUND_STEP.set(partial(queue.turns.take, self.ticket))
        REQUEST.set((queue.budget, self.claims))
        try:
            await self._claim(PARSED * size, "This request")
            await queue.app(scope, self._receive, self._send)
        except NoRoom as refusal:
            await refusal.args[0](scope, self._receive, self._send)
        except Exception:
            if not self.ticket.abandoned:
                raise
        finally:
            self._more.set()
            self._ended = True
            self._let_go()

    async def _claim(self, size: int, what: str) -> None:
        try:
            if size > SMALL_BYTES:
                await to_thread.run_sync(claim_for_request, size, what)
        except Busy as error:
            raise NoRoom(busy(str(error))) from None
        except exploded.Error as error:
            raise NoRoom(JSONResponse({"detail": str(error)}, 400)) from None

    def _let_go(self) -> None:
        """Once both the application and the last follower have finished."""
        if self._ended and self.ticket.abandoned:
            self.budget.requests -= 1
            self.claims.clear()
            self._messages.clear()

    async def _receive(self) -> Message:
        if self._unread:
            return self._unread.pop()
        await self._left.wait()
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        """In pieces, so that an answer that nobody reads stays here, where it is counted."""
        size = int(Headers(raw=message.get("headers", [])).get("content-length", 0))
        await self._claim(size - sum(map(self.budget.size_of, self.claims)), "This answer")
        body = memoryview(message.get("body", b""))
        while len(body) > PIECE_BYTES:
            self._messages.append({**message, "body": body[:PIECE_BYTES], "more_body": True})
            message = {**message, "body": (body := body[PIECE_BYTES:])}
        self._messages.append(message)
        self._more.set()

    async def _deliver(self, send: Send) -> None:
        sent = 0
        while sent < len(self._messages) or not self.task.done():
            if sent < len(self._messages):
                message = dict(self._messages[sent])
                if "body" in message:
                    message["body"] = bytes(message["body"])
                try:
                    await asyncio.wait_for(send(message), STALLED_SECONDS)
                except TimeoutError:
                    return
                sent += 1
            else:
                self._more.clear()
                await self._more.wait()
        self.task.result()


class Queue:
    def __init__(self, app: ASGIApp, budget: Budget, turns: Turns) -> None:
        self.app, self.budget, self.turns = app, budget, turns
        self.running: dict[Hashable, Work] = {}
        self.by_address: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if not path.startswith("/api/") or path == "/api/health":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        with suppress(ClientDisconnect):
            body = await request.body()
            asked = [request.headers.get(name) for name in ("accept", "content-type")]
            same = (request.method, path, scope["query_string"], body, *asked)
            key = same if path.startswith(SHARED) else object()
            work = self.running.get(key)
            if work is None or work.ticket.abandoned:
                work = self._start(key, request, body)
            if work is None:
                refusal = busy("The server is busy with other requests. Try again in a moment.")
                return await refusal(scope, receive, send)
            await work.follow(receive, send)

    def _start(self, key: Hashable, request: Request, body: bytes) -> Work | None:
        """An address gets no more places than are still free, so it always leaves some."""
        address = request.client.host if request.client else ""
        if self.by_address[address] >= MOST_REQUESTS - self.by_address.total():
            return None
        # A request waits for its turn on a thread, and the page's files need threads too.
        to_thread.current_default_thread_limiter().total_tokens = 2 * MOST_REQUESTS
        ticket = Ticket(DELAY_SECONDS * self.by_address[address])
        work = self.running[key] = Work(self, request.scope, body, ticket)
        self.by_address[address] += 1

        def end(_: object) -> None:
            self.by_address -= Counter([address])
            if self.running.get(key) is work:
                del self.running[key]

        work.task.add_done_callback(end)
        return work
