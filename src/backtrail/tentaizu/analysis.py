"""Solve a board: as the course asks, or to tell whether it has one solution, several or none."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from backtrail.answers.tentaizu import Quota, around, place_stars
from backtrail.core.budget import Budget, as_budget
from backtrail.core.drawable import Drawable
from backtrail.core.errors import LimitReached
from backtrail.core.tiers import TunedTier, can_compile
from backtrail.tentaizu.board import BLANK, STAR, Board, Cell, Rows, Total, as_board
from backtrail.tentaizu.engine import MAX_SMALL_CELLS, SECONDS_A_BOARD, region_search

Status = Literal["unique", "multiple", "none"]

# The model answer's time grows exponentially with the side. The region search's hardly does.
MAX_SIDE_FOR_ANSWER = 7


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
    found = _two_solutions(board, as_budget(budget))
    if len(found) == 2:
        return Analysis(board, "multiple", *found)
    return Analysis(board, "unique", found[0], None) if found else Analysis(board, "none", [], None)


def _two_solutions(board: Board, budget: Budget) -> list[list[Cell]]:
    """Two solutions, or all that there are if they are fewer, by the cheapest way that works."""
    budget.check()
    cells = len(board.rows) * len(board.rows[0])
    if cells <= region_search.MAX_CELLS and tuned_small_boards.can_wait():
        tuned_small_boards.spend(SECONDS_A_BOARD)
        # The caller's own stack may be deep.
        with suppress(LimitReached, RecursionError), tuned_small_boards.trial(budget) as trial:
            return list(islice(region_search.solutions(board, trial), 2))
    if not can_compile():
        return _by_sat(board, budget)
    if cells <= MAX_SMALL_CELLS and (found := tuned_small_boards.load(budget)(board)) is not None:
        return found
    from backtrail.tentaizu.engine import solver  # Late, since it imports NumPy.

    return solver.two_solutions(board, budget)


def _compile() -> Callable[[Board], list[list[Cell]] | None]:
    from backtrail.tentaizu.engine.small_boards import two_solutions

    two_solutions(Board(["."]))
    return two_solutions


tuned_small_boards = TunedTier("solver for small boards", _compile)


def _by_sat(board: Board, budget: Budget) -> list[list[Cell]]:
    """For where there is no Numba, as in a browser. Minicard takes sums as they are."""
    from pysat.solvers import Minicard

    from backtrail.core import sat

    variables = {cell: number for number, cell in enumerate(board.cells(BLANK + STAR), 1)}
    sums = [
        (number, [variables[cell] for cell in board.neighbours(hint) if cell in variables])
        for hint, number in board.hints.items()
    ]
    sums += [(1, [variables[star]]) for star in board.cells(STAR)]
    sums += [] if board.total is None else [(board.total, list(variables.values()))]
    found: list[list[Cell]] = []
    with Minicard() as solver:
        for number, terms in sums:
            if number > len(terms):
                return []
            solver.add_atmost(terms, number)
            solver.add_atmost([-term for term in terms], len(terms) - number)
        while len(found) < 2 and sat.solve(solver, budget):
            true = set(solver.get_model())
            found.append([cell for cell, variable in variables.items() if variable in true])
            solver.add_clause([-each if each in true else each for each in variables.values()])
    return found


def solve(puzzle: Rows | Board, *, total: Total = ...) -> list[Cell]:
    """The stars of one solution as `(row, column)` tuples, or `[]` if there is none.

    `total` is the number of stars, or None for any. Left out, it is 10 on a 7×7 board and any
    on others. A board may have up to 625 cells (25×25); `analyze` takes larger ones.

    >>> solve([[".", "1", ".", "1", "."]], total=1)
    [(0, 2)]
    """
    board = as_board(puzzle, total)
    if max(board.height, board.width) > MAX_SIDE_FOR_ANSWER:
        return next(region_search.solutions(board), [])
    return _by_the_model_answer(board)


def _by_the_model_answer(board: Board) -> list[Cell]:
    blanks, marked = frozenset(board.cells(BLANK)), set(board.cells(STAR))
    quotas = [
        Quota(number - len(marked & around(cell)), blanks & around(cell))
        for cell, number in board.hints.items()
    ]
    if board.total is not None:
        quotas.append(Quota(board.total - len(marked), blanks))
    return sorted(place_stars([*marked], tuple(quotas), dead_ends=set()) or [])
