"""A region as an integer program, for HiGHS.

Learning from conflicts is poor at arguments that count, such as "no solution has fewer than 962
stars". Branch and cut is made for them, and the linear relaxation of hints is nearly exact.

HiGHS works in floating point. A solution is checked in whole numbers. A claim that there is none,
or none better, cannot be: so `plan` believes one only if a run without `presolve` agrees.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.engine.solver.relaxation import Equations, Floats

OPTIMAL, OUT_OF_TIME, INFEASIBLE = 0, 1, 2  # SciPy's statuses.
FIRST_SECONDS = 4.0


class Side(NamedTuple):
    """A constraint beside the hints: `lowest <= weights · stars <= highest`."""

    weights: Floats
    lowest: float
    highest: float


def optimise(
    equations: Equations, sign: int, sides: list[Side], budget: Budget, *, presolve: bool
) -> list[int] | None:
    """The stars in each group of a solution, or None if there is none.

    It has the fewest stars (`sign` 1), the most (-1) or any number (0). HiGHS cannot be stopped,
    so it gets a time limit, and starts again with a longer one for as long as the budget lasts.
    """
    seconds = FIRST_SECONDS
    while True:
        try:
            return optimise_within(equations, sign, sides, seconds, budget, presolve=presolve)
        except TimeoutError:
            seconds *= 3


def optimise_within(
    equations: Equations,
    sign: int,
    sides: list[Side],
    seconds: float,
    budget: Budget,
    *,
    presolve: bool,
) -> list[int] | None:
    """The same, or `TimeoutError` after so many `seconds`."""
    budget.report("Solving a wide region")
    run = functools.partial(run_highs, equations, sign, sides, seconds, presolve)
    result = wait_for(run, budget)
    # SciPy gives an error in the model the same status.
    if result.status == INFEASIBLE and "infeasible" in result.message.lower():
        return None
    if result.status == OUT_OF_TIME:
        raise TimeoutError
    if result.status != OPTIMAL or not is_solution(result.x.round(), equations, sides):
        raise LimitReached(f"HiGHS could not solve a region of this board: {result.message}")
    return [round(stars) for stars in result.x]


def is_solution(stars: Floats, equations: Equations, sides: list[Side]) -> bool:
    return bool(
        ((stars >= 0) & (stars <= equations.sizes)).all()
        and (equations.sum_by_hint(stars) == equations.needs).all()
        and all(side.lowest <= side.weights @ stars <= side.highest for side in sides)
    )


def run_highs(
    equations: Equations, sign: int, sides: list[Side], seconds: float, presolve: bool
) -> Any:
    from scipy import optimize

    constraints = [(equations.matrix(), equations.needs, equations.needs), *sides]
    return optimize.milp(
        np.full(len(equations.sizes), sign),
        integrality=1,
        bounds=optimize.Bounds(0, equations.sizes),
        constraints=[optimize.LinearConstraint(*constraint) for constraint in constraints],
        options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": presolve},
    )
