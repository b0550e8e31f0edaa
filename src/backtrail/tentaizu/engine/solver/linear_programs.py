"""Linear algebra for a region that is too wide to sweep.

The hints are equations, `A x = needs`, where x holds the stars in each group. Learning from
conflicts is poor at arguments that count, such as "no solution has fewer than 962 stars". Branch
and cut, by HiGHS, is made for them, and the linear relaxation of hints is nearly exact.

HiGHS works in floating point. A solution is checked in whole numbers. A claim that there is none,
or none better, cannot be: so `plan` believes one only if a run without `presolve` agrees.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.engine.sweep import Region

Floats = NDArray[np.float64]

MAX_SECONDS = 30.0  # HiGHS cannot be stopped, so work that is given up must end by itself.
ROUNDING_MARGIN = 1e-6

OPTIMAL, OUT_OF_TIME, INFEASIBLE = 0, 1, 2  # SciPy's statuses.
FIRST_SECONDS = 4.0


class Equations(NamedTuple):
    """`matrix @ x == needs`, with x between 0 and `sizes`."""

    matrix: Any
    needs: Floats
    sizes: Floats

    @classmethod
    def of(cls, region: Region) -> "Equations":
        from scipy.sparse import csr_array

        number = {hint: place for place, hint in enumerate(region.needs)}
        hints = [number[hint] for group in region.groups for hint in group.hints]
        groups = [place for place, group in enumerate(region.groups) for _ in group.hints]
        matrix = csr_array((np.ones(len(hints)), tuple(np.array([hints, groups], np.int32))))
        needs = np.array(list(region.needs.values()), float)
        return cls(matrix, needs, np.array([len(group.cells) for group in region.groups], float))


def bound(equations: Equations, sign: int, budget: Budget) -> int:
    """No solution has fewer stars than this or, for `sign` -1, more.

    This is Lagrangian duality. Give each hint any multiplier. The stars then number `multipliers ·
    needs`, plus what each group adds over those of its hints, and that has a least value. So any
    multipliers prove a bound, and HiGHS, which only suggests the best ones, need not be believed.
    """
    multipliers = wait_for(lambda: _best_multipliers(equations, sign), budget)
    margins = sign - equations.matrix.T @ multipliers
    proved: float = multipliers @ equations.needs + np.minimum(margins, 0) @ equations.sizes
    return sign * math.ceil(proved - ROUNDING_MARGIN)


def _best_multipliers(equations: Equations, sign: int) -> Floats:
    """The dual solution of the linear program in which stars may be split."""
    from scipy.optimize import linprog

    result = linprog(
        np.full(len(equations.sizes), sign),
        A_eq=equations.matrix,
        b_eq=equations.needs,
        bounds=[(0, size) for size in equations.sizes],
        options={"time_limit": MAX_SECONDS},
    )
    return np.asarray(result.eqlin.marginals if result.success else 0 * equations.needs, float)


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
        and (equations.matrix @ stars == equations.needs).all()
        and all(side.lowest <= side.weights @ stars <= side.highest for side in sides)
    )


def run_highs(
    equations: Equations, sign: int, sides: list[Side], seconds: float, presolve: bool
) -> Any:
    from scipy import optimize

    constraints = [(equations.matrix, equations.needs, equations.needs), *sides]
    return optimize.milp(
        np.full(len(equations.sizes), sign),
        integrality=1,
        bounds=optimize.Bounds(0, equations.sizes),
        constraints=[optimize.LinearConstraint(*constraint) for constraint in constraints],
        options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": presolve},
    )
