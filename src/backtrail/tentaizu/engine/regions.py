"""Propagate the hints, and split what stays open into the independent regions of `sweep`.

A cell is one number here, `row * width + column`. A *spare* cell is a blank that no hint touches.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import BLANK, STAR, Board, Cell
from backtrail.tentaizu.engine.sweep import Group, Region

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int8]


class Partition(NamedTuple):
    """A board after propagation."""

    stars: Flags
    spare: Flags
    regions: list[Region]
    left: int | None  # What remains of the total, if there is one.


def partition_of(board: Board, budget: Budget) -> Partition | None:
    """The board's regions, or None if propagation alone shows that it has no solution.

    >>> partition = partition_of(Board(["1..1..0.."], total=3), Budget())
    >>> partition.stars.nonzero()[1], partition.spare.nonzero()[1], partition.left
    (array([1]), array([8]), 2)
    >>> partition.regions
    [Region(groups=[Group(cells=[2, 4], hints=(3,))], needs={3: 1})]
    """
    symbols = np.frombuffer("".join(board.rows).encode(), np.int8).reshape(board.height, -1)
    hints = (symbols >= ord("0")) & (symbols <= ord("8"))
    stars, blanks = symbols == ord(STAR), symbols == ord(BLANK)
    spare = blanks & (around(hints) == 0)
    open_cells = blanks & ~spare
    needs = (symbols - ord("0") - around(stars)) * hints
    if not propagate(hints, needs, stars, open_cells, budget):
        return None
    groups = group_cells(needs, open_cells)
    budget.check()
    left = None if board.total is None else board.total - int(np.count_nonzero(stars))
    return Partition(stars, spare, connected_regions(groups, needs.ravel().tolist()), left)


def cells_where(flags: NDArray[np.generic]) -> list[Cell]:
    """The cells whose flag is set, row by row."""
    rows, columns = flags.nonzero()
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def around(flags: Flags) -> Numbers:
    """For each cell, how many flags are set in the 3×3 square around it."""
    bordered = np.zeros((flags.shape[0] + 2, flags.shape[1] + 2), np.int8)
    bordered[1:-1, 1:-1] = flags
    columns: Numbers = bordered[:-2] + bordered[1:-1] + bordered[2:]
    squares: Numbers = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    return squares


def propagate(
    hints: Flags, needs: Numbers, stars: Flags, open_cells: Flags, budget: Budget
) -> bool:
    """Decide, in place, the cells of every hint that is full or needs them all.

    Return False if a hint cannot be met.
    """
    while True:
        budget.check()
        open_cells &= around(hints & (needs == 0)) == 0
        room = around(open_cells)
        new_stars = open_cells & (around(hints & (needs == room)) > 0)
        if not new_stars.any():
            return bool(((needs >= 0) & (needs <= room)).all())
        stars |= new_stars
        open_cells ^= new_stars
        needs -= around(new_stars) * hints


def group_cells(needs: Numbers, open_cells: Flags) -> list[Group]:
    """The open cells in groups, row by row."""
    height, width = needs.shape
    rows, columns = open_cells.nonzero()
    # Each unfinished hint's index, with -1 everywhere else, and then the square around each cell.
    bordered = np.full((height + 2, width + 2), -1)
    bordered[1:-1, 1:-1] = np.where(needs > 0, np.arange(needs.size).reshape(needs.shape), -1)
    square = [row * (width + 2) + column for row in range(3) for column in range(3)]
    squares = bordered.ravel()[np.add.outer(rows * (width + 2) + columns, square)]

    groups = defaultdict(list)
    for cell, hints in zip((rows * width + columns).tolist(), squares.tolist(), strict=True):
        groups[tuple([hint for hint in hints if hint >= 0])].append(cell)
    return [Group(cells, hints) for hints, cells in groups.items()]


def connected_regions(groups: list[Group], needs: list[int]) -> list[Region]:
    """The regions that these groups form, each in breadth-first order."""
    touching = defaultdict(list)
    for group in groups:
        for hint in group.hints:
            touching[hint].append(group)
    regions = []
    taken = set()
    for first in groups:
        if first.hints in taken:
            continue
        taken.add(first.hints)
        region = Region([first], {})
        for group in region.groups:  # The list grows as it is read.
            for hint in group.hints:
                region.needs[hint] = needs[hint]
                for other in touching.pop(hint, ()):
                    if other.hints not in taken:
                        taken.add(other.hints)
                        region.groups.append(other)
        regions.append(region)
    return regions
