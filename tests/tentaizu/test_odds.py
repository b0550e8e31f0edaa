import decimal
import math
import sys
from fractions import Fraction

import numpy as np
import pytest

from backtrail import InputError, LimitReached
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board, count, count_with_odds, probabilities
from backtrail.tentaizu import odds as odds_module
from backtrail.tentaizu.engine import counter, region_search
from benchmarks.tentaizu_boards import minesweeper, planted
from tests.support import modules_loaded_by, shared_records
from tests.tentaizu.oracles import CLASSIC, brute_force, planted_board, random_board


def assert_matches(board, solutions):
    odds = count_with_odds(board)
    assert odds.solutions == len(solutions), board
    if not solutions:
        assert odds.probabilities is None
        return
    stars = np.zeros((board.height, board.width))
    for solution in solutions:
        for cell in solution:
            stars[cell] += 1
    assert odds.probabilities.tolist() == (stars / len(solutions)).tolist(), board


def with_mark(board, cell, mark):
    grid = [list(row) for row in board.rows]
    grid[cell[0]][cell[1]] = mark
    return Board(grid, board.total)


def test_the_classic_board():
    assert (count(CLASSIC), count(Board(CLASSIC, None))) == (1, 320)


@pytest.mark.slow
def test_against_brute_force_to_the_last_bit(each_tier):
    for seed in range(500):
        board = random_board(seed, 12)
        assert_matches(board, brute_force(board))


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.slow
def test_against_the_recursive_solver(as_if_large, monkeypatch, use_tier):
    use_tier("readable")
    if as_if_large:  # Ask the tuned solver first, keep few tables, and split the products.
        monkeypatch.setattr(odds_module, "SMALL_BOARD_ARCS", 0)
        monkeypatch.setattr(counter, "FEW_ARCS", 0)
        monkeypatch.setattr(counter, "MAX_DIGITS", 8)
    for seed in range(12):
        board = planted_board(seed, 5, 9, 0.2, 0.3)
        assert_matches(board, list(region_search.solutions(board)))


@pytest.mark.slow
def test_both_tiers_give_the_same_to_the_last_bit(use_tier):
    cases = [minesweeper(seed, opened) for seed, opened in enumerate([0.1, 0.3, 0.6])]
    cases += [planted(seed, 6, 9, seed / 20, 0.5) for seed in range(20)]
    # These have too many stars or paths for a machine word, or too long a frontier.
    cases += [planted(1, 3, 300, 0.5, "lattice"), planted(1, 20, 20, 0.2, 0.1)]
    cases += [planted(1, 3, 120, 0.5, "knights"), planted(1, 13, 13, 0.4, "lattice")]
    boards = [Board(case.rows, total) for case in cases for total in (case.total, None)]
    use_tier("tuned")
    tuned = [count_with_odds(board).to_json() for board in boards]
    use_tier("readable")
    assert tuned == [count_with_odds(board).to_json() for board in boards]


@pytest.mark.slow
def test_reference_counts():
    for record in shared_records("tentaizu/counts.jsonl"):
        assert count(Board(record["rows"], record["total"])) == int(record["solutions"])


@pytest.mark.parametrize("hints", [0.25, "lattice"])
@pytest.mark.slow
def test_odds_are_ratios_of_counts(hints):
    case = planted(1, 9, 24, 0.25, hints)
    board = Board(case.rows, case.total)
    odds = count_with_odds(board)
    assert odds.probabilities.sum() == pytest.approx(case.total, abs=1e-9)
    for cell in list(odds.uncertain)[::40]:
        starred = Fraction(count(with_mark(board, cell, "*")), odds.solutions)
        assert odds.probabilities[cell] == float(starred)


@pytest.mark.slow
def test_the_largest_blank_board():
    odds = count_with_odds(Board(["." * 300] * 300, 18_000))
    assert odds.solutions == math.comb(90_000, 18_000)
    assert (odds.probabilities == 0.2).all()
    digits = odds.to_json()["solutions"]
    assert decimal.Decimal(digits) == odds.solutions
    assert odds.summary.endswith(f"× 10^{len(digits) - 1} solutions")


@pytest.mark.slow
def test_many_regions_far_from_their_likeliest_count():
    # Each of 1,000 regions holds one star or two, and 3 of them hold two.
    board = Board([".1.1.?" * 50, "?" * 300] * 20, 1003)
    odds = count_with_odds(board)
    assert odds.solutions == math.comb(1000, 3)
    assert odds.probabilities[0, :5].tolist() == [0.003, 0, 0.997, 0, 0.003]


def test_the_callers_decimal_context_does_not_matter():
    board = planted_board(1, 12, 12, 0.2, 0.15)
    expected = count_with_odds(board).to_json()
    with decimal.localcontext(prec=2, Emax=5):
        assert count_with_odds(board).to_json() == expected


def test_a_board_with_no_solution_has_no_odds():
    assert count(["4.", ".."]) == count(Board([".."], 3)) == 0
    with pytest.raises(InputError, match="no solution"):
        probabilities(["4.", ".."])
    with pytest.raises(InputError, match="total=None"):
        probabilities(["0" * 7] * 7)


@pytest.mark.slow
def test_an_entangled_board_stops_at_the_memory_limit(monkeypatch):
    monkeypatch.setattr(counter, "MAX_MEGABYTES", 5)
    with pytest.raises(LimitReached, match="memory limit of 5 MB"):
        count(planted(1, 31, 31, 0.4, "lattice").rows)


def test_long_counts_weigh_more_against_the_memory_limit():
    table = {0: {stars: 3**20_000 + stars for stars in range(200)}}
    true_bytes = sum(map(sys.getsizeof, table[0].values()))
    assert 0.9 < counter.entries_in(table) * counter.ENTRY_BYTES / true_bytes < 1.2


@pytest.mark.slow
def test_a_long_thin_region_keeps_few_of_its_tables(monkeypatch):
    monkeypatch.setattr(counter, "MAX_MEGABYTES", 50)
    chain = ["." * 299, ".4" * 149 + ".", "." * 299]
    board = Board([*chain, "." * 297 + "4.", *chain], total=800)
    assert probabilities(board).sum() == pytest.approx(800)


@pytest.mark.slow
def test_an_entangled_board_with_a_clash_counts_zero():
    lattice = planted(1, 41, 41, 0.4, "lattice").rows
    clash = ["?.?", "1.2", "?.?"]  # Propagation alone does not see it.
    assert count([*lattice, *(row.ljust(41, "?") for row in ["", *clash])]) == 0


def test_a_spent_budget_stops_the_count():
    with pytest.raises(LimitReached, match="time limit"):
        probabilities(CLASSIC, budget=Budget(0))


def test_a_small_board_waits_for_no_compile():
    code = f"from backtrail import tentaizu; tentaizu.probabilities({CLASSIC})"
    assert not {"numba", "matplotlib", "scipy"} & modules_loaded_by(code)


def test_the_safest_cells():
    assert count_with_odds(Board([".1.1.."], 2)).safest == [(0, 0), (0, 2), (0, 4), (0, 5)]
    assert count_with_odds(Board(["1.x."], 1)).safest == [(0, 3)]
    assert count_with_odds(Board(["1."])).safest == []


def test_the_notebook_picture():
    assert "<svg" in count_with_odds(Board(CLASSIC, None))._repr_svg_()
