"""Split a picture into tiles, scramble them, and join them again."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.errors import InputError

Pixels = NDArray[Any]  # uint8 or uint16, with the channels last
Numbers = NDArray[np.intp]
Size = tuple[int, int]  # height first

HOLE = -1
MAX_TILES = 40_000


def as_size(size: object, what: str) -> Size:
    """A pair of positive whole numbers. One number means a square.

    >>> as_size(28, "tile"), as_size([20, 30], "tile")
    ((28, 28), (20, 30))
    """
    if isinstance(size, np.ndarray):
        size = size.tolist()
    pair = size if isinstance(size, tuple | list) else (size, size)
    if len(pair) != 2 or not all(_is_positive(number) for number in pair):
        raise InputError(
            f"The {what} is a whole number from 1 up, or a pair of them, not {size!r:.40}."
        )
    return int(pair[0]), int(pair[1])


def _is_positive(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool) and int(number) > 0


def check_tile_count(count: int) -> None:
    """Refuse a puzzle that is over the limit."""
    if count > MAX_TILES:
        raise InputError(f"{count:,} tiles are over the limit of {MAX_TILES:,}. Use larger tiles.")


def check_square(tile: Size) -> None:
    """Refuse to turn tiles that would not fit their places afterwards."""
    if tile[0] != tile[1]:
        raise InputError(
            f"Only square tiles can be turned, and these are {tile[0]} pixels high and "
            f"{tile[1]} wide. Use square tiles, or no rotation."
        )


def grid_shape(picture: Pixels, tile: Size) -> Size:
    """How many rows and columns of whole tiles the picture holds."""
    height, width = picture.shape[:2]
    rows, columns = height // tile[0], width // tile[1]
    if rows == 0 or columns == 0:
        raise InputError(
            f"A tile {tile[0]} pixels high and {tile[1]} wide does not fit in a picture {height} "
            f"high and {width} wide. Use smaller tiles."
        )
    check_tile_count(rows * columns)
    return rows, columns


def split(picture: Pixels, tile: Size) -> Pixels:
    """The picture's whole tiles, row by row. The remainder is left out.

    >>> split(np.zeros((5, 9, 3), np.uint8), (2, 3)).shape
    (6, 2, 3, 3)
    """
    rows, columns = grid_shape(picture, tile)
    height, width = tile
    whole = picture[: rows * height, : columns * width]
    cells = whole.reshape(rows, height, columns, width, -1).swapaxes(1, 2)
    return cells.copy().reshape(rows * columns, height, width, -1)


def join(tiles: Pixels, grid: Numbers, turns: Numbers | None = None) -> Pixels:
    """The picture with tile `grid[r, c]` at each place, turned `turns[r, c]` times.

    A hole is all zeros: black, or clear where there is alpha.
    """
    rows, columns = grid.shape
    _, height, width, channels = tiles.shape
    picture = np.zeros((rows * height, columns * width, channels), tiles.dtype)
    cells = picture.reshape(rows, height, columns, width, channels).swapaxes(1, 2)
    for row in range(rows):  # A row at a time, so that a large picture is not held twice.
        filled = grid[row] != HOLE
        chosen = tiles[grid[row, filled]]
        cells[row, filled] = chosen if turns is None else turned(chosen, turns[row, filled])
    return picture


def turned(tiles: Pixels, turns: Numbers) -> Pixels:
    """A copy of the tiles, each given its own number of turns."""
    result = tiles.copy()
    for turn in (1, 2, 3):
        if (chosen := turns % 4 == turn).any():
            result[chosen] = np.rot90(tiles[chosen], turn, axes=(1, 2))
    return result


def with_remainder(whole_tiles: Pixels, source: Pixels) -> Pixels:
    """The joined tiles, with the remainder of `source` where it was."""
    if whole_tiles.shape == source.shape:
        return whole_tiles
    picture = source.copy()
    picture[: whole_tiles.shape[0], : whole_tiles.shape[1]] = whole_tiles
    return picture


@dataclass(frozen=True, eq=False)
class Scramble:
    """A puzzle and its answer: `tiles[i]` is the original's tile `origins[i]`, after `turns[i]`."""

    picture: Pixels
    tiles: Pixels
    shape: Size
    origins: Numbers
    turns: Numbers


def scramble(
    picture: Pixels, tile: Size, rotate: bool = False, seed: int | None = None
) -> Scramble:
    """Shuffle the picture's tiles, and with `rotate` turn each at random."""
    if rotate:
        check_square(tile)
    shape = grid_shape(picture, tile)
    count = shape[0] * shape[1]
    random = np.random.default_rng(seed)
    origins = random.permutation(count)
    turns = random.integers(4 if rotate else 1, size=count)
    tiles = turned(split(picture, tile)[origins], turns)
    puzzle = with_remainder(join(tiles, np.arange(count).reshape(shape)), picture)
    return Scramble(puzzle, tiles, shape, origins, turns)
