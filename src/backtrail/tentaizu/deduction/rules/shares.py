"""Exact answers about the total, region by region.

Regions share no cell, so the stars that are left must be a sum of one count from each. A question
about one region then needs only that region's hints, and the sums that the others can make. A set
of counts is held as the bits of an int: 0b0110 means one star or two.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.working_board import WorkingBoard
from backtrail.tentaizu.engine.regions.order import best_order
from backtrail.tentaizu.engine.regions.partition import Group, Region
from backtrail.tentaizu.engine.regions.sweep import NEED_MASK, TooWide, sweep
from backtrail.tentaizu.engine.solver.paths import Counts, Paths, between, members

MOST_ARCS = 100_000  # Past this, a region is for the tuned solver.


class Shares:
    """How the regions of some hints can share the stars that are left. It may raise `TooWide`.

    The open cells that none of these hints touches are `spare`.
    """

    def __init__(self, position: WorkingBoard, hints: Iterable[Cell], budget: Budget) -> None:
        self.position, self.budget = position, budget
        self.regions = list(position.regions(hints))
        self.cells = [position.cells_around(region) for region in self.regions]
        self.spare = position.open.difference(*self.cells)
        self.counts = list(map(self.counts_of, self.regions, self.cells))

    def counts_of(self, hints: Sequence[Cell], cells: set[Cell]) -> Counts:
        """The numbers of stars that these open cells can hold while they meet these hints."""
        position = self.position
        if any(map(position.is_broken, hints)):
            return 0
        needs = {number: position.need[hint] for number, hint in enumerate(hints)}
        if max(needs.values(), default=0) > NEED_MASK:
            raise TooWide
        touching = defaultdict(list)
        for number, hint in enumerate(hints):
            for cell in position.around[hint]:
                touching[cell].append(number)
        alike = defaultdict(list)
        for (row, column), numbers in touching.items():
            alike[tuple(numbers)].append(row * position.board.width + column)
        region = Region([Group(indices, numbers) for numbers, indices in alike.items()], needs)
        order = best_order(region, position.board.width, MOST_ARCS, self.budget)
        layers = [layer.arcs for layer in sweep(region, order, MOST_ARCS, self.budget)]
        return _sums(Paths(layers).counts, between(0, len(cells) - len(touching)))

    def in_turn(self) -> Iterator[tuple[int, Counts]]:
        """Each region's number, the last first, with its counts that suit the total.

        A caller may change a region's `counts` while it is its turn.
        """
        before = list(accumulate(self.counts, _sums, initial=between(0, 0)))
        after, left = between(0, len(self.spare)), self.position.left or 0
        for number in reversed(range(len(self.regions))):
            ways = range(min(len(self.cells[number]), left) + 1)
            rest = _mirrored(after, left)
            yield number, sum(1 << stars for stars in ways if before[number] << stars & rest)
            after = _sums(after, self.counts[number])


def _sums(many: Counts, few: Counts) -> Counts:
    sums = 0
    for count in members(few):
        sums |= many << count
    return sums


def _mirrored(counts: Counts, left: int) -> Counts:
    """What each count leaves of so many stars."""
    return int(f"{counts & between(0, left):0{left + 1}b}"[::-1], 2) if left >= 0 else 0
