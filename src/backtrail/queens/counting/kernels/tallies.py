"""A *tally* has one colour's count for each slot of a box: a row for each slot of the first grid,
and a column for each of the second. It may have spare columns after those.

The two colours pair the same column sets with opposite row sets. So where one has its count at
`[rows i, columns x][rows j, columns y]`, the other has it at `[j, x][i, y]`.
"""

from numpy import uint64 as unsigned

from backtrail.core.jit import kernel
from backtrail.queens.counting.kernels.vectors import Shorts, signed


@kernel
def turn(tally: Shorts, shape: tuple[int, int, int, int], turned: Shorts) -> int:
    """Copy a tally of the shape (i, x, j, y) into the other colour's order. Returns its sum."""
    rows, columns, other_rows, run = shape
    total = 0
    for x in range(columns):
        for i in range(rows):
            source = unsigned(i * columns + x)
            for j in range(other_rows):
                target, to, at = unsigned(j * columns + x), unsigned(i * run), unsigned(j * run)
                for y in range(unsigned(run)):
                    turned[target, to + y] = tally[source, at + y]
            for column in range(other_rows * run):
                total += tally[source, column]
    return total


@kernel
def multiply(turned: Shorts, tally: Shorts) -> int:
    """The sum of the products of two tallies' counts."""
    total = 0
    for row in range(len(turned)):
        for column in range(turned.shape[1]):
            total += signed(turned[row, column]) * signed(tally[row, column])
    return total
