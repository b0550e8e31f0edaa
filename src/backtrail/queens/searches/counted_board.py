"""A board that keeps its count of attacking pairs up to date, in O(1) a move.

It counts the queens on each row and each diagonal. A queen who arrives on a square makes one new
pair with each queen already on its three lines, and one who leaves breaks as many.

A search lowers the board's `cost`. That is the pairs, except on a `GuidedBoard`.
"""

import math
from array import array
from collections.abc import Callable, MutableSequence, Sequence
from operator import add

EMPTY = -1
WIDE_FROM = 200

Counts = MutableSequence[int]


class CountedBoard:
    """`rows[column]` is the zero-based row of that column's queen, or `EMPTY`.

    >>> board = CountedBoard([0, 1, 2, 3])
    >>> board.pairs, board.change(0, 1)
    (6, -2)
    >>> board.move(0, 1)
    >>> board.rows, board.pairs
    ([1, 1, 2, 3], 4)
    """

    def __init__(self, rows: Sequence[int]) -> None:
        self.n = len(rows)
        self.reset(rows)

    def reset(self, rows: Sequence[int]) -> None:
        """Take all the queens off, and set these up instead."""
        n, pairs = self.n, 0
        in_row, rising, falling = [0] * n, [0] * (2 * n), [0] * (2 * n)
        for column, row in enumerate(rows):
            if row != EMPTY:  # This is `place`, written out: many searches do little else.
                up, down = row - column + n, row + column
                pairs += in_row[row] + rising[up] + falling[down]
                in_row[row] += 1
                rising[up] += 1
                falling[down] += 1
        self.rows, self.pairs = list(rows), pairs
        self._in_row: Counts = in_row
        self._rising: Counts = rising  # Indexed by row - column + n.
        self._falling: Counts = falling  # Indexed by row + column.

    @property
    def cost(self) -> float:
        return self.pairs

    def with_rows(self, rows: Sequence[int]) -> "CountedBoard":
        """Another board, which is costed in the same way."""
        return CountedBoard(rows)

    def place(self, column: int, row: int) -> None:
        """Put a queen in an empty column."""
        rising, falling = row - column + self.n, row + column
        self.pairs += self._in_row[row] + self._rising[rising] + self._falling[falling]
        self.rows[column] = row
        self._in_row[row] += 1
        self._rising[rising] += 1
        self._falling[falling] += 1

    def lift(self, column: int) -> None:
        """Take a column's queen off the board."""
        row, self.rows[column] = self.rows[column], EMPTY
        rising, falling = row - column + self.n, row + column
        self._in_row[row] -= 1
        self._rising[rising] -= 1
        self._falling[falling] -= 1
        self.pairs -= self._in_row[row] + self._rising[rising] + self._falling[falling]

    def move(self, column: int, row: int) -> None:
        """Move a column's queen to another row: `lift` and `place` in one call, for speed."""
        in_row, rising, falling, shift = self._in_row, self._rising, self._falling, self.n - column
        old, self.rows[column] = self.rows[column], row
        in_row[old] -= 1
        rising[old + shift] -= 1
        falling[old + column] -= 1
        broken = in_row[old] + rising[old + shift] + falling[old + column]
        self.pairs += in_row[row] + rising[row + shift] + falling[row + column] - broken
        in_row[row] += 1
        rising[row + shift] += 1
        falling[row + column] += 1

    def attacks_at(self, column: int, row: int) -> int:
        """How many queens of other columns attack an empty square."""
        return self._in_row[row] + self._rising[row - column + self.n] + self._falling[row + column]

    def attacks_on(self, column: int) -> int:
        """How many queens attack this column's queen, who stands on all three of her lines."""
        r = self.rows[column]
        return self._in_row[r] + self._rising[r - column + self.n] + self._falling[r + column] - 3

    def change(self, column: int, row: int) -> float:
        """What a move would add to the cost. Below 0, it is an improvement."""
        return self.attacks_at(column, row) - self.attacks_on(column)

    def costs_in(self, column: int) -> list[float]:
        """The cost after this column's queen moves to each row. Her own row's means nothing."""
        without = self.pairs - self.attacks_on(column)
        in_row, rising, falling, n = self._in_row, self._rising, self._falling, self.n
        return [
            without + in_row[r] + rising[r - column + n] + falling[r + column] for r in range(n)
        ]

    def best_rows(self, column: int) -> tuple[float, list[int]]:
        """The most that this column's queen can take off the cost, and the rows where she does."""
        n = self.n
        on_diagonals = map(add, self._rising[n - column : 2 * n - column], self._falling[column:])
        attacks = list(map(add, self._in_row, on_diagonals))
        now, attacks[self.rows[column]] = attacks[self.rows[column]] - 3, n  # To stay is no move.
        fewest = min(attacks)
        return now - fewest, [row for row, count in enumerate(attacks) if count == fewest]

    def gain_bounds(self) -> Sequence[float]:
        """For each column, the most that a move there might take off the cost."""
        return list(map(self.attacks_on, range(self.n)))


class WideBoard(CountedBoard):
    """The same board, with NumPy to set it up and to look down its long columns."""

    def reset(self, rows: Sequence[int]) -> None:
        import numpy as np

        n, self.rows = self.n, list(rows)
        board = np.array(rows)
        columns = np.flatnonzero(board != EMPTY)
        queens = board[columns]
        counts = [
            np.bincount(queens, minlength=n),
            np.bincount(queens - columns + n, minlength=2 * n),
            np.bincount(queens + columns, minlength=2 * n),
        ]
        self.pairs = sum(int(k @ (k - 1)) // 2 for k in counts)
        # Python indexes an `array` quickly, and NumPy reads it in place.
        self._in_row, self._rising, self._falling = (
            array("i", k.astype(np.intc).tobytes()) for k in counts
        )

    def best_rows(self, column: int) -> tuple[float, list[int]]:
        import numpy as np

        n = self.n
        in_row, rising, falling = map(np.asarray, (self._in_row, self._rising, self._falling))
        attacks = in_row + rising[n - column : 2 * n - column] + falling[column : n + column]
        attacks[self.rows[column]] = n
        fewest = int(attacks.min())
        return self.attacks_on(column) - fewest, np.flatnonzero(attacks == fewest).tolist()


class GuidedBoard(CountedBoard):
    """A board whose cost is a heuristic's. It still counts its pairs, which judge a solution."""

    def __init__(self, rows: Sequence[int], heuristic: Callable[[Sequence[int]], float]) -> None:
        super().__init__(rows)
        self.heuristic = heuristic
        self._last_measured: tuple[list[int], float] = [], 0

    @property
    def cost(self) -> float:
        if self._last_measured[0] != self.rows:
            self._last_measured = list(self.rows), self.heuristic(self.rows)
        return self._last_measured[1]

    def with_rows(self, rows: Sequence[int]) -> CountedBoard:
        return GuidedBoard(rows, self.heuristic)

    def costs_in(self, column: int) -> list[float]:
        return [self._cost_after(column, row) for row in range(self.n)]

    def change(self, column: int, row: int) -> float:
        return self._cost_after(column, row) - self.cost

    def gain_bounds(self) -> Sequence[float]:
        return [math.inf] * self.n

    def best_rows(self, column: int) -> tuple[float, list[int]]:
        costs = self.costs_in(column)
        costs[self.rows[column]] = math.inf
        least = min(costs)
        return self.cost - least, [row for row, cost in enumerate(costs) if cost == least]

    def _cost_after(self, column: int, row: int) -> float:
        if row == self.rows[column]:
            return self.cost
        return self.heuristic([*self.rows[:column], row, *self.rows[column + 1 :]])


def new_board(rows: Sequence[int]) -> CountedBoard:
    """The faster kind of board for this many queens."""
    return WideBoard(rows) if len(rows) >= WIDE_FROM else CountedBoard(rows)
