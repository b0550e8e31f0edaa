"""Split a picture into tiles, scramble them, and join them again."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from backtrail.core.budget import Budget
from backtrail.core.checks import at_least, check_seed
from backtrail.core.errors import InputError
from backtrail.jigsaw.assembly.edges import HOLE as HOLE
from backtrail.jigsaw.assembly.edges import Mask
from backtrail.jigsaw.assembly.edges import Numbers as Numbers
from backtrail.jigsaw.limits import check_tile_count
from backtrail.jigsaw.pictures.pixels import Pixels, as_array, standard
from backtrail.jigsaw.tiles.dressing import dress, white
from backtrail.jigsaw.tiles.grid import Size as Size
from backtrail.jigsaw.tiles.grid import TileGrid, corner_grid
from backtrail.jigsaw.tiles.ways import MIRRORED, allowed, laid, moved
from backtrail.jigsaw.tiles.wording import describe

STANDARD_TILE = (28, 28)  # The size that the literature uses.


def as_size(size: object, what: str) -> Size:
    """A pair of positive whole numbers. One number means a square.

    >>> as_size(28, "tile size"), as_size([20, 30], "tile size")
    ((28, 28), (20, 30))
    """
    if isinstance(size, np.ndarray):
        size = size.tolist()
    if not isinstance(size, tuple | list):
        side = at_least(1, size, f"The {what}")
        return side, side
    if len(size) != 2:
        raise InputError(f"The {what} must be one number or two, not {size!r:.40}.")
    first, second = (at_least(1, side, f"Each side of the {what}") for side in size)
    return first, second


def check_square(tile: Size) -> None:
    """Refuse to turn tiles that would not fit their places afterwards."""
    if tile[0] != tile[1]:
        raise InputError(
            f"Only square tiles can be turned, and these are {describe(tile)}. "
            "Use square tiles, or no rotation."
        )


def tiling(
    picture: Pixels, tile: object, grid: object, otherwise: Callable[[], Size]
) -> tuple[Size, Size]:
    """The tile size and the grid shape, from whichever a caller gave, or else from `otherwise`."""
    shape = None if grid is None else as_size(grid, "grid")
    if tile is not None:
        size = as_size(tile, "tile size")
    elif shape is not None:
        check_tile_count(shape[0] * shape[1])
        size = max(picture.shape[0] // shape[0], 1), max(picture.shape[1] // shape[1], 1)
    else:
        size = otherwise()
    return size, grid_shape(picture, size, shape)


def grid_shape(picture: Pixels, tile: Size, grid: Size | None = None) -> Size:
    """The rows and columns of whole tiles: as many as fit, or `grid` if that many do."""
    height, width = picture.shape[:2]
    most = height // tile[0], width // tile[1]
    rows, columns = grid or most
    if not (0 < rows <= most[0] and 0 < columns <= most[1]):
        tiles = f"{rows}×{columns} tiles" if grid else "a tile"
        raise InputError(
            f"The picture is {describe((height, width))}: too small for {tiles} of "
            f"{describe(tile)}. Use {'fewer' if grid else 'smaller'} tiles."
        )
    check_tile_count(rows * columns)
    return rows, columns


def split(picture: Pixels, tile: Size, grid: Size | None = None) -> Pixels:
    """The picture's whole tiles, row by row. The remainder is left out.

    >>> split(np.zeros((5, 9, 3), np.uint8), (2, 3)).shape
    (6, 2, 3, 3)
    """
    return corner_grid(grid_shape(picture, tile, grid), tile).cut(picture)


def digests(tiles: Pixels, budget: Budget) -> list[bytes]:
    """A short key for each tile, which only pixel-identical tiles share."""
    keys = []
    for tile in tiles:
        budget.check()
        keys.append(hashlib.sha256(tile.tobytes()).digest())
    return keys


def join(tiles: Pixels, grid: Numbers, ways: Numbers | None = None) -> Pixels:
    """The picture with tile `grid[r, c]` at each place, laid the way `ways[r, c]`.

    A hole is all zeros: black, or clear where there is alpha.
    """
    rows, columns = grid.shape
    ways = np.zeros_like(grid) if ways is None else ways
    height, width, channels = moved(tiles[0], int(ways[grid != HOLE][0])).shape
    picture = np.zeros((rows * height, columns * width, channels), tiles.dtype)
    cells = picture.reshape(rows, height, columns, width, channels).swapaxes(1, 2)
    for row in range(rows):  # A row at a time, so that a large picture is not held twice.
        if (filled := grid[row] != HOLE).any():
            cells[row, filled] = laid(tiles[grid[row, filled]], ways[row, filled])
    return picture


def remainder(picture: Pixels, grid: TileGrid) -> Size:
    """How many pixels thick the strips beyond the grid are, at the bottom and at the right."""
    bottom, right = grid.top + grid.height, grid.left + grid.width
    return max(round(picture.shape[0] - bottom), 0), max(round(picture.shape[1] - right), 0)


@dataclass(frozen=True, eq=False)
class Scramble:
    """A puzzle and its answer: `tiles[i]` is the original's tile `origins[i]`, after `turns[i]`.

    Where `mirrored[i]`, it was first flipped left to right. The `grid` says where the tiles lie.
    """

    picture: Pixels
    tiles: Pixels
    shape: Size
    origins: Numbers
    turns: Numbers
    mirrored: Mask = field(default_factory=lambda: np.zeros(0, bool))
    grid: TileGrid | None = None
    empty: int | None = None
    """The tile that was painted out."""

    @property
    def tile(self) -> Size:
        """A tile's height and width, before any rescaling."""
        return self.tiles.shape[1], self.tiles.shape[2]

    @property
    def remainder(self) -> Size:
        """How many pixels thick the strips at the bottom and at the right are."""
        return remainder(self.picture, self._grid)

    def to_json(self) -> dict[str, object]:
        """The puzzle's measurements, without its answer."""
        return {
            "tile": list(self.tile),
            "rows": self.shape[0],
            "columns": self.shape[1],
            "remainder": dict(zip(("bottom", "right"), self.remainder, strict=True)),
            "grid": self._grid.to_json(),
        }

    @property
    def _grid(self) -> TileGrid:
        return self.grid or corner_grid(self.shape, self.tile)

    def _repr_png_(self) -> bytes:
        from backtrail.jigsaw.pictures.writing import preview_png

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
    source = as_array(picture)
    size, shape = tiling(source, tile, grid, lambda: STANDARD_TILE)
    if rotated := rotated or rotate:
        check_square(size)
    count = shape[0] * shape[1]

    random = np.random.default_rng(check_seed(seed))
    origins = random.permutation(count)
    choices = np.array(allowed(rotated, mirrored, square=True))
    ways = choices[random.integers(len(choices), size=count)]
    tiles = laid(split(source, size, shape)[origins], ways)
    blank = int(origins.argmax()) if empty else None  # A sliding puzzle lacks its last tile.
    if blank is not None:
        tiles, source = standard(tiles), standard(source)
        tiles[blank] = white(tiles)
    place = corner_grid(shape, size)
    puzzle = place.paste(join(tiles, np.arange(count).reshape(shape)), source)
    puzzle, place = dress(puzzle, place, margin, gutter, lines, scale)
    return Scramble(puzzle, tiles, shape, origins, ways % 4, ways >= MIRRORED, place, blank)
