"""Exact reasoning about the total: it is a sum of one feasible count from each part of the board.

part      a region, or all the spare cells
filling   how many stars lie in each of a part's groups
plan      a count for each part, such that they add up to the total

A narrow region is swept, which gives its counts exactly. A wide one starts with every count that
its linear relaxation allows, and asks an integer program about those that a plan needs. Both have:

counts             every count that the part can hold, and perhaps some that it cannot
preferred_counts   the same, the easiest to confirm first
confirm            whether it can hold so many stars; if not, that count leaves `counts`
fillings           those with a confirmed count: at least two, if it has that many
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.engine.counts import Counts, between, members
from backtrail.tentaizu.engine.regions import Flags, Partition
from backtrail.tentaizu.engine.sweep import (
    Diagram,
    Layer,
    Paths,
    Region,
    TooWide,
    sweep,
)

Floats = NDArray[np.float64]
Filling = list[int]

MAX_SECONDS = 30.0  # HiGHS cannot be stopped, so work that is given up must end by itself.
ROUNDING_MARGIN = 1e-6

OPTIMAL, OUT_OF_TIME, INFEASIBLE = 0, 1, 2  # SciPy's statuses.
FIRST_SECONDS = 4.0

# Past these, a sweep takes longer than an integer program.
MAX_GROUPS, MAX_ARCS = 150, 5000


class Side(NamedTuple):
    """A constraint beside the hints: `lowest <= weights · stars <= highest`."""

    weights: Floats
    lowest: float
    highest: float


class Program:
    """A region's hints as equations, `matrix @ x == needs`, where x holds each group's stars.

    Learning from conflicts is poor at arguments that count, such as "no solution has fewer than 962
    stars". Branch and cut, by HiGHS, is made for them. But HiGHS works in floating point. A
    solution is checked in whole numbers. A claim that there is none, or none better, cannot be: so
    it is believed only if a run without `presolve` agrees.
    """

    def __init__(self, region: Region, budget: Budget, presolve: bool = True) -> None:
        from scipy.sparse import csr_array

        self.budget, self.presolve = budget, presolve
        number = {hint: place for place, hint in enumerate(region.needs)}
        hints = [number[hint] for group in region.groups for hint in group.hints]
        groups = [place for place, group in enumerate(region.groups) for _ in group.hints]
        self.matrix = csr_array((np.ones(len(hints)), tuple(np.array([hints, groups], np.int32))))
        self.needs = np.array(list(region.needs.values()), float)
        self.sizes = np.array([len(group.cells) for group in region.groups], float)

    def bound(self, sign: int) -> int:
        """No solution has fewer stars than this or, for `sign` -1, more.

        This is Lagrangian duality. Give each hint any multiplier. The stars then number
        `multipliers · needs`, plus what each group adds over those of its hints, and that has a
        least value. So HiGHS, which only suggests the best multipliers, need not be believed.
        """
        from scipy.optimize import linprog

        costs, bounds = np.full(len(self.sizes), sign), [(0, size) for size in self.sizes]
        relaxed = partial(linprog, costs, A_eq=self.matrix, b_eq=self.needs, bounds=bounds)
        result = wait_for(lambda: relaxed(options={"time_limit": MAX_SECONDS}), self.budget)
        multipliers = result.eqlin.marginals if result.success else 0 * self.needs
        margins = sign - self.matrix.T @ multipliers
        proved: float = multipliers @ self.needs + np.minimum(margins, 0) @ self.sizes
        return sign * math.ceil(proved - ROUNDING_MARGIN)

    def optimise(self, sign: int, sides: list[Side]) -> Filling | None:
        """A solution with the fewest stars (`sign` 1), the most (-1) or any number (0), or None.

        HiGHS starts again with ever longer time limits, for as long as the budget lasts.
        """
        seconds = FIRST_SECONDS
        while True:
            with suppress(TimeoutError):
                return self.optimise_within(seconds, sign, sides)
            seconds *= 3

    def optimise_within(self, seconds: float, sign: int, sides: list[Side]) -> Filling | None:
        """The same, or `TimeoutError` after so many `seconds`."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        self.budget.report("Solving a wide region")
        constraints: list[Any] = [(self.matrix, self.needs, self.needs), *sides]
        run = partial(
            milp,
            np.full(len(self.sizes), sign),
            integrality=1,
            bounds=Bounds(0, self.sizes),
            constraints=[LinearConstraint(*constraint) for constraint in constraints],
            options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": self.presolve},
        )
        result = wait_for(run, self.budget)
        # SciPy gives an error in the model the same status.
        if result.status == INFEASIBLE and "infeasible" in result.message.lower():
            return None
        if result.status == OUT_OF_TIME:
            raise TimeoutError
        if result.status == OPTIMAL:
            stars = result.x.round()
            met = (np.all((low <= a @ stars) & (a @ stars <= high)) for a, low, high in constraints)
            if all(met) and np.all((stars >= 0) & (stars <= self.sizes)):
                return list(map(int, stars))
        raise LimitReached(f"HiGHS could not solve a region of this board: {result.message}")


class Swept:
    """A part with a diagram."""

    def __init__(self, diagram: Diagram) -> None:
        self.groups = [layer.cells for layer in diagram]
        self.paths = Paths([layer.arcs for layer in diagram])
        self.counts = self.paths.counts

    def preferred_counts(self) -> list[int]:
        return members(self.counts)

    def confirm(self, count: int) -> bool:
        return True

    def fillings(self, count: int) -> Iterator[Filling]:
        return self.paths.with_count(count)


class Wide:
    """A region too wide to sweep. It is asked for few stars (`sign` 1) or for many (-1)."""

    def __init__(self, region: Region, sign: int, program: Program) -> None:
        self.groups = [group.cells for group in region.groups]
        self.sign, self.program = sign, program
        self.is_unconfirmed = False  # Whether only HiGHS's word has ruled something out.
        self.known: dict[int, Filling] = {}
        self.size = sum(map(len, self.groups))
        self.counts = self.onwards_from(program.bound(sign))

    def onwards_from(self, count: int) -> Counts:
        """`count`, and the counts that are less extreme."""
        return between(max(count, 0), self.size) if self.sign > 0 else between(0, count)

    def preferred_counts(self) -> list[int]:
        return sorted(members(self.counts)[:: self.sign], key=lambda count: count not in self.known)

    def confirm(self, count: int) -> bool:
        """Find the nearest count that is no more extreme, and strike out all before it."""
        if count not in self.known:
            doubtful = self.onwards_from(count)
            limits = (count, self.size) if self.sign > 0 else (0, count)
            # A constraint that the hints imply would only slow the program down.
            sides = [Side(np.ones(len(self.groups)), *limits)] if self.counts & ~doubtful else []
            filling = self.program.optimise(self.sign, sides)
            if filling is not None:
                self.known[sum(filling)] = filling
                doubtful &= ~self.onwards_from(sum(filling))
            self.is_unconfirmed |= bool(self.counts & doubtful)
            self.counts &= ~doubtful
        return count in self.known

    def fillings(self, count: int) -> Iterator[Filling]:
        first = self.known[count]
        yield first
        # Only asked for when each group is full or empty, so another must move a star out of one.
        stay = Side(np.sign(first).astype(float), 0, count - 1)
        if second := self.program.optimise(0, [Side(np.ones(len(first)), count, count), stay]):
            yield second
        else:
            self.is_unconfirmed = True


class Totals:
    """The parts of a board. `sign` is 1 if its solutions tend to have too many stars, else -1."""

    def __init__(
        self, partition: Partition, left: int, sign: int, budget: Budget, presolve: bool
    ) -> None:
        self.partition, self.left, self.budget = partition, left, budget
        self.wide: list[Wide] = []
        swept = []
        for region in partition.regions:
            with suppress(TooWide):
                if len(region.groups) <= MAX_GROUPS:
                    swept.append(Swept(sweep(region, partition.stars.shape[1], MAX_ARCS, budget)))
                    continue
            self.wide.append(Wide(region, sign, Program(region, budget, presolve)))
        # The spare cells are one group, which no hint constrains.
        cells = np.flatnonzero(partition.spare).tolist()
        spare = Layer(cells, [(0, stars, 0) for stars in range(min(len(cells), left) + 1)])
        # Plans favour the wishes of early parts, and wide regions are the hardest to please.
        self.parts: list[Swept | Wide] = [*self.wide, *swept, Swept([spare])]

    def plans(self) -> Iterator[list[int]]:
        """The plans that nothing has ruled out yet."""
        layers = [[(0, count, 0) for count in part.preferred_counts()] for part in self.parts]
        return Paths(layers).with_count(self.left)

    def confirmed_plans(self) -> Iterator[list[int]]:
        done: list[list[int]] = []
        while plan := next((plan for plan in self.plans() if plan not in done), None):
            self.budget.check()
            if all(part.confirm(count) for part, count in zip(self.parts, plan, strict=True)):
                done.append(plan)
                yield plan

    def solutions(self) -> Iterator[Flags]:
        """Solutions with the right total: at least two, if the board has that many."""
        for plan in self.confirmed_plans():
            choices = list(map(placements, self.parts, plan))
            chosen = [next(choice) for choice in choices]
            yield self.picture(chosen)
            for place in reversed(range(len(choices))):
                for other in islice(choices[place], 1):
                    yield self.picture([*chosen[:place], other, *chosen[place + 1 :]])

    def picture(self, stars: Iterable[list[int]]) -> Flags:
        picture = self.partition.stars.copy()
        picture.flat[list(chain.from_iterable(stars))] = True
        return picture


def placements(part: Swept | Wide, count: int) -> Iterator[list[int]]:
    """Ways to place `count` stars on a part's cells: at least two, if it has that many."""
    for filling in part.fillings(count):
        yield first_cells(part.groups, filling)
        if any(0 < stars < len(cells) for cells, stars in zip(part.groups, filling, strict=True)):
            yield first_cells([cells[::-1] for cells in part.groups], filling)


def first_cells(groups: Sequence[list[int]], filling: Filling) -> list[int]:
    """The cells of a filling that puts its stars at the start of each group."""
    return [cell for cells, stars in zip(groups, filling, strict=True) for cell in cells[:stars]]
