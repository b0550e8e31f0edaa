"""The Course tab, in a real browser. Python is slow to start there, so each test does much."""

import base64
import json
import re

import pytest
from playwright.sync_api import expect

from backtrail import course
from backtrail.web import runtime
from tests.support import ROOT
from tests.web.driving import assert_accessible, drop, on_both, on_site, press
from tests.web.serving import serving_folder

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fetched_runtime")]

SUBMISSIONS = sorted((ROOT / "benchmarks" / "submissions").iterdir())

# It is right, but for a star that it never takes back.
WRONG = """\
def around(puzzle, row, column):
    rows, columns = range(len(puzzle)), range(len(puzzle[0]))
    near = [(r, c) for r in (row - 1, row, row + 1) for c in (column - 1, column, column + 1)]
    return [puzzle[r][c] for r, c in near if r in rows and c in columns]

def fits(board):
    for r, row in enumerate(board):
        for c, cell in enumerate(row):
            near = around(board, r, c) if cell.isdigit() else None
            if near and not 0 <= int(cell) - near.count("*") <= near.count("."):
                return False
    return True

def place(board, cells, left):
    if not fits(board) or not 0 <= left <= len(cells):
        return False
    if not cells:
        return True
    r, c = cells[0]
    for mark in "*x":
        board[r][c] = mark
        if place(board, cells[1:], left - (mark == "*")):
            return True
    return False

def solve(puzzle):
    board = [list(row) for row in puzzle]
    cells = [(r, c) for r in range(7) for c in range(7) if board[r][c] == "."]
    place(board, cells, 10)
    return [(r, c) for r, c in cells if board[r][c] == "*"]
"""


def write(page, code):
    page.locator("#course-code .CodeMirror").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def code_on_show(page):
    return page.locator("#course-code .CodeMirror").evaluate("node => node.CodeMirror.getValue()")


def message(page):
    return expect(page.locator("#course-status").get_by_role("status"))


def ask(page, route, **fields):
    """Ask the browser's Python as the tab does."""
    return page.evaluate(
        """async ([route, fields]) => (await import("./js/backend.js")).request(route, fields)""",
        [route, {"assignment": {}, **fields}],
    )


@on_both
def test_a_wrong_solver_is_checked_watched_and_mended_and_its_code_stays_in_the_browser(page):
    sent = []

    def note(request):
        sent.append(request.method)

    page.on("request", note)
    page.goto("./")
    expect(page.locator("#course-task")).to_contain_text("7 × 7 cells hides 10 stars")
    write(page, WRONG)
    press(page, "Check")
    message(page).to_contain_text("checks passed")
    message(page).to_have_attribute("data-tone", "bad")
    failure = page.locator("#course-checks [data-status=fail]").first
    expect(failure.get_by_role("table").first.locator("td")).to_have_count(49)
    expect(page.locator("#course-code .failing-line").first).to_be_attached()
    assert_accessible(page)

    hints = failure.get_by_role("table").first.locator("td").all_inner_texts()
    failure.get_by_role("button", name="Watch it run").click()
    dialog = page.get_by_role("dialog")
    calls = dialog.get_by_role("treeitem")
    calls.nth(1).click()
    line, cells = dialog.locator(".current-line"), dialog.get_by_role("gridcell")
    expect(line).to_contain_text("if not fits(board)")
    assert cells.all_inner_texts() == hints
    calls.nth(1).locator(".handle").click()
    expect(calls).to_have_count(2)
    calls.nth(1).locator(".handle").click()
    calls.nth(2).click()
    expect(dialog.locator(".cell.star")).to_have_count(1)
    press(page, "Back")
    expect(line).to_contain_text("if place(board, cells[1:]")
    press(page, "Back")
    expect(line).to_contain_text("board[r][c] = mark")
    expect(dialog.locator(".cell.star")).to_have_count(0)
    assert_accessible(page)
    press(page, "Close")

    answer = (ROOT / "src" / "backtrail" / "answers" / "tentaizu.py").read_text("utf-8")
    write(page, answer)
    expect(page.get_by_text("Your code has changed")).to_be_visible()
    press(page, "Check")
    message(page).to_have_attribute("data-tone", "good")
    page.remove_listener("request", note)
    assert set(sent) == {"GET"}


@on_site
def test_an_endless_loop_ends_and_no_code_is_lost(page):
    page.goto("#course/print(1)")  # A link carries no code.
    write(page, endless := "def solve(puzzle):\n    sum(iter(int, 1))\n")
    press(page, "Check")
    expect(page.locator("#course-status .busy")).to_contain_text("Made")
    press(page, "Stop")
    message(page).to_have_text("Stopped.")
    page.get_by_text("N-Queens", exact=True).click()
    assert "class NQueens" in code_on_show(page)

    cells = ["%matplotlib inline", "%%time\ndef solve(puzzle):\n    return 1 / 0"]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    drop(page, {"week 3.ipynb": json.dumps(notebook).encode()})
    message(page).to_contain_text("Opened week 3.ipynb")
    expect(page.get_by_role("radio", name="Tentaizu")).to_be_checked()
    drop(page, {"photo.py": b"\x89PNG\r\n\x1a\n\0\0"})
    message(page).to_contain_text("photo.py is not text")
    page.reload()
    assert code_on_show(page) == f"# %% cell 1\n{cells[0]}\n# %% cell 2\n{cells[1]}"
    press(page, "Check")
    expect(page.locator("#course-code .failing-line")).to_contain_text("return 1 / 0")
    press(page, "Earlier code")
    assert code_on_show(page) == endless

    review = ask(
        page, "course/check", exercise="queens", code="sum(iter(int, 1))\nclass NQueens: pass"
    )
    assert review["score"] < review["max_score"]


DENIALS = """
import js

def request(address):
    sender = js.XMLHttpRequest.new()
    sender.open("GET", address, False)
    sender.send()

def solve(puzzle):
    attempts = {
        "page": lambda: js.parent.document,
        "local storage": lambda: js.localStorage,
        "database": lambda: js.indexedDB.open("test"),
        "caches": lambda: js.caches.keys(),
        "request": lambda: request(ADDRESS),
        "script": lambda: js.importScripts(ADDRESS),
        "worker": lambda: js.Worker.new(ADDRESS),
        "harmless": lambda: js.Math.random(),
    }
    allowed = [js.origin]
    for name, attempt in attempts.items():
        try:
            attempt()
            allowed.append(name)
        except Exception:
            pass
    js.fetch(ADDRESS).catch(lambda error: None)
    js.WebSocket.new(ADDRESS.replace("http", "ws"))
    js.EventSource.new(ADDRESS)
    raise ValueError(" ".join(allowed))
"""


def test_her_code_reaches_no_page_storage_or_server(browser, tmp_path, cli):
    """The page's own policy lets it reach its own server, so that is the strictest case."""
    cli("site", "-o", tmp_path)
    with (
        serving_folder(tmp_path) as server,
        browser.new_context(service_workers="block") as context,
    ):
        page = context.new_page()
        page.goto(f"{server.address}#course")
        code = f"ADDRESS = '{server.address}from-her-code'\n{DENIALS}"
        trace = ask(page, "course/trace", exercise="tentaizu", code=code)
        assert re.search(r"ValueError: null harmless\b", trace["ending"]), trace["ending"]
        page.evaluate("fetch('from-the-page')")
        assert "/from-the-page" in server.asked
        assert "/from-her-code" not in server.asked


@on_site
def test_every_benchmark_submission_gets_the_command_lines_verdicts(page):
    page.goto("#tentaizu")
    differing = []
    for path in SUBMISSIONS:
        name, data = path.stem, path.read_bytes()
        review = course.review_submission(course.Submission({name: data}, name))
        opened = ask(page, "course/open", name=name, data=base64.b64encode(data).decode())
        in_browser = ask(page, "course/check", exercise=review.exercise, code=opened["code"])
        # A check that the clock cut short has no verdict, and the clock depends on the machine.
        for theirs, ours in zip(review.checks, in_browser["checks"], strict=True):
            is_cut_short = any(
                status == "skip" and slow
                for status, slow in [(theirs.status, theirs.slow), (ours["status"], ours["slow"])]
            )
            if (theirs.name, theirs.status) != (ours["name"], ours["status"]) and not is_cut_short:
                differing.append(f"{name}: {ours}")
    assert not differing, "\n".join(differing)


def test_a_server_fetches_python_for_the_browser_only_when_asked(page, monkeypatch):
    fetched = []
    monkeypatch.setattr(runtime, "is_fetched", lambda: bool(fetched))
    monkeypatch.setattr(runtime, "fetch", fetched.append)
    page.goto("#course")
    page.get_by_role("textbox", name="Your code").fill("def solve(puzzle):\n    return 1 +\n")
    press(page, "Check")
    message(page).to_contain_text("fetched once")
    assert not fetched
    press(page, "Fetch it")
    message(page).to_contain_text("passed")
    expect(page.locator("#course-code .failing-line")).to_contain_text("return 1 +")
