import copy
import inspect
import itertools
import random
import sys

import pytest

from backtrail import InputError, LimitReached
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board, solve
from backtrail.tentaizu.engine import region_search
from backtrail.tentaizu.engine.region_search import (
    Backtrack,
    Deduction,
    Guess,
    Solution,
    solutions,
    trail,
)
from tests.support import modules_loaded_by, shared_records
from tests.tentaizu import oracles
from tests.tentaizu.oracles import CLASSIC, CLASSIC_STARS


def test_the_course_board_is_solved_and_left_unchanged():
    puzzle = [list(row) for row in CLASSIC]
    before = copy.deepcopy(puzzle)
    assert solve(puzzle) == CLASSIC_STARS
    assert puzzle == before


def test_rows_with_question_marks_and_no_blank_have_hidden_cells():
    assert solve([row.replace(".", "?") for row in CLASSIC]) == CLASSIC_STARS


def test_the_course_board_needs_its_total():
    assert len(list(solutions(Board(CLASSIC)))) == 1
    assert len(list(solutions(Board(CLASSIC, None)))) == 320


@pytest.mark.parametrize(
    ("rows", "total", "expected"),
    [
        (["1..."], 1, [[(0, 1)]]),
        ([".1.1."], None, [[(0, 0), (0, 4)], [(0, 2)]]),
        ([".1.1."], 1, [[(0, 2)]]),
        (["1.."], 2, [[(0, 1), (0, 2)]]),
        (["4.", ".."], None, []),
        (["0"], None, [[]]),
        (["1.."], 10**9, []),
    ],
)
def test_small_cases(rows, total, expected):
    assert sorted(solutions(Board(rows, total))) == expected
    assert solve(rows, total=total) in (expected or [[]])


def test_a_blank_board_takes_any_ten_cells():
    assert len(set(solve([["."] * 7] * 7))) == 10
    assert len(solve(["." * 25] * 25, total=624)) == 624
    assert solve(["." * 25] * 25, total=626) == []


@pytest.mark.slow
def test_every_solution_agrees_with_brute_force():
    for seed in range(500):
        board = oracles.random_board(seed, most_cells=14)
        expected = oracles.brute_force(board)
        assert sorted(solutions(board)) == expected, board
        assert solve(board) in (expected or [[]]), board


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_each_total_agrees_with_cp_sat(seed):
    rows = oracles.planted_board(seed, 8, 9, hints=0.25).rows
    for total in range(8, 24):
        board = Board(rows, total)
        stars = solve(board)
        assert bool(stars) == bool(oracles.cp_sat(board, limit=1))
        assert not stars or oracles.is_solution(board, stars)


@pytest.mark.slow
def test_an_impossible_total_is_refuted_without_thrashing():
    pairs = [".....?" * 4, ".1.1.?" * 4, ".....?" * 4, "??????" * 4] * 6  # 24 hold a star or two.
    for total in (23, 49):
        assert sum(1 for _ in itertools.islice(trail(Board(pairs, total)), 5000)) < 5000
    assert [len(solve(pairs, total=total)) for total in (23, 24, 37, 48, 49)] == [0, 24, 37, 48, 0]


def test_a_total_far_out_of_reach_is_refuted_without_a_guess():
    lattice = ["." * 25, ".2" * 12 + "."] * 12 + ["." * 25]
    for total in (40, 300):
        assert list(trail(Board(lattice, total))) == [Backtrack(0, "total")]


@pytest.mark.parametrize("extra", [-8, 8])
def test_the_guesses_steer_towards_the_total(extra):
    draw, cells = random.Random(0), list(itertools.product(range(17), repeat=2))
    stars = {(r, c) for r, c in cells if not (r % 2 and c % 2) and draw.random() < 0.5}
    rows = [
        [len(stars & oracles.around(r, c)) if r % 2 and c % 2 else "." for c in range(17)]
        for r in range(17)
    ]
    board = Board(rows, len(stars) + extra)
    steps = itertools.islice(trail(board), 5000)
    found = next(step for step in steps if isinstance(step, Solution))
    assert oracles.is_solution(board, list(found.stars))


@pytest.mark.slow
def test_published_boards_are_solved_from_a_deep_stack():
    def from_depth(frames, board):
        return from_depth(frames - 1, board) if frames else solve(board.rows, total=board.total)

    frames = sys.getrecursionlimit() - len(inspect.stack(0)) - 150
    for record in shared_records("tentaizu/boards.jsonl"):
        board = Board(record["rows"], record["total"])
        assert oracles.is_solution(board, from_depth(frames, board)), record["id"]


def test_the_trail_replays_to_each_solution():
    for seed in range(150):
        board = oracles.random_board(seed, most_cells=25, marks=False)
        in_force = []
        for step in itertools.islice(trail(board), 300):
            match step:
                case Guess(depth, cell, is_star):
                    in_force = [(d, stars) for d, stars in in_force if d < depth]
                    in_force.append((depth, [cell] * is_star))
                case Deduction(depth, hint, stars, empty):
                    assert {*stars, *empty} <= oracles.around(*hint)
                    in_force.append((depth, stars))
                case Solution(_, stars, spare):
                    assert sorted(itertools.chain(spare, *(s for _, s in in_force))) == list(stars)


def test_limits_name_the_tuned_solver(monkeypatch):
    with pytest.raises(InputError, match=r"625 cells.*analyze"):
        solve(["." * 26] * 25)
    monkeypatch.setattr(region_search, "MAX_DEAD_ENDS", 0)
    with pytest.raises(LimitReached, match="analyze"):
        next(solutions(Board(CLASSIC)))


def test_a_budget_stops_the_search():
    budget = Budget()
    found = solutions(Board(["." * 7] * 7), budget)
    next(found)
    budget.cancel()
    with pytest.raises(LimitReached):
        next(found)


def test_the_course_function_is_pure_python():
    loaded = modules_loaded_by("from backtrail.tentaizu import solve; solve(['1.'])")
    assert not loaded & {"numpy", "numba", "matplotlib", "pysat"}
