import random

import pytest

from backtrail import LimitReached
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board
from backtrail.tentaizu.deduction import clash as clash_module
from backtrail.tentaizu.deduction.clash import find_clash
from backtrail.tentaizu.deduction.prover import shrink
from tests.tentaizu.deduction.examples import keeping, marked
from tests.tentaizu.oracles import CLASSIC, brute_force, cp_sat, planted_board, random_board


def assert_is_minimal(board, clash, solve):
    def solvable(hints=clash.hints, stars=clash.stars, empty=clash.empty, total=clash.uses_total):
        return bool(solve(marked(keeping(board.without_marks(), hints, total), stars, empty)))

    assert not solvable()
    assert not clash.uses_total or solvable(total=False)
    for name in ("hints", "stars", "empty"):
        cells = set(getattr(clash, name))
        assert all(solvable(**{name: cells - {cell}}) for cell in cells)


@pytest.mark.parametrize("seed", range(300))
def test_small_boards_against_brute_force(seed):
    board = random_board(seed, most_cells=12)
    clash = find_clash(board)
    assert (clash is None) == bool(brute_force(board))
    if clash:
        assert_is_minimal(board, clash, brute_force)


@pytest.mark.slow
def test_a_mistyped_hint_is_among_the_few_that_are_named():
    sizes = []
    for seed in range(10):
        grid = [list(row) for row in planted_board(seed, 14, 14, hints=0.5).rows]
        row, column = random.Random(seed).choice(list(Board(grid).hints))
        grid[row][column] = str(int(grid[row][column]) + 1)
        if clash := find_clash(Board(grid)):
            assert (row, column) in clash.hints
            assert_is_minimal(Board(grid), clash, lambda board: cp_sat(board, limit=1))
            sizes.append(len(clash.hints))
    assert len(sizes) >= 5
    assert max(sizes) <= 8


@pytest.mark.parametrize(
    ("board", "text"),
    [
        (Board(["4.", ".."]), "The 4 at r1c1 has room for only three stars."),
        (Board(["..", "21", "??"]), "Two hints clash: the 2 at r2c1 needs two stars among r1c1"),
        (Board(CLASSIC, 9), "need 1 + 3 + 3 + 3 = 10 stars, with only nine left."),
        (Board([".."], 3), "The board has two blank cells, too few for three stars."),
        (Board(["*1*"]), "the stars marked at r1c1 and r1c3"),
        (Board(["1."], 0), "Without the total there is one solution, with one star."),
    ],
)
def test_the_clash_is_put_into_words(board, text):
    assert text in find_clash(board).text


def test_a_clash_that_could_not_be_trimmed_says_so(monkeypatch):
    board = Board([".1.1.", "?????", ".1.1."], 1)
    monkeypatch.setattr(clash_module, "_disjoint_excess", lambda *_: None)
    clash = find_clash(board, seconds=-1)
    assert (len(clash.hints), clash.minimal) == (4, False)
    assert "given up" in clash.text
    with pytest.raises(LimitReached):
        find_clash(board, Budget(0))


@pytest.mark.parametrize("seed", range(20))
def test_shrink_keeps_just_what_is_needed(seed):
    needed = set(random.Random(seed).sample(range(100), seed))
    assert shrink(range(100), lambda kept: kept if needed <= set(kept) else None) == sorted(needed)
