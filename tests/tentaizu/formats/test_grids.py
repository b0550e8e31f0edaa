import json
from contextlib import suppress
from itertools import product

import pytest

from backtrail import InputError
from backtrail.tentaizu import Board, parse
from backtrail.tentaizu import read_boards as read
from tests.tentaizu.oracles import CLASSIC

CLEAN = "\n".join(CLASSIC) + "\n"
BOARD = Board(CLASSIC)


def table(delimiter, blank=".", cell="{}", row="{}", rows=CLASSIC):
    lines = (delimiter.join(cell.format(c.replace(".", blank)) for c in text) for text in rows)
    return "".join(row.format(line) + "\n" for line in lines)


def numbered(text, delimiter, start):
    top = delimiter.join(["", *map(str, range(start, start + 7))])
    rows = (f"{n}{delimiter}{row}" for n, row in enumerate(text.splitlines(), start))
    return "\n".join([top, *rows])


def labelled(pattern, delimiter):
    rows = enumerate(table(delimiter).splitlines())
    return "".join(pattern.format(n=n, letter="ABCDEFG"[n], row=row) + "\n" for n, row in rows)


AS_SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "no last newline": CLEAN.strip(),
    "blank lines around": f"\n \n{CLEAN}\n\n  \n",
    "indented": table("", row="    {}  "),
    "stray tabs": "\t\n" + table("", row="\t{}\t") + "\t\n",
    "dashes": table("", "-"),
    "underscores": table(" ", "_"),
    "minus one": table(" ", "-1"),
    "aligned": table(" ", "-1", "{:>3}"),
    "ellipses": CLEAN.replace("...", "…"),
    "full width": CLEAN.replace("3", "\uff13").replace(".", "\uff0e"),
    "no-break spaces": table("\xa0"),
    "quoted rows": table("", row='"{}"'),
    "quoted rows with commas": table("", row="'{}',"),
    "quoted spaced rows": table(" ", row='"{}"'),
    "quoted csv rows": table(",", row='"{}"'),
    "curly quotes": table(",", cell="\u201c{}\u201d"),
    "comma and space": table(", "),
    "trailing commas": table(",", row="{},"),
    "an empty first column": table(";", row=";{}"),
    "doubled tabs": table("\t\t"),
    "decimals": table(",", "").replace("1", "1.0").replace("3", "3.0"),
    "exponents": table(" ", "-1").replace("1", "1.000e+00").replace("3", "3e+00"),
    "a stray empty line": CLEAN.replace("\n", "\n \n", 1),
    "question marks and trailing commas": table(",", "?", row="{},"),
    "data frame": numbered(table(",", ""), ",", 0),
    "numbered": numbered(table(" "), " ", 1),
    "ruler and rule": "    0 1 2 3 4 5 6\n    -- -- -- -- --\n" + labelled("{n} | {row}", " "),
    "ruler and corner": "  | 0 1 2 3 4 5 6\n--+--------------\n" + labelled("{n} | {row}", " "),
    "packed ruler": "  0123456\n" + labelled("{n} {row}", ""),
    "ruler alone": "1 2 3 4 5 6 7\n-------------\n" + table(" "),
    "packed ruler alone": "1234567\n=======\n" + CLEAN,
    "packed ruler with no rule": "1234567\n" + CLEAN,
    "unmarked labels alone": labelled("{n} {row}", " "),
    "ruled frame, dashes": " |0123456|\n-|-------|\n"
    + labelled("{n}|{row}|", "").replace(".", "-"),
    "frame, dashes": table("", "-", row="|{}|"),
    "rules above and below": f"-------\n{CLEAN}-------\n",
    "markdown with short rules": "| " * 7 + "|\n" + "|-" * 7 + "|\n" + table(" | ", row="| {} |"),
    "labels alone": labelled("{n}: {row}", ""),
    "labels all round": "  a b c d e f g\n" + labelled("{n} {row} {n}", " ") + "  a b c d e f g",
    "letters for rows": "  1 2 3 4 5 6 7\n" + labelled("{letter} {row}", " "),
    "ruler below": labelled("{n} {row}", " ") + "  0 1 2 3 4 5 6",
    "framed ruler": "   0 1 2 3 4 5 6\n +---+\n" + labelled("{n}| {row} |", " ") + " +---+",
    "ruled table": "| |0|1|2|3|4|5|6|\n" + labelled("|{n}|{row}|", "|").replace(".", " "),
    "frame": "┌───────┐\n" + table(" ", row="│ {} │") + "└───────┘",
    "padding in a margin": ",,,,,,,\n" + table(",", row=",{}") + ",,,,,,,\n",
    "markdown": "|a|b|c|d|e|f|g|\n" + "|---" * 7 + "|\n" + table(" | ", " ", row="| {} |"),
    "fenced": f"```\n{CLEAN}```\n",
    "count": "1\n" + CLEAN,
    "count and gap": "1\n\n" + CLEAN,
    "size": "7x7\n" + CLEAN,
    "size and gap": "7 7\n\n" + CLEAN,
    "underlined title": "Classic\n-------\n" + CLEAN,
    "padded title": "Puzzle 12,,,,,,\n" + table(",", ""),
    "padded total": "stars: 10;;;;;;\n" + table(";", ""),
    "total in a cell": "Stars,10,,,,,\n" + table(",", ""),
    "total and gap": "STARS = 10\n\n" + CLEAN,
    "total above title": "stars: 10\nClassic\n" + CLEAN,
    "sep line": "sep=;\n" + table(";", ""),
    "footer": CLEAN + "Source: a newspaper\n",
    "comment among rows": CLEAN.replace("...2...\n", "# middle\n...2...\n"),
    "discord": table(" ", "⬜", "||{}||"),
    "discord's names": table("", ":blue_square:", "||{}||").replace("1", ":one:"),
    "rules around question marks": f"-------\n{table('', '?')}-------\n",
    "rules around dashes": f"-------\n{table('', '-')}-------\n",
    "comments of digits": f"# 1 2 3\n# 4 5 6\n\n{CLEAN}\n#0101\n#1000",
    "a title and an empty row": "Week 3,,,,,,\n,,,,,,\n" + table(",", ""),
    "a separator after each row": table(";", "", row="{};"),
    "a margin": ",,,,,,,\n" + table(",", "", row=",{}"),
    "empty rows below": table("\t", "") + "\t\t\t\t\t\t\n" * 3,
    "a count in a sheet": "1,,,,,,\n" + table(",", ""),
    "a size in a sheet": "7,7,,,,,\n" + table(",", ""),
    "bars and dashes": table(" | ", " ", row="| {} |\n" + "-" * 29),
    "bars between cells alone": table(" | ", " "),
    "a frame around spaces": table(" ", " ", row="| {} |"),
    "rows in brackets": table(" ", row="[{}]"),
    "cells in brackets": table("", " ", "[{}]"),
    "a word in the corner": "r/c 0 1 2 3 4 5 6\n" + labelled("{n} {row}", " "),
    "X for a blank": table(" ", "X"),
    "quoted in a mail": table("", row="> {}"),
    "its side": "7\n" + CLEAN,
    "a year": "2024\n" + CLEAN,
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "commented address": "# https://puzz.link/p?mines/2/2/3\n" + CLEAN,
}
AS_SAVED |= {
    f"{delimiter!r} {blank!r} {cell}": table(delimiter, blank, cell)
    for delimiter in ",;\t "
    for blank in (".", "", "-")
    for cell in ("{}", '"{}"')
    if (delimiter, blank, cell) != (" ", "", "{}")
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_grid_as_people_save_it(name):
    assert parse(AS_SAVED[name]) == [BOARD]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "title",
    [
        "Classic",
        "Puzzle1",
        "Level 3",
        "No. 12",
        "Day 1",
        "My game",
        "HW 3",
        "M. Fox",
        "#12",
        "# 7x7",
        "--- Puzzle 1 ---",
        "[Easy] Monday (10 stars)",
        "Tentaizu, 7x7; hard",
        "Stars of the week",
        "Stars 7x7",
        "2024-05-01",
        "天体図 1",
        "=======",
    ],
)
def test_a_title_is_skipped_and_reported(title, gap):
    (reading,) = read(title + gap + CLEAN)
    assert (reading.board, reading.skipped) == (BOARD, ((1, title),))


@pytest.mark.parametrize(
    "row", ["l....3.", "1..o.3.", "1....9.", "1...3.", "1abc.3.", "ooooooo", "#....3."]
)
@pytest.mark.parametrize("delimiter", ["", " ", ","])
def test_a_mistyped_outer_row_is_no_title(row, delimiter):
    with pytest.raises(InputError, match="line 1, column"):
        parse(table(delimiter, rows=[row, *CLASSIC[1:]]))
    with pytest.raises(InputError, match="line 7, column"):
        parse(table(delimiter, rows=[*CLASSIC[:6], row]))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_line_of_delimiters_is_a_row_where_blanks_are_empty_cells(delimiter):
    rows = ["1..", "...", "...", "..1"]
    assert parse(table(delimiter, "", rows=rows)) == [Board(rows)]
    assert parse("Easy\n----\n\n#\n" + table(delimiter, "", rows=rows)) == [Board(rows)]
    square = ["...", ".1.", "..."]
    assert parse(table(delimiter, "", rows=square)) == [Board(square)]


@pytest.mark.parametrize("blank", ".-#?")
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    ("sheet", "boards"),
    [
        ("{pad}{grid}{pad}{pad}", 1),
        ("Week 3{pad}{pad}{grid}{pad}", 1),
        ("{pad}stars: 10\n{pad}{grid}", 1),
        ("{grid}{pad}{grid}", 2),
    ],
)
def test_a_line_of_delimiters_is_padding_where_blanks_are_written(sheet, boards, delimiter, blank):
    readings = list(read(sheet.format(pad=delimiter * 6 + "\n", grid=table(delimiter, blank))))
    assert [reading.board for reading in readings] == [BOARD] * boards


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1..\n..\n...", "line 2, column 3: this row has 2 cells, but line 1 has 3"),
        ("  1 2 3 4\n1 . . . .\n3 . . . .", "line 1, column 10: this row has 4 cells"),
        ("1..\n....\n...", "line 2, column 4: this row has 4 cells"),
        ("\n\n1..\n.9.", "line 4, column 2: '9' is no hint"),
        ("1,,\n,,12", "line 2, column 3: '12' is no hint"),
        ("1 . .\n. . o", "line 2, column 5: 'o' is no cell"),
        ("1ooo3\n.....\n.....", "line 1, column 2: 'o' is no cell"),
        ("1..\nsome words\n...", "line 2, column 1: words stand among the rows"),
        (table("", " "), "line 1, column 2: these spaces may be blank cells"),
        (table(" ", ""), "write . for each blank"),
        ("stars: ten\n1..", "line 1, column 8: 'ten' is no number of stars"),
        ("stars: -1\n1..", "no number of stars"),
        ("1..\nstars: 1", "line 2, column 1: no grid follows"),
        ("3\n" + CLEAN, "announces 3 boards, but the text has 1"),
        ("." * 301, "line 1, column 301: the board is over the limit of 300×300"),
        ("..\n" * 301, "line 301, column 1: the board is over the limit"),
        ("..\n" * 5000, "line 301, column 1: the board is over the limit"),
        (CLEAN.replace("\n", "  # the top\n", 1), "line 1, column 8"),
        ('board = """' + CLEAN, "line 1, column 1"),
        ("1...\n....\n=====\n2...\n....", "line 3, column 1: a rule stands among the rows"),
        ("", "there is no board"),
        ("Dear diary", "'Dear diary' is no row"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_is_placed_and_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [
        f"{CLEAN}\n{CLEAN}",
        f"2\n{CLEAN}\n{CLEAN}",
        f"2\n{CLEAN}{CLEAN}",
        f"1\n{CLEAN}\n2\n{CLEAN}",
        f"Monday\n{CLEAN} \nTuesday\n\n{CLEAN}",
        f"stars: 10\n{CLEAN}stars: 10\n{CLEAN}",
        f"{table(',', '')}\n{table(' ')}",
        f"{table(',', '')},,,,,,\n{table(',', '')}",
        f"{CLEAN}==========\n{CLEAN}",
        f"# Monday\n{CLEAN}# Tuesday\n{CLEAN}",
        f"Monday\n{CLEAN}Tuesday\n{CLEAN}",
    ],
)
def test_several_boards(text):
    assert parse(text) == [BOARD, BOARD]


def test_a_total_belongs_to_one_board():
    boards = parse(f"stars: any\n{CLEAN}\n{CLEAN}\nstars: 3\n1..")
    assert [(b.total, b.total_assumed) for b in boards] == [(None, False), (10, True), (3, False)]


def test_a_total_needs_no_colon():
    assert parse(f"stars 9\n{CLEAN}Total any\n{CLEAN}") == [Board(CLASSIC, 9), Board(CLASSIC, None)]


def test_a_decimal_point_raises_no_doubt():
    (reading,) = read(AS_SAVED["decimals"])
    assert reading.remarks == ()


def test_one_row_boards_stay_apart():
    assert len(parse("1...\n\n" * 4)) == 4
    assert len(parse("1..\n\n.1.\n\n..1")) == 3


@pytest.mark.parametrize(
    "bad", ["1.\n.9", "1.\n...", "abb\naab\nbbc", "stars: x\n1.", "..\n" * 2000], ids=len
)
def test_a_bad_board_does_not_lose_the_others(bad):
    assert [r.board for r in read(f"{CLEAN}\n{bad}\n\n{CLEAN}")] == [BOARD, None, BOARD]


@pytest.mark.parametrize(
    ("text", "both", "size", "rows"),
    [
        (",,\n1,,\n,,1\n,,", "4×3 or.* 2×3", (4, 3), ["...", "1..", "..1", "..."]),
        (",,\n1,,\n,,1\n,,", "4×3 or.* 2×3", (2, 3), ["1..", "..1"]),
        ("1....\n.....\n\n..2..\n\n.....\n....1", "5×5, or 3", (5, 5), None),
        ("1,.,.,.\n.,.,.,.\n,,,\n.,.,.,1", "3×4, or 2", (3, 4), ["1...", "....", "...1"]),
    ],
)
def test_two_sizes_are_both_shown_and_the_option_picks_one(text, both, size, rows):
    with pytest.raises(InputError, match=both) as caught:
        parse(text)
    assert caught.value.option == "size"
    expected = [Board(rows or text.split())]
    assert parse(text, size=size) == parse("{}x{}\n".format(*size) + text) == expected


def test_a_size_that_the_grid_cannot_have():
    with pytest.raises(InputError, match=r"size is given as 6×7 .* the grid is 7×7"):
        parse(CLEAN, size=(6, 7))


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (CLEAN.replace("...2...\n", "\n...2...\n"), "the rows make one board"),
        (table(",", "", row="{},"), "taken to be 7×7"),
        (AS_SAVED["numbered"], "labels"),
    ],
    ids=range(3),
)
def test_how_the_cells_were_found_is_told(text, remark):
    (reading,) = read(text)
    assert [remark in said for said in reading.remarks] == [True]


def test_a_spreadsheet_does_not_save_an_empty_last_row():
    rows = ["...1.3.", "12....2", ".2.1...", "...31..", "...2..3", "..1....", "......."]
    assert parse(table(",", "", rows=rows[:-1])) == [Board(rows)]
    assert parse("Week 3,,,,,,\n,,,,,,\n" + table(",", "", rows=rows[:-1])) == [Board(rows)]


def test_a_row_with_one_hint_is_no_header():
    rows = ["1..", "...", "2.."]
    assert parse(table("|", " ", row="|{}|\n+-+-+-+", rows=rows)) == [Board(rows)]


def test_rules_of_dashes_are_no_rows_of_blanks():
    board = "??1??\n?????\n1???1"
    assert (
        parse(f"-----\n{board}\n-----") == parse(board) == [Board(board.replace("?", ".").split())]
    )


PAGES = [
    "utf-8",
    "utf-16",
    "cp932",
    "gb18030",
    "cp949",
    "big5",
    *map("cp{}".format, range(1250, 1259)),
]
SIGNS = [str.maketrans(".", blank) for blank in "·•・–—□"] + [
    str.maketrans(".*", "·★"),
    str.maketrans("012.*", "\uff10\uff11\uff12\uff0e\uff0a"),
    str.maketrans("012.*", "\uff10\uff11\uff12・★"),
]


@pytest.mark.parametrize("encoding", PAGES)
def test_the_signs_of_a_tiny_board_read_the_same_in_every_code_page(encoding):
    tried = 0
    for rows, signs, delimiter in product(
        (["1."], ["..", "1.", ".."], ["....", "*2*."]), SIGNS, ("", " ")
    ):
        with suppress(UnicodeEncodeError):
            data = table(delimiter, rows=rows).translate(signs).encode(encoding)
            assert parse(data) == [Board(rows)], data
            tried += 1
    assert tried >= 12


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "inf", "about 1"])
def test_a_bad_cell_makes_the_top_row_no_comment_or_title(cell):
    with pytest.raises(InputError, match=f"line 1, column 1: '{cell}' is no cell"):
        parse(cell + table(",", "")[1:])


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_letters_and_signs_between_boards_are_no_boards(gap):
    names = ["E", "F", "H", "Hm", "⭐⭐⭐", "■■", "---"]
    assert parse("\n".join(name + gap + CLEAN for name in names)) == [BOARD] * len(names)


def test_the_projects_own_file_has_no_ruler():
    board = Board(["1234", "...."], 3)
    assert parse(str(board)) == [board]


SHEET = table(",", "")
PAIRED = [row + row for row in CLASSIC]


@pytest.mark.parametrize(
    ("text", "boards"),
    [
        ("".join(CLASSIC), 1),
        (("".join(CLASSIC) + "\n") * 3, 3),
        (repr(list("".join(CLASSIC))), 1),
        (CLEAN * 2, 2),
        (table(" ", rows=PAIRED), 2),
        (table(",", "", rows=[f"{row}.{row}" for row in CLASSIC]), 2),
        (f"2,,,,,,\n{SHEET},,,,,,\n{SHEET}", 2),
        (f"{CLEAN}-------\n{CLEAN}", 2),
        (f"{CLEAN}-------\n{CLEAN}".replace(".", "-"), 2),
        (f"1.\n{CLEAN}\n2.\n{CLEAN}", 2),
        (f"1)\n{CLEAN}2)\n{CLEAN}", 2),
        (f"7 7\n{CLEAN}7 7\n{CLEAN}0 0", 2),
        (table(" ", row="- {}"), 1),
        (table("", row="`{}`"), 1),
        (table(" ", "\\_"), 1),
        (table(" ", cell=">!{}!<"), 1),
        (table("", row="{}<br>"), 1),
        (f"[code]{CLEAN.strip()}[/code]", 1),
        (f"```{CLEAN.strip()}```\n12:31", 1),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_reading_is_taken_that_gives_proper_puzzles(text, boards):
    assert parse(text) == [BOARD] * boards


@pytest.mark.parametrize("line", ["...", "???", "xx", "0", "12.03.2021"])
def test_a_short_line_near_a_board_is_text(line):
    (reading,) = read(f"{line}\n\n{CLEAN}\n{line}")
    assert (reading.board, [number for number, _ in reading.skipped]) == (BOARD, [1, 11])
    assert len(parse(f"{CLEAN}\n.1.1.\n\nstars: 1\n{line}")) == 3


@pytest.mark.parametrize(
    ("text", "both", "size", "rows"),
    [
        ("1" + "." * 24, "1×25 or 1 board of 5×5", (5, 5), ["1....", *["....."] * 4]),
        ("-----\n1---2\n-2--1\n-----", "4×5 or 1 board of 2×5", (2, 5), ["1...2", ".2..1"]),
        ("1......\n" * 14, "14×7 or 2 boards of 7×7", (7, 7), ["1......"] * 7),
        (repr(["1......"] * 14), "14×7 or 2 boards of 7×7", (7, 7), ["1......"] * 7),
    ],
    ids=range(4),
)
def test_where_no_reading_is_a_proper_puzzle_the_size_picks_one(text, both, size, rows):
    with pytest.raises(InputError, match=both):
        parse(text)
    assert set(parse(text, size=size)) == {Board(rows)}


@pytest.mark.parametrize("rows", [CLASSIC * 2, PAIRED, ["".join(CLASSIC)]])
def test_a_saved_board_is_never_cut(rows):
    board = Board(rows, None)
    assert parse(str(board)) == parse(json.dumps({"rows": rows, "total": None})) == [board]


def test_a_grid_of_nothing_but_digits_may_have_0_for_a_blank():
    with pytest.raises(InputError, match="`hidden=0` or `zero=0`"):
        parse(table(" ", "0"))
    (board,) = parse(table(" ", "0"), symbols="hidden=0")
    assert board == Board([row.replace("0", ".") for row in CLASSIC])
