"""The open squares as a SAT problem: variable s + 1 is true if square s holds a queen.

Each free column and each free row gets a clause, "at least one". One kind would do, but with both
the solver sees a row run out of squares. Every line gets "at most one": as pairs if it is short,
which propagates fastest, and else in Chen's product encoding, which needs two clauses a square.
"""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.queens.completion.position import Numbers, OpenBoard

MAX_PAIRWISE = 16
CLAUSES_PER_CONFLICT = 50  # Adding these takes about as long as a conflict does.
SLICE_CONFLICTS = 250

# Quick conflicts matter more here than simplifying, which can also take seconds at a stretch.
SETTINGS = {"inprocessing": 0, "lucky": 0, "walk": 0, "chrono": 0, "stabilizeonly": 1}

Clause = list[int]


class Formula:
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
    """The clauses, one line of the board after another."""
    new_variables = itertools.count(len(board) + 1)
    for line, squares in enumerate(board.each_line()):
        variables = (squares + 1).tolist()
        if line < 2 * board.missing:
            yield variables
        yield from _at_most_one(variables, new_variables)


def _at_most_one(variables: list[int], new_variables: Iterator[int]) -> Iterator[Clause]:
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
