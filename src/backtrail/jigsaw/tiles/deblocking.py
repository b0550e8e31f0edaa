"""Undo some of what JPEG does to a picture that was scrambled first.

JPEG turns each block of 8×8 pixels into the coefficients of a cosine transform, and rounds each to
a multiple of its *step*. Where a false seam runs through a block, that makes the luma ring and the
chroma bleed, in just the pixels by which seams are costed.

The multiples still show in the pixels, and give the steps away. So the true picture is known to
have each coefficient near the one that is seen, and it is smooth everywhere but at the seams. The
two are imposed in turn, as in the method of projections onto convex sets.
"""

import io
from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.fft import dct

from backtrail.core.budget import Budget
from backtrail.io.pixels import YCBCR, Pixels, luma, on_white, standard
from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.tiles.grid import TileGrid

COSINES = dct(np.eye(8, dtype=np.float32), axis=0, norm="ortho")
MAX_TILE_SIDE, MAX_AREA = 256, 2**23
"""Larger tiles have long enough seams as they are, and a larger picture would take too long."""
MAX_QUALITY = 97
"""Finer steps are lost in the rounding of the pixels."""
SAMPLES, SAMPLE_AREA = 1000, 2**19
"""So many coefficients, from so many pixels, are enough to show the steps."""
MIN_FIT = 0.4
"""The steps of a JPEG from before the scramble show in up to a third of the blocks, by chance."""
ROUNDS = 4
ROOM = (0.38, 0.15)
"""How far a coefficient may move, as a share of its step: if it was rounded to 0, and if not."""
RIPPLE = (4.0, 40.0)
"""The variance in luma and in chroma that is put down to JPEG, at a coarseness of 1."""
EASING = 0.6
"""Each round smooths this much less than the one before."""
USUAL_STEP = 2.5
"""The mean of the lowest steps at quality 90."""


def deblock(picture: Pixels, grid: TileGrid, budget: Budget) -> tuple[Pixels, float] | None:
    """The picture restored, and how coarse its steps were: 1 at quality 90, and 5 at 50.

    None if no steps show, as in a picture that has been cropped since it was compressed, or if
    the tiles do not touch.
    """
    height, width = picture.shape[:2]
    if grid.pitch != grid.tile or max(grid.tile) > MAX_TILE_SIDE or height * width > MAX_AREA:
        return None
    picture = on_white(standard(picture))
    channels = picture.shape[2]
    matrix = YCBCR if channels == 3 else np.ones((1, 1), np.float32)
    padded = np.pad(picture, ((0, -height % 16), (0, -width % 16), (0, 0)), "edge")
    bands = padded.reshape(-1, 8, *padded.shape[1:])[:: 1 + height * width // SAMPLE_AREA]
    sample = luma(np.concatenate(bands)) - 128
    fits = _fits(_coefficients(sample[None], 1), _standard_steps()[:, 0])
    if fits.max() < MIN_FIT:
        return None
    planes = np.tensordot(matrix, padded, (1, 2))
    planes[0] -= 128
    luma_steps, chroma_steps = _standard_steps()[fits.argmax()]
    coarseness = float(luma_steps[:3, :, :3].mean() / USUAL_STEP)
    ripples = [ripple * coarseness**1.5 for ripple in RIPPLE]
    _restore(planes[:1], 1, luma_steps, ripples[0], grid, budget)
    if channels == 3:
        # Chroma is usually stored at half the resolution.
        choices = {2: _as_stored(planes[1:]), 1: planes[1:]}
        scale = max(choices, key=lambda n: _fits(_coefficients(choices[n], n), chroma_steps[None]))
        planes[1:] = choices[scale]
        _restore(planes[1:], scale, chroma_steps, ripples[1], grid, budget)
    planes[0] += 128
    pixels = np.tensordot(planes[:, :height, :width], np.linalg.inv(matrix), (0, 1))
    return pixels.round().clip(0, 255).astype(np.uint8), coarseness


@cache
def _standard_steps() -> Floats:
    """Quality × luma or chroma × 8 × 1 × 8: the steps of libjpeg, which most programs use."""
    tables = []
    for quality in range(10, MAX_QUALITY + 1):
        Image.new("RGB", (1, 1)).save(file := io.BytesIO(), "JPEG", quality=quality)
        tables.append(list(Image.open(file).quantization.values()))  # type: ignore[attr-defined]
    return np.array(tables, np.float32).reshape(-1, 2, 8, 1, 8)


def _fits(coefficients: Floats, tables: Floats) -> Floats:
    """For each table of steps: 1 if the coefficients are all multiples of them, and 0 by chance."""
    places = np.nonzero(np.abs(coefficients) > 3)
    places = tuple(axis[:: 1 + len(axis) // SAMPLES] for axis in places)
    multiples = coefficients[places] / tables[:, places[2], 0, places[4]]
    near = np.cos(2 * np.pi * multiples) * (np.abs(multiples) > 0.5)
    return np.asarray(near.sum(axis=1) / (near.shape[1] + 20))


def _coefficients(planes: Floats, scale: int) -> Floats:
    """Plane × row of blocks × 8 × column of blocks × 8. A block is `8 * scale` pixels a side."""
    basis, (count, height, width) = COSINES.repeat(scale, axis=1) / scale, planes.shape
    across = planes.reshape(-1, 8 * scale) @ basis.T
    down: Floats = basis @ across.reshape(-1, 8 * scale, width // scale)
    return down.reshape(count, height // (8 * scale), 8, -1, 8)


def _pixels(coefficients: Floats, scale: int) -> Floats:
    basis, (count, rows, _, columns, _) = COSINES.repeat(scale, axis=1), coefficients.shape
    down = basis.T @ coefficients.reshape(-1, 8, 8 * columns)
    return np.asarray(down.reshape(-1, 8) @ basis).reshape(count, 8 * scale * rows, -1)


def _as_stored(chroma: Floats) -> Floats:
    """Each stored sample over its 2×2 pixels. The decoder mixed in a quarter of the next one."""
    for axis in (1, 2):
        sharp = ndimage.correlate1d(chroma, (-0.25, 0.75, 0.75, -0.25), axis, origin=-1)
        chroma = sharp.take(np.arange(chroma.shape[axis]) & ~1, axis)
    return chroma


def _restore(
    planes: Floats, scale: int, steps: Floats, ripple: float, grid: TileGrid, budget: Budget
) -> None:
    """Smooth each tile on its own where it is calm, and put back what the coefficients say."""
    seen = _coefficients(planes, scale)
    is_zero = np.abs(seen) < steps / 2
    seen[is_zero] = 0
    room = np.where(is_zero, ROOM[0] * steps, ROOM[1] * steps)
    top, left, (height, width) = grid.tops[0], grid.lefts[0], grid.tile
    box = planes[:, top : top + grid.rows * height, left : left + grid.columns * width]
    tiles = box.reshape(len(planes), grid.rows, height, grid.columns, width)  # A view.
    for done in range(ROUNDS):
        budget.report("Undoing JPEG", done, ROUNDS)
        detail = tiles - _blurred(tiles, scale)
        variance = _blurred(np.square(detail).mean(axis=0, keepdims=True), 5)
        tiles -= detail / (1 + variance / (ripple * EASING**done))
        change = _coefficients(planes, scale) - seen
        planes -= _pixels(change - change.clip(-room, room), scale)


def _blurred(tiles: Floats, deviation: float) -> Floats:
    """Plane × row × y × column × x, blurred inside each tile."""
    down, across = (
        ndimage.gaussian_filter1d(np.eye(side, dtype=np.float32), deviation, mode="constant")
        for side in tiles.shape[2::2]
    )
    rows = (tiles @ (across / across.sum(axis=0))).reshape(*tiles.shape[:3], -1)
    return np.asarray((down / down.sum(axis=0)).T @ rows).reshape(tiles.shape)
