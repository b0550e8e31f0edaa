"""Move or turn the parts of a full board that are right in themselves but lie in the wrong place.

No change of a few tiles can do that, since it would break more good seams than it mends.
"""

import numpy as np
from scipy import ndimage

from backtrail.jigsaw.picture.assembly.board import Board
from backtrail.jigsaw.picture.assembly.filling import fill
from backtrail.jigsaw.picture.assembly.layout import HOLE
from backtrail.jigsaw.picture.assembly.mending import swap
from backtrail.jigsaw.picture.assembly.packing import place
from backtrail.jigsaw.picture.seams.edges import Mask

TRIES = 12
"""How many segments are tried, the largest first."""
FEWEST_LOOPS = 3
GOOD = 0.0


def move_segments(board: Board) -> Board:
    """A board at least as good. Each segment is offered its best place beside the larger ones."""
    segments = _firm_segments(board)
    if len(segments) < 2:
        return board
    anchored, *others = segments
    for done, cells in enumerate(others):
        board.budget.report("Moving segments", done, len(others))
        cells &= ~anchored
        if not cells.any():
            continue
        trial = board.copy()
        trial.grid[~anchored] = HOLE
        (box,) = ndimage.find_objects(cells.astype(int))
        place(trial, np.where(cells, board.grid, HOLE)[box])
        taken = trial.grid != HOLE
        if (trial.poses != board.poses)[trial.poses != HOLE].any():
            _make_whole(trial, board)
            if trial.total() > board.total():
                board, anchored = trial, taken
                continue
        anchored |= cells
    return board


def _firm_segments(board: Board) -> list[Mask]:
    """The cells of the largest parts that hang together by 2×2 loops of good seams."""
    across, down = (gains > GOOD for gains in board.gains())
    labels, _ = ndimage.label(across[:-1] & across[1:] & down[:, :-1] & down[:, 1:])
    sizes = np.bincount(labels.ravel())[1:]
    largest = np.argsort(-sizes, kind="stable")[: TRIES + 1]
    loops = (np.pad(labels == index + 1, 1) for index in largest if sizes[index] >= FEWEST_LOOPS)
    return [own[:-1, :-1] | own[1:, :-1] | own[:-1, 1:] | own[1:, 1:] for own in loops]


def _make_whole(trial: Board, before: Board) -> None:
    """Put the loose tiles back where they were, and find places for those that were pushed out."""
    undisturbed = (trial.poses == HOLE) & np.isin(before.poses // 4, trial.loose_tiles())
    trial.poses[undisturbed] = before.poses[undisturbed]
    gaps = np.flatnonzero(trial.inside & (trial.poses == HOLE))
    fill(trial)
    swap(trial, gaps)
