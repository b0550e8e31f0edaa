"""How edges, poses and orientations are numbered.

side         0 top, 1 right, 2 bottom, 3 left
edge         one side of one tile, numbered `4 * tile + side`
mate         the edge that an edge meets, or might meet
pose         a tile after some quarter turns, named by the edge that is then on top. So `pose % 4`
             is the `np.rot90` count, and `clockwise(pose, side)` is the edge that faces `side`.
orientation  one of the eight symmetries of a square, `4 * mirrored + turns`: a flip from left to
             right, if any, and then quarter turns anticlockwise. So 6 flips top and bottom.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Edges = TypeVar("Edges", int, Numbers)
Shape = tuple[int, int]
Cell = tuple[int, int]

HOLE = -1
"""In place of a tile or a pose: the cell is empty."""
TOP, RIGHT, BOTTOM, LEFT = SIDES = range(4)
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""From a cell to its neighbour on each side, as (rows, columns)."""
MIRRORED = 4


def clockwise(edge: Edges, steps: int | Edges = 1) -> Edges:
    """The edge so many steps further round the same tile.

    >>> clockwise(4 * 10 + LEFT) == 4 * 10 + TOP
    True
    """
    return edge & ~3 | (edge + steps) & 3


def turned(grid: Numbers, turns: int) -> Numbers:
    """A grid of poses turned as a whole, anticlockwise."""
    return np.rot90(np.where(grid == HOLE, HOLE, clockwise(grid, turns)), turns)


def filled_box(grid: Numbers) -> tuple[slice, slice]:
    """All but the rows and columns at the grid's rim that hold only holes."""
    rows, columns = np.nonzero(grid != HOLE)
    return slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)


def oriented(array: NDArray[Any], orientation: int, axes: Shape = (0, 1)) -> NDArray[Any]:
    """A view of an array, flipped and turned."""
    flipped = np.flip(array, axes[1]) if orientation & MIRRORED else array
    return np.rot90(flipped, orientation % 4, axes)


def compose(first: int | Numbers, second: int | Numbers) -> Numbers:
    """The orientation that does as much as these two in turn. A flip reverses the turns before it.

    >>> int(compose(1, MIRRORED))
    7
    """
    turns = second + np.where(second & MIRRORED, -first, first)
    return np.asarray((first ^ second) & MIRRORED | turns & 3)


def blocks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `count` things.

    >>> blocks(5, 3)
    [slice(0, 3, None), slice(3, 6, None)]
    """
    return [slice(start, start + size) for start in range(0, count, size)]
