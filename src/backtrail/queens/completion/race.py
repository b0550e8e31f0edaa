"""The three methods take turns, each turn twice as long as the last, until one has the answer.

Turns are measured in steps, not in seconds, so a position always gets the same completion.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.queens.board.arrays import RowArray
from backtrail.queens.board.position import Position
from backtrail.queens.board.rows import Square
from backtrail.queens.completion import exact_cover, walk
from backtrail.queens.completion.formula import Formula
from backtrail.queens.completion.open_board import Numbers, OpenBoard
from backtrail.queens.completion.resumable import ResumableSearch

LONGEST_TURN = 2**24  # In steps times missing queens: some hundredths of a second, compiled.
WALK_IN_FULL_FROM = 200  # With fewer missing queens, the walk takes fewer steps in proportion.
STEPS_PER_CONFLICT = 4
CONFLICTS_PER_QUEEN = 5  # The most in a turn.

# What is slow to set up waits until the quick methods have had a few turns.
SAT_FROM_TURN = 2
MATCHING_AT_STEPS = 8000


def complete(
    n: int,
    placed: Iterable[Square] = (),
    blocked: Iterable[Square] = (),
    *,
    budget: Budget | None = None,
) -> RowArray | None:
    """A solution with queens on the `placed` squares and none on the `blocked`, or None.

    Squares are zero-based (row, column), and a solution is each column's zero-based row. None is
    a proof: running out of `budget` raises `LimitReached`. Placed queens that attack each other
    raise an `InputError` that names them.

    >>> complete(4, placed=[(1, 0)]).tolist()
    [1, 3, 0, 2]
    >>> complete(4, placed=[(0, 0)]) is None
    True
    """
    return next(completions(n, placed, blocked, budget=budget), None)


def completions(
    n: int,
    placed: Iterable[Square] = (),
    blocked: Iterable[Square] = (),
    *,
    budget: Budget | None = None,
) -> Iterator[RowArray]:
    """Every solution of the position that `complete` takes, once each, as they are found.

    >>> sum(1 for _ in completions(8, blocked=[(0, 0)]))
    88
    """
    return _Race(OpenBoard(Position.checked(n, placed, blocked)), as_budget(budget)).solutions()


class _Race:
    def __init__(self, board: OpenBoard, budget: Budget) -> None:
        self.board = board
        self.budget = budget
        self.longest_turn = LONGEST_TURN // max(board.missing, 32)
        cover_state, walk_state = exact_cover.new_state(board), walk.new_state(board)
        self.cover_queens, self.walk_queens = cover_state[0], walk_state[0][: board.missing]
        self.cover = ResumableSearch(exact_cover.advance, board, cover_state, budget)
        self.walk = ResumableSearch(walk.advance, board, walk_state, budget)

    def solutions(self) -> Iterator[RowArray]:
        """The winner's solution, then the others, which the exact cover lists."""
        queens = self._first_solution()
        if queens is None:
            return
        first = self.board.filled(queens)
        yield first.copy()
        while (outcome := self.cover.advance(self.longest_turn)) != exact_cover.EXHAUSTED:
            self.budget.check()
            if outcome == exact_cover.FOUND:
                rows = self.board.filled(self.cover_queens)
                if not np.array_equal(rows, first):
                    yield rows

    def _first_solution(self) -> Numbers | None:
        """The open squares of one solution's queens, or None if there is no solution."""
        board, formula = self.board, Formula(self.board, self.budget)
        turn, steps = 0, max(128, 4 * board.missing)
        while True:
            self.budget.report("Completing")
            if self.walk.advance(min(steps, steps * board.missing // WALK_IN_FULL_FROM + 1)):
                return self.walk_queens
            if outcome := self.cover.advance(steps):
                return self.cover_queens if outcome == exact_cover.FOUND else None
            if steps // 2 < MATCHING_AT_STEPS <= steps and board.lacks_room():
                return None
            conflicts = min(steps // STEPS_PER_CONFLICT, CONFLICTS_PER_QUEEN * board.missing)
            if turn >= SAT_FROM_TURN and (answer := formula.advance(conflicts)) is not None:
                return formula.queens() if answer else None
            turn, steps = turn + 1, min(2 * steps, self.longest_turn)
