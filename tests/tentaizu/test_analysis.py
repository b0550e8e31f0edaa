import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from backtrail import InputError, LimitReached
from backtrail.core.budget import Budget
from backtrail.core.tiers import HEAD_START
from backtrail.tentaizu import Board, analyze
from backtrail.tentaizu.analysis import tuned_small_boards
from backtrail.tentaizu.engine.solver import tuned_solver
from tests.support import modules_loaded_by, shared_records
from tests.tentaizu.oracles import (
    CLASSIC,
    CLASSIC_STARS,
    brute_force,
    is_solution,
    planted_board,
    random_board,
    status_of,
)


@pytest.fixture
def new_process(monkeypatch, use_tier):
    """Make `analyze` believe that the tuned solver is not loaded."""
    use_tier(None)
    for tier in (tuned_small_boards, tuned_solver):
        monkeypatch.setattr(tier, "loaded", None)
        monkeypatch.setattr(tier, "head_start", HEAD_START)


@pytest.mark.parametrize(
    ("rows", "total", "status", "stars"),
    [
        (CLASSIC, 10, "unique", CLASSIC_STARS),
        (["1..."], 1, "unique", [(0, 1)]),
        ([".1.1."], 1, "unique", [(0, 2)]),
        (["1.."], 2, "unique", [(0, 1), (0, 2)]),
        (["0."], None, "unique", []),
        (["?"], None, "unique", []),
        (["*1.1."], None, "unique", [(0, 0), (0, 4)]),
        (["x1.1."], None, "unique", [(0, 2)]),
        (["4.", ".."], None, "none", []),
        (["*1*"], None, "none", []),
        (["1"], None, "none", []),
        ([".."], 10**9, "none", []),
    ],
)
def test_small_cases(each_tier, rows, total, status, stars):
    result = analyze(Board(rows, total))
    assert (result.status, result.stars, result.other) == (status, stars, None)


@pytest.mark.parametrize("board", [Board([".1.1."]), Board(["." * 7] * 7), Board(["."])])
def test_an_ambiguous_board_comes_with_a_second_solution(each_tier, board):
    result = analyze(board)
    assert result.status == "multiple"
    assert is_solution(board, result.stars)
    assert is_solution(board, result.other)
    assert result.differences == sorted(set(result.stars) ^ set(result.other)) != []


def test_two_solutions_differ_in_one_place_only(each_tier):
    assert len(analyze(Board([".1.?" * 6], 6)).differences) == 2


def test_against_brute_force(each_tier):
    for seed in range(400):
        board = random_board(seed, 12)
        solutions, result = brute_force(board), analyze(board)
        assert result.status == status_of(solutions), board
        assert result.stars in (solutions or [[]]), board
        assert result.other in (solutions if len(solutions) > 1 else [None]), board
        assert result.other != result.stars


@pytest.mark.parametrize("name", ["boards", "large"])
@pytest.mark.slow
def test_reference_boards(name, use_tier):
    use_tier("tuned")
    for record in shared_records(f"tentaizu/{name}.jsonl"):
        board = Board(record["rows"], record["total"])
        result = analyze(board)
        assert result.status == record["status"], record["id"]
        assert result.status == "none" or is_solution(board, result.stars), record["id"]
        if result.status == "unique" and record.get("answer"):
            assert result.to_json()["stars"] == sorted(record["answer"]), record["id"]


def test_one_small_board_imports_neither_numba_nor_numpy():
    code = f"from backtrail import tentaizu; assert tentaizu.analyze({CLASSIC}).status == 'unique'"
    assert not {"numba", "numpy", "matplotlib"} & modules_loaded_by(code)


@pytest.mark.slow
def test_many_small_boards_move_to_the_tuned_solver_for_good(new_process):
    for _ in range(60):
        analyze(Board(["1."]))
    assert not tuned_small_boards.loaded
    for _ in range(41):
        analyze(Board(["1."]))
    assert tuned_small_boards.loaded
    assert not tuned_small_boards.can_wait()


@pytest.mark.slow
def test_a_slow_small_board_moves_to_the_tuned_solver(new_process):
    tuned_small_boards.head_start = 1e-9
    assert analyze(CLASSIC).stars == CLASSIC_STARS
    assert tuned_small_boards.loaded


@pytest.mark.slow
def test_a_large_board_goes_straight_to_the_tuned_solver(new_process):
    assert analyze(Board(["." * 300] * 300, 90_000)).status == "unique"
    assert tuned_solver.loaded


def test_a_spent_budget_stops_the_work(each_tier):
    with pytest.raises(LimitReached, match="time limit"):
        analyze(CLASSIC, budget=Budget(0))


@pytest.mark.slow
def test_threads_do_not_disturb_each_other(use_tier):
    use_tier("tuned")
    boards = [planted_board(seed, side, side) for seed in range(16) for side in (12, 40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyze, boards)) == [analyze(board) for board in boards]


def test_what_is_no_board_is_refused():
    with pytest.raises(InputError, match="list of rows"):
        analyze(7)


def test_json_and_the_notebook_picture():
    result = analyze(Board(["1..", "?.?"], 1))
    record = json.loads(json.dumps(result.to_json()))
    assert (record["status"], record["total"]) == ("multiple", 1)
    assert sorted([record["stars"], record["other"]]) == [[[0, 1]], [[1, 1]]]
    assert "<svg" in result._repr_svg_()
