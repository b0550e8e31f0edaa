from collections import Counter
from random import Random

import pytest

from backtrail.core.budget import Budget
from backtrail.queens.searches import local
from backtrail.queens.searches.counted_board import EMPTY, CountedBoard, WideBoard
from backtrail.queens.searches.local import first_better_move, random_move, steepest_move
from tests.queens.searches.oracle import pairs, successors


@pytest.mark.parametrize("kind", [CountedBoard, WideBoard])
@pytest.mark.parametrize("n", [2, 3, 8, 11])
def test_moves_keep_the_counts_right(kind, n):
    rng = Random(n)
    board = kind([0] * n)
    for _ in range(40):
        column, row = random_move(board, rng)
        after = {r: count for (c, r), count in successors(board.rows).items() if c == column}
        gain, rows = board.best_rows(column)
        assert rows == [r for r in after if after[r] == min(after.values())]
        assert board.pairs - gain == min(after.values())
        assert all(board.costs_in(column)[r] == after[r] for r in after)
        assert board.pairs + board.change(column, row) == after[row]
        board.move(column, row)
        assert board.pairs == pairs(board.rows)


@pytest.mark.parametrize("empty", [0, 5, 12])
def test_both_kinds_set_up_the_same_board(empty):
    rows = [EMPTY] * empty + Random(empty).choices(range(12), k=12 - empty)
    plain, wide = CountedBoard(rows), WideBoard(rows)
    assert (wide.rows, wide.pairs) == (plain.rows, plain.pairs)
    squares = [(column, row) for column in range(12) for row in range(12)]
    assert all(wide.attacks_at(*square) == plain.attacks_at(*square) for square in squares)


@pytest.mark.parametrize("n", [2, 3, 5, 8, 16])
def test_the_steepest_move_is_drawn_from_every_best_move(n):
    class TakesAll(Random):
        def choice(self, moves):
            return moves

    rng = Random(n)
    for rows in ([0] * n, list(range(n)), *(rng.choices(range(n), k=n) for _ in range(10))):
        after = successors(rows)
        best = [move for move in after if after[move] == min(after.values()) <= pairs(rows)]
        assert steepest_move(CountedBoard(rows), TakesAll(), Budget(), True) == (best or None)


@pytest.mark.parametrize("keeps_ties_to", [0, 8])
@pytest.mark.parametrize("state", ["43254323", "83742516", "11111111"])
def test_ties_are_broken_evenly(state, keeps_ties_to, monkeypatch):
    monkeypatch.setattr(local, "MAX_N_KEEPING_TIES", keeps_ties_to)
    board, rng = CountedBoard([int(digit) - 1 for digit in state]), Random(1)
    after = successors(board.rows)
    fewest = min(after.values())
    best = [move for move in after if after[move] == fewest] if fewest <= board.pairs else [None]
    chosen = Counter(steepest_move(board, rng, Budget(), True) for _ in range(200 * len(best)))
    assert set(chosen) == set(best)
    assert all(140 < times < 260 for times in chosen.values())


def test_first_choice_can_take_any_improvement():
    board, rng = CountedBoard([0, 2, 3, 2, 1]), Random(1)
    better = {move for move, count in successors(board.rows).items() if count < board.pairs}
    assert {first_better_move(board, rng, Budget()) for _ in range(500)} == better
