"""A book of puzzles as a vector PDF with bookmarks. Lengths are in points."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.render.figures import MUTED
from backtrail.render.page import (
    PAPERS,
    Area,
    Document,
    Page,
    checked_paper,
    checked_title,
    width_of,
)
from backtrail.render.tentaizu import front_pages
from backtrail.render.tentaizu.front_pages import Heading, print_board
from backtrail.tentaizu import Board, Book, Entry

ANSWERS = ("back", "none", "only")
CONTENTS, TECHNIQUES = Heading("Contents and rules", 2), Heading("Techniques", 3)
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
        front_pages.draw_title_page(document.new_page(bound=True), title, book.entries)
        contents = _next_page(document, CONTENTS, title)
        front_pages.draw_contents(contents, [TECHNIQUES, *headings], book.entries)
        front_pages.draw_techniques(_next_page(document, TECHNIQUES, title))
    elif sections:
        answers_from = key.heading.page if key.leaves else None
        front_pages.draw_cover(document.new_page(bound=True), title, book.entries, answers_from)
    for section in (*sections, key):
        for entries, count in section.leaves:
            budget.report("Laying out", document.pages, key.end - 1)
            page = _next_page(document, section.heading, title)
            for entry, slot in zip(
                entries, page.body.divide(*LAYOUTS[count], GUTTER), strict=False
            ):
                if section is key:
                    _draw_answer(page, entry, slot)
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

    first_page = TECHNIQUES.page + 1 if book.graded else 2
    for name, group in groupby(book.entries, name_of):
        entries = list(group)
        leaves = list(
            _leaves(entries, body, PENCIL_CELL, [int(per_page)] if per_page else [6, 4, 2, 1])
        )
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
    print_board(page, _captioned(page, entry, slot, caption, " · ".join(notes)), board)


def _draw_answer(page: Page, entry: Entry, slot: Area) -> None:
    caption = plural(len(entry.stars), "star") if entry.grade else "one of several"
    print_board(page, _captioned(page, entry, slot, caption), entry.board, stars=entry.stars)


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
