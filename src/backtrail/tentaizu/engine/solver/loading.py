"""The way to the tuned solver. Importing this module does not yet import Numba."""

from collections.abc import Callable
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.tiers import TunedTier
from backtrail.tentaizu.board import Board, Cell


class TunedSolver(NamedTuple):
    """What the `solver` module offers."""

    two_solutions: Callable[[Board, Budget], list[list[Cell]]]
    with_cells_proved: Callable[[Board, Budget], Board | None]


def _import_and_compile() -> TunedSolver:
    from backtrail.tentaizu.engine.solver import kernel_search, plan

    kernel_search.compile_kernels()
    return TunedSolver(plan.two_solutions, plan.with_cells_proved)


tuned_solver = TunedTier("tuned solver", _import_and_compile)
