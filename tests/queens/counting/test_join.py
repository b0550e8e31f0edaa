"""Boards too large to count whole are checked one choice of dark lines at a time."""

import random

import numpy as np
import pytest

from backtrail.queens.counting import pairs, placements
from backtrail.queens.counting.join import Join
from backtrail.queens.counting.split import Box, split_of
from backtrail.queens.counting.vectors import empty_bitsets, new_flag
from tests.queens.counting.known import count_on


def lines_of(choice, parity):
    return [2 * i + parity for i in range(16) if choice >> i & 1]


def plain_count(n, box):
    """The solutions in a box with one choice a block."""
    rows, columns = (
        set(lines_of(even[0], 0) + lines_of(odd[0], 1)) for even, odd in (box.rows, box.columns)
    )
    board = set(range(n))
    dark = count_on(sorted(rows), columns, lambda r, c: (r + c) % 2 == 0)
    return dark * count_on(sorted(board - rows), board - columns, lambda r, c: (r + c) % 2 == 1)


@pytest.mark.parametrize("n", [19, 20, 21, 22])
def test_single_choices_against_plain_backtracking(n):
    rng = random.Random(n)
    join, cut = Join(n, new_flag()), split_of(n)
    boxes = [box for part in range(4) for box in cut.boxes(part)]
    balanced = [box for box in boxes if box.rows[1][0].bit_count() == n // 4]
    found = []
    while len(found) < 3 or not any(found):
        box = rng.choice(balanced)
        a, b, c, d = ((rng.choice(block),) for block in (*box.rows, *box.columns))
        single = Box((a, b), (c, d), 1)
        found.append(join.count_box(single))
        assert found[-1] == plain_count(n, single)


@pytest.mark.parametrize("n", [29, 31, 32])
@pytest.mark.parametrize("parities", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_placements_at_the_edges_of_the_largest_boards(n, parities):
    row_set, column_set = (1 << (n - 1 - parity) // 2 | 0b100100101 for parity in parities)
    found = Join(n, new_flag())._placements(
        parities, np.array([row_set]), np.array([column_set]), (1, 1)
    )
    rows, columns = lines_of(row_set, parities[0]), lines_of(column_set, parities[1])
    assert len(found.diagonals) == count_on(rows, set(columns), lambda r, c: True)
    assert set(np.bitwise_count(found.diagonals.view(np.uint64))) == {10}


def random_placements(rng, n, size):
    bits = rng.random((size, 2 * n)) < 1.25 / n**0.5
    diagonals = (bits << np.arange(2 * n, dtype=np.uint64)).sum(1, np.uint64).view(np.int64)
    slots = rng.integers(0, 20, size, np.uint32)
    result = np.empty_like(diagonals), np.empty_like(slots)
    return pairs.Placements(*result, placements.sort_by_key(n, diagonals, slots, *result))


@pytest.mark.parametrize(
    ("n", "sizes"),
    [(2, (3000, 513)), (9, (700, 512)), (18, (900, 2100)), (31, (600, 33)), (32, (800, 1500))],
)
def test_pairs_against_all_pairs(n, sizes):
    rng = np.random.default_rng(n)
    first, second = (random_placements(rng, n, size) for size in sizes)
    i, j = np.nonzero((first.diagonals[:, None] & second.diagonals) == 0)
    expected = np.bincount(first.slots[i] + second.slots[j], minlength=40)
    assert expected.any()

    tally, table, stop = np.zeros(40, np.uint32), empty_bitsets(pairs.TABLE_ROWS), new_flag()
    pairs.pair_up(n, first, second, tally, False, table, stop)
    assert tally.tolist() == expected.tolist()
    assert pairs.pair_up(n, first, second, tally, True, table, stop) == expected @ expected
    stop[0] = 1
    assert pairs.pair_up(n, first, second, tally, True, table, stop) == 0
