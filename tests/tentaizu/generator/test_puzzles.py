import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from backtrail import InputError, LimitReached, tentaizu
from backtrail.core.budget import Budget
from backtrail.core.tiers import HEAD_START
from backtrail.tentaizu import Board, analyze, explain, generate, generate_many
from backtrail.tentaizu.generator import dropping, puzzles, swaps
from backtrail.tentaizu.generator.swaps import tuned_search
from tests.support import modules_loaded_by
from tests.tentaizu.oracles import brute_force, cp_sat, holding


def each_with_a_hint_less(board):
    for row, column in holding(board, "012345678"):
        rows = list(board.rows)
        rows[row] = rows[row][:column] + "." + rows[row][column + 1 :]
        yield Board(rows, board.total)


def solvable_at(board, grade):
    """Easy and medium puzzles keep the hints that spare them their total."""
    found = tentaizu.grade(Board(board.rows, None) if grade in ("easy", "medium") else board)
    return found in tentaizu.GRADES[: tentaizu.GRADES.index(grade) + 1]


def views(board, stars):
    """An answer, turned and mirrored in every way."""
    grid = np.full((board.height, board.width), ".")
    for star in stars:
        grid[star] = "*"
    turns = [np.rot90(side, turn) for side in (grid, grid.T) for turn in range(4)]
    return frozenset(tuple(map("".join, view)) for view in turns)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 7), (7, 1), (5, 2), (3, 3), (3, 4)])
@pytest.mark.slow
def test_brute_force_finds_one_solution_and_no_spare_hint(rows, columns):
    for total, seed in itertools.product([None, *range(rows * columns + 1)], range(6)):
        (puzzle,) = tentaizu.new_puzzles(1, rows, columns, total, seed=seed)
        board = puzzle.board
        assert (board.height, board.width, board.total) == (rows, columns, total)
        assert brute_force(board) == [list(puzzle.stars)]
        assert all(len(brute_force(less)) > 1 for less in each_with_a_hint_less(board))
        assert puzzle.needs_total == (len(brute_force(Board(board.rows, None))) > 1)


@pytest.mark.parametrize(
    ("rows", "columns", "total", "count"),
    [(7, 7, ..., 8), (7, 7, None, 2), (5, 9, 30, 2), (12, 10, ..., 1)],
)
@pytest.mark.slow
def test_cp_sat_finds_one_solution_and_no_spare_hint(rows, columns, total, count):
    for board in generate_many(count, rows, columns, total, seed=1):
        assert len(cp_sat(board)) == 1
        assert all(len(cp_sat(less)) == 2 for less in each_with_a_hint_less(board))


@pytest.mark.parametrize("total", [..., None])
@pytest.mark.slow
def test_a_large_board_has_one_solution_and_no_spare_hint(total):
    board = generate(30, 40, total, seed=1)
    assert len(cp_sat(board)) == 1
    assert all(analyze(less).status == "multiple" for less in each_with_a_hint_less(board))


@pytest.mark.parametrize("grade", tentaizu.GRADES)
@pytest.mark.parametrize(
    ("rows", "columns", "total"), [(7, 7, ...), (5, 5, ...), (5, 12, None), (11, 8, 25)]
)
@pytest.mark.slow
def test_a_graded_puzzle_has_just_that_grade_and_needs_each_hint(rows, columns, total, grade):
    for board in generate_many(3, rows, columns, 9 if grade == "hard" else total, grade, seed=2):
        assert tentaizu.grade(board) == explain(board).grade == grade
        assert len(cp_sat(board)) == 1
        assert not any(solvable_at(less, grade) for less in each_with_a_hint_less(board))


@pytest.mark.parametrize("grade", [None, *tentaizu.GRADES])
@pytest.mark.parametrize("symmetry", ["turn", "mirror"])
@pytest.mark.parametrize(("rows", "columns", "total"), [(7, 7, 12), (5, 8, 16)])
@pytest.mark.slow
def test_symmetric_hints_at_the_grade_with_no_pair_to_spare(rows, columns, total, symmetry, grade):
    def image(row, column):
        return rows - 1 - row if symmetry == "turn" else row, columns - 1 - column

    board = generate(rows, columns, total, grade, seed=1, symmetry=symmetry)
    hints, (stars,) = holding(board, "012345678"), cp_sat(board)
    assert {image(*hint) for hint in hints} == set(hints)
    assert {image(*star) for star in stars} != set(stars)
    assert grade in (None, explain(board).grade)
    for hint in hints:
        less = [list(row) for row in board.rows]
        for row, column in (hint, image(*hint)):
            less[row][column] = "."
        assert not solvable_at(Board(less, total), grade or "expert")


@pytest.mark.slow
def test_a_large_symmetric_draft_is_mended_until_it_can_be_solved():
    board = generate(30, 30, 400, seed=1, symmetry="turn")
    assert (board.total, len(cp_sat(board))) == (400, 1)


@pytest.mark.slow
def test_a_hard_puzzle_needs_the_total_for_more_than_its_last_star_or_empty_cell():
    for board in generate_many(15, grade="hard", seed=1):
        rest = list(itertools.dropwhile(lambda step: not step.uses_total, explain(board)))
        assert rest[0].because
        assert sum(len(step.stars) for step in rest) > 1
        assert sum(len(step.empty) for step in rest) > 1


def test_a_board_with_one_star_can_still_be_hard():
    assert tentaizu.grade(generate(1, 5, 1, "hard", seed=1)) == "hard"


@pytest.mark.slow
def test_one_seed_gives_each_grade_its_own_answers():
    apart = [list(generate_many(2, grade=grade, seed=1)) for grade in tentaizu.GRADES]
    together = list(generate_many(8, grade=tentaizu.GRADES[::-1], seed=1))
    assert together == [board for boards in apart for board in boards]
    assert len({views(board, analyze(board).stars) for board in together}) == 8


def test_grades_share_no_answer_even_where_answers_are_few():
    boards = list(generate_many(16, 4, 4, 2, ["easy", "medium", "easy"], seed=1))
    assert list(map(tentaizu.grade, boards)) == ["easy"] * 8 + ["medium"] * 8
    assert len({views(board, brute_force(board)[0]) for board in boards}) == 16


def test_ungraded_puzzles_keep_their_seeds():
    assert generate(seed=1).rows == (
        ".32.0.1",
        "2....3.",
        "...12..",
        ".0.....",
        ".......",
        ".2....0",
        "..0.1..",
    )


def test_a_fifth_of_the_cells_are_stars_unless_told():
    assert (generate().total, generate(10, 15).total, generate(1, 2).total) == (10, 30, 1)
    board = generate(total=None)
    assert (board.total, len(analyze(board).stars)) == (None, 10)


@pytest.mark.parametrize(("rows", "columns", "most"), [(7, 7, 40), (6, 6, 32), (2, 8, 13)])
def test_an_easy_puzzle_may_be_as_crowded_as_hints_can_see(rows, columns, most):
    assert tentaizu.grade(generate(rows, columns, most, "easy", seed=1)) == "easy"
    with pytest.raises(InputError, match=f"room for {most}, not {most + 1}"):
        generate(rows, columns, most + 1, "easy")


@pytest.mark.slow
def test_only_a_long_run_of_small_puzzles_loads_the_tuned_search(monkeypatch, use_tier):
    use_tier(None)
    assert "numba" not in modules_loaded_by("from backtrail import tentaizu; tentaizu.generate()")
    monkeypatch.setattr(tuned_search, "loaded", None)
    monkeypatch.setattr(tuned_search, "head_start", HEAD_START)
    list(generate_many(30, seed=1))
    assert not tuned_search.loaded
    list(generate_many(15, seed=1))
    assert tuned_search.loaded


def some_puzzles():
    orders = [(30, 7, 7, ...), (3, 13, 9, None), (3, 6, 9, 30), (1, 15, 15, ...), (1, 20, 21, ...)]
    orders += [(2, 7, 7, ..., "hard"), (1, 7, 7, ..., "expert")]
    return [puzzle for order in orders for puzzle in tentaizu.new_puzzles(*order, seed=4)]


@pytest.mark.slow
def test_a_seed_gives_the_same_puzzles_whichever_search_runs(monkeypatch, use_tier):
    use_tier("tuned")
    expected = some_puzzles()
    with monkeypatch.context() as patch:
        patch.setattr(dropping, "MAX_SWAPS", 1)  # So the solver judges most hints.
        assert some_puzzles() == expected
    use_tier("readable")
    assert some_puzzles() == expected
    monkeypatch.setattr(swaps, "MAX_SEARCH_STEPS", 5)  # For SAT.
    assert some_puzzles() == expected


@pytest.mark.slow
def test_seeds_differ_repeat_on_threads_and_leave_the_global_generator_alone():
    state = random.getstate()
    boards = [generate(seed=seed) for seed in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda seed: generate(seed=seed), np.arange(20))) == boards
    assert len(set(boards)) == 20
    assert generate() != generate()
    assert random.getstate() == state


@pytest.mark.parametrize(("rows", "columns", "total"), [(3, 3, 1), (3, 3, 2)])
@pytest.mark.slow
def test_a_tiny_board_gives_each_of_its_answers_once_and_then_says_so(rows, columns, total):
    blank = Board(["." * columns] * rows)
    every = {views(blank, stars) for stars in itertools.combinations(holding(blank, "."), total)}
    made = []
    with pytest.raises(InputError, match=f"Found only {len(every)} different puzzles"):
        made.extend(generate_many(1000, rows, columns, total, seed=1))
    assert {views(board, *brute_force(board)) for board in made} == every


def test_a_grade_that_a_tiny_board_cannot_have_is_given_up(monkeypatch):
    monkeypatch.setattr(puzzles, "MAX_TRIES", 50)
    with pytest.raises(InputError, match=r"no such puzzle \(2×2, 1 star, expert\): 50 tries"):
        generate(2, 2, grade="expert")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"total": 50}, "room for 49, not 50"),
        ({"total": -1}, "from 0"),
        ({"total": 2.5}, "whole number"),
        ({"total": None, "grade": "hard"}, "must have one"),
        ({"total": 0, "grade": "expert"}, "easier rules always solve it"),
        ({"grade": "tough"}, "easy, medium, hard or expert"),
        ({"grade": [["easy"]]}, "There is no grade"),
        ({"grade": ["easy", "hard"]}, "at least 2 puzzles"),
        ({"symmetry": "spiral"}, "turn or mirror"),
        ({"rows": 0}, "rows must be 1 or more"),
        ({"rows": True}, "whole number"),
        ({"columns": 301}, "limit of 300×300"),
        ({"seed": -1}, "seed must be 0 or more"),
        ({"count": 1.0}, "whole number"),
    ],
)
def test_a_bad_request_is_refused_before_any_puzzle_is_asked_for(settings, message):
    with pytest.raises(InputError, match=message):
        generate_many(**{"count": 1} | settings)


@pytest.mark.parametrize("grade", [None, "medium"])
@pytest.mark.slow
def test_a_large_board_reports_progress_and_can_be_cancelled_midway(grade):
    def cancel_once_under_way(progress):
        if progress.stage == "Dropping hints" and 0 < progress.done < progress.total:
            budget.cancel()

    budget = Budget(on_progress=cancel_once_under_way)
    with pytest.raises(LimitReached, match="cancelled"):
        generate(100, 100, grade=grade, seed=1, budget=budget)
