"""A book's puzzles: solved, rated, put in order and numbered. `render` lays them out."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from backtrail.core.budget import Allowance, Budget, as_budget, continued
from backtrail.core.drawable import view
from backtrail.core.errors import InputError
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Board, Cell, as_board, has_assumed_total
from backtrail.tentaizu.deduction.deducer import rate
from backtrail.tentaizu.generator.puzzles import NewPuzzle, answer_key

MAX_PUZZLES = 2000


@dataclass(frozen=True)
class Entry:
    """A numbered puzzle with its answer. It is rated only if that answer is the only one."""

    number: int
    board: Board
    stars: tuple[Cell, ...]
    grade: str | None = None
    difficulty: float | None = None


class Book:
    """Puzzles that are rated once, to be printed with or without their answers.

    They keep their order. But in a `graded` book the easiest come first, and the ambiguous last.
    """

    def __init__(self, boards: Iterable[Board | NewPuzzle], graded: bool, budget: Budget) -> None:
        if not isinstance(boards, Iterable) or isinstance(boards, str):
            raise InputError("A book is made from a list of boards, such as `parse` returns.")
        puzzles = list(islice(boards, MAX_PUZZLES + 1))
        self.check_size(len(puzzles))
        quiet = continued(Allowance(budget, math.inf), on_progress=None)
        entries = [_entry(*each, quiet) for each in enumerate(budget.track("Grading", puzzles), 1)]
        if graded:
            entries.sort(key=lambda entry: (entry.difficulty is None, entry.difficulty or 0))
        self.graded = graded
        self.entries = [replace(entry, number=number) for number, entry in enumerate(entries, 1)]

    @staticmethod
    def check_size(puzzles: int) -> None:
        if puzzles > MAX_PUZZLES:
            raise InputError(f"A book holds at most {MAX_PUZZLES:,} puzzles. Make several.")
        if not puzzles:
            raise InputError("A book needs at least one puzzle.")

    def shared_answers(self) -> list[list[int]]:
        """The numbers of puzzles that have the same answer, if it is turned or mirrored."""
        alike = defaultdict(list)
        for entry in self.entries:
            alike[answer_key(entry.board, entry.stars)].append(entry.number)
        return [numbers for numbers in alike.values() if len(numbers) > 1]

    def pdf(
        self, title: str, paper: str, per_page: int | None, answers: str, budget: Budget
    ) -> bytes:
        """The bytes of the file. The settings are those of `make_book`."""
        return bytes(view("pdf", self, title, paper, per_page, answers, budget))


def make_book(
    boards: Iterable[Board],
    title: str = "Tentaizu",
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
    budget = as_budget(budget)
    return Book(boards, graded, budget).pdf(title, paper, per_page, answers, budget)


def _entry(number: int, puzzle: Board | NewPuzzle, budget: Budget) -> Entry:
    if isinstance(puzzle, NewPuzzle):
        return Entry(number, puzzle.board, puzzle.stars, *puzzle.rating(budget))
    result = analyze(board := as_board(puzzle), budget=budget)
    if result.status == "none":
        cause = f"Puzzle {number} ({board.summary}) has no solution."
        if has_assumed_total(board):
            advice = "That total was assumed: mend the puzzle, or allow any number of stars."
            raise InputError(f"{cause} {advice}", option="stars")
        raise InputError(f"{cause} Mend it (`explain` shows where), or take it out.")
    rating = rate(board, frozenset(result.stars), budget) if result.status == "unique" else ()
    return Entry(number, board, tuple(result.stars), *rating)
