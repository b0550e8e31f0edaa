"""Make a scrambled picture look as those in screenshots and on the web do."""

from dataclasses import replace
from numbers import Real

import numpy as np
from PIL import Image

from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.jigsaw.limits import check_pixel_count
from backtrail.jigsaw.pictures.pixels import Pixels, colours, standard
from backtrail.jigsaw.tiles.grid import TileGrid

SCALES = (0.1, 10)


def dress(
    picture: Pixels, grid: TileGrid, margin: int, gutter: int, lines: int, scale: float
) -> tuple[Pixels, TileGrid]:
    """The picture with black lines, white gutters and a white margin, rescaled, and its grid."""
    margin, gutter = at_least(0, margin, "The margin"), at_least(0, gutter, "The gutter")
    lines = at_least(0, lines, "The lines' width")
    if not isinstance(scale, Real) or not SCALES[0] <= scale <= SCALES[1]:
        raise InputError(f"The scale must be from {SCALES[0]} to {SCALES[1]}, not {scale!r:.30}.")
    if lines and gutter:
        raise InputError("Lines cover the seams, and gutters part them. Choose one of the two.")
    if lines:
        picture, grid = _with_lines(picture, grid, lines)
    if margin or gutter:
        picture, grid = _spaced(picture, grid, margin, gutter)
    return (picture, grid) if scale == 1 else _rescaled(picture, grid, scale)


def white(pixels: Pixels) -> int:
    """The value of white, and of opaque, in a standard picture."""
    return int(np.iinfo(pixels.dtype).max)


def _with_lines(picture: Pixels, grid: TileGrid, width: int) -> tuple[Pixels, TileGrid]:
    if 2 * width > min(grid.tile):
        raise InputError(f"Lines of {width} pixels would hide most of each tile. Use thinner ones.")
    pixels = standard(picture).copy()
    box = pixels[: int(grid.height), : int(grid.width)]
    for view, starts in (box, grid.tops), (box.swapaxes(0, 1), grid.lefts):
        for start in starts[1:] - width // 2:
            view[start : start + width] = white(pixels)
            colours(view[start : start + width])[:] = 0
    inset = width - width // 2
    return pixels, TileGrid(
        *grid.shape, inset, inset, grid.height - width, grid.width - width, width
    )


def _spaced(picture: Pixels, grid: TileGrid, margin: int, gutter: int) -> tuple[Pixels, TileGrid]:
    """The remainder is left out, since it would stand between the tiles and the margin."""
    pixels = standard(picture)
    height, width = (
        round(count * pitch) for count, pitch in zip(grid.shape, grid.pitch, strict=True)
    )
    grown = (grid.rows - 1) * gutter, (grid.columns - 1) * gutter
    size = height + grown[0] + 2 * margin, width + grown[1] + 2 * margin
    check_pixel_count(size[0] * size[1], "The puzzle")
    ys, xs = (
        margin + np.arange(length) + np.arange(length) // round(pitch) * gutter
        for length, pitch in zip((height, width), grid.pitch, strict=True)
    )
    canvas = np.full((*size, pixels.shape[2]), white(pixels), pixels.dtype)
    canvas[np.ix_(ys, xs)] = pixels[:height, :width]
    box = grid.top + margin, grid.left + margin, grid.height + grown[0], grid.width + grown[1]
    return canvas, TileGrid(*grid.shape, *box, gutter or grid.gutter)


def _rescaled(picture: Pixels, grid: TileGrid, scale: float) -> tuple[Pixels, TileGrid]:
    height, width = (max(round(side * scale), 1) for side in picture.shape[:2])
    check_pixel_count(height * width, "The puzzle")
    pixels = standard(picture)
    result = np.empty((height, width, pixels.shape[2]), pixels.dtype)
    for channel in range(pixels.shape[2]):  # Pillow has no 16-bit colour.
        plane = Image.fromarray(pixels[..., channel].astype(np.float32)).resize((width, height))
        result[..., channel] = np.rint(np.asarray(plane)).clip(0, white(pixels))
    down, across = height / picture.shape[0], width / picture.shape[1]
    return result, replace(
        grid,
        top=grid.top * down,
        left=grid.left * across,
        height=grid.height * down,
        width=grid.width * across,
        gutter=(grid.gutters[0] * down, grid.gutters[1] * across),
    )
