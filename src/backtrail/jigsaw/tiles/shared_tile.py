"""Find the tile size by comparing a result with its original.

A good result has no seams to give the size away. It is still made of the original's tiles,
though, and the largest size for which that holds is the one to score with.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.jigsaw.limits import MAX_TILES
from backtrail.jigsaw.pictures.pixels import Pixels, eight_bit
from backtrail.jigsaw.tiles.cutting import Size, split
from backtrail.jigsaw.tiles.matching import exact_looks, unmatched

Sums = NDArray[np.uint32]


def shared_tile(original: Pixels, result: Pixels, budget: Budget) -> Size:
    """The size of the tiles that the two pictures, of one depth and channels, have in common."""
    budget.report("Finding the tile size")
    tables = _summed_areas(original, budget), _summed_areas(result, budget)
    for tile in _candidates(original, result):
        budget.check()
        known, found = (_tile_sums(table, tile) for table in tables)
        # Equal brightness is a quick first test. A hole has none, and is let off.
        if (
            (found.any() or not known.any())
            and np.isin(found[found > 0], known).all()
            and _same_tiles(split(original, tile), split(result, tile), budget)
        ):
            return tile
    raise InputError(
        "The result is not made of exact tiles of the original, so their size cannot be found. "
        "If it is a lossy copy, such as a JPEG, give the size.",
        option="tile",
    )


def _candidates(original: Pixels, result: Pixels) -> list[Size]:
    """Tile sizes whose remainder would be as it was, largest first."""
    height, width = result.shape[:2]
    moved = height, width  # How far down and across the tiles must reach.
    if original.shape == result.shape:
        differs = original != result
        rows, columns = differs.any(axis=(1, 2)), differs.any(axis=0).any(axis=1)
        if not rows.any():
            return [(height, width)]
        moved = int(np.flatnonzero(rows)[-1]) + 1, int(np.flatnonzero(columns)[-1]) + 1
    heights, widths = {*_divisors(height, moved[0])}, {*_divisors(width, moved[1])}
    sizes = {(h, w) for h in heights for w in widths}
    sizes |= {(side, side) for side in range(2, min(height, width) + 1)}
    fitting = [
        (h, w)
        for h, w in sizes
        if height - height % h >= moved[0]
        and width - width % w >= moved[1]
        and all(
            0 < _count(picture.shape[:2], (h, w)) <= MAX_TILES for picture in (original, result)
        )
    ]
    return sorted(fitting, key=lambda size: (size[0] * size[1], size), reverse=True)


def _divisors(*numbers: int) -> Iterator[int]:
    return (each for number in numbers for each in range(2, number + 1) if number % each == 0)


def _count(shape: tuple[int, ...], tile: Size) -> int:
    return (shape[0] // tile[0]) * (shape[1] // tile[1])


def _summed_areas(picture: Pixels, budget: Budget) -> Sums:
    """The total brightness above and left of each point. It may wrap: differences stay right."""
    table = np.zeros((picture.shape[0] + 1, picture.shape[1] + 1), np.uint32)
    channels = picture.shape[2]
    for y, row in enumerate(picture):
        budget.check()
        table[y + 1, 1:] = eight_bit(row).cumsum(dtype=np.uint32)[channels - 1 :: channels]
        table[y + 1] += table[y]
    return table


def _tile_sums(table: Sums, tile: Size) -> Sums:
    corners = table[:: tile[0], :: tile[1]]
    return np.diff(np.diff(corners, axis=0), axis=1).ravel()


def _same_tiles(originals: Pixels, tiles: Pixels, budget: Budget) -> bool:
    _, found = exact_looks(originals, tiles, tiles.shape[1] == tiles.shape[2], budget)
    return len(unmatched(tiles, found)) == 0
