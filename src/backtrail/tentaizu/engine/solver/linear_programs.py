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
    """A has a 1 at each pair of `hints` and `groups`, and x lies between 0 and `sizes`."""

    hints: NDArray[np.intp]
    groups: NDArray[np.intp]
    needs: Floats
    sizes: Floats

    @classmethod
    def of(cls, region: Region) -> "Equations":
        number = {hint: place for place, hint in enumerate(region.needs)}
        hints = [number[hint] for group in region.groups for hint in group.hints]
        groups = [place for place, group in enumerate(region.groups) for _ in group.hints]
        needs = np.array(list(region.needs.values()), float)
        sizes = np.array([len(group.cells) for group in region.groups], float)
        return cls(np.array(hints), np.array(groups), needs, sizes)

    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        places = self.hints.astype(np.int32), self.groups.astype(np.int32)
        return csr_array((np.ones(len(self.hints)), places))

    def sum_by_hint(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.hints, values[self.groups]), float)

    def sum_by_group(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.groups, values[self.hints]), float)


def bound(equations: Equations, sign: int, budget: Budget) -> int:
    """No solution has fewer stars than this or, for `sign` -1, more.

    This is Lagrangian duality. Give each hint any multiplier. The stars then number `multipliers ·
    needs`, plus what each group adds over those of its hints, and that has a least value. So any
    multipliers prove a bound, and HiGHS, which only suggests the best ones, need not be believed.
    """
    multipliers = wait_for(lambda: _best_multipliers(equations, sign), budget)
    margins = sign - equations.sum_by_group(multipliers)
    proved = multipliers @ equations.needs + np.minimum(margins, 0) @ equations.sizes
    return sign * math.ceil(proved - ROUNDING_MARGIN)


def _best_multipliers(equations: Equations, sign: int) -> Floats:
    """The dual solution of the linear program in which stars may be split."""
    from scipy.optimize import linprog

    result = linprog(
        np.full(len(equations.sizes), sign),
        A_eq=equations.matrix(),
        b_eq=equations.needs,
        bounds=[(0, size) for size in equations.sizes],
        options={"time_limit": MAX_SECONDS},
    )
    return np.asarray(result.eqlin.marginals if result.success else 0 * equations.needs, float)


def parity(region: Region, budget: Budget) -> int | None:
    """0 if the region's solutions all have an even number of stars, 1 if odd, and else None.

    It is fixed if some set of hints covers every group an odd number of times. Gaussian elimination
    over GF(2) finds out. A hint's row has its need in the lowest bit, then a bit for each group.
    """
    rows = {hint: region.needs[hint] % 2 for hint in sorted(region.needs)}
    for place, group in enumerate(sorted(region.groups), 1):
        for hint in group.hints:
            rows[hint] |= 1 << place
    pivots: dict[int, int] = {}

    def reduced(row: int) -> int:
        budget.check()
        while row.bit_length() in pivots:
            row ^= pivots[row.bit_length()]
        return row

    for row in rows.values():
        if (rest := reduced(row)) > 1:
            pivots[rest.bit_length()] = rest
    rest = reduced((2 << len(region.groups)) - 2)
    return rest if rest <= 1 else None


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
