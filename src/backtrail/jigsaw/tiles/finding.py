"""Find the grid of a scrambled picture, wherever it lies.

Whole tiles from the top left corner are tried first: of the likely sizes, the one is taken whose
edges gain most `continuity` by being paired anew. Unless that gain is plain, combs down and across
are paired too, each cut to where the other's seams show. A few large tiles hardly show a pitch, but
there are few ways to divide evenly what a plain margin holds, so those are tried as well.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import ndimage

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.io.pixels import Pixels, Size, as_array, standard
from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.tiles.continuity import Improvement, improvement
from backtrail.jigsaw.tiles.grid import MAX_TILES, TileGrid, corner_grid, grid_from_corner
from backtrail.jigsaw.tiles.lines import (
    MAX_GUTTER,
    MIN_PITCH,
    SLACK,
    Comb,
    Steps,
    Stripe,
    find_combs,
    fit_comb,
    votes_by_period,
)

Axes = tuple[Steps, Steps]
"""The lines between rows, and those between columns."""
Combs = tuple[Comb, Comb]
"""Down, and across."""

# Judging a grid by its continuity.
MAX_BY_CHANCE = 100
"""More tiles than this, if they explain every seam, are no accident."""
MAX_PAIRED = 1000
"""The most tiles whose edges are paired to test their grid."""
MAX_EVEN_DIVISIONS = 16
PERIODS, RIVAL_PERIODS = 7, 2
"""How many sizes of tile are tried on each axis: in a puzzle, and in its result."""
MAX_INSET = 2
"""A rescaling or a border may have spoiled so many of a tile's outer lines."""
VOTED_WEIGHT, EVEN_WEIGHT = 1.2, 1.3
"""A gain counts for this much more if its grid has most votes, or leaves next to no remainder."""
DECISIVE = 1.5
"""Tiles that fill the picture and gain so much need no votes, unless a margin runs round them."""
RIVAL_GAIN = 0.3
"""A result is in doubt if another grid could still gain this share of what its own did."""

# Judging a grid by its votes.
MIN_VOTES, MIN_CORNER_VOTES = 2.5, 2.0
SQUARE_BONUS = 1.0
FROM_THE_CORNER, FROM_THE_MARGIN, SQUARE_WEIGHT = 1.6, 1.6, 1.1
"""Votes count for this much more if tiles start at the corner, fill a margin, or are square."""
TRIES = 2
"""How many combs are tried on each axis."""
BANDS = 4
"""A small grid is sought in overlapping bands, each the picture's height or width over this."""
SHOWS = 0.3
"""A row of cells belongs to the grid if its seams show with this share of the usual strength."""
MIN_AREA = 0.03
"""A grid of few tiles covers this share of the picture, or half of it if its gain is plain."""

# A few tiles inside a margin.
MAX_DIVISIONS = 6
RINGING = 8
"""JPEG stains a margin for up to so many pixels."""
PLAIN = 0.1
"""A margin strays from its colour by this share of what the tiles do, at most."""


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
    """The likeliest grid, if any is likely."""
    budget.report("Finding the grid")
    axes = Steps(pixels.swapaxes(0, 1)), Steps(pixels)
    voted = None
    if tile := _corner_tile(axes[0].stripe(), axes[1].stripe(), square, budget):
        voted = grid_from_corner(pixels, tile)
        combs = _as_combs(voted)
        if min(tile) < MIN_PITCH and _is_sharp(axes, combs):
            return voted
        if (
            _explains_all(axes, combs)
            and _fits_exactly(axes, combs)
            and (math.prod(voted.shape) > MAX_BY_CHANCE or improvement(pixels, voted).is_plain)
        ):
            return voted

    corner, gain = _best_from_corner(pixels, axes, square, voted, PERIODS, budget)
    if corner and gain.is_plain:
        combs = _as_combs(corner)
        is_decisive = gain.after > DECISIVE + max(gain.before, 0)
        if is_decisive and not any(corner.remainder(pixels)) and not all(_margins(axes, combs)):
            return corner
        # A few large tiles can gain by chance, while a finer grid's seams run through them.
        if _fits_exactly(axes, combs) and _vote_total(axes, combs) > 0:
            return corner
    combed, others = _by_combs(axes, voted, square, budget)
    if combed and math.prod(combed.shape) > MAX_PAIRED:
        return combed
    merits = _plain_merits(pixels, others, square)
    if not merits and not (combed and combed.height * combed.width > pixels[..., 0].size / BANDS):
        in_bands = (_as_grid(axes, combs) for combs in _candidates(axes, budget, banded=True))
        merits = _plain_merits(pixels, in_bands, square)
    if corner and combed and combed.shape == corner.shape and any(combed.gutters):
        return combed if all(combed.gutters) else corner  # One line is the picture's own border.
    if corner and (combed or gain.is_plain):
        merits[corner] = gain.merit
    # Votes are fooled by the picture's own edges, and continuity by blur. Either may decide.
    if combed and merits:
        insets = range(min(MAX_INSET + 1, *combed.tile))
        merits[combed] = VOTED_WEIGHT * max(improvement(pixels, combed, n).merit for n in insets)
    return max(merits, key=merits.__getitem__, default=combed)


def review_grid(
    before: Pixels, after: Pixels, grid: TileGrid, budget: Budget
) -> tuple[bool, Size | None]:
    """Whether solving on a grid that was found did the picture good, and a grid that it left.

    That is given as the size of its tiles. Among a few large tiles, the picture's own edges can
    pass for seams, and can even be paired anew.
    """
    if math.prod(grid.shape) > MAX_BY_CHANCE:
        return True, None
    gains = []
    for inset in range(0, min(MAX_INSET + 1, *grid.tile), MAX_INSET):
        old, new = (improvement(pixels, grid, inset) for pixels in (before, after))
        gains.append(old._replace(after=new.before).merit)
    if max(gains) <= 0:
        return False, None
    axes = Steps(after.swapaxes(0, 1)), Steps(after)
    other, gain = _best_from_corner(after, axes, False, None, RIVAL_PERIODS, budget)
    is_rival = other and other.tile != grid.tile and gain.merit > RIVAL_GAIN * max(gains)
    return True, other.tile if other and is_rival else None


def _plain_merits(pixels: Pixels, grids: Iterable[TileGrid], square: bool) -> dict[TileGrid, float]:
    """The merits of those grids that plainly gain by having their edges paired anew."""
    gains = {
        grid: improvement(pixels, grid)
        for grid in dict.fromkeys(grids)
        if math.prod(grid.shape) <= MAX_PAIRED
        and (grid.tile[0] == grid.tile[1] or not square)
        and grid.height * grid.width > MIN_AREA / 2 * pixels[..., 0].size
    }
    return {grid: gain.merit for grid, gain in gains.items() if gain.is_plain}


def _best_from_corner(
    pixels: Pixels, axes: Axes, square: bool, voted: TileGrid | None, tries: int, budget: Budget
) -> tuple[TileGrid | None, Improvement]:
    """Of the likely grids of whole tiles from the corner, the one that gains most, if any does."""
    height, width = pixels.shape[:2]

    @cache
    def gain(tile: Size) -> Improvement:
        budget.check()
        shape = height // tile[0], width // tile[1]
        if not 0 < math.prod(shape) <= MAX_PAIRED:
            return Improvement(0, 0, 0)
        return improvement(pixels, corner_grid(shape, tile))

    def evened(tile: Size) -> Size:
        """The largest tile of which there would be as many."""
        return height // max(height // tile[0], 1), width // max(width // tile[1], 1)

    def best(tiles: Iterable[Size]) -> Size:
        return max(
            tiles, key=lambda tile: gain(tile).merit * (EVEN_WEIGHT if evened(tile) == tile else 1)
        )

    heights, widths = (_likely_periods(steps.stripe())[:tries] for steps in axes)
    starts = [(side, side) for side in heights + widths] if square else [(heights[0], widths[0])]
    tile = best([*starts, voted.tile] if voted else starts)
    if not square:
        for _ in range(2):  # One side at a time.
            tile = best([tile, *((tile[0], side) for side in widths)])
            tile = best([tile, *((side, tile[1]) for side in heights)])
    # A line round the picture lies beside its scrambled seams, and can draw them a pixel aside.
    even = evened(tile)
    if np.subtract(even, tile).max() == 1 and gain(even).is_plain and not (square and np.ptp(even)):
        tile = even
    return grid_from_corner(pixels, tile) if gain(tile).merit > 0 else None, gain(tile)


def _likely_periods(stripe: Stripe) -> list[int]:
    """The even divisions of an axis whose lines stand out most, and the best uneven one."""
    length, step = len(stripe.step) - 1, stripe.step
    peaks = np.sqrt(np.r_[0, step[1:-1] - np.maximum(step[:-2], step[2:])].clip(0))

    def strength(period: int) -> float:
        lines = peaks[period : length - period + 1 : period]
        return float(lines.sum() / len(lines) ** 0.7)

    periods = range(max(MIN_PITCH, length // MAX_EVEN_DIVISIONS), length // 2 + 1)
    ranked = sorted(periods, key=strength, reverse=True)
    even = [period for period in ranked if period == length // (length // period)]
    halves = [period for period in even if length // period <= 3]  # One faint seam hides these.
    return list(dict.fromkeys(even[:2] + ranked[:1] + halves + even)) or [length]


def _by_combs(
    axes: Axes, voted: TileGrid | None, square: bool, budget: Budget
) -> tuple[TileGrid | None, list[TileGrid]]:
    """The grid with most votes, if it has enough, and all that were tried. `voted` competes."""
    best, most, tried = voted, 0.0, []
    if voted and _fits_exactly(axes, _as_combs(voted)):
        most = FROM_THE_CORNER * _vote_total(axes, _as_combs(voted))
    for combs in _candidates(axes, budget):
        down, across = combs
        if square and abs(down.side - across.side) >= 1:
            continue
        tried.append(_as_grid(axes, combs))
        if (total := _vote_total(axes, combs)) > most and _is_enough(axes, combs):
            best, most = _as_grid(axes, combs), total
            if _explains_all(axes, combs):
                break
    if best is None or min(best.shape) <= MAX_DIVISIONS:
        best = _rival_in_margin(axes, best, square) or best
    return best, tried


def _as_combs(grid: TileGrid) -> Combs:
    down, across = map(Comb, (grid.top, grid.left), grid.pitch, grid.shape, grid.gutters)
    return down, across


def _same_seams(first: TileGrid, second: TileGrid) -> bool:
    ours, theirs = (
        [(*comb.span, comb.gutter) for comb in _as_combs(grid)] for grid in (first, second)
    )
    return first.shape == second.shape and np.allclose(ours, theirs, rtol=0, atol=SLACK)


def _rival_in_margin(axes: Axes, found: TileGrid | None, square: bool) -> TileGrid | None:
    """The grid that fills a plain margin, unless the one that was found is as good."""
    combs = _inside_margin(axes)
    if combs is None or (square and abs(combs[0].side - combs[1].side) >= 1):
        return None
    grid = _as_grid(axes, combs)
    if found is None:
        return grid
    if _same_seams(grid, found):
        return None  # Those that were found were measured to a fraction of a pixel.
    is_better = FROM_THE_MARGIN * _vote_total(axes, combs) > _vote_total(axes, _as_combs(found))
    return grid if is_better else None


def _candidates(axes: Axes, budget: Budget, banded: bool = False) -> Iterator[Combs]:
    """Either axis may show first. The other is then sought only where that one's seams are."""
    for axis in (1, 0):
        own, other = axes[axis], axes[1 - axis]
        band = _band_with_most_seams(own) if banded else own.stripe()
        for comb in find_combs(band, TRIES, budget):
            stripe = other.stripe(comb.span)
            for crossing in [
                _same_pitch(comb, stripe),
                *find_combs(stripe, TRIES, budget),
                _strips(stripe),
            ]:
                budget.check()
                pair = (crossing, comb) if axis else (comb, crossing)
                cut = _trimmed(axes, pair)
                count = cut[0].count * cut[1].count
                fits = count <= MAX_TILES and min(each.side for each in cut) > 2
                if fits and cut[axis].count > 1 and cut[1 - axis].count >= min(crossing.count, 2):
                    yield cut


def _band_with_most_seams(steps: Steps) -> Stripe:
    """The seams of a scrambled part of a picture hardly show in a mean from top to bottom."""
    height = steps.height / BANDS
    bands = [steps.stripe((top, top + height)) for top in np.arange(2 * BANDS - 1) * height / 2]
    return max(bands, key=lambda band: band.votes.clip(0).sum())


def _same_pitch(comb: Comb, stripe: Stripe) -> Comb:
    """Tiles are often square: the same comb along the other axis, where it has most votes."""
    length = len(stripe.step) - 1
    shifts = [replace(comb, start=start).across(length) for start in range(round(comb.pitch))]
    heights = np.sqrt(stripe.peaks.clip(0))
    best = max(shifts, key=lambda shifted: shifted.at_teeth(heights).sum())
    return fit_comb(replace(best, gutter=0), stripe) if best.count else comb.part(0, 1)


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


def _corner_tile(down: Stripe, across: Stripe, square: bool, budget: Budget) -> Size | None:
    """The tile size with the most votes, if it has enough."""
    heights, widths = dict(votes_by_period(down, budget)), dict(votes_by_period(across, budget))
    votes = {}
    if not square:
        height, width = max(heights, key=heights.__getitem__), max(widths, key=widths.__getitem__)
        votes[height, width] = heights[height] + widths[width]
    for side in heights.keys() & widths.keys():
        votes[side, side] = heights[side] + widths[side] + SQUARE_BONUS
    return max(
        (tile for tile in votes if votes[tile] >= MIN_CORNER_VOTES),
        key=votes.__getitem__,
        default=None,
    )


def _trimmed(axes: Axes, combs: Combs) -> Combs:
    """Cut each comb to where the other's seams show, and measure it again there."""
    pair = list(combs)
    for last, axis in itertools.product((False, True), (0, 1)):
        if pair[axis].count > 1:
            pair[axis] = _extent(axes[axis], axes[1 - axis], pair[axis], pair[1 - axis])
        if last and pair[axis].count > 2:
            stripe = axes[axis].stripe(pair[1 - axis].span)
            pair[axis] = fit_comb(replace(pair[axis], gutter=0), stripe)
    return pair[0], pair[1]


def _extent(own: Steps, crossing: Steps, comb: Comb, other: Comb) -> Comb:
    """The rows of cells in which the other comb's seams show, in the words of a comb down."""
    every = comb.across(own.width)
    if every.count < 2:
        return comb
    known = round((comb.start - every.start) / comb.pitch) + np.array([0, comb.count])
    first, stop = known.clip(0, every.count).tolist()
    if other.count > 1 and first < stop:
        shows = _seams_in(crossing, every, other)
        usual = max(float(np.median(shows[first:stop].mean(axis=1))), 1e-6)
        first, stop = _best_run((shows / usual).clip(-1.5, 1.5).mean(axis=1) - SHOWS)
    while stop - first > 1 and _is_margin(crossing, every.part(first, first + 1), other):
        first += 1
    while stop - first > 1 and _is_margin(crossing, every.part(stop - 1, stop), other):
        stop -= 1
    # A row that is still in order shows no seams, but it ends where the picture does.
    ends = np.abs(np.subtract(every.span, (0, own.width))) <= SLACK + comb.gutter
    if ends.all() and first == 1 and not _is_margin(crossing, every.part(0, 1), other):
        first = 0
    if ends.all() and stop == every.count - 1:
        stop += not _is_margin(crossing, every.part(stop, stop + 1), other)
    return every.part(first, stop)


def _seams_in(steps: Steps, rows: Comb, comb: Comb) -> Floats:
    """Row of cells × tooth: how far the tooth stands above the lines just inside the tiles."""
    step = np.array([steps.stripe((y + 1, y + rows.side - 1)).step for y in rows.starts])
    depth = min(4, comb.side / 2)
    after, before, inside_after, inside_before = (
        replace(comb, start=comb.start + shift, gutter=0).at_teeth(step)
        for shift in (0, -comb.gutter, depth, -comb.gutter - depth)
    )
    # A tile may have the gutter's colour, so either side will do.
    return np.asarray(np.maximum(after, before) - (inside_after + inside_before) / 2)


def _is_margin(steps: Steps, row: Comb, other: Comb) -> bool:
    """Is this row of cells the same all along, as a margin or a frame is?"""
    left, right = (round(x) for x in other.span)
    rows = steps.between((row.span[0] + 2, row.span[1] - 2))
    inner = slice(max(left, 0) + 3, right - 2)
    sizes = steps.sizes[rows, inner]
    return bool(sizes.size and np.median(sizes.mean(axis=1)) < 0.02 * steps.stripe().step.mean())


def _best_run(values: Floats) -> tuple[int, int]:
    """The start and the stop of the run with the largest sum."""
    sums = np.r_[0, values.cumsum()]
    stop = int((sums[1:] - np.minimum.accumulate(sums[:-1])).argmax()) + 1
    return int(sums[:stop].argmin()), stop


def _inside_margin(axes: Axes) -> Combs | None:
    """The best even division of all that the margin holds, if it has seams both ways.

    With no margin it must have gutters, since `_corner_tile` finds tiles that touch.
    """
    spans = [_content(steps) for steps in axes]
    whole = [(0, steps.width) for steps in axes]
    if bare := spans[0] == whole[0] or spans[1] == whole[1]:
        spans = whole
    down, across = (_divided(spans[axis], axes[axis].stripe(spans[1 - axis])) for axis in (0, 1))
    if not down or not across or (bare and not (down.gutter and across.gutter)):
        return None
    return down, across


def _content(steps: Steps) -> tuple[int, int]:
    """The lines at which the colour of the top left corner ends, and starts again."""
    strays = np.abs(steps.rows - steps.rows[0, 0]).mean(axis=(0, 2))
    filled = np.flatnonzero(strays >= PLAIN * strays.max())

    def sharpest(line: int) -> int:
        if line in (0, steps.width):
            return line
        first = max(line - RINGING, 0)
        return first + int(steps.stripe().step[first : line + RINGING].argmax())

    return sharpest(int(filled[0])), sharpest(int(filled[-1]) + 1)


def _divided(span: tuple[int, int], stripe: Stripe) -> Comb | None:
    """The count and the gutter whose teeth have most votes, if they have any."""
    start, end = span
    spread = stripe.rows.std(axis=0).mean(axis=1)
    # Votes have a ceiling, so the peaks settle which of two lines in a blurred seam is meant.
    votes = stripe.votes + stripe.peaks / (stripe.unrelated + 1e-6)
    best, most = None, 0.0
    for count in range(2, MAX_DIVISIONS + 1):
        for gutter in range(min((end - start) // count // 3, MAX_GUTTER + 1)):
            comb = Comb(start, (end - start + gutter) / count, count, gutter)
            after = np.rint(comb.starts[1:]).astype(np.intp)
            total = np.minimum(votes[after], votes[after - gutter]).sum()
            if total <= most or comb.side < MIN_PITCH:
                continue
            if not gutter or spread[after - (gutter + 1) // 2].max() < np.median(spread) / 2:
                best, most = comb, total
    return best


def _vote_total(axes: Axes, combs: Combs) -> float:
    """The votes of all the teeth. A long seam counts for more than the edge of a button."""
    down, across = combs
    stripes = [axes[0].stripe(across.span), axes[1].stripe(down.span)]
    merit, least = 0.0, _seam_like(stripes, combs)
    for stripe, comb, other in zip(stripes, combs, combs[::-1], strict=True):
        votes = comb.at_teeth(stripe.votes).sum() - _stray(comb, stripe, least)
        merit += votes * np.ptp(other.span)
    return merit * (SQUARE_WEIGHT if abs(down.side - across.side) < 1 else 1)


def _is_enough(axes: Axes, combs: Combs) -> bool:
    down, across = combs
    stripes = axes[0].stripe(across.span), axes[1].stripe(down.span)
    teeth = [
        comb.at_teeth(stripe.peaks) / (stripe.unrelated + 1e-6)
        for stripe, comb in zip(stripes, combs, strict=True)
    ]
    # An edge in a photo is softer than a seam, and a few of them may well be evenly spaced.
    if np.concatenate(teeth).mean() < 2.5 / (3 + sum(map(len, teeth))):
        return False
    area = np.ptp(down.span) * np.ptp(across.span) / (axes[0].width * axes[1].width)
    if area < MIN_AREA and min(down.count, across.count) < 6:
        return False
    pairs = zip(stripes, combs, strict=True)
    by_axis = [comb.at_teeth(stripe.votes) for stripe, comb in pairs if comb.count > 1]
    return bool(sum(map(np.sum, by_axis)) >= MIN_VOTES and min(map(np.mean, by_axis)) > 0.3)


def _explains_all(axes: Axes, combs: Combs) -> bool:
    """Is nearly every tooth a seam, and nearly every seam a tooth?"""
    stripes = [steps.stripe() for steps in axes]
    least = _seam_like(stripes, combs)
    for stripe, comb in zip(stripes, combs, strict=True):
        teeth, lines = comb.at_teeth(stripe.votes), np.flatnonzero(stripe.peaks >= least)
        beyond = (lines < comb.span[0] - 3) | (lines > comb.span[1] + 3)
        if np.sum(teeth < 0) > len(teeth) / 10 or _stray(comb, stripe, least) > teeth.sum() / 20:
            return False
        if (stripe.votes[lines[beyond]] > 0).any():
            return False
    return True


def _is_sharp(axes: Axes, combs: Combs) -> bool:
    """Are most teeth real steps? Those of a picture that was only enlarged are faint."""
    for steps, comb in zip(axes, combs, strict=True):
        teeth = steps.stripe().step[comb.starts[1:].astype(np.intp)]
        if len(teeth) and np.median(teeth) < 0.5 * steps.stripe().unrelated:
            return False
    return True


def _fits_exactly(axes: Axes, combs: Combs) -> bool:
    """Do the teeth lie right on the seams, with no gutter, and has the grid no margin in it?"""
    for steps, comb in zip(axes, combs, strict=True):
        closer = fit_comb(comb, steps.stripe())
        astray = np.abs(np.subtract(closer.span, comb.span)).max() > 0.6
        if closer.gutter or astray:
            return False
    return not any(_margins(axes, combs))


def _margins(axes: Axes, combs: Combs) -> Iterator[bool]:
    """For each outermost row and column of cells, whether it is only a margin."""
    return (
        _is_margin(axes[1 - axis], combs[axis].part(end, end + 1), combs[1 - axis])
        for axis in (0, 1)
        for end in (0, combs[axis].count - 1)
    )


def _stray(comb: Comb, stripe: Stripe, least: float) -> float:
    """The votes of the lines that run through the comb's tiles, with a peak of `least`."""
    peaks = stripe.peaks
    lines = np.flatnonzero((peaks >= least) & (peaks == ndimage.maximum_filter1d(peaks, 5)))
    numbers, depths = np.divmod(lines - comb.start, comb.pitch)
    inside = (numbers >= 0) & (numbers < comb.count) & (depths > 3) & (depths < comb.side - 3)
    return float(stripe.votes[lines[inside]].clip(0).sum())


def _seam_like(stripes: list[Stripe], combs: Combs) -> float:
    """The peak from which a line looks like one of this grid's seams."""
    teeth = [comb.at_teeth(stripe.peaks) for stripe, comb in zip(stripes, combs, strict=True)]
    return 0.6 * float(np.median(np.concatenate(teeth)))
