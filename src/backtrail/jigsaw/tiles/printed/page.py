"""The cost of a seam between two tiles of print, and of a side that should be blank margin."""

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import BOTTOM, HOLE, LEFT, RIGHT, TOP, Floats, Numbers
from backtrail.jigsaw.assembly.seam_costs import IMPOSSIBLE, SeamCosts
from backtrail.jigsaw.tiles.printed.leading import line_odds
from backtrail.jigsaw.tiles.printed.shifting import shifted
from backtrail.jigsaw.tiles.printed.strokes import outline_odds, stroke_odds
from backtrail.jigsaw.tiles.printed.typesetting import typeset

STROKE_WEIGHT = 0.1
"""The rows of pixels through one stroke are far from independent."""
OUTLINE_WEIGHTS = (4.0, 1.5)
"""For tiles that hold parts of a few letters, and for those that hold several lines."""
MARGIN = 2.0
"""The log odds that a deep blank at a tile's top or bottom is the page's margin."""


class PageSeams(SeamCosts):
    """`across` and `down` are tile × tile: the log odds that the second follows the first.

    They have one more row and column, for the blank paper beyond the page's edge.
    """

    def __init__(self, ink: Floats, budget: Budget) -> None:
        self.count, self.rotated, self.budget = len(ink), False, budget
        budget.report("Learning the print")
        self._ink = ink
        *by_lines, self.pitched = line_odds(ink)
        ink = np.concatenate([ink, np.zeros_like(ink[:1])])
        weight = OUTLINE_WEIGHTS[self.pitched]
        # Down the page, the room between lines is left to `leading`.
        self.across, self.down = (
            STROKE_WEIGHT * stroke_odds(view, gaps) + weight * outline_odds(view)
            for view, gaps in ((ink, True), (ink.mT, False))
        )
        if self.pitched:
            blank = self._ink.max(axis=2) == 0
            for wall, rows in (self.down[-1], blank), (self.down[:, -1], blank[:, ::-1]):
                room = np.logical_and.accumulate(rows, axis=1).mean(axis=1)
                wall[:-1] += MARGIN * np.minimum(4 * room, 1)
        for odds, lines in zip((self.across, self.down), by_lines, strict=True):
            odds[:-1, :-1] += lines
            # Two margins that meet must gain as much as they would at the edge, and no more.
            half = odds[-1, -1] / 2
            odds[-1] -= half
            odds[:, -1] -= half
            np.fill_diagonal(odds[:-1, :-1], -IMPOSSIBLE)
        by_side = {TOP: self.down.T, RIGHT: self.across, BOTTOM: self.down, LEFT: self.across.T}
        self._odds = np.stack([by_side[side] for side in range(4)], axis=1)[:-1]
        self._odds = self._odds.reshape(4 * self.count, -1)  # Edge × tile.
        par = np.sort(self._odds[:, :-1])[:, -min(2, self.count)]
        self.walls = self._odds[:, -1] - par.clip(min=0) / 2

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        return -self._odds[edges, mates // 4]

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        return -self._odds[edges].take(mates // 4, axis=1)

    def shifted(self, poses: Numbers) -> Numbers:
        """A grid of poses with its runs of tiles put in order."""
        grid = shifted(poses // 4, self.across, self.down, self.budget)
        if not self.pitched:
            grid = typeset(grid, self._ink, self.across)
        return np.where(grid == HOLE, HOLE, 4 * grid)
