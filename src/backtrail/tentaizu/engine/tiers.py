"""The ways to the compiled code. Importing this module imports neither Numba nor NumPy."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.tiers import TunedTier
from backtrail.tentaizu.board import Board, Cell

if TYPE_CHECKING:
    from backtrail.tentaizu.engine.counter import Counted

SECONDS_A_BOARD = 0.01  # At least, so that the head start lasts for a hundred boards at most.


class Solver(NamedTuple):
    two_solutions: Callable[[Board, Budget], list[list[Cell]]]
    with_cells_proved: Callable[[Board, Budget], Board | None]


def _compile_small_boards() -> Callable[[Board], list[list[Cell]] | None]:
    from backtrail.tentaizu.engine.small_boards import two_solutions

    two_solutions(Board(["."]))
    return two_solutions


def _compile_counter() -> Callable[[Board], "Counted | None"]:
    from backtrail.tentaizu.engine.small_boards import count

    count(Board(["."]))
    return count


def _compile_solver() -> Solver:
    from backtrail.tentaizu.engine.solver import plan

    plan.compile_kernels()
    return Solver(plan.two_solutions, plan.with_cells_proved)


tuned_small_boards = TunedTier("solver for small boards", _compile_small_boards)
tuned_counter = TunedTier("counter for small boards", _compile_counter)
tuned_solver = TunedTier("tuned solver", _compile_solver)
