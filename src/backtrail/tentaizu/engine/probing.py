"""The kernels that Python calls: load a board, settle on a solution, and probe for others.

`settle` and `probe` each make one pass over the cells, from `cursor`. A pass that returns PAUSED
goes on at the next call.
"""

import numpy as np
from numpy.typing import NDArray

from backtrail.jit import kernel
from backtrail.tentaizu.engine.learning import fill_hint, flip_guess, note_if_broken
from backtrail.tentaizu.engine.repair import keep_guesses, repair, restore_guesses
from backtrail.tentaizu.engine.state import (
    EMPTY,
    FIRST_NOGOOD,
    HINT,
    KEPT,
    OPEN,
    PAUSED,
    PLAIN,
    SOLVED,
    SPARE,
    STAR,
    UNDECIDED,
    State,
    routine,
)

ZERO, EIGHT, BLANK, STAR_MARK = b"08.*"
FAR_FROM_ZERO = 64
ANY_TOTAL = -1


@kernel
def load(s: State, text: NDArray[np.uint8], total: int) -> bool:
    """Fill a new state from the rows, joined by newlines. Return False if a hint cannot be met."""
    now = s.counters[0]
    start = s.steps[7]
    for place in range(len(text)):
        if ZERO <= text[place] <= EIGHT:
            s.cells[start + place].kind = HINT
        elif text[place] == BLANK:
            s.cells[start + place].kind = SPARE
        elif text[place] == STAR_MARK:
            cell = s.cells[start + place]
            cell.value = cell.guess = cell.kept_guess = STAR
            now.stars += 1
    for index in range(len(s.cells)):
        s.cells[index].stars_left = s.cells[index].empties_left = FAR_FROM_ZERO
    for place in range(len(text)):
        if s.cells[start + place].kind == HINT:
            load_hint(s, start + place, text[place] - ZERO)
    for index in range(len(s.cells)):
        now.spare += s.cells[index].kind == SPARE
    now.guessed_stars = now.kept_stars = now.stars
    now.fewest, now.most = (0, len(s.cells)) if total == ANY_TOTAL else (total - now.spare, total)
    now.nogoods_end = FIRST_NOGOOD

    for index in range(len(s.cells)):
        hint = s.cells[index]
        if min(hint.stars_left, hint.empties_left) < 0:
            return False
        if min(hint.stars_left, hint.empties_left) == 0:
            fill_hint(s, index, STAR if hint.stars_left else EMPTY)
    return True


@routine
def load_hint(s: State, index: int, number: int) -> None:
    """Open the blanks around a hint, and set its counters."""
    hint = s.cells[index]
    hint.stars_left, hint.empties_left = number, 8 - number
    for side in range(8):
        cell = s.cells[index + s.steps[side]]
        if cell.kind == SPARE:
            cell.kind, cell.value = PLAIN, OPEN
            s.counters[0].open += 1
        hint.stars_left -= cell.value == STAR
        hint.empties_left -= cell.value == EMPTY
    hint.surplus = -hint.stars_left


@kernel
def settle(s: State, patience: int) -> int:
    """Make the guesses a solution, by taking on one hint at a time and repairing what breaks."""
    now = s.counters[0]
    while now.cursor < len(s.cells):
        hint = s.cells[now.cursor]
        if hint.kind == HINT:
            hint.kind = KEPT
            note_if_broken(s, now.cursor)
        if hint.in_broken or now.cursor == 0:  # The first repair propagates what was loaded.
            outcome = repair(s, 0, patience)
            if outcome != SOLVED:
                return outcome
            keep_guesses(s)
        now.cursor += 1
    return SOLVED


@kernel
def probe(s: State, patience: int) -> int:
    """From a solution, flip each open cell in turn and repair the rest.

    A flip that is impossible proves the cell. A new solution is kept unless it is further from the
    total. Return SOLVED at each one that makes the total, and UNDECIDED at the end of the pass.
    """
    now = s.counters[0]
    while now.cursor < len(s.cells):
        cell = s.cells[now.cursor]
        if cell.value == OPEN or now.probing:
            outcome = repair(s, 2 * now.cursor + 1 - cell.kept_guess, patience)
            now.probing = outcome == PAUSED
            if outcome == PAUSED:
                return PAUSED
            now.loose += outcome == SOLVED
            now.undecided += outcome == UNDECIDED
            off_total = stars_off_total(s, now.guessed_stars)
            if outcome != SOLVED or off_total > stars_off_total(s, now.kept_stars):
                restore_guesses(s)
            else:
                keep_guesses(s)
                if off_total == 0:
                    now.cursor += 1
                    return SOLVED
        now.cursor += 1
    return UNDECIDED


@routine
def stars_off_total(s: State, stars: int) -> int:
    now = s.counters[0]
    return int(max(now.fewest - stars, stars - now.most, 0))


@kernel
def suggest(s: State, stars: NDArray[np.bool_]) -> None:
    """Replace the guesses of the open cells, for `settle` to start from."""
    for index in range(len(s.cells)):
        cell = s.cells[index]
        if cell.kind == KEPT:
            cell.kind = HINT
    for index in range(len(s.cells)):
        cell = s.cells[index]
        if cell.value == OPEN and cell.guess != stars[index]:
            flip_guess(s, index)
    keep_guesses(s)
