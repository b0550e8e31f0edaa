"""What linear algebra says about the stars in a region that is too wide to sweep.

The hints are equations, `A x = needs`, where x holds the stars in each group.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget, wait_for
from backtrail.tentaizu.engine.regions.partition import Region

Floats = NDArray[np.float64]

MOST_SECONDS = 30.0  # HiGHS cannot be stopped, so work that is given up must end by itself.
ROUNDING_MARGIN = 1e-6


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

    Give each hint any price. The stars then number `prices · needs`, plus what each group adds
    over the prices of its hints, and that has a least value. So every set of prices proves a
    bound, and HiGHS, which only suggests the best ones, need not be believed.
    """
    prices = wait_for(lambda: _best_prices(equations, sign), budget)
    margins = sign - equations.sum_by_group(prices)
    proved = prices @ equations.needs + np.minimum(margins, 0) @ equations.sizes
    return sign * math.ceil(proved - ROUNDING_MARGIN)


def _best_prices(equations: Equations, sign: int) -> Floats:
    """The dual solution of the linear program in which stars may be split."""
    from scipy.optimize import linprog

    result = linprog(
        np.full(len(equations.sizes), sign),
        A_eq=equations.matrix(),
        b_eq=equations.needs,
        bounds=[(0, size) for size in equations.sizes],
        options={"time_limit": MOST_SECONDS},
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
