"""From pictures of the pieces to their layout: the stages, in order."""

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.jigsaw.assembly.board import Board, by_side
from backtrail.jigsaw.assembly.edges import HOLE, Mask, Numbers, turned
from backtrail.jigsaw.assembly.layout import CONFIDENT, layout_of
from backtrail.jigsaw.cardboard.curves import Points, as_pairs, similarity, unit
from backtrail.jigsaw.cardboard.fits import Fits
from backtrail.jigsaw.cardboard.judging import judge
from backtrail.jigsaw.cardboard.laying import lay_out
from backtrail.jigsaw.cardboard.limits import MAX_PIECES, check_count
from backtrail.jigsaw.cardboard.photos import Survey, find_pieces
from backtrail.jigsaw.cardboard.piece import Sighting
from backtrail.jigsaw.cardboard.poses import lay_exactly
from backtrail.jigsaw.cardboard.repeats import find_repeats, merged
from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout
from backtrail.jigsaw.cardboard.rivals import settle_doubts
from backtrail.jigsaw.cardboard.sides import Sides


def fit_pieces(pictures: object, *, budget: Budget | None = None) -> PieceLayout:
    """Solve a cardboard jigsaw from scans or photos of its pieces.

    `pictures` is a file, a folder, a ZIP file, a file's bytes or an array; or a list of those, or
    a mapping from names to them; or what `find_pieces` returned.
    """
    budget = as_budget(budget)
    survey = pictures if isinstance(pictures, Survey) else find_pieces(pictures, budget=budget)
    repeats = find_repeats(survey.seen, budget)
    pieces = merged(survey.seen, repeats)
    layout = _fit(survey, pieces, budget)
    # Holes may mean that pieces which only look the same were taken for one.
    wary = merged(survey.seen, [repeat for repeat in repeats if repeat.proven])
    if len(pieces) < len(wary) <= MAX_PIECES and (layout.holes or not layout.framed):
        return max(layout, _fit(survey, wary, budget), key=_sure_seams)
    return layout


def _sure_seams(layout: PieceLayout) -> int:
    """In the largest group alone, since copies of pieces make copies of groups."""
    return sum(piece.group == 0 and piece.confidence >= CONFIDENT for piece in layout.pieces)


def _fit(survey: Survey, seen: list[tuple[Sighting, ...]], budget: Budget) -> PieceLayout:
    check_count(len(seen), MAX_PIECES, "pieces")
    clearest, face_down = settle_doubts([sightings[0] for sightings in seen], budget)
    seen = [(best, *sightings[1:]) for best, sightings in zip(clearest, seen, strict=True)]
    fits = Fits(Sides(clearest, face_down, budget), budget)
    shortlist = fits.shortlist()
    groups, framed = lay_out(fits, shortlist)
    grid, group_at = _side_by_side([_upright(group, fits.sides) for group in groups])

    budget.report("Setting the pieces exactly")
    board = Board(shortlist, grid)
    across, down = judge(board)
    laid = lay_exactly(fits.sides, grid, across, down)[..., 0]
    laid[face_down] = laid[face_down][:, [0, 3, 2, 1]]  # Back to the corners' order in the photo.
    # A place is as sure as its two best seams, or as its only one.
    seams = by_side(*(np.where(np.isnan(part), 0, 1.0) for part in (across, down))).sum(axis=1)
    sure = np.sort(by_side(across, down))[:, 2:].sum(axis=1) / seams.clip(1, 2)
    sure = sure.reshape(board.shape)[1:-1, 1:-1]
    order = _in_turn(layout_of(board, across, down).order, group_at) if groups else grid

    cells = {int(grid[r, c]) // 4: (r, c) for r, c in np.argwhere(grid != HOLE).tolist()}
    pieces = []
    for index, sightings in enumerate(seen):
        flipped = bool(face_down[index])
        if (cell := cells.get(index)) is None:
            pieces.append(CardboardPiece(index + 1, sightings, flipped))
            continue
        corners = sightings[0].corners
        placement = np.linalg.lstsq(np.c_[as_pairs(corners), np.ones(4)], laid[index])[0]
        pieces.append(
            CardboardPiece(
                index + 1,
                sightings,
                flipped,
                cell,
                group=int(group_at[cell]),
                order=int(order[cell]),
                angle=_angle(-corners.conj() if flipped else corners, laid[index]),
                confidence=float(np.floor(sure[cell] * 1000) / 1000),
                placement=placement,
            )
        )
    return PieceLayout(tuple(pieces), across, down, framed, survey.views, survey.notes)


def _angle(corners: Points, laid: Points) -> float:
    return round(float(np.angle(similarity(corners, laid)[0], deg=True)) % 360, 1) % 360


def _upright(group: Numbers, sides: Sides) -> Numbers:
    """The group turned as most of its pieces lay, if they agree. Otherwise wider than high."""
    tops = sides.curves[group[group != HOLE]]
    heading = unit(tops[:, -1] - tops[:, 0]).mean()
    if abs(heading) > 0.3 + 1 / np.sqrt(len(tops)):
        return turned(group, round(-np.angle(heading) / (np.pi / 2)) % 4)
    return turned(group, int(group.shape[0] > group.shape[1]))


def _side_by_side(groups: list[Numbers]) -> tuple[Numbers, Numbers]:
    """One grid that holds the groups on shelves, a line apart, and the group in each cell."""
    if not groups:
        return np.full((1, 1), HOLE), np.full((1, 1), HOLE)
    room = sum((len(group) + 1) * (group.shape[1] + 1) for group in groups)
    width = max(np.sqrt(1.6 * room), *(group.shape[1] for group in groups))
    places, top, left, bottom = [], 0, 0, 0
    for group in groups:
        if left + group.shape[1] > width:
            top, left = bottom + 1, 0
        places.append(np.s_[top : top + len(group), left : left + group.shape[1]])
        left, bottom = left + group.shape[1] + 1, max(bottom, top + len(group))
    grid = np.full((bottom, max(columns.stop for _, columns in places)), HOLE)
    group_at = grid.copy()
    for number, (group, place) in enumerate(zip(groups, places, strict=True)):
        grid[place], group_at[place] = group, number
    return grid, group_at


def _in_turn(order: Numbers, group_at: Numbers) -> Numbers:
    """The order again, with each group finished before the next is begun."""
    filled: Mask = order > 0
    renumbered = np.zeros_like(order)
    renumbered[filled] = np.lexsort((order[filled], group_at[filled])).argsort() + 1
    return renumbered
