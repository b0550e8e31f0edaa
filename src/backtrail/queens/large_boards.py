"""What `attacks` counts, with NumPy, for boards of millions of queens.

The work goes a chunk of columns at a time, which keeps memory low and lets Ctrl-C through.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHUNK = 2**18
SLOPES = (0, 1, -1)  # Of a row, a rising diagonal and a falling one.

RowArray = NDArray[np.int32]


def attacking_pairs(rows: RowArray) -> int:
    """How many pairs of queens attack each other."""
    pairs = 0
    for slope in SLOPES:
        queens = _queens_by_line(rows, slope)
        # The sum of k(k − 1)/2. It is at most N²/2, which fits 64 bits.
        pairs += (int(np.einsum("i,i", queens, queens, dtype=np.int64)) - len(rows)) // 2
        del queens
    return pairs


def attacking_columns(rows: RowArray) -> Iterator[tuple[int, int]]:
    """The columns of each attacking pair, in order. Meant for looking at the first few."""
    attacked = np.zeros(len(rows), dtype=bool)
    for slope in SLOPES:
        crowded = _queens_by_line(rows, slope) > 1
        for columns, lines in _lines(rows, slope):
            attacked[columns] |= crowded[lines]
    columns = np.arange(len(rows), dtype=np.int32)[attacked]
    rows = rows[attacked]
    for first, (row, column) in enumerate(zip(rows, columns, strict=True)):
        for start in range(first + 1, len(rows), CHUNK):
            rises, others = abs(rows[start : start + CHUNK] - row), columns[start : start + CHUNK]
            for other in others[(rises == 0) | (rises == others - column)]:
                yield int(column), int(other)


def _queens_by_line(rows: RowArray, slope: int) -> NDArray[np.int32]:
    queens = np.zeros(2 * len(rows), dtype=np.int32)
    for _, lines in _lines(rows, slope):
        np.add.at(queens, lines, np.int32(1))
    return queens


def _lines(rows: RowArray, slope: int) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Chunks of columns, each with the numbers of its queens' lines of this slope."""
    n = len(rows)
    for start in range(0, n, CHUNK):
        columns = np.arange(start, min(start + CHUNK, n))
        yield columns, rows[start : start + CHUNK] - slope * columns + (n if slope == 1 else 0)
