"""From segments to a full board, in three steps.

Framing   The frame is chosen late: round the largest segment, once that is known.
Packing   The other segments go in whole, where no link says where: a hard line may run along the
          cuts, or the puzzle may hold several pictures.
Filling   The loose tiles go into the *slots*, the empty cells beside a tile. This is greedy, the
          surest slot first, as in Paikin and Tal, "Solving multiple square jigsaw puzzles with
          missing pieces" (2015). Slots are filled in waves, and those in one wave do not touch.
"""

import math

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from backtrail.jigsaw.assembly.board import Board
from backtrail.jigsaw.assembly.costs import MAX_LOSS
from backtrail.jigsaw.assembly.edges import (
    HOLE,
    STEPS,
    Floats,
    Mask,
    Numbers,
    Shape,
    blocks,
    clockwise,
    turned,
)
from backtrail.jigsaw.assembly.joining import MIN_SEGMENT

MAX_HOLE_SHARE = 0.25
"""A frame that is guessed has at most this many holes for each tile."""
HOLE_PENALTY = 0.5
"""A hole in the frame is this bad, where a tile cut off the segment is 1."""
CLOSE = 0.06
"""A shape is worth a try if its merit, for each tile, is this close to the best."""
MAX_SHAPES = 6
SMALL = 100
"""Up to this many tiles, a wrong link can mislead, so every shape without holes is tried."""
NEARLY_ALL = 0.97
"""A frame is worth a try if it holds this share of what the fullest one holds."""

EMPTY_CELL_MERIT = 20.0
"""The merit of each tile that lands on an empty cell."""
WALL_MERIT = 10.0
"""The merit of each edge that lies against the frame."""

MAX_WAVE = 128
"""The most slots in a wave."""
TILES_PER_SLOT = 20
"""A wave tries at least one slot for every so many tiles that there were to place."""
SURE = 5.0
"""A slot this sure need not wait for the surer ones."""
MAX_TRIED = 512
"""With more loose tiles than this, not every one is tried in every slot."""


def guess_shapes(segment: Numbers, count: int) -> list[Shape]:
    """The frames for `count` tiles that cut little off the segment and have few holes, best first.

    Tiles outside the segment are mostly flat, like a white sky, and say nothing of the shape. So
    the frame should fit a large segment snugly on one axis at least.
    """
    height, width = segment.shape
    sums = _summed_areas(segment)
    snugness = 0.5 if sums[-1, -1] > count / 3 else 0

    def merit(shape: Shape) -> tuple[float, int, int]:
        rows, columns = shape
        holes = rows * columns - count
        margin = min(max(rows - height, 0) * columns, max(columns - width, 0) * rows)
        held = _coverage(sums, shape).max()
        return held - HOLE_PENALTY * (holes + snugness * margin), -abs(rows - columns), columns

    shapes = set()
    for short in range(1, math.isqrt(2 * count) + 2):
        tight = math.ceil(count / short)
        for long in {tight, tight + 1, height, height - 1, width, width - 1}:
            if count <= short * long <= count * (1 + MAX_HOLE_SHARE) + 1:
                shapes |= {(short, long), (long, short)}
    ranked = sorted(shapes, key=merit, reverse=True)
    close = [shape for shape in ranked if merit(shape)[0] > merit(ranked[0])[0] - CLOSE * count]
    whole = [shape for shape in ranked if math.prod(shape) == count <= SMALL]
    return list(dict.fromkeys(close[:MAX_SHAPES] + whole))


def framings(segment: Numbers, shape: Shape, rotated: bool) -> list[Numbers]:
    """Grids of that shape that hold nearly as much of the segment as any can, the fullest first.

    Where the frame has room to slide, these are its middle and its furthest places.
    """
    found = []
    for turns in range(2 if rotated and shape[0] != shape[1] else 1):
        grid = turned(segment, turns)
        held = _coverage(_summed_areas(grid), shape)
        best_top, best_left = np.unravel_index(held.argmax(), held.shape)
        for top, above in _offsets(held[:, best_left], shape[0] - grid.shape[0]):
            for left, before in _offsets(held[best_top], shape[1] - grid.shape[1]):
                part = grid[top : top + shape[0], left : left + shape[1]]
                framed = np.full(shape, HOLE)
                framed[above : above + part.shape[0], before : before + part.shape[1]] = part
                found.append((held[top, left], framed))
    found.sort(key=lambda framing: -framing[0])
    return [framed for held, framed in found if held >= NEARLY_ALL * found[0][0]]


def _offsets(held: Numbers, room: int) -> list[tuple[int, int]]:
    """Along one axis: how many lines to cut off the segment, and how many to leave before it."""
    if room >= 0:
        return [(0, before) for before in dict.fromkeys((room // 2, room, 0))]
    return [(int(cut), 0) for cut in np.argsort(-held, kind="stable")[:2]]


def _summed_areas(grid: Numbers) -> Numbers:
    """How many tiles lie above and to the left of each corner."""
    return np.pad((grid != HOLE).cumsum(axis=0).cumsum(axis=1), (1, 0))


def _coverage(sums: Numbers, shape: Shape) -> Numbers:
    """How many tiles a frame holds, for each cell where its top left corner may be."""
    rows, columns = min(shape[0], sums.shape[0] - 1), min(shape[1], sums.shape[1] - 1)
    strips = sums[rows:] - sums[:-rows]
    return strips[:, columns:] - strips[:, :-columns]


def pack(board: Board, segments: list[Numbers]) -> None:
    """Place the largest segment first. What finds no room is cut off, and waits its turn."""
    waiting = list(segments)
    if board.shortlist.seams.copies > 1 or board.pinned.any():
        waiting = _still_loose(board, waiting)
    while waiting:
        placed = int(np.count_nonzero(board.grid != HOLE))
        board.budget.report("Placing segments", placed, board.grid.size)
        waiting.sort(key=lambda segment: np.count_nonzero(segment != HOLE))
        largest = waiting.pop()
        if board.shortlist.seams.copies == 1:
            waiting += _parts(_place(board, [largest]))
            continue
        # Its mirror images are segments too, and any one of them may be what fits.
        tiles = largest[largest != HOLE] // board.stride
        images = [other for other in waiting if np.isin(other // board.stride, tiles).any()]
        _place(board, [largest, *images])
        waiting = _still_loose(board, [*waiting, largest])


def put(board: Board, segment: Numbers, corner: Numbers) -> Numbers:
    """Lay the segment with its top left in that cell, and return what found no empty cell."""
    own = np.argwhere(segment != HOLE)
    own = own[((own + corner >= 0) & (own + corner < board.grid.shape)).all(axis=1)]
    own = own[board.grid[*(own + corner).T] == HOLE]
    board.grid[*(own + corner).T] = segment[*own.T]
    left = segment.copy()
    left[*own.T] = HOLE
    return left


def loose_part(board: Board, segment: Numbers) -> Numbers:
    """The segment without the tiles that are on the board."""
    return np.where(np.isin(segment // board.stride, board.loose_tiles()), segment, HOLE)


def _still_loose(board: Board, segments: list[Numbers]) -> list[Numbers]:
    return [part for segment in segments for part in _parts(loose_part(board, segment))]


def _place(board: Board, rivals: list[Numbers]) -> Numbers:
    """Put one of these segments where it has most merit, and return what is left of it."""
    choices = [turned(segment, turns) for segment in rivals for turns in board.turns.tolist()]
    merits = [_merits(board, choice) for choice in choices]
    best = int(np.argmax([merit.max() for merit in merits]))
    segment, merit = choices[best], merits[best]
    corner = np.array(np.unravel_index(merit.argmax(), merit.shape)) - segment.shape + 1
    return put(board, segment, corner)


def _merits(board: Board, segment: Numbers) -> Floats:
    """The segment's merit, for each cell that its bottom right corner may be in.

    Any seam has some merit, since a snug fit leaves room for others. A good seam has more.
    """
    empty = board.grid == HOLE
    walls = np.zeros(empty.shape)
    for line in (walls[0], walls[-1], walls[:, 0], walls[:, -1]):
        line += WALL_MERIT
    size = tuple(np.add(empty.shape, segment.shape) - 1)
    footprint = np.fft.rfft2(segment[::-1, ::-1] != HOLE, size)
    merits = np.fft.irfft2(
        np.fft.rfft2(empty * (EMPTY_CELL_MERIT + walls), size) * footprint, size
    ).round()
    for side, step in enumerate(STEPS):
        own = np.argwhere((segment != HOLE) & ~_beside(segment != HOLE, step))
        slots = np.argwhere(empty & _beside(~empty, step))
        facing = clockwise(board.grid[*(slots + step).T], side + 2)
        for part in blocks(len(own), 64):
            board.budget.check()
            gains = board.shortlist.gain_table(clockwise(segment[*own[part].T], side), facing)
            corners = slots - own[part, None] + segment.shape - 1
            np.add.at(merits, (corners[..., 0], corners[..., 1]), gains + MAX_LOSS)
    return merits


def _beside(mask: Mask, step: tuple[int, int]) -> Mask:
    """For each cell: is the cell one step away in the mask?"""
    return np.roll(np.pad(mask, 1), np.negative(step), axis=(0, 1))[1:-1, 1:-1]


def _parts(grid: Numbers) -> list[Numbers]:
    """The connected parts of a grid that are worth keeping."""
    labels, _ = ndimage.label(grid != HOLE)
    boxes = enumerate(ndimage.find_objects(labels), 1)
    parts = [np.where(labels[box] == label, grid[box], HOLE) for label, box in boxes]
    return [part for part in parts if np.count_nonzero(part != HOLE) >= MIN_SEGMENT]


def fill(board: Board, least: float = -np.inf) -> None:
    """Place the loose tiles, while any would gain `least`. The board must hold one already."""
    loose = board.loose_tiles()
    count = len(loose)
    sureness = np.full(len(board.poses), np.nan)  # NaN until judged, and again when out of date.
    favourite = np.zeros(len(board.poses), np.intp)
    while len(loose):
        board.budget.report("Filling gaps", count - len(loose), count)
        empty = np.flatnonzero(board.inside & (board.poses == HOLE))
        slots = empty[(board.poses[board.around(empty)] != HOLE).any(axis=1)]
        stale = slots[np.isnan(sureness[slots])]
        for part in blocks(len(stale), MAX_WAVE):
            judged = _rate_slots(board, stale[part], loose, least)
            sureness[stale[part]], favourite[stale[part]] = judged
        slots = slots[sureness[slots] > -np.inf]
        if not len(slots):
            return
        wave = _surest(board, slots, sureness, 1 + count // TILES_PER_SLOT)[: len(loose)]
        tiles = _worth_trying(board, wave, loose)
        assign(board, wave, tiles, board.fits(wave, tiles), least)
        sureness[wave] = -np.inf  # A slot that got no tile waits until something changes.
        sureness[board.around(wave)] = np.nan
        sureness[np.isin(favourite, board.poses[wave] // board.stride, kind="table")] = np.nan
        loose = board.loose_tiles()


def assign(
    board: Board, cells: Numbers, tiles: Numbers, merits: Floats, least: float = -np.inf
) -> None:
    """Give empty cells the tiles with most merit in all. `merits` is cell × orientation × tile."""
    best = merits.max(axis=1)
    rows, columns = linear_sum_assignment(np.maximum(best, least), maximize=True)
    good = best[rows, columns] >= least
    rows, columns = rows[good], columns[good]
    orientations = board.orientations[merits[rows, :, columns].argmax(axis=1)]
    board.poses[cells[rows]] = board.stride * tiles[columns] + orientations


def _rate_slots(
    board: Board, slots: Numbers, loose: Numbers, least: float
) -> tuple[Floats, Numbers]:
    """How sure each slot is, and of which tile: one that fits well, and far better than others."""
    tiles = _worth_trying(board, slots, loose)
    fits = board.fits(slots, tiles).max(axis=1)
    rows, best = np.arange(len(slots)), fits.argmax(axis=1)
    gain = fits[rows, best]
    fits[rows, best] = -np.inf
    lead = np.minimum(gain - fits.max(axis=1), MAX_LOSS)
    sureness = lead + np.where(gain < 0, gain, gain / 5)
    return np.where(gain < least, -np.inf, sureness), tiles[best]


def _worth_trying(board: Board, slots: Numbers, loose: Numbers) -> Numbers:
    """The loose tiles on the shortlists of the slots' neighbours, and some others."""
    if len(loose) <= MAX_TRIED:
        return loose
    neighbours = board.poses[board.around(slots)]
    facing = clockwise(neighbours, np.arange(4) + 2)[neighbours != HOLE]
    chosen = np.isin(loose, board.shortlist.mates[facing] // board.stride, kind="table")
    chosen[:MAX_TRIED] = True
    return loose[chosen]


def _surest(board: Board, slots: Numbers, sureness: Floats, least: int) -> Numbers:
    """The next wave. Of two slots that touch, the less sure one waits."""
    slots = slots[np.argsort(-sureness[slots], kind="stable")]
    ready = np.count_nonzero(sureness[slots] >= min(SURE, sureness[slots[0]] - 1))
    slots = slots[: min(max(least, int(ready)), MAX_WAVE)]
    rank = np.full(len(board.poses), len(slots))
    rank[slots] = np.arange(len(slots))
    return slots.compress(rank[slots] < rank[board.around(slots)].min(axis=1))
