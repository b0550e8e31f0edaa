"""Count the paths through a region's diagram, forward and back.

Going forward, each state carries its number of partial solutions for each number of stars so far.
Going back, it carries the weight of their completions. The product of the two, on an arc, is the
weight of all solutions that use the arc, and from that come the odds of each group.
"""

import math
from collections import defaultdict

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.regions.sweep import Diagram, Layer, TooWide, checked

ByStars = dict[int, int]
Table = dict[int, ByStars]  # For each state.

ENTRY_BYTES = 190  # An arc or a short count, with its share of the lists and dicts that hold it.
FEW_ARCS, FEW_LAYERS = 20_000, 500  # A region within both is small.
FEW_COUNTS = 100  # In a table, too few for their length to matter.
ARCS_PER_CHECK = 1000


class RegionCount:
    """A region's solutions. `ways` has their number for each count of stars.

    Unless `by_stars` is set, stars are not told apart, and every solution is filed under 0.
    """

    def __init__(self, diagram: Diagram, by_stars: bool, most_entries: int, budget: Budget) -> None:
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
            if self.entries + self.stride * size > most_entries:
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
