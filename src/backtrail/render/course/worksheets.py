"""The worksheets as a PDF with a page for each student, and the key as another."""

from itertools import product

from matplotlib.transforms import Affine2D

from backtrail import queens
from backtrail.core.errors import InputError
from backtrail.course.worksheets import Key, Worksheet, Worksheets, numbered
from backtrail.render import views
from backtrail.render.figures import GOLD, INK, MUTED, PALE_BLUE
from backtrail.render.fonts import printable
from backtrail.render.page import (
    PAPERS,
    Area,
    Document,
    Page,
    checked_paper,
    checked_title,
    width_of,
)
from backtrail.render.queens.boards import QUEEN
from backtrail.render.shapes import SQUARE, Spot, Stamp, frame, lettering
from backtrail.render.tentaizu.boards import board_stamps

KEYS_A_PAGE = 5
TEXT = 9.5  # In points, as all lengths are.
BLANK = "_" * 7
CROWN = QUEEN.transformed(Affine2D().scale(1, -1))  # On a page, y runs down.


@views.pdf.register
def _sheets(worksheets: Worksheets) -> bytes:
    title, paper = checked_title(worksheets.title), checked_paper(worksheets.paper)
    if paper not in ("A4", "Letter"):
        raise InputError(f"A worksheet does not fit on {paper}. Choose A4 or Letter.")
    for student in worksheets.students:
        printable(str(student), name=str(student))
    document = Document(title, PAPERS[paper])
    for sheet in worksheets.sheets:
        worksheets.budget.report("Drawing sheets", document.pages, len(worksheets.sheets))
        _sheet(document.new_page(), sheet, title)
    return document.finish()


@views.pdf.register
def _keys(key: Key) -> bytes:
    made, title = key.worksheets, checked_title(key.worksheets.title)
    document = Document(f"{title}: key", PAPERS[checked_paper(made.paper)], key.checksum)
    for start in range(0, len(made.sheets), KEYS_A_PAGE):
        made.budget.report("Drawing the key", start, len(made.sheets))
        page = document.new_page()
        # The seed is only on the key: with it, anyone can work out every answer.
        page.frame("Key", f"Seed {made.seed} · {made.grade} · {title}")
        slots = page.body.divide(KEYS_A_PAGE, 1, 14)
        for number, slot in zip(range(start, len(made.sheets)), slots, strict=False):
            _key(page, slot, made.sheets[number], number + 1)
    return document.finish()


def _sheet(page: Page, sheet: Worksheet, title: str) -> None:
    page.frame("Worksheet", title)
    left, top, width, _ = page.body
    _name(page, left, top + 12, sheet, 15, width)
    if sheet.student == numbered(page.number):
        page.write(left + width, top + 12, f"Name {BLANK * 6}", TEXT, align="right")

    half = left + width / 2 + 10
    _task(
        page,
        left,
        top + 44,
        "1  Tentaizu",
        f"Mark the {sheet.board.total} stars in the blank cells. A number",
        "counts the stars that touch it, at a side or a",
        "corner. A star may touch no number at all.",
    )
    page.board(Area(left, top + 96, 196, 196), 7, 7, board_stamps(sheet.board))

    y = _task(
        page,
        half,
        top + 44,
        "2  Valid or not?",
        "A state of N queens gives each column's row,",
        "as N digits from 1 to N. Say whether each is",
        "valid, and if not, why. Queens may attack.",
    )
    for line, each in enumerate(sheet.to_judge):
        baseline = y + 26 + 33 * line
        page.write(half, baseline, f"N = {each.n}", TEXT, colour=MUTED)
        page.write(half + 38, baseline, each.state, 11, weight="bold")
        page.write(left + width, baseline, BLANK * 3 + "___", TEXT, colour=MUTED, align="right")

    y = _task(
        page,
        left,
        top + 322,
        "3  Attacking pairs",
        "Count the pairs of queens that share a row or a diagonal, even with another between them.",
    )
    for slot, state in zip(Area(left, y, width, 122).divide(1, 3, 12), sheet.to_count, strict=True):
        _queens(page, Area(slot.left + 10, slot.top, 122, 122), state)
        page.write(slot.left + 10, slot.top + 154, f"{state}:  {BLANK} pairs", TEXT)

    y = _task(
        page,
        left,
        top + 532,
        "4  Hill climbing",
        "A move takes one queen to another row of its column. Which leaves the fewest pairs?",
    )
    _queens(page, Area(left + 10, y, 102, 102), sheet.climb.state)
    lines = (
        f"The state {sheet.climb.state} has {BLANK} attacking pairs.",
        f"Move the queen in column {BLANK} to row {BLANK}.",
        f"The new state is {BLANK * 2}, with {BLANK} attacking pairs.",
    )
    for line, text in enumerate(lines):
        page.write(left + 150, y + 26 + 32 * line, text, TEXT)


def _key(page: Page, slot: Area, sheet: Worksheet, number: int) -> None:
    left, top, width, height = slot
    _name(page, left, top + 6, sheet, 11, width - 50)
    page.write(left + width, top + 6, f"page {number}", 8, colour=MUTED, align="right")
    side = height - 22
    page.board(Area(left, top + 14, side, side), 7, 7, board_stamps(sheet.board, stars=sheet.stars))
    climb = sheet.climb
    _queens(
        page, Area(left + width - side + 8, top + 14, side - 8, side - 8), climb.state, climb.move
    )

    x, y = left + side + 16, top + 24
    verdicts = [
        f"{s.state}: {f'not valid, {s.flaw}' if s.flaw else 'valid'}" for s in sheet.to_judge
    ]
    page.write_lines(x, y, ["2  Valid or not?"], 8, "bold")
    page.write_lines(x, y + 12, verdicts, 8)
    x += 156
    page.write_lines(x, y, ["3  Attacking pairs"], 8, "bold")
    y = page.write_lines(
        x, y + 12, [f"{s}: {queens.attacking_pairs(s)}" for s in sheet.to_count], 8
    )
    page.write_lines(x, y + 5, ["4  Hill climbing"], 8, "bold")
    steps = [
        f"{climb.state}: {queens.attacking_pairs(climb.state)}",
        f"column {climb.move[1] + 1} to row {climb.move[0] + 1}",
        f"{climb.after}: {queens.attacking_pairs(climb.after)}",
    ]
    page.write_lines(x, y + 17, steps, 8)


def _name(page: Page, x: float, y: float, sheet: Worksheet, size: float, width: float) -> None:
    """Her name, made smaller if it is too long for its line."""
    text = str(sheet.student)
    fitting = size * width / max(width, width_of(text, size, "bold"))
    page.write(x, y, text, fitting, weight="bold")


def _task(page: Page, x: float, y: float, heading: str, *lines: str) -> float:
    page.write(x, y, heading, 11, weight="bold")
    return page.write_lines(x, y + 16, lines, TEXT)


def _queens(page: Page, box: Area, state: str, move: tuple[int, int] | None = None) -> None:
    """A chessboard with row 1 at the bottom, and with a `move`, the pairs that each move leaves."""
    n = len(state)
    dark = [(r, c) for r, c in product(range(n), repeat=2) if (n - r + c) % 2]
    placed = [(n - int(row), column) for column, row in enumerate(state)]
    numbers: dict[Spot, str] = {(n - 1 - k, -0.78): str(k + 1) for k in range(n)}
    numbers |= {(n - 0.2, k): str(k + 1) for k in range(n)}
    stamps = [
        Stamp(SQUARE, dark, PALE_BLUE),
        Stamp(SQUARE, [(n - 1 - move[0], move[1])] if move else [], GOLD),
        Stamp(CROWN, placed, INK),
        frame(n, n),
        *lettering(numbers, 5.5 * n / box.height, MUTED),
    ]
    if move:
        table = queens.move_table(state)
        free = set(product(range(n), repeat=2)) - set(placed)
        stamps += lettering({(r, c): str(table[n - 1 - r][c]) for r, c in sorted(free)}, 0.35)
    page.board(box, n, n, stamps)
