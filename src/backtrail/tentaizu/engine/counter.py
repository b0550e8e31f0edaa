"""The exact counter: sweep each region, count its diagram's paths, and add the regions up.

Paths are counted as in the forward-backward algorithm. Going forward, each state carries its number
of partial solutions for each number of stars so far. Going back, it carries the weight of their
completions. The product of the two, on an arc, is the weight of all solutions that use the arc,
and from that come the odds of each group.
"""

import decimal
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import zip_longest
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Board
from backtrail.tentaizu.engine.regions import partition_of
from backtrail.tentaizu.engine.sweep import Diagram, Layer, TooWide, checked, sweep

MAX_MEGABYTES = 1000

ByStars = dict[int, int]
Table = dict[int, ByStars]  # For each state.

ENTRY_BYTES = 190  # An arc or a short count, with its share of the lists and dicts that hold it.
FEW_ARCS, FEW_LAYERS = 20_000, 500  # A region within both is small.
FEW_COUNTS = 100  # In a table, too few for their length to matter.
ARCS_PER_CHECK = 1000

Polynomial = list[Decimal]

DIGITS = 40  # Rounding errors stay far below the last bit of a float.
EXACT = decimal.Context(decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
ROUNDED = decimal.Context(DIGITS, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
MAX_DIGITS = 5_000_000  # In one product, which cannot be interrupted.
ZERO, ONE = Decimal(0), Decimal(1)


class Counted(NamedTuple):
    """`probabilities` is None if there is no solution, or if nobody asked for it."""

    solutions: int
    probabilities: NDArray[np.float64] | None


def count_by_regions(board: Board, max_arcs: float, wants_odds: bool, budget: Budget) -> Counted:
    """Raise `TooWide` if a region has more than `max_arcs`, or all pass the memory limit."""
    if (partition := partition_of(board, budget)) is None:
        return Counted(0, None)
    entries = MAX_MEGABYTES * 10**6 // ENTRY_BYTES
    regions: list[RegionCount] = []
    # The largest region goes first, so that a hopeless board fails early.
    for region in sorted(partition.regions, key=lambda region: -len(region.groups)):
        budget.report("Sweeping the regions", len(regions), len(partition.regions))
        diagram = sweep(region, board.width, int(min(max_arcs, entries)), budget)
        regions.append(RegionCount(diagram, board.total is not None, entries, budget))
        if not regions[-1].ways:
            return Counted(0, None)
        entries -= regions[-1].entries

    budget.report("Adding up the regions")
    spare, ways = int(np.count_nonzero(partition.spare)), [region.ways for region in regions]
    totals = None if partition.left is None else Convolution(ways, spare, partition.left, budget)
    solutions = totals.count() if totals else math.prod(each[0] for each in ways) << spare
    if not (solutions and wants_odds):
        return Counted(solutions, None)
    weights, spare_odds = totals.weights() if totals else ([{0: 1}] * len(regions), 0.5)
    odds = np.where(partition.spare, spare_odds, partition.stars)
    for done, (counted, weight) in enumerate(zip(regions, weights, strict=True)):
        budget.report("Working out the odds", done, len(regions))
        for cells, chance in counted.odds(weight):
            odds.put(cells, chance)
    return Counted(solutions, odds)


class RegionCount:
    """A region's solutions. `ways` has their number for each count of stars.

    Unless `by_stars` is set, stars are not told apart, and every solution is filed under 0.
    """

    def __init__(self, diagram: Diagram, by_stars: bool, max_entries: int, budget: Budget) -> None:
        self.diagram, self.by_stars, self.budget = diagram, by_stars, budget
        self.entries = sum(len(layer.arcs) for layer in diagram)
        # A large region keeps only some tables, and works out those between again on the way back.
        small = self.entries <= FEW_ARCS and not (by_stars and len(diagram) > FEW_LAYERS)
        self.stride = 1 if small else math.isqrt(len(diagram))
        self.tables: list[Table] = []
        table: Table = {0: {0: 1}}
        for place, layer in enumerate(diagram):
            size = entries_in(table)
            if place % self.stride == 0:
                self.tables.append(table)
                self.entries += size
            if self.entries + self.stride * size > max_entries:
                raise TooWide
            table = self.forward(table, layer)
        self.ways = table.get(0, {})

    def forward(self, table: Table, layer: Layer) -> Table:
        following: Table = defaultdict(dict)
        for state, stars, after in checked(layer.arcs, self.budget, ARCS_PER_CHECK):
            choices, added = math.comb(len(layer.cells), stars), stars * self.by_stars
            target = following[after]
            for count, ways in table[state].items():
                target[count + added] = target.get(count + added, 0) + ways * choices
        return following

    def odds(self, weights: ByStars) -> list[tuple[list[int], float]]:
        """Each group's cells with their odds, given the weight of a solution with each count."""
        whole = sum(ways * weights[count] for count, ways in self.ways.items())
        odds = []
        ahead: Table = {0: weights}
        for block in reversed(range(len(self.tables))):
            layers = self.diagram[block * self.stride : (block + 1) * self.stride]
            tables = [self.tables[block]]
            for layer in layers[:-1]:
                tables.append(self.forward(tables[-1], layer))
            for layer in reversed(layers):
                ahead, stars = self.backward(tables.pop(), layer, ahead)
                odds.append((layer.cells, share(stars, whole * len(layer.cells))))
        return odds

    def backward(self, table: Table, layer: Layer, ahead: Table) -> tuple[Table, int]:
        """The weights before a layer, and its group's stars summed over the weighted solutions."""
        before: Table = defaultdict(dict)
        all_stars = 0
        for state, stars, after in checked(layer.arcs, self.budget, ARCS_PER_CHECK):
            choices, added = math.comb(len(layer.cells), stars), stars * self.by_stars
            source, target = before[state], ahead[after]
            through = 0
            for count, ways in table[state].items():
                weight = target[count + added] * choices
                source[count] = source.get(count, 0) + weight
                through += ways * weight
            all_stars += stars * through
        return before, all_stars


def entries_in(table: Table) -> int:
    """The memory that a table takes. Far into a long region, its counts are long numbers too."""
    counts = sum(map(len, table.values()))
    if counts <= FEW_COUNTS:
        return counts
    sample = max(next(iter(table.values())).values())
    return counts + counts * (sample.bit_length() // 8) // ENTRY_BYTES


def share(part: int, whole: int) -> float:
    """`part / whole`, but never rounded to 0 or 1, since those mean that a cell is sure.

    >>> share(0, 7), share(7, 7), share(1, 10**400) > 0, share(10**20 - 1, 10**20) < 1
    (0.0, 1.0, True, True)
    """
    chance = part / whole
    if 0 < chance < 1 or part in (0, whole):
        return chance
    return math.nextafter(chance, 0.5)


class Convolution:
    """The ways to share `left` stars between regions, each with its `ways`, and `spare` cells.

    A region's counts are the coefficients of a polynomial, with x for a star, and the board's count
    is one coefficient of their product. Neighbours are multiplied in pairs, up a tree.

    The numbers are `Decimal`s, which can be either of the two things that are needed: exact, with a
    multiplication that outruns `int` on millions of digits; or rounded, with any exponent.
    """

    def __init__(self, regions: list[ByStars], spare: int, left: int, budget: Budget) -> None:
        self.regions, self.spare, self.budget = regions, spare, budget
        # Taking out each polynomial's lowest power and common factor keeps the product small.
        self.left = left - sum(map(min, regions))
        self.factors = [math.gcd(*ways.values()) for ways in regions]
        self.leaves = [
            [Decimal(ways.get(count, 0) // factor) for count in range(min(ways), max(ways) + 1)]
            for ways, factor in zip(regions, self.factors, strict=True)
        ]

    def count(self) -> int:
        with decimal.localcontext(EXACT):
            level = self.leaves or [[ONE]]
            while len(level) > 1:
                level = paired(level, self.exact_product)
            count = sum(ways * level[0][stars] for stars, ways in self.spare_ways(len(level[0])))
        return int(count) * math.prod(self.factors)

    def weights(self) -> tuple[list[ByStars], float]:
        """How the rest of the board weighs each count of each region, and a spare cell's odds.

        Only the ratios within a region mean anything. There must be a solution.
        """
        with decimal.localcontext(ROUNDED):
            levels = [self.leaves or [[ONE]]]
            while len(levels[-1]) > 1:
                levels.append(paired(levels[-1], self.rounded_product))
            [product] = levels.pop()
            root = [ZERO] * len(product)
            for stars, ways in self.spare_ways(len(product)):
                root[stars] = +ways
            shares = list(map(mul, root, product))
            weights = [root]
            for level in reversed(levels):
                weights = list(self.handed_down(weights, level))
            by_region = [
                dict(enumerate(whole_numbers(weight), min(ways)))
                for ways, weight in zip(self.regions, weights, strict=False)
            ]
            return by_region, self.spare_odds(shares)

    def spare_ways(self, length: int) -> Iterator[tuple[int, Decimal]]:
        """For each power of the product, the ways to put the other stars on spare cells."""
        fewest, most = max(self.left - length + 1, 0), min(self.left, self.spare)
        ways = Decimal(math.comb(self.spare, fewest))
        for placed in range(fewest, most + 1):
            self.budget.check()
            yield self.left - placed, ways
            ways = EXACT.divide_int(EXACT.multiply(ways, self.spare - placed), placed + 1)

    def spare_odds(self, shares: Polynomial) -> float:
        stars = empty = ZERO
        for power, part in enumerate(shares):
            stars += (self.left - power) * part
            empty += (self.spare - self.left + power) * part
        with_star, without = whole_numbers([stars, empty])
        return share(with_star, with_star + without) if self.spare else 0.0

    def handed_down(self, above: list[Polynomial], level: list[Polynomial]) -> Iterator[Polynomial]:
        """A child's weight for a count sums its parent's over the counts of its sibling."""
        for place, child in enumerate(level):
            sibling = level[place ^ 1] if place ^ 1 < len(level) else [ONE]
            yield self.sliding_sums(above[place // 2], sibling, len(child))

    def sliding_sums(self, long: Polynomial, short: Polynomial, length: int) -> Polynomial:
        sums = []
        for start in range(length):
            self.budget.check()
            sums.append(sum(map(mul, long[start : start + len(short)], short), ZERO))
        return sums

    def rounded_product(self, first: Polynomial, second: Polynomial) -> Polynomial:
        padded = [ZERO] * (len(second) - 1) + first
        return self.sliding_sums(padded, second[::-1], len(padded))

    def exact_product(self, first: Polynomial, second: Polynomial) -> Polynomial:
        """Kronecker's trick: with x a large power of ten, each polynomial is one long number."""
        self.budget.check()
        width = (max(first) * max(second) * len(first)).adjusted() + 1
        width = max(width, max(first).adjusted() + 1, max(second).adjusted() + 1)
        length = len(first) + len(second) - 1
        if width * length > MAX_DIGITS:
            short, long = sorted((first, second), key=len)
            half = len(long) // 2
            low, high = (self.exact_product(short, part) for part in (long[:half], long[half:]))
            return [a + b for a, b in zip_longest(low, [ZERO] * half + high, fillvalue=ZERO)]
        a, b = (Decimal("".join(str(c).zfill(width) for c in p)) for p in (first, second))
        digits = str(a * b).zfill(width * length)
        return [Decimal(digits[start : start + width]) for start in range(0, len(digits), width)]


def paired(
    level: list[Polynomial], product: Callable[[Polynomial, Polynomial], Polynomial]
) -> list[Polynomial]:
    """The next level of the tree. An odd one out goes up as it is."""
    products = list(map(product, level[::2], level[1::2]))
    return products + level[2 * len(products) :]


def whole_numbers(values: Polynomial) -> list[int]:
    """Ints in the same ratios, to `DIGITS` digits."""
    smallest = min((value.adjusted() for value in values if value), default=0)
    return [int(value.scaleb(DIGITS - smallest)) for value in values]
