"""Try everything: Knuth's Algorithm X, with counters in place of dancing links.

Take the free column or row with the fewest open squares, and put a queen on the first. At a dead
end, take the last queen back and close her square.

`advance` runs as plain Python or compiled, on the same arrays and to the same result, so it is
written in loops, with a stack of its own. `position` describes the layout of squares and lines.

Invariant between steps: `trail[:closed]` holds the closed squares, in the order of closing.
`options[line]` counts the open squares of a column or a row, plus `COVERED` if it has its queen.
Queen number `depth` stands on `queens[depth]`, and `marks[depth]` squares were closed before her.
"""

import numpy as np

from backtrail.queens.completion.position import Numbers, OpenBoard

PAUSED, FOUND, EXHAUSTED = range(3)
COVERED = 1024  # More than any line's squares.


def new_state(board: OpenBoard) -> tuple[Numbers, ...]:
    """The arrays of a search at its start, in the order that `advance` takes them."""
    queens, marks = np.zeros((2, board.missing), dtype=np.uint32)
    is_open = np.ones(len(board), dtype=np.uint8)
    options = board.sizes[: 2 * board.missing].astype(np.int16)
    trail = np.zeros(len(board) + 1, dtype=np.uint32)
    return queens, marks, is_open, options, trail, np.zeros(2, dtype=np.int64)


def advance(
    steps: int,
    lines: Numbers,
    starts: Numbers,
    squares: Numbers,
    queens: Numbers,
    marks: Numbers,
    is_open: Numbers,
    options: Numbers,
    trail: Numbers,
    cursor: Numbers,
) -> int:
    """Take up to this many steps, each a queen put down or taken back. Stops at a solution."""
    depth, closed = cursor[0], cursor[1]
    outcome = PAUSED
    for _ in range(steps):
        fewest = COVERED
        for line in range(len(options)):
            fewest = min(fewest, options[line])
        already_closed = closed

        if 0 < fewest < COVERED:
            tightest = 0
            while options[tightest] != fewest:
                tightest += 1
            first = starts[tightest]
            while not is_open[squares[first]]:
                first += 1
            queen = squares[first]
            queens[depth], marks[depth] = queen, closed
            depth += 1
            for line in lines[4 * queen : 4 * queen + 4]:
                for index in range(starts[line], starts[line + 1]):
                    # No branch: a square that is closed already is overwritten by the next.
                    square = squares[index]
                    trail[closed] = square
                    closed += is_open[square]
                    is_open[square] = 0
            cover = COVERED
        elif depth > 0:
            depth -= 1
            queen, already_closed = queens[depth], marks[depth]
            for index in range(already_closed, closed):
                square = trail[index]
                is_open[square] = 1
                options[lines[4 * square]] += 1
                options[lines[4 * square + 1]] += 1
            trail[already_closed], is_open[queen] = queen, 0
            closed = already_closed + 1
            cover = -COVERED
        else:
            outcome = EXHAUSTED
            break

        options[lines[4 * queen]] += cover
        options[lines[4 * queen + 1]] += cover
        for index in range(already_closed, closed):
            options[lines[4 * trail[index]]] -= 1
            options[lines[4 * trail[index] + 1]] -= 1
        if depth == len(queens):
            outcome = FOUND
            break
    cursor[0], cursor[1] = depth, closed
    return outcome
