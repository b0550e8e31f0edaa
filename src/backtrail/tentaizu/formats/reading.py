"""The boards of a text, in turn. The format is found from the content.

address   a puzz.link address
literal   a list of rows, or an object with one and a total
mine      `WIDTHxHEIGHTxMINES` above a grid; `H` or `?` is a hidden cell and `F` a flag
janko     `ROWS COLUMNS TOTAL` above a grid; `#` is a hole
hakank    a line `ROWS` and a line `COLUMNS` above a grid; any total
grid      any other grid. Above it may stand `stars: N`, a size, or a contest's number of boards

To add a format with a header, give it a line in `HEADERS`, and any symbols in `OWN_SYMBOLS`.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import NamedTuple

from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.io import grids
from backtrail.io.grids import Alphabet, Grid, Line, Row, Size, Symbols, error_at, find_grid
from backtrail.io.literals import Literal, has_literal, literals
from backtrail.io.text import MAX_TEXT_BYTES
from backtrail.tentaizu.board import (
    BLANK,
    CLASSIC_SIZE,
    DIGITS,
    EMPTY,
    HOLE,
    MAX_SIDE,
    MAX_TOTAL,
    STAR,
    Board,
    Total,
    as_board,
    why_no_cell,
)
from backtrail.tentaizu.formats import address
from backtrail.tentaizu.formats.margins import boards_in
from backtrail.tentaizu.formats.symbols import SymbolTable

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
FORMATS = ("address", "literal", *HEADERS)
TOTAL_KEYS = ("total", "stars", "mines")

MAX_ERRORS_IN_A_ROW = 100
MAX_LINES_SKIPPED = 1000
MAX_COUNT = 1000  # A larger number above a grid is a year, or a name.
MIN_WIDTH_JOINED = 4

_HEADER_LINE = re.compile(
    "|".join([_NUMBER, *(re.sub(r"\?P<\w+>", "?:", pattern) for pattern, _ in HEADERS.values())])
)
# A spreadsheet may quote the line, pad it with delimiters or put the number in a cell of its own.
# With only a space between, as in `stars 9`, nothing may follow the number: else it is a title.
_STARS_LINE = re.compile(
    r"""[ \t,;"']*+(?:(?i:stars?|total|mines)[ "']*+(?:[:=]|[ \t,;"']++(?=[0-9]|any))"""
    r"""|(?i:stars|total) ++(?=(?:[0-9]++|any)$))"""
)
_ALONE = re.compile(rf"{_STARS_LINE.pattern}|(?![ \t\"]*+(?:#|%|//)).*?(?:{address.START})")
_OUR_ROW = re.compile("[0-8.?*x∅]+")


@dataclass(frozen=True)
class Reading:
    """One board of a text: the `board`, or else the `error` that says why it cannot be read.

    `line` is where it starts, `skipped` holds the titles and comments around it, and `remarks`
    say how it was read. `option` is the setting that the error asks for, as in `InputError`.
    """

    line: int
    format: str
    board: Board | None = None
    error: str | None = None
    skipped: tuple[Line, ...] = ()
    remarks: tuple[str, ...] = ()
    option: str | None = None


class Header(NamedTuple):
    format: str
    lines: list[Line]
    size: Size
    total: Total


def parse(
    text: str | bytes,
    *,
    format: str | None = None,
    symbols: Symbols = None,
    size: Size | None = None,
) -> list[Board]:
    """The boards in a text. `format`, one of `FORMATS`, overrides what the content suggests.

    `symbols` says how the text writes a cell that is `hidden`, `zero`, a `flag`, `empty` or a
    `hole`, and `size` gives the rows and columns of its boards. An error says if one is needed.

    >>> parse(".1XX", symbols={"hidden": "X", "zero": "."})
    [Board(rows=('01..',), total=None)]
    >>> parse("stars: 1\\n1..\\n\\nhttps://puzz.link/p?mines/2/2/3")
    [Board(rows=('1..',), total=1), Board(rows=('3.', '..'), total=None)]
    >>> parse("1..\\n.9.")
    Traceback (most recent call last):
    backtrail.core.errors.InputError: Board 1, line 2, column 2: '9' is no hint: a cell has eight \
neighbours, so write 0 to 8.
    """
    boards = []
    for number, reading in enumerate(read_boards(text, format=format, symbols=symbols, size=size)):
        if reading.board is None:
            raise InputError(f"Board {number + 1}, {reading.error}", option=reading.option)
        boards.append(reading.board)
    return boards


def read_boards(
    text: str | bytes,
    *,
    format: str | None = None,
    symbols: Symbols = None,
    size: Size | None = None,
    total: Total = ...,
    name: str = "The text",
) -> Iterator[Reading]:
    """A reading of each board in turn, good or bad. There is always at least one.

    `total` replaces every board's own. Errors about the whole text call it by its `name`.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"There is no format {quoted(str(format))}. Use {listed(FORMATS, 'or')}.")
    if not isinstance(text, (str, bytes)):
        raise InputError(
            f"Boards are read from a string, not a {type(text).__name__}. "
            "Read a file first, or give a list of rows to `Board`."
        )
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    if size is not None:
        if not isinstance(size, tuple | list) or len(size) != 2:
            raise InputError("Give the size as rows and columns, such as (7, 7).")
        size = at_least(1, size[0], "The size"), at_least(1, size[1], "The size")
    reader = _Reader(format, SymbolTable.of(symbols), size, total)
    if isinstance(text, bytes):
        text = grids.decode(text, name, reader.alphabet.symbols)
    return reader.read(grids.plain(text))


def to_text(boards: Iterable[Board]) -> str:
    """The project's own file, which `parse` reads back as the same boards."""
    return "\n".join(f"{board}\n" for board in boards)


class _Reader:
    """Goes through a text, and keeps what the lines so far say about the next board."""

    def __init__(
        self, format: str | None, table: SymbolTable, size: Size | None, total: Total
    ) -> None:
        self.format, self.table, self.size, self.total = format, table, size, total
        spellings = table.spellings
        self.alphabet = Alphabet(
            symbols=spellings.keys(),
            blanks={cell for cell in spellings if cell and spellings[cell] in BLANK + HOLE + EMPTY},
            sure={*DIGITS, BLANK, HOLE, EMPTY, *table.chosen} - {""},
            max_side=MAX_SIDE,
            header=_HEADER_LINE,
            alone=_ALONE,
        )
        self.blocks: Iterator[list[Line]] = iter(())
        self.ahead: deque[list[Line]] = deque()  # Blocks that have been looked at, but not read.
        self.skipped: list[Line] = []
        self.stars_line: Line | None = None
        self.count_line: Line | None = None
        self.boards = 0

    def read(self, text: str) -> Iterator[Reading]:
        """The readings, with any closing lines given to the last, and cut short if all is wrong."""
        last, errors = None, 0
        for reading in chain(self._boards(text), self._leftovers()):
            if last:
                yield last
            last, errors = reading, errors + 1 if reading.error else 0
            if errors > MAX_ERRORS_IN_A_ROW:
                cause = (
                    f"{MAX_ERRORS_IN_A_ROW} boards in a row were bad, so the rest is left unread"
                )
                last = self._failed(reading.line, cause)
                break
        if last is None:
            number, title = next(iter(self.skipped), (1, ""))
            found = (
                f"{quoted(title)} is no row, and no board follows" if title else "there is no board"
            )
            fix = "write one row a line, with . for a blank and 0 to 8 for a hint"
            last = self._failed(number, f"{found}: {fix}")
        yield replace(last, skipped=(*last.skipped, *self.skipped))

    def _boards(self, text: str) -> Iterator[Reading]:
        parts: Iterable[Literal | Line | list[Line]]
        if self.format == "literal" or (self.format is None and has_literal(text)):
            self.format, parts = "literal", literals(text, self.alphabet)
        elif not self.table.chosen and (place := _spaces_for_blanks(text)):
            cause = "these spaces may be blank cells or gaps between cells: write . for each blank"
            yield self._failed(place[0], error_at(*place, cause))
            return
        else:
            self.blocks = grids.blocks(text, self.alphabet)
            parts = iter(lambda: self.ahead.popleft() if self.ahead else next(self.blocks, []), [])
        for part in parts:
            try:
                if isinstance(part, Literal):
                    yield self._finished(self._literal(part))
                else:
                    yield from self._block([part] if isinstance(part, Line) else part)
            except InputError as error:
                line = part[0].number if isinstance(part, list) else part[0]
                yield self._finished(self._failed(line, error))
            if len(self.skipped) > MAX_LINES_SKIPPED:
                cause = (
                    f"no board in {MAX_LINES_SKIPPED:,} lines from here, so the rest is left unread"
                )
                yield self._finished(self._failed(self.skipped[0].number, cause))
                return

    def _leftovers(self) -> Iterator[Reading]:
        if self.stars_line:
            yield self._total_without_board(self.stars_line)
        if self.count_line and (count := _number(self.count_line)) != self.boards:
            cause = f"this line announces {plural(count, 'board')}, but the text has {self.boards}"
            fix = "mend the number or, if it is a row, give it all its cells"
            yield self._failed(self.count_line.number, f"{cause}: {fix}")

    def _block(self, lines: list[Line]) -> Iterator[Reading]:
        first = lines[0]
        if _STARS_LINE.match(first.text):
            if self.stars_line:
                yield self._total_without_board(self.stars_line)
            self.stars_line = first
        elif self.format in (None, "address") and _ALONE.match(first.text):
            yield from map(self._finished, self._addresses(first))
        elif self.format != "literal":
            yield from map(self._finished, self._grids(lines))
        elif self.alphabet.is_plainly_row(first.text):
            cause = "this row is outside the list: check the brackets, or ask for a grid"
            raise error_at(first.number, 1, cause, "format")
        else:
            self.skipped.append(first)

    def _addresses(self, line: Line) -> Iterator[Reading]:
        for found in address.read_addresses(line):
            if isinstance(found, InputError):
                yield Reading(line.number, "address", error=str(found))
            else:
                board, remarks = found
                yield Reading(
                    line.number, "address", as_board(board, self._total(...)), None, (), remarks
                )

    def _literal(self, literal: Literal) -> Reading:
        if isinstance(grid := literal.grid, InputError):
            raise grid
        grid.check(self.alphabet, _why_unknown)
        stated = next((literal.fields[key] for key in TOTAL_KEYS if key in literal.fields), None)
        total = self._total(_stated_total(stated) if stated else ...)
        board, remarks = self.table.read(grid, total, is_ours="total" in literal.fields)
        return Reading(literal.line, "literal", board, remarks=tuple(remarks))

    def _grids(self, lines: list[Line]) -> Iterator[Reading]:
        """The boards in a block: one, as a rule, but none in a title, and several in a sheet."""
        is_ours = self._is_our_file(lines)
        if is_ours:
            grid, header = Grid([Row(line, line.text) for line in lines]), None
        else:
            grid, header = self._grid_and_header(lines)
        size = header.size if header else self.size
        pieces = self._pieces(lines, size)
        is_title = len(grid.rows) < 3 and self.alphabet.sure.isdisjoint(grid.symbols)
        if is_title and not (is_ours or header or pieces):
            self.skipped += lines  # Such as `F` or `⭐⭐`, which name and grade boards.
            return
        format = header.format if header else "grid"
        if self.format not in (None, format):
            start = HEADERS.get(self.format, ("", "its address"))[1]
            raise error_at(lines[0].number, 1, f"a board in this format starts with {start}")
        remarks: list[str] = []
        if pieces:
            grid, remarks = self._joined(lines, pieces, header, size)
        table = (
            replace(self.table, own=OWN_SYMBOLS[format]) if format in OWN_SYMBOLS else self.table
        )
        total = self._total(header.total if header else ...)
        grid.check(self.alphabet, _why_unknown)
        if table.spellings[""] != BLANK:  # Then empty cells are no margin.
            grid = replace(grid, is_enclosed=True)

        parts = self._contest_boards(grid) or (
            grid.rows and boards_in(grid, size, lambda part: table.read(part, total)[0])
        )
        if size and not parts:
            line = (header.lines if header else lines)[0].number
            found = "the grid is {}×{}".format(*grid.size) if grid.rows else "no grid follows"
            given = "this header gives" if header else "the size is given as"
            cause = f"{given} {size[0]}×{size[1]} (rows×columns), but {found}"
            raise error_at(line, 1, f"{cause}: mend one or the other")
        self.skipped += grid.skipped
        remarks += ["The labels of the rows are left out."] * bool(grid.labels)
        for part in parts:
            board, told = table.read(part, total, is_ours=is_ours)
            line = (header.lines[0] if header else part.rows[0].line).number
            if len(parts) == 1 and part.size != grid.size:
                told.append(
                    "The board is taken to be {}×{}, and the rest a margin.".format(*part.size)
                )
            yield Reading(line, format, board, remarks=(*remarks, *told))

    def _is_our_file(self, lines: list[Line]) -> bool:
        """The project's own file has no ruler or header, even if its top row is `1234`."""
        if not (self.stars_line and self.stars_line.text.startswith("stars: ")):
            return False
        return all(len(t) == len(lines[0].text) and _OUR_ROW.fullmatch(t) for _, t in lines)

    def _grid_and_header(self, lines: list[Line]) -> tuple[Grid, Header | None]:
        """A header counts if it matches the grid. If not, it is a row, or else an error to come."""
        grid = find_grid(lines, self.alphabet)
        top = takewhile(lambda line: not self.alphabet.is_plainly_row(line.text), lines)
        numbers = [line for line in top if self.alphabet.is_header(line.text)]
        rows = {row.line.number: row.cells for row in grid.rows}
        if numbers and numbers[0].number not in rows:
            numbers = [line for line in numbers if line.number not in rows]
            if _header_in(numbers) is None and grid.rows and self._is_count(numbers[0], grid):
                self.count_line = self.count_line if self.boards else numbers[0]
                grid = replace(grid, skipped=[n for n in grid.skipped if n != numbers[0]])
                numbers = numbers[1:]
        header = _header_in(numbers)
        if header is None or self.format not in (None, header.format):
            return grid, None
        under = self._grid_under(header, lines)
        cells = rows.get(header.lines[0].number, [""])
        is_official = header.format != "grid" and not set(",;\t") & set(header.lines[0].text)
        is_row = all(cells) or (any(cells) and (under.size != header.size or header.size[0] < 3))
        if (
            is_row
            and self.format in (None, "grid")
            and not (is_official and under.size == header.size)
        ):
            return grid, None
        return under, header

    def _is_count(self, line: Line, grid: Grid) -> bool:
        """A lone number counts the boards or numbers this one, unless it is the board's side."""
        number = _number(line)
        if self.boards and number == self.boards + 1:
            self.count_line = None
        is_side = grid.size == (number, number) and self._look_ahead(0) is None
        return 0 < number < MAX_COUNT and not is_side

    def _grid_under(self, header: Header, lines: list[Line]) -> Grid:
        if max(header.size) > MAX_SIDE and header.format == "mine":
            raise grids.too_large(header.lines[0].number, 1, MAX_SIDE)
        above = [line for line in lines if line < header.lines[0] and line != self.count_line]
        below = [line for line in lines if line > header.lines[-1]]
        alphabet = replace(self.alphabet, header=re.compile("(?!)"))
        grid = find_grid(below, alphabet)
        if grid.size[0] < header.size[0]:
            grid = find_grid(below, alphabet, keep_asides=True)
        return replace(grid, skipped=[*above, *grid.skipped])

    def _look_ahead(self, index: int) -> list[Line] | None:
        if index == len(self.ahead) and (block := next(self.blocks, None)):
            self.ahead.append(block)
        return self.ahead[index] if index < len(self.ahead) else None

    def _pieces(self, lines: list[Line], size: Size | None) -> list[list[Line]]:
        """The next blocks, each after one empty line, if they may be the rest of this board."""
        shape = self.alphabet.shape(lines[-1].text)

        def rows_in(block: list[Line]) -> list[str]:
            return [
                t for _, t in block if self.alphabet.shape(t) == shape and self.alphabet.is_drawn(t)
            ]

        height, rows, pieces = size[0] if size else shape[1], rows_in(lines), [lines]
        while 0 < len(rows) < height and (block := self._look_ahead(len(pieces) - 1)):
            if block[0].number != pieces[-1][-1].number + 2 or not rows_in(block[:1]):
                break
            pieces.append(block)
            rows += rows_in(block)
        if size or height < MIN_WIDTH_JOINED or len(set(rows)) == 1:
            return pieces[1:] if size and len(rows) == height else []
        are_alike = len({len(rows_in(piece)) for piece in pieces}) == 1 and len(pieces) < 4
        return pieces[1:] if len(rows) == height or (len(rows) < height and not are_alike) else []

    def _joined(
        self, lines: list[Line], pieces: list[list[Line]], header: Header | None, size: Size | None
    ) -> tuple[Grid, list[str]]:
        """One board of the pieces, where that is plainly meant."""
        lines = [*lines, *chain.from_iterable(self.ahead.popleft() for _ in pieces)]
        if header:
            grid = self._grid_under(header, lines)
        else:
            alphabet = replace(self.alphabet, header=re.compile("(?!)"))
            grid = find_grid([line for line in lines if line != self.count_line], alphabet)
        if not size and grid.size not in (CLASSIC_SIZE, (len(pieces) + 1,) * 2):
            cause = "this may be one board of {}×{}".format(*grid.size)
            cause += f", or {len(pieces) + 1} that empty lines part"
            fix = "put a title between the boards, or give the size"
            raise error_at(grid.rows[0].line.number, 1, f"{cause}: {fix}", "size")
        return grid, ["Empty lines among the rows are passed over, since these make one board."]

    def _contest_boards(self, grid: Grid) -> list[Grid]:
        """The announced boards, if they are all here with no empty line between them."""
        height, width = CLASSIC_SIZE
        if (
            self.boards
            or not self.count_line
            or grid.size != (_number(self.count_line) * height, width)
        ):
            return []
        return [Grid(grid.rows[top : top + height]) for top in range(0, len(grid.rows), height)]

    def _total(self, own: Total) -> Total:
        """The caller's total, or else the `stars:` line's, or else the board's own."""
        if self.total is not ... or self.stars_line is None:
            return own if self.total is ... else self.total
        value = _STARS_LINE.sub("", self.stars_line.text, count=1).partition("#")[0]
        return _stated_total(Row(self.stars_line, [value.strip(grids.PADDING)]))

    def _finished(self, reading: Reading) -> Reading:
        """The reading with the lines that were kept for it."""
        skipped, self.skipped, self.stars_line = self.skipped, [], None
        self.boards += 1
        return replace(reading, skipped=tuple(skipped)) if skipped else reading

    def _total_without_board(self, line: Line) -> Reading:
        return self._failed(line.number, "no grid follows this total: put it above its board")

    def _failed(self, line: int, problem: str | InputError) -> Reading:
        error = error_at(line, 1, problem) if isinstance(problem, str) else problem
        return Reading(line, self.format or "grid", error=str(error), option=error.option)


def _header_in(lines: list[Line]) -> Header | None:
    """The header that these lines of numbers start with."""
    for format, (pattern, _) in HEADERS.items():
        top = lines[: 1 + pattern.count("\n")]
        if match := re.fullmatch(pattern, "\n".join(text.strip(grids.PADDING) for _, text in top)):
            stated = match.groupdict().get("total")
            total: Total = int(stated) if stated else ... if format == "grid" else None
            return Header(format, top, (int(match["rows"]), int(match["columns"])), total)
    return None


def _number(line: Line) -> int:
    """The number on a line that holds nothing else, or else 0."""
    text = line.text.strip(grids.PADDING)
    return int(text) if text.isdecimal() else 0


def _stated_total(row: Row) -> int | None:
    value = grids.cell(row.cells[0])
    if value.lower() in ("any", "none", "null"):
        return None
    if re.fullmatch("[0-9]{1,10}", value) and int(value) <= MAX_TOTAL:
        return int(value)
    cause = f"{quoted(value)} is no number of stars: the total is a whole number, or `any`"
    raise error_at(*row.place(0), cause)


def _why_unknown(cell: str) -> str:
    return why_no_cell(cell) + ("" if cell.isdigit() else ", or say what your symbols mean")


def _spaces_for_blanks(text: str) -> tuple[int, int] | None:
    """The first run of spaces in a text of nothing but hints, which has no one meaning."""
    rows = re.sub(r"(?m)^[^0-8 \n][^\n]*[A-Za-z]{3}.*", "", text[:100_000])
    if re.fullmatch(r"[0-8 \n]*+", rows) and (run := re.search("[0-8]  ++[0-8]", rows)):
        line = rows.count("\n", 0, run.start()) + 1
        return line, run.start() + 1 - rows.rfind("\n", 0, run.start())
    return None
