"""The Course tab, in a real browser. Python is slow to start there, so each test does much."""

import base64
import json
import re
from dataclasses import asdict

import pytest
from playwright.sync_api import expect

from backtrail import course
from backtrail.web import runtime
from tests.support import ROOT
from tests.web.driving import assert_accessible, drop, on_both, on_site, press, resize

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fetched_runtime")]

SUBMISSIONS = sorted((ROOT / "benchmarks" / "submissions").iterdir())
ANSWERS = ROOT / "src" / "backtrail" / "answers"
MAX_SHARE_CUT_SHORT = 0.01  # The clock depends on the machine, so a few checks may get no verdict.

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


def model_answer(exercise):
    return (ANSWERS / f"{exercise}.py").read_text("utf-8")


WRONG_ANSWERS = {
    "star_left_behind.py": WRONG,
    "one_diagonal.py": model_answer("queens").replace("abs(row1 - row2)", "row1 - row2"),
    "one_way_links.py": model_answer("jigsaw").replace("other.connected_pieces.append(self)", ""),
}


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
    expect(cells.first).to_have_accessible_name(re.compile("Row 0, column 0"))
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
    resize(page, 844, 390)
    expect(dialog.get_by_role("combobox", name="Speed")).to_be_in_viewport(ratio=0.99)
    press(page, "Close")

    write(page, model_answer("tentaizu"))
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
    expect(page.locator("#course-checks > li").first).to_contain_text("the file runs")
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


@on_site
def test_her_code_reaches_no_page_storage_or_server(page, static_server, problems):
    """The page's own policy lets it reach its own server, so that is the strictest case."""
    page.goto("#course")
    code = f"ADDRESS = '{static_server.site}from-her-code'\n{DENIALS}"
    trace = ask(page, "course/trace", exercise="tentaizu", code=code)
    assert re.search(r"ValueError: null harmless\b", trace["ending"]), trace["ending"]
    page.evaluate("fetch('js/').then(() => null)")  # The page itself does reach it.
    assert any(path.endswith("/js/") for path in static_server.asked)
    assert not any("from-her-code" in path for path in static_server.asked)
    problems[:] = [each for each in problems if "from-her-code" not in each]


def verdicts(checks):
    """Each check's status. If the clock cut it short, or one that it needs, it has none."""
    reasons = {check["text"] for check in checks if check["status"] == "skip" and check["slow"]}
    return {each["name"]: None if each["text"] in reasons else each["status"] for each in checks}


@on_site
def test_every_benchmark_submission_gets_the_command_lines_verdicts(page, record_property):
    """`test_right_answers` shows that they pass every check there. Some wrong ones go with them."""
    page.goto("#tentaizu")
    files = {path.stem: path.read_bytes() for path in SUBMISSIONS}
    files |= {name: text.encode() for name, text in WRONG_ANSWERS.items()}
    pairs = {}
    for name, data in files.items():
        [(exercise, _)] = course.find_answers({name: data})
        theirs = dict.fromkeys(course.Assignment().points_for(exercise), "pass")
        if name in WRONG_ANSWERS:
            review = course.review_submission(course.Submission({name: data}, name))
            theirs = verdicts([{**asdict(check), "text": check.message} for check in review.checks])
        opened = ask(page, "course/open", name=name, data=base64.b64encode(data).decode())
        answer = ask(page, "course/check", exercise=exercise, code=opened["code"])
        ours = verdicts(answer["checks"])
        assert [*ours] == [*theirs], name
        pairs |= {(name, check): (theirs[check], ours[check]) for check in ours}

    cut_short = [key for key, pair in pairs.items() if None in pair]
    record_property("cut short", f"{len(cut_short)} of {len(pairs)}: {cut_short}")
    assert {key: pair for key, pair in pairs.items() if None not in pair and len({*pair}) > 1} == {}
    assert len(cut_short) <= MAX_SHARE_CUT_SHORT * len(pairs), cut_short
    failing = {name for (name, _), pair in pairs.items() if pair == ("fail", "fail")}
    assert failing == WRONG_ANSWERS.keys()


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
