"""A board with one queen in each column: how it is written, and checking what a caller gives.

state    the course's text: the one-based row of each column's queen, such as "2413". N digits are
         a state at any N. From N=10, so are N numbers with spaces or commas between them
rows     the same as a sequence of zero-based rows, such as [1, 3, 0, 2]
square   a zero-based (row, column). Row 0 is at the bottom
"""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, Any, TypeAlias

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.queens.limits import MAX_PLACED, check_size

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SEPARATED_FROM = 10
MAX_DIGITS = 20  # Of one row.

Square: TypeAlias = tuple[int, int]
RowArray: TypeAlias = "NDArray[np.int32]"
Rows: TypeAlias = "str | Sequence[int] | NDArray[np.integer[Any]]"  # Whatever a caller may give.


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
    if stray := re.search("[^0-9 ,]", text):
        raise InputError(
            f"Character {stray.start() + 1} of the state is {quoted(stray[0])}, which is not a "
            "digit. Give the row of each column's queen, such as 2413."
        )
    if not text.strip():
        raise InputError("The state is empty. Give the row of each column's queen, such as 2413.")
    return list(text) if text.isdigit() else re.split(" *, *| +", text.strip())


def _row(number: str, column: int, n: int) -> int:
    if 0 < len(number) <= MAX_DIGITS and 1 <= int(number) <= n:
        return int(number) - 1
    found = f"row {number:.{MAX_DIGITS}}" if number else "no row"
    raise InputError(f"Column {column + 1} of the state has {found}, but rows run from 1 to {n:,}.")


def random_rows(n: int, rng: Random) -> list[int]:
    """A zero-based row for each of n queens."""
    return rng.choices(range(n), k=n)


def length(rows: Rows) -> int:
    """The length of a state or of a sequence. Anything else is refused."""
    if not isinstance(rows, Set | Mapping | bytes):
        with suppress(TypeError):
            return len(rows)
    raise InputError(
        "Give a state such as '2413', or a sequence of zero-based rows such as [1, 3, 0, 2], "
        f"not {type(rows).__name__}."
    )


def row_list(rows: Rows) -> list[int]:
    """A state string or a sequence of zero-based rows as a list, with every row checked."""
    if isinstance(rows, str):
        return parse_state(rows)
    n = length(rows)
    checked = [
        row if type(row) is int else whole_number(row, f"rows[{column}]")
        for column, row in enumerate(rows)
    ]
    for column, row in enumerate(checked):
        if not 0 <= row < n:
            raise _off_the_board(column, n)
    return checked


def row_array(rows: Rows) -> RowArray:
    """What `row_list` gives, as an array. It is quick for millions of queens."""
    import numpy as np

    length(rows)
    array = None
    with suppress(ValueError):  # Lists of uneven lengths make no array.
        array = _state_as_array(rows) if isinstance(rows, str) else np.asarray(rows)
    if array is None or array.ndim != 1 or array.dtype.kind not in "iu":
        return np.array(row_list(rows), dtype=np.int32)  # The slow reader says what is wrong.
    n = check_size(len(array), MAX_PLACED, "a placement")
    if array.min() < 0 or array.max() >= n:
        raise _off_the_board(int(np.argmax((array < 0) | (array >= n))), n)
    return array.astype(np.int32, copy=False)


def _state_as_array(state: str) -> "NDArray[Any] | None":
    import numpy as np

    text = state.encode(errors="replace")
    marks = text.replace(b" ", b"")
    if not marks.replace(b",", b"").isdigit() or b",," in b"," + marks + b",":
        return None
    if len(marks) == len(text) and b"," not in text:
        numbers = np.frombuffer(text, dtype=np.uint8).astype(np.int32) - ord("0")
    else:
        numbers = np.fromstring(text.replace(b",", b" "), dtype=np.int64, sep=" ")
    is_valid = (
        numbers.min() >= 1 and numbers.max() <= len(numbers) and len(numbers) >= SEPARATED_FROM
    )
    return numbers - 1 if is_valid else None


def _off_the_board(column: int, n: int) -> InputError:
    return InputError(
        f"rows[{column}] is off the board. Rows in a sequence are zero-based, from 0 to {n - 1:,}."
    )
