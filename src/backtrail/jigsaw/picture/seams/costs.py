"""The cost of a seam between any two edges."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.budget import Budget
from backtrail.jigsaw.picture.seams import forecasts
from backtrail.jigsaw.picture.seams.arrays import all_dots, blocks
from backtrail.jigsaw.picture.seams.edges import SIDES, Floats, Numbers
from backtrail.jigsaw.picture.seams.rims import colour_space, is_smeared, read_rims, without_smear

IMPOSSIBLE = 1000.0
"""The cost of a seam between a tile and itself."""
KEPT = 2**22
"""A puzzle with no more possible seams than this has all their costs worked out once."""
BLOCK = 256
USUAL_LENGTH = 28


class Seams:
    """Costs, in units of log likelihood: a seam that costs 1 more is e times less likely.

    Unless the puzzle is `rotated`, only edges on opposite sides may be compared.
    """

    def __init__(self, tiles: NDArray[Any], rotated: bool, budget: Budget) -> None:
        self.count = len(tiles)
        self.rotated = rotated
        self.budget = budget
        colours = colour_space(tiles)
        rims = []
        for side in SIDES:
            budget.report("Reading edges", side, 8)
            rims.append(read_rims(tiles, side, colours))
        self.smeared = min(tiles.shape[1:3]) >= 8 and is_smeared(rims)
        bands = forecasts.COMPRESSED if self.smeared else forecasts.CLEAN
        sides = []
        for side, rim in enumerate(rims):
            budget.report("Reading edges", 4 + side, 8)
            sides.append(forecasts.forecast(without_smear(rim) if self.smeared else rim, bands))
        # The slow band holds the brightness itself, whose square would drown a faint difference
        # in single precision.
        self._terms = [
            [_by_edge([side[band][part] for side in sides], precision) for part in (0, 1)]
            for band, precision in enumerate((np.float64, np.float32, np.float32))
        ]
        # A longer seam says more, but not in proportion: its pixels are far from independent.
        strength = (np.mean(tiles.shape[1:3]) / USUAL_LENGTH) ** 0.5
        self._weights = [float(band.weight * strength) for band in bands]
        self._kept: Floats | None = None
        if 4 * self.count * len(self.mates(0)) <= KEPT:
            self._kept = self._every_cost()

    def edges(self, side: int) -> Numbers:
        """That side of every tile."""
        return np.arange(side, 4 * self.count, 4)

    def mates(self, side: int) -> Numbers:
        """The edges that may meet an edge on that side of its tile."""
        return np.arange(4 * self.count) if self.rotated else self.edges((side + 2) % 4)

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        """The cost of each edge with the mate at the same index."""
        if self._kept is not None:
            return self._kept[edges, self._column(mates)]
        costs = np.empty(len(edges), np.float32)
        for part in blocks(len(edges), 16 * BLOCK):
            costs[part] = self._compare(edges[part], mates[part], np.vecdot)
        return costs

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        """Edges × mates: the cost of every pair."""
        if self._kept is not None:
            return self._kept[edges].take(self._column(mates), axis=1)
        table = np.empty((len(edges), len(mates)), np.float32)
        for rows in blocks(len(edges), 2 * BLOCK):
            for columns in blocks(len(mates), BLOCK):
                table[rows, columns] = self._compare(edges[rows], mates[columns], all_dots)
        table[(edges // 4)[:, None] == mates // 4] = IMPOSSIBLE
        return table

    def _compare(
        self, edges: Numbers, mates: Numbers, dot: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        """Sum, over the bands, the log of a mean of the two edges' surprise at each other.

        The log forgives one band that is far off. The mean leans to the less surprised edge.
        """
        self.budget.check()
        total: Any = 0
        for weight, (questions, answers) in zip(self._weights, self._terms, strict=True):
            ours = dot(questions[edges], answers[mates]).astype(np.float32, copy=False)
            theirs = dot(answers[edges], questions[mates]).astype(np.float32, copy=False)
            product = ours * theirs
            harmonic = product / (ours + theirs)
            total += weight / 2 * np.log(np.fmax(product * harmonic * harmonic, 1e-5))
        return np.asarray(total)

    def _every_cost(self) -> Floats:
        """Edge × `_column(mate)`. A seam costs the same from both sides, which halves the work."""
        kept = np.empty((4 * self.count, len(self.mates(0))), np.float32)
        for side in SIDES:
            for other in SIDES[side:] if self.rotated else SIDES[side + 2 : side + 3]:
                table = self.table(self.edges(side), self.edges(other))
                kept[side::4, slice(other, None, 4) if self.rotated else slice(None)] = table
                kept[other::4, slice(side, None, 4) if self.rotated else slice(None)] = table.T
        return kept

    def _column(self, mates: Numbers) -> Numbers:
        return mates if self.rotated else mates >> 2


def _by_edge(sides: list[Floats], precision: type[np.floating[Any]]) -> Floats:
    """The four sides' rows in the order of their edges. An oblong's short sides end in zeros."""
    rows = np.zeros((4 * len(sides[0]), max(side.shape[1] for side in sides)), precision)
    for number, side in enumerate(sides):
        rows[number::4, : side.shape[1]] = side
    return rows
