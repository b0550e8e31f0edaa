"""Rows: a board with one queen in each column, as the zero-based row of each."""

from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, TypeAlias

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.queens.board.state import parse_state

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Square: TypeAlias = tuple[int, int]  # Zero-based (row, column).
Rows: TypeAlias = "str | Sequence[int] | NDArray[np.integer[Any]]"  # Whatever a caller may give.


def length(rows: Rows) -> int:
    """The length of a state or of a sequence. Anything else is refused."""
    if not isinstance(rows, Set | Mapping | bytes):
        try:
            return len(rows)
        except TypeError:
            pass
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
            raise off_the_board(column, n)
    return checked


def off_the_board(column: int, n: int) -> InputError:
    """The error for a row that is out of range."""
    return InputError(
        f"rows[{column}] is off the board. Rows in a sequence are zero-based, from 0 to {n - 1:,}."
    )
