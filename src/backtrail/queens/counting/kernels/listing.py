"""Lists the ways to put queens on a grid.

A *grid* is the squares whose row has one parity and whose column has one parity: a quarter of the
board, all of one colour. Rows and columns are numbered within it, so a set of them is at most 16
bits. A *placement* is non-attacking queens on a grid, and its *slot* is a number that tells which
rows and which columns it fills. All that is kept of it is:

    diagonals   bit (row + column) // 2 for each queen's rising diagonal, and bit
                32 + (column - row + n - 1) // 2 for its falling one, in the board's own numbers
    squares     for a few queens only: the number of each one's square, in 10 bits

Two placements of one colour are *partners* if their `diagonals` share no bit.

A placement is an upper half and a lower half that share out its columns. The halves are few, so
they are listed first, for every set of columns that they could have. Each attempt is written down
and then kept or not by moving past it, since a branch there could not be predicted.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as unsigned
from numpy.typing import NDArray

from backtrail.core.jit import kernel, routine
from backtrail.queens.counting.kernels.vectors import Numbers, lowest_bit

MAX_PLACEMENTS = 3 << 23
SQUARE_BITS = 10
MAX_SQUARES = 6

Counts = NDArray[np.unsignedinteger[Any]]


class NoRoom(Exception):
    """A grid has more placements than the kernels may be given."""


class BoxGrid(NamedTuple):
    """Queens must fill one of the row sets and one of the column sets.

    The i-th row set and the j-th column set make the slot `i * len(column_sets) + j`.
    """

    n: int
    parities: tuple[int, int]
    row_sets: tuple[int, ...]
    column_sets: tuple[int, ...]

    @property
    def queens(self) -> int:
        return self.row_sets[0].bit_count()

    @property
    def slots(self) -> int:
        return len(self.row_sets) * len(self.column_sets)


class Placements(NamedTuple):
    """Slot s has those from `starts[s]` up to `starts[s + 1]`."""

    starts: Numbers
    diagonals: Numbers
    squares: Numbers


class Tally(NamedTuple):
    """`counts[first slot, second slot]` is how many pairs of partners two grids have there.

    It holds once all the `steps` have been taken, which may be done in any order. One raises
    `OverflowError` if a count outgrows its bits.
    """

    counts: Counts
    steps: list[Callable[[], None]]


def list_placements(grid: BoxGrid) -> Placements:
    """Every placement on a grid."""
    queens, lines = grid.queens, (grid.n + 1) // 2
    uppers, small = _subsets(grid.column_sets)
    most = queens - queens // 2
    halves = np.empty((2, 2, len(small) * math.factorial(most) + 1), np.int64)
    spans = np.empty((2, 1 << lines, 2), np.int64)
    # Memory that is never written costs nothing.
    diagonals = np.empty(min(grid.slots * math.factorial(queens) + 1, MAX_PLACEMENTS), np.int64)
    squares = np.empty(len(diagonals) if queens <= MAX_SQUARES else 0, np.int64)
    found = Placements(np.zeros(grid.slots + 1, np.int64), diagonals, squares)
    lines_of = lines_in(grid.row_sets), np.array(grid.column_sets), uppers, small
    size = _join_halves(square_diagonals(grid.n, grid.parities), *lines_of, halves, spans, found)
    if size < 0:
        raise NoRoom
    return Placements(found.starts, diagonals[:size], squares[:size])


@lru_cache(maxsize=8)
def square_diagonals(n: int, parities: tuple[int, int]) -> Numbers:
    """The two diagonals of each square, by row and column. Squares are numbered from 1."""
    lines = 2 * np.arange((n + 1) // 2)
    row, column = lines[:, None] + parities[0], lines + parities[1]
    diagonals = 1 << (row + column) // 2 | 1 << 32 + (column - row + n - 1) // 2
    return np.where((row < n) & (column < n), diagonals, 0)


@lru_cache(maxsize=256)
def lines_in(line_sets: tuple[int, ...]) -> Numbers:
    """A row for each set, with its lines."""
    lines = [[line for line in range(16) if each >> line & 1] for each in line_sets]
    return np.array(lines, np.int64)


@lru_cache(maxsize=64)
def _subsets(column_sets: tuple[int, ...]) -> tuple[Numbers, Numbers]:
    """For each set, the columns that its upper half may have. And all the subsets of any half."""
    queens = column_sets[0].bit_count()
    picks = np.arange(1 << queens)
    subsets = (1 << lines_in(column_sets)) @ (picks >> np.arange(queens)[:, None] & 1)
    sizes = np.bitwise_count(picks)
    uppers = np.ascontiguousarray(subsets[:, sizes == queens // 2])
    return uppers, np.bincount(subsets[:, sizes <= queens - queens // 2].ravel()).nonzero()[0]


@kernel
def _join_halves(
    board: Numbers,
    rows: Numbers,
    column_sets: Numbers,
    uppers: Numbers,
    small: Numbers,
    halves: Numbers,
    spans: Numbers,
    found: Placements,
) -> int:
    """Returns the number of placements, or -1 for lack of room."""
    starts, diagonals, squares = found
    queens, size = rows.shape[1], 0
    for i in range(len(rows)):
        for half in range(2):
            first, last = (queens // 2, queens) if half else (0, queens // 2)
            _list_half(board, rows[i], first, last, small, halves[half], spans[half])
        for j in range(len(column_sets)):
            for split in range(uppers.shape[1]):
                upper = unsigned(uppers[j, split])
                lower = unsigned(uppers[j, split] ^ column_sets[j])
                tops = spans[0, upper, 0], spans[0, upper, 1]
                bottoms = spans[1, lower, 0], spans[1, lower, 1]
                if size + (tops[1] - tops[0]) * (bottoms[1] - bottoms[0]) >= len(diagonals):
                    return -1
                for a in range(unsigned(tops[0]), unsigned(tops[1])):
                    top = halves[0, 0, a]
                    for b in range(unsigned(bottoms[0]), unsigned(bottoms[1])):
                        bottom = halves[1, 0, b]
                        diagonals[unsigned(size)] = top | bottom
                        if len(squares):
                            squares[unsigned(size)] = halves[0, 1, a] | halves[1, 1, b]
                        size += top & bottom == 0
            starts[i * len(column_sets) + j + 1] = size
    return size


@routine
def _list_half(
    board: Numbers,
    rows: Numbers,
    first: int,
    last: int,
    small: Numbers,
    half: Numbers,
    spans: Numbers,
) -> None:
    """For each small set of columns, the ways to give them to as many rows, from `rows[first]` on.

    Their diagonals go to `half[0]` and their squares to `half[1]`, and `spans[columns]` says where.
    The sets come in rising order, so each builds on those with one column less.
    """
    half[0, 0] = half[1, 0] = spans[0, 0] = 0
    spans[0, 1] = end = 1
    for i in range(1, len(small)):
        untried, queen = small[i], first - 1
        while untried:
            untried, queen = untried & (untried - 1), queen + 1
        if queen >= last:
            continue
        columns = untried = small[i]
        spans[columns, 0] = end
        while untried:
            row, column = rows[queen], lowest_bit(untried)
            untried &= untried - 1
            attacked = board[row, column]
            square = (1 + row * len(board) + column) << SQUARE_BITS * min(queen, MAX_SQUARES)
            rest = unsigned(columns ^ 1 << column)
            for way in range(unsigned(spans[rest, 0]), unsigned(spans[rest, 1])):
                taken = half[0, way]
                half[0, unsigned(end)] = taken | attacked
                half[1, unsigned(end)] = half[1, way] | square
                end += taken & attacked == 0
        spans[columns, 1] = end
