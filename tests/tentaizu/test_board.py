import pickle

import numpy as np
import pytest

from backtrail import InputError
from backtrail.tentaizu import Board
from backtrail.tentaizu.board import as_board
from tests.tentaizu.oracles import CLASSIC


@pytest.mark.parametrize(
    "rows",
    [
        ("1..", "..2"),
        ["1--", "__2"],
        ["1  ", "  2"],
        [["1", ".", " "], ["", ".", "2"]],
        [[1, None, -1], "..2"],
        np.array([[1, -1, -1], [-1, -1, 2]]),
        np.array([[1, np.nan, np.nan], [np.nan, -1, 2]]),
        np.array(["1..", "..2"]),
        (row for row in ["1..", "..2"]),
    ],
)
def test_rows_may_be_written_in_many_ways(rows):
    board = Board(rows)
    assert board.rows == ("1..", "..2")
    assert {type(row) for row in board.rows} == {str}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1..", ".9."], "row 2, column 2: '9' is no hint"),
        ([[1, 12]], "row 1, column 2: 12 is no hint"),
        ([["1", "o"]], "row 1, column 2: 'o' is no cell"),
        ([["1", "²"]], "row 1, column 2: '²' is no cell"),
        ([[1.5]], "1.5 is no cell"),
        ([[True]], "True is no cell"),
        ([[[1]]], "type list is no cell"),
        (["1.", "...", "..."], "row 1, column 3: this row has 2 cells, but row 2 has 3"),
        (["1 . ."], "row 1, column 2: a space"),
        ([1, 2], "a row is a string or a list"),
        ([], "empty"),
        ([[]], "empty"),
        ("1..\n...", "parse"),
        (None, "list of rows"),
        ({"1.."}, "list of rows"),
        (np.array(3), "list of rows"),
        (["." * 301], "column 301: the board is over the limit of 300×300"),
        (["."] * 301, "row 301, column 1: the board is over the limit"),
    ],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(InputError, match=message) as caught:
        Board(rows)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_only_a_classic_size_has_a_total_by_default():
    assert (Board(CLASSIC).total, Board(CLASSIC).total_assumed) == (10, True)
    assert (Board(CLASSIC, None).total, Board(CLASSIC, None).total_assumed) == (None, False)
    assert Board(CLASSIC[:6]).total is None
    assert type(Board(CLASSIC, np.int64(3)).total) is int
    assert Board(CLASSIC) == Board(CLASSIC, 10) != Board(CLASSIC, 9)


@pytest.mark.parametrize("total", [-1, 2.0, "3", True, 10**30])
def test_bad_totals_are_refused(total):
    with pytest.raises(InputError, match="total"):
        Board(CLASSIC, total)


def test_a_board_knows_its_cells():
    board = Board(["1*.", "x?2"], 4)
    assert board.hints == {(0, 0): 1, (1, 2): 2}
    assert board.neighbours((0, 0)) == [(0, 1), (1, 0), (1, 1)]
    assert board.without_marks() == Board(["1..", ".?2"], 4)
    assert board.summary == "2×3, 4 stars"
    assert pickle.loads(pickle.dumps(board)) == board
    assert as_board(board) is board
    assert as_board(board, None).total is None
