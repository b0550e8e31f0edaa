"""Lay the pieces out, with the stages that tiles use too.

Tiles are known to fill a frame. Pieces may be missing, may be strays, or may be only the sky. So a
group grows from each segment for as long as good seams are found, and its flat sides say where its
frame is. If the box looks complete but no group fills it, it is also solved as tiles would be.
"""

import math

import numpy as np

from backtrail.jigsaw.assembly.board import Board, by_side, neighbouring
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import (
    HOLE,
    SIDES,
    Floats,
    Mask,
    Numbers,
    Shape,
    clockwise,
    turned,
)
from backtrail.jigsaw.assembly.joining import find_segments
from backtrail.jigsaw.assembly.layout import CONFIDENT
from backtrail.jigsaw.assembly.placement import fill
from backtrail.jigsaw.assembly.refinement import refine
from backtrail.jigsaw.assembly.solver import solve
from backtrail.jigsaw.cardboard.confidence import held_together, judge
from backtrail.jigsaw.cardboard.seams import MAX_PAR, Seams

ROOM = 6
"""A group is given so many empty lines to grow into, wherever it has no frame."""
NEARLY_ALL, MOST = 0.9, 0.7
"""A frame is taken as it is if confident seams hold the first share of it. Under the second, the
puzzle is solved afresh as a whole."""
GOOD_FIT, POOR_FIT = 1.0, -8.0
"""What a piece must gain in all to join a growing group, and to fill a cell inside the frame."""
TORN, TORN_PRIOR = -2.0, 3.0
"""When the last holes are filled: the most that one seam loses, and what the others must gain."""
STRAYS = 0.01
"""The share of a whole box that may be strays, or shapes mistaken for pieces."""
MISFIT = -4.0
"""A piece with no confident seam is taken out if its seams gain less than this on average."""


class _GroupBoard(Board):
    """A board that takes only the pieces that are `free`, and not those of other groups."""

    def __init__(self, shortlist: Shortlist, grid: Numbers, free: Mask) -> None:
        super().__init__(shortlist, grid)
        self.free = free

    def loose_tiles(self) -> Numbers:
        loose = super().loose_tiles()
        return loose.compress(self.free[loose])


def assemble(seams: Seams, size: Shape | None) -> tuple[list[Numbers], bool]:
    """The groups as grids of poses, the largest first, and whether the first is a whole frame."""
    shortlist, flat = seams.shortlist(), seams.sides.flat
    groups = _groups(shortlist, flat)
    boards = []
    if groups and _is_framed(groups[0], flat) and _suits(size or groups[0].shape, groups[0], flat):
        board = Board(shortlist, groups[0])
        fill(board, POOR_FIT)
        boards.append(_without_misfits(board))
        if _share_held(board) < 1:
            boards.append(_without_misfits(refine(board)))
    for shape in _whole_shapes(flat, size):
        is_wanted = all(_share_held(board) < MOST for board in boards)
        if is_wanted and (not groups or _suits(shape, groups[0], flat)):
            boards.append(_without_misfits(solve(shortlist, shape)))
    boards = [b for b in boards if _share_held(b) >= NEARLY_ALL or _is_likely(b, groups, flat)]
    if not boards:
        return groups, False
    best = max(boards, key=Board.total)
    if MOST <= _share_held(best) < 1:
        seams.relearn(*seams_in(best.grid))
    whole = _LenientBoard(seams.shortlist(), best.grid)
    fill(whole, GOOD_FIT)
    # Pieces that make a large group of their own are a second puzzle, or a part that belongs in
    # the frame but touches nothing. They are worth showing. A few strays are not.
    placed = whole.grid[whole.grid != HOLE] // 4
    rest = [group for group in groups if not np.isin(group[group != HOLE] // 4, placed).any()]
    return [whole.grid, *(group for group in rest if _size(group) > len(placed) / 4)], True


def _groups(shortlist: Shortlist, flat: Mask) -> list[Numbers]:
    """Grow a group from each segment in turn, the largest first."""
    free = np.ones(shortlist.seams.count, bool)
    segments = find_segments(shortlist, least=2)[1]
    groups = []
    while segments:
        shortlist.seams.budget.report("Growing groups", int((~free).sum()), len(free))
        segment = segments.pop(0)
        segment = np.where(free[segment // 4], segment, HOLE)
        if _size(segment) > 1 and _size(core := _core(Board(shortlist, segment))) > 1:
            groups.append(_grown(shortlist, core, flat, free))
            free[groups[-1][groups[-1] != HOLE] // 4] = False
            segments.append(segment)  # Its other parts may hold together too.
    return sorted(groups, key=_size, reverse=True)


def _grown(shortlist: Shortlist, group: Numbers, flat: Mask, free: Mask) -> Numbers:
    while True:
        top, right, bottom, left = (0 if _has_wall(group, side, flat) else ROOM for side in SIDES)
        room = np.pad(group, ((top, bottom), (left, right)), constant_values=HOLE)
        board = _GroupBoard(shortlist, room, free)
        fill(board, GOOD_FIT)
        larger = _core(board)
        if _size(larger) <= _size(group):
            return group
        group = larger


def _core(board: Board) -> Numbers:
    """The largest part that confident seams hold together, in the smallest grid that has room."""
    parts = held_together(board)
    if not parts.any():
        return board.grid
    held = parts == np.bincount(parts[parts > 0]).argmax()
    core: Numbers = np.where(held, board.grid, HOLE)
    return core.compress(held.any(axis=1), axis=0).compress(held.any(axis=0), axis=1)


def _has_wall(group: Numbers, side: int, flat: Mask) -> bool:
    """Whether most of the pieces along that side of the grid have a flat side there."""
    line = turned(group, side)[0]
    return bool(2 * flat[line[line != HOLE]].sum() > _size(line))


def _is_framed(group: Numbers, flat: Mask) -> bool:
    return all(_has_wall(group, side, flat) for side in SIDES)


def _whole_shapes(flat: Mask, size: Shape | None) -> list[Shape]:
    """The two frames that best suit the number of pieces and of flat sides, if any does."""
    count, rim = len(flat) // 4, int(flat.sum())
    if size:
        return [size] if 0.8 <= count / math.prod(size) <= 1 + STRAYS else []
    misses = {}
    for rows in range(1, math.isqrt(count) + 2):
        surplus = count % rows
        columns = max(count // rows + (surplus > STRAYS * count), rows)
        holes, lost = rows * columns - count, 2 * (rows + columns) - rim
        if holes <= count / 10 and abs(lost) <= rim / 6 + 1:
            misses[rows, columns] = abs(holes) + abs(lost)
    ranked = sorted(misses, key=misses.__getitem__)
    return ranked[:1] if 0 in misses.values() else ranked[:2]


def _suits(shape: Shape, group: Numbers, flat: Mask) -> bool:
    """Whether the group could be a part of a frame of that shape."""
    spans = [_has_wall(group, side, flat) and _has_wall(group, side + 2, flat) for side in (0, 1)]
    return any(
        all(
            length == room if spanning else length <= room
            for length, room, spanning in zip(group.shape, frame, spans, strict=True)
        )
        for frame in (shape, shape[::-1])
    )


def _share_held(board: Board) -> float:
    """The largest confident part, as a share of what the frame could hold from this box."""
    return _size(_core(board)) / min(board.grid.size, board.shortlist.seams.count)


def _is_likely(board: Board, groups: list[Numbers], flat: Mask) -> bool:
    """Whether flat sides line the frame, and it is no worse than the largest group alone."""
    alone = _seam_gain(Board(board.shortlist, groups[0])) if groups else 0
    is_good = _seam_gain(board) > 0.8 * alone - board.grid.size
    return is_good and _is_framed(board.grid, flat) and not _is_forced(board)


def _is_forced(board: Board) -> bool:
    """Whether large parts were pushed together that plainly do not meet."""
    parts = held_together(board)
    large = np.where(np.bincount(parts.ravel())[parts] > 3, parts, 0)
    pairs = zip(neighbouring(large), board.gains(), strict=True)
    joins = np.concatenate([gains[(a != b) & (a * b > 0)] for (a, b, _), gains in pairs])
    return len(joins) > 1 and bool(joins.max() < 0 and joins.mean() < MISFIT)


def _seam_gain(board: Board) -> float:
    return sum(float(np.nansum(gains)) for gains in board.gains())


def _without_misfits(board: Board) -> Board:
    """Take out the pieces that were put into a cell only because it was empty."""
    while True:
        gains = board.gains()
        seams = by_side(*(1.0 * ~np.isnan(part) for part in gains)).sum(axis=1)
        mean = by_side(*gains).sum(axis=1) / np.maximum(seams, 1)
        unsure = (by_side(*judge(board)).max(axis=1) < CONFIDENT) & (board.poses != HOLE)
        misfits = unsure & ((mean < MISFIT) | (seams < min(2, board.grid.size - 1)))
        if not misfits.any():
            return board
        board.lift(np.flatnonzero(misfits & (mean <= mean[misfits].min() + 2)))


class _LenientBoard(Board):
    """A bad seam loses little here, so that good sides can place a piece that has a spoilt one."""

    def fits(self, cells: Numbers, tiles: Numbers) -> Floats:
        poses, seams = self.poses_of(tiles), self.shortlist.seams
        gains = np.full((len(cells), len(poses)), -TORN_PRIOR, np.float32)
        for side, beside in zip(SIDES, self.around(cells).T, strict=True):
            edges, met = clockwise(poses, side), self.poses[beside] != HOLE
            table = MAX_PAR - seams.table(clockwise(self.poses[beside[met]], side + 2), edges)
            gains[met] += np.maximum(table, TORN)
            if seams.walls is not None:
                gains[~self.inside[beside]] += np.minimum(seams.walls[edges], 0) / 4
        return gains.reshape(len(cells), len(self.orientations), len(tiles))


def seams_in(grid: Numbers) -> Numbers:
    """2 × seam: the two sides of each seam across, and then of each seam down."""
    return np.hstack(
        [
            np.array([clockwise(one, side), clockwise(other, side + 2)])[
                :, (one != HOLE) & (other != HOLE)
            ]
            for one, other, side in neighbouring(grid)
        ]
    )


def _size(grid: Numbers) -> int:
    return int(np.count_nonzero(grid != HOLE))
