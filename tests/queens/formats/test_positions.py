import contextlib
import re
import tracemalloc

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backtrail import InputError
from backtrail.cli.queens.boards import board_text
from backtrail.io.text import read_text
from backtrail.queens import Position, parse_positions
from tests.support import shared, shared_records

EXPECTED = Position.checked(4, [(1, 0)], [(3, 2)])


def positions(text, diagonals=None, symbols=None):
    readings = parse_positions(text, "board.txt", diagonals, symbols)
    return [Position.checked(r.n, r.placed, r.blocked) for r in readings]


@pytest.mark.parametrize(
    "text",
    [
        "..x.\n....\nQ...\n....",
        "My board\n\n  . . X .\n  . . . .\n  q . . .\n  . . . .\n\n",
        "--#-\n----\n♛---\n----",
        ",,x,\n,,,\nQ,,,\n,,,\n",
        '"."; "."; "x"; "."\n.;.;.;.\nQ;.;.;.\n.;.;.;.\n;;;\n',
        "\t\tx\t\n\t\t\t\nQ\t\t\t\n\t\t\t\n",
        "+-+-+-+-+\n| | |x| |\n| | | | |\n+-+-+-+-+\n|Q| | | |\n| | | | |\n+-+-+-+-+",
        "  a b c d\n4 . . x . 4\n3 . . . . 3\n2 Q . . . 2\n1 . . . . 1",
        "1 . . . .\n2 Q . . .\n3 . . . .\n4 . . x .",
        "  0 1 2 3\n0 . . . .\n1 Q . . .\n2 . . . .\n3 . . x .",
        "# My board\n#\n########\n..x.\n....\nQ...\n....\n-",
        "#\n0 0 x 0\n0 0 0 0\n1 0 0 0\n0 0 0 0",
        "0 0 x 0\n0 0 0 0\nQ 0 0 0\n0 0 0 0",
        "4 0 0 x 0\n3 0 0 0 0\n2 1 0 0 0\n1 0 0 0 0",
        "Week 3,,,\n,,,\n0,0,x,0\n0,0,0,0\n1,0,0,0\n0,0,0,0\n,,,",
        "..*.\n....\nQ...\n....",
        "o o x o\no o o o\nQ o o o\no o o o",
        "[. . x .]\n[. . . .]\n[Q . . .]\n[. . . .]",
        ". . x .\n\n. . . .\n\nQ . . .\n\n. . . .",
        ",,x,,\n,,,,\nQ,,,,\n,,,,\n",
        'board = ["..x.", "....", "Q...", "...."]',
        "N = 4\nqueens: a2\nblocked: c4",
        "Board 4x4\nQueens:\na2\nBlocked:\nc4",
        "size 4\nblocked: c4\na2",
        '{"n": 4, "placed": [[1, 0]], "blocked": [[3, 2]]}',
        "language ESSENCE' 1.0\n$ a remark\nletting n be 4\nletting init = [[0,1]]\n"
        "letting blocks = [[3,4],\n]",
    ],
)
def test_every_way_to_write_a_position(text):
    assert positions(text) == [EXPECTED]


def test_a_matrix_of_noughts_and_ones():
    assert positions("0 0 0\n1 0 0\n0 0 0") == [Position.checked(3, [(1, 0)])]


@pytest.mark.parametrize("n", [1, 2, 9, 10, 26, 60])
def test_our_own_board_reads_back(n):
    blocked = [(0, n - 1)] if n > 1 else []
    text = click.unstyle(board_text([n - 1, *[None] * (n - 1)], blocked=blocked))
    assert positions(text) == [Position.checked(n, [(n - 1, 0)], blocked)]


def test_a_file_may_hold_several_boards():
    assert [len(position.placed) for position in positions("Q.\n..\n\n..\n..")] == [1, 0]


def test_excluded_diagonals():
    text = "n = 3\nnumdiags = 2\ndiags = [[1, 1], [3, 0]]"
    assert positions(text)[0].blocked == {(0, 1), (1, 0), (1, 2)}
    assert positions(text, diagonals=1)[0].blocked == {(0, 1), (1, 0)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no drawn board"),
        (".o.\n...\n...", "`queen=o` or `blocked=o`"),
        (".X..\n...X\nX...\n..X.", "`queen=X` or `blocked=X`"),
        ("Q##\n###\n###", "`free=#` or `blocked=#`"),
        (",,,\n,Q,,\n,,,\n,,,\n,,,", "5 rows of 4 squares"),
        ("AABB\nACCB\nDCCB\nDDCB", "coloured regions. That is another puzzle"),
        ("[[0, 0, 1, 1], [0, 2, 2, 1], [3, 2, 2, 1], [3, 3, 2, 1]]", "coloured regions"),
        ("Queens 12\n🟥🟥🟦🟦\n🟥🟩🟩🟦\n🟨🟩🟩🟦\n🟨🟨🟩🟦", "coloured regions"),
        ('{"n": 4, "regions": [[0]]}', "coloured regions"),
        ("Q1 . . .\n. . . .\n. . . .\n. . . .", "'Q1' is not a square"),
        ("N = 4\ne1", "off the board"),
        ("....\n...\n....\n....", "line 2, column 4: this row has 3 cells"),
        ("..K.\n....\n....\n....", "line 1, column 3: 'K'"),
        ("..\n..\n..\n..", "4 rows of 2 squares"),
        ("3 ..\n1 ..", "no drawn board"),
        ("letting n = 4\nletting blocks = [[1,1],\n[0,2]]", "line 3, column 1: .* out of range"),
        ("letting n = 4\nletting init = [[1,1],\n[2]]", "line 3, column 1: init must be a list"),
        ("letting n = 4\nletting block = [[1,1]]", "line 2, column 9: 'block' is unknown"),
        ("letting init = []", "does not set n"),
        ("n = 99999999\ndiags = [[1, 1]]", "limit of 500"),
        ("n = 4\nnumdiags = 2\ndiags = [[1, 1]]", "numdiags is 2"),
        ('{"n": 4, "queens": []}', '"placed" or "blocked"'),
        ('{"n": 4,', "line 1, column 9: this is not valid JSON"),
    ],
)
def test_a_bad_file_is_told_the_place_and_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        positions(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("unit", "times", "limit"),
    [
        (". . . . . . . .\n", 10**6, "250,000 lines"),
        (". . . . . . . .\n", 10**5, "line 1025, .* 1024×1024"),
        (".", 10**7, "line 1, .* 1024×1024"),
        ("[1,1],", 3 * 10**6, "2,500,000 squares"),
    ],
)
def test_a_huge_file_is_refused_before_it_fills_the_memory(unit, times, limit):
    text = unit * times
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=limit):
            positions(text)
        assert tracemalloc.get_traced_memory()[1] < 3 * len(text)
    finally:
        tracemalloc.stop()


def test_every_line_that_is_not_read_is_named():
    (reading,) = parse_positions("#\n42\n  a b\n2 Q .\n1 . .\nAny idea?", "board.txt")
    assert reading.notes == ["Skipped the text on lines 1, 2 and 6 of board.txt."]


def test_named_squares_stand_on_a_chess_board_unless_they_need_more():
    assert [positions(text)[0].n for text in ("b4", "b4 j2", "N=12\nb4")] == [8, 10, 12]


pieces = [*'Qx.014/a ,|\n[]{}"', "n = 2", "init = ", "diags = ", "[1,1]", '"n":2', '"placed":']


@pytest.mark.slow
@given(st.text() | st.lists(st.sampled_from(pieces)).map("".join))
def test_any_text_is_a_position_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert all(position.n >= 1 for position in positions(text))


@pytest.mark.slow
def test_csplib_files_give_the_reference_positions():
    compared = 0
    for record in shared_records("queens/completion.jsonl"):
        if match := re.fullmatch(r"asp-(\d+)-(\d+)", record["id"]):
            name, first = f"prob080/blockedqueens.{match[1]}.{match[2]}.param", None
        elif match := re.fullmatch(r"(diag-.*)-first(\d+)", record["id"]):
            name, first = f"prob079/{match[1]}.param", int(match[2])
        else:
            continue
        expected = Position.checked(record["n"], record["placed"], record["blocked"])
        assert positions(read_text(shared(f"queens/{name}")), first) == [expected]
        compared += 1
    assert compared == 32


def test_a_mark_that_was_taken_for_a_blocked_square_is_told():
    assert "X for a blocked square" in parse_positions("X..\n...\n...", "board.txt")[0].notes[0]


@pytest.mark.parametrize("mark", "*#")
def test_a_whole_row_may_be_reserved(mark):
    (position,) = positions(f"{mark * 4}\n....\n....\n....")
    assert position.blocked == {(3, column) for column in range(4)}


def test_symbols_that_are_given():
    assert positions("ooZo\noooo\nXooo\noooo", symbols="queen=X,blocked=Z,free=o") == [EXPECTED]


@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "cp1252", "gb18030", "cp949", "big5"])
def test_a_middle_dot_in_any_code_page(encoding):
    assert positions("··x·\n····\nQ···\n····".encode(encoding)) == [EXPECTED]
