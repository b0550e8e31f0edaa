import pytest

from backtrail import InputError
from backtrail.tentaizu import Board, parse
from backtrail.tentaizu import read_boards as read

GAME = ["....", ".*21", "..10", "..10", "..21", "...."]  # Rows start with a hidden cell.
BOARD = Board(GAME)

LAYOUTS = {
    "packed": lambda rows: "\n".join(map("".join, rows)),
    "spaced": lambda rows: "\n".join(map(" ".join, rows)),
    "commas": lambda rows: "\n".join(map(",".join, rows)),
    "tabs": lambda rows: "\n".join(map("\t".join, rows)),
    "titled": lambda rows: "# My game\n#\n" + "\n".join(map("".join, rows)) + "\n# Any help?",
    "sized": lambda rows: "6x4\n" + "\n".join(map(" ".join, rows)),
    "ruled": lambda rows: "\n".join(
        ["    0 1 2 3", "   --------", *(f"{n} | {' '.join(row)}" for n, row in enumerate(rows))]
    ),
    "lists": repr,
    "strings": lambda rows: repr(list(map("".join, rows))),
}


def written(hidden, flag="*", zero="0"):
    return [[{".": hidden, "*": flag, "0": zero}.get(cell, cell) for cell in row] for row in GAME]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("cells", ["#M", "#*", "-m", "?F", "?*", "Hf", "■⚑", "⬜🚩", "🟦💣"])
def test_a_minesweeper_position(cells, layout):
    assert parse(layout(written(*cells))) == [BOARD]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("cells", ["XF.", "#F.", "?P-", "o@_", "⬛🚩⬜", "9!0", "0F."])
def test_symbols_that_are_given(cells, layout):
    symbols = dict(zip(("hidden", "flag", "zero"), cells, strict=True))
    assert parse(layout(written(*cells)), symbols=symbols) == [BOARD]


def test_a_symbol_may_be_a_number_or_nothing():
    assert parse("[[-2, 1, 0], [9, 1, 0]]", symbols="hidden=-2,flag=9") == [Board([".10", "*10"])]
    assert parse("#,1,\nF,1,", symbols="hidden=#, zero=") == [Board([".10", "*10"])]


def test_emoji_digits():
    assert parse("0\ufe0f\u20e31\ufe0f\u20e3⬜\ufe0f") == [Board(["01."])]


@pytest.mark.parametrize("header", ["stars: 5", "6 4 5", "4x6x5"])
@pytest.mark.parametrize("hidden", "#?")
def test_a_position_under_its_total(header, hidden):
    assert parse(f"{header}\n{LAYOUTS['spaced'](written(hidden))}") == [Board(GAME, 5)]


def test_how_the_symbols_were_read_is_told():
    assert next(read("01#\n01F")).remarks == ("Read '#' as a hidden cell and 'F' as a star.",)
    assert next(read("01?")).remarks == ("The board has no blank, so '?' is read as hidden.",)


def test_a_question_mark_is_a_hole_beside_a_blank_marked_or_not():
    assert parse("1?.\n\nstars: any\n1?x") == [Board(["1?."]), Board(["1?x"])]
    assert parse("0?", symbols="hole=?") == parse(str(Board(["0?"]))) == [Board(["0?"])]


def test_a_banner_is_no_row_of_a_board_with_other_blanks():
    assert parse("####\n1...\n....\n####") == [Board(["1...", "...."])]
    assert parse("####\n# Hi\n####\n\n1..") == [Board(["1.."])]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("cells", ["#F.", "⬛🚩⬜"])
def test_two_kinds_of_blank_are_refused_with_the_symbols_to_give(cells, layout):
    with pytest.raises(InputError, match=f"`hidden={cells[0]},zero={cells[2]}`") as caught:
        parse(layout(written(*cells)))
    assert caught.value.option == "symbols"


@pytest.mark.parametrize(
    ("symbols", "message"),
    [
        ("X", "names and cells"),
        (5, "names and cells"),
        ("mine=X", "'mine' names no symbol"),
        ("hidden=X,zero=X", "two meanings"),
        ({"hidden": "|"}, "cannot be a cell"),
        ({"hidden": "x" * 9}, "up to 8 characters"),
    ],
)
def test_bad_symbols(symbols, message):
    with pytest.raises(InputError, match=message):
        parse("1.", symbols=symbols)


@pytest.mark.parametrize(
    ("text", "game", "usual"),
    [
        (".2x\n.2x", "hidden=x,zero=.", "empty=x,hidden=."),
        ("-1??\n-1??", "hidden=?,zero=-", "hole=?,hidden=-"),
        (".1-\n.1-", "hidden=-,zero=.", "hidden=-,hidden=."),
        ("2*\nxx", "hidden=x", "empty=x"),
    ],
)
def test_two_meanings_are_both_shown_and_the_option_picks_one(text, game, usual):
    (reading,) = read(text)
    assert (reading.option, f"`{game}` or `{usual}`" in reading.error) == ("symbols", True)
    assert parse(text, symbols=usual) == [Board(text.split())] != parse(text, symbols=game)


@pytest.mark.parametrize("text", [".3x\n.3x", "1.x\n...", "1*\nxx", "stars: 2\n.2x\n.2x"])
def test_marks_are_marks_where_no_game_could_look_so_and_in_our_own_file(text):
    assert parse(text)[0].rows == tuple(text.removeprefix("stars: 2").split())


def test_a_board_with_no_blank_and_no_star_has_x_for_a_hidden_cell():
    assert parse("01XX") == [Board(["01.."])]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("stars: 2\n1*?\n?2*", ("1*?", "?2*")),
        ("stars: any\n1*?\n?2*", ("1*?", "?2*")),
        ('{"rows": ["1*?", "?2*"], "total": 2}', ("1*?", "?2*")),
        ("1 3 0\n0 # #", ("0??",)),
        ("stars: 3\n1*?\n?2*", ("1*.", ".2*")),  # A star is still to be found.
        ("stars: any\n1*?\n?3*", ("1*.", ".3*")),
        ("1*?\n?2*", ("1*.", ".2*")),  # No saved board lacks its total.
        ("stars: any\n1F?\n?2F", ("1*.", ".2*")),
    ],
)
def test_only_a_saved_answer_has_holes_and_no_blank(text, rows):
    (reading,) = read(text)
    assert reading.board.rows == rows
    assert reading.remarks


def test_a_row_that_is_parted_from_its_board_is_no_comment():
    assert parse("##10\n\n#F20\n##20\n####", size=(4, 4)) == [
        Board(["..10", ".*20", "..20", "...."])
    ]


def test_a_players_question_mark_is_still_hidden():
    assert parse("01#\n01?") == [Board(["01.", "01."])]


def test_a_row_of_hints_under_hidden_cells_is_no_header():
    assert parse("# # #\n1 2 1") == [Board(["...", "121"])]


def test_our_own_file_that_looks_like_a_game_says_so():
    (reading,) = read("stars: 2\n.1xxx")
    assert (reading.board.rows, "`hidden=x,zero=.`" in reading.remarks[0]) == ((".1xxx",), True)
