"""From pictures of the pieces to their layout: the stages, in order."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.errors import InputError
from backtrail.io.pixels import as_size, on_white, to_image
from backtrail.jigsaw.assembly.board import Board, by_side
from backtrail.jigsaw.assembly.edges import HOLE, Floats, Numbers, Shape, turned
from backtrail.jigsaw.assembly.layout import CONFIDENT, cells_of, connected_parts, layout_of
from backtrail.jigsaw.cardboard.assembling import assemble, seams_in
from backtrail.jigsaw.cardboard.confidence import judge
from backtrail.jigsaw.cardboard.duplicates import choose_outlines, find_duplicates, merged
from backtrail.jigsaw.cardboard.gaps import find_gaps
from backtrail.jigsaw.cardboard.lid import MAX_PLACES, Matches, Place, find_on_lid, fit_joined
from backtrail.jigsaw.cardboard.limits import MAX_PIECES, check_count
from backtrail.jigsaw.cardboard.matching import Sides
from backtrail.jigsaw.cardboard.outlines import (
    Points,
    affine_between,
    similarity,
    transformed,
    unit,
)
from backtrail.jigsaw.cardboard.photos import (
    Crop,
    Detection,
    FoundPieces,
    Picture,
    find_pieces,
    name_of,
    read_pixels,
)
from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout
from backtrail.jigsaw.cardboard.seams import Seams, fit_differences

ANCHOR = 0.003
"""How hard a piece is pulled to the middle of its cell, where a sure seam pulls with 1."""


def fit_pieces(
    pictures: object,
    *,
    reference: object = None,
    size: Shape | None = None,
    budget: Budget | None = None,
) -> PieceLayout:
    """Solve a cardboard jigsaw from scans or photos of its pieces.

    `pictures` is a file, a folder, a ZIP file, a file's bytes or an array; or a list of those, or
    a mapping from names to them; or what `find_pieces` returned. `reference` is one picture of the
    lid, and `size` the puzzle's rows and columns.
    """
    budget = as_budget(budget)
    size = None if size is None else as_size(size, "size")
    check_count(math.prod(size or ()), MAX_PIECES, "pieces")
    lid, name = None, name_of(reference, "the lid")
    if reference is not None:
        pixels = wait_for(lambda: read_pixels(reference, name), budget)
        lid = to_image(on_white(pixels)).convert("RGB")
    found = pictures if isinstance(pictures, FoundPieces) else find_pieces(pictures, budget=budget)
    if lid and not any(each.crop for each in found.seen):
        raise InputError(
            "Bare outlines cannot be found on a lid. Give photos of the printed faces."
        )

    # A frame that is not full may mean that pieces which only look the same were taken for one.
    pairs = find_duplicates(found.seen, budget)
    results: dict[int, PieceLayout] = {}
    for believed in (pairs, [pair for pair in pairs if pair.proven], []):
        seen = merged(found.seen, believed)
        if not results or (len(seen) not in results and len(seen) <= MAX_PIECES):
            results[len(seen)] = result = _fit(found, seen, lid, size, budget)
            if result.framed and not result.holes:
                break
    result = max(results.values(), key=_merit)

    loose = {p.number: p.seen[0] for p in result.pieces if not (result.framed and p.group == 0)}
    built = [picture for picture in found.pictures if picture.built and loose]
    gaps = tuple(gap for picture in built for gap in find_gaps(picture, loose, budget))
    shown = Picture(name, *lid.size, Crop.preview(lid)) if lid else None
    return replace(result, gaps=gaps, lid=shown)


def _merit(result: PieceLayout) -> float:
    """The sure pieces in the largest group. A piece that is counted twice fits nowhere."""
    sure = sum(piece.group == 0 and piece.confidence >= CONFIDENT for piece in result.pieces)
    return sure - len(result.pieces) / 2


def _fit(
    found: FoundPieces,
    seen: list[tuple[Detection, ...]],
    lid: Image.Image | None,
    size: Shape | None,
    budget: Budget,
) -> PieceLayout:
    check_count(len(seen), MAX_PIECES, "pieces")
    clearest, face_down = choose_outlines([each[0] for each in seen], budget)
    matches = find_on_lid(clearest, lid, budget) if lid else None
    sides = Sides(clearest, face_down, budget)
    seams = Seams(sides, matches.sides.ravel() if matches else None)
    groups, framed = assemble(seams, size)
    if size and not framed:  # The size may be wrong, as those printed on boxes often are.
        free, is_framed = assemble(seams, None)
        if is_framed and free[0].size == len(seen):
            groups, framed = free, True
    grid, group_at = _side_by_side([_upright(group, sides, matches, size) for group in groups])

    budget.report("Setting the pieces exactly")
    board = Board(seams.shortlist(), grid)
    missing = max(groups[0].size - len(seen), 0) if framed else 0
    layout = layout_of(board, *judge(board, missing))
    layout = replace(layout, order=_group_by_group(layout.order, group_at))
    corners = _exact_corners(sides, grid, layout.across, layout.down)
    corners[face_down] = corners[face_down][:, [0, 3, 2, 1]]  # Back to their order in the photo.
    # A place is as sure as its two best seams, or as its only one.
    counts = by_side(~np.isnan(layout.across), ~np.isnan(layout.down)).sum(axis=1)
    sure = np.sort(by_side(layout.across, layout.down))[:, 2:].sum(axis=1) / counts.clip(1, 2)
    sure = sure.reshape(board.shape)[1:-1, 1:-1]

    flat_sides = sides.flat.reshape(-1, 4).sum(axis=1).tolist()
    pieces = [
        CardboardPiece(k + 1, (best, *seen[k][1:]), flat_sides[k], bool(face_down[k]))
        for k, best in enumerate(clearest)
    ]
    for k, places in enumerate(matches.places if matches else ()):
        is_sure = bool(matches and matches.sure[k])
        angle = places[0].angle if is_sure else None
        pieces[k] = replace(pieces[k], places=places, on_lid=is_sure, angle=angle)
    for cell in cells_of(grid != HOLE):
        k = int(layout.grid[cell])
        own = clearest[k].corners
        turn = similarity(-own.conj() if face_down[k] else own, corners[k])[0]
        pieces[k] = replace(
            pieces[k],
            cell=cell,
            group=int(group_at[cell]),
            order=int(layout.order[cell]),
            angle=round(float(np.angle(turn, deg=True)) % 360, 1) % 360,
            confidence=math.floor(sure[cell] * 1000) / 1000,
            transform=affine_between(own, corners[k]),
        )
    parts = connected_parts(grid != HOLE, layout.across >= CONFIDENT, layout.down >= CONFIDENT)
    for part in range(1, parts.max() + 1 if matches else 0):
        for piece in _spotted([pieces[k] for k in layout.grid[parts == part]]):
            pieces[piece.number - 1] = piece
    return PieceLayout(tuple(pieces), layout, framed, found.pictures, found.notes, size)


def _spotted(joined: list[CardboardPiece]) -> list[CardboardPiece]:
    """The joined pieces that the lid placed nowhere, or away from the rest, placed by the rest."""
    corners = np.array([piece.seen[0].corners for piece in joined])
    here, there = np.full((2, *corners.shape), np.nan, complex)
    for k, piece in enumerate(joined):
        here[k] = transformed(corners[k], piece.transform)
        if piece.on_lid:
            there[k] = transformed(corners[k], piece.places[0].transform)
    if np.isfinite(there[:, 0]).sum() < 2:
        return []
    expected, agrees, is_sure = fit_joined(here, there)
    spotted = []
    for k in np.flatnonzero(~agrees).tolist():
        piece = joined[k]
        place = Place.of(piece.seen[0], affine_between(corners[k], expected[k]), 0)
        places = (place,) if is_sure[k] else (place, *piece.places)[:MAX_PLACES]
        spotted.append(replace(piece, places=places, on_lid=bool(is_sure[k])))
    return spotted


def _upright(group: Numbers, sides: Sides, matches: Matches | None, size: Shape | None) -> Numbers:
    """The group turned as on the lid; or else as most pieces lay; or else wider than high."""
    poses = group[group != HOLE]
    headings = unit(sides.curves[poses, -1] - sides.curves[poses, 0])
    on_lid = [
        heading * np.exp(1j * np.radians(matches.places[piece][0].angle))
        for piece, heading in zip(poses // 4, headings, strict=True)
        if matches and matches.sure[piece]
    ]
    heading = np.mean(on_lid or headings)
    turns = round(-np.angle(heading) / (np.pi / 2)) % 4
    if not on_lid and abs(heading) < 0.3 + 1 / np.sqrt(len(poses)):
        turns = int(group.shape[0] > group.shape[1])
    group = turned(group, turns)
    return turned(group, int(not on_lid and group.shape[::-1] == size != group.shape))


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


def _group_by_group(order: Numbers, group_at: Numbers) -> Numbers:
    """The order again, with each group finished before the next is begun."""
    filled, renumbered = order > 0, np.zeros_like(order)
    renumbered[filled] = np.lexsort((order[filled], group_at[filled])).argsort() + 1
    return renumbered


def _exact_corners(sides: Sides, grid: Numbers, across: Floats, down: Floats) -> Points:
    """Piece × corner: where each lies in the puzzle, whose pieces are about 1 wide; or NaN.

    Each seam says how its two pieces are turned, scaled and shifted relative to each other. Errors
    would pile up from seam to seam, so all are satisfied at once, by least squares.
    """
    curves = sides.curves.reshape(-1, 4, sides.curves.shape[1])
    rows, columns = np.nonzero(grid != HOLE)
    placed = np.full(curves.shape, np.nan, complex)
    if not len(rows):
        return placed[..., 0]
    pieces, turns = np.divmod(grid[rows, columns], 4)

    # First each piece alone: upright, of area 1, and in the middle of its cell.
    corners = curves[pieces[:, None], (turns[:, None] + np.arange(4)) % 4, 0]
    wide, tall = corners @ np.array([-1, 1, 1, -1]) / 2, corners @ np.array([-1, -1, 1, 1]) / 2
    width = np.sqrt(np.median(np.abs(wide / tall)))
    factors = np.sqrt(np.abs(wide * tall)) * np.exp(1j * np.angle(wide - 1j * tall))
    placed[pieces] = (curves[pieces] - corners.mean(axis=1)[:, None, None]) / factors[:, None, None]
    logs, cells = np.zeros(len(curves)), np.zeros(len(curves), complex)
    logs[pieces], cells[pieces] = np.log(np.abs(factors)), columns * width + 1j * rows / width

    edges, mates = seams_in(grid)
    weights = np.r_[across[~np.isnan(across)], down[~np.isnan(down)]] ** 2 + 0.01
    ours, theirs, ridge = edges // 4, mates // 4, np.full(len(curves), ANCHOR)
    every = placed.reshape(sides.curves.shape)

    here, there = every[edges], every[mates, ::-1]
    twist = np.angle(np.vecdot(here - here.mean(axis=1, keepdims=True), there))
    zoom = logs[ours] - logs[theirs] - sides.measure(edges, mates).zoom
    changes = fit_differences(ours, theirs, zoom + 1j * twist, 10 * ridge, weights)
    placed *= np.exp(changes)[:, None, None]
    placed += cells[:, None, None]
    gaps = (every[mates] - every[edges]).mean(axis=1)
    return np.asarray(placed[..., 0] + fit_differences(ours, theirs, gaps, ridge, weights)[:, None])
