"""How sure each seam of a finished board is, and whether the whole should be trusted."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.board import Board, neighbouring
from backtrail.jigsaw.assembly.edges import (
    BOTTOM,
    HOLE,
    RIGHT,
    SIDES,
    Floats,
    Mask,
    Numbers,
    blocks,
    clockwise,
)
from backtrail.jigsaw.assembly.layout import CONFIDENT, Layout, connected_parts, layout_of
from backtrail.jigsaw.tiles.problem import Problem
from backtrail.jigsaw.tiles.text_seams import TextSeams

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
HANDFUL = 24
"""With so many tiles, the comparison with their insides counts half as much as it can."""
ROUGH = 1.8
"""A seam that is so many times rougher than the tiles beside it is as likely wrong as right."""
CONFIRMED = 0.95
"""The confidence of a seam that a reference bears out."""
TRUSTED_SHARE = 0.9
"""A result is doubtful with a smaller share of confident seams."""
TRUSTED_PART = 0.8
"""Or with a smaller share of its tiles in one part."""


class Doubt(StrEnum):
    """Why a result should not be trusted."""

    OTHER_GRID = "other_grid"
    NOTHING_MOVED = "nothing_moved"
    WEAK_SEAMS = "weak_seams"
    LOOSE_PARTS = "loose_parts"


@dataclass(frozen=True, eq=False)
class Verdict:
    """What the seams say of a layout as a whole."""

    doubt: Doubt | None
    confident_share: float
    """Of the seams that show anything."""
    all_seams_show: bool
    largest_part: float
    """The share of the tiles that are not flat which confident seams hold together."""
    flat: Numbers
    """The tiles that are all one colour, and so could go anywhere."""


def judge(problem: Problem, board: Board, confirmed: Mask | None = None) -> tuple[Layout, Verdict]:
    """The board as a result. Two tiles that a reference has `confirmed` belong together."""
    surfaces = Surfaces(problem.pixels, problem.gap)
    by_loops = judge_seams(board, problem.labels)
    across, flat_across = surfaces.judge(board.grid, by_loops[0], RIGHT)
    down, flat_down = surfaces.judge(board.grid, by_loops[1], BOTTOM)
    shown = ~surfaces.flat[board.grid // 4] & (board.grid != HOLE)
    if isinstance(seams := board.shortlist.seams, TextSeams) and seams.shows_pitch:
        flat_down &= ~shown[:-1] | ~shown[1:]  # Between two lines of text, their pitch shows.
    if confirmed is not None:
        for (first, second, _), sure, flat in zip(
            neighbouring(confirmed), (across, down), (flat_across, flat_down), strict=True
        ):
            sure[first & second] = np.maximum(sure[first & second], CONFIRMED)
            flat[first & second] = False
    layout = layout_of(board, across, down).with_tiles(*problem.from_poses(board.grid))
    sure = np.r_[across[~flat_across], down[~flat_down]]
    sure = sure[~np.isnan(sure)]
    share = float((sure >= CONFIDENT).mean()) if len(sure) else float(layout.order.max() == 1)
    parts = connected_parts(
        shown, (across >= CONFIDENT) & ~flat_across, (down >= CONFIDENT) & ~flat_down
    )[shown]
    part = float(np.bincount(parts).max() / len(parts)) if len(parts) else 1.0
    doubt = (
        Doubt.WEAK_SEAMS
        if share < TRUSTED_SHARE
        else Doubt.LOOSE_PARTS
        if confirmed is None and part < TRUSTED_PART
        else None
    )
    flat = layout.grid[~shown & (layout.grid != HOLE)]
    return layout, Verdict(doubt, share, not (flat_across.any() or flat_down.any()), part, flat)


def judge_seams(board: Board, looks: Numbers) -> tuple[Floats, Floats]:
    """The confidence of the seams across and down. Identical faces have the same `looks`.

    A seam's own gain says less than the gains of the 2×2 loops that it is part of.
    """
    across, down = (gains.clip(*GAINS) for gains in board.gains())
    loops = across[:-1] + across[1:] + down[:, :-1] + down[:, 1:]
    caution = CAUTION + FEW_RIVALS / board.shortlist.seams.tile_count
    look = looks[board.grid // 4]
    sure_across = _confidence(across, loops, look, caution)
    sure_down = _confidence(down.T, loops.T, look.T, caution).T
    return sure_across, sure_down


def _confidence(gains: Floats, loops: Floats, look: Numbers, caution: float) -> Floats:
    """For the seams across, each of which has a loop above it and one below."""
    loops = np.pad(loops, ((1, 1), (0, 0)), constant_values=np.nan)
    better, worse = np.fmax(loops[:-1], loops[1:]), np.fmin(loops[:-1], loops[1:])
    odds = BETTER_LOOP * better + WORSE_LOOP * worse
    alone = 4 * (BETTER_LOOP + WORSE_LOOP) * gains
    odds = np.where(np.isnan(odds), alone, odds) - caution
    odds = np.minimum(odds, gains - GAINS[0] - 1)  # No loop can vouch for a plain mismatch.
    odds[(look[:, :-1] == look[:, 1:]) & (gains > -1)] = TWINS
    return np.asarray(1 / (1 + np.exp(-odds)))


class Surfaces:
    """For each edge, its outermost lines. For each face, whether it is flat."""

    def __init__(self, faces: Pixels, gap: int) -> None:
        """`gap` is how many lines of pixels are missing at a true seam."""
        self.count = len(faces)
        sample = faces[:, :: 1 + faces.shape[1] // 8, :: 1 + faces.shape[2] // 8]
        self._tolerance = FLAT * max(int(np.ptp(sample)), 32)
        self._faces, self._gap = faces, gap
        self.flat: Mask = np.asarray(_range(sample, (1, 2)) <= self._tolerance)
        for part in blocks(len(maybe := np.flatnonzero(self.flat)), 1024):
            self.flat[maybe[part]] = _range(faces[maybe[part]], (1, 2)) <= self._tolerance

    def judge(self, poses: Numbers, sure: Floats, side: int) -> tuple[Floats, Mask]:
        """The confidence of the seams on that side of the cells, and which of them are blank."""
        first, second = (poses[:, :-1], poses[:, 1:]) if side == RIGHT else (poses[:-1], poses[1:])
        met = (first != HOLE) & (second != HOLE)
        blank, sure = np.zeros(met.shape, bool), sure.copy()
        if not met.any():
            return sure, blank
        ours = self._lines(clockwise(first[met], side))
        theirs = self._lines(clockwise(second[met], side + 2))[:, :, ::-1]
        both = np.concatenate([ours[:, 0], theirs[:, 0]], axis=1)
        blank[met] = _range(both, (1,)) <= self._tolerance

        def step(one: Pixels, other: Pixels) -> Floats:
            change = np.abs(one.astype(np.float32) - other).mean(axis=(1, 2))
            return np.asarray(change + self._tolerance / 2)

        inside = (step(ours[:, 0], ours[:, 1]) + step(theirs[:, 0], theirs[:, 1])) / 2
        smooth = 5 * np.log(ROUGH * inside / step(ours[:, 0], theirs[:, 0]))
        # Noise is as smooth across any seam as inside, which then says nothing for it.
        telling = np.log(step(ours[:, 0], np.roll(theirs[:, 0], both.shape[1] // 4, 1)) / inside)
        smooth = np.minimum(smooth, 8 * telling.clip(0)).clip(-6, 4)
        weight = 1.5 / (1 + (self.count / HANDFUL) ** 2)
        odds = np.log(sure[met] / (1 - sure[met])) + weight * np.where(blank[met], 0, smooth)
        sure[met] = 1 / (1 + np.exp(-odds))
        return sure, blank

    def _lines(self, edges: Numbers) -> Pixels:
        """Edge × 2 × place × channel: the outermost line, and that as far in as a mate would be."""
        parts, order = [], []
        for side in SIDES:
            if len(chosen := np.flatnonzero(edges % 4 == side)):
                turned = np.rot90(self._faces, side, (1, 2))
                depths = [0, min(1 + self._gap, turned.shape[1] - 1)]
                parts.append(turned[edges[chosen, None] // 4, depths])
                order.append(chosen)
        return np.concatenate(parts)[np.argsort(np.concatenate(order))]


def _range(pixels: Pixels, axes: tuple[int, ...]) -> Floats:
    """The widest range of any channel."""
    return np.asarray(np.ptp(pixels, axis=axes).max(axis=-1))
