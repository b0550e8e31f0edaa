"""The back end of `backtrail serve`: the routes over HTTP, and the page's files.

Each request's work runs on a thread of its own. The event loop only waits, so no puzzle holds up
another. While it waits it watches the clock and the connection, which a client closes to cancel.
"""

import asyncio
import errno
import ipaddress
import json
import mimetypes
import re
import socket
import threading
from collections.abc import AsyncGenerator, Collection, Iterable
from concurrent.futures import Future
from dataclasses import asdict
from functools import partial
from typing import Any

import uvicorn
from starlette import routing
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backtrail.core.budget import POLL_SECONDS, Budget, Progress
from backtrail.core.errors import InputError, LimitReached
from backtrail.tentaizu import load_tuned
from backtrail.web import runtime, site
from backtrail.web.api import PICTURE, Answer, Download, Fields, Route, Upload, refusal
from backtrail.web.routes import cardboard, jigsaw, pictures, queens, tentaizu

MAX_OPEN_REQUESTS = 100
MAX_FILES = 5000
GRACE_SECONDS = 2  # For work that has run out of time to hand in what it has.

# Python's own table heeds the Windows registry, which may be wrong, and browsers are strict.
MEDIA_TYPES = mimetypes.MimeTypes()
MEDIA_TYPES.add_type("text/javascript", ".js")
HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",  # The page itself holds the rest.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # An upgrade must not meet the last version's scripts.
}
ROUTING_ERRORS = {
    404: "There is nothing at this address.",
    405: "This address does not take that method. The API's routes take POST.",
}
HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[0-9a-z._-]+))(?::[0-9]{1,5})?")


def fetch_runtime(fields: Fields, budget: Budget) -> Answer:
    runtime.fetch(budget)
    return {}


ROUTES = (
    *tentaizu.ROUTES,
    *queens.ROUTES,
    *jigsaw.ROUTES,
    *pictures.ROUTES,
    *cardboard.ROUTES,
    Route("/runtime", fetch_runtime, seconds=900, at_once=1, needs_server=True, advice=""),
)


def create_app(routes: Iterable[Route] = ROUTES, public_names: Collection[str] = ()) -> Starlette:
    """`public_names` are the host names, beyond loopback, that the server answers to."""
    jobs = Jobs()
    api = [routing.Route(r.path, partial(jobs.answer, r), methods=["POST"]) for r in routes]
    app = Starlette(
        routes=[
            routing.Mount("/api", routes=[*api, routing.Route("/progress", jobs.progress)]),
            routing.Route("/{name:path}", _page_file),
        ],
        middleware=[Middleware(Guard, public_names=public_names)],
        exception_handlers={HTTPException: _error_as_json},
    )
    app.state.jobs = jobs
    return app


def _page_file(request: Request) -> Response:
    name = request.path_params["name"] or "index.html"
    data = site.served_file(name)
    if data is None:
        raise HTTPException(404)
    return Response(data, media_type=MEDIA_TYPES.guess_type(name)[0])


async def _error_as_json(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    sentence = ROUTING_ERRORS.get(error.status_code, error.detail)
    return JSONResponse({"error": sentence}, error.status_code, error.headers)


class Jobs:
    """The requests that are being worked on."""

    def __init__(self) -> None:
        self._budgets: set[Budget] = set()
        self._progress: dict[str, Progress] = {}
        self._turns: dict[str, threading.Semaphore] = {}

    def cancel_all(self) -> None:
        for budget in list(self._budgets):
            budget.cancel()

    async def progress(self, request: Request) -> Response:
        """How far the request that was sent with this `?job=` name has come, or null."""
        progress = self._progress.get(request.query_params.get("job", ""))
        return JSONResponse(progress and asdict(progress))

    async def answer(self, route: Route, request: Request) -> Response:
        if len(self._budgets) >= MAX_OPEN_REQUESTS:
            raise HTTPException(429, "The server is busy. Try again in a moment.")
        latest = Progress("Working")

        def note_progress(progress: Progress) -> None:
            nonlocal latest
            latest = progress

        name = request.query_params.get("job")
        budget = Budget(route.seconds, note_progress)
        self._budgets.add(budget)
        try:
            result = self._start(route, await _read_fields(route, request), budget)
            while not (await asyncio.wait([result], timeout=POLL_SECONDS))[0]:
                if await request.is_disconnected():
                    budget.cancel()
                try:
                    budget.check()
                except LimitReached:
                    if not (await asyncio.wait([result], timeout=GRACE_SECONDS))[0]:
                        raise
                if name:
                    self._progress[name] = latest
            return result.result()
        except (InputError, LimitReached) as error:
            return _refused(error, route)
        finally:
            budget.cancel()  # Whatever ended the request also ends its work.
            self._budgets.discard(budget)
            self._progress.pop(name or "", None)

    def _start(self, route: Route, fields: Fields, budget: Budget) -> asyncio.Future[Response]:
        turns = self._turns.setdefault(route.path, threading.Semaphore(route.at_once))
        result: Future[Response] = Future()

        def run() -> None:
            with turns:
                try:
                    budget.check()
                    response = _response(route.work(fields, budget))
                except Exception as error:
                    response = _refused(error, route)
            result.set_result(response)

        threading.Thread(target=run, name="backtrail-job", daemon=True).start()
        return asyncio.wrap_future(result)


def _response(answer: Answer) -> Response:
    if isinstance(answer, Download):
        return Response(answer.data, media_type=answer.media_type)
    return JSONResponse(answer)


def _refused(error: Exception, route: Route) -> Response:
    status, sentence = refusal(error, route.advice, log="The server's terminal")
    return JSONResponse({"error": sentence}, status)


async def _read_fields(route: Route, request: Request) -> Fields:
    query = request.query_params
    try:
        async with asyncio.timeout(route.seconds):
            chunks = _within_limit(request, route.kilobytes)
            is_form = request.headers.get("content-type", "").startswith("multipart/form-data")
            if route.takes_upload and is_form:
                return await _read_form(request.headers, chunks)
            body = b"".join([chunk async for chunk in chunks])
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive whole. Send it again.") from None
    if not route.takes_upload:
        return Fields.from_json(body)
    # The body is a file, so the values come from the address: `?tile=28&rotated=true`.
    values = {name: _json_or_text(text) for name, text in query.items()}
    return Fields(values, {PICTURE: [Upload(query.get("name") or "The file", body)]})


async def _within_limit(request: Request, kilobytes: int) -> AsyncGenerator[bytes, None]:
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > kilobytes * 1024:
            name = request.query_params.get("name", "That")
            limit = f"{kilobytes // 1024} MB" if kilobytes >= 1024 else f"{kilobytes} kB"
            raise HTTPException(413, f"{name} is over the page's limit of {limit}.")
        yield chunk


class FormParser(MultiPartParser):
    spool_max_size = 0  # No limit: a user's picture is never written to the disk.
    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True


async def _read_form(headers: Headers, chunks: AsyncGenerator[bytes, None]) -> Fields:
    """Several files, and the values as JSON in a part called `fields`."""
    parser = FormParser(headers, chunks, max_files=MAX_FILES, max_part_size=2**24)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise InputError(f"The form is not valid. {error.message}") from None
    uploads: dict[str, list[Upload]] = {}
    for part, item in form.multi_items():
        name, data = (
            ("", item.encode()) if isinstance(item, str) else (item.filename, item.file.read())
        )
        uploads.setdefault(part, []).append(Upload(name or "The file", data))
    await form.close()
    if not parser.is_whole:
        raise InputError("The form is not valid. It is cut short.")
    values = uploads.pop("fields", None)
    return Fields(Fields.from_json(values[0].data if values else b"").values, uploads)


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


class Guard:
    """Refuses a request with a foreign Host or Origin, and adds protective headers to the rest.

    A hostile site can point its own *name* at this machine, so only known names are served. It
    cannot do that with a numeric address, so a server that is open to a network takes any.
    """

    def __init__(self, app: ASGIApp, public_names: Collection[str] = ()) -> None:
        self.app = app
        self.public_names = {name.lower() for name in public_names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        if scope["type"] == "http" and (reason := self._objection(Headers(scope=scope))):
            app = JSONResponse({"error": reason}, status_code=403)
        await app(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return "This server does not go by that host name. Open the address that it printed."
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return "Requests from other web sites are refused."
        return None

    def _is_ours(self, host: str) -> bool:
        match = HOST.fullmatch(host)
        if match is None:
            return False
        name = match["v6"] or match["name"]
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.public_names)
        except ValueError:
            return name == "localhost" or name in self.public_names


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # A name that cannot be encoded is a TypeError.
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Backtrail. "
                "Choose another with --port, or any free one with --port 0."
            ) from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}.") from None
    # Connections inherit this. Without it, an answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def warm_up() -> None:
    """Load the compiled engines while the player is still looking at the first board."""
    threading.Thread(
        target=load_tuned, args=[Budget()], name="backtrail-warm-up", daemon=True
    ).start()


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the page."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server(uvicorn.Server):
    """Uvicorn, which on Ctrl-C cancels the work in hand rather than wait for it."""

    def __init__(self, app: Starlette) -> None:
        config = uvicorn.Config(
            app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=1
        )
        super().__init__(config)
        self.jobs = app.state.jobs

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.jobs.cancel_all()
        await super().shutdown(sockets)
