"""How sure each seam is, and which pieces sure seams hold together."""

import math

import numpy as np
from scipy.special import expit

from backtrail.jigsaw.assembly.board import Board, by_side, neighbouring
from backtrail.jigsaw.assembly.edges import HOLE, SIDES, Floats, Mask, Numbers, clockwise
from backtrail.jigsaw.assembly.layout import CONFIDENT, connected_parts
from backtrail.jigsaw.cardboard.seams import MAX_PAR

PRIOR = 7.0
"""The log odds against a seam at the start: a side's true mate may not be in the box at all."""
SUSPECT = 4.0
"""A seam that costs more than this loses by it, even if all others are worse."""
SOUND = -3.0
"""A loop vouches for a seam by as much as the weakest of its other three is over this."""
LOOP_WEIGHT = 1.3
FAIR, MISMATCH = -9.0, -14.0
"""Its two pieces can vouch for a seam with the first evidence. Under the second, nothing can."""
SURE = 0.8
ABSENT = 8.0
"""What a piece that is not in the box is taken to cost on every side."""
MIN_LEAD = 7.0
"""How much better than any other a piece must suit all its neighbours together, to be sure."""


def judge(board: Board, missing: int = 0) -> tuple[Floats, Floats]:
    """The confidence of the seams across and down, from 0 to 1. It is NaN beside a hole.

    A seam is sure by its own evidence, by the loops that it closes, or because no other pieces
    would suit the places of its two. The more are known to be `missing`, the less that says.
    """
    evidence = [_evidence(board, *seams) for seams in neighbouring(board.grid)]
    # Where cuts are much alike, good seams come about by chance.
    runners_up = float(np.median(board.shortlist.costs[:, 1]))
    prior = PRIOR + min(max(MAX_PAR - runners_up, 0), 3)
    across = _with_loops(evidence[0], evidence[1], prior)
    down = _with_loops(evidence[1].T, evidence[0].T, prior).T

    def vouch(together: list[Mask]) -> None:
        for seams, own, chosen in zip((across, down), evidence, together, strict=True):
            seams[chosen & (own > MISMATCH) & (seams < SURE)] = SURE

    in_doubt = by_side(1.0 * (across < SURE), 1.0 * (down < SURE)).sum(axis=1) > 0
    unrivalled = _unrivalled(board, in_doubt, ABSENT - math.log2(1 + missing))
    # Two groups, each sure in itself, may merely touch. So the seam must be fair, and in a loop.
    fair = [own > FAIR for own in evidence]
    loops = unrivalled[:-1, :-1] & unrivalled[:-1, 1:] & unrivalled[1:, :-1] & unrivalled[1:, 1:]
    loops = np.pad(loops & fair[0][:-1] & fair[0][1:] & fair[1][:, :-1] & fair[1][:, 1:], 1)
    vouch([loops[:-1, 1:-1] | loops[1:, 1:-1], loops[1:-1, :-1] | loops[1:-1, 1:]])
    # Two pieces that sure seams hold in place are neighbours, even if their own seam is poor.
    parts = connected_parts(board.grid != HOLE, across >= SURE, down >= SURE)
    vouch([one == other for one, other, _ in neighbouring(parts)])
    return across, down


def held_together(board: Board) -> Numbers:
    """Rows × columns: a label from 1 for each part that confident seams hold, and 0 for a hole."""
    across, down = judge(board)
    return connected_parts(board.grid != HOLE, across >= CONFIDENT, down >= CONFIDENT)


def _evidence(board: Board, poses: Numbers, neighbours: Numbers, side: int) -> Floats:
    met = (poses != HOLE) & (neighbours != HOLE)
    edges, mates = clockwise(poses[met], side), clockwise(neighbours[met], side + 2)
    excess = (board.shortlist.seams.costs(edges, mates) - SUSPECT).clip(0, 20)
    evidence = np.full(met.shape, np.nan)
    evidence[met] = board.shortlist.gains(edges, mates) - excess / 2
    return evidence


def _with_loops(across: Floats, down: Floats, prior: float) -> Floats:
    """For the seams across, each of which has a loop above it and one below.

    Tiles add up the gains round a loop. Here that would let a stray in the corner of three true
    neighbours borrow from them, so a loop is only as good as its weakest seam.
    """
    uprights = np.minimum(down[:, :-1], down[:, 1:])
    odds = across - prior
    for own, opposite in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
        odds[own] += LOOP_WEIGHT * np.fmax(np.minimum(uprights, across[opposite]) - SOUND, 0)
    return np.asarray(expit(np.minimum(odds, across - MISMATCH)))


def _unrivalled(board: Board, in_doubt: Mask, absent: float) -> Mask:
    """Rows × columns: whether a piece fits its neighbours far better than others would.

    A rival must leave its own place, so what that loses counts too, and a piece that is sure of
    its place is no rival. One that is not in the box may be.
    """
    shortlist, sides, walls = board.shortlist, np.array(SIDES), board.shortlist.seams.walls
    assert walls is not None
    filled = board.poses != HOLE
    cells = np.flatnonzero(filled & in_doubt)
    own, neighbours = board.poses[cells, None], board.poses[board.around(cells)]
    met, facing = neighbours != HOLE, clockwise(neighbours, sides + 2) % len(walls)
    walled = ~board.inside[board.around(cells)] & (walls[clockwise(own, sides)] > 0)
    walled &= 2 * board.grid.size >= shortlist.seams.count  # Any four corners make a small frame.
    others = np.hstack([clockwise(shortlist.mates[facing[:, side]], -side) for side in SIDES])
    edges = clockwise(np.c_[own, others][..., None], sides)  # Cell × pose × side.
    costs = MAX_PAR * walled[:, None] * (walls[edges] < 0)
    chosen = np.broadcast_to(met[:, None], edges.shape)
    mates = np.broadcast_to(facing[:, None], edges.shape)
    costs[chosen] = np.minimum(shortlist.seams.costs(edges[chosen], mates[chosen]), 1.5 * MAX_PAR)
    totals = costs.sum(axis=2)
    is_held = ((met | walled).sum(axis=1) > 2) & (met.sum(axis=1) > 1)

    own_total = totals[:, 0]
    losses = np.where(others != own, totals[:, 1:] - own_total[:, None], np.inf)
    if_absent = absent * met.sum(axis=1) - own_total
    leaving = np.zeros(len(walls) // 4)  # The least that each piece's own place loses without it.
    leaving[own[:, 0] // 4] = is_held * np.minimum(losses.min(axis=1), if_absent).clip(0)

    sure = filled & ~in_doubt
    for _ in range(4):
        leaving[board.poses[sure] // 4] = np.inf
        leads = losses + np.where(others // 4 == own // 4, 0, leaving[others // 4])
        sure[cells] |= is_held & (np.minimum(leads.min(axis=1), if_absent) > MIN_LEAD)
    return np.asarray(sure.reshape(board.shape)[1:-1, 1:-1])
