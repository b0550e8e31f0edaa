"""A state: the one-based row of each column's queen, as text.

N digits are a state at any N. From N=10, so are N numbers with spaces or commas between them.
"""

import re
from collections.abc import Iterable

from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted

SEPARATED_FROM = 10

_STRAY_CHARACTER = re.compile(r"[^0-9 ,]")
_SEPARATOR = re.compile(r" *, *| +")
_LONGEST_NUMBER = 20


def parse_state(text: str, n: int | None = None) -> list[int]:
    """The zero-based rows of a state. Without `n`, its length gives N.

    >>> parse_state("2413")
    [1, 3, 0, 2]
    >>> parse_state("2415")
    Traceback (most recent call last):
    backtrail.core.errors.InputError: Column 4 of the state has row 5, but rows run from 1 to 4.
    """
    numbers = _split(text)
    n = len(numbers) if n is None else n
    separated = not text.isdigit()
    if separated and n < SEPARATED_FROM:
        raise InputError(
            f"Below N={SEPARATED_FROM} a state has no spaces or commas. "
            "Write its digits together, such as 2413."
        )
    if len(numbers) != n:
        found = plural(len(numbers), "number" if separated else "digit")
        raise InputError(f"The state has {found}, but N={n} needs {n:,}: one for each column.")
    return [_row(number, column, n) for column, number in enumerate(numbers)]


def format_state(rows: Iterable[int]) -> str:
    """The state of zero-based rows: digits below N=10, numbers and spaces from there on.

    >>> format_state([1, 3, 0, 2])
    '2413'
    """
    numbers = [str(int(row) + 1) for row in rows]
    return ("" if len(numbers) < SEPARATED_FROM else " ").join(numbers)


def _split(text: str) -> list[str]:
    """The text of each column's number."""
    if not isinstance(text, str):
        raise InputError(f"A state is a string, such as '2413', not {type(text).__name__}.")
    if stray := _STRAY_CHARACTER.search(text):
        raise InputError(
            f"Character {stray.start() + 1} of the state is {quoted(stray[0])}, which is not a "
            "digit. Give the row of each column's queen, such as 2413."
        )
    if not text.strip():
        raise InputError("The state is empty. Give the row of each column's queen, such as 2413.")
    return list(text) if text.isdigit() else _SEPARATOR.split(text.strip())


def _row(number: str, column: int, n: int) -> int:
    if 0 < len(number) <= _LONGEST_NUMBER and 1 <= int(number) <= n:
        return int(number) - 1
    found = f"row {number:.{_LONGEST_NUMBER}}" if number else "no row"
    raise InputError(f"Column {column + 1} of the state has {found}, but rows run from 1 to {n:,}.")
