import contextlib
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backtrail import InputError
from backtrail.queens.formats import placements
from backtrail.queens.formats.placements import parse_rows, read_rows, write_rows

ROWS = np.random.default_rng(0).permutation(1000).astype(np.int32)


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read bytes as a file, in chunks so small that even these files are streamed."""
    monkeypatch.setattr(placements, "CHUNK_BYTES", 201)

    def read(data):
        (tmp_path / "rows").write_bytes(data)
        return read_rows(tmp_path / "rows")[0].tolist()

    return read


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_text_is_one_based_and_npy_zero_based(tmp_path, monkeypatch):
    monkeypatch.setattr(placements, "CHUNK_ROWS", 64)
    write_rows(ROWS, tmp_path / "rows.txt")
    write_rows(ROWS, tmp_path / "rows.npy")
    assert (tmp_path / "rows.txt").read_text() == "".join(f"{row + 1}\n" for row in ROWS)
    assert np.array_equal(np.load(tmp_path / "rows.npy"), ROWS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", " ", ", ", ";", "\t", ",\n", ".0\n"])
def test_streamed_text_as_people_save_it(read, between, encoding):
    text = "Queens of 2024\n\nrow\n" + between.join(map(str, ROWS + 1)) + "\n\n"
    assert read(text.encode(encoding)) == ROWS.tolist()


@pytest.mark.parametrize("dtype", ["<i4", ">i8", "<u2"])
def test_any_integer_array(read, dtype):
    assert read(npy(ROWS.astype(dtype))) == ROWS.tolist()


def test_a_state_of_digits_longer_than_a_chunk(read):
    assert read(b"12" * 500 + b"\n") == [0, 1] * 500


@pytest.mark.parametrize(
    "text",
    [
        "2413",
        "N: 4, state: 2413\n",
        "[2, 4, 1, 3]",
        '"2"\n"4"\n"1"\n"3"',
        "2.000e+00\n4.000e+00\n1.000e+00\n3.000e+00",
        '{"rows": [1, 3, 0, 2]}',
        '{"state": "2413"}',
        ".Q..\n...Q\nQ...\n..Q.",
        "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0",
        "[1, 3, 0, 2]",
        "board = [1, 3, 0, 2]",
        "Solution 1: [2, 4, 1, 3]",
        repr(np.array([1, 3, 0, 2])),
        ">>> solve(4)\n[1, 3, 0, 2]\n>>> ",
        ",1,,\n,,,1\n1,,,\n,,1,",
        "2,,,\n4,,,\n1,,,\n3,,,",
        "Queens\n1\n3\n0\n2",
        "a2 b4 c1 d3",
        "My solution\nQc1, Qa2, Qd3 and Qb4.",
        "['A2', 'B4', 'C1', 'D3']",
        "```\na2 b4 c1 d3\n```",
        "N = 4\n2\n4\n1\n3",
        "----\n-Q--\n---Q\nQ---\n--Q-\n----",
        "2.0\n4.0\n1.0\n3.0",
        "\uff12\uff14\uff11\uff13",
        "\n".join(" ".join(f"{bit:e}" for bit in row) for row in np.eye(4)[[1, 3, 0, 2]]),
        "########\n2 4 1 3",
        "[. Q . .]\n[. . . Q]\n[Q . . .]\n[. . Q .]",
        "- X - -\n\n- - - X\n\nX - - -\n\n- - X -",
        "Title,,,,\n,,,,\n,,Q,,\n,,,,Q\n,Q,,,\n,,,Q,",
        str(np.eye(4, dtype=bool)[[1, 3, 0, 2]]),
        "2E+00\n4E+00\n1E+00\n3E+00",
        "0E+00,1,0,0\n0E+00,0,0,1\n1E+00,0,0,0\n0E+00,0,1,0",
        'Input: n = 4\nOutput: [[".Q..","...Q","Q...","..Q."]]',
        "Q1\n.Q..\n...Q\nQ...\n..Q.",
        "r2c1\nr4c2\nr1c3\nr3c4",
        "1Q2/3Q/Q3/2Q1",
        '[FEN "1q2/3q/q3/2q1 w - - 0 1"]',
        '[".Q..", "...Q", "Q...", "..Q."]',
        '[[".Q..","...Q","Q...","..Q."]]',
        ">>> board = ['.Q..',\n...          '...Q',\n...          'Q...',\n...          '..Q.']",
        json.dumps(list(map(list, [".Q..", "...Q", "Q...", "..Q."])), indent=2),
        repr(np.eye(4)[[1, 3, 0, 2]]),
        str(np.eye(4, dtype=int)[[1, 3, 0, 2]].tolist()),
    ],
)
def test_every_way_to_write_a_small_board(text):
    assert parse_rows(text, "text")[0].tolist() == [1, 3, 0, 2]


@pytest.mark.parametrize(
    "marks", ["Q.", "*.", "X-", "XO", "Q*", "#_", "10", "■□", "👑⬜", "Q ", "* "]
)
@pytest.mark.parametrize(
    ("between", "row"),
    [
        ("", "|{}|"),
        (" ", "| {} |"),
        (" | ", "{}"),
        (" | ", "{} |"),
        (" | ", "| {}"),
        (" | ", "| {} |\n-----------------"),
        ("|", "+-+-+-+-+-+\n|{}|"),
        ("][", "[{}]"),
        (",", "{},"),
        ("\t", "{}"),
    ],
)
def test_a_solution_as_programs_print_it(marks, between, row):
    solution = [0, 2, 4, 1, 3]
    cells = [[marks[solution[column] != r] for column in range(5)] for r in reversed(range(5))]
    drawing = "\n".join(row.format(between.join(line)) for line in cells)
    for text in (drawing, f"Solution 1:\n{drawing}\n\nFound in 0.01 s", f"{solution}\n{drawing}"):
        assert parse_rows(text, "text")[0].tolist() == solution


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no rows"),
        (b"1\n" * 300 + b"1x\n", "line 301, column 1: '1x'"),
        (b"1 " * 300 + b"-1", "line 1, column 601: '-1'"),
        (b"NaN\n1\n2\n", "line 1, column 1: 'NaN'"),
        (b"1.5 2", "'1.5' is not a row"),
        (b"2,,1,3", "column 4: an empty cell"),
        (b"1 4 0 2", "column 2 is 4, but .* one has row 0"),
        (b"[(1, 2), (2, 4), (3, 1), (4, 3)]", "column 10: a second list"),
        (b"[(0, 0), (1, 1), (2, 3), (3, 2)]", "a second list"),
        (b"a2 b4 c1 c3", "column 3 has 2 queens"),
        (b"a2 b4 c1 d5", "off the board"),
        (b"a2 b4 c1 d", "column 10: 'd' is no square"),
        (b"1Q2/3Q/K3/2Q1", "column 8: this FEN has a piece that is no queen"),
        (b"1Q2/3Q/Q2/2Q1", "one of them has 3 squares"),
        (b'[["Q.", ".Q"], [".Q", "Q."]]', "holds 2 boards"),
        (b"1 1 2 2\n1 3 3 2\n4 3 3 2\n4 4 3 2", "coloured regions"),
        (b"1 " + b"9" * 30, "column 2 is too large"),
        (b"1,2\n2,4\n3,1\n4,3\n", "8 numbers on 4 lines"),
        (b"4\n2\n4\n1\n3\n", "starts with 4, which may be N"),
        (b"Q.\n..", "column 2 has 0 queens"),
        (b"\x00\x01\x02\x03", "binary"),
        (npy(ROWS)[:-5], "998 rows of 1,000"),
        (npy(ROWS)[:30], "damaged"),
        (npy(ROWS + 1), "off the board"),
        (npy(np.zeros(3)), "array of float64"),
        (npy(np.zeros((2, 2), dtype=int)), "one-dimensional"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_told_the_place_and_the_cause(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("n", [2, 3, 11, 120, 1000])
@pytest.mark.parametrize("between", ["\n", " "])
def test_numbers_such_as_10_and_11_are_no_drawing(between, n, first):
    rows = [int(row) for row in ROWS if row < n]
    found, notes = parse_rows("Queens\n" + between.join(str(row + first) for row in rows), "text")
    assert found.tolist() == rows
    assert ("counted from 0" in notes[-1]) == (first == 0)


@given(st.text() | st.text('0123 ,\n.eQ{}[]"/a\xa0é'))
def test_any_text_is_a_board_or_an_input_error(text):
    with contextlib.suppress(InputError):
        rows = parse_rows(text, "text")[0]
        assert 0 <= rows.min() <= rows.max() < len(rows)
