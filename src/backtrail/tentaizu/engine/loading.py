"""Loading the tuned solver, which takes a moment, and some seconds more on its very first use."""

from collections.abc import Callable
from typing import NamedTuple

from backtrail.budget import Budget, wait_for
from backtrail.tentaizu.board import Board, Cell


class Solver(NamedTuple):
    """What the `solver` module offers."""

    two_solutions: Callable[[Board, Budget], list[list[Cell]]]
    with_cells_proved: Callable[[Board, Budget], Board | None]


_solver: Solver | None = None


def is_loaded() -> bool:
    return _solver is not None


def load(budget: Budget) -> Solver:
    """Import Numba and compile the kernels, without going deaf to the budget or to Ctrl-C."""
    global _solver
    if _solver is None:
        budget.report("Loading the tuned solver (its first run compiles it)")
        _solver = wait_for(_import_and_compile, budget)
    return _solver


def _import_and_compile() -> Solver:
    from backtrail.tentaizu.engine import search, solver

    search.compile_kernels()
    return Solver(solver.two_solutions, solver.with_cells_proved)
