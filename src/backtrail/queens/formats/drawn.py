"""Boards drawn as text, the top row first.

A cell is a queen, a blocked square or a blank. Cells stand side by side, or have spaces, commas,
semicolons, tabs or bars between them. Row numbers, column labels and frames may surround them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from string import ascii_lowercase

from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.queens.board import Square
from backtrail.queens.formats.unfolding import RowText, unfolded
from backtrail.queens.limits import MAX_DRAWN, check_squares_read

QUEENS = frozenset("Qq♛♕👑1")
BLOCKS = frozenset("xX#×❌")
BLANKS = frozenset(".-_·–—0")
LEGEND = "Draw a queen as Q, a blocked square as x and a free square as a dot."
REGIONS = (
    "looks like the Queens puzzle with coloured regions. That is another puzzle, in which queens "
    "may share a diagonal, and Backtrail does not solve it."
)

_SYMBOLS = QUEENS | BLOCKS | BLANKS | {""}
_BITS = frozenset("01")
_LONGEST_LINE = 20 * MAX_DRAWN
_DELIMITER = re.compile(r"[,;\t|]")
_INVISIBLE = re.compile("[\"'\u200b\ufe0e\ufe0f\ufeff‘’“”]")  # noqa: RUF001
_FRAME = re.compile(r"[-=_|:\s]*(?:[+=\u2500-\u257f]|--\||\|--)[-+=_|:\s\u2500-\u257f]*")
_NEEDLESS_DECIMALS = re.compile(r"(?<![^\s,;|])([0-9]++)\.0++(?:[eE]\+0++)?(?![^\s,;|])")
_ROW_NUMBER = re.compile(r" *([0-9]{1,9})[:.)]?[ ,;\t|]")
_ROW_NUMBER_AFTER = re.compile(r"[ ,;\t|][0-9]+$")


@dataclass
class ReadBoard:
    """A board as it was read, not yet checked. `notes` say how, and what was skipped."""

    n: int
    queens: list[Square]
    blocked: list[Square]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Line:
    """A line as cells. Two lines have `place`s in a row unless an empty line parts them."""

    place: int
    source: RowText
    label: int | None
    cells: list[str]

    @property
    def is_row(self) -> bool:
        return _SYMBOLS.issuperset(self.cells)


def parse_drawn(text: str, name: str) -> list[ReadBoard]:
    """The boards drawn in a text, which has none if no line looks like a row.

    >>> parse_drawn(". Q\\nx .", "text")
    [ReadBoard(n=2, queens=[(1, 1)], blocked=[(0, 0)], notes=[])]
    """
    lines = _lines(text, name)
    _refuse_regions(lines, name)
    rows = _rows(lines)
    if not rows:
        return []
    places = {row.place for row in rows}
    others = [line for line in lines if line.place not in places and any(line.cells)]
    others = [line for line in others if not _is_ruler(line)]
    n, first = len(rows[0].cells), rows[0].source.line
    _refuse_mistyped_rows(others, n, name)
    for row in rows:
        if len(row.cells) != n:
            raise InputError(
                f"{name}, line {row.source.line}: this row has {plural(len(row.cells), 'square')}, "
                f"but the row on line {first} has {n:,}. Give every row the same length."
            )
    starts = range(n, len(rows), n)
    if len(rows) % n or any(rows[start].place == rows[start - 1].place + 1 for start in starts):
        raise InputError(
            f"{name}, line {first}: the board has {plural(len(rows), 'row')} of "
            f"{plural(n, 'square')}. Make it square."
        )
    boards = [_board(rows[start : start + n], name) for start in range(0, len(rows), n)]
    skipped = sorted({line.source.line for line in others})
    boards[0].notes = skipped_lines(skipped, name) + _how_read(rows, name)
    return boards


def plain(text: str) -> str:
    """The text with plain characters for full-width digits, no-break spaces and ellipses."""
    return unicodedata.normalize("NFKC", text)


def skipped_lines(lines: Sequence[int], name: str) -> list[str]:
    """A note on the lines that were taken for a title or a remark, if there are any."""
    numbers = listed([*map(str, lines[:5]), *(["more"] if lines[5:] else [])])
    return [f"Skipped the text on line{'s' * (len(lines) > 1)} {numbers} of {name}."] * bool(lines)


def _how_read(rows: list[_Line], name: str) -> list[str]:
    ways = [f"as {rows[0].source.form}"] if rows[0].source.form else []
    symbols = {cell for row in rows for cell in row.cells}
    if "1" in symbols:
        ways.append("with 1 for a queen")
    # People also draw a queen as X, or every free square as #.
    if (blocks := sorted(symbols & BLOCKS)) and not symbols & QUEENS:
        ways.append(f"with {blocks[0]} for a blocked square, so it has no queen: draw one as Q")
    elif blocks and symbols <= QUEENS | BLOCKS:
        ways.append(f"with {blocks[0]} for a blocked square, so none is free: draw one as a dot")
    if rows[0].label in (0, 1) and len(rows) > 1:
        ways.append("with its first row at the bottom, as it is numbered")
    return [f"Read {name} {', '.join(ways)}."] if ways else []


def _lines(text: str, name: str) -> list[_Line]:
    """Every line that is not empty or a frame, without its row's number if the rows have them."""
    lines, place, squares, rows_running = [], 0, 0, 0
    for source in unfolded(text, name):
        tidy = _tidy(source.text[:_LONGEST_LINE])
        if _FRAME.fullmatch(tidy):
            continue
        place += 1
        line = _Line(place, source._replace(text=tidy), *_split(tidy))
        is_row = line.is_row and len(line.cells) > 1
        rows_running = rows_running + 1 if is_row and any(line.cells) else 0
        if is_row and max(rows_running, len(line.cells)) > MAX_DRAWN:
            raise InputError(
                f"{name}, line {source.line}: the board is over the limit of "
                f"{MAX_DRAWN}×{MAX_DRAWN} for a drawing."
            )
        check_squares_read(squares := squares + len(line.cells), name)
        if line.cells:
            lines.append(line)
    # A 0 or a 1 at the start of a row of noughts and ones is a square.
    numbered = (line for line in lines if line.label is not None and line.is_row)
    has_ones = any(line.label is None and line.is_row and "1" in line.cells for line in lines)
    if any(
        line.label not in (0, 1)
        or (_BITS.isdisjoint(line.cells) and (any(line.cells) or not has_ones))
        for line in numbered
    ):
        return lines
    return [line if line.label is None else _with_label_as_cell(line) for line in lines]


def _with_label_as_cell(line: _Line) -> _Line:
    return replace(line, label=None, cells=_split(line.source.text, labelled=False)[1])


def _tidy(line: str) -> str:
    line = _NEEDLESS_DECIMALS.sub(r"\1", _INVISIBLE.sub("", line)).rstrip(" ")
    return line.replace("│", "|").replace("║", "|")


def _rows(lines: list[_Line]) -> list[_Line]:
    """The lines that are rows of a board, and not a lone symbol, a rule or a list of numbers."""
    rows = _without_margins([line for line in lines if line.is_row])
    widths = Counter(len(row.cells) for row in rows)
    n = max(widths, key=lambda width: width * widths[width], default=0)
    rows = [row for row in rows if len(row.cells) == n or not _is_ornament(row.cells)]
    symbols = {cell for row in rows for cell in row.cells} - {""}
    if n == 1:
        numbered = [row for row in rows if row.label == 1]
        return numbered or (rows if len(lines) == 1 and symbols.isdisjoint("#01") else [])
    if len(rows) < n and all(_is_ornament(row.cells) for row in rows):
        return []
    if symbols <= _BITS:
        numbers = sum("".join(line.cells).isdigit() and not _is_ruler(line) for line in lines)
        return rows if symbols and len(rows) > max(1, numbers / 2) else []
    return rows


def _is_ornament(cells: list[str]) -> bool:
    """Is it a rule, or as short as a title such as `Q1`?"""
    marks = set(cells) - {""}
    return len(cells) < 3 or (len(marks) == 1 and marks <= set("#-_–—"))


def _is_ruler(line: _Line) -> bool:
    """Does it name the columns, with letters or with rising numbers?"""
    names = re.findall(r"[^\s,;|]+", line.source.text.lower())
    if len(names) > 1 and all(
        name.isascii() and name.isdigit() and len(name) < 5 for name in names
    ):
        rises = all(int(left) < int(right) for left, right in pairwise(names))
        return rises and int(names[0]) < 2 and not line.is_row and not line.source.form
    return len(line.cells) > 1 and ascii_lowercase.startswith("".join(names))


def _split(line: str, *, labelled: bool = True) -> tuple[int | None, list[str]]:
    """A line's row number, if it has one, and its cells."""
    label = _ROW_NUMBER.match(line) if labelled else None
    if label:
        line = line[label.end() :]
        if _BITS.isdisjoint(bare := _ROW_NUMBER_AFTER.sub("", line)):
            line = bare
    line = line.strip(" ")
    if line.endswith("|"):
        line = line[:-1].removeprefix("|")
    number = int(label[1]) if label else None
    if not _DELIMITER.search(line):
        return number, list(line.replace(" ", ""))
    cells = [cell.strip() for cell in _DELIMITER.split(line)]
    if sum(map(bool, cells)) == 1 and len(whole_row := "".join(cells).replace(" ", "")) > 1:
        return number, list(whole_row)  # It was typed into one cell.
    return number, cells


def _without_margins(rows: list[_Line]) -> list[_Line]:
    """Drop the empty cells that a spreadsheet leaves around a board whose blanks are drawn."""
    drawn = [row for row in rows if any(row.cells)]
    if any("" in row.cells for row in rows) and any(BLANKS & set(row.cells) for row in drawn):
        trimmed = [replace(row, cells=list(filter(None, row.cells))) for row in drawn]
        if len({len(row.cells) for row in trimmed} - {1}) == 1:
            return trimmed
    return rows


def _refuse_regions(lines: list[_Line], name: str) -> None:
    """N rows of N cells in N colours, which lie together in patches."""
    for n, run in groupby(map(_colours, lines[:MAX_DRAWN]), key=len):
        grid = list(run)[-n:]
        colours = {colour for row in grid for colour in row}
        if 3 < n == len(grid) == len(colours) and colours.isdisjoint(BLANKS - _BITS | {""}):
            pairs = (pair for row in (*grid, *zip(*grid, strict=True)) for pair in pairwise(row))
            if not colours <= _SYMBOLS and 2 * sum(a == b for a, b in pairs) >= n * (n - 1):
                raise InputError(f"{name} {REGIONS}")


def _colours(line: _Line) -> list[str]:
    names = re.findall(r"[^\s,;|]+", line.source.text)
    return list(names[0]) if len(names) == 1 else names


def _refuse_mistyped_rows(others: list[_Line], n: int, name: str) -> None:
    """A line with a stray symbol or two among its cells is no title, nor is a row of a list."""
    for line in others:
        strays = [cell for cell in line.cells if cell not in _SYMBOLS]
        is_close = n > 2 and len(strays) <= n / 2 and not line.source.text.startswith("# ")
        if strays and len(line.cells) == n and (is_close or line.source.form):
            column = (
                "" if line.source.form else f", column {line.source.text.rfind(strays[-1]) + 1}"
            )
            raise InputError(
                f"{name}, line {line.source.line}{column}: "
                f"{quoted(strays[-1])} is not a square. {LEGEND}"
            )


def _board(rows: list[_Line], name: str) -> ReadBoard:
    n = len(rows)
    labels = [row.label for row in rows]
    numberings = [list(range(1, n + 1)), list(range(n))]
    if labels not in numberings:
        if labels != [None] * n and labels[::-1] not in numberings:
            raise InputError(
                f"{name}, line {rows[0].source.line}: the rows of this board are not numbered from "
                f"{n} down to 1. Mend the numbers, or leave them out."
            )
        rows = rows[::-1]

    def squares(symbols: frozenset[str]) -> list[Square]:
        return [
            (row, column)
            for row in range(n)
            for column, cell in enumerate(rows[row].cells)
            if cell in symbols
        ]

    return ReadBoard(n, squares(QUEENS), squares(BLOCKS))
