"""Tentaizu's routes. A board is `rows`, a list of strings, and `total`, a number or null."""

from collections.abc import Sequence
from itertools import islice

from starlette.responses import Response

from backtrail import tentaizu
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.tentaizu import deduction, formats
from backtrail.tentaizu.board import MAX_TOTAL, Board, Total, has_assumed_total
from backtrail.tentaizu.deduction.explanation import CutShort
from backtrail.tentaizu.deduction.replay import replay_search
from backtrail.tentaizu.formats.other_symbols import better_symbols
from backtrail.tentaizu.generator.request import SYMMETRIES
from backtrail.tentaizu.verdict import reach_verdict
from backtrail.web.fields import Fields
from backtrail.web.jobs import Action, Answer

MAX_SIDE = 50
MAX_TEXT = 200_000
MAX_SYMBOLS = 200
MAX_PASTED_BOARDS = 500
MAX_BOOK_PUZZLES = 120
MAX_TITLE = 120

TOO_LARGE = f"The page takes boards up to {MAX_SIDE}×{MAX_SIDE}. Use the command line for this one."
_BOOK_ADVICE = "Try fewer or smaller puzzles, or “backtrail tentaizu book”."


def parse(fields: Fields, budget: Budget) -> Answer:
    text, symbols = fields.text("text", MAX_TEXT), fields.text("symbols", MAX_SYMBOLS, default="")
    readings = list(islice(formats.read(text, symbols=symbols or None), MAX_PASTED_BOARDS + 1))
    if len(readings) > MAX_PASTED_BOARDS:
        raise InputError(f"The text holds over {MAX_PASTED_BOARDS} boards. Paste fewer.")
    records = [_reading_json(*numbered, budget) for numbered in enumerate(readings, 1)]
    if all("error" in record for record in records):
        raise InputError(records[0]["error"])
    return {"readings": records}


def generate(fields: Fields, budget: Budget) -> Answer:
    (board,) = _generated(1, fields, budget)
    return {**_board_json(board), "grade": deduction.grade(board, budget=budget)}


def solve(fields: Fields, budget: Budget) -> Answer:
    verdict = reach_verdict(_board(fields), budget, wants_grade=fields.flag("grade"))
    grade = f" The grade is {verdict.grade}." if verdict.grade else ""
    text = {
        "unique": f"Exactly one solution.{grade}",
        "multiple": "More than one solution: two of them differ in the dashed cells.",
        "none": f"No solution. {verdict.clash_text}",
    }[verdict.analysis.status]
    return {
        "clash": None,
        "grade": None,
        **verdict.to_json(),
        "differences": verdict.analysis.differences,
        "text": f"{text} {verdict.grade_text}" if verdict.grade_was_cut_short else text,
    }


def check(fields: Fields, budget: Budget) -> Answer:
    return tentaizu.check(_board(fields), budget=budget).to_json()


def hint(fields: Fields, budget: Budget) -> Answer:
    level = fields.integer("level", 1, 3, default=1)
    return tentaizu.hint(_board(fields), level, budget=budget).to_json()


def explain(fields: Fields, budget: Budget) -> Answer:
    try:
        return tentaizu.explain(_board(fields), budget=budget).to_json()
    except CutShort as error:
        if not error.explanation.steps:
            raise
        return error.explanation.to_json()


def tree(fields: Fields, budget: Budget) -> Answer:
    from backtrail.render.figures import render
    from backtrail.render.tentaizu.search_tree import search_tree

    figure = search_tree(replay_search(_board(fields), budget)).figure()
    return Response(render(figure, "svg"), media_type="image/svg+xml")


def count(fields: Fields, budget: Budget) -> Answer:
    odds = tentaizu.count_with_odds(_board(fields), budget=budget)
    return {**odds.to_json(), "text": odds.summary}


def book(fields: Fields, budget: Budget) -> Answer:
    from backtrail.render.page import PAPERS
    from backtrail.render.tentaizu.book import ANSWERS, DEFAULT_TITLE, checked_title, make_book

    title = checked_title(fields.text("title", MAX_TITLE, default=DEFAULT_TITLE))
    paper = fields.choice("paper", [name.lower() for name in PAPERS], default="a4")
    answers = fields.choice("answers", ANSWERS, default="back")
    grades = fields.items("grades", str, len(deduction.GRADES), "grades")
    count = fields.integer("count", 1, MAX_BOOK_PUZZLES, default=12)
    boards = _generated(count, fields, budget, grades)
    pdf = make_book(boards, title, paper=paper, graded=bool(grades), answers=answers, budget=budget)
    return Response(pdf, media_type="application/pdf")


def _board(fields: Fields) -> Board:
    board = Board(fields.items("rows", str, MAX_SIDE, "strings"), _total(fields))
    if board.width > MAX_SIDE:
        raise InputError(TOO_LARGE)
    return board


def _total(fields: Fields) -> Total:
    """As in the library, null means any number, and a total that is left out goes by the size."""
    if "total" not in fields.values:
        return ...
    return fields.integer("total", 0, MAX_TOTAL) if fields.given("total") else None


def _generated(
    count: int, fields: Fields, budget: Budget, grades: Sequence[str] = ()
) -> list[Board]:
    rows, columns = (fields.integer(name, 1, MAX_SIDE, default=7) for name in ("rows", "columns"))
    grade = fields.choice("grade", deduction.GRADES) if fields.given("grade") else None
    symmetry = fields.choice("symmetry", SYMMETRIES) if fields.given("symmetry") else None
    request = count, rows, columns, _total(fields), grades or grade, fields.seed()
    return list(tentaizu.generate_many(*request, symmetry=symmetry, budget=budget))


def _board_json(board: Board) -> dict[str, object]:
    return {"rows": board.rows, "total": board.total}


def _reading_json(number: int, reading: formats.Reading, budget: Budget) -> dict[str, object]:
    if reading.board is None:
        where = " It goes under “Symbols”." if reading.option == "symbols" else ""
        return {"error": f"Board {number}, {reading.error}{where}"}
    if max(reading.board.height, reading.board.width) > MAX_SIDE:
        return {"error": TOO_LARGE}
    notes = [f"Skipped line {line.number}: {quoted(line.text)}." for line in reading.skipped]
    if has_assumed_total(reading.board):
        notes.append(f"No total is stated, so {reading.board.total} is assumed.")
    if reading.other_symbols:
        impossible = tentaizu.analyze(reading.board, budget=budget).status == "none"
        if symbols := better_symbols(reading, budget, impossible=impossible):
            notes.append(f"This may be a Minesweeper position: try {symbols} under “Symbols”.")
    return {"board": _board_json(reading.board), "notes": [*notes, *reading.remarks]}


ACTIONS = (
    Action("/tentaizu/parse", parse),
    Action("/tentaizu/generate", generate, seconds=60),
    Action("/tentaizu/solve", solve),
    Action("/tentaizu/check", check),
    Action("/tentaizu/hint", hint),
    Action("/tentaizu/explain", explain, seconds=60),
    Action("/tentaizu/tree", tree, at_once=2),
    Action("/tentaizu/count", count, at_once=4),
    Action("/tentaizu/book", book, seconds=120, at_once=2, advice=_BOOK_ADVICE),
)
