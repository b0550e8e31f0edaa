"""Searches that fill an empty board one column at a time, and take back what leads nowhere.

They are recursive, one level a column. They use no chance, and they miss nothing: one that
comes back without a solution has proved that there is none.
"""

from collections.abc import Callable, Generator
from random import Random

from backtrail.core.budget import Budget
from backtrail.queens.searches.counted_board import CountedBoard
from backtrail.queens.searches.steps import Event, Kind

Attempt = Generator[Event, None, bool]  # It yields events, and returns whether the board is full.
SafeRows = dict[int, list[int]]  # For each empty column, the rows that no queen attacks.


def backtracking(board: CountedBoard, rng: Random, budget: Budget) -> Attempt:
    """Go from left to right, trying every row against the queens already placed."""
    return fill(board, column=0)


def forward_checking(board: CountedBoard, rng: Random, budget: Budget) -> Attempt:
    """Cross off the squares that each new queen attacks. Turn back if a column has none left."""
    return fill_looking_ahead(board, all_rows(board.n), choose_column=min)


def fewest_options_first(board: CountedBoard, rng: Random, budget: Budget) -> Attempt:
    """Forward checking that always fills the column with the fewest rows left."""
    return fill_looking_ahead(board, all_rows(board.n), choose_column=tightest_column)


def fill(board: CountedBoard, column: int) -> Attempt:
    """Fill this column and all those to its right."""
    if column == board.n:
        return True
    for row in range(board.n):
        if board.attacks_at(column, row):
            yield Event(Kind.REJECT, column, row)
            continue
        board.place(column, row)
        yield Event(Kind.PLACE, column, row)
        if (yield from fill(board, column + 1)):
            return True
        board.lift(column)
        yield Event(Kind.TAKE_BACK, column, row)
    return False


def fill_looking_ahead(
    board: CountedBoard, safe: SafeRows, choose_column: Callable[[SafeRows], int]
) -> Attempt:
    """Fill the columns in `safe`, in the order that `choose_column` takes them."""
    if not safe:
        return True
    column = choose_column(safe)
    for row in safe[column]:
        still_safe = cross_off(safe, column, row)
        if wiped_out := [other for other, rows in still_safe.items() if not rows]:
            yield Event(Kind.WIPE_OUT, column, row, wiped_out[0])
            continue
        board.place(column, row)
        yield Event(Kind.PLACE, column, row)
        if (yield from fill_looking_ahead(board, still_safe, choose_column)):
            return True
        board.lift(column)
        yield Event(Kind.TAKE_BACK, column, row)
    return False


def cross_off(safe: SafeRows, column: int, row: int) -> SafeRows:
    """The rows that the other columns have left once a queen stands on this square."""
    still_safe = {}
    for other, rows in safe.items():
        if distance := other - column:
            attacked = (row, row + distance, row - distance)
            still_safe[other] = [option for option in rows if option not in attacked]
    return still_safe


def tightest_column(safe: SafeRows) -> int:
    """The column with the fewest rows left, and of those the leftmost."""
    return min(safe, key=lambda column: len(safe[column]))


def all_rows(n: int) -> SafeRows:
    return {column: list(range(n)) for column in range(n)}
