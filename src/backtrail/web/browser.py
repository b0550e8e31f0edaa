"""The back end that runs in a Web Worker, under Pyodide. static/js/python.js is its other half.

Each message is a JSON object with the `id` of the request that it belongs to.

from the page   `route` with `fields`;  `cancel`;  the guest's `reply`, or why it was `lost`
to the page     `answer`, `error` or `progress`;  a `request` for the guest;  `close` the guest

A student's code never runs here. It goes to the guest, in a worker that the page keeps apart.
"""

import asyncio
import base64
import json
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

from page import post
from pyodide.ffi import can_run_sync, run_sync

from backtrail import course
from backtrail.core.budget import POLL_SECONDS, Budget, Progress
from backtrail.core.words import plural
from backtrail.web.api import Answer, Fields, refusal
from backtrail.web.routes import jigsaw, queens, tentaizu

MAX_TEXT = 2**26  # A file in base64. The reviewer has its own, lower limits.
MAX_STEPS = 20_000
# The editor shows a notebook as one text, with these lines between its cells.
CELL_MARK = re.compile(r"# %% cell \d+")

ROUTES = {
    route.path: route
    for route in (*tentaizu.ROUTES, *queens.ROUTES, *jigsaw.ROUTES)
    if not route.needs_server
}

_requests: dict[int, "Request"] = {}


def handle(text: str) -> None:
    """Take one message from the page."""
    message = json.loads(text)
    if "route" in message:
        _requests[message["id"]] = Request(message["id"], message["route"], message["fields"])
    elif request := _requests.get(message["id"]):
        if "cancel" in message:
            request.cancel()
        else:
            request.from_guest.put_nowait(message)


class Request:
    """One request at work. To a review or a trace it is also the connection to the guest."""

    def __init__(self, number: int, path: str, fields: str) -> None:
        self.number, self.route = number, ROUTES.get(path)
        self.from_guest: asyncio.Queue[dict[str, str]] = asyncio.Queue()
        self.budget = YieldingBudget(self.route.seconds if self.route else None, self.send)
        self.task = asyncio.ensure_future(self._answer(path, fields))
        self.task.add_done_callback(lambda _: _requests.pop(number))

    def send(self, **message: object) -> None:
        post(json.dumps({"id": self.number, **message}))

    def cancel(self) -> None:
        self.budget.cancel()
        if not self.route:  # It may be waiting for the guest, and checks no budget meanwhile.
            self.task.cancel()

    async def _answer(self, path: str, text: str) -> None:
        try:
            self.budget.check()
            fields = Fields.from_json(text)
            if self.route:
                self.send(answer=self.route.work(fields, self.budget))
            else:
                self.send(answer=await COURSE_ROUTES[path](fields, self))
        except Exception as error:
            advice = self.route.advice if self.route else ""
            self.send(error=refusal(error, advice, log="The browser's console").sentence)

    async def connect(self) -> "Request":
        return self  # The page starts a fresh guest for the first request after a `close`.

    async def exchange(self, request: str, seconds: float) -> str:
        self.send(request=request, seconds=seconds)
        message = await self.from_guest.get()
        if "lost" in message:
            raise course.GuestLost(message["lost"])
        return message["reply"]

    def close(self) -> None:
        self.send(close=True)


class YieldingBudget(Budget):
    """A worker has one thread, so work that checks this budget pauses now and then.

    That lets a Cancel be heard, and other requests be answered. In a browser that cannot suspend
    WebAssembly, requests wait their turn.
    """

    def __init__(self, seconds: float | None, send: Callable[..., None]) -> None:
        super().__init__(seconds, self._note)
        self._send = send
        self._latest: Progress | None = None
        self._next_pause = time.monotonic() + POLL_SECONDS

    def _note(self, progress: Progress) -> None:
        self._latest = progress

    def check(self) -> None:
        if time.monotonic() >= self._next_pause:
            if self._latest:
                self._send(progress=asdict(self._latest))
            if can_run_sync():
                run_sync(asyncio.sleep(0))
            self._next_pause = time.monotonic() + POLL_SECONDS
        super().check()


class EditorText:
    """What is in the editor, as a submission. If it has marks of cells, it is a notebook again."""

    def __init__(self, fields: Fields) -> None:
        text = fields.text("code", MAX_TEXT)
        lines = text.split("\n")
        self.marks = [number for number, line in enumerate(lines, 1) if CELL_MARK.fullmatch(line)]
        name = "solution.ipynb" if self.marks else "solution.py"
        if self.marks:
            if "".join(lines[: self.marks[0] - 1]).strip():
                self.marks.insert(0, 0)  # She has written above the first mark.
            spans = pairwise([*self.marks, len(lines) + 1])
            cells = ["\n".join(lines[start : end - 1]) for start, end in spans]
            text = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
        self.submission = course.Submission({name: text.encode()}, name)
        exercise = fields.choice("exercise", course.EXERCISES)
        self.assignment = replace(_assignment(fields), exercise=exercise)

    def line(self, line: int, cell: int | None) -> int:
        """The editor's number for a line of the file, or of one of its cells."""
        return line + self.marks[cell - 1] if cell else line


async def open_file(fields: Fields, request: Request) -> Answer:
    """A dropped file or notebook as the editor's text, with the exercises that it answers."""
    name, data = fields.text("name", 1000), base64.b64decode(fields.text("data", MAX_TEXT))
    code = course.code_of(name, data)
    lines = code.text.split("\n")
    for number, start in enumerate(code.cell_starts, 1):
        lines[start - 1] = f"# %% cell {number}\n{lines[start - 1]}"
    answers = course.find_answers({name: data}, _assignment(fields))
    return {"code": "\n".join(lines), "exercises": [answer.exercise for answer in answers]}


async def check(fields: Fields, request: Request) -> Answer:
    code = EditorText(fields)
    total, done = len(code.assignment.points_for(fields.values["exercise"])), []

    def note(finding: course.Finding) -> None:
        done.append(finding)
        progress = Progress(f"Made {plural(len(done), 'check')}", len(done), total)
        request.send(progress={**asdict(progress), "finding": _finding_json(finding, code)})

    review = await course.review_on(
        request.connect, code.submission, code.assignment, on_finding=note
    )
    return {
        "score": review.score,
        "max_score": review.max_score,
        "notes": review.notes,
        "checks": [_finding_json(finding, code) for finding in review.checks],
    }


async def trace(fields: Fields, request: Request) -> Answer:
    """`case` is that of a finding, and may be left out."""
    code = EditorText(fields)
    case = fields.values.get("case") or {}
    inputs: dict[str, Any] = {key: case[key] for key in ("board", "call", "typed") if key in case}
    result = await course.trace_on(
        request.connect, code.submission, code.assignment, seed=0, steps=MAX_STEPS, **inputs
    )
    is_cut_short = len(result.steps) == MAX_STEPS
    cut_short = [f"Only the first {MAX_STEPS:,} steps are shown."] * is_cut_short
    steps = [
        {"call": s.call, "line": code.line(s.line, s.cell), "board": s.board} for s in result.steps
    ]
    return result.to_json() | {"steps": steps, "notes": [*result.notes, *cut_short]}


def _assignment(fields: Fields) -> course.Assignment:
    return course.Assignment(**fields.inner("assignment").values)


def _finding_json(finding: course.Finding, code: EditorText) -> dict[str, object]:
    case = finding.case
    return {
        "name": finding.name,
        "status": finding.status,
        "slow": finding.slow,
        "text": finding.explanation or finding.message,
        "line": finding.place and code.line(finding.place.line, finding.place.cell),
        "case": case and {**asdict(case), "can_trace": case.can_trace},
    }


COURSE_ROUTES: dict[str, Callable[[Fields, Request], Awaitable[Answer]]] = {
    "/course/open": open_file,
    "/course/check": check,
    "/course/trace": trace,
}
