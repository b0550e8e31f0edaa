"""Boards written as Python or JSON: a list of rows, a list of those, or `{"rows", "total"}`.

`ast` and `json` stop at the first fault, cannot place a bad cell, and take gigabytes for a large
file, so a small parser reads what the two notations, and NumPy's printing, have in common.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.tentaizu.board import (
    MAX_SIDE,
    SPELLINGS,
    Board,
    CellError,
    Total,
    checked_total,
    symbol_for,
)
from backtrail.tentaizu.formats.cells import is_mostly_cells
from backtrail.tentaizu.formats.reading import Line, Reading, fault, is_stars_line, stated_total
from backtrail.tentaizu.formats.symbols import SymbolTable

ROWS_KEYS = ("rows", "grid", "board", "puzzle")
TOTAL_KEYS = ("total", "stars", "mines")
DEEPEST = 8
MOST_VALUES = 10 * MAX_SIDE**2
MOST_SKIPPED = 1000

# Where a literal starts: perhaps `name =` and `array(`, then brackets around strings or numbers.
_START = re.compile(
    r"""^[ \t]*+(?:[\w .:\[\]|]{1,80}=[ \t]*+)?(?:[\w.]{1,40}\()?
    (?=[\[(]\s*+(?:\#[^\n]*+\s*+)?[\[({"']|\{\s*+["']|\[[ ]*+(?:-?[0-9]\.?|None|null)[, ])""",
    re.MULTILINE | re.VERBOSE,
)
_TOKEN = re.compile(
    r"""\s*+(?:(?P<comment>(?:\#|//)[^\n]*+)
    |(?P<string>"[^"\n\\]*+(?:\\.[^"\n\\]*+){0,999}"|'[^'\n]*+')
    |(?P<word>[-+\w.]++)|(?P<mark>.|\Z))""",
    re.VERBOSE,
)
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_WORDS = {"none": None, "null": None, "any": None, "nan": math.nan, "true": True, "false": False}


class ParsedValue(NamedTuple):
    """A value and its offset in the text. A list holds nodes, and so does a dict."""

    start: int
    value: object


def has_literal(text: str) -> bool:
    return ("[" in text or "{" in text or "(" in text) and _START.search(text) is not None


@dataclass
class LiteralReader:
    """Reads one literal after another. Lines after the last are left in `skipped`."""

    text: str
    table: SymbolTable
    position: int = 0
    skipped: tuple[Line, ...] = ()
    _values: int = 0
    _counted: tuple[int, int] = (0, 1)  # An offset and its line, so that counting goes on from it.

    def read(self) -> Iterator[Reading]:
        while True:
            start = _START.search(self.text, self.position)
            total: Total = ...
            try:
                total = self._pass_over(start.start() if start else len(self.text))
            except InputError as error:
                yield Reading.failed(self._counted[1], "literal", error)
            if start is None:
                return
            self.position, self._values = start.end(), 0
            try:
                node = self._rows_or_value()
            except InputError as error:
                yield Reading.failed(self._line_at(start.end()), "literal", error)
                self._recover(start.end())
                continue
            for board in _boards_in(node):
                yield replace(self._reading(board, total), skipped=self.skipped)
                self.skipped = ()

    def _pass_over(self, end: int) -> Total:
        """Skip the lines up to `end`, and return the total if one of them gives it."""
        first, between = self._line_at(self.position), self.text[self.position : end]
        self.position = end
        total: Total = ...
        texts = between.split("\n", MOST_SKIPPED)
        if len(texts) > MOST_SKIPPED and texts.pop().strip():
            raise fault(first, 1, f"no list of rows in {MOST_SKIPPED:,} lines from here")
        for line in (Line(number, text) for number, text in enumerate(texts, first)):
            if is_stars_line(line):
                if end == len(self.text):
                    raise fault(line.number, 1, "no board follows this total: put it above")
                total = stated_total(line)
            elif line.text.strip(" \t,;)"):
                if is_mostly_cells(line.text[:MOST_SKIPPED], self.table) and "#" not in line.text:
                    cause = "this row is outside the list: check the brackets, or ask for a grid"
                    raise fault(line.number, 1, cause, "format")
                self.skipped += (line,)
        return total

    def _recover(self, start: int) -> None:
        """Go on at the next literal that cannot be a row of the broken one."""
        after = re.compile(r"\n(?=\{|\[\[|\w+ *=)|\n *+\n(?=\[)").search(self.text, start)
        self.position = after.end() if after else len(self.text)

    def _rows_or_value(self) -> ParsedValue:
        """The next value. Rows on lines of their own, with no outer brackets, make one list."""
        rows = [self._value(self._token(), 0)]
        next_row = re.compile(r"[ \t,]*+\n[ \t]*+(?=\[)")
        while _is_row(rows[-1]) and (gap := next_row.match(self.text, self.position)):
            self.position = gap.end()
            rows.append(self._value(self._token(), 0))
        return (
            ParsedValue(rows[0].start, rows)
            if len(rows) > 1 or _is_row_of_numbers(rows[0])
            else rows[0]
        )

    def _token(self) -> re.Match[str]:
        while token := _TOKEN.match(self.text, self.position):
            self.position = token.end()
            self._values += token["mark"] != ","
            if self._values > MOST_VALUES:
                cause = f"the list is over the limit of {MOST_VALUES:,} values: split it"
                raise self._fault(self.position, cause)
            if not token["comment"]:
                return token
        raise AssertionError("Any character, and the end of the text, is a token.")

    def _value(self, token: re.Match[str], depth: int) -> ParsedValue:
        kind = token.lastgroup or "mark"
        start, text = token.start(kind), token[kind]
        if kind == "string":
            return ParsedValue(start, text[1:-1])
        if kind == "word":
            return ParsedValue(start, _meaning(text))
        if text not in _CLOSERS:
            found = quoted(text) if text else "the end of the text"
            raise self._fault(start, f"a value should stand here, not {found}: check the brackets")
        if depth > DEEPEST:
            raise self._fault(start, "the brackets go too deep: a board is a list of rows")
        items = []
        token = self._token()
        while token["mark"] != _CLOSERS[text]:
            if token["mark"] == "":
                raise self._fault(start, f"this {text} is never closed: add a {_CLOSERS[text]}")
            items.append(self._value(token, depth + 1))
            token = self._token()
            if token["mark"] == "," or (token["mark"] == ":" and text == "{"):
                token = self._token()
        if text == "{":
            keys = (str(key.value).lower() for key in items[::2])
            return ParsedValue(start, dict(zip(keys, items[1::2], strict=False)))
        return ParsedValue(start, items)

    def _reading(self, node: ParsedValue, total: Total) -> Reading:
        line = self._line_at(node.start)
        try:
            if isinstance(node.value, dict):
                node, total = self._unpack(node, node.value, total)
            return self._spelled(node, total)
        except InputError as error:
            return Reading.failed(line, "literal", error)

    def _unpack(
        self, node: ParsedValue, record: dict[str, ParsedValue], total: Total
    ) -> tuple[ParsedValue, Total]:
        lists = (record[key] for key in ROWS_KEYS if key in record)
        rows = next((item for item in lists if isinstance(item.value, list)), None)
        if rows is None:
            raise self._fault(node.start, 'this object has no "rows" with a list of rows')
        numbers = (record[key] for key in TOTAL_KEYS if key in record)
        if stated := next((item for item in numbers if not isinstance(item.value, list)), None):
            try:
                total = checked_total(_meaning(stated.value))
            except InputError:
                raise self._fault(stated.start, "the total is a whole number, or null") from None
        return rows, total

    def _spelled(self, node: ParsedValue, total: Total) -> Reading:
        """The node's board, in which every cell that `Board` would not know is written anew."""
        rows: Any = [[cell.value for cell in _items(row)] or row.value for row in _items(node)]
        cells = (cell for row in rows if isinstance(row, (str, list)) for cell in row)
        written = set(map(_as_written, cells))
        try:
            self.table.check_blanks(written)
        except InputError as error:
            raise self._fault(node.start, str(error), error.option) from None

        def spell(spellings: Mapping[str, str]) -> Board:
            changes = dict(spellings.items() - SPELLINGS.items())
            return self._board(node, [_respelled(row, changes) for row in rows], total)

        return self.table.read(written, spell, Reading(self._line_at(node.start), "literal"))

    def _board(self, node: ParsedValue, values: Any, total: Total) -> Board:
        rows = _items(node)
        try:
            return Board(values, total)
        except CellError as error:
            row = rows[error.row]
            cells = _items(row)
            if isinstance(row.value, str):
                start = row.start + 1 + error.column
            else:
                start = cells[min(error.column, len(cells) - 1)].start if cells else row.start
            raise self._fault(start, f"in row {error.row + 1}, {error.cause}") from None
        except InputError:
            raise self._fault(node.start, "a board is a list of one or more rows") from None

    def _line_at(self, offset: int) -> int:
        known, line = self._counted
        line += self.text.count("\n", known, offset) - self.text.count("\n", offset, known)
        self._counted = offset, line
        return line

    def _fault(self, offset: int, cause: str, option: str | None = None) -> InputError:
        column = offset - self.text.rfind("\n", 0, offset)
        return fault(self._line_at(offset), column, cause, option)


def _respelled(row: object, changes: Mapping[str, str]) -> object:
    if not isinstance(row, (str, list)):
        return row
    cells = [changes.get(_as_written(cell), cell) for cell in row]
    return "".join(cells) if isinstance(row, str) else cells


def _as_written(value: object) -> str:
    return "[]" if _nests(value) else str(value).strip()


def _meaning(word: object) -> object:
    """A bare word as None, a truth value or a number. Any other stays as it is."""
    if not isinstance(word, str):
        return word
    if re.fullmatch(r"-?[0-9]{1,12}(\.0*)?", word):
        return int(word.partition(".")[0])
    return _WORDS.get(word.lower(), word)


def _items(node: ParsedValue) -> list[ParsedValue]:
    return node.value if isinstance(node.value, list) else []


def _is_row(node: ParsedValue) -> bool:
    """Is this a list of single cells?"""
    values = [item.value for item in _items(node)]
    return bool(values) and all(
        len(value) < 2 or symbol_for(value) if isinstance(value, str) else not _nests(value)
        for value in values
    )


def _is_row_of_numbers(node: ParsedValue) -> bool:
    return _is_row(node) and not any(isinstance(item.value, str) for item in _items(node))


def _nests(value: object) -> bool:
    return isinstance(value, (list, dict))


def _boards_in(node: ParsedValue) -> list[ParsedValue]:
    """The node as one board or, if its items are boards and not rows, those."""
    if isinstance(node.value, dict) and not node.value.keys() & set(ROWS_KEYS):
        node = node.value.get("boards") or node.value.get("puzzles") or node
    items = _items(node)
    are_boards = [isinstance(item.value, dict) or _holds_rows(item) for item in items]
    return items if 2 * sum(are_boards) > len(items) else [node]


def _holds_rows(node: ParsedValue) -> bool:
    """Is this a list in which most items are rows, not cells?"""
    values = [item.value for item in _items(node)]
    rows = sum(
        len(value) > 1 and not symbol_for(value) if isinstance(value, str) else _nests(value)
        for value in values
    )
    return 2 * rows > len(values)
