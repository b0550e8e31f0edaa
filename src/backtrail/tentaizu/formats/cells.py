"""Lines as rows of cells: what stands between the cells, and which lines are rows at all."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from backtrail.core.errors import InputError
from backtrail.tentaizu.board import (
    BLANK,
    HOLE,
    MAX_SIDE,
    SYMBOLS,
    TOO_LARGE,
    Board,
    Total,
    why_no_cell,
    why_ragged,
)
from backtrail.tentaizu.formats.reading import Line, Reading, fault
from backtrail.tentaizu.formats.symbols import SymbolTable

Grid = list[list[tuple[int, str]]]  # Rows of cells, as `split` gives them.

DELIMITERS = ";,|\t"
QUOTES = "\"'"
PADDING = " " + QUOTES + DELIMITERS
LONGEST_LINE = 20 * MAX_SIDE

CLEAN_ROW = re.compile(r"[0-8.?*x]+")
# Three letters, a first word such as "No.", or one character of an East Asian script.
_WORD = re.compile(r"[^\W\d_xXHF]{2}[^\W\d_]|^[A-Z][a-w]\b|[\u3040-\ud7af]")
_SPACED_CELL = re.compile(r"""" "|' '|\S+""")


def own_delimiter(text: str, table: SymbolTable) -> str:
    """What this line has between its cells: a delimiter, a space or nothing."""
    if CLEAN_ROW.fullmatch(text):
        return ""
    core = text.strip(PADDING)
    if core in table.spellings or core.isdecimal():  # One cell, and any others are empty.
        return next((delimiter for delimiter in DELIMITERS if delimiter in text), "")
    delimiter = next((delimiter for delimiter in DELIMITERS + " " if delimiter in core), "")
    return " " if delimiter == "\t" and re.search(r"[^\s\"'] +[^\s\"']", core) else delimiter


def own_cells(text: str, table: SymbolTable) -> list[str]:
    """The cells of a line, whatever lines stand around it."""
    return [cell for _, cell in split(text, own_delimiter(text, table))]


def split(text: str, delimiter: str) -> list[tuple[int, str]]:
    """Each cell's column in the line, from 1, and its text without quotes."""
    if not delimiter:
        return list(enumerate(text.strip(PADDING), len(text) - len(text.lstrip(PADDING)) + 1))
    if delimiter == " ":
        start = len(text) - len(text.lstrip(DELIMITERS + " "))
        cells = _SPACED_CELL.finditer(text.rstrip(DELIMITERS + " "), start)
        return [(cell.start() + 1, cell[0].strip(PADDING) or BLANK) for cell in cells]
    fields, column = [], 1
    for field in text.split(delimiter):
        indent = len(field) - len(field.lstrip(PADDING[:3])) if field.strip() else 0
        fields.append((column + indent, field.strip(" \t" + QUOTES)))
        column += len(field) + 1
    is_boxed = delimiter == "|" and re.fullmatch(r"\s*\|.*\|\s*", text)
    return fields[1:-1] if is_boxed else fields


def is_mostly_cells(text: str, table: SymbolTable) -> bool:
    """Is this line a row, right or mistyped, whatever lines stand around it?"""
    if CLEAN_ROW.fullmatch(text):
        return True
    if set(own_cells(text, table)) <= table.spellings.keys():
        return bool(text.strip(" " + QUOTES))
    marks = [mark for mark in text if mark not in PADDING]
    # Minesweeper's letters do not count, since a title such as "HW 3" has them too.
    symbols = sum(
        mark in "9xX" or (mark in table.spellings and not mark.isalpha()) for mark in marks
    )
    return 2 * symbols >= len(marks) and not _WORD.search(text)


def may_be_ornament(text: str) -> bool:
    """Has it only signs such as `F`, `---` or `⭐⭐`, which also name, part and grade boards?"""
    return SYMBOLS.isdisjoint(text) and bool(text.strip(PADDING))


class RowStyle:
    """How the rows among some lines are written: their symbols, delimiter and usual width."""

    def __init__(self, lines: Sequence[Line], table: SymbolTable) -> None:
        texts = [line.text for line in lines]
        rows = [text for text in texts if is_mostly_cells(text, table)] or texts
        delimiters = Counter(own_delimiter(text, table) for text in rows)
        self.table = table
        self.delimiter = delimiters.most_common(1)[0][0] if rows else ""
        widths = Counter(len(self.cells(text)) for text in rows)
        self.width = widths.most_common(1)[0][0] if rows else 0

    def cells(self, text: str) -> list[str]:
        if not self.delimiter:
            return list(text.strip(PADDING))
        return [cell for _, cell in split(text, self.delimiter)]

    def is_row(self, text: str) -> bool:
        """Is this a flawless row?"""
        cells = self.cells(text)
        return len(cells) == self.width and set(cells) <= self.table.spellings.keys()

    def looks_like_row(self, text: str) -> bool:
        """Is this a row, right or mistyped, and so not to be skipped as a title?"""
        cells = self.cells(text)
        if is_mostly_cells(text, self.table):
            return 2 * len(cells) > self.width or not may_be_ornament(text)
        known = self.table.spellings.keys() - set("FfHhMm" if _WORD.search(text) else "")
        good = sum(cell in known for cell in cells if cell.strip())
        bad = [cell for cell in cells if cell.strip() and cell not in known]
        one_slip = len(set(bad)) <= 2 and all(len(cell) == 1 and cell.isalpha() for cell in bad)
        return len(cells) == self.width and bool(bad) and (2 * good >= len(bad) or one_slip)


def read_rows(lines: Sequence[Line], style: RowStyle, total: Total) -> Reading:
    """The board that these lines are the rows of, or an error at the first fault."""
    if len(lines) > MAX_SIDE:
        raise fault(lines[MAX_SIDE].number, 1, TOO_LARGE)
    grid = [split(line.text, style.delimiter) for line in lines]
    if style.delimiter.strip(" "):
        grid = _without_margins(grid, style.table.spellings)
    width = Counter(map(len, grid)).most_common(1)[0][0]
    written: set[str] = set()
    for line, cells in zip(lines, grid, strict=True):
        if len(cells) > MAX_SIDE:
            raise fault(line.number, cells[MAX_SIDE][0], TOO_LARGE)
        written.update([cell for _, cell in cells])
        if not written <= style.table.spellings.keys():
            raise _bad_cell(line, cells, style.table)
        if len(cells) != width or not cells:
            column = cells[width][0] if len(cells) > width else len(line.text) + 1
            other = next(n for (n, _), row in zip(lines, grid, strict=True) if len(row) == width)
            raise fault(line.number, column, why_ragged(len(cells), width, f"line {other}"))
    try:
        style.table.check_blanks(written)
    except InputError as error:
        place = _rarest_blank(lines, grid, style.table.spellings)
        raise fault(*place, str(error), error.option) from None

    def spell(spellings: Mapping[str, str]) -> Board:
        return Board(["".join([spellings[cell] for _, cell in cells]) for cells in grid], total)

    return style.table.read(written, spell, Reading(lines[0].number, "grid"))


def _without_margins(grid: Grid, spellings: Mapping[str, str]) -> Grid:
    """Where every blank is written out, an empty column is a stray delimiter and not cells."""
    written = [[(column, cell) for column, cell in row if cell] for row in grid]
    patterns = {tuple(place for place, (_, cell) in enumerate(row) if cell) for row in grid}
    has_blanks = any(spellings.get(cell) in (BLANK, HOLE) for row in written for _, cell in row)
    if not has_blanks or len(patterns) > 1 or spellings[""] != BLANK:
        return grid
    return written


def _rarest_blank(
    lines: Sequence[Line], grid: Grid, spellings: Mapping[str, str]
) -> tuple[int, int]:
    """The line and column at which the least used spelling of a blank first stands."""
    places = defaultdict(list)
    for line, cells in zip(lines, grid, strict=True):
        for column, cell in cells:
            if spellings[cell] == BLANK:
                places[cell].append((line.number, column))
    return min(places.values(), key=len)[0]


def _bad_cell(line: Line, cells: list[tuple[int, str]], table: SymbolTable) -> InputError:
    place, column, cell = next(
        (place, column, cell)
        for place, (column, cell) in enumerate(cells, 1)
        if cell not in table.spellings
    )
    where = "" if place == column else f"in cell {place} of the row, "
    has_words = _WORD.search(line.text) and not is_mostly_cells(line.text, table)
    if place == 1 == len(cell) and has_words:
        cause = "words stand among the rows: remove them, or leave a blank line between boards"
        return fault(line.number, column, cause)
    if len(cell) == 1 and not cell.isdigit():
        cause = f"{where}{why_no_cell(cell)}, or say what your symbols mean"
        return fault(line.number, column, cause, "symbols")
    return fault(line.number, column, where + why_no_cell(cell))
