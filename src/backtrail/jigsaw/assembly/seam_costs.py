"""All that the assembly needs to know of a puzzle: what each seam would cost."""

from typing import Protocol

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.arrays import blocks
from backtrail.jigsaw.assembly.edges import SIDES, Floats, Numbers

BLOCK = 1024
IMPOSSIBLE = 1e6
"""The cost of a seam that cannot be, such as one between a tile and itself."""


class SeamCosts(Protocol):
    """Costs, in units of log likelihood: a seam that costs 1 more is e times less likely.

    A seam costs the same from both sides. Only differences count: a plainly true seam should cost
    about 5 to 15 less than its best rival. Inherit from this class to get its defaults.
    """

    count: int
    """How many faces there are. Their edges are numbered from 0 to `4 * count - 1`."""
    rotated: bool
    """Whether tiles may be turned. If not, only edges on opposite sides are ever compared."""
    budget: Budget
    faces: int = 1
    """How many faces each tile has, such as itself and its mirror image. One of them is laid."""
    walls: Floats | None = None
    """For each edge, what it gains by lying against the frame, if anything tells. It may lose."""

    @property
    def tile_count(self) -> int:
        """A tile's faces are numbered one after another."""
        return self.count // self.faces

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
        """That side of every face."""
        return np.arange(side, 4 * self.count, 4)

    def mates(self, side: int) -> Numbers:
        """The edges that may meet an edge on that side of its face."""
        return np.arange(4 * self.count) if self.rotated else self.edges((side + 2) % 4)
