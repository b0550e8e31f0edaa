"""The boards of a text, in turn: addresses, lists of rows, or grids with whatever heads them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, takewhile

from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural, quoted
from backtrail.io import signs
from backtrail.io.grids import DATE, Grid, Line, Row, Size, blocks, error_at, find_grid
from backtrail.io.literals import Literal, has_literal, literals
from backtrail.io.signs import Symbols
from backtrail.io.text import MAX_TEXT_BYTES
from backtrail.tentaizu.board import BLANK, CLASSIC_SIZE, Board, Total, as_board, why_no_cell
from backtrail.tentaizu.formats import notations
from backtrail.tentaizu.formats.meaning import MIN_SIDE, SymbolTable, boards_in
from backtrail.tentaizu.formats.notations import HEADERS, STARS_LINE, Header, header_in, lone_number

FORMATS = ("address", "literal", *HEADERS)
TOTAL_KEYS = ("total", "stars", "mines")

MAX_ERRORS_IN_A_ROW = 100
MAX_LINES_SKIPPED = 1000
MAX_COUNT = 999  # A larger number above a grid is a year, or a name.
MAX_BLOCKS_AHEAD = 10
MIN_WIDTH_JOINED = 4

_NO_GRID = "no grid follows this total: put it above its board"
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
        text = signs.decode(text, name, reader.alphabet.symbols)
    return reader.read(signs.plain(text))


def to_text(boards: Iterable[Board]) -> str:
    """The project's own file, which `parse` reads back as the same boards."""
    return "\n".join(f"{board}\n" for board in boards)


class _Reader:
    """Goes through a text, and keeps what the lines so far say about the next board."""

    def __init__(
        self, format: str | None, table: SymbolTable, size: Size | None, total: Total
    ) -> None:
        self.format, self.table, self.size, self.total = format, table, size, total
        self.alphabet = table.alphabet()
        self.blocks: Iterator[list[Line]] = iter(())
        self.ahead: deque[list[Line]] = deque()  # Blocks that have been looked at, but not read.
        self.skipped: list[Line] = []
        self.stars_line: Line | None = None
        self.count_line: Line | None = None
        self.boards = 0
        self.last_size = 0, 0

    def read(self, text: str) -> Iterator[Reading]:
        """The readings, with any closing lines given to the last, and cut short if all is wrong."""
        last, errors = None, 0
        for reading in chain(self._readings(text), self._leftovers()):
            if last:
                yield last
            last, errors = reading, errors + 1 if reading.error else 0
            if errors > MAX_ERRORS_IN_A_ROW:
                last = self._given_up(last.line, f"{MAX_ERRORS_IN_A_ROW} boards in a row were bad")
                break
        if last is None:
            number, title = next(iter(self.skipped), (1, ""))
            found = f"{quoted(title)} is no row, and there is" if title else "there is"
            fix = "write one row a line, with . for a blank and 0 to 8 for a hint"
            last = self._failed(number, f"{found} no board: {fix}")
        yield replace(last, skipped=(*last.skipped, *self.skipped))

    def _readings(self, text: str) -> Iterator[Reading]:
        parts: Iterable[Literal | Line | list[Line]]
        if self.format == "literal" or (self.format is None and has_literal(text)):
            self.format, parts = "literal", literals(text, self.alphabet)
        elif not self.table.chosen and (place := _spaces_for_blanks(text)):
            cause = "these spaces may be blank cells or gaps between cells: write . for each blank"
            yield self._failed(place[0], error_at(*place, cause))
            return
        else:
            self.blocks = blocks(text, self.alphabet)
            parts = iter(lambda: self.ahead.popleft() if self.ahead else next(self.blocks, []), [])
        for part in parts:
            try:
                if isinstance(part, Literal):
                    yield from map(self._finished, self._literal(part))
                else:
                    yield from self._block([part] if isinstance(part, Line) else part)
            except InputError as error:
                line = part[0].number if isinstance(part, list) else part[0]
                yield self._finished(self._failed(line, error))
            if len(self.skipped) > MAX_LINES_SKIPPED:
                cause = f"no board in {MAX_LINES_SKIPPED:,} lines from here"
                yield self._finished(self._given_up(self.skipped[0].number, cause))
                return

    def _leftovers(self) -> Iterator[Reading]:
        if self.stars_line:
            yield self._failed(self.stars_line.number, _NO_GRID)
        if self.count_line and (count := lone_number(self.count_line)) != self.boards:
            cause = f"this line announces {plural(count, 'board')}, but the text has {self.boards}"
            fix = "mend the number or, if it is a row, give it all its cells"
            yield self._failed(self.count_line.number, f"{cause}: {fix}")

    def _block(self, lines: list[Line]) -> Iterator[Reading]:
        first = lines[0]
        if STARS_LINE.match(first.text):
            if self.stars_line:
                yield self._failed(self.stars_line.number, _NO_GRID)
            self.stars_line = first
        elif self.format in (None, "address") and self.alphabet.alone.match(first.text):
            yield from map(self._finished, self._addresses(first))
        elif self.format != "literal":
            yield from map(self._finished, self._grids(lines))
        elif self.alphabet.is_plainly_row(first.text):
            cause = "this row is outside the list: check the brackets, or ask for a grid"
            raise error_at(first.number, 1, cause, "format")
        else:
            self.skipped.append(first)

    def _addresses(self, line: Line) -> Iterator[Reading]:
        for found in notations.read_addresses(line):
            if isinstance(found, InputError):
                yield Reading(line.number, "address", error=str(found))
            else:
                board = as_board(found[0], self._total(...))
                yield Reading(line.number, "address", board, remarks=found[1])

    def _literal(self, literal: Literal) -> Iterator[Reading]:
        if isinstance(grid := literal.grid, InputError):
            raise grid
        grid.check(self.alphabet, _why_unknown)
        stated = next((literal.fields[key] for key in TOTAL_KEYS if key in literal.fields), None)
        total = self._total(notations.stated_total(stated) if stated else ...)
        is_ours = "total" in literal.fields
        for part in self._cut(replace(grid, is_enclosed=True), None, self.table, total, is_ours):
            board, remarks = self.table.read(part, total, is_ours=is_ours)
            yield Reading(literal.line, "literal", board, remarks=(*_cut_to(part, grid), *remarks))

    def _grids(self, lines: list[Line]) -> Iterator[Reading]:
        """The boards in a block: one, as a rule, but none in a title, and several in a sheet."""
        grid, header = self._grid_and_header(lines)
        format, size = (header.format, header.size) if header else ("grid", self.size)
        remarks, is_ours = [], self._is_ours(lines)
        if whole := self._with_next_blocks(lines, size):
            grid, remarks = whole, ["Empty lines are passed over, since the rows make one board."]
        elif not (is_ours or header) and self._is_text(grid):
            self.skipped += lines
            return
        if self.format not in (None, format):
            start = HEADERS.get(self.format, ("", "its address"))[1]
            raise error_at(lines[0].number, 1, f"a board in this format starts with {start}")
        grid.check(self.alphabet, _why_unknown)
        self.skipped += [line for line in grid.skipped if line != self.count_line]
        remarks += ["The labels of the rows are left out."] * bool(grid.labels)

        own = notations.OWN_SYMBOLS.get(format)
        table = replace(self.table, own=own) if own else self.table
        total = self._total(header.total if header else ...)
        for part in self._cut(grid, header, table, total, is_ours):
            board, told = table.read(part, total, is_ours=is_ours)
            line = header.lines[0] if header else part.rows[0].line
            self.last_size = part.size
            yield Reading(
                line.number, format, board, remarks=(*remarks, *_cut_to(part, grid), *told)
            )

    def _cut(
        self, grid: Grid, header: Header | None, table: SymbolTable, total: Total, is_ours: bool
    ) -> list[Grid]:
        """The grid's boards, of the size that the header, the caller or a count of boards gives."""
        size = header.size if header else self.size or (grid.size if is_ours else None)
        count = lone_number(self.count_line) if self.count_line and not self.boards else 0
        if not size and grid.size == (count * CLASSIC_SIZE[0], CLASSIC_SIZE[1]):
            size = CLASSIC_SIZE
        parts = boards_in(grid, size, table, total)
        if size and (not parts or (header and len(parts) > 1)):
            given = "this header gives" if header else "the size is given as"
            found = "the grid is {}×{}".format(*grid.size) if grid.rows else "no grid follows"
            cause = f"{given} {size[0]}×{size[1]} (rows×columns), but {found}: mend one of them"
            line = header.lines[0] if header else grid.rows[0].line
            raise error_at(line.number, 1, cause)
        return parts

    def _is_text(self, grid: Grid) -> bool:
        """Is it a grade such as `F` or `⭐⭐`, or a line such as `...` or `12` near a board?"""
        height, width = grid.size
        if height < 3 and self.alphabet.sure.isdisjoint(grid.symbols):
            return True
        if height > 1 or self.stars_line or grid.size == self.size:
            return False
        has_hints_and_blanks = {cell.isdigit() for cell in grid.symbols} == {True, False}
        if has_hints_and_blanks and not DATE.fullmatch(grid.rows[0].line.text):
            return False
        ahead = filter(None, map(self._look_ahead, range(MAX_BLOCKS_AHEAD)))
        sizes = (find_grid(block, self.alphabet).size for block in ahead if len(block) >= MIN_SIDE)
        return any(
            min(size) >= MIN_SIDE and size[1] != width for size in chain([self.last_size], sizes)
        )

    def _is_ours(self, lines: list[Line]) -> bool:
        """Is this a board of the project's own file?"""
        stars = self.stars_line is not None and self.stars_line.text.startswith("stars: ")
        return stars and _is_clean(lines)

    def _grid_and_header(self, lines: list[Line]) -> tuple[Grid, Header | None]:
        """The block's grid, and its header. The grid may yet turn out not to match that."""
        # Our own file has no ruler or header, even if its top row is `1234`.
        if self._is_ours(lines) or (all(BLANK in text for _, text in lines) and _is_clean(lines)):
            return Grid([Row(line, line.text) for line in lines]), None
        grid = find_grid(lines, self.alphabet)
        top = takewhile(lambda line: not self.alphabet.is_plainly_row(line.text), lines)
        numbers = [line for line in top if self.alphabet.is_header(line.text)]
        if not numbers or (grid.rows and numbers[0] > grid.rows[0].line):
            return grid, None
        if grid.rows and numbers[0] < grid.rows[0].line:
            numbers = [line for line in numbers if line < grid.rows[0].line]
            if header_in(numbers) is None:
                self._take_count(numbers.pop(0), grid)
        header = header_in(numbers)
        if header is None or self.format not in (None, header.format):
            return grid, None
        under = header.grid_in(lines, self.alphabet)
        is_row = self.format in (None, "grid") and header.is_top_row(grid, under)
        return (grid, None) if is_row else (under, header)

    def _take_count(self, line: Line, grid: Grid) -> None:
        """A lone number counts the boards, unless it numbers them or is the only one's side."""
        number = lone_number(line)
        is_side = grid.size == (number, number) and self._look_ahead(0) is None
        if not self.boards and 0 < number <= MAX_COUNT and not is_side:
            self.count_line = line
        elif number == self.boards + 1:
            self.count_line = None

    def _with_next_blocks(self, lines: list[Line], size: Size | None) -> Grid | None:
        """One grid of this block and the next, if empty lines seem to have cut a board up."""
        alphabet, shape = self.alphabet, self.alphabet.shape(lines[-1].text)

        def rows_in(block: list[Line]) -> list[str]:
            return [t for _, t in block if alphabet.shape(t) == shape and alphabet.is_drawn(t)]

        height, pieces = size[0] if size else shape[1], [lines]
        rows = [] if len(lines) >= height and _is_clean(lines) else rows_in(lines)
        while 0 < len(rows) < height and (block := self._look_ahead(len(pieces) - 1)):
            if block[0].number != pieces[-1][-1].number + 2 or not rows_in(block[:1]):
                break
            pieces.append(block)
            rows += rows_in(block)
        if len(pieces) == 1 or (not size and (height < MIN_WIDTH_JOINED or len(set(rows)) == 1)):
            return None
        are_uneven = len({len(rows_in(piece)) for piece in pieces}) > 1 or len(pieces) > 3
        if len(rows) != height and (len(rows) > height or size or not are_uneven):
            return None
        grid, _ = self._grid_and_header(list(chain(*pieces)))
        if len(grid.rows) != len(rows):
            return None
        for _ in pieces[1:]:
            self.ahead.popleft()
        if size or grid.size in (CLASSIC_SIZE, (len(pieces), len(pieces))):
            return grid
        both = "this may be one board of {}×{}, or {}".format(*grid.size, len(pieces))
        fix = "put a title between the boards, or give the size of one"
        raise error_at(grid.rows[0].line.number, 1, f"{both} that empty lines part: {fix}", "size")

    def _look_ahead(self, index: int) -> list[Line] | None:
        if index == len(self.ahead) and (block := next(self.blocks, None)):
            self.ahead.append(block)
        return self.ahead[index] if index < len(self.ahead) else None

    def _total(self, own: Total) -> Total:
        """The caller's total, or else the `stars:` line's, or else the board's own."""
        if self.total is not ...:
            return self.total
        return notations.total_on(self.stars_line) if self.stars_line else own

    def _finished(self, reading: Reading) -> Reading:
        """The reading with the lines that were kept for it."""
        skipped, self.skipped, self.stars_line = self.skipped, [], None
        self.boards += 1
        return replace(reading, skipped=tuple(skipped)) if skipped else reading

    def _given_up(self, line: int, cause: str) -> Reading:
        return self._failed(line, f"{cause}, so the rest is left unread")

    def _failed(self, line: int, problem: str | InputError) -> Reading:
        error = error_at(line, 1, problem) if isinstance(problem, str) else problem
        return Reading(line, self.format or "grid", error=str(error), option=error.option)


def _is_clean(lines: list[Line]) -> bool:
    """Is this a rectangle of the project's own symbols, and nothing else?"""
    return all(len(text) == len(lines[0].text) and _OUR_ROW.fullmatch(text) for _, text in lines)


def _cut_to(part: Grid, grid: Grid) -> list[str]:
    """A remark on a board that is not its whole grid."""
    return ["The board is taken to be {}×{}.".format(*part.size)] * (part.size != grid.size)


def _why_unknown(cell: str) -> str:
    return why_no_cell(cell) + ("" if cell.isdigit() else ", or say what your symbols mean")


def _spaces_for_blanks(text: str) -> tuple[int, int] | None:
    """The first run of spaces in a text of nothing but hints, which has no one meaning."""
    rows = re.sub(r"(?m)^[^0-8 \n][^\n]*[A-Za-z]{3}.*", "", text[:100_000])
    if re.fullmatch(r"[0-8 \n]*+", rows) and (run := re.search("[0-8]  ++[0-8]", rows)):
        line = rows.count("\n", 0, run.start()) + 1
        return line, run.start() + 1 - rows.rfind("\n", 0, run.start())
    return None
