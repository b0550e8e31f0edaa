"""The kernels that Python calls: load a board, find a solution, and probe for others.

`find_solution` and `probe` each make one pass over the cells, from `cursor`. A pass that returns
PAUSED goes on at the next call.
"""

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.engine.solver.learning import fill_hint, flip_phase, note_if_broken
from backtrail.tentaizu.engine.solver.memory import (
    ACTIVE,
    EMPTY,
    FIRST_NOGOOD,
    HINT,
    IMPOSSIBLE,
    OPEN,
    PAUSED,
    PLAIN,
    SOLVED,
    SPARE,
    STAR,
    UNDECIDED,
    State,
)
from backtrail.tentaizu.engine.solver.repair import keep_phases, repair, restore_phases

ZERO, EIGHT, BLANK, STAR_MARK = b"08.*"
FAR_FROM_ZERO = 64
ANY_TOTAL = -1


@kernel
def load(s: State, text: NDArray[np.uint8], total: int, wanted: int) -> None:
    """Fill a new state from the rows, joined by newlines. It will look for `wanted` solutions."""
    now = s.counters[0]
    start = s.steps[7]
    for place in range(len(text)):
        if ZERO <= text[place] <= EIGHT:
            s.cells[start + place].kind = HINT
        elif text[place] == BLANK:
            s.cells[start + place].kind = SPARE
        elif text[place] == STAR_MARK:
            cell = s.cells[start + place]
            cell.value = cell.phase = cell.kept_phase = STAR
            now.phase_stars += 1
    for index in range(len(s.cells)):
        s.cells[index].stars_left = s.cells[index].empties_left = FAR_FROM_ZERO
    for place in range(len(text)):
        if s.cells[start + place].kind == HINT:
            load_hint(s, start + place, text[place] - ZERO)
    for index in range(len(s.cells)):
        now.spare += s.cells[index].kind == SPARE
    now.kept_stars = now.phase_stars
    now.fewest, now.most = (0, len(s.cells)) if total == ANY_TOTAL else (total - now.spare, total)
    now.any_total, now.wanted, now.nogoods_end = total == ANY_TOTAL, wanted, FIRST_NOGOOD

    for index in range(len(s.cells)):
        hint = s.cells[index]
        if min(hint.stars_left, hint.empties_left) < 0:
            now.clash = True
        elif min(hint.stars_left, hint.empties_left) == 0:
            fill_hint(s, index, STAR if hint.stars_left else EMPTY)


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


@routine
def stars_off_total(s: State, stars: int) -> int:
    now = s.counters[0]
    return int(max(now.fewest - stars, stars - now.most, 0))


@routine
def record_solutions(s: State) -> None:
    """If stars on spare cells can bring the kept phases to the total, note one way, or two."""
    now = s.counters[0]
    if stars_off_total(s, now.kept_stars) > 0:
        return
    # The second way moves the stars on by one spare cell or, with no total, has one star.
    lacking = 0 if now.any_total else now.most - now.kept_stars
    has_second = 0 < lacking < now.spare or (now.any_total and now.spare > 0)
    for way in range(min(1 + has_second, now.wanted - now.found)):
        first, end = (0 if now.any_total else way), lacking + way
        spare = 0
        for index in range(len(s.cells)):
            cell = s.cells[index]
            is_star = first <= spare < end if cell.kind == SPARE else cell.kept_phase == STAR
            cell.found |= is_star << now.found
            spare += cell.kind == SPARE
        now.found += 1


@kernel
def find_solution(s: State, max_conflicts: int) -> int:
    """Make the phases a solution, by taking on one hint at a time and repairing what breaks."""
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
            outcome = repair(s, 0, max_conflicts)
            if outcome != SOLVED:
                return outcome
            keep_phases(s)
        now.cursor += 1
    if now.found == 0:
        record_solutions(s)
    return SOLVED


@kernel
def probe(s: State, max_conflicts: int) -> int:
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
            outcome = repair(s, 2 * now.cursor + 1 - cell.kept_phase, max_conflicts)
            now.probing = outcome == PAUSED
            if outcome == PAUSED:
                return PAUSED
            now.flippable += outcome == SOLVED
            now.undecided += outcome == UNDECIDED
            further = stars_off_total(s, now.phase_stars) > stars_off_total(s, now.kept_stars)
            if outcome == SOLVED and not further:
                keep_phases(s)
                record_solutions(s)
            else:
                restore_phases(s)
        now.cursor += 1
    return SOLVED


@kernel
def suggest(s: State, stars: NDArray[np.bool_]) -> None:
    """Replace the phases of the open cells, for `find_solution` to start from."""
    for index in range(len(s.cells)):
        cell = s.cells[index]
        if cell.kind == ACTIVE:
            cell.kind = HINT
    for index in range(len(s.cells)):
        cell = s.cells[index]
        if cell.value == OPEN and cell.phase != stars[index]:
            flip_phase(s, index)
    keep_phases(s)
