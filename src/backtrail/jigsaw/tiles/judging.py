"""How sure each seam of a finished board is, and whether the whole should be trusted.

A seam is judged against its rivals, by the gains of the two 2×2 loops that it is part of. That says
little where there are only a handful of tiles, so it is also compared with the lines inside its two
tiles, which are known to be true seams.

Good seams do not make a right picture, since another arrangement may be as good. Any part that is
held by no seam better than its rivals could lie elsewhere. And a picture whose opposite borders
could meet fits together just as well when it is shifted, with wrap-around.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import special

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.board import Board, neighbouring
from backtrail.jigsaw.assembly.edges import (
    BOTTOM,
    HOLE,
    RIGHT,
    Floats,
    Mask,
    Numbers,
    blocks,
    clockwise,
)
from backtrail.jigsaw.assembly.layout import CONFIDENT, Layout, connected_parts, layout_of
from backtrail.jigsaw.tiles.continuity import continuities, mean_squares
from backtrail.jigsaw.tiles.problem import Problem

GAINS = (-6, 8)
"""One seam counts for no less and no more than this."""
BETTER_LOOP, WORSE_LOOP = 0.23, 0.08
"""The log odds that a seam is right, for each unit of gain in the loops at its two ends."""
CAUTION = 1.5
"""The search finds some good loops even in noise, so the odds start out against a seam."""
FEW_RIVALS = 20
"""Par is easy to beat among few tiles. This, over their number, is added to the caution."""
TWINS = 3.0
"""The log odds of a seam between identical tiles: whichever went there, it would look the same."""
FLAT = 2 / 255
"""Pixels within this share of the picture's range are of one colour."""
RINGING = 8 / 255
"""The same along a seam that JPEG has smeared."""
HANDFUL = 24
"""With so many tiles, the comparison with their insides counts half as much as it can."""
ROUGH = 1.8
"""A seam that is so many times rougher than the tiles beside it is as likely wrong as right."""
CONFIRMED = 0.95
"""The confidence of a seam that a reference bears out."""

MAX_WEAK_SHARE, MIN_CONFIDENT_SHARE = 0.1, 0.8
"""Of the seams that show anything. The first allows one more."""
FIRM = 0.3
"""A seam that gains more holds its tiles together."""
PITCHED = 0.8
"""In print, so does one that is this confident."""
BUSY = 5 / 255
"""A tile whose colours deviate by this share of the picture's range shows if it is misplaced."""
MAX_LOOSE_SHARE, MAX_LOOSE_PLAIN_SHARE = 0.02, 0.2
"""Of the busy tiles, and of all that are not flat."""
DETAIL_WEIGHT, JUMP_WEIGHT = 3.7, 1.6
"""The log odds that a line is inside the picture, for the detail that crosses it and for its jump
in colour. They come from a logistic regression on photos, drawings and screenshots."""
LOSS_WEIGHT = 0.7
STRAIGHT = 1.0
"""At a straight edge the jump, as a log, is so much larger than between most lines of pixels."""
EXCUSED = 0.75
"""So much of that jump is excused in any line."""
MAX_BANDS = 16
"""So many rows of tiles are enough to show the straight edges."""
CLEAR_BORDER = 1.8
"""Every other line must have so much better odds than the one that is taken for the border."""
MIN_CARRY = 0.3
"""And its seams must have so much continuity between them, or it could be a border too."""


class Doubt(StrEnum):
    """Why a result should not be trusted."""

    OTHER_GRID = "other_grid"
    NO_GRID = "no_grid"
    WEAK_SEAMS = "weak_seams"
    LOOSE_PARTS = "loose_parts"
    WRAPPED = "wrapped"


@dataclass(frozen=True, eq=False)
class Verdict:
    """What the seams say of a layout as a whole."""

    doubt: Doubt | None
    confident_share: float
    """Of the seams that show anything: those that do not run through one flat colour."""
    all_seams_show: bool
    flat: Numbers
    """The tiles that are all one colour, and so could go anywhere."""


def judge(problem: Problem, board: Board, confirmed: Mask | None = None) -> tuple[Layout, Verdict]:
    """The board as a result. Two tiles that a reference has `confirmed` belong together."""
    grid, gains, filled = board.grid, board.gains(), board.grid != HOLE
    surfaces = Surfaces(problem)
    flat = surfaces.flat[grid // 4] & filled
    sure, shows = [], []
    for axis, odds in enumerate(
        _loop_odds(gains, problem.labels[grid // 4], problem.seams.tile_count)
    ):
        smoothness, showing = surfaces.smoothness(*neighbouring(grid)[axis])
        confidence = special.expit(odds + smoothness)
        if axis and problem.shows_pitch:  # Between two lines of text, their pitch shows.
            showing |= ~np.isnan(odds) & ~flat[:-1] & ~flat[1:]
        if confirmed is not None:
            both = np.logical_and(*neighbouring(confirmed)[axis][:2])
            confidence, showing = np.maximum(confidence, CONFIRMED * both), showing | both
        sure.append(confidence)
        shows.append(showing)
    layout = layout_of(board, *sure).with_tiles(*problem.from_poses(grid))

    shown = np.r_[sure[0][shows[0]], sure[1][shows[1]]]
    weak = np.count_nonzero(shown < CONFIDENT)
    share = 1 - weak / len(shown) if len(shown) else float(filled.sum() == 1)
    firm = [each > FIRM for each in gains]
    if problem.shows_pitch:  # All tiles on one line of print tie, so the loops must tell.
        firm = [sure[axis] >= np.where(firm[axis], CONFIDENT, PITCHED) for axis in (0, 1)]
    parts = connected_parts(filled, *map(np.logical_and, shows, firm))
    loose = _share_apart(parts[surfaces.busy[grid // 4] & filled]) > MAX_LOOSE_SHARE
    loose |= _share_apart(parts[filled & ~flat]) > MAX_LOOSE_PLAIN_SHARE
    loose |= surfaces.has_like_lines(grid, RIGHT)
    loose |= not problem.shows_pitch and surfaces.has_like_lines(grid, BOTTOM)
    doubt = None
    if share < MIN_CONFIDENT_SHARE or weak > 1 + MAX_WEAK_SHARE * len(shown):
        doubt = Doubt.WEAK_SEAMS
    elif confirmed is None and loose:
        doubt = Doubt.LOOSE_PARTS
    elif confirmed is None and not all(_has_clear_border(problem, grid, axis) for axis in (0, 1)):
        doubt = Doubt.WRAPPED
    all_show = len(shown) == sum(np.count_nonzero(~np.isnan(each)) for each in sure)
    return layout, Verdict(doubt, share, all_show, layout.grid[flat])


def border_odds(problem: Problem, grid: Numbers, axis: int, excused: float = 0) -> Floats:
    """For the line after each row (axis 0) or column: the log odds that it is inside the picture.

    The last joins the frame's opposite sides. Flat borders match more exactly than any true seam
    does, so what counts most is how much detail crosses the line. A jump in colour tells against
    it only as far as it is not `excused`.
    """
    following, side = np.roll(grid, -1, axis), (BOTTOM, RIGHT)[axis]
    met = (grid != HOLE) & (following != HOLE)
    edges, mates = clockwise(grid[met], side), clockwise(following[met], side + 2)
    scale = np.float32(255 / _span(problem.pixels))
    facing = _facing_lines(problem.pixels, grid[met], following[met], side, [0])
    ours, theirs = (scale * lines[:, 0] for lines in facing)
    first, second = (line[:, 2:] - line[:, :-2] for line in (ours, theirs))
    shared = np.minimum(abs(first), abs(second)) * np.sign(first * second)

    def line_means(values: Floats) -> Floats:
        lines, count = np.nonzero(met)[axis], grid.shape[axis]
        sizes = np.bincount(lines, minlength=count).clip(1)
        return np.asarray(np.bincount(lines, values, count) / sizes)

    detail = line_means(shared.sum(axis=(1, 2)) / math.prod(ours.shape[1:]))
    jump = line_means(np.log1p(abs(ours - theirs).mean(axis=2)).mean(axis=1))
    odds = DETAIL_WEIGHT * np.log(detail.clip(0) + 0.1) - JUMP_WEIGHT * (jump - excused).clip(0)
    # A loss tells against a line. A gain tells for it only in print, whose costs know of margins.
    gain = line_means(problem.shortlist.gains(edges, mates))
    if problem.shows_pitch and (walls := problem.shortlist.seams.walls) is not None:
        odds += gain - line_means(walls[edges] + walls[mates])
    elif not excused:
        odds += LOSS_WEIGHT * gain.clip(max=0)
    return np.where(met.any(axis=1 - axis), odds, -np.inf)


def _straight_edge(tiles: Pixels, grid: Numbers, axis: int) -> float:
    """The jump at the hardest edge that runs along a whole row or column, or 0 if none does."""
    bands, jumps = grid.T if axis else grid, []
    depths, scale = list(range(tiles.shape[1 + axis])), 255 / _span(tiles) / tiles.shape[3]
    for band in bands[:: 1 + len(bands) // MAX_BANDS]:
        if len(poses := band[band != HOLE]):
            lines = _lines(tiles, clockwise(poses, (BOTTOM, RIGHT)[axis]), depths, step=4)
            steps = np.abs(np.diff(lines, axis=1)) @ np.full(lines.shape[3], scale)
            jumps += np.log1p(steps).mean(axis=(0, 2)).tolist()
    return float(max(jumps)) if jumps and max(jumps) > np.median(jumps) + STRAIGHT else 0


def _share_apart(parts: Numbers) -> float:
    """The share of these labels that are not the commonest."""
    return 1 - float(np.bincount(parts).max() / len(parts)) if len(parts) else 0


def _has_clear_border(problem: Problem, grid: Numbers, axis: int) -> bool:
    """A picture that has straight edges may have one on a seam, where it passes for the border."""
    if grid.shape[axis] == 1:
        return True
    odds = border_odds(problem, grid, axis, EXCUSED * _straight_edge(problem.pixels, grid, axis))
    carries_on = problem.shows_pitch or min(_continuity_by_line(problem, grid, axis)) > MIN_CARRY
    return carries_on and bool(odds[:-1].min() > odds[-1] + CLEAR_BORDER)


def _continuity_by_line(problem: Problem, grid: Numbers, axis: int) -> Iterator[float]:
    """For the line after each row (axis 0) or column but the last: how much picture crosses it."""
    tiles, (bands, side) = problem.pixels, (grid.T, RIGHT) if axis else (grid, BOTTOM)
    for band, following in itertools.pairwise(bands):
        met = (band != HOLE) & (following != HOLE)
        facing = _facing_lines(tiles, band[met], following[met], side, [0])
        ours, theirs = (lines[:, 0].astype(tiles.dtype) for lines in facing)
        yield continuities(ours, theirs).clip(0).trace() if met.any() else 0


def _loop_odds(gains: tuple[Floats, Floats], labels: Numbers, count: int) -> list[Floats]:
    """The log odds of the seams across and down. Identical tiles have the same `labels`."""
    across, down = (each.clip(*GAINS) for each in gains)
    loops = across[:-1] + across[1:] + down[:, :-1] + down[:, 1:]

    def odds_across(gains: Floats, loops: Floats, labels: Numbers) -> Floats:
        loops = np.pad(loops, ((1, 1), (0, 0)), constant_values=np.nan)
        better, worse = np.fmax(loops[:-1], loops[1:]), np.fmin(loops[:-1], loops[1:])
        odds = BETTER_LOOP * better + WORSE_LOOP * worse
        alone = 4 * (BETTER_LOOP + WORSE_LOOP) * gains
        odds = np.where(np.isnan(odds), alone, odds) - CAUTION - FEW_RIVALS / count
        odds = np.minimum(odds, gains - GAINS[0] - 1)  # No loop can vouch for a plain mismatch.
        return np.where((labels[:, :-1] == labels[:, 1:]) & (gains > -1), TWINS, odds)

    return [odds_across(across, loops, labels), odds_across(down.T, loops.T, labels.T).T]


class Surfaces:
    """What the tiles' own pixels say: which tiles are `flat` or `busy`, and which seams smooth."""

    def __init__(self, problem: Problem) -> None:
        tiles, span = problem.pixels, _span(problem.pixels)
        self._tiles, self._depths, self._tolerance = tiles, [0, 1 + problem.gap], FLAT * span
        self._noise = (RINGING if problem.smeared else FLAT) * span
        step = 1 + max(tiles.shape[1:3]) // 64
        samples = (tiles[part, ::step, ::step] for part in blocks(len(tiles), 1024))
        deviations = np.concatenate([_by_channel(each).std(axis=(2, 3)) for each in samples])
        self.busy: Mask = deviations.mean(axis=1) > BUSY * span
        self.flat: Mask = deviations.max(axis=1) <= self._tolerance / 2
        self.flat[self.flat] = np.ptp(tiles[self.flat], axis=(1, 2)).max(axis=1) <= self._tolerance

    def has_like_lines(self, grid: Numbers, side: int) -> bool:
        """Whether two whole lines of seams look the same, so that the band between could move."""
        bands = (grid if side == BOTTOM else grid.T)[:-1]
        if len(bands) < 2 or (bands == HOLE).any():
            return False
        lines = _lines(self._tiles, clockwise(bands.ravel(), side), [0]).reshape(len(bands), -1)
        busy_so_far = self.busy[bands // 4].any(axis=1).cumsum()
        alike = mean_squares(lines, lines) < (2 * self._tolerance) ** 2  # JPEG adds noise.
        return bool((alike & (busy_so_far[:, None] != busy_so_far)).any())

    def smoothness(self, first: Numbers, second: Numbers, side: int) -> tuple[Floats, Mask]:
        """For the seams between these poses: what they add to the odds, and if they show at all."""
        met = (first != HOLE) & (second != HOLE)
        odds, shows = np.zeros(met.shape), np.zeros(met.shape, bool)
        if not met.any():
            return odds, shows
        ours, theirs = _facing_lines(self._tiles, first[met], second[met], side, self._depths)
        both = np.concatenate([ours[:, 0], theirs[:, 0]], axis=1)
        spread = np.ptp(_by_channel(both), axis=2).max(axis=1)
        shows[met] = spread > self._noise

        def step(one: Floats, other: Floats) -> Floats:
            return np.asarray(np.abs(one - other).mean(axis=(1, 2)) + self._tolerance / 2)

        inside = (step(ours[:, 0], ours[:, 1]) + step(theirs[:, 0], theirs[:, 1])) / 2
        smooth = 5 * np.log(ROUGH * inside / step(ours[:, 0], theirs[:, 0]))
        # Noise is as smooth across any seam as inside, which then says nothing for it.
        telling = np.log(step(ours[:, 0], np.roll(theirs[:, 0], both.shape[1] // 4, 1)) / inside)
        weight = 1.5 / (1 + (len(self._tiles) / HANDFUL) ** 2) * (spread > self._tolerance)
        odds[met] = weight * np.minimum(smooth, 8 * telling.clip(0)).clip(-6, 4)
        return odds, shows


def _facing_lines(
    tiles: Pixels, poses: Numbers, neighbours: Numbers, side: int, depths: list[int]
) -> tuple[Floats, Floats]:
    """The `_lines` on both sides of these seams, read the same way along them."""
    ours = _lines(tiles, clockwise(poses, side), depths)
    return ours, _lines(tiles, clockwise(neighbours, side + 2), depths)[:, :, ::-1]


def _lines(tiles: Pixels, edges: Numbers, depths: list[int], step: int = 1) -> Floats:
    """Edge × depth × place × channel: lines of pixels along these edges, read clockwise."""
    length = math.ceil(tiles.shape[1 if (edges % 2).any() else 2] / step)
    lines = np.empty((len(edges), len(depths), length, tiles.shape[3]), np.float32)
    for side in np.unique(edges % 4).tolist():
        turned, chosen = np.rot90(tiles, side, (1, 2))[:, :, ::step], edges % 4 == side
        lines[chosen] = turned[edges[chosen, None] // 4, np.minimum(depths, turned.shape[1] - 1)]
    return lines


def _by_channel(stack: Pixels) -> Floats:
    """A copy with the channels as the second axis. NumPy is slow along a last axis of three."""
    return np.moveaxis(stack, -1, 1).astype(np.float32, order="C")


def _span(tiles: Pixels) -> int:
    """The range of the picture's values, which in a dim or a 16-bit picture is far from 255."""
    return max(int(np.ptp(tiles[:, :: 1 + tiles.shape[1] // 8, :: 1 + tiles.shape[2] // 8])), 32)
