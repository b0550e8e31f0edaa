"""Noticing a Minesweeper position that was read as a marked Tentaizu board.

Some tools write `.` for 0, and `x` or `?` for a hidden cell. Those are good Tentaizu symbols too,
so only the solutions can tell which was meant.
"""

from contextlib import suppress

from backtrail.core.budget import Allowance, Budget
from backtrail.core.errors import LimitReached
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import BLANK, EMPTY, HOLE, STAR, Board
from backtrail.tentaizu.formats.reading import Reading

SECONDS = 2.0


def better_symbols(reading: Reading, budget: Budget, *, impossible: bool) -> str | None:
    """The reading's `other_symbols`, if they give a solution and there is cause to prefer them.

    The cause is that the board as read is `impossible`, or that it looks like a game in play.

    >>> from backtrail.tentaizu.formats import read
    >>> better_symbols(next(read("stars: 2\\n.1xxx")), Budget(), impossible=True)
    'hidden=x,zero=.'
    """
    board = reading.board
    if board is None or reading.other_symbols is None:
        return None
    hidden = HOLE if any(board.cells(HOLE)) else EMPTY
    if not impossible and not _is_opened_like_a_game(board, hidden):
        return None
    meant = str.maketrans({hidden: BLANK, BLANK: "0"})
    total = None if board.total_assumed else board.total
    other = Board([row.translate(meant) for row in board.rows], total)
    with suppress(LimitReached):  # The answer in hand stands without this advice.
        if analyze(other, budget=Allowance(budget, SECONDS)).status != "none":
            return reading.other_symbols
    return None


def _is_opened_like_a_game(board: Board, hidden: str) -> bool:
    """Minesweeper opens all the neighbours of a 0, so its dots touch only dots and hints."""
    touched = (cell for blank in board.cells(BLANK) for cell in board.neighbours(blank))
    is_open = all(board[cell] not in (hidden, STAR) for cell in touched)
    return is_open and any(board.cells(BLANK))
