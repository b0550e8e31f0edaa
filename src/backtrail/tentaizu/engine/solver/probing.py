"""Settle on a solution, and probe for others.

`settle` and `probe` each make one pass over the cells, from `cursor`. A pass that returns PAUSED
goes on at the next call.
"""

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel
from backtrail.tentaizu.engine.solver.learning import flip_guess, note_if_broken
from backtrail.tentaizu.engine.solver.memory import (
    ACTIVE,
    HINT,
    IMPOSSIBLE,
    OPEN,
    PAUSED,
    SOLVED,
    UNDECIDED,
    State,
)
from backtrail.tentaizu.engine.solver.repair import keep_guesses, repair, restore_guesses
from backtrail.tentaizu.engine.solver.transfer import record_solutions, stars_off_total


@kernel
def settle(s: State, patience: int) -> int:
    """Make the guesses a solution, by taking on one hint at a time and repairing what breaks."""
    now = s.counters[0]
    if now.clash:
        return IMPOSSIBLE
    while now.cursor < len(s.cells):
        hint = s.cells[now.cursor]
        if hint.kind == HINT:
            hint.kind = ACTIVE
            note_if_broken(s, now.cursor)
        # A paused repair has a hint in `broken` too. The first one propagates what was loaded.
        if now.broken_first < now.broken_last or now.cursor == 0:
            outcome = repair(s, 0, patience)
            if outcome != SOLVED:
                return outcome
            keep_guesses(s)
        now.cursor += 1
    if now.found == 0:
        record_solutions(s)
    return SOLVED


@kernel
def probe(s: State, patience: int) -> int:
    """From a solution, flip each open cell in turn and repair the rest.

    A flip that is impossible proves the cell. A new solution is kept unless it is further from the
    total. Return SOLVED once two solutions are found, and UNDECIDED at the end of the pass.
    """
    now = s.counters[0]
    while now.found < 2:
        if now.cursor == len(s.cells):
            return UNDECIDED
        cell = s.cells[now.cursor]
        if cell.value == OPEN or now.probing:
            outcome = repair(s, 2 * now.cursor + 1 - cell.kept_guess, patience)
            now.probing = outcome == PAUSED
            if outcome == PAUSED:
                return PAUSED
            now.loose += outcome == SOLVED
            now.undecided += outcome == UNDECIDED
            further = stars_off_total(s, now.guessed_stars) > stars_off_total(s, now.kept_stars)
            if outcome == SOLVED and not further:
                keep_guesses(s)
                record_solutions(s)
            else:
                restore_guesses(s)
        now.cursor += 1
    return SOLVED


@kernel
def suggest(s: State, stars: NDArray[np.bool_]) -> None:
    """Replace the guesses of the open cells, for `settle` to start from."""
    for index in range(len(s.cells)):
        cell = s.cells[index]
        if cell.kind == ACTIVE:
            cell.kind = HINT
    for index in range(len(s.cells)):
        cell = s.cells[index]
        if cell.value == OPEN and cell.guess != stars[index]:
            flip_guess(s, index)
    keep_guesses(s)
