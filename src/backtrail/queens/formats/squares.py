"""Squares by name: `r4c2`, or `b4` as in chess. Both count rows from 1 at the bottom."""

import re

from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.queens.board import Square
from backtrail.queens.formats.drawn import ReadBoard, skipped_lines
from backtrail.queens.limits import MAX_COMPLETED

CHESS_BOARD = 8
LONGEST_TEXT = 10 * MAX_COMPLETED**2  # Room to name every square of the largest board.

_NAME = r"r([0-9]{1,9})c([0-9]{1,9})|[q♛♕]?([a-z])([0-9]{1,9})"
_SQUARE = re.compile(_NAME, re.IGNORECASE)
_SQUARE_OR_PAIR = re.compile(rf"{_NAME}|([0-9]{{1,9}}) *, *([0-9]{{1,9}})", re.IGNORECASE)
_TOKEN = re.compile(r"""[^\s,;.\[\](){}"']+""")
_HEADING = re.compile(r"\W*(queens|placed|solution|blocked)\s*[:=]", re.IGNORECASE)
_SIZE = re.compile(
    r"\W*(?:n|size|board|board size)?[\s=:]*([0-9]{1,9})(?: *[x×] *\1)?\W*", re.IGNORECASE
)


def parse_squares(text: str) -> list[Square]:
    """The squares in a short list, in which one may also be `ROW,COLUMN`.

    >>> parse_squares("r4c2, b4 4,2")
    [(3, 1), (3, 1), (3, 1)]
    """
    squares = list(map(_square, _SQUARE_OR_PAIR.finditer(text)))
    if not squares or _TOKEN.search(_SQUARE_OR_PAIR.sub("", text)):
        raise InputError(f"{quoted(text)} is no square. Write it like r4c2, 4,2 or b4.")
    return squares


def parse_named(text: str, name: str, *, is_full: bool) -> ReadBoard | None:
    """The board in a text that names its squares, or None if the text is of another kind.

    A line `N = 10` gives the size. Otherwise a board that `is_full` has as many columns as queens,
    and any other is a chess board, or as much larger as its squares need.
    """
    if len(text) > LONGEST_TEXT or not _SQUARE.search(text):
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
    return ReadBoard(n, queens, blocked, notes)


def _square(match: re.Match[str]) -> Square:
    first, second = (group for group in match.groups() if group)
    if first.isdigit():
        return int(first) - 1, int(second) - 1
    return int(second) - 1, ord(first.lower()) - ord("a")
