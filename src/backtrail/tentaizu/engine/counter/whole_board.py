"""Count a whole board: split it, sweep each region, and add up their counts."""

import math
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.board import Board
from backtrail.tentaizu.engine.counter.convolution import Convolution
from backtrail.tentaizu.engine.counter.path_counts import ENTRY_BYTES, RegionCount
from backtrail.tentaizu.engine.counter.small_board import SmallBoardCount
from backtrail.tentaizu.engine.region_search import MAX_CELLS
from backtrail.tentaizu.engine.regions.order import best_order
from backtrail.tentaizu.engine.regions.partition import Partition, lay_out
from backtrail.tentaizu.engine.regions.sweep import TooWide, sweep
from backtrail.tentaizu.engine.solver.loading import tuned_solver

MEMORY_LIMIT_MB = 1000

# A sweep with more arcs than this is worth the tuned solver's help. A small board seldom gains.
SMALL_BOARD_ARCS, LARGE_BOARD_ARCS = 500_000, 60_000


class BoardCount:
    """The counts of every region of a board, none of which is without a solution."""

    def __init__(self, layout: Partition, regions: list[RegionCount], budget: Budget) -> None:
        self.layout, self.regions, self.budget = layout, regions, budget
        self.spare = int(np.count_nonzero(layout.spare))
        ways = [region.ways for region in regions]
        self.totals = (
            None if layout.left is None else Convolution(ways, self.spare, layout.left, budget)
        )

    def count(self) -> int:
        self.budget.report("Adding up the regions")
        if self.totals is None:
            return math.prod(region.ways[0] for region in self.regions) << self.spare
        return self.totals.count()

    def probabilities(self) -> NDArray[np.float64] | None:
        """The odds of a star in each cell, or None if the total cannot be made."""
        weighing = self.totals.weights() if self.totals else ([{0: 1}] * len(self.regions), 0.5)
        if weighing is None:
            return None
        weights, spare_odds = weighing
        odds = np.where(self.layout.spare, spare_odds, self.layout.stars)
        flat = odds.reshape(-1)
        for done, (region, weight) in enumerate(zip(self.regions, weights, strict=True)):
            self.budget.report("Working out the odds", done, len(weights))
            for cells, chance in region.odds(weight):
                for cell in cells:
                    flat[cell] = chance
        return odds


def count_board(board: Board, budget: Budget) -> BoardCount | SmallBoardCount | None:
    """The board's counts, or perhaps None if its hints clash."""
    budget.check()
    if small := board.height * board.width <= MAX_CELLS:
        with suppress(TooWide):
            return SmallBoardCount(board)
    with suppress(TooWide):
        return count_regions(board, SMALL_BOARD_ARCS if small else LARGE_BOARD_ARCS, budget)
    # The solver proves cells that propagation cannot, and a wide region often falls apart there.
    if (proved := tuned_solver.load(budget).with_cells_proved(board, budget)) is None:
        return None
    with suppress(TooWide):  # As a cause, its traceback would keep the sweep's memory alive.
        return count_regions(proved, math.inf, budget)
    raise LimitReached(
        f"The hints are too entangled to count within the memory limit of {MEMORY_LIMIT_MB:,} MB. "
        "Mark the cells that you know with * or x, or find a solution with `solve`."
    )


def count_regions(board: Board, arcs_each: float, budget: Budget) -> BoardCount | None:
    """Raise `TooWide` if a region has more than `arcs_each`, or all pass the memory limit."""
    if (layout := lay_out(board, budget)) is None:
        return None
    entries = MEMORY_LIMIT_MB * 10**6 // ENTRY_BYTES
    counts = []
    # The largest region goes first, so that a hopeless board fails early.
    for done, region in enumerate(sorted(layout.regions, key=lambda region: -len(region.groups))):
        budget.report("Sweeping the regions", done, len(layout.regions))
        arcs = int(min(arcs_each, entries))
        order = best_order(region, board.width, arcs, budget)
        diagram = sweep(region, order, arcs, budget)
        counts.append(RegionCount(diagram, board.total is not None, entries, budget))
        if not counts[-1].ways:
            return None
        entries -= counts[-1].entries
    return BoardCount(layout, counts, budget)
