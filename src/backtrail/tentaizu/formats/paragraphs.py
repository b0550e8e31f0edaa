"""A text of grids and addresses, cut into boards.

A blank line ends a paragraph, and a `stars:` line or an address starts one. A paragraph of prose
belongs to the board after it. The contest format puts the number of boards above the first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.tentaizu.board import CLASSIC_SIZE, MAX_SIDE, TOO_LARGE, Total, as_board
from backtrail.tentaizu.formats import grid
from backtrail.tentaizu.formats.address import ADDRESS_START, has_address, read_addresses
from backtrail.tentaizu.formats.cells import LONGEST_LINE, RowStyle, is_mostly_cells
from backtrail.tentaizu.formats.headers import header_of, lone_number
from backtrail.tentaizu.formats.reading import (
    STARS_LINE,
    Line,
    Reading,
    fault,
    is_stars_line,
    stated_total,
)
from backtrail.tentaizu.formats.rulers import without_rulers
from backtrail.tentaizu.formats.symbols import SymbolTable

MOST_LINES = 1000  # Bounds the work that one paragraph can cause, well past the largest board.

NO_GRID = "no grid follows this total: put it above its board"
_STARTS_BOARD = rf"(?={STARS_LINE}|(?!{grid.COMMENT})[^\n]*?(?:{ADDRESS_START}))"


def paragraphs(text: str, blank_lines: int = 1) -> Iterator[list[Line]]:
    """The text's lines, in groups that are parted by at least this many blank lines."""
    gap = r" *+\n" * blank_lines + r"(?:[ \n]*\n)?"
    start, number = 0, 1
    for match in re.finditer(rf"\n(?:{gap}|{_STARTS_BOARD})", text + "\n" * (blank_lines + 1)):
        texts = text[start : match.start()].split("\n", MOST_LINES)
        lines = [Line(n, line.rstrip(" ")) for n, line in enumerate(texts, number)]
        if lines := [line for line in lines if line.text]:
            yield lines
        number += text.count("\n", start, match.end())
        start = match.end()


def _is_address(line: Line) -> bool:
    return has_address(line.text) and not grid.is_comment(line)


@dataclass
class Reader:
    """Reads paragraphs in turn, and keeps what they say about the next board."""

    format: str | None
    table: SymbolTable
    skipped: list[Line] = field(default_factory=list)
    stars_line: Line | None = None
    count_line: Line | None = None
    boards: int = 0

    def read(self, source: Iterator[list[Line]]) -> Iterator[Reading]:
        """Every board. Lines after the last are left in `skipped`."""
        lines = next(source, None)
        while lines is not None:
            following = next(source, None)
            if following and self._belongs_above(lines, following):
                lines, following = lines + following, next(source, None)
            yield from self._paragraph(lines)
            if len(self.skipped) > MOST_LINES:
                cause = f"no board in {MOST_LINES:,} lines from here, so the rest is left unread"
                yield self._failed(self.skipped[0], cause)
                return
            lines = following
        if self.stars_line:
            yield self._failed(self.stars_line, NO_GRID)
        if self.count_line and (count := lone_number(self.count_line) or 0) != self.boards:
            cause = f"this line announces {plural(count, 'board')}, but the text has {self.boards}"
            fix = "mend the number or, if it is a row, give it all its cells"
            yield self._failed(self.count_line, f"{cause}: {fix}")

    def _belongs_above(self, lines: list[Line], following: list[Line]) -> bool:
        """Is the paragraph only a header or a count, parted from its grid by a blank line?"""
        if self.stars_line or is_stars_line(lines[0]) or _too_large(lines + following):
            return False
        ending = grid.without_comments(lines[-3:], self.table)
        tail = [line for line in ending if is_mostly_cells(line.text, self.table)]
        if not 0 < len(tail) < 3 or not grid.is_prose(lines[: -len(tail)], self.table):
            return False
        if (header := header_of(tail)) and header.length == len(tail):
            return grid.size_under(header, following, self.table) == (header.height, header.width)
        return len(tail) == 1 and not self.boards and self._is_number_above(tail[0], following)

    def _is_number_above(self, line: Line, below: list[Line]) -> bool:
        """Is the line a lone number that can be neither a row of the grid below nor its height?"""
        if not below or lone_number(line) is None or lone_number(below[0]) is not None:
            return False
        style = RowStyle(below, self.table)
        if not line.text.strip(" \"'").isdecimal():  # `2,,,` is a row with empty cells.
            return False
        return not grid.is_prose(below, self.table) and 1 < style.width > len(
            style.cells(line.text)
        )

    def _paragraph(self, lines: list[Line]) -> Iterator[Reading]:
        first = lines[0]
        if is_stars_line(first):
            if self.stars_line:
                yield self._failed(self.stars_line, NO_GRID)
            self.stars_line, lines = first, lines[1:]
        elif self.format in (None, "address") and _is_address(first):
            yield from map(self._finished, read_addresses(first))
            lines = lines[1:]
        try:
            if error := _too_large(lines):
                raise error
            if grid.is_prose(lines, self.table):
                self.skipped += lines
            else:
                yield from map(self._finished, self._grids(lines))
        except InputError as error:
            yield self._finished(self._failed(lines[0], error))

    def _grids(self, lines: list[Line]) -> Iterator[Reading]:
        if self.format == "address":
            raise fault(lines[0].number, 1, "this is no puzz.link address of a 'mines' puzzle")
        lines, remarks = without_rulers(lines, self.table, has_total=bool(self.stars_line))
        lines = self._past_titles(lines)
        if self.format in (None, "grid") and self._take_number(lines):
            lines = self._past_titles(lines[1:])
        total: Total = stated_total(self.stars_line) if self.stars_line else ...
        for part in self._contest_boards(lines):
            reading = grid.read_grid(part, total, self.format, self.table).with_remarks(*remarks)
            # Only a contest file has a count, and its boards are classic. Elsewhere, say so.
            if self.count_line and not self.boards and not _is_classic(reading):
                remark = f"Line {self.count_line.number} is taken as the number of boards."
                reading = reading.with_remarks(remark)
            yield reading

    def _past_titles(self, lines: list[Line]) -> list[Line]:
        start = grid.first_content(lines, self.table)
        self.skipped += lines[:start]
        return lines[start:]

    def _take_number(self, lines: list[Line]) -> bool:
        """Take a lone number above the grid as the count of boards, or as this board's number."""
        if self.stars_line or not self._is_number_above(lines[0], lines[1:]):
            return False
        if not self.boards:
            self.count_line = lines[0]
        elif lone_number(lines[0]) == self.boards + 1:
            self.count_line = None
            self.skipped += lines[:1]
        else:
            return False
        return True

    def _contest_boards(self, lines: list[Line]) -> list[list[Line]]:
        """The lines as one board, unless they are all the announced boards run together."""
        height, width = CLASSIC_SIZE
        count = lone_number(self.count_line) if self.count_line and not self.boards else None
        if count and len(lines) == count * height and RowStyle(lines, self.table).width == width:
            return [lines[start : start + height] for start in range(0, len(lines), height)]
        return [lines]

    def _finished(self, reading: Reading) -> Reading:
        """The reading with the lines that were kept for it."""
        skipped = [*self.skipped, *reading.skipped]
        if self.stars_line and reading.format == "address" and reading.board:
            try:
                board = as_board(reading.board, stated_total(self.stars_line))
                reading = replace(reading, board=board)
            except InputError as error:
                reading = self._failed(self.stars_line, error)
        self.skipped, self.stars_line = [], None
        self.boards += 1
        return replace(reading, skipped=tuple(skipped)) if skipped else reading

    def _failed(self, line: Line, problem: str | InputError) -> Reading:
        error = fault(line.number, 1, problem) if isinstance(problem, str) else problem
        return Reading.failed(line.number, self.format or "grid", error)


def _is_classic(reading: Reading) -> bool:
    return reading.board is not None and (reading.board.height, reading.board.width) == CLASSIC_SIZE


def _too_large(lines: list[Line]) -> InputError | None:
    if len(lines) > MOST_LINES:
        return fault(lines[MAX_SIDE].number, 1, TOO_LARGE)
    long = next((line for line in lines if len(line.text) > LONGEST_LINE), None)
    return fault(long.number, MAX_SIDE + 1, TOO_LARGE) if long else None
