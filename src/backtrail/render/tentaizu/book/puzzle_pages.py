"""Puzzles or answers, fitted on pages. Lengths are in points."""

from collections.abc import Iterator, Sequence

from backtrail.core.words import plural
from backtrail.render.figures import MUTED
from backtrail.render.page import Area, Page
from backtrail.render.tentaizu.book.entries import Entry
from backtrail.tentaizu.board import Board

# How many boards go on a page, as (rows, columns) of slots, densest first.
LAYOUTS = {20: (5, 4), 12: (4, 3), 6: (3, 2), 4: (2, 2), 2: (2, 1), 1: (1, 1)}

PENCIL_CELL = 23  # A puzzle's cells need room to be written in.
ANSWER_CELL = 11
LARGEST_CELL = 56
GUTTER = 18
CAPTION, FOOT = 17, 9  # Above a board, and below it.

Leaf = tuple[Sequence[Entry], int]  # A page's entries, and its number of slots.


def puzzle_leaves(entries: Sequence[Entry], body: Area, per_page: int | None) -> list[Leaf]:
    return list(_leaves(entries, body, PENCIL_CELL, [per_page] if per_page else [6, 4, 2, 1]))


def answer_leaves(entries: Sequence[Entry], body: Area) -> list[Leaf]:
    return list(_leaves(entries, body, ANSWER_CELL, list(LAYOUTS)))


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


def draw_puzzles(page: Page, leaf: Leaf, answer_pages: dict[int, int]) -> None:
    """Each puzzle under its grade and total, and above its difficulty and its answer's page."""
    for entry, slot in _slots(page, leaf):
        board, notes = entry.board, []
        total = "any number of stars" if board.total is None else plural(board.total, "star")
        if entry.difficulty:
            notes.append(f"difficulty {entry.difficulty:.2f}")
        if entry.number in answer_pages:
            notes.append(f"answer on page {answer_pages[entry.number]}")
        caption = f"{entry.grade or 'several solutions'} · {total}"
        page.board(_captioned(page, entry, slot, caption, " · ".join(notes)), board, ())


def draw_answers(page: Page, leaf: Leaf) -> None:
    for entry, slot in _slots(page, leaf):
        caption = plural(len(entry.stars), "star") if entry.grade else "one of several"
        page.board(_captioned(page, entry, slot, caption), entry.board, entry.stars)


def _slots(page: Page, leaf: Leaf) -> Iterator[tuple[Entry, Area]]:
    entries, count = leaf
    return zip(entries, page.body.divide(*LAYOUTS[count], GUTTER), strict=False)


def _cell_size(board: Board, slot: Area) -> float:
    room = slot.height - CAPTION - FOOT
    return min(LARGEST_CELL, slot.width / board.width, room / board.height)


def _captioned(page: Page, entry: Entry, slot: Area, caption: str, foot: str = "") -> Area:
    """Write the words around a board in its slot, and return the board's own box."""
    cell = _cell_size(entry.board, slot)
    width, height = entry.board.width * cell, entry.board.height * cell
    top = slot.top + CAPTION + min(30, (slot.height - CAPTION - FOOT - height) / 3)
    # The words may be wider than a narrow board, but not than its slot.
    number = str(entry.number)
    wanted = page.width_of(caption, 9.5) + page.width_of(number, 12, "bold") + 12
    span = min(slot.width, max(width, wanted))
    left, shrink = slot.left + (slot.width - span) / 2, min(1, span / wanted)
    page.write(left + 1, top - 5, number, 12 * shrink, weight="bold")
    page.write(left + span - 1, top - 5, caption, 9.5 * shrink, align="right")
    if foot:
        size = min(7, 7 * slot.width / page.width_of(foot, 7))
        middle = slot.left + slot.width / 2
        page.write(middle, top + height + FOOT, foot, size, colour=MUTED, align="center")
    return Area(slot.left + (slot.width - width) / 2, top, width, height)
