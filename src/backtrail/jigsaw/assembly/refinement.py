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
from backtrail.jigsaw.assembly.edges import BOTTOM, RIGHT, SIDES, Floats, Numbers, clockwise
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
MAX_SEARCHED = 2500
"""With more doubtful cells than this, a few patches make no difference."""
MAX_ROUNDS, MAX_FAILURES = 16, 4
WORTHWHILE = 5.0
"""A round that gains less has failed."""
NOISE = 0.7


def refine(board: AnyBoard) -> AnyBoard:
    """A board at least as good."""
    patches = _patches(board, _doubtful(board))
    for cells in board.budget.track("Refining doubtful parts", patches):
        rivals = board, _swapped(board, cells), _placed_again(board, cells, ITERATIONS)
        board = max(rivals, key=lambda each: each.total())
    return board


def refine_further(board: Board) -> Board:
    """A board at least as good, if most of it is doubtful, as after heavy compression.

    Lifting all that is doubtful would leave no anchor. So only the weakest patch is lifted, again
    and again, and smooth noise moves its outline. That is a large neighbourhood search.
    """
    doubtful, shape = len(_doubtful(board)), board.grid.shape
    if not MAX_PATCH / 2 < board.grid.size / 2 < doubtful <= MAX_SEARCHED:
        return board
    random, failures = np.random.default_rng(0), 0
    for done in range(MAX_ROUNDS):
        board.budget.report("Refining doubtful parts", done, MAX_ROUNDS)
        hold = ndimage.gaussian_filter(_hold(board)[board.inside].reshape(shape), 1)
        noise = ndimage.gaussian_filter(random.normal(size=shape), 5)
        order = np.argsort(hold + NOISE * bool(done) * hold.std() * noise / noise.std(), axis=None)
        cells = np.flatnonzero(board.inside)[order[: min(MAX_PATCH, doubtful // 2)]]
        replaced = _placed_again(board, cells, 2 * ITERATIONS)
        gain = replaced.total() - board.total()
        board = replaced if gain > 0 else board
        if (failures := failures + (gain < WORTHWHILE)) == MAX_FAILURES:
            break
    return board


def _hold(board: Board) -> Floats:
    """For each cell, by how much its seams are better than doubtful ones."""
    return np.asarray(by_side(*(gains.clip(-10, 8) - FIRM for gains in board.gains())).sum(axis=1))


def _doubtful(board: Board) -> Numbers:
    """The cells whose tiles are weakly held, the holes, and their neighbours."""
    weak = board.inside & (_hold(board) <= 0)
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
    return [patch for patch in patches if len(patch)]


def _halved(board: Board, cells: Numbers, most: int) -> list[Numbers]:
    """Halve the cells across their longer extent until each part is small enough."""
    if len(cells) <= most:
        return [cells]
    places = max(np.divmod(cells, board.shape[1]), key=np.ptp)
    halves = np.array_split(cells[np.argsort(places, kind="stable")], 2)
    return [part for half in halves for part in _halved(board, half, most)]


def _swapped(board: AnyBoard, cells: Numbers) -> AnyBoard:
    """Rearrange the white squares of a chessboard among themselves, then the black, and again.

    Squares of one colour do not touch, so the best arrangement of them is found exactly.
    """
    board, colours = board.copy(), np.add(*np.divmod(cells, board.shape[1])) % 2
    for colour in (0, 1, 0, 1):
        squares = cells[colours == colour]
        if len(tiles := board.lift(squares)):
            assign(board, squares, tiles, board.fits(squares, tiles))
    return board


def _placed_again(board: AnyBoard, cells: Numbers, iterations: int) -> AnyBoard:
    board = board.copy()
    if len(tiles := board.lift(cells)):
        assign(board, cells, tiles, _propagate_beliefs(board, cells, tiles, iterations))
    return _swapped(board, cells)


def _propagate_beliefs(board: Board, cells: Numbers, tiles: Numbers, iterations: int) -> Floats:
    """Cell × orientation × tile: the log odds that the cells come to agree on."""
    poses = board.poses_of(tiles)
    potentials = _potentials(board, poses)
    index = np.full(len(board.poses), -1)
    index[cells] = np.arange(len(cells))
    neighbours = index[board.around(cells)]

    odds = board.fits(cells, tiles)
    messages = np.zeros((4, len(cells), len(poses)), np.float32)  # The last from each side.
    flat = odds.reshape(len(cells), -1)
    for _ in range(iterations):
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
    chances = _likelihoods(odds.reshape(len(odds), -1))
    demand = np.einsum("c,cp", 1 / chances.sum(axis=1), chances).reshape(odds.shape[1:]).sum(axis=0)
    odds -= np.log(demand + 1e-3) * DEMAND_WEIGHT


def _likelihoods(odds: Floats) -> Floats:
    """Each row's exponentials, the largest being 1. None is so small as to slow the processor."""
    relative: Floats = odds - odds.max(axis=1, keepdims=True)
    return np.exp(np.maximum(relative, -30, out=relative), out=relative)
