"""A Tentaizu board: its cells and its total.

hint    a digit that counts the stars among its eight neighbours; its own cell holds none
hole    a cell, written `?`, that is neither a star nor a hint
mark    a player's `*` (a star) or `x` (empty)
total   the number of stars on the whole board, or None for any number
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from numbers import Integral, Real
from types import EllipsisType

from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.io.grids import why_ragged

Cell = tuple[int, int]
Rows = Iterable[Iterable[object]]
Total = int | EllipsisType | None

BLANK, HOLE, STAR, EMPTY = ".", "?", "*", "x"
DIGITS = "012345678"
SYMBOLS = frozenset(DIGITS + BLANK + HOLE + STAR + EMPTY)
NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))

MAX_SIDE = 300
MAX_TOTAL = 10**9  # Far more than any board holds, and still a machine integer.
CLASSIC_SIZE = (7, 7)
CLASSIC_TOTAL = 10

_TOO_LARGE = f"the board is over the limit of {MAX_SIDE}×{MAX_SIDE}"

SURE_HOLE = "∅"  # For a board with no blank, in whose file `?` would mean a hidden cell.

# The ways to write a cell, and the symbol that each stands for. `formats.symbols` adds to them.
SPELLINGS = {symbol: symbol for symbol in SYMBOLS} | {"X": EMPTY, "★": STAR, SURE_HOLE: HOLE}
SPELLINGS |= dict.fromkeys(["", "-", "_", "-1", "·", "–", "−", "—"], BLANK)

_CLEAN = re.compile(r"[0-8.?*x]+")
_MAX_GIVEN = 4 * MAX_SIDE  # Rows, or values in a row, with room for the gaps between cells.
_LINE_ENDS = ("\n", "\r", "\r\n")
_GAPS, _DOTS = frozenset(" \t"), frozenset(".-_")
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True, init=False)
class Board(Drawable):
    """A rectangle of cells, and how many stars it hides.

    A row is a string or a list, with or without the newline that a file gives it. In a list, a
    hint may be a number, and a blank None or -1.
    `total` is a number, or None for any. Left out, it is 10 on a 7×7 board and any on others.

    >>> print(Board([[1, None, None], ".*."], total=2))
    stars: 2
    1..
    .*.
    """

    rows: tuple[str, ...]
    total: int | None
    total_assumed: bool = field(compare=False, repr=False)

    def __init__(self, rows: Rows, total: Total = ...) -> None:
        texts = _already_clean(rows) or _cleaned(rows)
        assumed = total is ...
        if assumed:
            total = CLASSIC_TOTAL if (len(texts), len(texts[0])) == CLASSIC_SIZE else None
        # The class is frozen, so its fields are set behind `__setattr__`.
        vars(self).update(rows=texts, total=checked_total(total), total_assumed=assumed)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def summary(self) -> str:
        """The size and the total, such as `7×7, 10 stars`."""
        total = "any number of stars" if self.total is None else plural(self.total, "star")
        return f"{self.height}×{self.width}, {total}"

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell[0]][cell[1]]

    def __str__(self) -> str:
        """The board as the project's own file holds it, which `parse` reads back."""
        grid = "\n".join(self.rows)
        if BLANK not in grid and EMPTY not in grid:
            grid = grid.replace(HOLE, SURE_HOLE)
        return f"stars: {'any' if self.total is None else self.total}\n{grid}"

    def cells(self, symbols: str) -> Iterator[Cell]:
        """The cells that hold one of `symbols`, row by row."""
        for row, text in enumerate(self.rows):
            for column, symbol in enumerate(text):
                if symbol in symbols:
                    yield row, column

    @cached_property
    def hints(self) -> dict[Cell, int]:
        """Each hint's cell and number, row by row."""
        return {cell: int(self[cell]) for cell in self.cells(DIGITS)}

    def neighbours(self, cell: Cell) -> list[Cell]:
        """The cells, eight at most, that touch `cell`."""
        row, column = cell
        height, width = self.height, self.width
        near = [(row + down, column + right) for down, right in NEIGHBOURS]
        if 0 < row < height - 1 and 0 < column < width - 1:
            return near
        return [(r, c) for r, c in near if 0 <= r < height and 0 <= c < width]

    def without_marks(self) -> "Board":
        """The puzzle as it was set."""
        rows = [text.replace(STAR, BLANK).replace(EMPTY, BLANK) for text in self.rows]
        return Board(rows, ... if self.total_assumed else self.total)


@dataclass(frozen=True)
class Scene:
    """What to show on a board, in a terminal or in a picture. The caption is in paragraphs.

    stars, empty                    cells that are decided, beside the board's own marks
    lit, fresh, wrong               the hints that a step rests on, its cells, and what breaks
    shared                          the open cells that its two hints share
    supposed_stars, supposed_empty  what holds only in a supposition, a guess or a second solution
    labels                          a few characters for some cells, such as their odds
    """

    board: Board
    title: str = ""
    caption: Sequence[str] = ()
    stars: Sequence[Cell] = ()
    empty: Sequence[Cell] = ()
    lit: Sequence[Cell] = ()
    shared: Sequence[Cell] = ()
    fresh: Sequence[Cell] = ()
    wrong: Sequence[Cell] = ()
    supposed_stars: Sequence[Cell] = ()
    supposed_empty: Sequence[Cell] = ()
    labels: Mapping[Cell, str] = field(default_factory=dict)


def as_board(puzzle: Board | Rows, total: Total = ...) -> Board:
    """The board itself, or one made from rows. A `total` that is given replaces the board's."""
    if not isinstance(puzzle, Board):
        board = Board(puzzle, total)
        if {cell for row in board.rows for cell in row if not cell.isdigit()} == {HOLE}:
            # With no place for a star, `?` can only mean a hidden cell.
            return Board([row.replace(HOLE, BLANK) for row in board.rows], total)
        return board
    return puzzle if total is ... else Board(puzzle.rows, total)


def has_assumed_total(board: Board) -> bool:
    """Whether the board has a number of stars that nobody stated, and which may be wrong."""
    return board.total_assumed and board.total is not None


def checked_total(total: object) -> int | None:
    """A total as a plain int. One that the board cannot hold is no error: it has no solution."""
    if total is None or (type(total) is int and 0 <= total <= MAX_TOTAL):
        return total
    if isinstance(total, bool) or not isinstance(total, Integral):
        raise InputError(
            f"The total is a whole number of stars, or None for any, not {_shown(total)}."
        )
    if not 0 <= int(total) <= MAX_TOTAL:
        raise InputError(f"The total is a number of stars from 0 to {MAX_TOTAL:,}.")
    return int(total)


def _symbol_for(value: object) -> str | None:
    """The symbol for a cell as a program or a spreadsheet holds it, or None if there is none."""
    if isinstance(value, str):
        return SPELLINGS.get(value.removeprefix(_BYTE_ORDER_MARK).strip())
    if value is None:
        return BLANK
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    if value == -1 or value != value:  # An array of floats has NaN for its gaps.
        return BLANK
    return next((digit for digit in DIGITS if value == int(digit)), None)


def why_no_cell(value: object) -> str:
    """The cause and the fix, for a value that `_symbol_for` refuses."""
    shown = _shown(value)
    if shown.strip("'").isdecimal() and shown.isascii():
        return f"{shown} is no hint: a cell has eight neighbours, so write 0 to 8"
    return f"{shown} is no cell: write . for a blank, 0 to 8 for a hint, or one of ? * x"


def _error_at(row: int, column: int, cause: str) -> InputError:
    return InputError(f"In row {row + 1}, column {column + 1}: {cause}.")


def _already_clean(rows: Rows) -> tuple[str, ...] | None:
    """The rows, if they are strings that need no change. This is the usual case, and quick."""
    if not isinstance(rows, (list, tuple)) or len(rows) > MAX_SIDE:
        return None
    try:
        symbols = "".join(rows)
    except TypeError:
        return None
    if _CLEAN.fullmatch(symbols) and len(set(map(len, rows))) == 1 and len(rows[0]) <= MAX_SIDE:
        return tuple(rows)
    return None


def _cleaned(rows: Rows) -> tuple[str, ...]:
    """The rows as strings of symbols, or an error that names the first thing wrong."""
    if isinstance(rows, str):
        raise InputError("A board is a list of rows, not one string. Read text with `parse`.")
    if not _is_sequence(rows):
        raise InputError(f"A board is a list of rows, not {_shown(rows)}.")
    given = list(islice(rows, _MAX_GIVEN))
    table = _without_gaps(_without_line_ends([_values(*row) for row in enumerate(given)]))
    if len(given) == _MAX_GIVEN:
        raise _error_at(MAX_SIDE, 0, _TOO_LARGE)
    is_text = all(isinstance(cells, str) for cells in given)
    texts = [_cleaned_row(values, row, is_text) for row, values in enumerate(table)]
    if len(texts) > MAX_SIDE:
        raise _error_at(MAX_SIDE, 0, _TOO_LARGE)
    if not any(texts):
        raise InputError("The board is empty. Give it at least one row of one cell.")
    lengths = list(map(len, texts))
    width = max(lengths, key=lengths.count)
    for row, length in enumerate(lengths):
        if length != width:
            cause = why_ragged(length, width, f"row {lengths.index(width) + 1}")
            raise _error_at(row, min(length, width), cause)
    return tuple(texts)


def _values(row: int, cells: Iterable[object]) -> list[object]:
    if not _is_sequence(cells):
        raise _error_at(row, 0, f"a row is a string or a list of cells, not {_shown(cells)}")
    values = list(islice(cells, _MAX_GIVEN))
    if len(values) == _MAX_GIVEN:
        raise _error_at(row, MAX_SIDE, _TOO_LARGE)
    return values


def _without_line_ends(table: list[list[object]]) -> list[list[object]]:
    """The rows without what a file puts around them: newlines, empty lines and its first mark."""
    if table and table[0] and _is_among(table[0][0], [_BYTE_ORDER_MARK]):
        del table[0][0]
    # `"1,,\n".split(",")` ends in a newline that is an empty cell, but `list("1..\n")` does not.
    texts = {value for row in table for value in row if isinstance(value, str)}
    has_empty_cells = texts.isdisjoint(_DOTS) and any(len(text) != 1 for text in texts)
    for row in table:
        while row and _is_among(row[-1], _LINE_ENDS) and not (has_empty_cells and len(row) > 1):
            row.pop()
    filled = [index for index, row in enumerate(table) if row]
    return table[filled[0] : filled[-1] + 1] if filled else []


def _without_gaps(table: list[list[object]]) -> list[list[object]]:
    """Where blanks are dots, and spaces fill whole columns, those are gaps and not cells."""
    if len(table) < 2 or not any(_is_among(value, _DOTS) for row in table for value in row):
        return table
    columns = zip_longest(*table, fillvalue=" ")
    gaps = [{_is_among(value, _GAPS) for value in column} for column in columns]
    if {True, False} in gaps:
        return table
    return [[value for value in row if not _is_among(value, _GAPS)] for row in table]


def _is_among(value: object, texts: Container[str]) -> bool:
    return isinstance(value, str) and value in texts


def _cleaned_row(values: list[object], row: int, is_text: bool) -> str:
    if is_text and " " in values and not _DOTS.isdisjoint(values):
        cause = "a space may be a blank cell or a gap between cells: leave the spaces out"
        raise _error_at(row, values.index(" "), cause)
    symbols = []
    for column, value in enumerate(values):
        if column == MAX_SIDE:
            raise _error_at(row, column, _TOO_LARGE)
        if (symbol := _symbol_for(value)) is None:
            raise _error_at(row, column, why_no_cell(value))
        symbols.append(symbol)
    return "".join(symbols)


def _is_sequence(value: object) -> bool:
    """Does it hold items in order? A NumPy array of no dimensions only claims to."""
    if not isinstance(value, Iterable) or isinstance(value, (Mapping, Set, bytes)):
        return False
    return isinstance(value, str) or getattr(value, "ndim", 1) > 0


def _shown(value: object) -> str:
    if isinstance(value, str):
        return quoted(str(value))
    if isinstance(value, int) and abs(value) > MAX_TOTAL:
        return "so large a number"
    if value is None or isinstance(value, Real):
        return str(value)
    return f"a value of type {type(value).__name__}"
