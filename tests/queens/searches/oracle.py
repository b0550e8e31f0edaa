"""Slow and plain ways to judge a board, which share nothing with the searches."""

from itertools import combinations


def pairs(rows):
    queens = [(column, row) for column, row in enumerate(rows) if row is not None]
    return sum(r == s or abs(r - s) == d - c for (c, r), (d, s) in combinations(queens, 2))


def successors(rows):
    """The pairs after each (column, row) move."""
    return {
        (column, row): pairs([*rows[:column], row, *rows[column + 1 :]])
        for column in range(len(rows))
        for row in range(len(rows))
        if row != rows[column]
    }
