"""The cost of a seam between any two edges."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.arrays import all_dots, blocks
from backtrail.jigsaw.assembly.edges import SIDES, Floats, Numbers
from backtrail.jigsaw.assembly.seam_costs import IMPOSSIBLE, SeamCosts
from backtrail.jigsaw.tiles.seams import forecasts
from backtrail.jigsaw.tiles.seams.neighbourhoods import neighbourhoods
from backtrail.jigsaw.tiles.seams.rims import colour_space, is_smeared, read_rims, without_smear

KEPT = 2**22
"""A puzzle with no more possible seams than this has all their costs worked out once."""
ALL_PAIRS = 4 * 10**8
"""With more possible seams than this, only the likely ones are compared."""
BLOCK = 256
"""Costs are worked out in squares of this side, which stay in the processor's cache."""
USUAL_LENGTH = 28
"""The length of seam that the bands' weights are for."""
SAMPLE = 2**14
"""How many pixels' length of tiles is enough to notice compression."""


class Seams(SeamCosts):
    """What the pixels say of each seam."""

    def __init__(
        self,
        tiles: NDArray[Any],
        rotated: bool,
        budget: Budget,
        faces: int = 1,
        gapped: bool = False,
    ) -> None:
        """`gapped` tiles have lost their outermost lines, and with them the worst of any smear."""
        self.count = len(tiles)
        self.rotated = rotated
        self.budget = budget
        self.faces = faces
        colours = colour_space(tiles)
        self.smeared = not gapped and is_smeared(
            tiles[: max(16, SAMPLE // sum(tiles.shape[1:3]))], colours
        )
        self._channels = len(colours)
        bands = (
            forecasts.COMPRESSED
            if self.smeared
            else forecasts.GAPPED
            if gapped
            else forecasts.CLEAN
        )
        self._terms = self._read_edges(tiles, colours, bands)
        # A longer seam says more, but not in proportion: its pixels are far from independent.
        strength = (np.mean(tiles.shape[1:3]) / USUAL_LENGTH) ** 0.5
        self._weights = [float(band.weight * strength) for band in bands]
        self._kept: Floats | None = None

    def comparisons(self) -> list[tuple[Numbers, Numbers]]:
        if 4 * self.count * len(self.mates(0)) <= KEPT:
            self._kept = self._every_cost()
        if 4 * self.count * len(self.mates(0)) <= ALL_PAIRS:
            return super().comparisons()
        own, backwards = forecasts.sketches(self._terms[0][1], self._channels)
        pairs = (
            [(self.mates(0),) * 2]
            if self.rotated
            else [(self.edges(s), self.mates(s)) for s in SIDES[:2]]
        )
        return [
            table
            for edges, mates in pairs
            for table in neighbourhoods(edges, own[edges], mates, backwards[mates], self.budget)
        ]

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
        return self.any_table(edges, mates)

    def any_table(self, edges: Numbers, mates: Numbers) -> Floats:
        """The same for edges of any sides, even if the tiles are not taken to be turned."""
        table = np.empty((len(edges), len(mates)), np.float32)
        for rows in blocks(len(edges), BLOCK):
            for columns in blocks(len(mates), BLOCK):
                table[rows, columns] = self._compare(edges[rows], mates[columns], all_dots)
        table[(edges // (4 * self.faces))[:, None] == mates // (4 * self.faces)] = IMPOSSIBLE
        return table

    def _read_edges(
        self, tiles: NDArray[Any], colours: Floats, bands: tuple[forecasts.Band, ...]
    ) -> list[Floats]:
        """For each band, its questions and its answers, each as edge × term."""
        lengths = forecasts.split_waves(max(tiles.shape[1:3]))
        # The slow band holds the brightness itself, whose square would drown a faint difference
        # in single precision. The rows of an oblong's short sides end in zeros.
        terms: list[Floats] = [
            np.zeros((2, self.count, 4, forecasts.row_length(waves, len(colours))), precision)
            for waves, precision in zip(lengths, (np.float64, np.float32, np.float32), strict=True)
        ]
        for part in blocks(self.count, 4 * BLOCK):
            for side in SIDES:
                self.budget.report("Reading edges", part.start, self.count)
                rim = read_rims(tiles[part], side, colours)
                found = forecasts.forecast(without_smear(rim) if self.smeared else rim, bands)
                for band, rows in zip(terms, found, strict=True):
                    band[:, part, side, : rows[0].shape[1]] = rows
        return [band.reshape(2, 4 * self.count, -1) for band in terms]

    def _compare(
        self, edges: Numbers, mates: Numbers, dot: Callable[[Floats, Floats], Floats]
    ) -> Floats:
        """Sum, over the bands, the log of the two edges' surprise at each other.

        The log forgives one band that is far off, and the less surprised edge counts for more.
        """
        self.budget.check()
        total: Any = 0
        for weight, (questions, answers) in zip(self._weights, self._terms, strict=True):
            ours = dot(questions[edges], answers[mates]).astype(np.float32, copy=False)
            theirs = dot(answers[edges], questions[mates]).astype(np.float32, copy=False)
            # The geometric mean times the harmonic mean, worked in place for speed.
            both = ours + theirs
            ours *= theirs
            harmonic = np.divide(ours, both, out=both)
            ours *= harmonic
            ours *= harmonic
            np.log(np.fmax(ours, 1e-4, out=ours), out=ours)
            ours *= weight / 2
            total += ours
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
