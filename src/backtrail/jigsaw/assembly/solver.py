"""The stages of assembly, in order. Of several drafts, the one that gains most is kept."""

from collections import Counter

import numpy as np

from backtrail.jigsaw.assembly.board import Board
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import HOLE, Numbers, Shape, turned
from backtrail.jigsaw.assembly.joining import find_segments
from backtrail.jigsaw.assembly.placement import fill, framings, guess_shapes, loose_part, pack, put
from backtrail.jigsaw.assembly.refinement import refine

MAX_LOOSE = 1500
"""Other drafts are tried only while they leave no more than this many tiles to place one by one."""
HOLE_COST = 10.0
"""Holes spare a draft its worst seams, so a roomier shape must gain this much more for each."""


def solve(shortlist: Shortlist, shape: Shape | None) -> Board:
    """The best full board that is found. The shape is found too, unless it is given."""
    cautious, bold = find_segments(shortlist)
    shapes = [shape] if shape else _likely_shapes(shortlist, bold, cautious[0])
    # A bold join may be wrong, and a lesser segment may belong beside tiles that are not yet
    # placed. So the largest segment is also tried alone.
    plans = [bold]
    for largest in (bold[0], cautious[0]):
        tried = len(plans[-1]) == 1 and np.array_equal(plans[-1][0], largest)
        if not tried and _is_most(shortlist, largest):
            plans.append([largest])
    boards = (refine(_draft(shortlist, plan, shape)) for shape in shapes for plan in plans)
    return refine(max(boards, key=_merit))


def solve_around(start: Board, unpinned: Numbers) -> Board:
    """A full board that keeps every tile of `start`. `unpinned` is the best grid without them.

    A pinned tile may say where its whole segment belongs, or only that it is itself in the wrong
    place. Both readings are tried.
    """
    start = start.copy()
    start.pinned = start.poses != HOLE
    in_place = start.copy()
    put(in_place, loose_part(start, unpinned), np.zeros(2, np.intp))
    segments = find_segments(start.shortlist)[1]
    boards = [in_place, _anchored(start, [unpinned]), _anchored(start, segments)]
    for board in boards:
        fill(board)
    return max(map(refine, boards), key=lambda board: board.total())


def _likely_shapes(shortlist: Shortlist, segments: list[Numbers], core: Numbers) -> list[Shape]:
    """The shape that best suits the largest segment, and the two with the best drafts."""
    count = shortlist.seams.tile_count
    shapes = list(dict.fromkeys(guess_shapes(segments[0], count) + guess_shapes(core, count)))
    if not _is_most(shortlist, segments[0]):
        return shapes[:1]
    ranked = sorted(shapes, key=lambda shape: -_merit(_draft(shortlist, segments, shape)))
    return list(dict.fromkeys(shapes[:1] + ranked[:2]))


def _is_most(shortlist: Shortlist, segment: Numbers) -> bool:
    """Are the tiles outside this segment few enough to be placed several times over?"""
    return bool(shortlist.seams.tile_count - np.count_nonzero(segment != HOLE) <= MAX_LOOSE)


def _merit(board: Board) -> float:
    return board.total() - HOLE_COST * (board.grid.size - board.shortlist.seams.tile_count)


def _draft(shortlist: Shortlist, segments: list[Numbers], shape: Shape) -> Board:
    """The best of the full boards made by framing the largest segment in several ways."""
    largest, *others = segments
    boards, effort = [], 0
    for grid in framings(largest, shape, shortlist.seams.rotated):
        board = Board(shortlist, grid)
        pack(board, others)
        effort += len(board.loose_tiles())
        fill(board)
        boards.append(board)
        if effort > MAX_LOOSE:
            break
    return max(boards, key=Board.total)


def _anchored(start: Board, segments: list[Numbers]) -> Board:
    """Each segment where most of its pinned tiles call for it, and the rest packed in."""
    board = start.copy()
    pinned_at = {int(start.grid[*cell]): cell for cell in np.argwhere(start.grid != HOLE)}
    for segment in segments:
        votes: Counter[tuple[int, ...]] = Counter()
        for turns in board.turns.tolist():
            grid = turned(segment, turns)
            for cell in np.argwhere(np.isin(grid, list(pinned_at))):
                votes[turns, *(pinned_at[grid[*cell]] - cell).tolist()] += 1
        for (turns, *corner), _ in votes.most_common(1):
            put(board, loose_part(board, turned(segment, turns)), np.array(corner))
    pack(board, segments)
    return board
