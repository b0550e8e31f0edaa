"""Which queens attack each other.

Two queens attack each other if they share a *line*: a row, a rising diagonal or a falling one.
(Each has a column to itself.) A pair counts once, with or without a queen between them. Two
queens share at most one line, so a line of k queens holds k(k − 1)/2 pairs of its own.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from typing import Any

from backtrail.core.words import cell_name
from backtrail.queens.board import RowArray, Rows, Square, format_state, length, row_array, row_list
from backtrail.queens.limits import MAX_TABULATED, check_size

VECTORISED_FROM = 20_000
CHUNK = 2**18  # Columns at a time, which keeps memory low and lets Ctrl-C through.
SLOPES = (0, 1, -1)  # Of a row, a rising diagonal and a falling one.
MAX_PAIRS_REPORTED = 1000
MAX_STATE_REPORTED = 1000

Line = tuple[str, int]
MoveTable = list[list[int | None]]


def lines_through(row: int, column: int) -> tuple[Line, Line, Line]:
    """The row and the two diagonals that cross at a square."""
    return ("row", row), ("rising", row - column), ("falling", row + column)


def attacking_pairs(rows: Rows) -> int:
    """How many pairs of queens attack each other, in O(N).

    `rows` is a state string, or a sequence of zero-based rows.

    >>> attacking_pairs("13432"), attacking_pairs([1, 3, 0, 2])
    (5, 0)
    """
    if length(rows) >= VECTORISED_FROM:
        board = row_array(rows)
        return sum(_pairs_along(board, slope) for slope in SLOPES)
    return _pairs_on(_queens_by_line(row_list(rows)))


def attacking_columns(rows: Rows) -> Iterator[tuple[int, int]]:
    """The zero-based columns of each attacking pair, in order. There may be N²/2 of them.

    >>> list(attacking_columns("13432"))
    [(1, 2), (1, 3), (2, 3), (2, 4), (3, 4)]
    """
    if length(rows) >= VECTORISED_FROM:
        yield from _attacking_columns_in_chunks(row_array(rows))
        return
    board = row_list(rows)
    columns_on: defaultdict[Line, list[int]] = defaultdict(list)
    for column, row in enumerate(board):
        for line in lines_through(row, column):
            columns_on[line].append(column)
    for column, row in enumerate(board):
        lines = (columns_on[line] for line in lines_through(row, column))
        for other in merge(*(line[bisect_right(line, column) :] for line in lines)):
            yield column, other


def attack_links(queens: Iterable[Square]) -> list[tuple[Square, Square]]:
    """Each queen with her nearest attacker on a line, for queens that may also share a column."""
    latest: dict[Line, Square] = {}
    links = []
    for queen in sorted(queens, key=lambda square: square[::-1]):
        for line in (*lines_through(*queen), ("column", queen[1])):
            if line in latest:
                links.append((latest[line], queen))
            latest[line] = queen
    return links


def name_pair(one: Square, other: Square) -> str:
    """Two attacking queens as people read them.

    >>> name_pair((2, 1), (3, 2))
    'r3c2 and r4c3, on a diagonal'
    """
    line = "in a row" if one[0] == other[0] else "in a column" if one[1] == other[1] else None
    return f"{cell_name(one)} and {cell_name(other)}, {line or 'on a diagonal'}"


def move_table(rows: Rows) -> MoveTable:
    """`table[row][column]`: the attacking pairs left once that column's queen moves to that row.

    A queen's own square is no move, and holds None.

    >>> move_table("112")
    [[None, None, 3], [3, 2, None], [1, 1, 2]]
    """
    board = row_list(rows)
    queens_on = _queens_by_line(board)
    pairs = _pairs_on(queens_on)

    def queens_facing(row: int, column: int) -> int:
        return sum(queens_on[line] for line in lines_through(row, column))

    # A queen is counted on each of her own three lines, and on no other line through her column.
    without = [pairs - (queens_facing(row, column) - 3) for column, row in enumerate(board)]
    return [
        [
            None if row == own_row else without[column] + queens_facing(row, column)
            for column, own_row in enumerate(board)
        ]
        for row in range(len(board))
    ]


def best_moves(table: MoveTable) -> list[Square]:
    """The squares of a `move_table` that leave the fewest pairs, column by column."""
    moves = {
        (row, column): pairs
        for column in range(len(table))
        for row in range(len(table))
        if (pairs := table[row][column]) is not None
    }
    fewest = min(moves.values(), default=0)
    return [square for square, pairs in moves.items() if pairs == fewest]


@dataclass(frozen=True)
class AttackReport:
    """The attacks on one board. A large one has only its first `attacks`, and no `state`."""

    n: int
    pairs: int
    state: str | None
    attacks: tuple[tuple[Square, Square], ...]
    moves: MoveTable | None = None

    @property
    def best_moves(self) -> list[Square]:
        return best_moves(self.moves or [])

    @property
    def best_pairs(self) -> int | None:
        """The attacking pairs after a best move, if there is any move."""
        pairs = (pairs for line in self.moves or [] for pairs in line if pairs is not None)
        return min(pairs, default=None)

    def to_json(self) -> dict[str, Any]:
        attacks = [[list(one), list(other)] for one, other in self.attacks]
        record = {"n": self.n, "pairs": self.pairs, "state": self.state, "attacks": attacks}
        if self.moves is None:
            return record
        return record | {
            "moves": self.moves,
            "best_moves": [list(square) for square in self.best_moves],
            "best_pairs": self.best_pairs,
        }


def attack_report(rows: Rows, *, moves: bool = False) -> AttackReport:
    """The attacks in a state or a sequence of zero-based rows, with the `move_table` if asked.

    >>> attack_report("121").to_json()["attacks"]
    [[[0, 0], [1, 1]], [[0, 0], [0, 2]], [[1, 1], [0, 2]]]
    """
    board = row_list(rows) if isinstance(rows, str) else rows
    pairs, n = attacking_pairs(board), len(board)
    if moves:
        check_size(n, MAX_TABULATED, "a table of moves")
    named = islice(attacking_columns(board), min(pairs, MAX_PAIRS_REPORTED))
    return AttackReport(
        n=n,
        pairs=pairs,
        state=format_state(board) if n <= MAX_STATE_REPORTED else None,
        attacks=tuple(((int(board[one]), one), (int(board[other]), other)) for one, other in named),
        moves=move_table(board) if moves else None,
    )


def _queens_by_line(board: list[int]) -> Counter[Line]:
    return Counter(line for column, row in enumerate(board) for line in lines_through(row, column))


def _pairs_on(queens_on: Counter[Line]) -> int:
    return sum(queens * (queens - 1) // 2 for queens in queens_on.values())


def _pairs_along(rows: RowArray, slope: int) -> int:
    """The sum of k(k − 1)/2 over the lines of one slope. It is at most N²/2, which fits 64 bits."""
    import numpy as np

    queens = _queens_along(rows, slope)
    return (int(np.einsum("i,i", queens, queens, dtype=np.int64)) - len(rows)) // 2


def _attacking_columns_in_chunks(rows: RowArray) -> Iterator[tuple[int, int]]:
    """For millions of queens, and meant for looking at the first few pairs."""
    import numpy as np

    attacked = np.zeros(len(rows), dtype=bool)
    for slope in SLOPES:
        crowded = _queens_along(rows, slope) > 1
        for columns, lines in _lines(rows, slope):
            attacked[columns] |= crowded[lines]
    columns = np.arange(len(rows), dtype=np.int32)[attacked]
    rows = rows[attacked]
    for first, (row, column) in enumerate(zip(rows, columns, strict=True)):
        for start in range(first + 1, len(rows), CHUNK):
            rises, others = abs(rows[start : start + CHUNK] - row), columns[start : start + CHUNK]
            for other in others[(rises == 0) | (rises == others - column)]:
                yield int(column), int(other)


def _queens_along(rows: RowArray, slope: int) -> Any:
    import numpy as np

    queens = np.zeros(2 * len(rows), dtype=np.int32)
    for _, lines in _lines(rows, slope):
        np.add.at(queens, lines, np.int32(1))
    return queens


def _lines(rows: RowArray, slope: int) -> Iterator[tuple[Any, Any]]:
    """Chunks of columns, each with the numbers of its queens' lines of this slope."""
    import numpy as np

    n = len(rows)
    for start in range(0, n, CHUNK):
        columns = np.arange(start, min(start + CHUNK, n))
        yield columns, rows[start : start + CHUNK] - slope * columns + (n if slope == 1 else 0)
