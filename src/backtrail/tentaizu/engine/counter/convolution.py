"""Add the regions' counts up to the total.

A region's counts are the coefficients of a polynomial, with x for a star, and the board's count is
one coefficient of their product. Neighbours are multiplied in pairs, level by level, up a tree.

The numbers are `Decimal`s, which can be either of the two things that are needed: exact, with a
multiplication that outruns `int` on millions of digits; or rounded, with no limit on the exponent.
"""

import decimal
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import zip_longest
from operator import mul

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.counter.path_counts import ByStars, share

Polynomial = list[Decimal]

DIGITS = 40  # Rounding errors stay far below the last bit of a float.
EXACT = decimal.Context(decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
ROUNDED = decimal.Context(DIGITS, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
MOST_DIGITS = 5_000_000  # In one product, which cannot be interrupted.
ZERO, ONE = Decimal(0), Decimal(1)


class Convolution:
    """The ways to share `left` stars between regions, each with its `ways`, and `spare` cells."""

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

    def weights(self) -> tuple[list[ByStars], float] | None:
        """How the rest of the board weighs each count of each region, and a spare cell's odds.

        Only the ratios within a region mean anything. None means that there is no solution.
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
            if not any(shares):
                return None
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
        if width * length > MOST_DIGITS:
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
