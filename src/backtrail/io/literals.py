"""Boards written as lists, in Python, JSON, Java or NumPy's printing.

A board is a list of rows, or an object that has one. Several may stand in one list. `ast` and
`json` each know one notation, stop at the first fault and cannot place a bad cell, so a small
parser reads what the notations have in common.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.io.grids import Alphabet, Grid, Line, Row, cell, cells_by_place, error_at

ROWS_KEYS = ("rows", "grid", "board", "puzzle", "boards", "puzzles")
MAX_DEPTH = 8
MAX_VALUES = 1_100_000

# Perhaps `name =` and `array(`, then brackets around strings or numbers. But `[(0, 1), …` is cells.
_START = re.compile(
    r"""^[ \t]*+(?:[\w .:\[\]|]{1,80}=[ \t]*+(?:new\ [\w\[\] ]++)?|\w{1,20}:\ (?=\[[\["']))?
    (?:[\w.]{1,40}\()?
    (?!\[\([0-9]+,\ ?[0-9]+\))
    (?=[\[(]\s*+(?:\#[^\n]*+\s*+)?[\[({"']|\{\s*+[{"']
    |\[\ *+(?:(?:-?[0-9]++\.?+0*+|None|null|nan|True|False)[,\s]*+){2,}+\])""",
    re.MULTILINE | re.VERBOSE,
)
_TOKEN = re.compile(
    r"""(?:\s|(?:\#|//)(?:[^\]\n]*+$|(?=.*\w\w).*+))*+
    (?:(?P<string>"[^"\n\\]*+(?:\\.[^"\n\\]*+){0,999}"|'[^'\n]*+')
    |(?P<word>[^\s\[\](){},:"']++)|(?P<mark>.|\Z))""",
    re.MULTILINE | re.VERBOSE,
)
_NEXT_ROW = re.compile(r"[ \t,]*+\n[ \t]*+(?=\[)")
# Where to go on after a broken list: at a line that is none of its rows.
_NEXT_LITERAL = re.compile(r"\n(?=\{|\[\[|\w+ *=)|\n *+\n(?=\[)|\Z")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}


@dataclass(slots=True)
class Value:
    """A word, a string without its quotes, or brackets with their `items` and any `keys`."""

    start: int
    end: int
    text: str | None = None
    is_quoted: bool = False
    items: list["Value"] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)


class Literal(NamedTuple):
    """A board, with the other fields of its object; or else the error that stands for it."""

    line: int
    grid: Grid | InputError
    fields: dict[str, Row]


def has_literal(text: str) -> bool:
    return any(mark in text for mark in _CLOSERS) and _START.search(text) is not None


def literals(text: str, alphabet: Alphabet) -> Iterator[Literal | Line]:
    """The boards in a text, and the lines between them."""
    return _Parser(text, alphabet).read()


class _Parser:
    def __init__(self, text: str, alphabet: Alphabet) -> None:
        self.text, self.alphabet = text, alphabet
        self.position = self.values = 0
        self.counted = 0, 1  # An offset and its line, so that counting goes on from there.

    def read(self) -> Iterator[Literal | Line]:
        while True:
            start = _START.search(self.text, self.position)
            end = start.start() if start else len(self.text)
            for line in re.compile(r"[^\n]+").finditer(self.text, self.position, end):
                if line[0].strip(" \t,;)"):
                    yield Line(self._place(line.start())[0], line[0])
            if start is None:
                return
            self.position, self.values = start.end(), 0
            try:
                yield from self._boards(self._rows_or_value(), {})
            except InputError as error:
                yield Literal(self._place(start.end())[0], error, {})
                self.position = next(_NEXT_LITERAL.finditer(self.text, start.end())).end()

    def _rows_or_value(self) -> Value:
        """The next value. Rows on lines of their own, with no outer brackets, make one list."""
        rows = [self._value(self._token(), 0)]
        while self._is_row(rows[-1]) and (gap := _NEXT_ROW.match(self.text, self.position)):
            self.position = gap.end()
            rows.append(self._value(self._token(), 0))
        if len(rows) == 1 and not (self._is_row(rows[0]) and not rows[0].items[0].is_quoted):
            return rows[0]
        return Value(rows[0].start, self.position, items=rows)

    def _token(self) -> re.Match[str]:
        token = next(_TOKEN.finditer(self.text, self.position))  # Even the end is a token.
        self.position = token.end()
        self.values += token["mark"] != ","
        if self.values > MAX_VALUES:
            raise self._error(self.position, f"the list is over the limit of {MAX_VALUES:,} values")
        return token

    def _value(self, token: re.Match[str], depth: int) -> Value:
        start, mark = token.start(token.lastgroup or 0), token["mark"]
        if mark is None:
            return Value(
                start, token.end(), token["word"] or token["string"][1:-1], not token["word"]
            )
        if mark not in _CLOSERS:
            found = quoted(mark) if mark else "the end of the text"
            raise self._error(start, f"a value should stand here, not {found}: check the brackets")
        if depth > MAX_DEPTH:
            raise self._error(start, "the brackets go too deep: a board is a list of rows")
        value, token = Value(start, start), self._token()
        while token["mark"] != _CLOSERS[mark]:
            if token["mark"] == "":
                raise self._error(start, f"this {mark} is never closed: add a {_CLOSERS[mark]}")
            value.items.append(self._value(token, depth + 1))
            token = self._token()
            if token["mark"] == ":":
                value.keys.append(str(value.items.pop().text).lower())
            if token["mark"] in (",", ":"):
                token = self._token()
        value.end = token.end()
        return value

    def _boards(self, value: Value, fields: dict[str, Row]) -> Iterator[Literal]:
        """The value as one board or, if its items are boards and not rows, those."""
        line = self._place(value.start)[0]
        boards = sum(bool(v.keys or v.items) and not self._is_row(v) for v in value.items)
        if value.keys:
            record = dict(zip(value.keys, value.items, strict=False))
            rows = next((record[k] for k in ROWS_KEYS if k in record and record[k].items), None)
            fields = {k: self._row(v, [v.text]) for k, v in record.items() if v.text is not None}
            if rows is None:
                yield Literal(line, self._error(value.start, 'this object has no "rows"'), {})
            else:
                yield from self._boards(rows, fields)
        elif 2 * boards > len(value.items):
            for item in value.items:
                yield from self._boards(item, fields)
        elif value.items:
            yield Literal(line, self._grid(value.items), fields)
        else:
            yield Literal(line, self._error(value.start, "a board is a list of rows"), {})

    def _grid(self, rows: list[Value]) -> Grid:
        texts = [row.text for row in rows if row.text is not None]
        if len(texts) == len(rows) and self.alphabet.blanks.isdisjoint("".join(texts)):
            # With no symbol for a blank, a space is one.
            table = [
                list(map(cell, text)) for text in cells_by_place(texts, self.alphabet) or texts
            ]
        else:
            table = [self._cells(row) for row in rows]
        return Grid([self._row(row, cells) for row, cells in zip(rows, table, strict=True)])

    def _cells(self, row: Value) -> list[str]:
        if row.text is not None:
            return list(self.alphabet.cells(row.text.replace("\\n", "")))
        return ["[…]" if item.text is None else cell(item.text) for item in row.items]

    def _is_row(self, value: Value) -> bool:
        """Are most of its items single cells?"""
        cells = sum(
            item.text is not None
            and (not item.is_quoted or len(item.text) < 2 or item.text in self.alphabet.symbols)
            for item in value.items
        )
        return not value.keys and 0 < len(value.items) <= 2 * cells

    def _row(self, value: Value, cells: list[str]) -> Row:
        line, column = self._place(value.start)
        return Row(Line(line, self.text[value.start : value.end]), cells, column - 1)

    def _place(self, offset: int) -> tuple[int, int]:
        known, line = self.counted
        line += self.text.count("\n", known, offset) - self.text.count("\n", offset, known)
        self.counted = offset, line
        return line, offset - self.text.rfind("\n", 0, offset)

    def _error(self, offset: int, cause: str) -> InputError:
        return error_at(*self._place(offset), cause)
