"""The tuned tiers of the counter. Importing this module imports neither Numba nor NumPy."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from backtrail.core.tiers import TunedTier
from backtrail.queens.counting.split import split_of

if TYPE_CHECKING:
    from backtrail.queens.counting.join import Join
    from backtrail.queens.counting.kernels.vectors import Flag


def _join() -> "type[Join]":
    from backtrail.queens.counting.join import Join

    split = split_of(4)
    for layered in (True, False):  # Between them, they run every kernel.
        for part in range(split.parts):
            Join(4, layered=layered).count_part(split, part)
    return Join


def _symmetric() -> "Callable[[int, int, int, Flag], int]":
    from backtrail.queens.counting.kernels.symmetric import count_unchanged
    from backtrail.queens.counting.kernels.vectors import new_flag

    count_unchanged(1, 2, 0, new_flag())
    return count_unchanged


JOIN = TunedTier("queens counter", _join)
SYMMETRIC = TunedTier("counter of symmetric solutions", _symmetric)
