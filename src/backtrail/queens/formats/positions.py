"""Positions to complete: drawn, as named squares, in CSPLib's files or in JSON.

A square's name is `r4c2`, or `b4` as in chess. Both count rows from 1 at the bottom. In the
parameter files of CSPLib's problems 079 and 080, a square is [column, row]:

init     placed queens, counted from 0
blocks   blocked squares, counted from 1
diags    excluded diagonals: [k, 1] is column + row = k, and [k, 0] is column − row + n − 1 = k
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.io import signs
from backtrail.queens.board import Square
from backtrail.queens.formats import drawings
from backtrail.queens.formats.drawings import GivenPosition, parse_drawings, skipped_lines
from backtrail.queens.limits import MAX_COMPLETED, check_size

MAX_LINES_READ = 250_000
CHESS_BOARD = 8
JSON_KEYS = {"placed", "blocked"}
REGION_KEYS = {"regions", "colorregions", "colourregions"}
PARAMETERS = ("n", "init", "blocks", "diags", "numdiags")

_NAME = r"r([0-9]{1,9})c([0-9]{1,9})|[q♛♕]?([a-z])([0-9]{1,9})"
_SQUARE = re.compile(_NAME, re.IGNORECASE)
_SQUARE_OR_PAIR = re.compile(rf"{_NAME}|([0-9]{{1,9}}) *, *([0-9]{{1,9}})", re.IGNORECASE)
_TOKEN = re.compile(r"""[^\s,;.\[\](){}"']+""")
_HEADING = re.compile(r"\W*(queens|placed|solution|blocked)\s*[:=]", re.IGNORECASE)
_SIZE = re.compile(
    r"\W*(?:n|size|board|board size)?[\s=:]*([0-9]{1,9})(?: *[x×] *\1)?\W*", re.IGNORECASE
)

_COMMENT = re.compile(r"^[ \t]*(?:language\b|[#%`]).*|\$.*", re.MULTILINE)
_ASSIGNMENT = re.compile(r"(?:\bletting\s+)?\b([a-z_]\w*)\s*(?:=|\bbe\b)", re.IGNORECASE)
_NUMBER = re.compile(r"\s*([0-9]{1,9})[\s;]*")
_PAIR = re.compile(r"[\s,]*\[\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*(?:,\s*)?\]")
_OPENING, _CLOSING = re.compile(r"\s*\["), re.compile(r"[\s,]*\][\s;]*")
_REMARK = re.compile(r"^(?://|#|```).*", re.MULTILINE)
_SPACE = re.compile(r"\s*")


def parse_positions(
    text: str | bytes, name: str, diagonals: int | None = None, symbols: signs.Symbols = None
) -> list[GivenPosition]:
    """The positions in the text of the file `name`. `diagonals` is for CSPLib's problem 079."""
    text = signs.decode(text, name, drawings.SYMBOLS) if isinstance(text, bytes) else text
    drawings.check_squares_read(max(text.count("["), text.count(",") // 2), name)
    text = signs.plain(text)
    if _is_csplib(text):
        return [_parse_csplib(text, name, diagonals)]
    if diagonals is not None:
        raise InputError(f"{name} lists no diagonals, so do not ask for any.", option="diagonals")
    if "{" in text and re.match(r"\s*(?:\[\s*)?\{", bare := _REMARK.sub("", text)):
        return [_from_json(record, name) for record in json_records(bare, name)]
    if text.count("\n") > MAX_LINES_READ:
        raise InputError(f"{name} is over the limit of {MAX_LINES_READ:,} lines. Split it.")
    named = parse_named(text, name, is_full=False)
    if boards := [named] if named else parse_drawings(text, name, symbols, is_full=False):
        return boards
    raise InputError(
        f"{name} holds no drawn board, named squares, FEN, CSPLib parameters or JSON: "
        f"{drawings.LEGEND}."
    )


def json_records(text: str, name: str) -> Iterator[Any]:
    """The values in JSON Lines, in one JSON value, or in one JSON list."""
    decoder, place = json.JSONDecoder(), len(text) - len(text.lstrip())
    while place < len(text):
        try:
            value, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            where = f"{name}, line {error.lineno}, column {error.colno}"
            raise InputError(f"{where}: this is not valid JSON. {error.msg}.") from None
        except (ValueError, RecursionError):
            raise InputError(f"{name} has a number too long or a list too deep to read.") from None
        if isinstance(value, dict) and not REGION_KEYS.isdisjoint(map(str.lower, value)):
            raise InputError(f"{name} {drawings.REGIONS}")
        yield from value if isinstance(value, list) else [value]
        place = _SPACE.match(text, place).end()  # type: ignore[union-attr]  # It always matches.


def _from_json(record: Any, name: str) -> GivenPosition:
    if not isinstance(record, dict) or "n" not in record or not JSON_KEYS & record.keys():
        raise InputError(
            f'{name}: a position in JSON has "n", and "placed" or "blocked", such as '
            '{"n": 8, "placed": [[0, 3]]}.'
        )
    title = str(record["id"]) if "id" in record else None
    placed, blocked = record.get("placed") or (), record.get("blocked") or ()
    return GivenPosition(record["n"], placed, blocked, title=title)


def parse_squares(text: str) -> list[Square]:
    """The squares in a short list, in which one may also be `ROW,COLUMN`.

    >>> parse_squares("r4c2, b4 4,2")
    [(3, 1), (3, 1), (3, 1)]
    """
    squares = list(map(_square, _SQUARE_OR_PAIR.finditer(text)))
    if not squares or _TOKEN.search(_SQUARE_OR_PAIR.sub("", text)):
        raise InputError(f"{quoted(text)} is no square. Write it like r4c2, 4,2 or b4.")
    return squares


def parse_named(text: str, name: str, *, is_full: bool) -> GivenPosition | None:
    """The board in a text that names its squares, or None if the text is of another kind.

    A line `N = 10` gives the size. Otherwise a board that `is_full` has as many columns as queens,
    and any other is a chess board, or as much larger as its squares need.
    """
    if len(text) > drawings.MAX_SQUARES_READ or not _SQUARE.search(text):
        return None
    queens: list[Square] = []
    blocked: list[Square] = []
    stated, skipped, section = None, [], queens
    for number, line in enumerate(text.split("\n"), 1):
        heading = _HEADING.match(line)
        tokens = _TOKEN.findall(line, heading.end() if heading else 0)
        matches = {token: _SQUARE.fullmatch(token) for token in tokens if token != "and"}
        strays = [token for token, match in matches.items() if match is None]
        if size := _SIZE.fullmatch(line):
            stated = int(size[1])
        elif matches and ". ." in line:  # It is drawn, and Q1 is a queen with her number.
            return None
        elif not strays:
            squares = section
            if heading:  # One on a line of its own is for the lines below it.
                squares = blocked if heading[1].lower() == "blocked" else queens
                section = queens if matches else squares
            squares += [_square(match) for match in matches.values() if match]
        elif len(matches) > 2 * len(strays) and not line.startswith("#"):
            raise InputError(
                f"{name}, line {number}, column {line.find(strays[0]) + 1}: "
                f"{quoted(strays[0])} is no square. Write it like b4 or r4c2."
            )
        elif re.search(r"[^\W\d_]{2}|^#|^\W*$", line):
            skipped.append(number)
        else:
            return None
    if not queens and not blocked:
        return None
    needed = 1 + max(map(max, queens + blocked))
    n = stated or (len(queens) if is_full else max(needed, CHESS_BOARD))
    if needed > n or min(map(min, queens + blocked)) < 0:
        cause = "by its N, " if stated else "by one queen a column, " * is_full
        raise InputError(f"{name} has a square off the board: {cause}rows run from 1 to {n}.")
    fix = "" if stated or is_full else " For another size, add a line such as `N = 10`."
    notes = [*skipped_lines(skipped, name), f"Read {name} as named squares, with N={n}.{fix}"]
    return GivenPosition(n, queens, blocked, notes)


def _square(match: re.Match[str]) -> Square:
    first, second = (group for group in match.groups() if group)
    if first.isdigit():
        return int(first) - 1, int(second) - 1
    return int(second) - 1, ord(first.lower()) - ord("a")


def _is_csplib(text: str) -> bool:
    """Whether a text sets a list parameter, or has `letting n`."""
    pattern = r"\b(?:init|blocks|diags)\s*(?:=|be\b)\s*\[|\bletting\s+n\b"
    could_be = "[" in text or "letting" in text.lower()  # Much quicker, on a long text.
    return could_be and re.search(pattern, text, re.IGNORECASE) is not None


def _parse_csplib(text: str, name: str, diagonals: int | None) -> GivenPosition:
    """`diagonals` keeps only the first so many."""
    file = _Parameters(text, name)
    n = check_size(file.number("n"), MAX_COMPLETED, "completing")
    placed = [(row, column) for column, row in file.pairs("init", range(n), range(n))]
    one_based = range(1, n + 1)
    blocked = [(row - 1, column - 1) for column, row in file.pairs("blocks", one_based, one_based)]
    excluded = file.pairs("diags", range(2 * n - 1), range(2))
    found = f"{name} lists {plural(len(excluded), 'diagonal')}"
    if "numdiags" in file.spans and file.number("numdiags") != len(excluded):
        raise InputError(
            f"{found}, but its numdiags is {file.number('numdiags')}. Make them agree. "
            "To use only the first few, say how many.",
            option="diagonals",
        )
    if diagonals is not None and diagonals > len(excluded):
        raise InputError(f"{found}, so ask for at most {len(excluded)}.", option="diagonals")
    for k, is_sum in dict.fromkeys(excluded[:diagonals]):
        rows = (k - column if is_sum else column + n - 1 - k for column in range(n))
        blocked += [(row, column) for column, row in enumerate(rows) if 0 <= row < n]
    return GivenPosition(n, placed, blocked)


class _Parameters:
    """A file's text, and where in it each parameter's value starts and ends."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = _COMMENT.sub("", text), name
        self.spans: dict[str, tuple[int, int]] = {}
        matches = list(islice(_ASSIGNMENT.finditer(self.text), len(PARAMETERS) + 1))
        ends = [*(match.start() for match in matches[1:]), len(self.text)]
        for match, end in zip(matches, ends, strict=False):
            key = match[1].lower()
            if key not in PARAMETERS:
                problem = f"{quoted(key)} is unknown. Use {', '.join(PARAMETERS)}."
                raise self.error(match.start(1), problem)
            if key in self.spans:
                raise self.error(match.start(1), f"{key} is set twice. Keep one position a file.")
            self.spans[key] = (match.end(), end)

    def number(self, key: str) -> int:
        if key not in self.spans:
            raise InputError(
                f"{self.name} does not set {key}. Add a line like `letting {key} = 8`."
            )
        match = _NUMBER.fullmatch(self.text, *self.spans[key])
        if match is None:
            raise self.error(self.spans[key][0], f"{key} must be one whole number.")
        return int(match[1])

    def pairs(self, key: str, firsts: range, seconds: range) -> list[tuple[int, int]]:
        if key not in self.spans:
            return []
        place, end = self.spans[key]
        pairs = []
        match = opening = _OPENING.match(self.text, place, end)
        while match and (match := _PAIR.match(self.text, place := match.end(), end)):
            pairs.append((int(match[1]), int(match[2])))
            if pairs[-1][0] not in firsts or pairs[-1][1] not in seconds:
                lowest, highest = [firsts[0], seconds[0]], [firsts[-1], seconds[-1]]
                problem = (
                    f"{list(pairs[-1])} is out of range: {key} runs from {lowest} to {highest}."
                )
                raise self.error(match.start(1) - 1, problem)
        if not opening or not _CLOSING.fullmatch(self.text, place, end):
            raise self.error(place, f"{key} must be a list of pairs, such as [[1, 2], [3, 1]].")
        return pairs

    def error(self, place: int, problem: str) -> InputError:
        rest = self.text[place:]
        place += len(rest) - len(rest.lstrip(", \t\n")) if rest.strip() else 0
        line, column = self.text.count("\n", 0, place) + 1, place - self.text.rfind("\n", 0, place)
        return InputError(f"{self.name}, line {line}, column {column}: {problem}")
