"""What a seam between two sides costs, for the assembly.

Nothing is known beforehand of the pictures' scale, of how exact the outlines are, or of whether
the colours mean anything. So the seams that are beyond doubt are found first: both sides choose
each other ("best buddies": Pomeranz, Shemesh and Ben-Shahar, 2011), and four such seams close a
loop round a corner. Those say what a true seam is like.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import spsolve

from backtrail.jigsaw.assembly.costs import IMPOSSIBLE, SHORTLIST_LENGTH, SeamCosts, Shortlist
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers, Shape, clockwise
from backtrail.jigsaw.cardboard.matching import Measures, Sides, nearest
from backtrail.jigsaw.cardboard.outlines import Points, as_pairs

MIN_CANDIDATES, MAX_CANDIDATES, PAIRS = 32, 128, 100_000
"""How many mates of each side are measured at the start: as many as make so many pairs in all."""
SHAPE_WEIGHT = 8.0
"""The cost of a seam whose shapes differ e times as much."""
COLOUR_WEIGHTS = (8.0, 14.0, 4.0, 22.0, 0.0)
"""The same for colour. The first is taken, unless another closes two loops more: one is chance."""
USUAL_ERROR = 0.007
"""How far the sides of a true seam usually differ, where no loop tells."""
MAX_TRUE_ERROR = 0.035
"""Loops of seams that differ by more are chance."""
MAX_PAR = 12.0
"""A seam that costs this much more than the usual true one is no likelier true than false."""
MAX_TABLE_PIECES = 1100
"""With up to so many pieces, each cost is kept in a table, where it is 0 until it is known."""
WALL = 12.0
"""What a flat side gains against the frame, and any other side loses."""
LID_WEIGHT = 12.0
"""What two sides gain by lying together on the lid, or lose by lying apart there."""
STRAYS = 0.01
"""The share of a whole box that may be strays, or shapes mistaken for pieces."""
MIN_LOOPED = 16
"""Fewer sides in loops say too little of how true seams vary."""


@dataclass(frozen=True)
class SeamModel:
    """What a true seam is like in this puzzle."""

    log_scales: Floats
    """For each piece, the log of the scale at which its picture shows it."""
    error: float = USUAL_ERROR
    zoom_spread: float = 1.0
    gap: float = 0.0
    gap_spread: float = 0.05
    overhang: float = 0.04
    kink: float = 0.2
    colour_weight: float = COLOUR_WEIGHTS[0]
    colour: float = 0.3
    allowance: float = 0.0
    """Taken off every cost, where true seams differ widely among themselves."""

    def costs(self, edges: Numbers, mates: Numbers, found: Measures) -> Floats:
        """About 0 for the usual true seam. Logs forgive a side that is torn or badly lit."""
        zoom = found.zoom - self.log_scales[edges // 4] + self.log_scales[mates // 4]
        shape = SHAPE_WEIGHT * np.log((found.error / self.error + 0.2) / 1.2)
        size = 2.5 * np.log1p((zoom / self.zoom_spread) ** 2 / 4)
        gap = 2 * np.log1p(((found.gap - self.gap) / self.gap_spread) ** 2 / 4)
        corners = 2 * np.log(((found.overhang / self.overhang) ** 2 + 3) / 4)
        corners += 2.5 * np.log(((found.kink / self.kink) ** 2 + 3) / 4)
        colour = self.colour_weight * np.nan_to_num(found.colour - self.colour)
        return np.asarray(shape + size + gap + corners + colour - self.allowance)


class Seams(SeamCosts):
    """The costs of seams between cardboard pieces.

    `on_lid` is where the middle of each side lies on the lid, in pieces, or NaN if that is unsure.
    """

    def __init__(self, sides: Sides, on_lid: Points | None = None) -> None:
        self.sides, self.budget, size = sides, sides.budget, len(sides.flat)
        self.count, self.rotated = size // 4, True
        self.walls = np.where(sides.flat, WALL, -WALL)
        self._on_lid = np.full(size, np.nan) if on_lid is None else on_lid
        is_small = self.count <= MAX_TABLE_PIECES
        self._table = np.zeros((size, size), np.float32) if is_small else None
        mates = sides.candidates(min(max(PAIRS // size, MIN_CANDIDATES), MAX_CANDIDATES))
        if on_lid is not None:
            spots = np.nan_to_num(as_pairs(on_lid), nan=-9)
            mates = np.hstack([mates, nearest(spots, spots, 3, self.budget)])
            mates.sort()
            mates = np.where(np.diff(mates, prepend=-1) == 0, np.arange(size)[:, None], mates)
        self._edges, self._mates = np.arange(size)[:, None].repeat(mates.shape[1], axis=1), mates
        self._measures = sides.measure(self._edges, mates)
        barred = sides.barred(self._edges, mates)
        self._extras = 2 * IMPOSSIBLE * barred + self._extra_costs(self._edges, mates)
        self.model = SeamModel(np.zeros(self.count))
        # In a whole box every side has a mate, so best buddies are true even without loops.
        is_whole = self.count in map(math.prod, whole_shapes(sides.flat, None))
        for _ in range(2):
            best, mutual, looped = self.best_buddies(self.model)
            edges = np.flatnonzero(looped if looped.any() else mutual)
            if len(edges):
                self._learn(edges, best[edges], are_true=bool(looped.any()) or is_whole)
            trials = [replace(self.model, colour_weight=weight) for weight in COLOUR_WEIGHTS]
            if sides.coloured.any():
                loops = [self.best_buddies(trial)[2].sum() // 4 for trial in trials]
                self.model = trials[np.argmax(loops) if max(loops) > loops[0] + 1 else 0]
        best, _, looped = self.best_buddies(self.model)
        self._allow_for(np.flatnonzero(looped), best[looped])

    def relearn(self, edges: Numbers, mates: Numbers) -> None:
        """Learn from the seams of a whole puzzle. The first loops were only the best of them."""
        self._learn(edges, mates, are_true=True)
        self._allow_for(edges, mates)
        if self._table is not None:
            self._table[:] = 0

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        if self._table is None:
            return self._work_out(edges, mates)
        costs = self._table[edges, mates]
        if (new := costs == 0).any():
            edges, mates = (side[new] for side in np.broadcast_arrays(edges, mates))
            costs[new] = self._table[edges, mates] = self._work_out(edges, mates)
        return np.asarray(costs)

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        return self.costs(edges[:, None], mates)

    def shortlist(self) -> Shortlist:
        """A side's true mate may be missing, so a bad seam gains nothing by being the least bad."""
        best = np.argsort(self._candidate_costs(self.model), axis=1)[:, :SHORTLIST_LENGTH]
        shortlist = Shortlist(self, np.take_along_axis(self._mates, best, axis=1))
        shortlist.half_par = np.minimum(shortlist.costs[:, 1], MAX_PAR) / 2
        return shortlist

    def best_buddies(self, model: SeamModel) -> tuple[Numbers, Mask, Mask]:
        """Each side's best mate, whether that chooses it too, and whether they are in a loop."""
        costs = self._candidate_costs(model)
        edges = np.arange(len(costs))
        mates = self._mates[edges, costs.argmin(axis=1)]
        mutual = (mates[mates] == edges) & (costs.min(axis=1) < IMPOSSIBLE)
        at, looped = edges, mutual.copy()
        for step in range(4):
            # Back after two steps is no loop: two pieces cannot meet along two sides.
            looped &= mutual[at] & ((at != edges) | (step == 0))
            at = clockwise(mates[at])
        return mates, mutual, looped & (at == edges)

    def _work_out(self, edges: Numbers, mates: Numbers) -> Floats:
        barred = self.sides.barred(edges, mates)
        costs = np.where(barred, IMPOSSIBLE, 3 * MAX_PAR)
        hopeful = self.sides.may_meet(edges, mates) | (self._lid_costs(edges, mates) < 0) & ~barred
        edges, mates = (side[hopeful] for side in np.broadcast_arrays(edges, mates))
        found = self.sides.measure(edges, mates)
        costs[hopeful] = self.model.costs(edges, mates, found) + self._extra_costs(edges, mates)
        return costs.astype(np.float32)

    def _extra_costs(self, edges: Numbers, mates: Numbers) -> Floats:
        """What the lid says, and the cost of a flat side that ends at this seam."""
        kind = 1 * self.sides.straight + self.sides.flat  # 2 is surely flat, and 0 surely not.
        before = abs(kind[clockwise(edges, -1)] - kind[clockwise(mates, 1)])
        after = abs(kind[clockwise(edges, 1)] - kind[clockwise(mates, -1)])
        return np.asarray(WALL * ((before == 2) | (after == 2)) + self._lid_costs(edges, mates))

    def _lid_costs(self, edges: Numbers, mates: Numbers) -> Floats:
        apart = np.abs(self._on_lid[edges] - self._on_lid[mates])
        return np.asarray(LID_WEIGHT * (1.0 * (apart > 0.5) - (apart < 0.25)))

    def _candidate_costs(self, model: SeamModel) -> Floats:
        self.budget.check()
        return np.asarray(model.costs(self._edges, self._mates, self._measures) + self._extras)

    def _learn(self, edges: Numbers, mates: Numbers, are_true: bool) -> None:
        found = self.sides.measure(edges, mates)
        log_scales, spread = self._scales(edges // 4, mates // 4, found.zoom)
        model = replace(self.model, log_scales=log_scales, zoom_spread=min(spread, 0.03))
        if not np.isnan(found.colour).all():
            model = replace(model, colour=float(np.nanmedian(found.colour)))
        error, gap = float(np.median(found.error)), float(np.median(found.gap))
        if are_true and error < MAX_TRUE_ERROR:
            model = replace(
                model,
                error=max(error, 0.003),
                zoom_spread=spread,
                gap=gap,
                gap_spread=_spread(found.gap - gap),
                overhang=max(_spread(found.overhang) / 1.5, 0.04),
                kink=max(_spread(found.kink) / 1.5, 0.04),
            )
        self.model = model

    def _allow_for(self, edges: Numbers, mates: Numbers) -> None:
        """Set the allowance, so that nine in ten of these true seams cost little."""
        if len(edges) >= MIN_LOOPED:
            costs = self.model.costs(edges, mates, self.sides.measure(edges, mates))
            dear = float(np.percentile(costs, 90)) + self.model.allowance
            self.model = replace(self.model, allowance=min(max(dear - 2, 0), MAX_PAR / 2))

    def _scales(self, ours: Numbers, theirs: Numbers, zooms: Floats) -> tuple[Floats, float]:
        """The scale of each piece's picture, and how far true seams then differ in size.

        Either all pictures have one scale, or each is judged by the size of its pieces. Those
        that hold several pieces are then set exactly, by the seams that run between pictures.
        """
        pictures = self.sides.pictures
        counts = np.bincount(pictures)
        by_size = np.bincount(pictures, self.sides.log_sizes) / np.maximum(counts, 1)

        def left(scales: Floats) -> Floats:
            return np.asarray(zooms - scales[pictures[ours]] + scales[pictures[theirs]])

        scales = min(0 * by_size, by_size, key=lambda scales: np.abs(left(scales)).mean())
        wanted, ridge = left(scales).clip(-0.1, 0.1), np.where(counts > 3, 2, 1e3)
        scales = scales + fit_differences(pictures[ours], pictures[theirs], wanted, ridge)
        return scales[pictures], _spread(left(scales))


def whole_shapes(flat: Mask, size: Shape | None) -> list[Shape]:
    """The two frames that best suit the number of pieces and of flat sides, if any does."""
    count, rim = len(flat) // 4, int(flat.sum())
    if size:
        return [size] if 0.8 <= count / math.prod(size) <= 1 + STRAYS else []
    misses = {}
    for rows in range(1, math.isqrt(count) + 2):
        surplus = count % rows
        columns = max(count // rows + (surplus > STRAYS * count), rows)
        holes, lost = rows * columns - count, 2 * (rows + columns) - rim
        if holes <= count / 10 and abs(lost) <= rim / 6 + 1:
            misses[rows, columns] = abs(holes) + abs(lost)
    ranked = sorted(misses, key=misses.__getitem__)
    return ranked[:1] if 0 in misses.values() else ranked[:2]


def _spread(values: Floats) -> float:
    """A standard deviation that ignores outliers, and that few values cannot make too small."""
    return float(max(1.5 * np.median(np.abs(values)), 0.006) + 0.05 / len(values))


def fit_differences(
    ours: Numbers,
    theirs: Numbers,
    wanted: NDArray[Any],
    ridge: NDArray[Any],
    weights: Floats | float = 1.0,
) -> NDArray[Any]:
    """Values whose differences, ours less theirs, are near those wanted. A ridge pulls them to 0.

    >>> fit_differences(np.array([0]), np.array([1]), np.array([3.0]), np.ones(2)).tolist()
    [1.0, -1.0]
    """
    rows = np.tile(np.arange(len(ours)), 2)
    signs = np.repeat([1.0, -1.0], len(ours))
    differences = coo_array((signs, (rows, np.r_[ours, theirs])), (len(ours), len(ridge))).tocsr()
    weighted = differences.T * weights
    system = (weighted @ differences + diags_array(ridge.astype(float))).tocsc()
    return np.atleast_1d(spsolve(system.astype(np.result_type(wanted, float)), weighted @ wanted))
