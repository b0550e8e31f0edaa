"""Lay the pieces out, with the stages that tiles use too.

Tiles are known to fill a frame. Pieces may be missing, may be strays, or may be only the sky. So a
group grows from each segment for as long as good seams are found, and its flat sides say where its
frame is. If the box looks complete but no group spans it, it is first solved as tiles would be.
Then what is sure in the frame stays, and the other pieces are placed all together.
"""

import numpy as np

from backtrail.jigsaw.assembly.board import Board, by_side, neighbouring
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import (
    HOLE,
    SIDES,
    Mask,
    Numbers,
    Shape,
    clockwise,
    filled_box,
    turned,
)
from backtrail.jigsaw.assembly.joining import find_segments
from backtrail.jigsaw.assembly.layout import CONFIDENT
from backtrail.jigsaw.assembly.placement import fill
from backtrail.jigsaw.assembly.refinement import MAX_PATCH, refine
from backtrail.jigsaw.assembly.solver import solve
from backtrail.jigsaw.cardboard.confidence import held_together, judge
from backtrail.jigsaw.cardboard.seams import MAX_PAR, STRAYS, Seams, whole_shapes

ROOM = 6
"""A group is given so many empty lines to grow into, wherever it has no frame."""
NEARLY_ALL, MOST = 0.9, 0.7
"""A frame is taken as it is if confident seams hold the first share of it. Under the second, the
puzzle is solved afresh as a whole."""
GOOD_FIT, POOR_FIT = 1.0, -8.0
"""What a piece must gain in all to join a growing group, and to fill a cell inside the frame."""
TORN, MIN_SUPPORT = -2.0, 4.0
"""For a piece with no confident seam: the most that one seam loses, and what all must gain."""
FORCED = -4.0
"""Parts were forced together if their seams gain less than this on average."""


class _GroupBoard(Board):
    """A board that takes only the pieces that are `free`, and not those of other groups."""

    def __init__(self, shortlist: Shortlist, grid: Numbers, free: Mask) -> None:
        super().__init__(shortlist, grid)
        self.free = free

    def loose_tiles(self) -> Numbers:
        loose = super().loose_tiles()
        return loose.compress(self.free[loose])


class _FrameBoard(Board):
    """A frame that should be full, so that any loose piece may take a cell that is emptied."""

    def lift(self, cells: Numbers) -> Numbers:
        lifted, loose = super().lift(cells), self.loose_tiles()
        return loose if len(loose) <= 2 * MAX_PATCH else lifted


def assemble(seams: Seams, size: Shape | None) -> tuple[list[Numbers], bool]:
    """The groups as grids of poses, the largest first, and whether the first is a whole frame."""
    shortlist, flat = seams.shortlist(), seams.sides.flat
    groups = _groups(shortlist, flat)
    boards = []
    if groups and _is_framed(groups[0], flat) and _suits(size or groups[0].shape, groups[0], flat):
        seams.relearn(*seams_in(groups[0]))
        shortlist = seams.shortlist()
        boards.append(_completed(Board(shortlist, groups[0])))
    for shape in whole_shapes(flat, size):
        is_wanted = all(_share_held(board) < MOST for board in boards)
        if is_wanted and (not groups or _suits(shape, groups[0], flat)):
            boards.append(_completed(solve(shortlist, shape)))
    boards = [b for b in boards if _share_held(b) >= NEARLY_ALL or _is_likely(b, groups, flat)]
    if not boards:
        return groups, False
    whole = max(boards, key=Board.total)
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


def _completed(board: Board) -> Board:
    """Keep what is sure, and place all the rest together, for as long as more becomes sure.

    Where cuts are much alike, one piece after another goes astray, but belief propagation does not.
    """
    sure = 0
    while sure < _size(held := _held(board)) < board.grid.size:
        sure, again = _size(held), _FrameBoard(board.shortlist, held)
        again.pinned = again.poses != HOLE
        if len(again.loose_tiles()) > MAX_PATCH:
            fill(again, POOR_FIT)
        holes, loose = np.flatnonzero(again.inside & (again.poses == HOLE)), again.loose_tiles()
        again.poses[holes[: len(loose)]] = 4 * loose[: len(holes)]  # Anyhow, to be refined.
        board = max(board, refine(again), key=lambda each: (_size(each.grid), each.total()))
    fitting = _without_misfits(board.copy())
    fill(fitting, GOOD_FIT)  # Where pieces are missing, beliefs may put one into their holes.
    # With no piece missing and none to spare, the last one or two have nowhere else to go.
    is_whole = board.shortlist.seams.count == (cells := board.grid.size)
    return board if is_whole and cells - _size(fitting.grid) <= max(STRAYS * cells, 1) else fitting


def _held(board: Board) -> Numbers:
    """The grid with only the largest part that confident seams hold together."""
    parts = held_together(board)
    return np.where(parts == np.bincount(parts[parts > 0], minlength=1).argmax(), board.grid, HOLE)


def _core(board: Board) -> Numbers:
    """That part, in the smallest grid that has room."""
    core = _held(board)
    return core[filled_box(core)]


def _has_wall(group: Numbers, side: int, flat: Mask) -> bool:
    """Whether most of the pieces along that side of the grid have a flat side there."""
    line = turned(group, side)[0]
    return bool(2 * flat[line[line != HOLE]].sum() > _size(line))


def _is_framed(group: Numbers, flat: Mask) -> bool:
    return all(_has_wall(group, side, flat) for side in SIDES)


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
    return _size(_held(board)) / min(board.grid.size, board.shortlist.seams.count)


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
    return len(joins) > 1 and bool(joins.max() < 0 and joins.mean() < FORCED)


def _seam_gain(board: Board) -> float:
    return sum(float(np.nansum(gains)) for gains in board.gains())


def _without_misfits(board: Board) -> Board:
    """Take out the pieces that were put into a cell only because it was empty.

    A bad seam loses little here, so that good sides can keep a piece that has a spoilt one.
    """
    while True:
        edges, mates = seams = seams_in(board.grid)
        gains = np.maximum(MAX_PAR - board.shortlist.seams.costs(edges, mates), TORN)
        support = np.bincount(seams.ravel() // 4, np.tile(gains, 2), board.shortlist.seams.count)
        unsure = (by_side(*judge(board)).max(axis=1) < CONFIDENT) & (board.poses != HOLE)
        support = np.where(unsure, support[board.poses // 4], np.inf)
        if support.min() > MIN_SUPPORT:
            return board
        board.lift(np.flatnonzero(support <= min(support.min() + 2, MIN_SUPPORT)))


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
