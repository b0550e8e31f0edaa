"""Kernels that list the ways to put queens on a grid.

A *grid* is the squares whose row has one parity and whose column has one parity: a quarter of the
board, all of one colour. Rows and columns are numbered within it, so a set of them is at most 16
bits. A *placement* is queens on a grid that leave each other alone. All that is kept of it is:

    diagonals   bit (row + column) // 2 for each queen's rising diagonal, and bit
                n + (column - row + n - 1) // 2 for its falling one, in the board's own numbers
    slot        a number that tells which rows and which columns it fills

Two placements of one colour are at peace exactly when their `diagonals` share no bit.

Indices in hot loops are unsigned, which spares Numba's test for negative ones.
"""

import numpy as np
from numpy import uint64 as unsigned

from backtrail.jit import inline, kernel, routine
from backtrail.queens.counting.vectors import Numbers, Words, lowest_bit

OUT_OF_ROOM = -1

KEY_BITS = 4  # A placement's key is its use of this many central diagonals in each direction.
KEYS = 1 << 2 * KEY_BITS

_LINES = 16
_FREE = (1 << _LINES) - 1


@kernel
def list_placements(
    n: int,
    parities: tuple[int, int],
    row_sets: Numbers,
    column_sets: Numbers,
    strides: tuple[int, int],
    boards: Numbers,
    diagonals: Numbers,
    slots: Words,
) -> int:
    """List every placement that fills one of the row sets and one of the column sets.

    For the i-th row set and the j-th column set, the slot is `i * strides[0] + j * strides[1]`.
    Returns how many there are, or OUT_OF_ROOM. `boards` is scratch space for `_add_queen`.
    """
    next_columns, column_set_number = _index_column_sets(n, column_sets)
    size = 0
    for i in range(len(row_sets)):
        rows = row_sets[i]
        boards[0, 0], boards[0, 1] = 0, next_columns[0]
        first, last = 0, 1
        while rows:
            row = _first_square(n, parities, rows)
            rows &= rows - 1
            next_row = _first_square(n, parities, rows) if rows else (0, 0)
            first, last = last, _add_queen(boards, first, last, row, next_row, next_columns, rows)
            if last == OUT_OF_ROOM:
                return OUT_OF_ROOM
        if size + last - first > len(diagonals):
            return OUT_OF_ROOM
        for board in range(unsigned(first), unsigned(last)):
            j = column_set_number[unsigned(boards[board, 1] >> _LINES)]
            diagonals[unsigned(size)] = boards[board, 0]
            slots[unsigned(size)] = i * strides[0] + j * strides[1]
            size += 1
    return size


@inline
def _index_column_sets(n: int, column_sets: Numbers) -> tuple[Numbers, Numbers]:
    """By columns used so far: those that may be added, and the number of a complete set."""
    next_columns = np.empty(1 << (n + 1) // 2, np.int64)
    number = np.empty(len(next_columns), np.int64)
    for used in range(len(next_columns)):
        next_columns[used] = 0
    for j in range(len(column_sets)):
        columns = used = column_sets[j]
        number[columns] = j
        while used:
            used = (used - 1) & columns
            next_columns[used] |= columns ^ used
    return next_columns, number


@routine
def _first_square(n: int, parities: tuple[int, int], rows: int) -> tuple[int, int]:
    """The two diagonals' bits for column 0 of the lowest row. Column j has both j bits higher."""
    row, column = 2 * lowest_bit(rows) + parities[0], parities[1]
    return (row + column) >> 1, n + ((column - row + n - 1) >> 1)


@routine
def _add_queen(
    boards: Numbers,
    first: int,
    last: int,
    row: tuple[int, int],
    next_row: tuple[int, int],
    next_columns: Numbers,
    rows_left: int,
) -> int:
    """Add a queen in every way to `boards[first:last]`. The children go from `last` on.

    A board is (diagonals, columns used << 16 | columns left to try). Each round tries one column
    of every board. Both boards are always written, and kept only by moving past them, since a
    branch here could not be predicted. Returns the end of the children, or OUT_OF_ROOM.
    """
    square = 1 << row[0] | 1 << row[1]
    end = last
    while first < last:
        if end + last - first >= len(boards):
            return OUT_OF_ROOM
        kept = first
        for board in range(unsigned(first), unsigned(last)):
            diagonals, columns = boards[board, 0], boards[board, 1]
            queen = columns & -columns
            taken, used = diagonals | square * queen, columns >> _LINES | queen
            free = next_columns[unsigned(used)] & ~(taken >> next_row[0] | taken >> next_row[1])
            boards[unsigned(end), 0], boards[unsigned(end), 1] = taken, used << _LINES | free
            end += (free != 0) | (rows_left == 0)
            boards[unsigned(kept), 0], boards[unsigned(kept), 1] = diagonals, columns ^ queen
            kept += (columns ^ queen) & _FREE != 0
        last = kept
    return end


@routine
def key_of(n: int, diagonals: int) -> int:
    """Which of the central diagonals, where queens clash most often, are in use."""
    start, mask = max(n - KEY_BITS, 0) >> 1, (1 << KEY_BITS) - 1
    return (diagonals >> start & mask) | (diagonals >> (n + start) & mask) << KEY_BITS


@routine
def key_at(rank: int) -> int:
    """Keys are sorted in Gray code order, in which neighbours differ by a single diagonal."""
    return rank ^ (rank >> 1)


@kernel
def sort_by_key(
    n: int, diagonals: Numbers, slots: Words, sorted_diagonals: Numbers, sorted_slots: Words
) -> Numbers:
    """A counting sort. Returns where each rank of key starts, and lastly where all end."""
    starts, place = np.empty(KEYS + 1, np.int64), np.empty(KEYS, np.int64)
    for key in range(KEYS):
        place[key] = 0
    for i in range(len(diagonals)):
        place[unsigned(key_of(n, diagonals[i]))] += 1
    starts[0] = 0
    for rank in range(KEYS):
        starts[rank + 1] = starts[rank] + place[key_at(rank)]
        place[key_at(rank)] = starts[rank]
    for i in range(len(diagonals)):
        key_index = unsigned(key_of(n, diagonals[i]))
        target = unsigned(place[key_index])
        place[key_index] += 1
        sorted_diagonals[target], sorted_slots[target] = diagonals[i], slots[i]
    return starts
