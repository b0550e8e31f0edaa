"""Where a picture's tiles lie, and taking them out and putting them back."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Self

import numpy as np

from backtrail.core.budget import Budget
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.io.pixels import Pixels, Size, as_size, describe_size
from backtrail.jigsaw.assembly.edges import HOLE, MIRRORED, Numbers, oriented

MAX_TILES = 40_000
ROUNDING = 0.01
"""A length this close under a whole number of pixels is that number."""


@dataclass(frozen=True)
class TileGrid:
    """Rows and columns of tiles, in a box from the first tile's corner to the last tile's.

    Lengths are in pixels, and need not be whole. The `gutter` lies between two tiles: give one
    width, or that between rows and that between columns. A line drawn over a seam is a gutter too.

    >>> grid = TileGrid(2, 3, top=10, left=5, height=42, width=64, gutter=2)
    >>> grid.tile, grid.lefts.tolist()
    ((20, 20), [5, 27, 49])
    """

    rows: int
    columns: int
    top: float
    left: float
    height: float
    width: float
    gutter: float | tuple[float, float] = 0

    def __post_init__(self) -> None:
        gutters = self.gutter if isinstance(self.gutter, tuple | list) else (self.gutter,) * 2
        if len(gutters) != 2:
            raise InputError(f"The gutter must be one number or two, not {self.gutter!r:.40}.")
        checked = {
            **{key: at_least(1, getattr(self, key), f"The {key}") for key in ("rows", "columns")},
            **{key: _length(getattr(self, key), key) for key in ("top", "left", "height", "width")},
            "gutter": tuple(_length(gutter, "gutter") for gutter in gutters),
        }
        for key, value in checked.items():
            object.__setattr__(self, key, value)
        check_tile_count(self.rows * self.columns)
        if min(self.tile) < 1:
            raise InputError("The grid's box leaves no room for its tiles. Give a larger one.")

    @classmethod
    def in_box(
        cls, box: Sequence[float], gutter: float, shape: Size | None, tile: Size | None
    ) -> Self:
        """The grid in a box of top, left, height and width, from its shape, its tile or both."""
        top, left, *sides = (_length(value, "box") for value in box)
        gutter = _length(gutter, "gutter")
        if tile is not None:
            most = [max(int((sides[axis] + gutter) // (tile[axis] + gutter)), 1) for axis in (0, 1)]
            shape = shape or (most[0], most[1])
            sides = [shape[axis] * (tile[axis] + gutter) - gutter for axis in (0, 1)]
        rows, columns = shape or (1, 1)
        return cls(rows, columns, top, left, sides[0], sides[1], gutter)

    @property
    def shape(self) -> Size:
        return self.rows, self.columns

    @property
    def gutters(self) -> tuple[float, float]:
        """The gutter between rows, and that between columns."""
        return self.gutter if isinstance(self.gutter, tuple) else (self.gutter, self.gutter)

    @property
    def pitch(self) -> tuple[float, float]:
        """How far it is from one row to the next, and from one column to the next."""
        down, across = self.gutters
        return (self.height + down) / self.rows, (self.width + across) / self.columns

    @property
    def exact_tile(self) -> tuple[float, float]:
        return self.pitch[0] - self.gutters[0], self.pitch[1] - self.gutters[1]

    @property
    def tile(self) -> Size:
        """A tile's height and width in whole pixels. One that is nearly square is made so."""
        height, width = (math.floor(side + ROUNDING) for side in self.exact_tile)
        if abs(self.exact_tile[0] - self.exact_tile[1]) < 1 - ROUNDING:
            return min(height, width), min(height, width)
        return height, width

    @property
    def tops(self) -> Numbers:
        """The first row of pixels in each row of tiles."""
        return self._starts(0, self.top)

    @property
    def lefts(self) -> Numbers:
        """The first column of pixels in each column of tiles."""
        return self._starts(1, self.left)

    def check_inside(self, picture: Pixels) -> None:
        """Refuse a grid that reaches out of the picture."""
        height, width = picture.shape[:2]
        if self.tops[-1] + self.tile[0] > height or self.lefts[-1] + self.tile[1] > width:
            raise InputError(
                f"The grid reaches out of the picture, which is {describe_size((height, width))}. "
                "Give a box that lies inside it."
            )

    def cut(self, picture: Pixels) -> Pixels:
        """The picture's tiles, row by row."""
        (height, width), pixels = self.tile, np.atleast_3d(picture)
        tiles = np.empty((*self.shape, height, width, pixels.shape[2]), pixels.dtype)
        columns = self.lefts[:, None] + np.arange(width)
        for row, top in enumerate(self.tops):
            tiles[row] = pixels[top : top + height].take(columns, axis=1).swapaxes(0, 1)
        return tiles.reshape(-1, *tiles.shape[2:])

    def paste(self, joined: Pixels, picture: Pixels) -> Pixels:
        """A copy of the picture, with the `joined` tiles in place of its own."""
        if joined.size == picture.size:
            return joined.reshape(picture.shape)
        result = picture.copy()
        (ys, from_ys), (xs, from_xs) = self._covered(0, self.tops), self._covered(1, self.lefts)
        for y, from_y in zip(ys.tolist(), from_ys.tolist(), strict=True):
            np.atleast_3d(result)[y, xs] = joined[from_y].take(from_xs, axis=0)
        return result

    def turned(self, picture_width: int) -> "TileGrid":
        """Where the grid lies once its picture has had a quarter turn anticlockwise."""
        top = max(picture_width - self.left - self.width, 0)
        gutter = self.gutters[1], self.gutters[0]
        return TileGrid(self.columns, self.rows, top, self.top, self.width, self.height, gutter)

    def remainder(self, picture: Pixels) -> Size:
        """How many pixels thick the strips beyond the grid are, at the bottom and at the right."""
        bottom, right = self.top + self.height, self.left + self.width
        return max(round(picture.shape[0] - bottom), 0), max(round(picture.shape[1] - right), 0)

    def position_in(self, picture: Pixels, strips_were: str = "kept in place") -> str:
        """A sentence on where the grid lies, or nothing if it fills the picture."""
        top, left, gutter = round(self.top), round(self.left), round(max(self.gutters))
        if top or left or gutter:
            start = f"{plural(top, 'pixel')} from the top and {left:,} from the left"
            gutters = f", with gutters of {plural(gutter, 'pixel')}" if gutter else ""
            return f"The grid starts {start if top or left else 'at the corner'}{gutters}."
        sides = zip(self.remainder(picture), ("bottom", "right"), strict=True)
        strips = [f"{plural(pixels, 'pixel')} at the {side}" for pixels, side in sides if pixels]
        if len(strips) == 2:
            return f"Remainder strips of {listed(strips)} were {strips_were}."
        return f"A remainder strip of {strips[0]} was {strips_were}." if strips else ""

    def to_json(self) -> dict[str, object]:
        return asdict(self) | {"gutter": list(self.gutters)}

    def _starts(self, axis: int, first: float) -> Numbers:
        spare = self.exact_tile[axis] - self.tile[axis]
        starts = first + spare / 2 + np.arange(self.shape[axis]) * self.pitch[axis]
        return np.floor(starts + 0.5 - ROUNDING).astype(np.intp)

    def _covered(self, axis: int, starts: Numbers) -> tuple[Numbers, Numbers]:
        """The picture's lines of pixels that tiles cover, and the joined tiles' line for each."""
        side = self.tile[axis]
        lines = (starts[:, None] + np.arange(side)).ravel()
        if self.gutters[axis]:
            return lines, np.arange(len(lines))
        # Where a tile is no whole number of pixels, some are a line short, and repeat their last.
        every = np.arange(lines[0], lines[-1] + 1)
        return every, np.searchsorted(lines, every, side="right") - 1


def corner_grid(shape: Size, tile: Size) -> TileGrid:
    """Whole tiles that touch, from the top left corner."""
    return TileGrid(*shape, 0, 0, shape[0] * tile[0], shape[1] * tile[1])


def grid_from_corner(picture: Pixels, tile: object = None, shape: object = None) -> TileGrid:
    """Whole tiles of that size, as many as fit; or that many rows and columns; or both."""
    height, width = picture.shape[:2]
    wanted = None if shape is None else as_size(shape, "grid")
    if tile is None and wanted:
        check_tile_count(wanted[0] * wanted[1])
        tile = max(height // wanted[0], 1), max(width // wanted[1], 1)
    size = as_size(tile, "tile size")
    most = height // size[0], width // size[1]
    rows, columns = wanted or most
    if not (0 < rows <= most[0] and 0 < columns <= most[1]):
        tiles = f"{rows}×{columns} tiles" if wanted else "a tile"
        raise InputError(
            f"The picture is {describe_size((height, width))}: too small for {tiles} of "
            f"{describe_size(size)}. Use {'fewer' if wanted else 'smaller'} tiles."
        )
    return corner_grid((rows, columns), size)


def split(picture: Pixels, tile: Size) -> Pixels:
    """The picture's whole tiles, row by row. The remainder is left out.

    >>> split(np.zeros((5, 9, 3), np.uint8), (2, 3)).shape
    (6, 2, 3, 3)
    """
    return grid_from_corner(picture, tile).cut(picture)


def join(tiles: Pixels, grid: Numbers, orientations: Numbers | None = None) -> Pixels:
    """The picture with tile `grid[r, c]` in each cell, in `orientations[r, c]`.

    A hole is all zeros: black, or clear where there is alpha.
    """
    rows, columns = grid.shape
    orientations = np.zeros_like(grid) if orientations is None else orientations
    height, width, channels = oriented(tiles[0], int(orientations[grid != HOLE][0])).shape
    picture = np.zeros((rows * height, columns * width, channels), tiles.dtype)
    cells = picture.reshape(rows, height, columns, width, channels).swapaxes(1, 2)
    for row in range(rows):  # A row at a time, so that a large picture is not held twice.
        if (filled := grid[row] != HOLE).any():
            cells[row, filled] = orient_each(tiles[grid[row, filled]], orientations[row, filled])
    return picture


def orient_each(tiles: Pixels, orientations: Numbers) -> Pixels:
    """A copy of the tiles, each in its own orientation. Oblongs must all end up alike."""
    result = np.empty(oriented(tiles, int(orientations[0]), (1, 2)).shape, tiles.dtype)
    for orientation in np.unique(orientations).tolist():
        chosen = orientations == orientation
        result[chosen] = oriented(tiles[chosen], orientation, (1, 2))
    return result


def allowed_orientations(rotated: bool, mirrored: bool, square: bool) -> list[int]:
    """How a puzzle's tiles may lie. An oblong fits its cell only after half turns.

    >>> allowed_orientations(rotated=False, mirrored=True, square=True)
    [0, 2, 4, 6]
    """
    turns = range(0, 4, 1 if rotated and square else 2 if rotated or mirrored else 4)
    return [flip + turn for flip in ((0, MIRRORED) if mirrored else (0,)) for turn in turns]


def digests(tiles: Pixels, budget: Budget) -> list[bytes]:
    """A short key for each tile, which only pixel-identical tiles share."""
    keys = []
    for tile in tiles:
        budget.check()
        keys.append(hashlib.sha256(tile.tobytes()).digest())
    return keys


def check_square(tile: Size) -> None:
    """Refuse to turn tiles that would not fit their places afterwards."""
    if tile[0] != tile[1]:
        raise InputError(
            f"Only square tiles can be turned, and these are {describe_size(tile)}. "
            "Use square tiles, or no rotation."
        )


def check_tile_count(count: int) -> None:
    """Refuse a puzzle that is over the limit."""
    if count > MAX_TILES:
        raise InputError(
            f"{count:,} tiles are over the limit of {MAX_TILES:,} tiles. Use fewer, larger ones."
        )


def _length(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 2**31:
        raise InputError(f"The grid's {name} must be a number of 0 or more, not {value!r:.30}.")
    return int(float(value)) if float(value).is_integer() else float(value)
