"""The textbook counter: one queen a row, with the attacked columns kept as bits."""

from collections.abc import Iterator

from backtrail.core.budget import Budget

Solution = tuple[int, ...]  # The column of each row's queen.


def count_all(n: int, budget: Budget) -> int:
    """The number of solutions.

    >>> count_all(8, Budget())
    92
    """
    board = (1 << n) - 1

    def completions(columns: int, leftward: int, rightward: int) -> int:
        """Ways to fill the other rows. Each argument holds attacked squares of the next row."""
        if columns == board:
            return 1
        total = 0
        free = board & ~(columns | leftward | rightward)
        while free:
            queen = free & -free
            free ^= queen
            total += completions(columns | queen, (leftward | queen) >> 1, (rightward | queen) << 1)
        return total

    total = 0
    for column in range((n + 1) // 2):
        budget.check()
        queen = 1 << column
        # A first queen in the right half gives the mirror images of these solutions.
        mirrors = 1 if 2 * column + 1 == n else 2
        total += mirrors * completions(queen, queen >> 1, queen << 1)
    return total


def count_distinct(n: int, budget: Budget) -> int:
    """The number of solutions, where those that differ only by a turn or a flip count as one.

    >>> count_distinct(8, Budget())
    12
    """
    total = 0
    for column in range((n + 1) // 2):  # The least of eight images starts in the left half.
        budget.check()
        queen = 1 << column
        solutions = _solutions(n, (column,), queen, queen >> 1, queen << 1)
        total += sum(solution == min(_images(solution)) for solution in solutions)
    return total


def _solutions(
    n: int, start: Solution, columns: int, leftward: int, rightward: int
) -> Iterator[Solution]:
    if len(start) == n:
        yield start
    free = ((1 << n) - 1) & ~(columns | leftward | rightward)
    while free:
        queen = free & -free
        free ^= queen
        longer = (*start, queen.bit_length() - 1)
        yield from _solutions(
            n, longer, columns | queen, (leftward | queen) >> 1, (rightward | queen) << 1
        )


def _images(solution: Solution) -> Iterator[Solution]:
    """A solution under the four turns of the board, each with its mirror image."""
    n = len(solution)
    for _ in range(4):
        solution = tuple(n - 1 - solution.index(column) for column in range(n))
        yield solution
        yield solution[::-1]
