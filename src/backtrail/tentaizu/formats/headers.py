"""What stands above a grid: its total, its size, or the number of boards.

mine      `WIDTHxHEIGHTxMINES`; `H` or `?` is a hidden cell and `F` a flag
janko     `ROWS COLUMNS TOTAL`; `#` is a hole
hakank    a line `ROWS` and a line `COLUMNS`; any total
grid      `ROWS COLUMNS` or `ROWSxCOLUMNS`, which is no format's but which people write

To add a format with a header, give it a line in `HEADERS`, and any symbols in `OWN_SYMBOLS`.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from backtrail.core.words import quoted
from backtrail.io.grids import Alphabet, Grid, Line, Row, Size, cell, error_at, find_grid, too_large
from backtrail.io.signs import PADDING
from backtrail.tentaizu.board import BLANK, HOLE, MAX_SIDE, MAX_TOTAL, STAR, Total

_NUMBER = "0|[1-9][0-9]{0,8}"
_ROWS, _COLUMNS, _TOTAL = (f"(?P<{name}>{_NUMBER})" for name in ("rows", "columns", "total"))
_TIMES, _GAP = " *[xX×] *", "[ \"']*[ \t,;][ \"']*"

# Each format's header as a pattern, and in words.
HEADERS = {
    "mine": (f"{_COLUMNS}{_TIMES}{_ROWS}{_TIMES}{_TOTAL}", "WIDTHxHEIGHTxMINES"),
    "janko": (f"{_ROWS}{_GAP}{_COLUMNS}{_GAP}{_TOTAL}", "ROWS COLUMNS TOTAL"),
    "hakank": (f"{_ROWS}\n{_COLUMNS}", "a line ROWS and a line COLUMNS"),
    "grid": (f"{_ROWS}(?:{_TIMES}|{_GAP}){_COLUMNS}", ""),
}
OWN_SYMBOLS = {
    "mine": dict.fromkeys("Hh?", BLANK) | dict.fromkeys("Ff", STAR),
    "janko": {"#": HOLE},
}

HEADER_LINE = re.compile(
    "|".join([_NUMBER, *(re.sub(r"\?P<\w+>", "?:", pattern) for pattern, _ in HEADERS.values())])
)
# A spreadsheet may quote the line, pad it with delimiters or put the number in a cell of its own.
# With only a space between, as in `stars 9`, nothing may follow the number: else it is a title.
STARS_LINE = re.compile(
    r"""[ \t,;"']*+(?:(?i:stars?|total|mines)[ "']*+(?:[:=]|[ \t,;"']++(?=[0-9]|any))"""
    r"""|(?i:stars|total) ++(?=(?:[0-9]++|any)$))"""
)


class Header(NamedTuple):
    format: str
    lines: list[Line]
    size: Size
    total: Total

    def grid_in(self, block: Sequence[Line], alphabet: Alphabet) -> Grid:
        """The grid below it."""
        if max(self.size) > MAX_SIDE and self.format == "mine":
            raise too_large(self.lines[0].number, 1, MAX_SIDE)
        below = [line for line in block if line > self.lines[-1]]
        alphabet = replace(alphabet, header=re.compile("(?!)"))
        grid = find_grid(below, alphabet)
        if len(grid.rows) < self.size[0]:
            grid = find_grid(below, alphabet, keep_asides=True)
        return replace(grid, skipped=[*(n for n in block if n < self.lines[0]), *grid.skipped])

    def is_top_row(self, whole: Grid, under: Grid) -> bool:
        """A header that could be a row is one, unless it matches the grid and plainly is none."""
        cells = next((row.cells for row in whole.rows[:1] if row.line == self.lines[0]), "")
        if not cells or under.size != self.size:
            return bool(cells)
        is_official = self.format != "grid" and not set(",;\t") & set(self.lines[0].text)
        return not is_official and (all(cells) or self.size[0] < 3)  # A corner has 3 neighbours.


def header_in(lines: list[Line]) -> Header | None:
    """The header that these lines of numbers start with."""
    for format, (pattern, _) in HEADERS.items():
        top = lines[: 1 + pattern.count("\n")]
        if match := re.fullmatch(pattern, "\n".join(text.strip(PADDING) for _, text in top)):
            stated = match.groupdict().get("total")
            total: Total = int(stated) if stated else ... if format == "grid" else None
            return Header(format, top, (int(match["rows"]), int(match["columns"])), total)
    return None


def lone_number(line: Line) -> int:
    """The number on a line that holds nothing else, or else 0."""
    text = line.text.strip(PADDING)
    return int(text) if text.isdecimal() else 0


def stated_total(row: Row) -> int | None:
    """The total in a row of one cell, or None for any."""
    value = cell(row.cells[0])
    if value.lower() in ("any", "none", "null"):
        return None
    if re.fullmatch("[0-9]{1,10}", value) and int(value) <= MAX_TOTAL:
        return int(value)
    cause = f"{quoted(value)} is no number of stars: the total is a whole number, or `any`"
    raise error_at(*row.place(0), cause)


def total_on(stars_line: Line) -> int | None:
    value = STARS_LINE.sub("", stars_line.text, count=1).partition("#")[0]
    return stated_total(Row(stars_line, [value.strip(PADDING)]))
