"""An algorithm portfolio (Gomes and Selman, 2001): three methods take turns until one answers.

Each turn is twice as long as the last. Turns are measured in steps, not in seconds, so a position
always gets the same completion.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.tiers import TunedTier
from backtrail.queens.board import Square
from backtrail.queens.completion import exact_cover, tabu_search
from backtrail.queens.completion.formula import Formula
from backtrail.queens.completion.position import Numbers, OpenBoard, Position
from backtrail.queens.large_boards import RowArray

MAX_TURN = 2**24  # In steps times missing queens: some hundredths of a second, compiled.
TABU_IN_FULL_FROM = 200  # With fewer missing queens, tabu search takes fewer steps in proportion.
STEPS_PER_CONFLICT = 4
CONFLICTS_PER_QUEEN = 5  # The most in a turn.

# What is slow to set up waits until the quick methods have had a few turns.
SAT_FROM_TURN = 2
MATCHING_AT_STEPS = 8000

HEAD_START = 0.5  # Seconds. These kernels are small, and load quickly.
STEPS_PER_CHECK = 200  # In plain Python, between looks at the clock.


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
    return _Portfolio(
        OpenBoard(Position.checked(n, placed, blocked)), as_budget(budget)
    ).solutions()


class _Portfolio:
    def __init__(self, board: OpenBoard, budget: Budget) -> None:
        self.board = board
        self.budget = budget
        self.longest_turn = MAX_TURN // max(board.missing, 32)
        self.cover = ResumableSearch(exact_cover, board, budget)
        self.tabu = ResumableSearch(tabu_search, board, budget)

    def solutions(self) -> Iterator[RowArray]:
        """The first solution that is found, then the others, which the exact cover lists."""
        queens = self._first_solution()
        if queens is None:
            return
        first = self.board.filled(queens)
        yield first.copy()
        while (outcome := self.cover.advance(self.longest_turn)) != exact_cover.EXHAUSTED:
            self.budget.check()
            if outcome == exact_cover.FOUND:
                rows = self.board.filled(self.cover.queens)
                if not np.array_equal(rows, first):
                    yield rows

    def _first_solution(self) -> Numbers | None:
        """The open squares of one solution's queens, or None if there is no solution."""
        board, formula = self.board, Formula(self.board, self.budget)
        turn, steps = 0, max(128, 4 * board.missing)
        while True:
            self.budget.report("Completing")
            if self.tabu.advance(min(steps, steps * board.missing // TABU_IN_FULL_FROM + 1)):
                return self.tabu.queens
            if outcome := self.cover.advance(steps):
                return self.cover.queens if outcome == exact_cover.FOUND else None
            if steps // 2 < MATCHING_AT_STEPS <= steps and board.lacks_room():
                return None
            conflicts = min(steps // STEPS_PER_CONFLICT, CONFLICTS_PER_QUEEN * board.missing)
            if turn >= SAT_FROM_TURN and (answer := formula.advance(conflicts)) is not None:
                return formula.queens() if answer else None
            turn, steps = turn + 1, min(2 * steps, self.longest_turn)


class ResumableSearch:
    """`exact_cover` or `tabu_search` under way: plain Python at first, and compiled if it lasts.

    Both tiers take the same steps, so the moment of the switch never changes an answer.
    """

    def __init__(self, method: ModuleType, board: OpenBoard, budget: Budget) -> None:
        self.method, self.budget = method, budget
        state = method.new_state(board)
        self.queens = state[0][: board.missing]
        self.arrays: tuple[Numbers, ...] = (board.lines, board.starts, board.squares, *state)
        self.views = [memoryview(array) for array in self.arrays]

    def advance(self, steps: int) -> Any:
        """Take up to this many steps. Returns the method's outcome, which is 0 for a pause."""
        tier = _tier(self.method)
        if tier.can_wait():
            with tier.trial(self.budget) as head_start:
                while steps > 0:
                    head_start.check()
                    if outcome := self.method.advance(min(steps, STEPS_PER_CHECK), *self.views):
                        return outcome
                    steps -= STEPS_PER_CHECK
                return 0
        return tier.load(self.budget)(steps, *self.arrays)


@cache
def _tier(method: ModuleType) -> TunedTier[Callable[..., Any]]:
    def compile_it() -> Callable[..., Any]:
        from backtrail.core.jit import kernel

        advance: Callable[..., Any] = kernel(method.advance)
        advance(0, *ResumableSearch(method, OpenBoard(Position(4)), Budget()).arrays)
        return advance

    return TunedTier("tuned search", compile_it, HEAD_START)
