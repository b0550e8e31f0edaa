"""What a seam between two sides costs, for the assembly.

Nothing is known beforehand of the pictures' scale, of how exact the outlines are, or of whether
the colours mean anything. So the seams that are beyond doubt are found first: both sides choose
each other, and four such seams close a loop round a corner. Those say what a true seam is like.
"""

from dataclasses import dataclass, replace

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.costs import IMPOSSIBLE, SHORTLIST_LENGTH, SeamCosts, Shortlist
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers, clockwise
from backtrail.jigsaw.cardboard.poses import settle
from backtrail.jigsaw.cardboard.sides import Measures, Sides

SHAPE_WEIGHT = 10.0
"""The cost of a seam whose shapes differ e times as much."""
COLOUR_WEIGHTS = (8.0, 14.0, 4.0, 22.0, 0.0)
"""The same for colour. The one that closes most loops is taken, and the first of equals."""
GOOD_ERROR = 0.007
"""How far the sides of a true seam usually differ, where no loop tells."""
WORST_ERROR = 0.03
"""Loops of seams that differ by more are chance."""
LEEWAY = 12.0
"""A seam that costs this much more than the usual true one is no likelier true than false."""
KEPT = 1100
"""With up to so many pieces, each cost is kept in a table, where it is 0 until it is known."""
WALL = 12.0
"""What a flat side gains against the frame, and any other side loses."""


@dataclass(frozen=True)
class Standard:
    """What a true seam is like in this puzzle."""

    units: Floats
    """For each piece, the log of the scale at which its picture shows it."""
    error: float = GOOD_ERROR
    zoom_spread: float = 1.0
    gap: float = 0.0
    gap_spread: float = 0.05
    colour_weight: float = COLOUR_WEIGHTS[0]
    colour: float = 0.3

    def costs(self, edges: Numbers, mates: Numbers, found: Measures) -> Floats:
        """About 0 for the usual true seam. Logs forgive a side that is torn or badly lit."""
        zoom = found.zoom - self.units[edges // 4] + self.units[mates // 4]
        shape = SHAPE_WEIGHT * np.log((found.error / self.error + 0.2) / 1.2)
        size = 2.5 * np.log1p((zoom / self.zoom_spread) ** 2 / 4)
        gap = 2 * np.log1p(((found.gap - self.gap) / self.gap_spread) ** 2 / 4)
        colour = found.colour - self.colour
        return np.asarray(shape + size + gap + self.colour_weight * np.nan_to_num(colour))


class Fits(SeamCosts):
    """The costs of seams between cardboard pieces."""

    def __init__(self, sides: Sides, budget: Budget) -> None:
        self.sides, self.budget = sides, budget
        self.count, self.rotated = len(sides.flat) // 4, True
        self.walls = np.where(sides.flat, WALL, -WALL)
        size = len(sides.flat)
        self._kept = np.zeros((size, size), np.float32) if self.count <= KEPT else None
        self._likely = sides.likely_mates()
        self._edges = np.arange(len(self._likely))[:, None].repeat(self._likely.shape[1], axis=1)
        self._found = sides.measure(self._edges, self._likely)
        barred = sides.barred(self._edges, self._likely)
        self._likely_penalties = 2 * IMPOSSIBLE * barred + self._broken_rim(
            self._edges, self._likely
        )
        self.standard = Standard(np.zeros(self.count))
        for _ in range(2):
            self.standard = self._learn(*self._sure_seams(self.standard))
            trials = [replace(self.standard, colour_weight=weight) for weight in COLOUR_WEIGHTS]
            if sides.coloured.any():
                self.standard = max(trials, key=lambda trial: self._choices(trial)[2].sum())

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        if self._kept is None:
            return self._work_out(edges, mates)
        costs = self._kept[edges, mates]
        if (new := costs == 0).any():
            edges, mates = (side[new] for side in np.broadcast_arrays(edges, mates))
            costs[new] = self._kept[edges, mates] = self._work_out(edges, mates)
        return np.asarray(costs)

    def _work_out(self, edges: Numbers, mates: Numbers) -> Floats:
        costs = np.where(self.sides.barred(edges, mates), IMPOSSIBLE, 3 * LEEWAY)
        hopeful = self.sides.may_meet(edges, mates)
        edges, mates = (side[hopeful] for side in np.broadcast_arrays(edges, mates))
        found = self.sides.measure(edges, mates)
        costs[hopeful] = self.standard.costs(edges, mates, found) + self._broken_rim(edges, mates)
        return costs.astype(np.float32)

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        return self.costs(edges[:, None], mates)

    def shortlist(self) -> Shortlist:
        best = np.argsort(self._likely_costs(self.standard), axis=1)[:, :SHORTLIST_LENGTH]
        return _WaryShortlist(self, np.take_along_axis(self._likely, best, axis=1))

    def _broken_rim(self, edges: Numbers, mates: Numbers) -> Floats:
        """The cost of a flat side that ends at this seam, and is not taken up beyond it."""
        kind = 1 * self.sides.straight + self.sides.flat  # 2 is surely flat, and 0 surely not.
        before = abs(kind[clockwise(edges, -1)] - kind[clockwise(mates, 1)])
        after = abs(kind[clockwise(edges, 1)] - kind[clockwise(mates, -1)])
        return np.asarray(WALL * ((before == 2) | (after == 2)))

    def _likely_costs(self, standard: Standard) -> Floats:
        self.budget.check()
        costs = standard.costs(self._edges, self._likely, self._found)
        return np.asarray(costs + self._likely_penalties)

    def _choices(self, standard: Standard) -> tuple[Numbers, Mask, Mask]:
        """Each side's best mate, whether that chooses it too, and whether they are in a loop."""
        costs = self._likely_costs(standard)
        edges = np.arange(len(costs))
        mates = self._likely[edges, costs.argmin(axis=1)]
        mutual = (mates[mates] == edges) & (costs.min(axis=1) < IMPOSSIBLE)
        at, looped = edges, mutual.copy()
        for step in range(4):
            # Back after two steps is no loop: two pieces cannot meet along two sides.
            looped &= mutual[at] & ((at != edges) | (step == 0))
            at = clockwise(mates[at])
        return mates, mutual, looped & (at == edges)

    def _sure_seams(self, standard: Standard) -> tuple[Numbers, Numbers, bool]:
        """Edges and their mates, and whether loops vouch for them."""
        mates, mutual, looped = self._choices(standard)
        edges = np.flatnonzero(looped if looped.any() else mutual)
        return edges, mates[edges], bool(looped.any())

    def _learn(self, edges: Numbers, mates: Numbers, vouched: bool) -> Standard:
        if not len(edges):
            return self.standard
        found = self.sides.measure(edges, mates)
        units, spread = self._scales(edges // 4, mates // 4, found.zoom)
        standard = replace(self.standard, units=units, zoom_spread=spread)
        if not np.isnan(found.colour).all():
            standard = replace(standard, colour=float(np.nanmedian(found.colour)))
        error, gap = float(np.median(found.error)), float(np.median(found.gap))
        if not vouched or error > WORST_ERROR:
            return replace(standard, zoom_spread=min(spread, 0.03))
        spread = _spread(found.gap - gap)
        return replace(standard, error=max(error, 0.003), gap=gap, gap_spread=spread)

    def _scales(self, ours: Numbers, theirs: Numbers, zooms: Floats) -> tuple[Floats, float]:
        """The scale of each piece's picture, and how far true seams then differ in size.

        Either all pictures have one scale, or each is judged by the size of its pieces. Those
        that hold several pieces are then set exactly, by the seams that run between pictures.
        """
        views = self.sides.views
        counts = np.bincount(views)
        by_size = np.bincount(views, self.sides.log_sizes) / np.maximum(counts, 1)

        def left(units: Floats) -> Floats:
            return np.asarray(zooms - units[views[ours]] + units[views[theirs]])

        units = min(0 * by_size, by_size, key=lambda units: np.abs(left(units)).mean())
        wishes = left(units).clip(-0.1, 0.1)
        units = units + settle(views[ours], views[theirs], wishes, np.where(counts > 3, 2, 1e3))
        return units[views], _spread(left(units))


def _spread(values: Floats) -> float:
    """A standard deviation that ignores outliers, and that few values cannot make too small."""
    return float(max(1.5 * np.median(np.abs(values)), 0.006) + 0.05 / len(values))


class _WaryShortlist(Shortlist):
    """A side's true mate may be missing, so a bad seam gains nothing by having worse rivals."""

    def __init__(self, fits: Fits, candidates: Numbers) -> None:
        super().__init__(fits, candidates)
        self.half_par = np.minimum(self.costs[:, 1], LEEWAY) / 2
