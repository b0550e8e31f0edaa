"""Boards for the deduction tests, and a judge of steps that uses nothing but brute force."""

from backtrail.tentaizu.board import Board
from tests.tentaizu.oracles import CLASSIC, brute_force, holding

CLASSIC_BOARD = Board(CLASSIC)
OVERLAPPING_SUM = Board(
    ["....3..", "...2.3.", "2...3..", "...1...", "333...1", ".......", ".2.1..."], 10
)
NEEDS_CHAINS = Board(
    [".1..311", "1......", "..2....", ".....2.", "1.2...2", "1...32.", "1..11.."], 10
)
NEEDS_CASES = Board(
    ["......0", "0...321", "...2...", ".11.1..", ".32.11.", ".......", ".3..111"], 10
)


def marked(board, stars=(), empty=()):
    grid = [list(row) for row in board.rows]
    for cells, symbol in ((stars, "*"), (empty, "x")):
        for row, column in cells:
            grid[row][column] = symbol
    return Board(grid, board.total)


def keeping(board, hints, total):
    """The board with only these hints, and with its total only if `total`."""
    grid = [list(row) for row in board.rows]
    for row, column in set(holding(board, "012345678")) - set(hints):
        grid[row][column] = "?"
    return Board(grid, board.total if total else None)


def forced(board):
    """The blanks that are stars in every solution, and those that are stars in none."""
    solutions = [set(solution) for solution in brute_force(board)]
    blanks = set(holding(board, "."))
    return blanks.intersection(*solutions), blanks.difference(*solutions)
