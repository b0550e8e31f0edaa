"""The way to the tuned solver. Importing this module does not yet import Numba."""

from collections.abc import Callable
from typing import NamedTuple

from backtrail.budget import Budget
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.tiers import TunedTier


class Solver(NamedTuple):
    """What the `solver` module offers."""

    two_solutions: Callable[[Board, Budget], list[list[Cell]]]
    with_cells_proved: Callable[[Board, Budget], Board | None]


def _import_and_compile() -> Solver:
    from backtrail.tentaizu.engine import search, solver

    search.compile_kernels()
    return Solver(solver.two_solutions, solver.with_cells_proved)


tuned_solver = TunedTier("tuned solver", _import_and_compile)
