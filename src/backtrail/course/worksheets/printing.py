"""The worksheets as a PDF with a page for each student, and the key as another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import seed_or_random
from backtrail.core.errors import InputError
from backtrail.course.worksheets.questions import Worksheet, checked_class, numbered, set_worksheets
from backtrail.io import PathLike
from backtrail.queens.board.attacks import attacking_pairs
from backtrail.queens.board.rows import row_list
from backtrail.render import figures
from backtrail.render.figures import MUTED
from backtrail.render.page import Area, Page, checked_paper, checked_title, printable
from backtrail.render.queens.boards import draw_board

KEYS_A_PAGE = 5
TEXT = 9.5  # In points, as all lengths are.
BLANK = "_" * 7


@dataclass(frozen=True)
class Handout:
    """`sheets` and `key` are the bytes of two PDF files. `seed` makes the same ones again."""

    sheets: bytes = field(repr=False)
    key: bytes = field(repr=False)
    seed: int
    _worksheets: list[Worksheet] = field(repr=False)

    def to_json(self) -> list[dict[str, Any]]:
        """Each student's questions and answers."""
        return [sheet.to_json() | {"seed": self.seed} for sheet in self._worksheets]


def make_worksheets(
    students: int | PathLike | Iterable[str],
    seed: int | None = None,
    *,
    grade: str = "medium",
    title: str = "Recursion and search",
    paper: str = "A4",
    budget: Budget | None = None,
) -> Handout:
    """A sheet of her own for each student, and a key. `grade` is the Tentaizu's.

    `students` is a number, the path of a roster, or a list of names. With the same seed, a student
    gets the same sheet whoever else is in the class.
    """
    title, paper, budget = checked_title(title), checked_paper(paper), as_budget(budget)
    if paper not in ("A4", "Letter"):
        raise InputError(f"A worksheet does not fit on {paper}. Choose A4 or Letter.")
    seed, roster = seed_or_random(seed), checked_class(students)
    for student in roster:
        try:
            printable(str(student))
        except InputError as error:
            cause = str(error).partition(". ")[0]
            raise InputError(f"{student}: {cause}. Install a font that has it.") from None
    sheets = set_worksheets(roster, seed, grade, budget)

    def pages() -> Iterator[Figure]:
        for number, sheet in enumerate(sheets, 1):
            budget.report("Drawing sheets", number - 1, len(sheets))
            yield _sheet(Page(paper), sheet, title, number)

    def key_pages() -> Iterator[Figure]:
        for start in range(0, len(sheets), KEYS_A_PAGE):
            budget.report("Drawing the key", start, len(sheets))
            page = Page(paper)
            # The seed is only on the key: with it, anyone can work out every answer.
            page.frame("Key", f"Seed {seed} · {grade} · {title}", start // KEYS_A_PAGE + 1)
            slots = page.body.divide(KEYS_A_PAGE, 1, 14)
            for slot, sheet in zip(slots, sheets[start:], strict=False):
                _key(page, slot, sheet)
            yield page.figure

    printed = figures.render_pages(pages(), title)
    return Handout(printed, figures.render_pages(key_pages(), f"{title}: key"), seed, sheets)


def _sheet(page: Page, sheet: Worksheet, title: str, number: int) -> Figure:
    page.frame("Worksheet", title, number)
    left, top, width, _ = page.body
    _name(page, left, top + 12, sheet, 15, width)
    if sheet.student == numbered(number):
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
    page.board(Area(left, top + 96, 196, 196), sheet.board, ())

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
        _queens(page, Area(slot.left + 10, slot.top, 122, 122), state, attacks=False)
        page.write(slot.left + 10, slot.top + 154, f"{state}:  {BLANK} pairs", TEXT)

    y = _task(
        page,
        left,
        top + 532,
        "4  Hill climbing",
        "A move takes one queen to another row of her column. Which leaves the fewest pairs?",
    )
    _queens(page, Area(left + 10, y, 102, 102), sheet.climb.state, attacks=False)
    lines = (
        f"The state {sheet.climb.state} has {BLANK} attacking pairs.",
        f"Move the queen in column {BLANK} to row {BLANK}.",
        f"The new state is {BLANK * 2}, with {BLANK} attacking pairs.",
    )
    for line, text in enumerate(lines):
        page.write(left + 150, y + 26 + 32 * line, text, TEXT)
    return page.figure


def _key(page: Page, slot: Area, sheet: Worksheet) -> None:
    left, top, width, height = slot
    _name(page, left, top + 6, sheet, 11, width)
    side = height - 22
    page.board(Area(left, top + 14, side, side), sheet.board, sheet.stars)
    climb = sheet.climb
    _queens(
        page, Area(left + width - side + 8, top + 14, side - 8, side - 8), climb.state, moves=True
    )

    x, y = left + side + 16, top + 24
    verdicts = [
        f"{s.state}: {f'not valid, {s.fault}' if s.fault else 'valid'}" for s in sheet.to_judge
    ]
    page.write_lines(x, y, ["2  Valid or not?"], 8, "bold")
    page.write_lines(x, y + 12, verdicts, 8)
    x += 156
    page.write_lines(x, y, ["3  Attacking pairs"], 8, "bold")
    y = page.write_lines(x, y + 12, [f"{s}: {attacking_pairs(s)}" for s in sheet.to_count], 8)
    page.write_lines(x, y + 5, ["4  Hill climbing"], 8, "bold")
    steps = [
        f"{climb.state}: {attacking_pairs(climb.state)}",
        f"column {climb.move[1] + 1} to row {climb.move[0] + 1}",
        f"{climb.after}: {attacking_pairs(climb.after)}",
    ]
    page.write_lines(x, y + 17, steps, 8)


def _name(page: Page, x: float, y: float, sheet: Worksheet, size: float, width: float) -> None:
    """Her name, made smaller if it is too long for its line."""
    text = str(sheet.student)
    fitting = size * width / max(width, page.width_of(text, size, "bold"))
    page.write(x, y, text, fitting, weight="bold")


def _task(page: Page, x: float, y: float, heading: str, *lines: str) -> float:
    page.write(x, y, heading, 11, weight="bold")
    return page.write_lines(x, y + 16, lines, TEXT)


def _queens(page: Page, box: Area, state: str, **settings: Any) -> None:
    draw_board(page.axes(box), row_list(state), **settings)
