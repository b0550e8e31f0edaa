"""A position: a board with some queens placed and some squares blocked."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import cell_name
from backtrail.queens.board.attacks import attack_links, name_pair
from backtrail.queens.board.rows import Square
from backtrail.queens.limits import MAX_COMPLETED, check_size

MOST_NAMED = 10


@dataclass(frozen=True)
class Position:
    """Squares are zero-based (row, column). Build one from a caller's values with `checked`."""

    n: int
    placed: frozenset[Square] = frozenset()
    blocked: frozenset[Square] = frozenset()

    @classmethod
    def checked(cls, n: int, placed: Iterable[Any] = (), blocked: Iterable[Any] = ()) -> "Position":
        """A position whose squares are on the board, and whose queens break no rule."""
        n = check_size(n, MAX_COMPLETED, "completing")
        position = cls(n, _squares(placed, n, "placed"), _squares(blocked, n, "blocked"))
        if both := position.placed & position.blocked:
            raise InputError(
                f"The queen on {cell_name(min(both))} stands on a blocked square. "
                "Move her, or unblock it."
            )
        if pairs := attack_links(position.placed):
            names = [name_pair(*pair) for pair in pairs[:MOST_NAMED]]
            more = "; and more" if len(pairs) > MOST_NAMED else ""
            raise InputError(
                f"Placed queens attack each other: {'; '.join(names)}{more}. Move or remove some."
            )
        return position


def _squares(squares: Iterable[Any], n: int, name: str) -> frozenset[Square]:
    try:
        pairs = [(row, column) for row, column in squares]
    except (TypeError, ValueError):
        raise InputError(
            f"Give `{name}` as zero-based (row, column) pairs, such as [(0, 2), (3, 1)]."
        ) from None
    what = f"Each row and column in `{name}`"
    checked = [(whole_number(row, what), whole_number(column, what)) for row, column in pairs]
    for index, (row, column) in enumerate(checked):
        if not (0 <= row < n and 0 <= column < n):
            raise InputError(
                f"{name}[{index}] is off the board. Its row and column are zero-based, "
                f"from 0 to {n - 1}."
            )
    return frozenset(checked)
