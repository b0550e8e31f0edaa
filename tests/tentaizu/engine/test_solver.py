"""Each route through the tuned solver, forced in turn, against brute force and CP-SAT."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
from scipy import optimize

from backtrail import LimitReached
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board
from backtrail.tentaizu.engine import exact_total, small_boards, solver
from benchmarks.tentaizu_boards import extreme_total, minesweeper, mistyped, planted
from tests.tentaizu.oracles import brute_force, cp_sat, is_solution, random_board

pytestmark = pytest.mark.slow


def solutions_found(board):
    """How many solutions the solver returns, once they are checked."""
    found = solver.two_solutions(board, Budget())
    assert all(is_solution(board, stars) and stars == sorted(stars) for stars in found), board
    assert len(set(map(tuple, found))) == len(found), board
    return len(found)


def board_of(case):
    return Board(case.rows, case.total)


@pytest.fixture(params=["small", "staged", "paused", "swept", "programmed"])
def route(request, monkeypatch):
    if request.param == "small":
        monkeypatch.setattr(
            solver, "two_solutions", lambda board, _: small_boards.two_solutions(board)
        )
    if request.param == "paused":
        monkeypatch.setattr(solver, "WORK_A_TURN", 1)
    if request.param in ("swept", "programmed"):
        explore = solver.explore
        monkeypatch.setattr(solver, "explore", lambda s: s.board.total is None and explore(s))
    if request.param == "programmed":
        monkeypatch.setattr(exact_total, "MAX_GROUPS", 0)
    return request.param


def test_against_brute_force(route):
    for seed in range(150 if route == "programmed" else 300):
        board = random_board(seed, 13)
        assert solutions_found(board) == min(len(brute_force(board)), 2), board


@pytest.fixture(scope="module")
def tight_boards():
    """Boards with totals at and around both extremes, and how many solutions CP-SAT finds."""
    boards = []
    for seed, hints in enumerate([0.35, 0.5, 0.6, "lattice", "knights", "bricks"]):
        case = planted(seed, 8, 11, 0.3, hints)
        for extreme in extreme_total(case, most=False), extreme_total(case, most=True):
            boards += [Board(case.rows, extreme + change) for change in (-1, 0, 1)]
    return [(board, len(cp_sat(board))) for board in boards]


def test_totals_near_the_extremes(route, tight_boards):
    assert {expected for _, expected in tight_boards} == {0, 1, 2}
    for board, expected in tight_boards:
        assert solutions_found(board) == expected, board


@pytest.mark.parametrize("most", [False, True])
def test_the_extreme_total_of_a_wide_region(most):
    case = planted(1, 33, 33, 0.35, 0.4)
    extreme = extreme_total(case, most)
    assert solutions_found(Board(case.rows, extreme)) == 2
    assert solutions_found(Board(case.rows, extreme + (1 if most else -1))) == 0


def test_a_total_just_inside_the_extreme_of_a_wide_region():
    case = planted(3, 24, 24, 0.35, "bricks")
    assert solutions_found(Board(case.rows, extreme_total(case, most=True) - 2)) == 2


def test_counts_that_step_by_two_leave_gaps():
    # One star meets all three hints, or each has its own.
    tile = [".????", "?1?1.", "??.??", "??1??", "??.??", "?????"]
    assert sorted(map(len, brute_force(Board(tile)))) == [1, 3]
    rows = [(row + "?") * 8 for row in tile] * 8
    for total, expected in {63: 0, 64: 1, 65: 0, 66: 2, 127: 0, 192: 1}.items():
        assert solutions_found(Board(rows, total)) == expected


@pytest.mark.parametrize("work", [1, 50])
def test_a_pause_changes_nothing(work, monkeypatch):
    boards = [board_of(planted(seed, 9, 9, 0.4, "lattice")) for seed in range(20)]
    expected = [solver.two_solutions(board, Budget()) for board in boards]
    monkeypatch.setattr(solver, "WORK_A_TURN", work)
    assert [solver.two_solutions(board, Budget()) for board in boards] == expected


def test_a_mistyped_hint():
    for seed in range(8):
        board = board_of(mistyped(planted(seed, 14, 14, 0.3, 0.45), seed))
        assert solutions_found(board) == len(cp_sat(board)), board


@pytest.mark.parametrize("total", [True, False])
def test_a_board_with_no_hint_to_spare(total):
    case = planted(3, 12, 12, 0.25, 1.0)
    grid = [list(row) for row in case.rows]

    def board():
        return Board(grid, case.total if total else None)

    hints = list(board().hints)
    random.Random(0).shuffle(hints)
    for row, column in hints:
        digit, grid[row][column] = grid[row][column], "."
        if solutions_found(board()) > 1:  # The two solutions are their own proof.
            grid[row][column] = digit
    assert len(board().hints) < len(hints) / 2
    assert len(cp_sat(board())) == 1


@pytest.mark.parametrize(
    "case",
    [
        minesweeper(1, 0.4),
        planted(1, 300, 300, 0.3, 0.4),
        planted(1, 2, 300, 0.3, 0.3),
        planted(1, 300, 3, 0.3, 0.3),
        planted(1, 70, 70, 0.45, "lattice"),
    ],
    ids=lambda case: case.name,
)
def test_large_boards(case):
    assert solutions_found(board_of(case)) == 2


def test_a_total_far_out_of_reach():
    case = planted(2, 120, 120, 0.3, 0.4)
    assert solutions_found(board_of(replace(case, total=case.total * 2 // 3))) == 0


def test_an_integer_program_takes_over_from_a_stuck_search(monkeypatch):
    monkeypatch.setattr(solver, "MAX_SOLVING_CONFLICTS", 1)
    case = planted(1, 35, 35, 0.45, "lattice")
    assert solutions_found(board_of(case)) == 2


def test_a_program_that_runs_out_of_time_gets_more(monkeypatch):
    monkeypatch.setattr(exact_total, "FIRST_SECONDS", 1e-4)
    case = planted(1, 25, 25, 0.4, "lattice")
    assert solutions_found(Board(case.rows, extreme_total(case, most=False))) == 2


@pytest.mark.parametrize("stuck", [True, False])
def test_a_false_infeasibility_from_presolve_decides_nothing(stuck, monkeypatch):
    def faulty(*arguments, **keywords):
        claims.append(presolve := keywords["options"]["presolve"])
        wrong = SimpleNamespace(status=2, message="Infeasible")
        return wrong if presolve else sound(*arguments, **keywords)

    sound, claims = optimize.milp, []
    monkeypatch.setattr(optimize, "milp", faulty)
    case = planted(1, 35, 35, 0.45, "lattice") if stuck else planted(1, 25, 25, 0.4, "lattice")
    monkeypatch.setattr(
        solver, "MAX_SOLVING_CONFLICTS", 1 if stuck else solver.MAX_SOLVING_CONFLICTS
    )
    total = None if stuck else extreme_total(case, most=False)
    assert solutions_found(Board(case.rows, total)) == 2
    assert set(claims) == {True, False}


def test_an_error_in_the_model_is_no_verdict(monkeypatch):
    error = SimpleNamespace(status=2, message="(HiGHS Status 2: Model error)")
    monkeypatch.setattr(optimize, "milp", lambda *_, **__: error)
    monkeypatch.setattr(solver, "MAX_SOLVING_CONFLICTS", 1)
    with pytest.raises(LimitReached, match="Model error"):
        solutions_found(board_of(planted(1, 35, 35, 0.45, "lattice")))


def test_a_long_search_can_be_cancelled():
    budget = Budget(on_progress=lambda progress: budget.cancel())
    with pytest.raises(LimitReached, match="cancelled"):
        solver.two_solutions(board_of(planted(1, 200, 200, 0.5, "lattice")), budget)
