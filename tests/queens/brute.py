"""Slow and obvious answers about queens, which share nothing with the code under test."""

import functools
import itertools

import numpy as np


def pairs(rows):
    """The columns of each attacking pair."""
    return [
        (one, other)
        for one, other in itertools.combinations(range(len(rows)), 2)
        if abs(int(rows[one]) - int(rows[other])) in (0, other - one)
    ]


@functools.cache
def solutions(n):
    return [rows for rows in itertools.permutations(range(n)) if is_solution(rows)]


def is_solution(rows):
    n = len(rows)
    if n < 100:
        rising, falling = ({int(r) + s * c for c, r in enumerate(rows)} for s in (1, -1))
        return sorted(rows) == list(range(n)) and len(rising) == len(falling) == n
    columns = np.arange(n)
    return np.array_equal(np.sort(rows), columns) and all(
        np.diff(np.sort(rows + slope * columns)).all() for slope in (1, -1)
    )


def obeys(rows, placed, blocked):
    return all(rows[c] == r for r, c in placed) and all(rows[c] != r for r, c in blocked)
