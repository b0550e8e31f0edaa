"""Make a puzzle: cut a picture into tiles and shuffle them, as cleanly or as roughly as asked."""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from PIL import Image

from backtrail.core.checks import at_least, check_seed
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io.images import preview_png
from backtrail.io.pixels import (
    Pixels,
    Size,
    as_array,
    check_pixel_count,
    colours,
    describe_size,
    standard,
)
from backtrail.jigsaw.assembly.edges import MIRRORED, Mask, Numbers
from backtrail.jigsaw.tiles.grid import (
    TileGrid,
    allowed_orientations,
    check_square,
    grid_from_corner,
    join,
    orient_each,
)

DEFAULT_TILE = 28  # The size that the literature uses.
MIN_SCALE, MAX_SCALE = 0.1, 10


@dataclass(frozen=True, eq=False)
class Scramble:
    """A puzzle and its answer: `tiles[i]` is the original's tile `origins[i]`, after `turns[i]`.

    Where `mirrored[i]`, it was first flipped left to right. The `grid` says where the tiles lie.
    """

    picture: Pixels
    tiles: Pixels
    grid: TileGrid
    origins: Numbers
    turns: Numbers
    mirrored: Mask
    empty: int | None
    """The tile that was painted out."""

    @property
    def shape(self) -> Size:
        return self.grid.shape

    @property
    def tile(self) -> Size:
        """A tile's height and width, before any rescaling."""
        return self.tiles.shape[1], self.tiles.shape[2]

    @property
    def remainder(self) -> Size:
        """How many pixels thick the strips at the bottom and at the right are."""
        return self.grid.remainder(self.picture)

    @property
    def summary(self) -> str:
        tiles = f"{plural(len(self.tiles), 'tile')} of {describe_size(self.tile)}"
        return f"Scrambled into {tiles}. {self.grid.position_in(self.picture)}".strip()

    def to_json(self) -> dict[str, object]:
        """The puzzle's measurements, without its answer."""
        return {
            "tile": list(self.tile),
            "rows": self.grid.rows,
            "columns": self.grid.columns,
            "remainder": dict(zip(("bottom", "right"), self.remainder, strict=True)),
            "grid": self.grid.to_json(),
        }

    def _repr_png_(self) -> bytes:
        return preview_png(self.picture)


def scramble(
    picture: object,
    tile: int | Size | None = None,
    rotate: bool = False,
    seed: int | None = None,
    *,
    grid: int | Size | None = None,
    rotated: bool = False,
    mirrored: bool = False,
    empty: bool = False,
    margin: int = 0,
    gutter: int = 0,
    lines: int = 0,
    scale: float = 1,
) -> Scramble:
    """Cut a picture into tiles and shuffle them.

    Give the size of a `tile` as height and width, or the `grid` as rows and columns. Tiles may be
    `rotated` (or `rotate`) and `mirrored` at random, and one may be left `empty`. A white `margin`,
    a white `gutter` and black `lines` over the seams are so many pixels wide. `scale` comes last.
    """
    pixels = as_array(picture)
    tile_grid = grid_from_corner(pixels, DEFAULT_TILE if tile is grid is None else tile, grid)
    if rotated := rotated or rotate:
        check_square(tile_grid.tile)
    margin, gutter = at_least(0, margin, "The margin"), at_least(0, gutter, "The gutter")
    if (lines := at_least(0, lines, "The lines' width")) and gutter:
        raise InputError("Lines cover the seams, and gutters part them. Choose one of the two.")
    if not isinstance(scale, Real) or not MIN_SCALE <= scale <= MAX_SCALE:
        raise InputError(f"The scale must be from {MIN_SCALE} to {MAX_SCALE}, not {scale!r:.30}.")

    count = tile_grid.rows * tile_grid.columns
    random = np.random.default_rng(check_seed(seed))
    origins = random.permutation(count)
    choices = np.array(allowed_orientations(rotated, mirrored, square=True))
    orientations = choices[random.integers(len(choices), size=count)]
    tiles = orient_each(tile_grid.cut(pixels)[origins], orientations)
    last = int(origins.argmax()) if empty else None  # A sliding puzzle lacks its last tile.
    if empty:
        tiles, pixels = standard(tiles), standard(pixels)
        tiles[last] = _white(tiles)
    pixels = tile_grid.paste(join(tiles, np.arange(count).reshape(tile_grid.shape)), pixels)

    if lines:
        pixels, tile_grid = _with_lines(pixels, tile_grid, lines)
    if margin or gutter:
        pixels, tile_grid = _spaced(pixels, tile_grid, margin, gutter)
    if scale != 1:
        pixels, tile_grid = _rescaled(pixels, tile_grid, scale)
    return Scramble(
        pixels, tiles, tile_grid, origins, orientations % 4, orientations >= MIRRORED, last
    )


def _white(pixels: Pixels) -> int:
    """The value of white, and of opaque, in a standard picture."""
    return int(np.iinfo(pixels.dtype).max)


def _with_lines(picture: Pixels, grid: TileGrid, width: int) -> tuple[Pixels, TileGrid]:
    if 2 * width > min(grid.tile):
        raise InputError(f"Lines of {width} pixels would hide most of each tile. Use thinner ones.")
    pixels = standard(picture).copy()
    box = pixels[: int(grid.height), : int(grid.width)]
    for view, starts in (box, grid.tops), (box.swapaxes(0, 1), grid.lefts):
        for start in starts[1:] - width // 2:
            view[start : start + width] = _white(pixels)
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
    canvas = np.full((*size, pixels.shape[2]), _white(pixels), pixels.dtype)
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
        result[..., channel] = np.rint(np.asarray(plane)).clip(0, _white(pixels))
    down, across = height / picture.shape[0], width / picture.shape[1]
    return result, replace(
        grid,
        top=grid.top * down,
        left=grid.left * across,
        height=grid.height * down,
        width=grid.width * across,
        gutter=(grid.gutters[0] * down, grid.gutters[1] * across),
    )
