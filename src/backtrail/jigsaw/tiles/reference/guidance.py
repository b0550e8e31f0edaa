"""Match the tiles to the reference's cells, and let the seams settle what it cannot tell apart."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.arrays import blocks
from backtrail.jigsaw.assembly.edges import HOLE, Floats, Mask, Numbers
from backtrail.jigsaw.assembly.filling import fill
from backtrail.jigsaw.assembly.frame import framings, guess_shapes
from backtrail.jigsaw.assembly.mending import mend
from backtrail.jigsaw.assembly.shortlist import Shortlist
from backtrail.jigsaw.assembly.tray import Tray
from backtrail.jigsaw.pictures.pixels import Pixels, on_white
from backtrail.jigsaw.tiles.grid import Size
from backtrail.jigsaw.tiles.reference.guided_tray import MATCHES, NOISE, GuidedTray
from backtrail.jigsaw.tiles.reference.lattice import (
    SCOUTS,
    Lattice,
    distances,
    fitted,
    rough_lattices,
    shrunk,
    thumbnails,
)
from backtrail.jigsaw.tiles.reference.retouching import (
    as_the_reference_shows,
    by_brightness,
    grey,
    recoloured,
)
from backtrail.jigsaw.tiles.ways import laid

FINE = 14
"""The side of a thumbnail when tiles are matched, unless they are very many."""
TOGETHER = 2500
"""So many tiles are matched all at once. More must each be its cell's own choice."""


def guided(
    shortlist: Shortlist, faces: Pixels, reference: Pixels, shape: Size | None, pins: Numbers | None
) -> GuidedTray | None:
    """The full board that the reference calls for, or None if it is another picture."""
    plain = Tray(shortlist, np.full((1, 1), HOLE))
    count, budget = shortlist.seams.tile_count, plain.budget
    faces, reference = on_white(faces), on_white(reference)
    if faces.shape[3] != reference.shape[2]:
        faces, reference = grey(faces), grey(reference)
    poses = plain.poses_of(np.arange(count)).reshape(-1, count).T
    side = min(FINE if poses.size < 4 * TOGETHER else 6, max(min(faces.shape[1:3]), 2))
    looks = laid(thumbnails(faces, side)[poses.ravel() // 4], poses.ravel() % 4)
    looks = looks.reshape(*poses.shape, *looks.shape[1:])
    spread = looks[:, 0].var(axis=(1, 2)).mean(axis=1)
    busy = np.argsort(-spread, kind="stable")[: max(count // 2, min(count, SCOUTS))]
    scouts = busy[:: 1 + (len(busy) - 1) // SCOUTS]

    # Far more pixels than a thumbnail needs would only cost time.
    zoom = min(1, (3 * side) * np.sqrt(count / np.prod(reference.shape[:2])))
    reference = shrunk(reference, np.ceil(np.multiply(reference.shape[:2], zoom))).astype(np.uint8)
    pixels = laid(faces[poses[scouts].ravel() // 4], poses[scouts].ravel() % 4)
    pixels = pixels.reshape(len(scouts), -1, *pixels.shape[1:])
    lattice = _lattice(reference, pixels, looks[scouts], count, shape, budget)
    if lattice is None:
        return None
    cells = recoloured(lattice.cells(reference, side)[0], looks[scouts])
    tiles, ways, like = _sure_matches(looks, cells, spread / MATCHES, budget)
    looks = as_the_reference_shows(looks, looks[tiles[like], ways[like]], cells[like])
    cells = by_brightness(cells)
    tiles, ways, sure = _sure_matches(looks, cells, spread, budget)
    telling = spread > 4 * NOISE  # A flat tile is like a part of many a picture.
    if sure.sum() < min(count, sure.size) / 2:
        return None
    if telling[tiles[sure]].sum() < min(telling.sum(), sure.size) / 3:
        return None
    segment = np.where(sure, poses[tiles, ways], HOLE)
    boards = [
        _completed(shortlist, grid, segment, looks, cells, pins)
        for grid in _frames(segment, shape, count)
    ]
    return mend(max(boards, key=GuidedTray.total))


def _lattice(
    reference: Pixels, pixels: Pixels, looks: Floats, count: int, shape: Size | None, budget: Budget
) -> Lattice | None:
    """The best of the lattices that are found, and of that on which the tiles cover all exactly."""
    found = []
    if shape is not None:
        whole = Lattice(np.zeros(2), np.divide(reference.shape[:2], shape))
        found.append(fitted(whole, reference, looks))
    spread = np.log(looks.var(axis=(2, 3)).mean(axis=(1, 2)) + 1).mean()
    if not found or found[0][0] > min(spread - 4, np.log(NOISE)):
        rough = sorted(rough_lattices(reference, pixels, count, budget), key=lambda each: each[0])
        found += [fitted(lattice, reference, looks) for _, lattice in rough[:4]]
    return min(found, key=lambda each: each[0])[1] if found else None


def _sure_matches(
    looks: Floats, cells: Floats, spread: Floats, budget: Budget
) -> tuple[Numbers, Numbers, Mask]:
    """For each cell: a tile, its way, and whether the two are alike."""
    matched, apart = _matched(looks, cells, budget)
    tiles, ways = np.divmod(matched, looks.shape[1])
    return tiles, ways, (matched != HOLE) & (apart < MATCHES * spread[tiles] + NOISE)


def _matched(looks: Floats, cells: Floats, budget: Budget) -> tuple[Numbers, Floats]:
    """For each cell, `tile * ways + way` or a hole, and how far apart the two are."""
    flat, ours = cells.reshape(-1, *cells.shape[2:]), looks.reshape(-1, *looks.shape[2:])
    matched, apart = np.full(len(flat), HOLE), np.zeros(len(flat))
    if len(ours) * len(flat) <= 4 * TOGETHER**2:
        table = distances(flat, ours).reshape(len(flat), *looks.shape[:2])
        rows, tiles = linear_sum_assignment(np.log(table.min(axis=2) + 2 * NOISE))
        matched[rows] = tiles * looks.shape[1] + table[rows, tiles].argmin(axis=1)
        apart[rows] = table[rows, tiles].min(axis=1)
    else:
        for part in blocks(len(flat), 512):
            budget.report("Matching the reference", part.start, len(flat))
            table = distances(flat[part], ours)
            matched[part], apart[part] = table.argmin(axis=1), table.min(axis=1)
        closest_first = np.argsort(apart, kind="stable")
        kept = np.unique(matched[closest_first] // looks.shape[1], return_index=True)[1]
        matched[np.delete(closest_first, kept)] = HOLE
    return matched.reshape(cells.shape[:2]), apart.reshape(cells.shape[:2])


def _frames(segment: Numbers, shape: Size | None, count: int) -> list[Numbers]:
    """Where the puzzle may lie on the reference, which may show more of the picture, or less."""
    filled = np.argwhere(segment != HOLE)
    (top, left), (bottom, right) = filled.min(axis=0), filled.max(axis=0) + 1
    core = segment[top:bottom, left:right]
    frames = []
    for rows, columns in [shape] if shape else guess_shapes(core, count)[:3]:
        room = np.subtract((rows, columns), core.shape).clip(0)
        if 0 < (room + 1).prod() <= 25:
            for above, before in np.ndindex(*room + 1):
                padded = np.pad(
                    core,
                    ((above, room[0] - above), (before, room[1] - before)),
                    constant_values=HOLE,
                )
                frames += framings(padded, (rows, columns), rotated=False)[:1]
        else:
            frames += framings(core, (rows, columns), rotated=False)
    return frames


def _completed(
    shortlist: Shortlist,
    grid: Numbers,
    segment: Numbers,
    looks: Floats,
    cells: Floats,
    pins: Numbers | None,
) -> GuidedTray:
    """The framed segment with the pinned tiles put in, and then the rest."""
    pose = grid[grid != HOLE][0]
    places = np.indices(grid.shape).transpose(1, 2, 0)
    places += np.argwhere(segment == pose)[0] - np.argwhere(grid == pose)[0]
    shown = np.asarray(((places >= 0) & (places < segment.shape)).all(axis=2))
    board = GuidedTray(shortlist, grid, looks, cells[*places[shown].T], shown)
    if pins is not None:
        board.grid[np.isin(grid // board.stride, pins // board.stride)] = HOLE
        board.grid[pins != HOLE] = pins[pins != HOLE]
        board.pinned = np.pad(pins != HOLE, 1).ravel()
    fill(board)
    return board
