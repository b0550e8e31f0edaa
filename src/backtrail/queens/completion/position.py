"""A position, which has some queens placed and some squares blocked, and what is left of it.

A square is *open* if it is not blocked and no placed queen attacks it. A completion puts exactly
one queen on each free column and each free row, and at most one on each diagonal.

Layout: open squares are numbered from 0. Lines are numbered too: the free columns, the free rows,
then the diagonals. Square `s` lies on `lines[4 * s : 4 * s + 4]`, in that order, and line `l`
holds `squares[starts[l] : starts[l + 1]]`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import cell_name
from backtrail.queens.attacks import attack_links, name_pair
from backtrail.queens.board import RowArray, Square
from backtrail.queens.limits import MAX_COMPLETED, check_size

MAX_PAIRS_NAMED = 10

# An array in compiled code. In Python, a memoryview of it, which is quicker to index.
Numbers: TypeAlias = Any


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
            names = [name_pair(*pair) for pair in pairs[:MAX_PAIRS_NAMED]]
            more = "; and more" if len(pairs) > MAX_PAIRS_NAMED else ""
            raise InputError(
                f"Placed queens attack each other: {'; '.join(names)}{more}. Move or remove some."
            )
        return position

    def with_squares(self, placed: Sequence[Square], blocked: Sequence[Square]) -> "Position":
        """The position with more queens and more blocked squares."""
        for square in (*placed, *blocked):
            if not 0 <= min(square) <= max(square) < self.n:
                cause = f"Rows and columns run from 1 to {self.n}."
                raise InputError(f"{cell_name(square)} is off the board. {cause}")
        if not (placed or blocked):
            return self
        return self.checked(self.n, self.placed.union(placed), self.blocked.union(blocked))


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


class OpenBoard:
    """`given` is each column's placed row, or -1. `missing` queens are still to be placed."""

    def __init__(self, position: Position) -> None:
        n = position.n
        self.given = np.full(n, -1, dtype=np.int32)
        for row, column in position.placed:
            self.given[column] = row
        self.missing = n - len(position.placed)
        self.rows, self.columns = _open_squares(position)

        free_columns = self.given < 0
        free_rows = ~np.isin(np.arange(n), self.given)
        diagonals = 2 * self.missing
        lines = np.column_stack(
            [
                np.cumsum(free_columns)[self.columns] - 1,
                np.cumsum(free_rows)[self.rows] - 1 + self.missing,
                diagonals + self.rows - self.columns + n,
                diagonals + self.rows + self.columns + 2 * n,
            ]
        )
        self.sizes = np.bincount(lines.ravel(), minlength=diagonals + 4 * n)
        self.lines = lines.ravel().astype(np.uint16)
        self.squares = (np.argsort(self.lines, kind="stable") // 4).astype(np.uint32)
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)]).astype(np.uint32)

    def __len__(self) -> int:
        return len(self.rows)

    def each_line(self) -> Iterator[NDArray[np.uint32]]:
        """The squares of each line."""
        return (self.squares[start:end] for start, end in pairwise(self.starts))

    def filled(self, squares: Numbers) -> RowArray:
        """The rows of the whole board, with queens on these open squares too."""
        rows = self.given.copy()
        rows[self.columns[squares]] = self.rows[squares]
        return rows

    def lacks_room(self) -> bool:
        """Whether some k free columns or rows reach fewer than k lines of another kind.

        Such a shortage takes a search, even one that learns, exponential time to notice.
        """
        column, row, rising, falling = self.lines.reshape(-1, 4).T
        pairs = (column, row), (column, rising), (column, falling), (row, rising), (row, falling)
        return any(not _can_match(*pair, self.missing) for pair in pairs)


def _can_match(lines: Numbers, crossing: Numbers, count: int) -> bool:
    """Can each of `count` lines have a crossing line to itself? This is Kuhn's matching."""
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for line, other in zip(lines.tolist(), crossing.tolist(), strict=True):
        neighbours[line].add(other)
    partners: dict[int, int] = {}

    def augment(line: int, seen: set[int]) -> bool:
        free = neighbours[line].difference(partners)
        for other in free or neighbours[line]:
            if other not in seen:
                seen.add(other)
                if free or augment(partners[other], seen):
                    partners[other] = line
                    return True
        return False

    return len(neighbours) == count and all(augment(line, set()) for line in neighbours)


def _open_squares(position: Position) -> tuple[NDArray[np.intp], ...]:
    """Their rows and columns, in a fixed shuffle: in any regular order, backtracking gets lost."""
    rows, columns = np.indices((position.n, position.n))
    queens = np.array(list(position.placed), dtype=int).reshape(-1, 2)
    is_open = np.ones_like(rows, dtype=bool)
    for by_row, by_column in ((1, 0), (0, 1), (1, -1), (1, 1)):
        is_open &= ~np.isin(by_row * rows + by_column * columns, queens @ (by_row, by_column))
    is_open[tuple(np.array(list(position.blocked), dtype=int).reshape(-1, 2).T)] = False
    return np.divmod(np.random.default_rng(0).permutation(np.flatnonzero(is_open)), position.n)
