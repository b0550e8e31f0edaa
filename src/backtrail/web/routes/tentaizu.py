"""Tentaizu's routes. A board is `rows`, a list of strings, and `total`, a number or null."""

from collections.abc import Sequence
from itertools import islice

from backtrail import tentaizu
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.tentaizu import Board, Reading, Total
from backtrail.web.api import Answer, Download, Fields, Route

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
    found = tentaizu.read_boards(text, symbols=symbols or None)
    readings = list(islice(found, MAX_PASTED_BOARDS + 1))
    if len(readings) > MAX_PASTED_BOARDS:
        raise InputError(f"The text holds over {MAX_PASTED_BOARDS} boards. Paste fewer.")
    records = [_reading_json(*numbered) for numbered in enumerate(readings, 1)]
    if all("error" in record for record in records):
        raise InputError(records[0]["error"])
    return {"readings": records}


def generate(fields: Fields, budget: Budget) -> Answer:
    (board,) = _generated(1, fields, budget)
    return {**_board_json(board), "grade": tentaizu.grade(board, budget=budget)}


def solve(fields: Fields, budget: Budget) -> Answer:
    verdict = tentaizu.reach_verdict(_board(fields), budget, wants_grade=fields.flag("grade"))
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
    except tentaizu.CutShort as error:
        if not error.explanation.steps:
            raise
        return error.explanation.to_json()


def search(fields: Fields, budget: Budget) -> Answer:
    return tentaizu.replay_search(_board(fields), budget).to_json()


def tree(fields: Fields, budget: Budget) -> Answer:
    from backtrail.render import figures, tree_figures

    figure = tree_figures.boxes_figure(tentaizu.replay_search(_board(fields), budget).tree())
    return Download(figures.render(figure, "svg"), "image/svg+xml")


def count(fields: Fields, budget: Budget) -> Answer:
    odds = tentaizu.count_with_odds(_board(fields), budget=budget)
    return {**odds.to_json(), "text": odds.summary}


def book(fields: Fields, budget: Budget) -> Answer:
    from backtrail.render.page import PAPERS, checked_title

    title = checked_title(fields.text("title", MAX_TITLE, default="Tentaizu"))
    paper = fields.choice("paper", [name.lower() for name in PAPERS], default="a4")
    answers = fields.choice("answers", ("back", "none", "only"), default="back")
    grades = fields.items("grades", str, len(tentaizu.GRADES), "grades")
    count = fields.integer("count", 1, MAX_BOOK_PUZZLES, default=12)
    boards = _generated(count, fields, budget, grades)
    pdf = tentaizu.make_book(
        boards, title, paper=paper, graded=bool(grades), answers=answers, budget=budget
    )
    return Download(pdf, "application/pdf")


def _board(fields: Fields) -> Board:
    board = Board(fields.items("rows", str, MAX_SIDE, "strings"), _total(fields))
    if board.width > MAX_SIDE:
        raise InputError(TOO_LARGE)
    return board


def _total(fields: Fields) -> Total:
    """As in the library, null means any number, and a total that is left out goes by the size."""
    if "total" not in fields.values:
        return ...
    return fields.integer("total", 0, tentaizu.MAX_TOTAL) if fields.given("total") else None


def _generated(
    count: int, fields: Fields, budget: Budget, grades: Sequence[str] = ()
) -> list[Board]:
    rows, columns = (fields.integer(name, 1, MAX_SIDE, default=7) for name in ("rows", "columns"))
    grade = fields.choice("grade", tentaizu.GRADES) if fields.given("grade") else None
    symmetries = tentaizu.SYMMETRIES
    symmetry = fields.choice("symmetry", symmetries) if fields.given("symmetry") else None
    request = count, rows, columns, _total(fields), grades or grade, fields.seed()
    return list(tentaizu.generate_many(*request, symmetry=symmetry, budget=budget))


def _board_json(board: Board) -> dict[str, object]:
    return {"rows": board.rows, "total": board.total}


def _reading_json(number: int, reading: Reading) -> dict[str, object]:
    if reading.board is None:
        where = " It goes under “Symbols”." if reading.option == "symbols" else ""
        return {"error": f"Board {number}, {reading.error}{where}"}
    if max(reading.board.height, reading.board.width) > MAX_SIDE:
        return {"error": TOO_LARGE}
    notes = [f"Skipped line {line.number}: {quoted(line.text)}." for line in reading.skipped]
    if tentaizu.has_assumed_total(reading.board):
        notes.append(f"No total is stated, so {reading.board.total} is assumed.")
    return {"board": _board_json(reading.board), "notes": [*notes, *reading.remarks]}


ROUTES = (
    Route("/tentaizu/parse", parse),
    Route("/tentaizu/generate", generate, seconds=60),
    Route("/tentaizu/solve", solve),
    Route("/tentaizu/check", check),
    Route("/tentaizu/hint", hint),
    Route("/tentaizu/explain", explain, seconds=60),
    Route("/tentaizu/search", search, at_once=4),
    Route("/tentaizu/tree", tree, at_once=2, needs_server=True),
    Route("/tentaizu/count", count, at_once=4),
    Route("/tentaizu/book", book, seconds=120, at_once=2, needs_server=True, advice=_BOOK_ADVICE),
)
