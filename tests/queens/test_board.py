import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backtrail import InputError
from backtrail.queens import format_state, parse_state

boards = st.integers(1, 30).flatmap(
    lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)
)


@given(boards)
def test_a_formatted_state_reads_back(rows):
    assert parse_state(format_state(rows), len(rows)) == rows


@pytest.mark.parametrize("between", ["", " ", ",", ", ", "  "])
def test_from_ten_the_numbers_may_stand_apart(between):
    assert parse_state(between.join("1234567891")) == [*range(9), 0]


@pytest.mark.parametrize(
    ("text", "n", "cause"),
    [
        ("abc1Z", 5, "Character 1 .* 'a'"),
        ("12²45", 5, "Character 3"),
        ("1234\n", 4, "Character 5"),
        ("12345", 4, "5 digits, but N=4"),
        ("01234", 5, "Column 1 .* row 0"),
        ("12346", 5, "Column 5 .* row 6"),
        ("2 4 1 3", 4, "Below N=10"),
        ("1,2,3,4,,6,7,8,9,10", 10, "Column 5 .* no row"),
        ("1 " * 9 + "9" * 5000, 10, "Column 10"),
        ("", None, "empty"),
        (2413, None, "string"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_state_is_told_what_is_wrong(text, n, cause):
    with pytest.raises(InputError, match=cause):
        parse_state(text, n)


@given(st.text() | st.text("0123456789 ,"))
def test_any_text_is_a_board_or_an_input_error(text):
    with contextlib.suppress(InputError):
        rows = parse_state(text)
        assert set(rows) <= set(range(len(rows)))
