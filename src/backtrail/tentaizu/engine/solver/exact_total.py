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

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.counts import Counts, between, members
from backtrail.tentaizu.engine.regions import Flags, Partition
from backtrail.tentaizu.engine.solver import linear_programs
from backtrail.tentaizu.engine.sweep import (
    Diagram,
    Layer,
    Paths,
    Region,
    TooWide,
    best_order,
    sweep,
)

# Past these, a sweep takes longer than an integer program.
MAX_GROUPS, MAX_ARCS = 150, 5000

Filling = list[int]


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

    def __init__(self, region: Region, sign: int, budget: Budget, presolve: bool) -> None:
        self.groups = [group.cells for group in region.groups]
        self.sign = sign
        self.budget = budget
        self.presolve = presolve
        self.is_unconfirmed = False  # Whether only HiGHS's word has ruled something out.
        self.equations = linear_programs.Equations.of(region)
        self.known: dict[int, Filling] = {}
        self.size = sum(map(len, self.groups))
        self.counts = self.onwards_from(linear_programs.bound(self.equations, sign, budget))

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
            sides = [self.count_between(*limits)] if self.counts & ~doubtful else []
            filling = self.optimise(self.sign, sides)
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
        stay = linear_programs.Side(np.sign(first).astype(float), 0, count - 1)
        sides = [self.count_between(count, count), stay]
        if second := self.optimise(0, sides):
            yield second
        else:
            self.is_unconfirmed = True

    def optimise(self, sign: int, sides: list[linear_programs.Side]) -> Filling | None:
        return linear_programs.optimise(
            self.equations, sign, sides, self.budget, presolve=self.presolve
        )

    def count_between(self, fewest: int, most: int) -> linear_programs.Side:
        return linear_programs.Side(np.ones(len(self.groups)), fewest, most)


class Totals:
    """The parts of a board. `sign` is 1 if its solutions tend to have too many stars, else -1."""

    def __init__(
        self, partition: Partition, left: int, sign: int, budget: Budget, presolve: bool = True
    ) -> None:
        self.partition, self.left, self.sign, self.budget = partition, left, sign, budget
        self.presolve = presolve
        parts = [self.part_for(region) for region in partition.regions]
        self.wide = [part for part in parts if isinstance(part, Wide)]
        swept = [part for part in parts if isinstance(part, Swept)]
        # Plans favour the wishes of early parts, and wide regions are the hardest to please.
        self.parts: list[Swept | Wide] = [*self.wide, *swept, Swept(spare_diagram(partition, left))]

    def part_for(self, region: Region) -> Swept | Wide:
        if len(region.groups) <= MAX_GROUPS:
            order = best_order(region, self.partition.stars.shape[1], MAX_ARCS, self.budget)
            with suppress(TooWide):
                return Swept(sweep(region, order, MAX_ARCS, self.budget))
        return Wide(region, self.sign, self.budget, self.presolve)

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


def spare_diagram(partition: Partition, left: int) -> Diagram:
    """The spare cells are one group, which no hint constrains."""
    cells = np.flatnonzero(partition.spare).tolist()
    return [Layer(cells, [(0, stars, 0) for stars in range(min(len(cells), left) + 1)])]


def placements(part: Swept | Wide, count: int) -> Iterator[list[int]]:
    """Ways to place `count` stars on a part's cells: at least two, if it has that many."""
    for filling in part.fillings(count):
        yield first_cells(part.groups, filling)
        if any(0 < stars < len(cells) for cells, stars in zip(part.groups, filling, strict=True)):
            yield first_cells([cells[::-1] for cells in part.groups], filling)


def first_cells(groups: Sequence[list[int]], filling: Filling) -> list[int]:
    """The cells of a filling that puts its stars at the start of each group."""
    return [cell for cells, stars in zip(groups, filling, strict=True) for cell in cells[:stars]]
