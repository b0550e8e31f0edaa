"""A book's pages in sequence, as a PDF with bookmarks."""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from matplotlib.figure import Figure
from pypdf import PdfWriter

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.render import figures
from backtrail.render.page import Page, checked_paper, checked_title
from backtrail.render.tentaizu.book.entries import Entry, entries_for
from backtrail.render.tentaizu.book.front_pages import (
    Heading,
    draw_contents,
    draw_cover,
    draw_title_page,
)
from backtrail.render.tentaizu.book.puzzle_pages import (
    LAYOUTS,
    Leaf,
    answer_leaves,
    draw_answers,
    draw_puzzles,
    puzzle_leaves,
)
from backtrail.render.tentaizu.book.techniques import draw_techniques
from backtrail.tentaizu.board import Board

DEFAULT_TITLE = "Tentaizu"
ANSWERS = ("back", "none", "only")
GRADED_FRONT = (Heading("Contents and rules", 2), Heading("Techniques", 3))
MOTTOES = {
    "Easy": "One number at a time is enough.",
    "Medium": "Compare numbers that share cells.",
    "Hard": "Count the stars that are left.",
    "Expert": "Suppose, and see what breaks.",
}


def make_book(
    boards: Iterable[Board],
    title: str = DEFAULT_TITLE,
    *,
    paper: str = "A4",
    per_page: int | None = None,
    graded: bool = False,
    answers: str = "back",
    budget: Budget | None = None,
) -> bytes:
    """The bytes of a PDF file with these puzzles, each with its grade and its difficulty.

    paper      `"A4"`, `"A5"` or `"Letter"`
    per_page   without it, a page takes as many puzzles as leave room to write
    graded     sort them into a section for each grade, after contents and a page of techniques
    answers    `"back"`, `"none"`, or `"only"` for the answers with no puzzles

    A puzzle with several solutions says so; one with none is an error.

    >>> make_book([Board(["1..."], total=1)], "A $1 book")[:5]
    b'%PDF-'
    """
    if answers not in ANSWERS:
        choices = listed(map(repr, ANSWERS), "or")
        raise InputError(f"The answers are {choices}, not {quoted(str(answers))}.")
    budget = as_budget(budget)
    return Book(boards, title, paper, per_page, graded, budget).pdf(answers, budget)


class Section(NamedTuple):
    """A run of pages that starts on a new one."""

    heading: Heading
    leaves: list[Leaf]

    @property
    def end(self) -> int:
        """The number of the page after it."""
        return self.heading.page + len(self.leaves)


class Book:
    """Puzzles that are rated and numbered once, to be printed with or without their answers."""

    def __init__(
        self,
        boards: Iterable[Board],
        title: str,
        paper: str,
        per_page: int | None,
        graded: bool,
        budget: Budget,
    ) -> None:
        self.title, self.paper = checked_title(title), checked_paper(paper)
        if per_page is not None and (isinstance(per_page, bool) or per_page not in list(LAYOUTS)):
            raise InputError(f"A page holds {listed(map(str, sorted(LAYOUTS)), 'or')} puzzles.")
        self.per_page, self.graded = per_page and int(per_page), graded
        self.entries = entries_for(boards, graded, budget)

    @figures.own_style()
    def pdf(self, answers: str, budget: Budget) -> bytes:
        """The file, with the answers as one of `ANSWERS` says."""
        body = Page(self.paper).body
        sections: list[Section] = []
        for name, entries in self._groups() if answers != "only" else ():
            first = sections[-1].end if sections else 2 + len(GRADED_FRONT) * self.graded
            leaves = puzzle_leaves(entries, body, self.per_page)
            sections.append(Section(Heading(name, first, _span(entries)), leaves))
        key = Section(
            Heading("Answers", sections[-1].end if sections else 1),
            answer_leaves(self.entries, body) if answers != "none" else [],
        )
        headings = [*GRADED_FRONT] if self.graded and sections else []
        headings += [section.heading for section in (*sections, key) if section.leaves]

        def pages() -> Iterator[Figure]:
            for done, page in enumerate(self._pages(sections, key, headings)):
                budget.report("Laying out", done, key.end - 1)
                yield page.figure

        return _with_bookmarks(figures.render_pages(pages(), self.title), headings)

    def _groups(self) -> Iterator[tuple[str, list[Entry]]]:
        if not self.graded:
            yield "Puzzles", self.entries
            return
        for grade, entries in groupby(self.entries, key=lambda entry: entry.grade):
            yield (grade or "several solutions").capitalize(), list(entries)

    def _pages(
        self, sections: list[Section], key: Section, headings: list[Heading]
    ) -> Iterator[Page]:
        if sections and self.graded:
            yield from self._graded_front(headings)
        elif sections:
            cover = Page(self.paper, 1)
            draw_cover(cover, self.title, self.entries, key.heading.page if key.leaves else None)
            yield cover
        answer_pages = {
            entry.number: number
            for number, (entries, _) in enumerate(key.leaves, key.heading.page)
            for entry in entries
        }
        for section in (*sections, key):
            for number, leaf in enumerate(section.leaves, section.heading.page):
                page = self._framed(section.heading, number)
                if section is key:
                    draw_answers(page, leaf)
                else:
                    draw_puzzles(page, leaf, answer_pages)
                yield page

    def _graded_front(self, headings: list[Heading]) -> Iterator[Page]:
        first, (contents, techniques) = Page(self.paper, 1), GRADED_FRONT
        draw_title_page(first, self.title, self.entries)
        second = self._framed(contents._replace(name="Contents"), contents.page)
        draw_contents(second, headings[1:], self.entries)
        third = self._framed(techniques, techniques.page)
        draw_techniques(third)
        yield from (first, second, third)

    def _framed(self, heading: Heading, number: int) -> Page:
        """A page under its running head, which is larger on the first page of a section."""
        page = Page(self.paper, number)
        if number == heading.page:
            words = MOTTOES.get(heading.name, self.title)
            page.frame(heading.name, words, number, size=22 * page.scale)
        else:
            page.frame(heading.name, self.title, number, size=12 * page.scale)
        return page


def _span(entries: list[Entry]) -> str:
    first, last = entries[0], entries[-1]
    if first is last:
        return f"puzzle {first.number}"
    numbers = f"puzzles {first.number}–{last.number}"
    if not (first.difficulty and last.difficulty):
        return numbers
    return f"{numbers}, difficulty {first.difficulty:.2f}–{last.difficulty:.2f}"


def _with_bookmarks(pdf: bytes, headings: list[Heading]) -> bytes:
    """Matplotlib writes no outline, so it is added afterwards."""
    writer, buffer = PdfWriter(clone_from=io.BytesIO(pdf)), io.BytesIO()
    for heading in headings:
        writer.add_outline_item(title=heading.name, page_number=heading.page - 1)
    writer.page_mode = "/UseOutlines"
    writer.write(buffer)
    return buffer.getvalue()
