"""How surely the picture carries on across a seam, on a scale that needs no rivals.

A seam's *continuity* is the log of how much less its two lines of pixels differ than two unrelated
lines would, if those had the same mean and variance. It is about 2 where a pattern carries on, and
negative where the colour jumps. Two flat lines of one colour get 0, however exactly they match. A
seam's cost cannot say that, so this is what compares grids, and what doubts a cheap arrangement.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.costs import all_dots
from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.tiles.grid import TileGrid

NOISE = 5.0
"""The mean square difference, of 255, that means nothing."""
RANGE = (-1.5, 3.0)
CHANCE = 0.4
"""What a false grid may gain by having many edges to choose from."""
PLAIN = (0.6, 0.75)
"""What seldom any but the true grid reaches, and what it gains on the way."""
MAX_SAMPLES = 128
"""Along one edge."""


class Improvement(NamedTuple):
    """The mean continuity of a grid's seams as they are, and at best, and their total length."""

    before: float
    after: float
    length: float

    @property
    def merit(self) -> float:
        """Longer seams count for more, but not so much that halving the tiles would pay."""
        return float((self.after - self.before - CHANCE) * self.length**0.4)

    @property
    def is_plain(self) -> bool:
        """Seams that fitted fairly well already must gain more."""
        return self.after > PLAIN[0] and self.after - self.before > PLAIN[1] + max(self.before, 0)


def continuities(edges: Pixels, mates: Pixels) -> Floats:
    """Edges × mates, each given as line × place × channel of a standard picture."""
    scale = np.float32(255 / np.iinfo(edges.dtype).max)
    first, second = (np.multiply(lines.mT, scale, order="C") for lines in (edges, mates))
    unrelated = first.var(axis=2).mean(axis=1)[:, None] + second.var(axis=2).mean(axis=1)
    ratios = (unrelated + NOISE) / (mean_squares(first, second) + NOISE)
    return np.asarray(np.log(ratios).clip(*RANGE))


def improvement(picture: Pixels, grid: TileGrid, inset: int = 0) -> Improvement:
    """How much better the grid's edges could be paired. `inset` lines of each are passed over.

    Only the true grid gains much: on any other, each edge has its mate beside it already, or none.
    """
    before = after = length = 0.0
    axes = [
        (picture, grid.tops, grid.lefts, grid.tile),
        (picture.swapaxes(0, 1), grid.lefts, grid.tops, grid.tile[::-1]),
    ]
    for pixels, tops, lefts, (height, width) in axes:
        if len(lefts) > 1:
            ys = tops[:, None] + np.arange(0, height, 1 + height // MAX_SAMPLES)
            edges, mates = (
                np.concatenate(pixels[:, lefts + x].take(ys, axis=0).swapaxes(1, 2))
                for x in (width - 1 - inset, inset)
            )
            table = continuities(edges, mates)
            np.fill_diagonal(table, RANGE[0])
            beside = np.delete(table.diagonal(1), np.s_[len(lefts) - 1 :: len(lefts)])
            best = np.sort(table[linear_sum_assignment(table, maximize=True)])[-len(beside) :]
            before, after = before + height * beside.sum(), after + height * best.sum()
            length += height * len(beside)
    return Improvement(before / max(length, 1), after / max(length, 1), length)


def mean_squares(firsts: Floats, seconds: Floats) -> Floats:
    """The mean square difference between each of some arrays of pixels and each of others."""
    centre = firsts.mean(axis=0)  # Small numbers keep the precision that near twins need.
    a, b = ((stack - centre).reshape(len(stack), -1) for stack in (firsts, seconds))
    squares = all_dots(a, -2 * b)
    squares += np.square(a).sum(axis=1)[:, None]
    squares += np.square(b).sum(axis=1)
    return np.asarray(squares.clip(0, out=squares) / a.shape[1])
