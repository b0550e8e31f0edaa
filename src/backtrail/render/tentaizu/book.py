"""A book of puzzles as a vector PDF with bookmarks. Lengths are in points."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.render.figures import GOLD, MUTED
from backtrail.render.page import (
    PAPERS,
    Area,
    Document,
    Page,
    checked_paper,
    checked_title,
    fit,
    width_of,
    wrap,
)
from backtrail.render.shapes import Spot, lettering
from backtrail.render.tentaizu.boards import scene_stamps
from backtrail.tentaizu import EMPTY, GRADES, HOLE, STAR, Board, Book, Entry, Scene, explain, solve

ANSWERS = ("back", "none", "only")

MOTTOES = {
    "Easy": "One number at a time is enough.",
    "Medium": "Compare numbers that share cells.",
    "Hard": "Count the stars that are left.",
    "Expert": "Suppose, and see what breaks.",
}

# How many boards go on a page, as (rows, columns) of slots, densest first.
LAYOUTS = {20: (5, 4), 12: (4, 3), 6: (3, 2), 4: (2, 2), 2: (2, 1), 1: (1, 1)}

PENCIL_CELL = 23  # A puzzle's cells need room to be written in.
ANSWER_CELL = 11
MAX_CELL = 56
GUTTER = 18
CAPTION, FOOT = 17, 9  # Above a board, and below it.

Leaf = tuple[Sequence[Entry], int]  # A page's entries, and its number of slots.

# The words and examples of the front pages.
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


CONTENTS, TECHNIQUES_PAGE = Heading("Contents and rules", 2), Heading("Techniques", 3)


class Section(NamedTuple):
    """A run of pages that starts on a new one."""

    heading: Heading
    leaves: list[Leaf]

    @property
    def end(self) -> int:
        """The number of the page after it."""
        return self.heading.page + len(self.leaves)


def book_pdf(
    book: Book, title: str, paper: str, per_page: int | None, answers: str, budget: Budget
) -> bytes:
    title = check_settings(title, per_page, answers)
    document = Document(title, PAPERS[checked_paper(paper)])
    sections = list(_sections(book, document.body, per_page)) if answers != "only" else []
    key = Section(Heading("Answers", sections[-1].end if sections else 1), [])
    if answers != "none":
        key.leaves.extend(_leaves(book.entries, document.body, ANSWER_CELL, list(LAYOUTS)))
    answer_pages = {
        entry.number: number
        for number, (entries, _) in enumerate(key.leaves, key.heading.page)
        for entry in entries
    }

    if sections and book.graded:
        headings = [section.heading for section in (*sections, key) if section.leaves]
        _draw_title_page(document.new_page(bound=True), title, book.entries)
        contents = _next_page(document, CONTENTS, title)
        _draw_contents(contents, [TECHNIQUES_PAGE, *headings], book.entries)
        _draw_techniques(_next_page(document, TECHNIQUES_PAGE, title))
    elif sections:
        cover = document.new_page(bound=True)
        fact = f"answers from page {key.heading.page}" if key.leaves else ""
        _title(cover, title, book.entries, 0.225 * cover.height, fact)
        _rules(cover, book.entries, 0.41 * cover.height)
    for section in (*sections, key):
        for entries, count in section.leaves:
            budget.report("Laying out", document.pages, key.end - 1)
            page = _next_page(document, section.heading, title)
            slots = page.body.divide(*LAYOUTS[count], GUTTER)
            for entry, slot in zip(entries, slots, strict=False):
                if section is key:
                    caption = plural(len(entry.stars), "star") if entry.grade else "one of several"
                    box = _captioned(page, entry, slot, caption)
                    _print_board(page, box, Scene(entry.board, stars=entry.stars))
                else:
                    _draw_puzzle(page, entry, slot, answer_pages.get(entry.number))
    return document.finish()


def check_settings(title: str, per_page: int | None, answers: str = "back") -> str:
    """Refuse what cannot be printed, and return the title as it will be."""
    if answers not in ANSWERS:
        choices = listed(map(repr, ANSWERS), "or")
        raise InputError(f"The answers are {choices}, not {quoted(str(answers))}.")
    if per_page is not None and (isinstance(per_page, bool) or per_page not in list(LAYOUTS)):
        raise InputError(f"A page holds {listed(map(str, sorted(LAYOUTS)), 'or')} puzzles.")
    return checked_title(title)


def _sections(book: Book, body: Area, per_page: int | None) -> Iterator[Section]:
    def name_of(entry: Entry) -> str:
        return (entry.grade or "several solutions").capitalize() if book.graded else "Puzzles"

    counts = [int(per_page)] if per_page else [6, 4, 2, 1]
    first_page = TECHNIQUES_PAGE.page + 1 if book.graded else 2
    for name, group in groupby(book.entries, name_of):
        entries = list(group)
        leaves = list(_leaves(entries, body, PENCIL_CELL, counts))
        yield Section(Heading(name, first_page, _span(entries)), leaves)
        first_page += len(leaves)


def _span(entries: list[Entry]) -> str:
    first, last = entries[0], entries[-1]
    if first is last:
        return f"puzzle {first.number}"
    numbers = f"puzzles {first.number}–{last.number}"
    if not (first.difficulty and last.difficulty):
        return numbers
    return f"{numbers}, difficulty {first.difficulty:.2f}–{last.difficulty:.2f}"


def _leaves(
    entries: Sequence[Entry], body: Area, smallest_cell: float, counts: list[int]
) -> Iterator[Leaf]:
    """The entries in order, with as many on each page as keep their cells large."""
    while entries:
        for count in counts:
            slot = next(body.divide(*LAYOUTS[count], GUTTER))
            if all(_cell_size(entry.board, slot) >= smallest_cell for entry in entries[:count]):
                break
        yield entries[:count], count
        entries = entries[count:]


def _next_page(document: Document, heading: Heading, title: str) -> Page:
    """A page under its running head, which is larger on the first page of a section."""
    page = document.new_page(bound=True)
    if page.number == heading.page:
        document.bookmark(heading.name)
        page.frame(heading.name, MOTTOES.get(heading.name, title), size=22 * page.scale)
    else:
        page.frame(heading.name, title, size=12 * page.scale)
    return page


def _draw_puzzle(page: Page, entry: Entry, slot: Area, answer_page: int | None) -> None:
    """Under its grade and total, and above its difficulty and its answer's page."""
    board, notes = entry.board, []
    total = "any number of stars" if board.total is None else plural(board.total, "star")
    if entry.difficulty:
        notes.append(f"difficulty {entry.difficulty:.2f}")
    if answer_page:
        notes.append(f"answer on page {answer_page}")
    caption = f"{entry.grade or 'several solutions'} · {total}"
    _print_board(page, _captioned(page, entry, slot, caption, " · ".join(notes)), Scene(board))


def _cell_size(board: Board, slot: Area) -> float:
    room = slot.height - CAPTION - FOOT
    return min(MAX_CELL, slot.width / board.width, room / board.height)


def _captioned(page: Page, entry: Entry, slot: Area, caption: str, foot: str = "") -> Area:
    """Write the words around a board in its slot, and return the board's own box."""
    cell = _cell_size(entry.board, slot)
    width, height = entry.board.width * cell, entry.board.height * cell
    top = slot.top + CAPTION + min(30, (slot.height - CAPTION - FOOT - height) / 3)
    # The words may be wider than a narrow board, but not than its slot.
    number = str(entry.number)
    wanted = width_of(caption, 9.5) + width_of(number, 12, "bold") + 12
    span = min(slot.width, max(width, wanted))
    left, shrink = slot.left + (slot.width - span) / 2, min(1, span / wanted)
    page.write(left + 1, top - 5, number, 12 * shrink, weight="bold")
    page.write(left + span - 1, top - 5, caption, 9.5 * shrink, align="right")
    if foot:
        size = min(7, 7 * slot.width / width_of(foot, 7))
        middle = slot.left + slot.width / 2
        page.write(middle, top + height + FOOT, foot, size, colour=MUTED, align="center")
    return Area(slot.left + (slot.width - width) / 2, top, width, height)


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


def _print_board(page: Page, box: Area, scene: Scene) -> None:
    page.board(box, scene.board.height, scene.board.width, scene_stamps(scene))


def _draw_title_page(page: Page, title: str, entries: Sequence[Entry]) -> None:
    _title(page, title, entries, 0.3 * page.height)
    cell = 36 * page.scale
    width, height = EMBLEM.width * cell, EMBLEM.height * cell
    box = Area(page.body.left + (page.body.width - width) / 2, 0.52 * page.height, width, height)
    _print_board(page, box, Scene(EMBLEM))


def _draw_contents(page: Page, headings: Sequence[Heading], entries: Sequence[Entry]) -> None:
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


def _draw_techniques(page: Page) -> None:
    left, top, width, height = page.body
    size = 10 * page.scale
    below = page.write_lines(left, top + size / 2, wrap(KEY, size, width), size)
    slots = Area(left, below, width, top + height - below).divide(len(TECHNIQUES), 1, size)
    for (board, advice), slot in zip(TECHNIQUES.items(), slots, strict=True):
        step, side = explain(board)[0], min(128, slot.height - 14)
        box = Area(left + 10, slot.top + 14, side, side)
        _print_board(page, box, step.scene(board))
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
    has_totals = any(entry.board.total is not None for entry in entries)
    example = EXAMPLE if has_totals else EXAMPLE_WITHOUT_TOTAL
    name = f"A puzzle with {example.total} stars" if example.total else "A puzzle"
    for x, caption, stars in (
        (middle - 24 - side, name, []),
        (middle + 24, "Its solution", solve(example)),
    ):
        page.write(x + side / 2, y - 7, caption, 0.9 * size, colour=MUTED, align="center")
        _print_board(page, Area(x, y, side, side), Scene(example, stars=stars))


def _rules_for(entries: Sequence[Entry]) -> list[str]:
    """The rules, with a word on each special cell that these puzzles have."""
    symbols = {symbol for entry in entries for row in entry.board.rows for symbol in row}
    rules = list(RULES)
    if any(entry.board.total is not None for entry in entries):
        rules.append(WITH_TOTAL)
    if any(entry.board.total is None for entry in entries):
        rules.append(WITHOUT_TOTAL)
    if HOLE in symbols:
        rules.append("A dark cell holds no star, and tells nothing.")
    if symbols & {STAR, EMPTY}:
        rules.append("Stars that are already drawn count too, and a cross marks an empty cell.")
    unless = "" if all(entry.grade for entry in entries) else " unless it says otherwise"
    return [*rules, f"Each puzzle has exactly one solution{unless}."]
