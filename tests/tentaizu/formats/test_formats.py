import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backtrail import InputError
from backtrail.io.text import read_text
from backtrail.tentaizu import FORMATS, Board, parse, to_address, to_text
from backtrail.tentaizu import read_boards as read
from tests.support import shared, shared_records
from tests.tentaizu.oracles import CLASSIC

NUMBERS = [[int(c) if c != "." else -1 for c in row] for row in CLASSIC]


@pytest.mark.parametrize(
    ("text", "format", "rows", "total"),
    [
        ("2 3 1\n- 1 #\n# - -", "janko", [".1?", "?.."], 1),
        ("Title\n2 2 1\n\n# #\n1 -\nby someone", "janko", ["??", "1."], 1),
        ("3 3 1\n- 1 -\n- - -", "grid", ["331", ".1.", "..."], None),
        ("4x2x3\nHHHH\n1?F2\nSaved by a game", "mine", ["....", "1.*2"], 3),
        ("2x2x1\n.....", "grid", ["2x2x1", "....."], None),
        ("# A puzzle\n#\n2\n3\n1..\n# ...\n...\n#", "hakank", ["1..", "..."], None),
        ("7\n7\n" + "\n".join(CLASSIC), "hakank", CLASSIC, None),
        ("2\n1\n.", "grid", ["2", "1", "."], None),
        ("2,3,1\n,,\n,,", "grid", ["231", "...", "..."], None),
        ("https://puzz.link/p?mines/3/2/1g.", "address", ["1.?", "..."], None),
        ("See <http://pzv.jp/p.html?mines/2/1/g1/>", "address", [".1"], None),
        ("https://puzz.link/p?mines%2F7%2F7%2F&from=mail", "address", ["." * 7] * 7, None),
        ("https://puzz.link/p?mines_play/2/1/1g", "address", ["1."], None),
        ("pzv.jp/p.html?type=player&mines/2/1/1g", "address", ["1."], None),
        ("Try https://puzz.link/p?mines/2/1/1g.", "address", ["1."], None),
        ("Try (https://puzz.link/p?mines/2/1/1./).", "address", ["1?"], None),
        ("Try https://puzz.link/p?mines/2/1/1./.", "address", ["1?"], None),
        ("Try https://puzz.link/p?mines/2/1/1.", "address", ["1?"], None),
        ("Solved https://puzz.link/p?mines/2/1/1g?", "address", ["1."], None),
        ("stars: 1\nhttps://puzz.link/p?mines/2/1/1", "address", ["1."], 1),
        ('{"id": "a\\"b", "rows": ["1.", "?*"], "total": 1}', "literal", ["1.", "?*"], 1),
        (json.dumps({"rows": CLASSIC, "total": None}), "literal", CLASSIC, None),
        ("total = 2\npuzzle = [[1, None], [' ', '.']]", "literal", ["1.", ".."], 2),
        ("[[1]]", "literal", ["1"], None),
    ],
)
def test_a_format_is_found_from_the_content(text, format, rows, total):
    (reading,) = read(text)
    assert (reading.format, reading.board) == (format, Board(rows, total))
    assert parse(text, format=format) == [reading.board]


@pytest.mark.parametrize(
    "text",
    [
        repr(CLASSIC),
        repr(tuple(map(tuple, CLASSIC))),
        json.dumps(NUMBERS, indent=2).replace("-1", "null"),
        repr(NUMBERS).replace("-1", "None"),
        repr([list(row) for row in CLASSIC]).replace(".", " "),
        repr(np.array(NUMBERS)),
        str(np.array(NUMBERS, float)),
        ">>> puzzle = " + repr(NUMBERS).replace("], ", "],\n... ") + "\n>>> ",
        ">>> puzzle = [\n... " + repr(CLASSIC)[1:] + "\n...\n>>> solve(puzzle)\n[(0, 1), (0, 4)]",
        ">>> puzzle\n" + repr(NUMBERS).replace("], ", "],\n "),
        "In [1]: puzzle = " + repr(NUMBERS).replace("], ", "],\n   ...: "),
        "\n".join(repr(list(row)) for row in CLASSIC),
        "int[][] board = new int[][] " + repr(NUMBERS).replace("[", "{").replace("]", "}") + ";",
        f"[] = solve(puzzle)\ninput = {CLASSIC}\nsolution = [(0, 1), (0, 4)]",
        repr([row.replace(".", " ") for row in CLASSIC]),
        repr([" ".join(row) for row in CLASSIC]),
        "# Homework\npuzzle: list[list[str]] = [  # the board\n"
        + "".join(f"    {list(row)},  # a row\n" for row in CLASSIC)
        + "]\nprint(solve(puzzle))\n",
    ],
)
def test_literals(text):
    (board,) = parse(text)
    assert board == Board(CLASSIC)
    assert board.total_assumed


@pytest.mark.parametrize(
    "text",
    [
        '[["1.", ".."], ["9.", ".."], ["2.", ".."]]',
        '["1.", ".."]\n[["1", "."], [".", 9]]\n["2.", ".."]',
        '{"rows": ["1.", ".."]}\n{"rows": ["1.", \n{"rows": ["2.", ".."]}',
        "a = ['1.', '..']\nb = ['1.',, '..']\nc = ['2.', '..']",
        "puzz.link/p?mines/2/2/1\npuzz.link/p?mines/2/2/9\npuzz.link/p?mines/2/2/2",
        "2 2 1\n1 -\n- -\n\n3 2 1\n1 -\n- -\n\n2 2 1\n2 -\n- -",
    ],
)
def test_a_bad_board_does_not_lose_the_others(text):
    assert [r.board and r.board.rows for r in read(text)] == [("1.", ".."), None, ("2.", "..")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2 1\n- 1\n- -", r"line 1, column 1: this header gives 3×2 .* the grid is 2×2"),
        ("2x3x1\nHH\n1H", "this header gives 3×2"),
        ("2x1x1\nHH\nHH", "this header gives 1×2"),
        ("3\n3\n1..\n...", "this header gives 3×3"),
        ("2 2 1\n- 9\n- -", "line 2, column 3: '9' is no hint"),
        ("400x2x10\nHH", "over the limit"),
        ("https://puzz.link/p?nurikabe/5/5/g", "'nurikabe' puzzle"),
        ("https://puzz.link/p?mines/2/2/k", "column 31: the address goes on past its 4 cells"),
        ("https://puzz.link/p?mines/2/2/a", "'a' has no place"),
        ("https://puzz.link/p?mines/2", "gives no size"),
        ("https://puzz.link/p?mines/999999/2/", "over the limit"),
        ("[[1, 2],\n [3, 9]]", "line 2, column 6: '9' is no hint"),
        ("[[1, 2], [3, 4],\n [3]]", "line 2, column 5: this row has 1 cell"),
        ('["1.",\n ".o"]', "line 2, column 4: 'o' is no cell"),
        ("[[1, True]]", "'True' is no cell"),
        ("[[1, 2],\n [3, 4]", "line 1, column 1: this \\[ is never closed"),
        ("[" * 5000, "too deep"),
        ('{"cells": 3}', 'no "rows"'),
        ('{"rows": ["1."], "total": -2}', "the total is a whole number"),
        ("1..\n[[1, 2]]", "outside the list"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_placed_and_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_a_format_can_be_forced():
    text = "1 3 1\n- - -"
    assert parse(text) == [Board(["..."], 1)]
    assert parse(text, format="grid") == [Board(["131", "..."])]
    for format in set(FORMATS) - {"janko", "grid"}:
        with pytest.raises(InputError, match="line 1"):
            parse(text, format=format)
    with pytest.raises(InputError, match="no format 'csv'"):
        parse(text, format="csv")


def test_parse_takes_only_text():
    with pytest.raises(InputError, match="not a list"):
        parse(CLASSIC)


@pytest.mark.parametrize("unit", ["9\n\n", "word\n\n", "[[9]]\n", "stars: 1\n", "1", "[1,"])
def test_a_long_bad_text_is_given_up_early(unit):
    readings = list(read(unit * 200_000))
    assert 0 < len(readings) < 200
    assert all(reading.error for reading in readings)


def test_files_as_their_authors_saved_them():
    known = {tuple(record["rows"]) for record in shared_records("tentaizu/boards.jsonl")}
    known |= {tuple(record["rows"]) for record in shared_records("tentaizu/counts.jsonl")}
    totals = {
        "contest.txt": [10] * 2,
        "contest_crlf.txt": [10] * 2,
        "dashes.board": [10],
        "hakank.txt": [None],
        "janko_with_holes.txt": [41],
        "midgame.mine": [99],
        "no_count_line.txt": [10] * 5,
        "puzzlink_urls.txt": [None] * 6,
    }
    for name, expected in totals.items():
        boards = parse(read_text(shared(f"tentaizu/formats/{name}")))
        assert [board.total for board in boards] == expected
        assert {boards[0].rows, boards[0].without_marks().rows} & known, name


def boards(symbols):
    rows = st.integers(1, 25).flatmap(
        lambda width: st.lists(
            st.text(symbols, min_size=width, max_size=width), min_size=1, max_size=5
        )
    )
    return st.builds(Board, rows, st.none() | st.integers(0, 200))


@pytest.mark.slow
@given(st.lists(boards("012345678.?*x"), min_size=1, max_size=3))
def test_what_is_written_reads_back(written):
    assert parse(to_text(written)) == written


@pytest.mark.slow
@given(boards("0128.........?"))
def test_an_address_reads_back(board):
    address = to_address(board)
    assert not address.endswith(".")
    assert parse(address) == parse(f"See {address}.") == [Board(board.rows, None)]


def test_a_dot_that_may_be_a_full_stop_is_told():
    (reading,) = read("https://puzz.link/p?mines/3/2/1g.")
    assert "If it is a full stop" in reading.remarks[0]


PIECES = [
    *"0123789.?*xHFm⬜#-_ ,;|\t\n\n\n\r[](){}'\":=/",
    *["stars:", "any", "None", "-1", '"rows"', "2x2x1", "2 2 1", "puzz.link/p?mines/", "Title"],
    *[">>> ", "... ", "0 1 2 3", "0 | ", "1 | ", "-- --"],
]


@pytest.mark.slow
@settings(max_examples=600)
@given(
    st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from([None] * 6 + list(FORMATS)),
)
def test_any_text_gives_boards_or_one_line_errors(text, format):
    readings = list(read(text, format=format))
    assert readings
    for reading in readings:
        if reading.board:
            assert parse(str(reading.board)) == [reading.board]
        else:
            assert reading.error.startswith("line ")
            assert len(reading.error.splitlines()) == 1
