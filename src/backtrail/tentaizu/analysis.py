"""Decide whether a board has one solution, several or none."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from backtrail.core.budget import Allowance, Budget, as_budget
from backtrail.core.drawable import Drawable
from backtrail.core.errors import LimitReached
from backtrail.core.tiers import HEAD_START
from backtrail.tentaizu.board import Board, Cell, Rows, as_board
from backtrail.tentaizu.engine import region_search
from backtrail.tentaizu.engine.region_search import MAX_CELLS
from backtrail.tentaizu.engine.solver.loading import tuned_solver

Status = Literal["unique", "multiple", "none"]

LEAST_COST = 0.01  # Seconds, so the head start lasts for a hundred boards at most.


@dataclass(frozen=True)
class Analysis(Drawable):
    """What `analyze` found.

    stars   a solution as sorted `(row, column)` tuples, or `[]` if there is none
    other   a second solution, or None unless the status is "multiple"
    """

    board: Board = field(repr=False)
    status: Status
    stars: list[Cell]
    other: list[Cell] | None

    @property
    def differences(self) -> list[Cell]:
        """The cells, sorted, that are a star in just one of the two solutions."""
        return [] if self.other is None else sorted(set(self.stars) ^ set(self.other))

    def to_json(self) -> dict[str, object]:
        return {
            "status": self.status,
            "total": self.board.total,
            "stars": [list(cell) for cell in self.stars],
            "other": None if self.other is None else [list(cell) for cell in self.other],
        }


def analyze(board: Board | Rows, *, budget: Budget | None = None) -> Analysis:
    """Solve a board of any size, and say whether its solution is unique. Marks are taken as given.

    >>> analyze(Board([".1.1."])).status
    'multiple'
    >>> analyze(Board([".1.1."], total=1))
    Analysis(status='unique', stars=[(0, 2)], other=None)
    """
    board = as_board(board)
    budget = as_budget(budget)
    found = _try_the_readable_solver(board, budget)
    if found is None:
        found = tuned_solver.load(budget).two_solutions(board, budget)
    if len(found) == 2:
        return Analysis(board, "multiple", *found)
    return Analysis(board, "unique", found[0], None) if found else Analysis(board, "none", [], None)


def _try_the_readable_solver(board: Board, budget: Budget) -> list[list[Cell]] | None:
    """Up to two solutions, or None if this is work for the tuned solver."""
    if board.height * board.width > MAX_CELLS or not tuned_solver.can_wait():
        return None
    seconds = HEAD_START if tuned_solver.chosen else tuned_solver.head_start
    trial = Allowance(budget, seconds)
    try:
        return list(islice(region_search.solutions(board, trial), 2))
    except (LimitReached, RecursionError):  # The caller's own stack may be deep.
        budget.check()
        return None
    finally:
        tuned_solver.head_start -= max(seconds - trial.seconds_left(), LEAST_COST)
