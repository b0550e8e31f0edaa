"""The pages before the puzzles: a title, the contents and the rules. Lengths are in points."""

from collections.abc import Sequence
from typing import NamedTuple

from backtrail.core.words import plural
from backtrail.render.figures import GOLD, MUTED
from backtrail.render.page import Area, Page
from backtrail.render.tentaizu.book.entries import Entry
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import EMPTY, HOLE, STAR, Board
from backtrail.tentaizu.deduction.steps import GRADES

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


class Heading(NamedTuple):
    """A line of the contents, and a bookmark."""

    name: str
    page: int
    detail: str = ""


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
    page.board(box, EMBLEM, ())


def draw_contents(page: Page, headings: Sequence[Heading], entries: Sequence[Entry]) -> None:
    """The contents, and under them the rules."""
    left, y, width, _ = page.body
    size = 11.5 * page.scale
    for heading in headings:
        y += 1.8 * size
        page.write(left, y, heading.name, size, weight="bold")
        start = left + page.width_of(heading.name, size, "bold") + 8
        if heading.detail:
            start = max(start, left + 7 * size)
            page.write(start, y, heading.detail, 0.85 * size, colour=MUTED)
            start += page.width_of(heading.detail, 0.85 * size) + 8
        page.rule(start, left + width - 2.6 * size, y, ":")
        page.write(left + width, y, str(heading.page), size, align="right")
    _rules(page, entries, y + 4.5 * size)


def _title(page: Page, title: str, entries: Sequence[Entry], y: float, fact: str = "") -> None:
    """The title, centred on this height, with stars above it and what the book holds below."""
    middle, scale = page.body.left + page.body.width / 2, page.scale
    size, lines = page.fit(title, 0.9 * page.body.width, page.height / 6, largest=40 * scale)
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
        lines = page.wrap(rule, size, width - 2 * size)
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
        page.board(Area(x, y, side, side), example, stars)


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
