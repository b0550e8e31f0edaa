import json

import numpy as np
import pytest

from backtrail import InputError, tentaizu
from backtrail.core.words import cell_name
from backtrail.tentaizu import Board
from tests.tentaizu.deduction.examples import CLASSIC_BOARD, NEEDS_CASES, NEEDS_CHAINS, marked
from tests.tentaizu.oracles import CLASSIC_STARS, brute_force, holding, is_solution, random_board


@pytest.mark.parametrize("board", [CLASSIC_BOARD, NEEDS_CHAINS, NEEDS_CASES])
@pytest.mark.slow
def test_following_hints_solves_the_board_and_only_level_3_tells(board):
    while (answer := tentaizu.hint(board, 3)).status == "step":
        step = answer.step
        where, why = tentaizu.hint(board), tentaizu.hint(board, 2)
        assert where.look == why.look == step.because
        assert where.to_json()["step"] is why.to_json()["step"] is None
        told = where.text + (why.text if step.rule <= 3 else "")
        assert not any(cell_name(cell) in told for cell in step.stars + step.empty)
        assert "is a star" not in why.text
        assert "empty" not in why.text
        board = marked(board, step.stars, step.empty)
    assert answer.status == "solved"
    assert is_solution(board, holding(board, "*"))


@pytest.mark.parametrize("level", [1, 2, 3])
def test_a_wrong_mark_is_pointed_out_first(level):
    advice = tentaizu.hint(marked(CLASSIC_BOARD, stars=[(0, 1), (6, 0)]), level)
    assert (advice.status, advice.look, advice.step) == ("wrong", ((6, 0),), None)
    assert "r7c1" in advice.text


@pytest.mark.parametrize(
    ("rows", "status"), [([".1.1."], "ambiguous"), (["4.", ".."], "impossible"), (["1*"], "solved")]
)
def test_a_board_with_no_next_step_says_why(rows, status):
    assert tentaizu.hint(Board(rows), np.int8(3)).status == status


@pytest.mark.parametrize("level", [0, 4, True, 1.0, "2"])
def test_other_levels_are_refused(level):
    with pytest.raises(InputError, match="level"):
        tentaizu.hint(CLASSIC_BOARD, level)


def test_the_reason_for_cases_names_its_hints():
    step = next(step for step in tentaizu.explain(NEEDS_CASES) if step.cases)
    assert all(cell_name(hint) in step.reason for hint in step.because)


def test_check_needs_no_x_on_a_solved_board():
    assert tentaizu.check(marked(CLASSIC_BOARD, CLASSIC_STARS)).status == "solved"


def test_check_gives_nothing_away():
    verdict = tentaizu.check(marked(CLASSIC_BOARD, CLASSIC_STARS[:2], [(1, 1)]))
    assert verdict.to_json() == {
        "status": "right",
        "text": "Right so far, with eight stars still to find.",
        "wrong": [],
        "hints": [],
    }


def test_check_names_wrong_marks_and_the_hints_that_they_break():
    verdict = tentaizu.check(marked(CLASSIC_BOARD, [(1, 4), (0, 1)], [(5, 2)]))
    assert (verdict.wrong, verdict.hints) == (((1, 4), (5, 2)), ((2, 4),))
    assert verdict.text == (
        "The star at r2c5 and the x at r6c3 are wrong. The 0 at r3c5 touches one star."
    )


def test_marks_that_fit_different_solutions_are_wrong_together():
    assert tentaizu.check(Board(["*1.1."])).status == "right"
    assert tentaizu.check(Board([".1.1x"])).status == "right"
    verdict = tentaizu.check(Board(["*1.1x"]))
    assert (verdict.status, verdict.wrong) == ("wrong", ((0, 0), (0, 4)))


@pytest.mark.parametrize("seed", range(300))
def test_check_against_brute_force(seed):
    board = random_board(seed, most_cells=12)
    board = marked(board, stars=holding(board, ".")[: seed % 2], empty=holding(board, ".")[2:3])
    solutions, verdict = brute_force(board.without_marks()), tentaizu.check(board)
    assert json.loads(json.dumps(verdict.to_json())) == verdict.to_json()
    if not solutions:
        assert verdict.status == "impossible"
    elif brute_force(board):
        assert verdict.status == ("solved" if holding(board, "*") in solutions else "right")
    else:
        marks = holding(board, "*x")
        never = [c for c in marks if all((c in s) != (board[c] == "*") for s in solutions)]
        assert verdict.status == "wrong"
        assert list(verdict.wrong) == never or (not never and len(verdict.wrong) > 1)
