"""A user's own measure of a board, which a search follows in place of the attacking pairs."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.queens.board.state import format_state
from backtrail.queens.lab.counted_board import CountedBoard
from backtrail.queens.lab.users_code import blame, is_needed, name_of, naming_errors, parameters_of
from backtrail.queens.problem import NQueens

Problem = Any  # An `NQueens`, a student's own class with its methods, or an instance of hers.
Measure = Callable[[Sequence[int]], object]


def is_problem(thing: object) -> bool:
    return hasattr(thing, "count_attacking_pairs")


def problem_at(problem: Problem, rows: Sequence[int]) -> Problem:
    """A new problem of the same class on this board, made without showing its menu."""
    state = format_state(rows)

    def set_state(self: Problem, *_: object) -> str:
        self.state = state
        return state

    if problem is None:
        return NQueens(len(rows), state)
    with naming_errors(name_of(problem)):
        if isinstance(problem, type):
            problem = type(problem.__name__, (problem,), {"set_state": set_state})(len(rows))
        problem = copy.copy(problem)
    problem.state = state
    if hasattr(problem, "initial_state"):  # SimpleAI's name for it.
        problem.initial_state = state
    return problem


@dataclass(frozen=True)
class Heuristic:
    """A number for each board, the lower the better.

    One that `counts_pairs` stands for the attacking pairs, so its 0 claims a solution.
    """

    name: str
    measure: Measure
    counts_pairs: bool = False

    def __call__(self, rows: Sequence[int]) -> float:
        try:
            value = self.measure(rows)
        except (Exception, SystemExit) as error:
            raise blame(self.name, error) from error
        if not isinstance(value, Real) or not -math.inf < float(value) < math.inf:
            raise InputError(
                f"{self.name} gave {value!r:.30} for the state {quoted(format_state(rows))}. "
                "It must return a finite number."
            )
        return float(value)


def find_heuristic(given: object, problem: Problem, start: Sequence[int]) -> Heuristic | None:
    """The heuristic that was given; or else the problem's own count, unless that is ours."""
    if given is None:
        count = getattr(problem, "count_attacking_pairs", NQueens.count_attacking_pairs)
        if str(getattr(count, "__module__", "")).startswith("backtrail."):
            return None
        given = problem
    if name_of(given) == "count_attacking_pairs":
        given = getattr(given, "__self__", given)
    if is_problem(given):
        template = problem_at(given, start)
        name = f"{type(template).__name__}.count_attacking_pairs"
        return Heuristic(name, _count_by(template), counts_pairs=True)
    if not callable(given):
        raise InputError(f"A heuristic is a function of a state, not {given!r:.30}.")

    name = name_of(given)
    return Heuristic(name, _measure_by(given, problem), name == "count_attacking_pairs")


def _measure_by(function: Callable[..., object], problem: Problem) -> Measure:
    """Give a function the board in the form that its first parameter's name asks for."""
    wanted = [parameter.name for parameter in parameters_of(function)][:1]
    if not wanted and is_problem(owner := getattr(function, "__self__", None)):
        return lambda rows: getattr(problem_at(owner, rows), name_of(function))()
    if wanted == ["rows"]:
        return lambda rows: function(list(rows))
    if wanted in (["problem"], ["self"]):
        return lambda rows: function(problem_at(problem, rows))
    return lambda rows: function(format_state(rows))


def _count_by(problem: Problem) -> Measure:
    """Her method may take the state, as SimpleAI's do, or find it on the problem."""
    takes_state = any(map(is_needed, parameters_of(problem.count_attacking_pairs)))

    def count(rows: Sequence[int]) -> object:
        problem.state = format_state(rows)
        return problem.count_attacking_pairs(*[problem.state] * takes_state)

    return count


class GuidedBoard(CountedBoard):
    """A board whose cost is a heuristic's. It still counts its pairs, which judge a solution."""

    def __init__(self, rows: Sequence[int], heuristic: Heuristic) -> None:
        super().__init__(rows)
        self.heuristic = heuristic
        self._last_measured: tuple[list[int], float] = [], 0

    @property
    def cost(self) -> float:
        if self._last_measured[0] != self.rows:
            self._last_measured = list(self.rows), self.heuristic(self.rows)
        return self._last_measured[1]

    def with_rows(self, rows: Sequence[int]) -> CountedBoard:
        return GuidedBoard(rows, self.heuristic)

    def costs_in(self, column: int) -> list[float]:
        return [self._cost_after(column, row) for row in range(self.n)]

    def change(self, column: int, row: int) -> float:
        return self._cost_after(column, row) - self.cost

    def promising_columns(self) -> list[int]:
        return list(range(self.n))

    def best_rows(self, column: int) -> tuple[float, list[int]]:
        costs = self.costs_in(column)
        costs[self.rows[column]] = math.inf
        least = min(costs)
        return self.cost - least, [row for row, cost in enumerate(costs) if cost == least]

    def best_moves(self) -> tuple[float, list[tuple[int, int]]]:
        """The most that one move takes off the cost, and each (column, row) that does."""
        columns = list(enumerate(map(self.best_rows, range(self.n))))
        most = max(gain for _, (gain, _) in columns)
        return most, [(c, row) for c, (gain, rows) in columns if gain == most for row in rows]

    def _cost_after(self, column: int, row: int) -> float:
        if row == self.rows[column]:
            return self.cost
        return self.heuristic([*self.rows[:column], row, *self.rows[column + 1 :]])
