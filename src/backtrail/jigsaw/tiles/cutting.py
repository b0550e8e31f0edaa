"""Cut a picture's tiles out, and make them fit to be compared. JPEG is left to `deblocking`.

In a picture that was rescaled after it was scrambled, each pixel near a seam has a share of the
false neighbour in it. The share depends only on the distance from the seam, and is measured from
the picture: it is how far the pixel follows the colour on the other side. Small shares are taken
out. The pixels with large ones are left out, and what is left of each tile is brought to one size.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from backtrail.core.budget import Budget
from backtrail.io.pixels import Pixels, eight_bit, luma, standard
from backtrail.jigsaw.assembly.edges import HOLE, Floats, Numbers, compose
from backtrail.jigsaw.assembly.layout import Layout
from backtrail.jigsaw.tiles.deblocking import deblock
from backtrail.jigsaw.tiles.grid import TileGrid, join
from backtrail.jigsaw.tiles.seams import is_smeared

THICK_GUTTER = 5
"""A gutter so many pixels wide parts the tiles, rather than covering them."""
EMPTY_TOLERANCE = 4
"""Of 255: how far a pixel may be from the colour of an empty cell, as after JPEG."""
REACH = 4
"""The blur is followed for so many pixels on each side."""
BINS = 4
"""Distances are told apart to this fraction of a pixel."""
BLURRED = 0.12
"""A pixel with a larger share of the other side is lost."""
MIN_TILES_TO_DEBLUR = 30
"""Fewer tiles do not show the shares. Their spoiled rims are trimmed later."""
MAX_PIXELS_TO_DEBLUR = 2**25


@dataclass(frozen=True, eq=False)
class TileSet:
    """Tiles of one size."""

    pixels: Pixels
    """As they were given, and as they go into the result."""
    compared: Pixels
    """In standard form, and without the blur of any rescaling."""
    turns: Numbers
    """The quarter turns that each has already had, to make oblongs lie alike."""
    gap: int = 0
    """How many lines of pixels may be missing at a true seam."""
    coarseness: float = 0
    """Of the JPEG compression that was undone, if any was."""
    empty: tuple[int, ...] = ()
    """The tiles that are only empty cells. They are not placed, but show in the holes."""

    def joined(self, layout: Layout) -> Pixels:
        """The tiles alone, side by side."""
        grid, orientations = layout.grid.copy(), self.left_to_do(layout.grid, layout.orientations)
        holes = np.flatnonzero(grid == HOLE)[: len(self.empty)]
        orientations.flat[holes] = orientations[grid != HOLE][0] % 2
        grid.flat[holes] = self.empty[: len(holes)]
        return join(self.pixels, grid, orientations)

    def left_to_do(self, grid: Numbers, orientations: Numbers) -> Numbers:
        """Orientations that count from the tiles as they came, less the `turns` already made."""
        return compose(-self.turns[grid] % 4, orientations)


def cut_tiles(
    picture: Pixels, grid: TileGrid, deblur: bool, pinned: Collection[int], budget: Budget
) -> TileSet:
    """The tiles in the grid, row by row. A `pinned` one is never taken for an empty cell."""
    pixels = grid.cut(picture)
    compared, gutter = standard(pixels), max(grid.gutters)
    empty = tuple(tile for tile in _empty_cells(compared) if tile not in pinned)
    gap, coarseness = round(gutter) if gutter < THICK_GUTTER else 0, 0.0
    if deblur and (sharp := _deblurred(standard(picture), grid)) is not None:
        compared, gap = sharp, 2
    elif _may_be_compressed(compared) and (restored := deblock(picture, grid, budget)):
        compared, coarseness = grid.cut(restored[0]), restored[1]
    return TileSet(pixels, compared, np.zeros(len(pixels), np.intp), gap, coarseness, empty)


def _may_be_compressed(tiles: Pixels) -> bool:
    """Tiles made of whole JPEG blocks also keep the steps of a JPEG from before the scramble."""
    return bool(tiles.shape[1] % 8 or tiles.shape[2] % 8) or is_smeared(tiles)


def _empty_cells(tiles: Pixels) -> list[int]:
    """The few tiles of one flat colour, if no other tile's edge leads into that colour."""
    count, height, width, _ = tiles.shape
    if count < 4 or min(height, width) < 8:
        return []
    ys, xs = (
        np.linspace(side // 8, side - 1 - side // 8, 7, dtype=int) for side in (height, width)
    )
    samples = eight_bit(tiles[:, ys[:, None], xs]).astype(np.int16)
    flat = np.flatnonzero(np.ptp(samples, axis=(1, 2)).max(axis=1) <= EMPTY_TOLERANCE)
    if not 0 < len(flat) <= max(1, count // 8):
        return []
    inner = eight_bit(tiles[flat, ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1])
    flat = flat[np.ptp(inner, axis=(1, 2)).max(axis=1) <= EMPTY_TOLERANCE]
    empty = []
    for tile in flat[:16].tolist():
        alike = (np.abs(samples - samples[tile, 3, 3]) <= EMPTY_TOLERANCE).all(axis=3)
        twins = np.intersect1d(np.flatnonzero(alike.all(axis=(1, 2))), flat)
        alike[twins] = False
        rims = np.stack([alike[:, 0], alike[:, -1], alike[:, :, 0], alike[:, :, -1]])
        if rims.mean(axis=2).max() < 0.8:
            empty += twins.tolist()
    return sorted(set(empty))


def _deblurred(picture: Pixels, grid: TileGrid) -> Pixels | None:
    """The tiles of a standard picture, a little smaller. None if its seams are sharp."""
    reach = min(REACH + min(grid.tile) // 100, min(grid.tile) // 4, 4 * REACH)
    if (
        any(grid.gutters)
        or reach < 2
        or grid.rows * grid.columns < MIN_TILES_TO_DEBLUR
        or picture[..., 0].size > MAX_PIXELS_TO_DEBLUR
    ):
        return None
    firsts = grid.top, grid.left
    seams = [firsts[a] + grid.pitch[a] * np.arange(1, grid.shape[a]) for a in (0, 1)]
    box = (
        picture[grid.tops[0] : grid.tops[-1] + grid.tile[0]],
        picture[:, grid.lefts[0] : grid.lefts[-1] + grid.tile[1]],
    )
    shares = _shares([(box[1], seams[0]), (box[0].swapaxes(0, 1), seams[1])], reach)
    lost = np.flatnonzero(shares > BLURRED)
    if not len(lost) and grid.exact_tile == grid.tile:
        return None
    inset = (lost[-1] + 1) / BINS if len(lost) else 0.0
    if inset > reach - 1.5:
        return None  # Either the blur is very wide, or the tiles are still in order.
    shares[round(inset * BINS) + BINS :] = 0  # Further out, they are mostly chance.
    pixels = picture.astype(np.float32)
    for view, lines in zip((pixels, pixels.swapaxes(0, 1)), seams, strict=True):
        _unmix(view, lines, shares, inset)
    sides = [int(side - 2 * inset) for side in grid.tile]
    for axis in (1, 0):
        starts = firsts[axis] + grid.pitch[axis] * np.arange(grid.shape[axis])
        first = np.ceil(starts + inset - 0.5)
        last = np.floor(starts + grid.pitch[axis] - inset - 0.5)
        places = np.linspace(first, last, sides[axis]).T.ravel()
        pixels = _read_at(pixels, places, axis)
    tiles = pixels.reshape(grid.rows, sides[0], grid.columns, sides[1], -1).swapaxes(1, 2)
    tiles = tiles.reshape(-1, *tiles.shape[2:]).round().clip(0, np.iinfo(picture.dtype).max)
    return tiles.astype(picture.dtype)


def _beside(seams: Floats, reach: int) -> tuple[Numbers, Floats]:
    """Side × seam × depth: the rows of pixels beside the seams, and their middles' distances."""
    depths = np.arange(reach + 1)
    after = np.floor(seams + 0.5).astype(np.intp)[:, None]
    rows = np.stack([after - 1 - depths, after + depths])
    return rows, np.abs(rows + 0.5 - seams[:, None])


def _shares(views: list[tuple[Pixels, Floats]], reach: int) -> Floats:
    """For each bin of distance, the share of the other side in a pixel's brightness."""
    sums = np.zeros((2, (reach + 2) * BINS))
    for pixels, seams in views:
        if not len(seams):
            continue
        rows, distances = _beside(seams, reach)
        some = pixels[:, :: 1 + rows.size * pixels.shape[1] // 30_000][rows].astype(np.float32)
        light = luma(some)
        own, other = light[:, :, -1:], light[::-1, :, -1:]
        signal = other - other.mean()  # It has nothing to do with the tile's own shading.
        pairs = ((light - own) * signal).sum(axis=3), ((other - own) * signal).sum(axis=3)
        for total, values in zip(sums, np.broadcast_arrays(*pairs), strict=True):
            total += np.bincount((distances * BINS).astype(int).ravel(), values.ravel(), len(total))
    shares: Floats = sums[0] / np.maximum(sums[1], 0.01 * sums[1].max(initial=0) + 1)
    return shares[: reach * BINS]


def _unmix(pixels: Floats, seams: Floats, shares: Floats, inset: float) -> None:
    """In the rows beside these seams, take out the other side's share wherever it is small."""
    rows, distances = _beside(seams, len(shares) // BINS - 1)
    share = shares.take((distances * BINS).astype(int)[..., None, None], mode="clip").clip(
        -0.3, 0.4
    )
    nearest = np.take_along_axis(rows, (distances > inset).argmax(axis=2)[..., None], axis=2)
    pixels[rows] = (pixels[rows] - share * pixels[nearest[::-1]]) / (1 - share)


def _read_at(pixels: Floats, places: Floats, axis: int) -> Floats:
    """The lines of pixels at these places, which may lie between two."""
    before = np.floor(places).astype(np.intp)
    part = np.expand_dims((places - before).astype(np.float32), [a for a in range(3) if a != axis])
    first, second = (pixels.take(before + step, axis, mode="clip") for step in (0, 1))
    return np.asarray(first + part * (second - first))
