"""The formats that have a notation of their own: a header above the grid, or an address.

mine      `WIDTHxHEIGHTxMINES`; `H` or `?` is a hidden cell and `F` a flag
janko     `ROWS COLUMNS TOTAL`; `#` is a hole
hakank    a line `ROWS` and a line `COLUMNS`; any total
grid      `ROWS COLUMNS` or `ROWSxCOLUMNS`, which is no format's but which people write
address   `https://puzz.link/p?mines/COLUMNS/ROWS/BODY`; any total. The body lists the cells row by
          row: `0` to `8` is a hint, `g` to `z` 1 to 20 blanks, and `.` a hole. The rest are blank

To add a format with a header, give it a line in `HEADERS`, and any symbols in `OWN_SYMBOLS`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.io.grids import Alphabet, Grid, Line, Row, Size, cell, error_at, find_grid, too_large
from backtrail.io.signs import PADDING
from backtrail.tentaizu.board import (
    BLANK,
    DIGITS,
    HOLE,
    MAX_SIDE,
    MAX_TOTAL,
    STAR,
    Board,
    Total,
    why_no_cell,
)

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

RUNS = "ghijklmnopqrstuvwxyz"
KINDS = ("mines", "mines_edit", "mines_play")

ADDRESS_START = (
    r"/p(?:\.html)?\?(?:\w++=\w*+&(?:amp;)?)*+|(?<![\w/?])(?=mines(?:_edit|_play)?/[0-9])"
)
_ADDRESS = re.compile(rf"""(?:{ADDRESS_START})([^\s"'<>)\],;|&#]*)""")
LONE_LINE = re.compile(
    rf"{STARS_LINE.pattern}|(?![ \t\"]*+(?:#|%|//)).{{0,9000}}?(?:{ADDRESS_START})"
)
_PARTS = re.compile(r"[^/]*/(?:v:[^/]*/)?([0-9]{1,9})/([0-9]{1,9})(?:/|$)(.*)")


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


def has_address(text: str) -> bool:
    """Does the text hold a puzz.link address, of any kind of puzzle?"""
    return ("/p" in text or "mines" in text) and _ADDRESS.search(text) is not None


def to_address(board: Board) -> str:
    """The puzz.link address of the board's hints and holes. It holds no total and no marks.

    >>> to_address(Board(["1..", ".?2"]))
    'https://puzz.link/p?mines/3/2/1i.2'
    """
    cells = "".join(board.without_marks().rows)
    body = re.sub(r"\.{1,20}", lambda run: RUNS[len(run[0]) - 1], cells).replace(HOLE, ".")
    ending = "/" * body.endswith(".")  # A link detector would take the dot for a full stop.
    return f"https://puzz.link/p?mines/{board.width}/{board.height}/{body}{ending}"


def read_addresses(line: Line) -> Iterator[tuple[Board, tuple[str, ...]] | InputError]:
    """For each address on the line, its board and any remarks, or else what is wrong with it."""
    text = re.sub("%2[fF]", "/", line.text)
    for address in _ADDRESS.finditer(text):
        try:
            yield _decode(address[1].rstrip("!?:*`"), line, address.start(1) + 1)
        except InputError as error:
            yield error


def _decode(query: str, line: Line, column: int) -> tuple[Board, tuple[str, ...]]:
    kind = query.partition("/")[0]
    if kind not in KINDS:
        cause = f"this address is of a {quoted(kind)} puzzle, and only 'mines' is Tentaizu"
        raise error_at(line.number, column, cause)
    parts = _PARTS.fullmatch(re.sub(r"/\.*$", "", query))
    if parts is None or 0 in (int(parts[1]), int(parts[2])):
        cause = "the address gives no size: it should end in mines/COLUMNS/ROWS/BODY"
        raise error_at(line.number, column, cause)
    width, height = int(parts[1]), int(parts[2])
    if max(width, height) > MAX_SIDE:
        raise too_large(line.number, column + parts.start(1), MAX_SIDE)

    cells = ""
    for place, code in enumerate(parts[3], column + parts.start(3)):
        if len(cells) == width * height and not query[place - column :].strip("."):
            break  # The full stop of a sentence.
        if code in RUNS:
            cells += BLANK * (RUNS.index(code) + 1)
        elif code in DIGITS + ".":
            cells += code.replace(".", HOLE)
        elif code == "9":
            raise error_at(line.number, place, why_no_cell(code))
        else:
            cause = f"{quoted(code)} has no place in a 'mines' address: copy the address again"
            raise error_at(line.number, place, cause)
        if len(cells) > width * height:
            cause = f"the address goes on past its {plural(width * height, 'cell')}: check its size"
            raise error_at(line.number, place, cause)
    is_doubtful = query.endswith(".") and cells.endswith(HOLE) and len(cells) < width * height
    doubt = "The last . of the address is read as a hole. If it is a full stop, remove it."
    cells = cells.ljust(width * height, BLANK)
    board = Board([cells[start : start + width] for start in range(0, len(cells), width)], None)
    return board, (doubt,) * is_doubtful
