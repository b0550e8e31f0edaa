"""What each seam would cost, which is all that the assembly knows of a puzzle.

A cost alone says little: any two patches of sky fit cheaply. So seams are judged by their *gain*,
which is how far they are under *par*. An edge's par is the cost of its second-best mate, as in the
ratio test of Gallagher, "Jigsaw puzzles with pieces of unknown orientation" (2012).
"""

from typing import Protocol

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import SIDES, Floats, Numbers, blocks

BLOCK = 1024
IMPOSSIBLE = 1e6
"""The cost of a seam that cannot be, such as one between a tile and itself."""
SHORTLIST_LENGTH = 8
MAX_LOSS = 20.0
"""No seam loses more than this."""
ONE_THREAD = 2**18
"""OpenBLAS wakes its threads for a product of more multiplications than this."""


class SeamCosts(Protocol):
    """Costs, in units of log likelihood: a seam that costs 1 more is e times less likely.

    A seam costs the same from both sides. Only differences count: a plainly true seam should cost
    about 5 to 15 less than its best rival. Inherit from this class to get its defaults.
    """

    count: int
    """How many tiles there are, with their copies. Edges are numbered from 0 to `4 * count - 1`."""
    rotated: bool
    """Whether tiles may be turned. If not, only edges on opposite sides are ever compared."""
    budget: Budget
    copies: int = 1
    """How many times each tile is offered, as itself and its mirror image, say. One is placed."""
    walls: Floats | None = None
    """For each edge, what it gains by lying against the frame, if anything tells. It may lose."""

    @property
    def tile_count(self) -> int:
        """A tile's copies are numbered one after another."""
        return self.count // self.copies

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        """The cost of each edge with the mate at the same index."""

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        """Edges × mates: the cost of every pair."""

    def comparisons(self) -> list[tuple[Numbers, Numbers]]:
        """The tables, as edges and mates, in which to look for good seams. These hold them all."""
        groups = [self.edges(side)[part] for side in SIDES for part in blocks(self.count, BLOCK)]
        return [
            (edges, mates)
            for index, edges in enumerate(groups)
            for mates in groups[index:]
            if self.rotated or mates[0] % 4 == edges[0] % 4 + 2
        ]

    def edges(self, side: int) -> Numbers:
        """That side of every tile."""
        return np.arange(side, 4 * self.count, 4)

    def mates(self, side: int) -> Numbers:
        """The edges that may meet an edge on that side of its tile."""
        return np.arange(4 * self.count) if self.rotated else self.edges((side + 2) % 4)


class Shortlist:
    """Row `edge` of `mates` and of `costs` holds that edge's best mates, the cheapest first.

    They are found in blocks, so that memory grows only with the tiles.
    """

    def __init__(self, seams: SeamCosts, candidates: Numbers | None = None) -> None:
        """With `candidates`, edge × rank, an edge's mates are chosen from its row alone."""
        self.seams = seams
        self.mates = np.zeros((4 * seams.count, SHORTLIST_LENGTH), np.intp)
        self.costs = np.full(self.mates.shape, IMPOSSIBLE, np.float32)
        if candidates is None:
            self._search()
        else:
            self._rank(candidates)
        best, second = self.costs[:, :2].T
        dearest = best.max(where=best < IMPOSSIBLE, initial=best.min())
        self.half_par = np.where(second < IMPOSSIBLE, second, dearest) / 2

    def gains(self, edges: Numbers, mates: Numbers) -> Floats:
        """The gain of each edge with the mate at the same index."""
        par = self.half_par[edges] + self.half_par[mates]
        return _soften(par - self.seams.costs(edges, mates))

    def gain_table(self, edges: Numbers, mates: Numbers) -> Floats:
        """Edges × mates: the gain of every pair."""
        par = self.half_par[edges, None] + self.half_par[mates]
        return _soften(par - self.seams.table(edges, mates))

    def _search(self) -> None:
        seams = self.seams
        comparisons = seams.comparisons()
        for edges, mates in seams.budget.track("Comparing edges", comparisons):
            table = seams.table(edges, mates)
            self._offer(edges, mates, table)
            self._offer(mates, edges, table.T)

    def _rank(self, candidates: Numbers) -> None:
        for part in blocks(len(candidates), 1024):
            self.seams.budget.report("Comparing edges", part.start, len(candidates))
            edges, mates = np.arange(len(candidates))[part], candidates[part]
            costs = self.seams.costs(edges.repeat(mates.shape[1]), mates.ravel())
            self._keep_best(edges, mates, costs.reshape(mates.shape))

    def _offer(self, edges: Numbers, mates: Numbers, table: Floats) -> None:
        """Let each edge keep the best of its old mates and these."""
        improved = table.min(axis=1) < self.costs[edges, -1]
        edges, table = edges[improved], table[improved]
        length = min(SHORTLIST_LENGTH, len(mates))
        best = np.argpartition(table, length - 1, axis=1)[:, :length]
        self._keep_best(edges, mates[best], np.take_along_axis(table, best, axis=1))

    def _keep_best(self, edges: Numbers, mates: Numbers, costs: Floats) -> None:
        listed = np.where(self.costs[edges] < IMPOSSIBLE, self.mates[edges], -1)
        again = (mates[..., None] == listed[:, None]).any(axis=2)
        costs = np.hstack([self.costs[edges], np.where(again, IMPOSSIBLE, costs)])
        offered = np.hstack([self.mates[edges], mates])
        kept = np.argsort(costs, axis=1, kind="stable")[:, :SHORTLIST_LENGTH]
        self.costs[edges] = np.take_along_axis(costs, kept, axis=1)
        self.mates[edges] = np.take_along_axis(offered, kept, axis=1)


def _soften(gains: Floats) -> Floats:
    """Shrink the losses: past a point a seam is simply wrong, and it matters little how wrong."""
    return gains / (1 - np.minimum(gains, 0) / MAX_LOSS)


def all_dots(left: Floats, right: Floats) -> Floats:
    """`left @ right.T`, as a stack of products too small for threads, unless it is really large.

    Once woken, the threads spin for longer than a whole ordinary puzzle takes.
    """
    height = ONE_THREAD // right.size
    if height < 2:
        return left @ right.T
    whole = len(left) // height * height
    columns = np.ascontiguousarray(right.T)
    dots = np.empty((len(left), len(right)), left.dtype)
    stack = left[:whole].reshape(-1, height, left.shape[1])
    np.matmul(stack, columns, out=dots[:whole].reshape(-1, height, len(right)))
    np.matmul(left[whole:], columns, out=dots[whole:])
    return dots
