"""The swap search of `placement`, compiled, for boards so large that it pays to load Numba.

Invariant: every column left of the `frontier` is either settled or in the `batch`, and no two
settled queens attack each other.

The time goes in waiting for memory, so a round is split into loops without branches, which let the
processor fetch many rows and diagonals at once. Only the last loop, which swaps, has to branch.

Layout: `rising` and `falling` hold one bit a diagonal, lowest bit first, at row − column + n and
at row + column.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import inline, kernel

Array = NDArray[Any]


@inline
def _taken(diagonals: Array, index: int) -> Any:
    return diagonals[np.uint64(index) >> 3] >> (index & 7) & 1


@inline
def _take(diagonals: Array, index: int) -> None:
    diagonals[np.uint64(index) >> 3] |= 1 << (index & 7)


@inline
def _random_below(limit: int, counter: int) -> Any:
    """Scramble a counter, as SplitMix64 does, and scale it to a limit below 2³²."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@kernel
def settle_columns(
    rows: Array,
    rising: Array,
    falling: Array,
    batch: Array,
    scratch: Array,
    frontier: int,
    stop: int,
    counter: int,
) -> int:
    """Move the frontier past `stop`, which is over two batches from the end, and return it.

    `scratch` is three arrays as long as the batch. `counter` seeds the random numbers.
    """
    n, size = len(rows), len(batch)
    partners, offers, safe = scratch[0], scratch[1], scratch[2]
    while frontier < stop:
        beyond = frontier + size  # No column from here on can join the batch in this round.
        for place in range(size):
            partners[place] = beyond + _random_below(n - beyond, counter + place)
        for place in range(size):
            offers[place] = rows[np.uint64(partners[place])]
        counter += size

        safe_count = 0
        for place in range(size):
            row, column = offers[place], batch[place]
            safe[safe_count] = place
            safe_count += 1 - (_taken(rising, row - column + n) | _taken(falling, row + column))

        for index in range(safe_count):
            place = safe[index]
            row, column, partner = offers[place], batch[place], partners[place]
            is_attacked = _taken(rising, row - column + n) | _taken(falling, row + column)
            if not is_attacked and rows[partner] == row:
                rows[partner], rows[column] = rows[column], row
                _take(rising, row - column + n)
                _take(falling, row + column)
                batch[place] = frontier
                frontier += 1
    return frontier
