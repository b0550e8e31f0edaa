"""A book's pages before its puzzles: the title, the contents, the rules and some techniques."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from backtrail.core.words import plural
from backtrail.render.figures import GOLD, MUTED
from backtrail.render.page import Area, Page, fit, width_of, wrap
from backtrail.render.shapes import Spot, lettering
from backtrail.render.tentaizu.boards import board_stamps
from backtrail.render.tentaizu.scenes import scene_marks
from backtrail.tentaizu import EMPTY, GRADES, HOLE, STAR, Board, Entry, analyze, explain, step_scene

RULES = (
    "Stars are hidden in the blank cells, at most one in each.",
    "A number tells how many stars touch its cell, at a side or at a corner. Its own cell never "
    "holds a star.",
)
WITH_TOTAL = (
    "The total above a puzzle counts all its stars, and some of them may touch no number at all."
)
WITHOUT_TOTAL = "A puzzle marked “any number of stars” has no total."
EXAMPLE = Board([".1..", ".31.", ".2..", "...."], total=4)  # One star touches no hint.
EXAMPLE_WITHOUT_TOTAL = Board([".1..", ".31.", ".2.2", "...."], total=None)

# The Plough, to adorn the title page.
EMBLEM = Board(["1.*..0..", "*.2*..1.", ".1..*..*", "...1..32", ".0...*.*"])


TECHNIQUES = {
    Board(["...1", ".332", "...2", ".1.."], 4): (
        "When a number has all its stars, cross out its other cells. When it needs every cell "
        "that is still open, fill them."
    ),
    Board(["..2.", ".2.1", "..2.", "1.1."], 3): (
        "Two numbers close together share some cells, striped here. What one allows there tells "
        "you where the other's stars must be."
    ),
    Board(["1...", "...1", ".32.", "..1."], 3): (
        "Count the stars that are left. If some numbers need them all, none lies elsewhere. If "
        "they cannot take them all, the rest must."
    ),
    Board([".1.1", "..3.", "1.3.", "..2."], 4): (
        "Pencil in a star (☆), and mark what would be empty (○). If that breaks a number, the "
        "cell is empty after all."
    ),
}
KEY = (
    "A hint is a number, an open cell is one that is not yet decided, and r2c3 is row 2, column 3. "
    "A puzzle's grade is that of the hardest technique it needs. Its difficulty runs from 1 to 5, "
    "and rises as steps get harder and fewer are to be had at once."
)


class Heading(NamedTuple):
    """A line of the contents, and a bookmark."""

    name: str
    page: int
    detail: str = ""


def print_board(page: Page, box: Area, board: Board, **marks: Any) -> None:
    page.board(box, board.height, board.width, board_stamps(board, **marks))


def draw_cover(page: Page, title: str, entries: Sequence[Entry], answers_from: int | None) -> None:
    """The one page before a plain run of puzzles: the title, and under it the rules."""
    fact = f"answers from page {answers_from}" if answers_from else ""
    _title(page, title, entries, 0.225 * page.height, fact)
    _rules(page, entries, 0.41 * page.height)


def draw_title_page(page: Page, title: str, entries: Sequence[Entry]) -> None:
    _title(page, title, entries, 0.3 * page.height)
    cell = 36 * page.scale
    width, height = EMBLEM.width * cell, EMBLEM.height * cell
    box = Area(page.body.left + (page.body.width - width) / 2, 0.52 * page.height, width, height)
    print_board(page, box, EMBLEM)


def draw_contents(page: Page, headings: Sequence[Heading], entries: Sequence[Entry]) -> None:
    """The contents, and under them the rules."""
    left, y, width, _ = page.body
    size = 11.5 * page.scale
    for heading in headings:
        y += 1.8 * size
        page.write(left, y, heading.name, size, weight="bold")
        start = left + width_of(heading.name, size, "bold") + 8
        if heading.detail:
            start = max(start, left + 7 * size)
            page.write(start, y, heading.detail, 0.85 * size, colour=MUTED)
            start += width_of(heading.detail, 0.85 * size) + 8
        page.line([(start, y), (left + width - 2.6 * size, y)], dotted=True)
        page.write(left + width, y, str(heading.page), size, align="right")
    _rules(page, entries, y + 4.5 * size)


def draw_techniques(page: Page) -> None:
    left, top, width, height = page.body
    size = 10 * page.scale
    below = page.write_lines(left, top + size / 2, wrap(KEY, size, width), size)
    slots = Area(left, below, width, top + height - below).divide(len(TECHNIQUES), 1, size)
    for (board, advice), slot in zip(TECHNIQUES.items(), slots, strict=True):
        step, side = explain(board)[0], min(128, slot.height - 14)
        marks = scene_marks(step_scene(board, step, ""))
        box = Area(left + 10, slot.top + 14, side, side)
        print_board(page, box, board, **marks)
        numbers: dict[Spot, str] = {(-0.75, line): str(line + 1) for line in range(board.width)}
        numbers |= {(line, -0.75): str(line + 1) for line in range(board.height)}
        page.board(box, board.height, board.width, lettering(numbers, 0.19, MUTED))

        x, y = left + side + 12 + 1.6 * size, slot.top + 14 + size
        page.write(x, y, step.rule.title, 1.25 * size, weight="bold")
        page.write(left + width, y, step.grade, size, colour=MUTED, align="right")
        y += 1.8 * size
        for text in (advice, step.text):
            y = page.write_lines(x, y, wrap(text, size, left + width - x), size) + size / 2


def _title(page: Page, title: str, entries: Sequence[Entry], y: float, fact: str = "") -> None:
    """The title, centred on this height, with stars above it and what the book holds below."""
    middle, scale = page.body.left + page.body.width / 2, page.scale
    size, lines = fit(title, 0.9 * page.body.width, page.height / 6, size=40 * scale)
    half = 1.25 * size * (len(lines) - 1) / 2
    page.write(middle, y - half - 52 * scale, "★  ★  ★", 20 * scale, colour=GOLD, align="center")
    y = page.write_lines(middle, y - half + size / 3, lines, size, weight="bold", align="center")
    grades = [grade for grade in GRADES if any(entry.grade == grade for entry in entries)]
    span = " to ".join(dict.fromkeys(grades[:1] + grades[-1:]))
    facts = " · ".join(filter(None, [plural(len(entries), "puzzle"), span, fact]))
    page.write(middle, y + 6 * scale, facts, 12 * scale, colour=MUTED, align="center")


def _rules(page: Page, entries: Sequence[Entry], y: float) -> None:
    """The rules from this height down, and an example in the room that is left."""
    (left, top, width, height), size = page.body, 10.5 * page.scale
    page.write(left, y, "The rules", 15 * page.scale, weight="bold")
    y += 2.4 * size
    for rule in _rules_for(entries):
        page.write(left, y, "★", size, colour=GOLD)
        lines = wrap(rule, size, width - 2 * size)
        y = page.write_lines(left + 1.8 * size, y, lines, size) + size / 2

    y, middle = y + 3 * size, left + width / 2
    side = min(140 * page.scale, top + height - y)
    example = EXAMPLE if _has_totals(entries) else EXAMPLE_WITHOUT_TOTAL
    name = f"A puzzle with {example.total} stars" if example.total else "A puzzle"
    for x, caption, stars in (
        (middle - 24 - side, name, []),
        (middle + 24, "Its solution", analyze(example).stars),
    ):
        page.write(x + side / 2, y - 7, caption, 0.9 * size, colour=MUTED, align="center")
        print_board(page, Area(x, y, side, side), example, stars=stars)


def _has_totals(entries: Sequence[Entry]) -> bool:
    return any(entry.board.total is not None for entry in entries)


def _rules_for(entries: Sequence[Entry]) -> list[str]:
    """The rules, with a word on each special cell that these puzzles have."""
    symbols = {symbol for entry in entries for row in entry.board.rows for symbol in row}
    rules = list(RULES)
    if _has_totals(entries):
        rules.append(WITH_TOTAL)
    if any(entry.board.total is None for entry in entries):
        rules.append(WITHOUT_TOTAL)
    if HOLE in symbols:
        rules.append("A dark cell holds no star, and tells nothing.")
    if symbols & {STAR, EMPTY}:
        rules.append("Stars that are already drawn count too, and a cross marks an empty cell.")
    unless = "" if all(entry.grade for entry in entries) else " unless it says otherwise"
    return [*rules, f"Each puzzle has exactly one solution{unless}."]
