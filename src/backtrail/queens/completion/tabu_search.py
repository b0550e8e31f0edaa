"""Glover's tabu search: put a queen on an empty column or row, and lift those that she attacks.

She takes the square that lifts the fewest, and may lift two or more only once in 2N steps, so the
search seldom loses ground. A square that has just lost its queen is tabu for `TENURE` steps, so
the search does not go round in circles.

`advance` runs as plain Python or compiled, on the same arrays and to the same result. `position`
describes the layout of squares and lines.

Invariant: the queens never attack each other. `queen_on[line]` is the square of a line's queen,
or `EMPTY`. `unfilled[:count]` lists the columns and rows that have none; `places` inverts it.
"""

import numpy as np

from backtrail.queens.completion.position import Numbers, OpenBoard

EMPTY = -1
TENURE = 10
MODULUS, MULTIPLIER = 2**31 - 1, 48271  # Park and Miller's generator: the same in both tiers.


def new_state(board: OpenBoard) -> tuple[Numbers, ...]:
    """The arrays of a search at its start, in the order that `advance` takes them."""
    queen_on = np.full(len(board.sizes), EMPTY, dtype=np.int32)
    unfilled, places = np.tile(np.arange(2 * board.missing, dtype=np.uint16), (2, 1))
    tabu_until = np.zeros(len(board), dtype=np.int64)
    return queen_on, unfilled, places, tabu_until, np.array([0, len(unfilled), 1], dtype=np.int64)


def advance(
    steps: int,
    lines: Numbers,
    starts: Numbers,
    squares: Numbers,
    queen_on: Numbers,
    unfilled: Numbers,
    places: Numbers,
    tabu_until: Numbers,
    cursor: Numbers,
) -> bool:
    """Take up to this many steps. True once every column has its queen."""
    step, count, random = cursor[0], cursor[1], cursor[2]
    last_step = step + steps
    while count > 0 and step < last_step:
        step += 1
        random = random * MULTIPLIER % MODULUS
        chosen = unfilled[random % count]
        start, size = starts[chosen], starts[chosen + 1] - starts[chosen]
        random = random * MULTIPLIER % MODULUS
        queen, fewest = EMPTY, 5  # A square has at most four attackers.
        for offset in range(size):
            square = squares[start + (random + offset) % size]
            attackers = 0
            for line in lines[4 * square : 4 * square + 4]:
                attackers += queen_on[line] != EMPTY
            if attackers < fewest and (tabu_until[square] < step or attackers == 0):
                queen, fewest = square, attackers
                if attackers == 0:
                    break
        if queen == EMPTY or (fewest > 1 and step % len(unfilled) != 0):
            continue

        for line in lines[4 * queen : 4 * queen + 4]:
            lifted = queen_on[line]
            if lifted != EMPTY:
                tabu_until[lifted] = step + TENURE
                for freed in lines[4 * lifted : 4 * lifted + 4]:
                    queen_on[freed] = EMPTY
                    if freed < len(unfilled):
                        unfilled[count], places[freed] = freed, count
                        count += 1
            queen_on[line] = queen
            if line < len(unfilled):
                count -= 1
                last = unfilled[count]
                unfilled[places[line]], places[last] = last, places[line]
    cursor[0], cursor[1], cursor[2] = step, count, random
    return bool(count == 0)
