"""The course's `solve`: the model answer, with other sizes, totals, marks and checks."""

from backtrail.answers.tentaizu import Quota, around, place_stars
from backtrail.tentaizu.board import BLANK, STAR, Board, Cell, Rows, Total, as_board
from backtrail.tentaizu.engine.region_search import solutions

# The model answer's time grows exponentially with the side. The region search's hardly does.
MAX_SIDE_FOR_ANSWER = 7


def solve(puzzle: Rows | Board, *, total: Total = ...) -> list[Cell]:
    """The stars of one solution as `(row, column)` tuples, or `[]` if there is none.

    `total` is the number of stars, or None for any. Left out, it is 10 on a 7×7 board and any
    on others. A board may have up to 625 cells (25×25); `analyze` takes larger ones.

    >>> solve([[".", "1", ".", "1", "."]], total=1)
    [(0, 2)]
    """
    board = as_board(puzzle, total)
    if max(board.height, board.width) > MAX_SIDE_FOR_ANSWER:
        return next(solutions(board), [])
    return _by_the_model_answer(board)


def _by_the_model_answer(board: Board) -> list[Cell]:
    blanks, marked = frozenset(board.cells(BLANK)), set(board.cells(STAR))
    quotas = [
        Quota(number - len(marked & around(cell)), blanks & around(cell))
        for cell, number in board.hints.items()
    ]
    if board.total is not None:
        quotas.append(Quota(board.total - len(marked), blanks))
    return sorted(place_stars([*marked], tuple(quotas), dead_ends=set()) or [])
