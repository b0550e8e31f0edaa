"""The puzzles of a book: solved, rated, put in order and numbered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Board, Cell, as_board, has_assumed_total
from backtrail.tentaizu.deduction.grading import rate
from backtrail.tentaizu.generator.puzzles import answer_key

MOST_PUZZLES = 2000
TOO_MANY = f"A book holds at most {MOST_PUZZLES:,} puzzles. Make several."


@dataclass(frozen=True)
class Entry:
    """A numbered puzzle with its answer. It is rated only if that answer is the only one."""

    number: int
    board: Board
    stars: tuple[Cell, ...]
    grade: str | None = None
    difficulty: float | None = None


def entries_for(boards: Iterable[Board], by_difficulty: bool, budget: Budget) -> list[Entry]:
    """The boards in their own order, or the easiest first and the ambiguous last."""
    if not isinstance(boards, Iterable) or isinstance(boards, str):
        raise InputError("A book is made from a list of boards, such as `parse` returns.")
    puzzles = list(map(as_board, islice(boards, MOST_PUZZLES + 1)))
    if len(puzzles) > MOST_PUZZLES:
        raise InputError(TOO_MANY)
    if not puzzles:
        raise InputError("A book needs at least one puzzle.")
    entries = []
    for number, board in enumerate(puzzles, 1):
        budget.report("Grading", number - 1, len(puzzles))
        entries.append(_entry(number, board, _Quiet(budget)))
    if by_difficulty:
        entries.sort(key=lambda entry: (entry.difficulty is None, entry.difficulty or 0))
    return [replace(entry, number=number) for number, entry in enumerate(entries, 1)]


def shared_answers(entries: Sequence[Entry]) -> list[list[int]]:
    """The numbers of puzzles that have the same answer, if it is turned or mirrored."""
    alike = defaultdict(list)
    for entry in entries:
        alike[answer_key(entry.board, entry.stars)].append(entry.number)
    return [numbers for numbers in alike.values() if len(numbers) > 1]


def _entry(number: int, board: Board, budget: Budget) -> Entry:
    result = analyze(board, budget=budget)
    if result.status == "none":
        cause = f"Puzzle {number} ({board.summary}) has no solution."
        if has_assumed_total(board):
            advice = "That total was assumed: mend the puzzle, or allow any number of stars."
            raise InputError(f"{cause} {advice}", option="stars")
        raise InputError(f"{cause} Mend it (`explain` shows where), or take it out.")
    rating = rate(board, frozenset(result.stars), budget) if result.status == "unique" else ()
    return Entry(number, board, tuple(result.stars), *rating)


class _Quiet(Budget):
    """The same limits, without the progress of each puzzle's own stages."""

    def __init__(self, outer: Budget) -> None:
        super().__init__()
        self.outer = outer

    def check(self) -> None:
        self.outer.check()
