"""How sure each seam is, and which pieces sure seams hold together."""

import numpy as np
from scipy import ndimage

from backtrail.jigsaw.assembly.board import Board
from backtrail.jigsaw.assembly.edges import BOTTOM, HOLE, RIGHT, Floats, Mask, Numbers, clockwise
from backtrail.jigsaw.assembly.layout import CONFIDENT
from backtrail.jigsaw.cardboard.fits import LEEWAY

CAUTION = 7.0
"""The log odds against a seam at the start: a side's true mate may not be in the box at all."""
DEAR = 4.0
"""A seam that costs more than this is suspect, even if its rivals are worse."""
SOUND = -3.0
"""A loop vouches for a seam by as much as the weakest of its other three is over this."""
LOOP_WEIGHT = 1.3
SURE = 0.8
MISMATCH = -14.0
"""No loop can vouch for a seam with less evidence."""


def judge(board: Board) -> tuple[Floats, Floats]:
    """The confidence of the seams across and down, from 0 to 1. It is NaN beside a hole.

    Tiles add up the gains round a loop. Here that would let a stray in the corner of three true
    neighbours borrow from them, so a loop is only as good as its weakest seam.
    """
    evidence = [_evidence(board, *seams) for seams in _seams(board)]
    # Where cuts are much alike, good seams come about by chance.
    runners_up = float(np.median(board.shortlist.costs[:, 1]))
    caution = CAUTION + min(max(LEEWAY - runners_up, 0), 3)
    across = _confidence(evidence[0], evidence[1], caution)
    down = _confidence(evidence[1].T, evidence[0].T, caution).T
    # Two pieces that sure seams hold in place are neighbours, even if their own seam is poor.
    parts = parts_of(board.grid != HOLE, across > SURE, down > SURE)
    across[(parts[:, :-1] == parts[:, 1:]) & (evidence[0] > MISMATCH) & (across < SURE)] = SURE
    down[(parts[:-1] == parts[1:]) & (evidence[1] > MISMATCH) & (down < SURE)] = SURE
    return across, down


def _seams(board: Board) -> list[tuple[Numbers, Numbers, int]]:
    grid = board.grid
    return [(grid[:, :-1], grid[:, 1:], RIGHT), (grid[:-1], grid[1:], BOTTOM)]


def _evidence(board: Board, poses: Numbers, neighbours: Numbers, side: int) -> Floats:
    met = (poses != HOLE) & (neighbours != HOLE)
    edges, mates = clockwise(poses[met], side), clockwise(neighbours[met], side + 2)
    excess = (board.shortlist.seams.costs(edges, mates) - DEAR).clip(0, 20)
    evidence = np.full(met.shape, np.nan)
    evidence[met] = board.shortlist.gains(edges, mates) - excess / 2
    return evidence


def _confidence(across: Floats, down: Floats, caution: float) -> Floats:
    """For the seams across, each of which has a loop above it and one below."""
    posts = np.minimum(down[:, :-1], down[:, 1:])
    odds = across - caution
    for own, opposite in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
        odds[own] += LOOP_WEIGHT * np.fmax(np.minimum(posts, across[opposite]) - SOUND, 0)
    return np.asarray(1 / (1 + np.exp(-np.minimum(odds, across - MISMATCH))))


def held_together(board: Board) -> Numbers:
    """Rows × columns: a label from 1 for each part that confident seams hold, and 0 for a hole."""
    across, down = judge(board)
    return parts_of(board.grid != HOLE, across >= CONFIDENT, down >= CONFIDENT)


def parts_of(filled: Mask, across: Mask, down: Mask) -> Numbers:
    """A label from 1 for each set of filled cells that these seams join."""
    # Pieces at the even places, and between them the seams.
    linked = np.zeros((2 * filled.shape[0] - 1, 2 * filled.shape[1] - 1), bool)
    linked[::2, ::2], linked[::2, 1::2], linked[1::2, ::2] = filled, across, down
    return np.asarray(ndimage.label(linked)[0][::2, ::2])
