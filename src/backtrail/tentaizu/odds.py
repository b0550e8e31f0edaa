"""Exact counts of a board's solutions, and the odds of a star in each cell."""

import math
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget, as_budget
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.tiers import TunedTier, can_compile
from backtrail.core.words import decimal, plural
from backtrail.tentaizu.board import BLANK, Board, Cell, Rows, Scene, as_board, has_assumed_total
from backtrail.tentaizu.engine import (
    MAX_SMALL_CELLS,
    SECONDS_A_BOARD,
    counter,
    small_boards,
    solver,
)
from backtrail.tentaizu.engine.sweep import TooWide

Grid = NDArray[np.float64]

MAX_DIGITS_SHOWN = 18
# A sweep with more arcs than this is worth the tuned solver's help. A small board seldom gains.
SMALL_BOARD_ARCS, LARGE_BOARD_ARCS = 500_000, 60_000

tuned_counter = TunedTier("counter for small boards", lambda: small_boards.count(Board(["."])))


def count(board: Board | Rows, *, budget: Budget | None = None) -> int:
    """The exact number of solutions. Marks are taken as given.

    A board too entangled to count within 1,000 MB raises `LimitReached`.

    >>> count(Board([".1.1."])), count(Board([".1.1."], total=1))
    (2, 1)
    """
    return _count(as_board(board), as_budget(budget), wants_odds=False).solutions


def probabilities(board: Board | Rows, *, budget: Budget | None = None) -> Grid:
    """For each cell, the share of the solutions that have a star there.

    Only a sure cell is exactly 0.0 or 1.0. A board with no solution has no odds, and raises
    `InputError`; one too entangled to count within 1,000 MB raises `LimitReached`.

    >>> probabilities(Board([".1.....1"], total=3)).round(2)
    array([[0.5 , 0.  , 0.5 , 0.33, 0.33, 0.33, 1.  , 0.  ]])
    """
    board = as_board(board)
    odds = _count(board, as_budget(budget)).probabilities
    if odds is None:
        assumed = has_assumed_total(board)
        raise InputError(
            f"The board ({board.summary}) has no solution, so it has no odds. "
            + ("That total was assumed: try total=None." if assumed else "`explain` says why.")
        )
    return odds


@dataclass(frozen=True, eq=False, repr=False)
class Odds(Drawable):
    """A board's number of `solutions`, and its `probabilities`, which are None if it has none."""

    board: Board
    solutions: int
    probabilities: Grid | None

    def __repr__(self) -> str:
        return f"<Odds for {self.board.summary}: {self.summary}>"

    @property
    def is_summary_rounded(self) -> bool:
        return bool(self.solutions >= 10**MAX_DIGITS_SHOWN)

    @property
    def summary(self) -> str:
        """The count in a few words, such as `about 2.17 × 10^26 solutions`."""
        if not self.is_summary_rounded:
            return plural(self.solutions, "solution")
        mantissa, exponent = f"{Decimal(self.solutions):.2e}".split("e+")
        return f"about {mantissa} × 10^{exponent} solutions"

    @cached_property
    def blanks(self) -> dict[Cell, float]:
        """The odds of each blank cell, row by row."""
        if self.probabilities is None:
            return {}
        rows = self.probabilities.tolist()
        return {(row, column): rows[row][column] for row, column in self.board.cells(BLANK)}

    @property
    def uncertain(self) -> dict[Cell, float]:
        return {cell: odds for cell, odds in self.blanks.items() if 0 < odds < 1}

    @property
    def sure_stars(self) -> list[Cell]:
        return [cell for cell, odds in self.blanks.items() if odds == 1]

    @property
    def sure_empty(self) -> list[Cell]:
        return [cell for cell, odds in self.blanks.items() if odds == 0]

    @property
    def safest(self) -> list[Cell]:
        """The blank cells that are least likely to hold a star, unless all are sure to."""
        least = min(self.blanks.values(), default=1)
        return [cell for cell, odds in self.blanks.items() if odds == least < 1]

    def scene(self) -> Scene:
        """The sure cells as marks, and the others' odds, never rounded to 0% or 100%."""
        labels = {cell: _percentage(odds) for cell, odds in self.uncertain.items()}
        return Scene(self.board, stars=self.sure_stars, empty=self.sure_empty, labels=labels)

    def to_json(self) -> dict[str, object]:
        return {
            "solutions": decimal(self.solutions),
            "probabilities": None if self.probabilities is None else self.probabilities.tolist(),
            "total": self.board.total,
            "safest": [list(cell) for cell in self.safest],
        }


def count_with_odds(board: Board | Rows, *, budget: Budget | None = None) -> Odds:
    """`count` and `probabilities` from one sweep. A board with no solution is no error here.

    >>> odds = count_with_odds(Board([".1.....1"], total=3))
    >>> odds.solutions, odds.safest
    (6, [(0, 3), (0, 4), (0, 5)])
    """
    board = as_board(board)
    return Odds(board, *_count(board, as_budget(budget)))


def _count(board: Board, budget: Budget, wants_odds: bool = True) -> counter.Counted:
    budget.check()
    if is_small := board.height * board.width <= MAX_SMALL_CELLS:
        if tuned_counter.can_wait():
            tuned_counter.spend(SECONDS_A_BOARD)
        elif tuned_counter.load(budget) and (counted := small_boards.count(board)):
            return counted
    if can_compile():
        with suppress(TooWide):
            arcs = SMALL_BOARD_ARCS if is_small else LARGE_BOARD_ARCS
            return counter.count_by_regions(board, arcs, wants_odds, budget)
        # The solver proves cells that propagation cannot, and a wide region often falls apart.
        if (proved := solver.with_cells_proved(board, budget)) is None:
            return counter.Counted(0, None)
        board = proved
    with suppress(TooWide):  # As a cause, its traceback would keep the sweep's memory alive.
        return counter.count_by_regions(board, math.inf, wants_odds, budget)
    raise LimitReached(
        "The hints are too entangled to count within the memory limit of "
        f"{counter.MAX_MEGABYTES:,} MB. "
        "Mark the cells that you know with * or x, or find a solution with `solve`."
    )


def _percentage(odds: float) -> str:
    """
    >>> [_percentage(odds) for odds in (0.001, 0.126, 0.999)]
    ['<1%', '13%', '>99%']
    """
    return "<1%" if odds < 0.01 else ">99%" if odds > 0.99 else f"{odds:.0%}"
