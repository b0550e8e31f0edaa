"""Take the doubtful parts off a full board, and place them again.

In a sky no single seam is sure, and a greedy choice goes wrong. So every emptied cell keeps odds on
every lifted tile at once, and neighbours pass messages until they agree. That is loopy belief
propagation, as in Cho, Avidan and Freeman, "A probabilistic image jigsaw puzzle solver" (2010).
The tiles that stay anchor it, and the new arrangement is kept only if it gains more.
"""

from typing import TypeVar

import numpy as np
from scipy import ndimage

from backtrail.jigsaw.assembly.board import Board, by_side
from backtrail.jigsaw.assembly.costs import all_dots
from backtrail.jigsaw.assembly.edges import BOTTOM, HOLE, RIGHT, SIDES, Floats, Numbers, clockwise
from backtrail.jigsaw.assembly.placement import assign

AnyBoard = TypeVar("AnyBoard", bound=Board)
MAX_PATCH = 360
"""The most cells lifted at once. The work grows with the cube of this."""
CROWDED = 9000
"""With more doubtful cells than this, patches are half the size."""
FIRM = 0.5
"""A tile whose seams gain no more than this on average is doubtful."""
ITERATIONS = 10
DEMAND_WEIGHT = 0.8
"""How fast a tile's odds fall as the demand for it rises."""
DAMPING = 0.2
"""How much of a neighbour's last message is kept, so that the odds do not swing."""


def refine(board: AnyBoard) -> AnyBoard:
    """A board at least as good."""
    patches = _patches(board, _doubtful(board))
    for done, cells in enumerate(patches):
        board.budget.report("Refining doubtful parts", done, len(patches))
        swapped, replaced = board.copy(), board.copy()
        _swap(swapped, cells)
        _place_again(replaced, cells)
        board = max(board, swapped, replaced, key=lambda each: each.total())
    return board


def unwrap(board: Board) -> Board:
    """A board at least as good, in case the picture runs off one side and comes in at the other.

    That happens where its opposite borders look alike. So join them, and cut at the weakest line.
    """
    for axis in (0, 1):
        if (board.grid == HOLE).any() or board.grid.shape[axis] == 1:
            continue
        ring = np.concatenate([board.grid, board.grid.take([0], axis)], axis)
        seams = Board(board.shortlist, ring).gains()[1 - axis]
        weakest = int(seams.sum(axis=1 - axis).argmin())
        rolled = Board(board.shortlist, np.roll(board.grid, -(weakest + 1), axis))
        board = max(board, rolled, key=lambda each: each.total())
    return board


def _doubtful(board: Board) -> Numbers:
    """The cells whose tiles are weakly held, the holes, and their neighbours."""
    hold = by_side(*(gains.clip(-10, 8) - FIRM for gains in board.gains())).sum(axis=1)
    weak = board.inside & (hold <= 0)
    weak[board.around(np.flatnonzero(weak))] = True
    return np.flatnonzero(weak & board.inside & ~board.pinned)


def _patches(board: Board, cells: Numbers) -> list[Numbers]:
    """Share the cells out among patches. Cells that touch stay together if they can."""
    chosen = np.zeros(board.shape, bool)
    chosen.flat[cells] = True
    labels = ndimage.label(chosen)[0].ravel()
    most = MAX_PATCH if len(cells) <= CROWDED else MAX_PATCH // 2
    patches = [cells[:0]]
    for (region,) in ndimage.value_indices(labels, ignore_value=0).values():
        for part in _halved(board, region, most):
            if len(patches[-1]) + len(part) > most:
                patches.append(part)
            else:
                patches[-1] = np.r_[patches[-1], part]
    return [patch for patch in patches if (board.poses[patch] != HOLE).any()]


def _halved(board: Board, cells: Numbers, most: int) -> list[Numbers]:
    """Halve the cells across their longer extent until each part is small enough."""
    if len(cells) <= most:
        return [cells]
    places = max(np.divmod(cells, board.shape[1]), key=np.ptp)
    halves = np.array_split(cells[np.argsort(places, kind="stable")], 2)
    return [part for half in halves for part in _halved(board, half, most)]


def _swap(board: Board, cells: Numbers) -> None:
    """Rearrange the white squares of a chessboard among themselves, then the black, and again.

    Squares of one colour do not touch, so the best arrangement of them is found exactly.
    """
    colours = np.add(*np.divmod(cells, board.shape[1])) % 2
    for colour in (0, 1, 0, 1):
        squares = cells[colours == colour]
        if len(tiles := board.lift(squares)):
            assign(board, squares, tiles, board.fits(squares, tiles))


def _place_again(board: Board, cells: Numbers) -> None:
    tiles = board.lift(cells)
    assign(board, cells, tiles, _propagate_beliefs(board, cells, tiles))
    _swap(board, cells)


def _propagate_beliefs(board: Board, cells: Numbers, tiles: Numbers) -> Floats:
    """Cell × orientation × tile: the log odds that the cells come to agree on."""
    poses = board.poses_of(tiles)
    potentials = _potentials(board, poses)
    index = np.full(len(board.poses), -1)
    index[cells] = np.arange(len(cells))
    neighbours = index[board.around(cells)]

    odds = board.fits(cells, tiles)
    messages = np.zeros((4, len(cells), len(poses)), np.float32)  # The last from each side.
    flat = odds.reshape(len(cells), -1)
    for _ in range(ITERATIONS):
        for side in SIDES:
            board.budget.check()
            _balance_demand(odds)
            senders = np.flatnonzero(neighbours[:, side] >= 0)
            receivers, back = neighbours[senders, side], (side + 2) % 4
            # A cell must not tell its neighbour what it learned from that same neighbour.
            message = np.log(
                all_dots(_likelihoods(flat[senders] - messages[side, senders]), potentials[side])
            )
            change = (1 - DAMPING) * (message - messages[back, receivers])
            messages[back, receivers] += change
            flat[receivers] += change
    odds -= odds.max(axis=(1, 2), keepdims=True)
    return odds.clip(min=-10)


def _potentials(board: Board, poses: Numbers) -> tuple[Floats, ...]:
    """Side × the pose on that side × pose: the odds of the seam between the two."""

    def odds(side: int) -> Floats:
        gains = board.shortlist.gain_table(clockwise(poses, side), clockwise(poses, side + 2))
        return np.exp(np.minimum(gains, 15))

    right, below = odds(RIGHT), odds(BOTTOM)
    return below, right.T, below.T, right


def _balance_demand(odds: Floats) -> None:
    """Lower the odds of each tile that several cells want, and raise those of the unwanted."""
    chances = _likelihoods(odds.reshape(len(odds), -1)).reshape(odds.shape).sum(axis=1)
    demand = (chances / chances.sum(axis=1, keepdims=True)).sum(axis=0)
    odds -= np.log(demand + 1e-3) * DEMAND_WEIGHT


def _likelihoods(odds: Floats) -> Floats:
    """Each row's exponentials, the largest being 1. None is so small as to slow the processor."""
    relative: Floats = odds - odds.max(axis=1, keepdims=True)
    return np.exp(np.maximum(relative, -30))
