"""Find the grid: the best pair of a comb down and a comb across."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.jigsaw.limits import MAX_TILES
from backtrail.jigsaw.pictures.pixels import Pixels, as_array, standard
from backtrail.jigsaw.tiles.finding.combs import LEAST_PITCH, SLACK, Comb, find_combs, fitted
from backtrail.jigsaw.tiles.finding.contrast import Steps, Stripe
from backtrail.jigsaw.tiles.finding.extent import Axes, Combs, settled
from backtrail.jigsaw.tiles.finding.margin import MOST_A_SIDE, inside_margin
from backtrail.jigsaw.tiles.finding.merit import (
    explains_all,
    fills_the_picture,
    grid_merit,
    is_enough,
    is_plain,
    is_sharp,
)
from backtrail.jigsaw.tiles.finding.period import seam_period
from backtrail.jigsaw.tiles.grid import Size, TileGrid, corner_grid

TRIES = 3
FEW = 9
"""Rows and columns together."""
FROM_THE_CORNER = 1.6
"""Whole tiles from the corner count for this much more."""
FROM_THE_MARGIN = 1.6
"""And so do tiles that just fill a margin."""


def find_grid(picture: object, rotated: bool = False, *, budget: Budget | None = None) -> TileGrid:
    """Where a scrambled picture's tiles lie. They are square if `rotated`."""
    grid = search_grid(standard(as_array(picture)), rotated, as_budget(budget))
    if grid is None:
        raise InputError(
            f"No {'square ' if rotated else ''}tile size stands out in the picture's seams. "
            "If it is scrambled, give the size.",
            option="tile",
        )
    return grid


def find_tile(picture: object, rotated: bool = False, *, budget: Budget | None = None) -> Size:
    """The height and width of a scrambled picture's tiles, which are square if `rotated`."""
    return find_grid(picture, rotated, budget=budget).tile


def search_grid(pixels: Pixels, square: bool, budget: Budget) -> TileGrid | None:
    """The grid with the most votes, if it has enough."""
    budget.report("Finding the grid")
    axes = Steps(pixels.swapaxes(0, 1)), Steps(pixels)
    best, most, fewest = None, 0.0, 0
    if tile := seam_period(axes[0].stripe(), axes[1].stripe(), square, budget):
        shape = pixels.shape[0] // tile[0], pixels.shape[1] // tile[1]
        best = corner_grid(shape, tile)
        corner = Comb(0, tile[0], shape[0]), Comb(0, tile[1], shape[1])
        if (min(tile) < LEAST_PITCH and is_sharp(axes, corner)) or (
            explains_all(axes, corner) and is_plain(axes, corner)
        ):
            return best
        most = FROM_THE_CORNER * grid_merit(axes, corner) * is_plain(axes, corner)
        # Among a few large tiles, the photo's own edges can make as good a grid.
        if min(shape) > 1 and sum(shape) < FEW and fills_the_picture(axes, corner):
            fewest = FEW
    for combs in _candidates(axes, budget):
        down, across = combs
        if (square and abs(down.side - across.side) >= 1) or down.count * across.count > MAX_TILES:
            continue
        if down.count + across.count < fewest:
            continue
        if (merit := grid_merit(axes, combs)) > most and is_enough(axes, combs):
            best, most = _as_grid(axes, combs), merit
            if explains_all(axes, combs):
                break
    if best is None or min(best.shape) <= MOST_A_SIDE:
        return _rival_in_margin(axes, best, square) or best
    return best


def _rival_in_margin(axes: Axes, found: TileGrid | None, square: bool) -> TileGrid | None:
    """The grid that fills a plain margin, unless the one that was found is as good."""
    combs = inside_margin(axes)
    if combs is None or (square and abs(combs[0].side - combs[1].side) >= 1):
        return None
    grid = _as_grid(axes, combs)
    if found is None:
        return grid
    down, across = map(Comb, (found.top, found.left), found.pitch, found.shape, found.gutters)
    ours, theirs = (
        [(*comb.span, comb.gutter) for comb in pair] for pair in (combs, (down, across))
    )
    if grid.shape == found.shape and np.allclose(ours, theirs, rtol=0, atol=SLACK):
        return found  # Its seams were fitted to a fraction of a pixel.
    return (
        grid
        if FROM_THE_MARGIN * grid_merit(axes, combs) > grid_merit(axes, (down, across))
        else None
    )


def _candidates(axes: Axes, budget: Budget) -> Iterator[Combs]:
    """Either axis may show first. The other is then sought only where that one's seams are."""
    for axis in (1, 0):
        own, other = axes[axis], axes[1 - axis]
        for comb in find_combs(own.stripe(), TRIES, budget):
            stripe = other.stripe(comb.span)
            for crossing in [
                _twin(comb, stripe),
                *find_combs(stripe, TRIES, budget),
                _strips(stripe),
            ]:
                budget.check()
                pair = (crossing, comb) if axis else (comb, crossing)
                cut = settled(axes, pair)
                if cut[axis].count > 1 and cut[1 - axis].count >= min(crossing.count, 2):
                    yield cut


def _twin(comb: Comb, stripe: Stripe) -> Comb:
    """Tiles are often square: the same comb along the other axis, where it has most votes."""
    length = len(stripe.step) - 1
    shifts = [replace(comb, start=start).across(length) for start in range(round(comb.pitch))]
    heights = np.sqrt(stripe.peaks.clip(0))
    best = max(shifts, key=lambda shifted: shifted.at_teeth(heights).sum())
    return fitted(replace(best, gutter=0), stripe) if best.count else comb.part(0, 1)


def _strips(stripe: Stripe) -> Comb:
    """One tile, from the first line of pixels that is not all one colour to the last."""
    varied = np.flatnonzero(np.ptp(stripe.rows, axis=0).any(axis=1))
    first, last = varied[[0, -1]].tolist() if len(varied) else (0, 0)
    return Comb(first, last + 1 - first, 1)


def _as_grid(axes: Axes, combs: Combs) -> TileGrid:
    spans = []
    for steps, comb in zip(axes, combs, strict=True):
        start, end = comb.span
        if not comb.gutter and max(abs(start), abs(end - steps.width)) <= SLACK:
            start, end = 0, steps.width
        elif float(comb.pitch).is_integer():
            start, end = round(start), round(start) + round(end - start)
        spans.append((round(max(start, 0), 2), round(min(end, steps.width) - max(start, 0), 2)))
    (top, height), (left, width), (down, across) = *spans, combs
    return TileGrid(
        down.count, across.count, top, left, height, width, (down.gutter, across.gutter)
    )
