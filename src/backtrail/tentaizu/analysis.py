"""Decide whether a board has one solution, several or none."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from backtrail.budget import Budget
from backtrail.tentaizu import recursive
from backtrail.tentaizu.board import Board, Cell, Rows, as_board
from backtrail.tentaizu.engine import loading

Status = Literal["unique", "multiple", "none"]


@dataclass(frozen=True)
class Analysis:
    """What `analyze` found.

    stars   a solution as sorted `(row, column)` tuples, or `[]` if there is none
    other   a second solution, or None unless the status is "multiple"
    """

    board: Board = field(repr=False)
    status: Status
    stars: list[Cell]
    other: list[Cell] | None

    def to_json(self) -> dict[str, object]:
        return {
            "status": self.status,
            "total": self.board.total,
            "stars": [list(cell) for cell in self.stars],
            "other": None if self.other is None else [list(cell) for cell in self.other],
        }

    def _repr_svg_(self) -> str:
        from backtrail.tentaizu.draw import board_svg

        verdict = {"unique": "one solution", "multiple": "several solutions", "none": "no solution"}
        first, second = set(self.stars), set(self.stars if self.other is None else self.other)
        title = f"{self.board.summary}: {verdict[self.status]}"
        return board_svg(
            self.board, title, stars=first, fresh=first ^ second, supposed=second - first
        )


def analyze(board: Board | Rows, *, budget: Budget | None = None) -> Analysis:
    """Solve a board of any size, and say whether its solution is unique. Marks are taken as given.

    >>> analyze(Board([".1.1."])).status
    'multiple'
    >>> analyze(Board([".1.1."], total=1))
    Analysis(status='unique', stars=[(0, 2)], other=None)
    """
    board = as_board(board)
    budget = budget or Budget()
    found = None if loading.is_loaded() else _head_start.two_solutions(board, budget)
    if found is None:
        loading.load(budget)
        from backtrail.tentaizu.engine.solver import two_solutions

        found = two_solutions(board, budget)
    if len(found) == 2:
        return Analysis(board, "multiple", *found)
    return Analysis(board, "unique", found[0], None) if found else Analysis(board, "none", [], None)


@dataclass
class _HeadStart:
    """The work that a process gives the readable solver before it loads the tuned one.

    One small board is solved sooner than Numba is imported. A process that has spent about that
    long on small boards, or has seen many, will gain from the tuned solver.
    """

    seconds: float = 0.3
    boards: int = 100

    def two_solutions(self, board: Board, budget: Budget) -> list[list[Cell]] | None:
        """Up to two solutions, or None if this is work for the tuned solver."""
        if self.boards <= 0 or board.height * board.width > recursive.MAX_CELLS:
            return None
        self.boards -= 1
        trial = _Trial(budget, self.seconds)
        try:
            with suppress(_TooSlow, RecursionError):  # The caller's own stack may be deep.
                return list(islice(recursive.solutions(board, trial), 2))
            return None
        finally:
            self.seconds = trial.seconds_left()


class _TooSlow(Exception):
    pass


class _Trial(Budget):
    """Another budget, and also a limit on this thread's processor time."""

    def __init__(self, budget: Budget, seconds: float) -> None:
        super().__init__()
        self.budget = budget
        self.end = time.thread_time() + seconds

    def seconds_left(self) -> float:
        return self.end - time.thread_time()

    def check(self) -> None:
        self.budget.check()
        if self.seconds_left() < 0:
            raise _TooSlow


_head_start = _HeadStart()
