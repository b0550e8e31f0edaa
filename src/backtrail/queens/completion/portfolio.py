"""An algorithm portfolio (Gomes and Selman, 2001): three methods take turns until one answers.

Each turn is twice as long as the last. Turns are measured in steps, not in seconds, so a position
always gets the same completion.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import numpy as np

from backtrail.core import sat
from backtrail.core.budget import Budget, as_budget
from backtrail.core.jit import kernel
from backtrail.core.tiers import TunedTier
from backtrail.queens.board import RowArray, Square
from backtrail.queens.completion import exact_cover, tabu_search
from backtrail.queens.completion.position import Numbers, OpenBoard, Position

MAX_TURN = 2**24  # In steps times missing queens: some hundredths of a second, compiled.
TABU_IN_FULL_FROM = 200  # With fewer missing queens, tabu search takes fewer steps in proportion.
STEPS_PER_CONFLICT = 4
CONFLICTS_PER_QUEEN = 5  # The most in a turn.

# What is slow to set up waits until the quick methods have had a few turns.
SAT_FROM_TURN = 2
MATCHING_AT_STEPS = 8000

HEAD_START = 0.5  # Seconds. These kernels are small, and load quickly.
STEPS_PER_CHECK = 200  # In plain Python, between looks at the clock.

MAX_PAIRWISE = 16
CLAUSES_PER_CONFLICT = 50  # Adding these takes about as long as a conflict does.
SLICE_CONFLICTS = 250

# Quick conflicts matter more here than simplifying, which can also take seconds at a stretch.
SETTINGS = {"inprocessing": 0, "lucky": 0, "walk": 0, "chrono": 0, "stabilizeonly": 1}

Clause = list[int]


def complete(
    n: int,
    placed: Iterable[Square] = (),
    blocked: Iterable[Square] = (),
    *,
    budget: Budget | None = None,
) -> "RowArray | None":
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
    return _solutions(OpenBoard(Position.checked(n, placed, blocked)), as_budget(budget))


def _solutions(board: OpenBoard, budget: Budget) -> Iterator[RowArray]:
    """The first solution that any method finds, then the others, which the exact cover lists."""
    cover = ResumableSearch(exact_cover, board, budget)
    longest_turn = MAX_TURN // max(board.missing, 32)
    if (queens := _take_turns(board, cover, longest_turn, budget)) is None:
        return
    first = board.filled(queens)
    yield first.copy()
    while (outcome := cover.advance(longest_turn)) != exact_cover.EXHAUSTED:
        budget.check()
        if outcome == exact_cover.FOUND and (first != (rows := board.filled(cover.queens))).any():
            yield rows


def _take_turns(
    board: OpenBoard, cover: "ResumableSearch", longest_turn: int, budget: Budget
) -> Numbers | None:
    """The open squares of one solution's queens, or None if there is no solution."""
    tabu, formula = ResumableSearch(tabu_search, board, budget), Formula(board, budget)
    turn, steps = 0, max(128, 4 * board.missing)
    while True:
        budget.report("Completing")
        if tabu.advance(min(steps, steps * board.missing // TABU_IN_FULL_FROM + 1)):
            return tabu.queens
        if outcome := cover.advance(steps):
            return cover.queens if outcome == exact_cover.FOUND else None
        if steps // 2 < MATCHING_AT_STEPS <= steps and board.lacks_room():
            return None
        conflicts = min(steps // STEPS_PER_CONFLICT, CONFLICTS_PER_QUEEN * board.missing)
        if turn >= SAT_FROM_TURN and (answer := formula.advance(conflicts)) is not None:
            return formula.queens() if answer else None
        turn, steps = turn + 1, min(2 * steps, longest_turn)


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
        advance: Callable[..., Any] = kernel(method.advance)
        advance(0, *ResumableSearch(method, OpenBoard(Position(4)), Budget()).arrays)
        return advance

    return TunedTier("tuned search", compile_it, HEAD_START)


class Formula:
    """The open squares as a SAT problem: variable s + 1 is true if square s holds a queen."""

    def __init__(self, board: OpenBoard, budget: Budget) -> None:
        self._squares = len(board)
        self._clauses_to_add = clauses(board)
        self._budget = budget

    @cached_property
    def _solver(self) -> Any:
        from pysat.solvers import Cadical195

        solver = Cadical195()
        solver.configure(SETTINGS)
        return solver

    def advance(self, conflicts: int) -> bool | None:
        """Work for about this many conflicts. Says whether there is a solution, once it knows.

        A large board has millions of clauses, so even adding them is spread over the turns.
        """
        for done in range(0, conflicts, SLICE_CONFLICTS):
            self._budget.check()
            effort = min(SLICE_CONFLICTS, conflicts - done)
            if more := list(itertools.islice(self._clauses_to_add, effort * CLAUSES_PER_CONFLICT)):
                self._solver.append_formula(more)
            elif (answer := sat.solve_slice(self._solver, effort)) is not None:
                return answer
        return None

    def queens(self) -> Numbers:
        """The squares that hold a queen in the solution."""
        return np.flatnonzero(np.array(self._solver.get_model()[: self._squares]) > 0)


def clauses(board: OpenBoard) -> Iterator[Clause]:
    """For each free column and row "at least one", and for every line "at most one".

    Columns alone would do, but with both the solver sees a row run out of squares.
    """
    new_variables = itertools.count(len(board) + 1)
    for line, squares in enumerate(board.each_line()):
        variables = (squares + 1).tolist()
        if line < 2 * board.missing:
            yield variables
        yield from _at_most_one(variables, new_variables)


def _at_most_one(variables: list[int], new_variables: Iterator[int]) -> Iterator[Clause]:
    """As pairs, which propagate fastest, or for a long line in Chen's product encoding."""
    if len(variables) <= MAX_PAIRWISE:
        yield from ([-one, -other] for one, other in itertools.combinations(variables, 2))
        return
    # Lay the variables out in a square. Two true ones would differ in rank or in file.
    side = math.isqrt(len(variables) - 1) + 1
    ranks, files = (list(itertools.islice(new_variables, side)) for _ in range(2))
    for variable, (rank, file) in zip(variables, itertools.product(ranks, files), strict=False):
        yield [-variable, rank]
        yield [-variable, file]
    yield from _at_most_one(ranks, new_variables)
    yield from _at_most_one(files, new_variables)
