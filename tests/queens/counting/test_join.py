"""Boards too large to count whole are checked in small boxes, against plain backtracking."""

import math
import random
from dataclasses import replace
from itertools import product

import numba
import numpy as np
import pytest

from backtrail.queens.counting.join import Join, _sum_of_products, _sum_of_runs
from backtrail.queens.counting.kernels import dense, listing, sparse
from backtrail.queens.counting.split import RECIPES, Box, Split, is_dense, split_of
from backtrail.queens.limits import MAX_COUNTED
from tests.queens.counting.known import SOLUTIONS

pytestmark = pytest.mark.slow


@numba.njit
def ways(rows, done, colour, columns, rising, falling):
    """The ways to give the other rows the free columns, on one colour."""
    if done == len(rows):
        return 1
    row, total = rows[done], 0
    free = columns & 0x55555555 << (row + colour) % 2 & ~(rising >> row | falling >> 31 - row)
    while free:
        queen = free & -free
        free ^= queen
        up, down = rising | queen << row, falling | queen << 31 - row
        total += ways(rows, done + 1, colour, columns ^ queen, up, down)
    return total


def plain_count(n, box):
    def lines(even, odd):
        return {
            2 * i + p for p, choice in enumerate((even, odd)) for i in range(16) if choice >> i & 1
        }

    def on(colour, rows, columns):
        in_order = np.array(sorted(rows, key=lambda row: (row % 2, row)), np.int64)
        return ways(in_order, 0, colour, sum(1 << column for column in columns), 0, 0)

    total, board = 0, set(range(n))
    for a, b, c, d in product(*box.rows, *box.columns):
        for i, j in product([0, 1] if box.cyclic else [0], repeat=2):
            rows, columns = lines(*(b, a) if i else (a, b)), lines(*(d, c) if j else (c, d))
            total += on(i ^ j, rows, columns) * on(1 - i ^ j, board - rows, board - columns)
    return total


def small_box(n, dark_queens, sizes, name="colours-3", strips=400):
    """A corner of one of the split's boxes, with room enough to hold solutions."""
    rng = random.Random(n)
    family = next(each for each in split_of(n, name).families if each.dark_queens == dark_queens)
    boxes = [box for _ in range(strips) for box in family.strip(rng.randrange(family.strips))]
    return max((corner(box, sizes, rng) for box in boxes), key=lambda box: box.slack(n))


def corner(box, sizes, rng):
    blocks = zip(box.rows + box.columns, sizes, strict=True)
    a, b, c, d = (tuple(rng.sample(block, min(size, len(block)))) for block, size in blocks)
    return replace(box, rows=(a, b), columns=(c, d))


def test_a_corner_of_every_box_in_random_parts_of_28_queens_against_plain_backtracking():
    rng, split = random.Random(28), split_of(28)
    boxes = [box for part in rng.sample(range(split.parts), 16) for box in split.boxes(part)]
    corners = [corner(box, (1, 1, 1, 1), rng) for box in boxes if box.slack(28) >= 0]
    counts = [plain_count(28, box) for box in corners]
    assert list(map(Join(28).count_box, corners)) == counts
    assert any(counts)


DARK_QUEENS = {24: (12, 10, 8), 25: (13, 11, 15), 26: (12, 10), 27: (13, 15, 11), 28: (14, 12, 10)}


@pytest.mark.parametrize(
    ("n", "dark_queens"), [(n, m) for n in DARK_QUEENS for m in DARK_QUEENS[n]]
)
def test_boxes_of_large_boards_against_plain_backtracking(n, dark_queens):
    box = small_box(n, dark_queens, (2, 1, 1, 1) if n > 26 else (2, 2, 2, 1))
    assert Join(n).count_box(box) == plain_count(n, box) > 0


@pytest.mark.parametrize(("n", "dark_queens"), [(31, 15), (32, 16)])
def test_the_edges_of_the_largest_boards(n, dark_queens):
    box = small_box(n, dark_queens, (1, 1, 1, 1), "colours-1", 60)
    assert Join(n).count_box(box) == plain_count(n, box) > 0


def test_dense_and_sparse_agree_on_a_box_that_fills_their_tables():
    box = small_box(24, 12, (16, 72, 9, 33))
    assert Join(24).count_box(box) == Join(24, dense=False).count_box(box) > 0


def whole_count(n, split=None, **settings):
    join, split = Join(n, **settings), split or split_of(n)
    return sum(join.count_part(split, part) for part in range(split.parts))


@pytest.mark.parametrize("n", range(1, 16))
def test_sparse_alone_gives_the_published_counts(n):
    assert whole_count(n, dense=False) == SOLUTIONS[n]


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize("n", range(1, 17))
def test_the_third_split_gives_the_published_counts(n, dense):
    assert whole_count(n, split_of(n, "colours-3"), dense=dense) == SOLUTIONS[n]


def test_a_whole_cyclic_box_of_28_queens_lists_a_quarter_of_its_slots():
    family = split_of(28).families[-1]
    [box] = family.strip(0)
    listed = sum(
        math.prod(map(len, phase.rows.blocks + phase.columns.blocks))
        for phase in Join(28).phases(box, 0)
    )
    assert 4 * listed == box.slots


def test_slots_that_fall_together_on_a_large_board_against_plain_backtracking():
    """Each block has a choice and its rotations by one and two, so that the slide merges slots."""
    a, b, c, d = (
        tuple((choice << turn | choice >> 11 - turn) & 0x7FF for turn in range(3))
        for choice in (0b00110100101, 0b00101101001, 0b00111000101, 0b01010010011)
    )
    box = Box((a, b), (c, d), cyclic=True)
    assert Join(22).count_box(box) == Join(22, dense=False).count_box(box) == plain_count(22, box)
    assert plain_count(22, box) > 0


def test_a_sparse_count_past_16_bits_is_noticed_and_fits_a_wide_tally():
    """So many copies of a queen in one corner, each a partner of a queen far from it."""
    first = listing.BoxGrid(20, (0, 0), (1,), (1,))
    second = listing.BoxGrid(20, (1, 1), (1,), (1 << 5,))
    groups = [each for each in sparse.as_groups(first, second) if len(each.masks)]

    def count(copies, bits):
        many = groups[0]._replace(
            starts=np.array([0, copies]), members=groups[0].members[:1].repeat(copies)
        )
        counts = np.zeros((1, 1), bits)
        [step, _] = sparse.sparse_tally((many, many), 1, chunks, counts, Join(1).stop).steps
        step()
        return counts[0, 0]

    chunks = sparse.as_chunks(second)
    assert count(2**16 - 1, np.uint16) == 2**16 - 1
    assert count(2**16, np.uint32) == 2**16
    with pytest.raises(OverflowError):
        count(2**16, np.uint16)


def test_tiles_that_overflow_only_together_are_noticed():
    counts = np.array([[0, 2**15]], np.uint16)
    with pytest.raises(OverflowError):
        sparse._add_tile(counts[:, 1:].copy(), np.array([1]), counts)


@pytest.mark.parametrize("spare_lanes", [0, 1])
@pytest.mark.parametrize("placements", [255, 256])
def test_a_dense_count_past_16_bits_is_noticed(placements, spare_lanes):
    """So many placements of no queens, each with 256 partners in one slot."""
    depth = 128 if spare_lanes else 256
    table = np.zeros((1, 1, depth + 1, 16), np.uint32)
    table[..., 0] = 0x10001 if spare_lanes else 1
    first = dense.Squares(0, np.array([0, placements]), np.zeros(placements, np.int64))
    second = dense.Layers(1, np.zeros(spare_lanes, np.int64), depth, table.reshape(1, 1, -1))
    counts, [step] = dense.dense_tally(first, second, Join(1).stop)
    if placements == 256:
        with pytest.raises(OverflowError):
            step()
    else:
        step()
        assert counts[0, 0] == 255 * 256


def test_a_box_whose_dense_tally_overflows_is_counted_again(monkeypatch):
    monkeypatch.setattr(dense, "_count_band", lambda *arguments: 1)
    assert whole_count(10) == SOLUTIONS[10]


def test_the_largest_products_are_added_exactly():
    counts, offsets = np.full(2, 2**32 - 1, np.uint32), np.zeros(1000, np.int64)
    low, high = _sum_of_products(*2 * [(counts, offsets, offsets)])
    assert low + (high << 32) == 10**6 * (2**32 - 1) ** 2
    assert _sum_of_runs(*2 * [(counts, offsets, offsets)], 2) == (low, high)


def test_a_grid_of_more_than_1024_slots_is_matched_in_one_chunk():
    box = small_box(20, 10, (2, 44, 2, 44), "colours-2")
    assert len(box.rows[1]) * len(box.columns[1]) > 1024
    assert Join(20, dense=False).count_box(box) == Join(20).count_box(box) > 0


@pytest.mark.parametrize("name", ["colours-2", "colours-3"])
def test_a_box_with_too_many_placements_is_cut_in_two(name, monkeypatch):
    monkeypatch.setattr(listing, "MAX_PLACEMENTS", 200)
    count_box, boxes = Join.count_box, []
    monkeypatch.setattr(Join, "count_box", lambda *given: boxes.append(1) or count_box(*given))
    split = Split(12, RECIPES[name])
    assert whole_count(12, split) == SOLUTIONS[12]
    assert len(boxes) > sum(1 for part in range(split.parts) for _ in split.boxes(part))


def test_the_premises_of_the_proof_that_nothing_overflows():
    assert not any(is_dense(n, 2 * listing.MAX_SQUARES + 1) for n in range(MAX_COUNTED + 1))
    for name, n in product(RECIPES, range(1, MAX_COUNTED + 1)):
        largest = max(RECIPES[name].block_size(n, queens) for queens in range(17))
        assert largest**2 <= 2**16  # A grid's slots, for a tag.
        assert 4 * largest**4 < 2**31  # The products in one sum.
