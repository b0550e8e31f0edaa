"""Counts the solutions that a half turn or a quarter turn of the board leaves unchanged.

Such a solution is a union of *orbits*: a square with its images under the turn. So the search
places a whole orbit at a time, through the first row that is still empty. An orbit, and the board
so far, are four masks: rows, columns, rising diagonals (bit row + column) and falling diagonals
(bit column - row + n - 1). These solutions are so few that this takes a tiny share of a count.
"""

import numpy as np

from backtrail.core.jit import kernel
from backtrail.queens.counting.kernels.vectors import Flag, Numbers, is_raised, lowest_bit, new_flag

_ROWS, _COLUMNS, _RISING, _FALLING = range(4)


class SymmetricSearch:
    """The search on one board, for any number of threads. Raising `stop` ends it early."""

    def __init__(self, n: int) -> None:
        self._n, self.stop = n, new_flag()

    def count_column(self, column: int) -> int:
        """Those with the first row's queen in this column, once for each turn that keeps them."""
        half, quarter = (_count_unchanged(self._n, turns, column, self.stop) for turns in (2, 1))
        return half + 2 * quarter  # A quarter turn either way keeps the same solutions.


def _count_unchanged(n: int, quarter_turns: int, first_column: int, stop: Flag) -> int:
    """Those unchanged by 1 or 2 quarter turns, with the first row's queen in this column."""
    orbits = np.zeros((n, n, 4), np.int64)
    usable = np.zeros(n, np.int64)
    for row in range(n):
        for column in range(n) if row else [first_column]:
            squares = _orbit(n, row, column, quarter_turns)
            lines = zip(*((r, c, r + c, c - r + n - 1) for r, c in squares), strict=True)
            masks = [sum(1 << line for line in set(kind)) for kind in lines]
            if all(mask.bit_count() == len(squares) for mask in masks):
                orbits[row, column] = masks
                usable[row] |= 1 << column
    return _search(orbits, usable, stop)


def _orbit(n: int, row: int, column: int, quarter_turns: int) -> set[tuple[int, int]]:
    last = n - 1
    turned = [
        (row, column),
        (column, last - row),
        (last - row, last - column),
        (last - column, row),
    ]
    return set(turned[::quarter_turns])


@kernel
def _search(orbits: Numbers, usable: Numbers, stop: Flag) -> int:
    """Backtrack with a stack: `taken[depth]` is a board, and `untried[depth]` its next queens."""
    n = len(usable)
    taken, untried = np.zeros((n + 1, 4), np.int64), np.empty(n + 1, np.int64)
    untried[0] = usable[0]
    depth = total = 0
    while depth >= 0 and not is_raised(stop):
        if untried[depth] == 0:
            depth -= 1
            continue
        row, column = lowest_bit(~taken[depth, _ROWS]), lowest_bit(untried[depth])
        untried[depth] &= untried[depth] - 1
        clashes = 0
        for kind in range(4):
            clashes |= taken[depth, kind] & orbits[row, column, kind]
            taken[depth + 1, kind] = taken[depth, kind] | orbits[row, column, kind]
        if clashes:
            continue
        row = lowest_bit(~taken[depth + 1, _ROWS])
        if row == n:
            total += 1
            continue
        depth += 1
        diagonals = taken[depth, _RISING] >> row | taken[depth, _FALLING] >> (n - 1 - row)
        untried[depth] = usable[row] & ~(taken[depth, _COLUMNS] | diagonals)
    return total
