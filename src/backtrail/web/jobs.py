"""Runs each request's work on a thread of its own, within its route's limits.

The event loop only waits, so no puzzle holds up another request. While it waits it watches the
clock and the connection: closing the connection is how a client cancels.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import asdict, dataclass

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from backtrail.core.budget import POLL_SECONDS, Budget, Progress
from backtrail.core.errors import InputError, LimitReached
from backtrail.web.fields import Fields

Answer = Mapping[str, object] | Response

MAX_OPEN_REQUESTS = 100
GRACE_SECONDS = 2  # For work that has run out of time to hand in what it has.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Action:
    """One POST route: its work and its limits. Requests past `at_once` wait their turn.

    `advice` says what to try if the time runs out.
    """

    path: str
    work: Callable[[Fields, Budget], Answer]
    seconds: float = 30
    kilobytes: int = 256
    at_once: int = 32
    takes_upload: bool = False
    advice: str = "Try a smaller puzzle, or the command line, which has no time limit."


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

    async def answer(self, action: Action, request: Request) -> Response:
        if len(self._budgets) >= MAX_OPEN_REQUESTS:
            raise HTTPException(429, "The server is busy. Try again in a moment.")
        latest = Progress("Working")

        def hear(progress: Progress) -> None:
            nonlocal latest
            latest = progress

        name = request.query_params.get("job")
        budget = Budget(action.seconds, hear)
        self._budgets.add(budget)
        try:
            result = self._start(action, await _read_fields(action, request), budget)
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
            return _refusal(error, action)
        finally:
            budget.cancel()  # Whatever ended the request also ends its work.
            self._budgets.discard(budget)
            self._progress.pop(name or "", None)

    def _start(self, action: Action, fields: Fields, budget: Budget) -> asyncio.Future[Response]:
        turns = self._turns.setdefault(action.path, threading.Semaphore(action.at_once))
        result: Future[Response] = Future()

        def run() -> None:
            with turns:
                try:
                    budget.check()
                    answer = action.work(fields, budget)
                    response = answer if isinstance(answer, Response) else JSONResponse(answer)
                except Exception as error:
                    response = _refusal(error, action)
            result.set_result(response)

        threading.Thread(target=run, name="backtrail-job", daemon=True).start()
        return asyncio.wrap_future(result)


async def _read_fields(action: Action, request: Request) -> Fields:
    """Read the body into memory, never onto the disk, and stop at the route's limit."""
    body = bytearray()
    try:
        async with asyncio.timeout(action.seconds):
            async for chunk in request.stream():
                body += chunk
                if len(body) > action.kilobytes * 1024:
                    name = request.query_params.get("name", "That")
                    raise HTTPException(413, f"{name} is over the page's limit of {_size(action)}.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive whole. Send it again.") from None
    if not action.takes_upload:
        return Fields.from_json(bytes(body))
    content_type = request.headers.get("content-type", "")
    if content_type.startswith("multipart/form-data"):
        return Fields.from_form(bytes(body), content_type)
    return Fields.from_upload(bytes(body), request.query_params)


def _size(action: Action) -> str:
    megabytes = action.kilobytes // 1024
    return f"{megabytes} MB" if megabytes else f"{action.kilobytes} kB"


def _refusal(error: Exception, action: Action) -> Response:
    if isinstance(error, InputError):
        return JSONResponse({"error": str(error)}, status_code=400)
    if isinstance(error, LimitReached):
        return JSONResponse({"error": f"{error} {action.advice}"}, status_code=422)
    if isinstance(error, MemoryError):
        return JSONResponse({"error": "That needs more memory than there is."}, status_code=422)
    logger.error("A request failed.", exc_info=error)
    sentence = "Backtrail could not work on that. The server's terminal has the details."
    return JSONResponse({"error": sentence}, status_code=422)
