import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

from backtrail import Budget, InputError, LimitReached, queens
from backtrail.queens.completion import exact_cover, portfolio, tabu_search
from backtrail.queens.completion.portfolio import ResumableSearch
from backtrail.queens.completion.position import OpenBoard, Position
from tests.queens import brute
from tests.support import shared_records


def squares(n):
    return itertools.product(range(n), repeat=2)


def small_position(seed):
    """A position, with its solutions by brute force."""
    chance = random.Random(seed)
    n = chance.randint(1, 8)
    placed = []
    for row, column in chance.sample(list(squares(n)), min(n, chance.randint(0, 3))):
        if all(r != row and c != column and abs(r - row) != abs(c - column) for r, c in placed):
            placed.append((row, column))
    share = chance.random() / 3
    blocked = [square for square in squares(n) if square not in placed and chance.random() < share]
    expected = [rows for rows in brute.solutions(n) if brute.obeys(rows, placed, blocked)]
    return Position.checked(n, placed, blocked), expected


def sparse_blocked(n, open_in_a_row, seed):
    return np.argwhere(np.random.default_rng(seed).random((n, n)) > open_in_a_row / n).tolist()


@pytest.mark.slow
def test_all_completions_are_those_of_brute_force(each_tier):
    for seed in range(300):
        position, expected = small_position(seed)
        found = queens.completions(position.n, position.placed, position.blocked)
        assert sorted(map(tuple, found)) == expected, seed


@pytest.mark.slow
@pytest.mark.parametrize("longest_pairwise", [3, 16])
def test_the_formula_alone_agrees_with_brute_force(longest_pairwise, monkeypatch):
    monkeypatch.setattr(portfolio, "MAX_PAIRWISE", longest_pairwise)
    for seed in range(100):
        position, expected = small_position(seed)
        board = OpenBoard(position)
        if board.missing:
            solver = portfolio.Formula(board, Budget())
            assert solver.advance(10**5) is bool(expected), seed
            assert not expected or tuple(board.filled(solver.queens())) in expected


@pytest.mark.slow
def test_tabu_search_alone_finds_only_solutions():
    for seed in range(100):
        position, expected = small_position(seed)
        board = OpenBoard(position)
        search = ResumableSearch(tabu_search, board, Budget())
        if search.advance(500):
            assert tuple(board.filled(search.queens)) in expected, seed


def test_a_shortage_of_room_is_never_claimed_wrongly():
    verdicts = [(OpenBoard(p).lacks_room(), found) for p, found in map(small_position, range(200))]
    assert any(lacks_room for lacks_room, _ in verdicts)
    assert not any(found for lacks_room, found in verdicts if lacks_room)


@pytest.mark.slow
@pytest.mark.parametrize("method", [exact_cover, tabu_search])
def test_both_tiers_take_the_same_steps(method, use_tier):
    board = OpenBoard(Position.checked(60, blocked=sparse_blocked(60, 8, seed=2)))
    states = []
    for tier in ("readable", "tuned"):
        use_tier(tier)
        search = ResumableSearch(method, board, Budget())
        assert not search.advance(1500)
        states.append(search.arrays)
    assert all(map(np.array_equal, *states))


def test_nauck_found_both_completions():
    assert len(list(queens.completions(8, [(3, 1), (4, 3)]))) == 2


def test_a_full_board_completes_to_itself():
    rows = queens.place(30, seed=0)
    assert np.array_equal(queens.complete(30, zip(rows, range(30), strict=True)), rows)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "open_in_a_row"), [(500, 500), (200, 30)])
def test_a_large_loose_board_is_filled(n, open_in_a_row):
    blocked = sparse_blocked(n, open_in_a_row, seed=0)
    rows = queens.complete(n, blocked=blocked)
    assert brute.is_solution(rows)
    assert brute.obeys(rows, [], blocked)


@pytest.mark.slow
def test_a_large_board_lists_one_solution_after_another():
    first = set(map(tuple, itertools.islice(queens.completions(100), 20)))
    assert len(first) == 20
    assert all(map(brute.is_solution, first))


@pytest.mark.slow
def test_thirty_columns_do_not_fit_in_twenty_nine_rows():
    assert queens.complete(100, blocked=itertools.product(range(29, 100), range(30))) is None


@pytest.mark.slow
def test_a_browser_needs_neither_numba_nor_scipy_nor_a_thread():
    code = """
import sys, threading, time, numpy, pysat.solvers
sys.platform = "emscripten"
sys.modules.update(dict.fromkeys(["numba", "scipy", "matplotlib", "PIL"]))
del time.thread_time, threading.Thread.start
from backtrail import queens
assert queens.complete(32, blocked=[(r, c) for r in range(13, 32) for c in range(14)]) is None
assert queens.attacking_pairs(queens.complete(32, [(0, 0)])) == 0
assert all(queens.search(5, name, 1, max_steps=50).text for name in queens.ALGORITHMS)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_a_small_flaw_is_found_behind_many_easy_choices():
    # The corner is a six-queens board, with one square of each of its four solutions blocked.
    n = 300
    corner = set(squares(6)) - {(rows[k], k) for k, rows in enumerate(brute.solutions(6))}
    in_sight = [(r, c) for r, c in squares(n) if min(r, c) >= 6 > abs(r - c)]
    rows = queens.complete(n, zip(brute.solutions(6)[0], range(6), strict=True), in_sight)
    # Elsewhere pairs of columns may swap rows. Trying every mix of swaps would never end.
    rest = {(rows[column], column) for column in range(6, n)}
    rising, falling = {r - c for r, c in rest | corner}, {r + c for r, c in rest | corner}
    unpaired = set(range(6, n))
    for one, other in itertools.combinations(range(6, n), 2):
        swap = [(rows[one], other), (rows[other], one)]
        if {one, other} <= unpaired and not any(
            r - c in rising or r + c in falling for r, c in swap
        ):
            unpaired -= {one, other}
            rest.update(swap)
            rising.update(r - c for r, c in swap)
            falling.update(r + c for r, c in swap)
    assert len(unpaired) < n - 50
    assert queens.complete(n, blocked=set(squares(n)) - rest - corner) is None


def test_a_time_out_is_never_reported_as_none():
    with pytest.raises(LimitReached):
        queens.complete(200, blocked=sparse_blocked(200, 9, seed=2), budget=Budget(0.2))


def test_attacking_queens_are_named():
    with pytest.raises(InputError, match="r1c1 and r5c1, in a column; r1c1 and r2c2, on a diag"):
        queens.complete(8, [(0, 0), (1, 1), (4, 0)])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((501,), "limit of 500"),
        ((8, [(8, 0)]), r"placed\[0\] is off the board"),
        ((8, [], [(0, 0), (0, -1)]), r"blocked\[1\] is off the board"),
        ((8, (0, 1)), "pairs"),
        ((8, None), "pairs"),
        ((8, [(0.5, 1)]), "whole number"),
        ((8, [(1, 2)], [(1, 2)]), "r2c3 stands on a blocked square"),
    ],
)
def test_a_bad_position_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        queens.completions(*arguments)


@pytest.mark.slow
def test_the_reference_positions():
    for record in shared_records("queens/completion.jsonl"):
        rows = queens.complete(record["n"], record["placed"], record["blocked"])
        assert (rows is not None) == record["solvable"], record["id"]
        if rows is not None:
            assert brute.is_solution(rows)
            assert brute.obeys(rows, record["placed"], record["blocked"])
