"""One kernel call that settles nearly every small board, from its text to its solutions.

Such a board takes less time to solve than Python takes to drive the stages one by one.
"""

import numpy as np

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.engine.solver.memory import (
    HINT,
    IMPOSSIBLE,
    OPEN,
    PAUSED,
    SOLVED,
    UNDECIDED,
    State,
    new_state,
)
from backtrail.tentaizu.engine.solver.pairs import deduce_from_pairs
from backtrail.tentaizu.engine.solver.probing import probe, settle
from backtrail.tentaizu.engine.solver.transfer import load, stars_of

GAVE_UP = -1
FUEL = 300_000  # A few milliseconds.
FEW_CELLS = 150

# NumPy's ints, since Numba would compile a kernel once more for each plain constant it is passed.
FIRST, SECOND, BOTH, PATIENCE = np.array([0, 1, 2, 200], np.int64)


@kernel
def solve_quickly(
    text: bytes, height: int, width: int, total: int
) -> tuple[int, list[Cell], list[Cell]]:
    """How many solutions there are (0, 1, 2 for more, or GAVE_UP), and the stars of two."""
    s = new_state(height, width)
    load(s, text, total, BOTH)
    now = s.counters[0]
    deduce_from_pairs(s)
    now.fuel = FUEL
    outcome = settle_and_probe(s)
    if outcome == UNDECIDED and now.open <= FEW_CELLS and not now.any_total:
        obey_total(s)
        outcome = settle_and_probe(s)
    found = now.found if outcome == SOLVED else GAVE_UP
    return found, stars_of(s, FIRST), stars_of(s, SECOND)


@routine
def settle_and_probe(s: State) -> int:
    """SOLVED if that finds two solutions or all of them, PAUSED if it is hard, or UNDECIDED."""
    now = s.counters[0]
    now.cursor = 0
    outcome = settle(s, PATIENCE)
    if outcome != SOLVED:
        return SOLVED if outcome == IMPOSSIBLE else PAUSED
    now.cursor = 0
    outcome = probe(s, PATIENCE)
    return SOLVED if outcome != PAUSED and now.open == 0 else outcome


@routine
def obey_total(s: State) -> None:
    """Make the total a constraint, from level 0.

    "At most ten stars among these forty cells" seldom bites. But a hint's cells hold a known number
    of stars, so the hint can be subtracted: that number comes off the total, and 1 off the weight
    of each cell. Hints are subtracted for as long as that brings the weights nearer to zero.
    """
    now = s.counters[0]
    now.obey_total, now.floor = True, now.guessed_stars
    for index in range(len(s.cells)):
        cell = s.cells[index]
        cell.weight = cell.value == OPEN
        now.floor -= cell.weight * cell.guess
    for least_gain in range(8, 0, -1):
        for index in range(len(s.cells)):
            if s.cells[index].kind >= HINT and gain_of_subtracting(s, index) >= least_gain:
                now.floor += s.cells[index].stars_left
                for side in range(8):
                    cell = s.cells[index + s.steps[side]]
                    cell.weight -= cell.value == OPEN
    now.ceiling = now.floor
    for index in range(len(s.cells)):
        now.floor += min(s.cells[index].weight, 0)
        now.ceiling += max(s.cells[index].weight, 0)


@routine
def gain_of_subtracting(s: State, hint: int) -> int:
    gain = 0
    for side in range(8):
        cell = s.cells[hint + s.steps[side]]
        if cell.value == OPEN:
            gain += 1 if cell.weight > 0 else -1
    return gain
