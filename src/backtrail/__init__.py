"""Solve Tentaizu, N-Queens and jigsaw puzzles, and see every step."""

from backtrail import course, jigsaw, queens, tentaizu
from backtrail.core.budget import Budget, Progress
from backtrail.core.errors import InputError, LimitReached

__all__ = [
    "Budget",
    "InputError",
    "LimitReached",
    "Progress",
    "course",
    "jigsaw",
    "queens",
    "tentaizu",
]
