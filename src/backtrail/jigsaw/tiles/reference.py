"""Place tiles by the finished picture, which may have another size, crop or compression.

A few busy tiles, the *samples*, are shrunk to thumbnails and sought all over the reference, at many
scales. Only at the true scale do their best places lie on one lattice. The best lattices are fitted
closely, by moving them so as to make the cells most like their tiles (Lucas and Kanade, 1981).
Tiles and cells are then paired as an assignment problem, and the seams settle what is left.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from backtrail.core.budget import Budget
from backtrail.io.pixels import LUMA, Pixels, Size, on_white
from backtrail.jigsaw.assembly.board import Board
from backtrail.jigsaw.assembly.costs import Shortlist
from backtrail.jigsaw.assembly.edges import HOLE, Floats, Mask, Numbers, blocks, filled_box
from backtrail.jigsaw.assembly.placement import fill, framings, guess_shapes
from backtrail.jigsaw.assembly.refinement import refine
from backtrail.jigsaw.tiles.continuity import mean_squares
from backtrail.jigsaw.tiles.grid import orient_each

ROUGH = 6
"""The side of a thumbnail while the scale is sought."""
SAMPLES = 32
SCALES = 1.12 ** np.array([0, *(sign * step for step in range(1, 8) for sign in (1, -1))])
"""The scales that are tried, around that at which the tiles would just cover the reference."""
MAX_LOOKUPS = 10**7
"""How many distances may be looked up for each scale."""
FITTINGS = 8
FINE = 14
"""The side of a thumbnail when tiles are matched, unless they are very many."""
MAX_ASSIGNED = 2500
"""So many tiles are matched all at once. More must each be its cell's own choice."""
MAX_FRAMINGS = 25
"""With more places for the frame than this, only the likeliest are tried."""
MATCHES = 0.2
NOISE = 12.0
"""A tile and a cell are alike if their mean square difference is under `MATCHES` times the tile's
own variance, plus `NOISE`."""
CLEARER = 1.15
"""A cell tells its tile from another that is so many times further from it."""
WEIGHT = 12.0
"""The gain of a tile that is e times closer to its cell."""


def place_by_reference(
    shortlist: Shortlist,
    copies: Pixels,
    reference: Pixels,
    shape: Size | None,
    pins: Numbers | None,
) -> tuple[Board, Mask] | None:
    """The full board and the cells that the reference confirms. None if it is another picture."""
    plain = Board(shortlist, np.full((1, 1), HOLE))
    count, budget = shortlist.seams.tile_count, plain.budget
    copies, reference = on_white(copies), on_white(reference)
    if copies.shape[3] != reference.shape[2]:
        copies, reference = _grey(copies), _grey(reference)
    poses = plain.poses_of(np.arange(count)).reshape(-1, count).T
    side = min(FINE if poses.size < 4 * MAX_ASSIGNED else 6, max(min(copies.shape[1:3]), 2))
    thumbs = orient_each(_thumbnails(copies, side)[poses.ravel() // 4], poses.ravel() % 4)
    thumbs = thumbs.reshape(*poses.shape, *thumbs.shape[1:])
    spread = thumbs[:, 0].var(axis=(1, 2)).mean(axis=1)
    busy = np.argsort(-spread, kind="stable")[: max(count // 2, min(count, SAMPLES))]
    samples = busy[:: 1 + (len(busy) - 1) // SAMPLES]

    # Far more pixels than a thumbnail needs would only cost time.
    zoom = min(1, (3 * side) * np.sqrt(count / np.prod(reference.shape[:2])))
    reference = _shrunk(reference, np.ceil(np.multiply(reference.shape[:2], zoom))).astype(np.uint8)
    pixels = orient_each(copies[poses[samples].ravel() // 4], poses[samples].ravel() % 4)
    pixels = pixels.reshape(len(samples), -1, *pixels.shape[1:])
    lattice = _lattice(reference, pixels, thumbs[samples], count, shape, budget)
    if lattice is None:
        return None
    cells = _recoloured(lattice.cells(reference, side)[0], thumbs[samples])
    tiles, orientations, like = _sure_matches(thumbs, cells, spread / MATCHES, budget)
    thumbs = _as_the_reference_shows(thumbs, thumbs[tiles[like], orientations[like]], cells[like])
    tiles, orientations, sure = _sure_matches(thumbs, cells, spread, budget)
    telling = spread > 4 * NOISE  # A flat tile is like a part of many a picture.
    if sure.sum() < min(count, sure.size) / 2:
        return None
    if telling[tiles[sure]].sum() < min(telling.sum(), sure.size) / 3:
        return None
    segment = np.where(sure, poses[tiles, orientations], HOLE)
    boards = [
        _completed(shortlist, grid, segment, thumbs, cells, pins)
        for grid in _frames(segment, shape, count)
    ]
    board, likeness = max(boards, key=lambda each: each[0].total())
    board = refine(board)
    return board, likeness.confirms(board.grid, budget)


@dataclass(frozen=True)
class Lattice:
    """Cuts every `pitch` pixels, down and across, of which one passes through `origin`."""

    origin: Floats
    pitch: Floats

    def cells(self, reference: Pixels, side: int) -> tuple[Floats, Floats]:
        """Row × column × thumbnail of each whole cell, and the first one's corner in pitches."""
        size = np.array(reference.shape[:2])
        first = np.ceil(-self.origin / self.pitch - 0.1)
        counts = (np.floor((size - self.origin) / self.pitch + 0.1) - first).clip(1).astype(int)
        start = self.origin + first * self.pitch
        pad = int(max(*-start, *(start + counts * self.pitch - size), 0)) + 1
        padded = np.pad(reference, ((pad, pad), (pad, pad), (0, 0)), mode="edge")
        box = np.r_[start[::-1], (start + counts * self.pitch)[::-1]] + pad
        small = _shrunk(padded, counts * side, tuple(box))
        return small.reshape(counts[0], side, counts[1], side, -1).swapaxes(1, 2), first


class Likeness:
    """What a tile gains by looking like the reference's cell under it."""

    def __init__(self, board: Board, thumbs: Floats, cells: Floats, shown: Mask) -> None:
        """`thumbs` is tile × orientation × thumbnail. `cells` has one wherever it is `shown`."""
        self._stride, self._orientations = board.stride, board.orientations
        self._thumbs, self._cells, self._shown = thumbs, cells, shown
        self._number = shown.cumsum().reshape(shown.shape) - 1

    def gains(self, rows: Numbers, columns: Numbers, poses: Numbers) -> Floats:
        return np.nan_to_num(_gain(self._misfits(rows, columns, poses)))

    def table(self, rows: Numbers, columns: Numbers, poses: Numbers) -> Floats:
        gains, shown = np.zeros((len(rows), len(poses)), np.float32), self._shown[rows, columns]
        if shown.any():
            cells = self._cells[self._number[rows, columns][shown]]
            gains[shown] = _gain(mean_squares(cells, self._thumbnails(poses)))
        return gains

    def confirms(self, grid: Numbers, budget: Budget) -> Mask:
        """Rows × columns: whether the cell is like its tile, and more so than like any other."""
        rows, columns = np.nonzero(grid != HOLE)
        misfits = self._misfits(rows, columns, grid[rows, columns])
        tiles = grid[rows, columns] // self._stride
        spread = self._thumbs.var(axis=(2, 3)).mean(axis=(1, 2))[tiles]
        alike = np.flatnonzero(misfits < MATCHES * spread + NOISE)
        every = self._thumbs.reshape(-1, *self._thumbs.shape[2:])
        confirmed = np.zeros(grid.shape, bool)
        for part in (alike[each] for each in blocks(len(alike), 512)):
            budget.check()
            rivals = mean_squares(self._cells[self._number[rows[part], columns[part]]], every)
            # Twins are as near as the tile itself, to within rounding, and are no rivals.
            rivals[np.abs(rivals - misfits[part, None]) < 0.03] = np.inf
            confirmed[rows[part], columns[part]] = rivals.min(axis=1) > CLEARER * misfits[part]
        return confirmed

    def _thumbnails(self, poses: Numbers) -> Floats:
        tiles, orientations = np.divmod(poses, self._stride)
        return self._thumbs[tiles, np.searchsorted(self._orientations, orientations)]

    def _misfits(self, rows: Numbers, columns: Numbers, poses: Numbers) -> Floats:
        """How far each pose is from its cell. It is NaN where the reference shows nothing."""
        change = self._thumbnails(poses) - self._cells[self._number[rows, columns]]
        return np.where(self._shown[rows, columns], np.square(change).mean(axis=(1, 2, 3)), np.nan)


def _gain(misfits: Floats) -> Floats:
    return np.asarray(WEIGHT * np.log(4 * NOISE / (np.minimum(misfits, 40 * NOISE) + 0.3)))


def _lattice(
    reference: Pixels,
    pixels: Pixels,
    thumbs: Floats,
    count: int,
    shape: Size | None,
    budget: Budget,
) -> Lattice | None:
    """The best of the lattices that are found, and of that on which the tiles cover all exactly."""
    found = []
    if shape is not None:
        whole = Lattice(np.zeros(2), np.divide(reference.shape[:2], shape))
        found.append(_fitted(whole, reference, thumbs))
    spread = np.log(thumbs.var(axis=(2, 3)).mean(axis=(1, 2)) + 1).mean()
    if not found or found[0][0] > min(spread - 4, np.log(NOISE)):
        rough = sorted(_rough_lattices(reference, pixels, count, budget), key=lambda each: each[0])
        found += [_fitted(lattice, reference, thumbs) for _, lattice in rough[:4]]
    return min(found, key=lambda each: each[0])[1] if found else None


def _sure_matches(
    thumbs: Floats, cells: Floats, spread: Floats, budget: Budget
) -> tuple[Numbers, Numbers, Mask]:
    """For each cell: a tile, its orientation, and whether the two are alike."""
    matched, apart = _matched(thumbs, cells, budget)
    tiles, orientations = np.divmod(matched, thumbs.shape[1])
    return tiles, orientations, (matched != HOLE) & (apart < MATCHES * spread[tiles] + NOISE)


def _matched(thumbs: Floats, cells: Floats, budget: Budget) -> tuple[Numbers, Floats]:
    """For each cell, its index among all the thumbs or a hole, and how far apart they are."""
    flat, ours = cells.reshape(-1, *cells.shape[2:]), thumbs.reshape(-1, *thumbs.shape[2:])
    matched, apart = np.full(len(flat), HOLE), np.zeros(len(flat))
    if len(ours) * len(flat) <= 4 * MAX_ASSIGNED**2:
        table = mean_squares(flat, ours).reshape(len(flat), *thumbs.shape[:2])
        rows, tiles = linear_sum_assignment(np.log(table.min(axis=2) + 2 * NOISE))
        matched[rows] = tiles * thumbs.shape[1] + table[rows, tiles].argmin(axis=1)
        apart[rows] = table[rows, tiles].min(axis=1)
    else:
        for part in blocks(len(flat), 512):
            budget.report("Matching the reference", part.start, len(flat))
            table = mean_squares(flat[part], ours)
            matched[part], apart[part] = table.argmin(axis=1), table.min(axis=1)
        closest_first = np.argsort(apart, kind="stable")
        kept = np.unique(matched[closest_first] // thumbs.shape[1], return_index=True)[1]
        matched[np.delete(closest_first, kept)] = HOLE
    return matched.reshape(cells.shape[:2]), apart.reshape(cells.shape[:2])


def _frames(segment: Numbers, shape: Size | None, count: int) -> list[Numbers]:
    """Where the puzzle may lie on the reference, which may show more of the picture, or less."""
    core, frames = segment[filled_box(segment)], []
    for rows, columns in [shape] if shape else guess_shapes(core, count)[:3]:
        room = np.subtract((rows, columns), core.shape).clip(0)
        if (room + 1).prod() > MAX_FRAMINGS:
            frames += framings(core, (rows, columns), rotated=False)
            continue
        for before in np.ndindex(*room + 1):
            padded = np.pad(core, np.transpose([before, room - before]), constant_values=HOLE)
            frames += framings(padded, (rows, columns), rotated=False)[:1]
    return frames


def _completed(
    shortlist: Shortlist,
    grid: Numbers,
    segment: Numbers,
    thumbs: Floats,
    cells: Floats,
    pins: Numbers | None,
) -> tuple[Board, Likeness]:
    """The framed segment with the pinned tiles put in, and then the rest."""
    pose = grid[grid != HOLE][0]
    places = np.indices(grid.shape).transpose(1, 2, 0)
    places += np.argwhere(segment == pose)[0] - np.argwhere(grid == pose)[0]
    shown = np.asarray(((places >= 0) & (places < segment.shape)).all(axis=2))
    board = Board(shortlist, grid)
    board.places = likeness = Likeness(board, thumbs, cells[*places[shown].T], shown)
    if pins is not None:
        board.grid[np.isin(grid // board.stride, pins // board.stride)] = HOLE
        board.grid[pins != HOLE] = pins[pins != HOLE]
        board.pinned = np.pad(pins != HOLE, 1).ravel()
    fill(board)
    return board, likeness


def _shrunk(pixels: Pixels, size: Numbers, box: tuple[float, ...] | None = None) -> Floats:
    """Some of an 8-bit picture at another size."""
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    width, height = int(size[1]), int(size[0])
    small = image.resize((width, height), Image.Resampling.HAMMING, box)  # type: ignore[arg-type]
    return np.atleast_3d(np.asarray(small, np.float32))


def _thumbnails(tiles: Pixels, side: int) -> Floats:
    """Each tile at `side` × `side`, with the weights that `_shrunk` gives its pixels."""
    down, across = (
        np.asarray(
            Image.fromarray(np.eye(n, dtype=np.float32)).resize((n, side), Image.Resampling.HAMMING)
        )
        for n in tiles.shape[1:3]
    )
    parts = np.array_split(tiles, 1 + tiles.size // 2**22)
    return np.concatenate(
        [(down @ part.transpose(0, 3, 1, 2) @ across.T).transpose(0, 2, 3, 1) for part in parts]
    )


def _rough_lattices(
    reference: Pixels, samples: Pixels, count: int, budget: Budget
) -> Iterator[tuple[float, Lattice]]:
    """Each scale's best lattice, with its misfit. `samples` is tile × orientation × pixels."""
    tile, size = np.array(samples.shape[2:4]), np.array(reference.shape[:2])
    small = _thumbnails(samples.reshape(-1, *samples.shape[2:]), ROUGH)
    for scale in budget.track("Looking at the reference", SCALES):
        pitch = tile * scale * np.sqrt(size.prod() / tile.prod() / count)
        shape = np.rint(size / pitch * ROUGH).astype(np.intp)
        if shape.min() < ROUGH:
            continue
        windows = np.lib.stride_tricks.sliding_window_view(
            _shrunk(reference, shape), (ROUGH, ROUGH), axis=(0, 1)
        ).transpose(0, 1, 3, 4, 2)
        maps = np.concatenate(
            [
                mean_squares(band.reshape(-1, *small.shape[1:]), small)
                .reshape(*band.shape[:2], *samples.shape[:2])
                .min(axis=3)
                for band in np.array_split(windows, 1 + windows.size // 2**24)
            ]
        )
        misfit, origin, step = _best_lattice(maps, pitch / (size / shape))
        yield misfit, Lattice(origin * size / shape, step * size / shape)


def _best_lattice(maps: Floats, step: Floats) -> tuple[float, Floats, Floats]:
    """`maps` is row × column × sample: its distance there. Lengths are in their pixels."""
    stretches = 1 + np.arange(-0.06, 0.06, 0.5 / max(*maps.shape[:2], 25))
    # Those come first on which the samples' best places are evenly spaced.
    places = np.unravel_index(maps.reshape(-1, maps.shape[2]).argmin(axis=0), maps.shape[:2])
    coherence = sum(
        np.abs(np.exp(2j * np.pi * np.outer(1 / stretches, place / length)).sum(axis=1))
        for place, length in zip(places, step, strict=True)
    )
    best = np.inf, step, step
    for stretch in stretches[np.argsort(np.negative(coherence))[: 2 + MAX_LOOKUPS // maps.size]]:
        folded = maps
        for axis, length in enumerate(step * stretch):
            cuts = np.rint(np.arange(0, maps.shape[axis], length)).astype(np.intp)
            lines = cuts[:, None] + np.arange(ROUGH + 1)
            folded = folded.take(lines, axis, mode="clip").min(axis=axis)
        misfits = np.log(folded + 4).mean(axis=2)
        if misfits.min() < best[0]:
            origin = np.array(np.unravel_index(misfits.argmin(), misfits.shape), float)
            best = float(misfits.min()), origin, step * stretch
    return best


def _fitted(lattice: Lattice, reference: Pixels, samples: Floats) -> tuple[float, Lattice]:
    """The lattice moved to suit the samples' thumbs, tile × orientation, and its misfit."""
    side, flat = samples.shape[2], samples.reshape(-1, *samples.shape[2:])
    best = np.inf, lattice
    for _ in range(FITTINGS):
        cells, first = lattice.cells(reference, side)
        apart = mean_squares(flat, cells.reshape(-1, *cells.shape[2:])).reshape(len(samples), -1)
        orientations, *places = np.unravel_index(
            apart.argmin(axis=1), (samples.shape[1], *cells.shape[:2])
        )
        misfit = float(np.log(apart.min(axis=1) + 1).mean())
        if misfit > best[0] - 0.005:
            break
        best = misfit, lattice
        ours, theirs = samples[np.arange(len(samples)), orientations], cells[*places]
        slopes = np.gradient((ours + theirs) / 2, axis=(1, 2))
        within = (np.indices((side, side))[:, None, ..., None] + 0.5) / side
        along = [within[a] + (places[a] + first[a])[:, None, None, None] for a in (0, 1)]
        terms = np.stack([*slopes, slopes[0] * along[0], slopes[1] * along[1]], axis=-1)
        trust = 1 / (apart.min(axis=1) + np.median(apart.min(axis=1)) + 1)[:, None, None, None]
        trust = trust / np.sqrt(trust.max())  # A sample that has no cell must not pull.
        system, wanted = (
            (terms * trust[..., None]).reshape(-1, 4),
            ((ours - theirs) * trust).ravel(),
        )
        change = np.linalg.lstsq(system, wanted / side, rcond=1e-4)[0]
        growth = change[2:].clip(-0.05, 0.05)
        lattice = Lattice(lattice.origin + change[:2] * lattice.pitch, lattice.pitch * (1 + growth))
    return best


def _grey(pixels: Pixels) -> Pixels:
    if pixels.shape[-1] == 1:
        return pixels
    return np.asarray(pixels @ LUMA[:, None] + 0.5, np.uint8)


def _recoloured(cells: Floats, samples: Floats) -> Floats:
    """The cells with the samples' brightness and contrast, which another copy may have lost."""
    flat, ours = cells.reshape(-1, *cells.shape[2:]), samples.reshape(-1, *samples.shape[2:])
    apart = mean_squares(ours, flat).reshape(len(samples), -1)
    good = np.argsort(apart.min(axis=1))[: (len(samples) + 1) // 2]
    orientations, places = np.divmod(apart[good].argmin(axis=1), len(flat))
    ours, theirs = (
        stack.reshape(-1, cells.shape[-1]) for stack in (samples[good, orientations], flat[places])
    )
    gain = ((ours.std(axis=0) + 1) / (theirs.std(axis=0) + 1)).clip(0.7, 1.4)
    return np.asarray((cells - theirs.mean(axis=0)) * gain + ours.mean(axis=0))


def _as_the_reference_shows(thumbs: Floats, tiles: Floats, cells: Floats) -> Floats:
    """The thumbs, blurred or sharpened as these matched tiles have been in their cells."""

    def blurring(stack: Floats) -> Floats:
        return np.asarray(ndimage.uniform_filter(stack, (*[1] * (stack.ndim - 3), 3, 3, 1)) - stack)

    change, blur = cells - tiles, blurring(tiles)
    amount = np.clip(np.vdot(change, blur) / (np.vdot(blur, blur) + 1), -1, 1)
    # What is left is much the same in every cell of a repeating picture.
    left = (change - amount * blur).sum(axis=0) / (len(tiles) + 20)
    return np.asarray(thumbs + amount * blurring(thumbs) + left)
