import itertools
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backtrail import InputError, queens
from backtrail.queens import attacks
from backtrail.queens.attacks import (
    MAX_PAIRS_REPORTED,
    VECTORISED_FROM,
    attack_report,
    attacking_columns,
    best_moves,
    move_table,
)
from backtrail.queens.board import parse_state, row_array
from tests.queens import brute
from tests.support import modules_loaded_by

boards = st.integers(1, 12).flatmap(
    lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)
)


@pytest.mark.parametrize(
    ("state", "pairs"), [("13432", 5), ("2457613", 3), ("43254323", 17), ("1234", 6), ("1", 0)]
)
def test_the_course_counts(state, pairs):
    assert queens.attacking_pairs(state) == pairs


@given(boards)
def test_both_tiers_find_the_pairs_of_brute_force(rows):
    expected, array = brute.pairs(rows), row_array(rows)
    for board, vectorised_from in ((rows, VECTORISED_FROM), (array, 0)):
        with patch.object(attacks, "VECTORISED_FROM", vectorised_from):
            assert list(attacking_columns(board)) == expected
            assert queens.attacking_pairs(board) == len(expected)


@given(
    st.text("0123456789 ,", max_size=14) | st.from_regex(r"([1-9][ ,]{0,2}){10}", fullmatch=True)
)
def test_both_tiers_read_a_state_alike(text):
    def outcome(read):
        try:
            return list(read(text))
        except InputError as error:
            return str(error)

    assert outcome(row_array) == outcome(parse_state)


def test_chunks_lose_no_pair(monkeypatch):
    monkeypatch.setattr(attacks, "CHUNK", 7)
    monkeypatch.setattr(attacks, "VECTORISED_FROM", 0)
    rows = np.random.default_rng(0).integers(60, size=60, dtype=np.int32)
    assert list(attacks.attacking_columns(rows)) == brute.pairs(rows)
    assert attacks.attacking_pairs(rows) == len(brute.pairs(rows))


@pytest.mark.slow
def test_ten_million_queens_in_one_row_are_counted_exactly():
    n = 10**7
    assert queens.attacking_pairs(np.zeros(n, dtype=np.uint8)) == n * (n - 1) // 2


@pytest.mark.parametrize(
    "make", [range, lambda n: "1" * n, lambda n: np.arange(n, dtype=np.uint64)[::-1]]
)
def test_a_large_board_comes_in_any_form(make):
    n = 5 * VECTORISED_FROM
    report = attack_report(make(n))
    assert (report.n, report.pairs) == (n, n * (n - 1) // 2)
    assert len(report.attacks) == MAX_PAIRS_REPORTED


@pytest.mark.parametrize("times", [1, VECTORISED_FROM])
@pytest.mark.parametrize("bad", [-1, 10**30, 0.0, None, "0", [0]])
def test_a_bad_row_is_named(bad, times):
    with pytest.raises(InputError, match=r"rows\[1\]"):
        queens.attacking_pairs([0, bad] * times)


@pytest.mark.parametrize("rows", [None, 2413, {0, 1}, iter([0]), np.eye(2, dtype=int), [True]])
def test_what_is_no_board_is_refused(rows):
    with pytest.raises(InputError):
        queens.attacking_pairs(rows)


@given(boards)
def test_the_table_of_moves_agrees_with_making_each_move(rows):
    table = move_table(rows)
    for row, column in itertools.product(range(len(rows)), repeat=2):
        moved = [*rows[:column], row, *rows[column + 1 :]]
        assert table[row][column] == (None if moved == rows else len(brute.pairs(moved)))


def test_the_textbook_board_has_eight_best_moves_of_twelve():
    table = move_table("43254323")
    assert [table[row][column] for row, column in best_moves(table)] == [12] * 8


def test_a_small_count_needs_no_numpy():
    code = "from backtrail import queens; queens.attacking_pairs('13432')"
    assert "numpy" not in modules_loaded_by(code)
