import pytest

from backtrail.core.budget import Budget
from backtrail.tentaizu import Board
from backtrail.tentaizu.engine.exact_total import Program
from backtrail.tentaizu.engine.regions import partition_of
from benchmarks.tentaizu_boards import extreme_total, planted
from tests.tentaizu.oracles import brute_force, planted_board


def relaxed(region, sign):
    return Program(region, Budget()).bound(sign)


@pytest.mark.slow
def test_bounds_hold_for_every_solution():
    for seed in range(60):
        board = Board(planted_board(seed, 3, 5, 0.3, 0.25).rows, None)
        solutions = brute_force(board)
        for region in partition_of(board, Budget()).regions:
            cells = {divmod(cell, 5) for group in region.groups for cell in group.cells}
            counts = {len(cells.intersection(stars)) for stars in solutions}
            assert relaxed(region, 1) <= min(counts) <= max(counts) <= relaxed(region, -1)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.slow
def test_the_bound_is_nearly_exact(sign):
    case = planted(5, 20, 20, 0.35, 0.4)
    partition = partition_of(Board(case.rows), Budget())
    proved = partition.stars.sum() + sum(relaxed(region, sign) for region in partition.regions)
    proved += partition.spare.sum() if sign < 0 else 0
    assert 0 <= sign * (extreme_total(case, most=sign < 0) - proved) <= 1
