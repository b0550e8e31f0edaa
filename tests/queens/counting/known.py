"""Published counts, and a brute force that shares nothing with the counters."""

import zlib
from functools import cache
from itertools import permutations
from pathlib import Path

# OEIS A000170 and A002562, by N.
_ALL = "1 0 0 2 10 4 40 92 352 724 2680 14200 73712 365596 2279184 14772512 95815104 666090624"
_DISTINCT = "1 0 0 1 2 1 6 12 46 92 341 1787 9233 45752 285053 1846955 11977939"
SOLUTIONS = dict(enumerate(map(int, _ALL.split()), start=1))
DISTINCT = dict(enumerate(map(int, _DISTINCT.split()), start=1))

RELEASED = Path(__file__).parent  # Has a folder of checkpoints for each split that was released.


def line(text, header=b""):
    """A line of a checkpoint, as the manual gives the format."""
    return b"%s %08x\n" % (text, zlib.crc32(header + text))


def on_own_diagonals(squares):
    return len({r + c for r, c in squares}) == len({r - c for r, c in squares}) == len(squares)


@cache
def solutions(n):
    """Every solution, as a list of squares."""
    boards = (list(enumerate(columns)) for columns in permutations(range(n)))
    return [squares for squares in boards if on_own_diagonals(squares)]
