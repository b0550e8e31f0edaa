"""Where a picture's tiles lie, and taking them out and putting them back."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Real

import numpy as np

from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.jigsaw.assembly.edges import Numbers
from backtrail.jigsaw.limits import check_tile_count
from backtrail.jigsaw.pictures.pixels import Pixels
from backtrail.jigsaw.tiles.wording import describe

Size = tuple[int, int]  # Height first, or rows first.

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
                f"The grid reaches out of the picture, which is {describe((height, width))}. "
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


def grid_in_box(
    box: Sequence[float], gutter: float, shape: Size | None, tile: Size | None
) -> TileGrid:
    """The grid in a box of top, left, height and width, from its shape, its tiles' size or both."""
    top, left, *sides = (_length(value, "box") for value in box)
    gutter = _length(gutter, "gutter")
    if tile is not None:
        most = [max(int((sides[axis] + gutter) // (tile[axis] + gutter)), 1) for axis in (0, 1)]
        shape = shape or (most[0], most[1])
        sides = [shape[axis] * (tile[axis] + gutter) - gutter for axis in (0, 1)]
    rows, columns = shape or (1, 1)
    return TileGrid(rows, columns, top, left, sides[0], sides[1], gutter)


def _length(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 2**31:
        raise InputError(f"The grid's {name} must be a number of 0 or more, not {value!r:.30}.")
    return int(float(value)) if float(value).is_integer() else float(value)
