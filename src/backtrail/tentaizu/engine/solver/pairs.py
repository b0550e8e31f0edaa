"""The rule of two overlapping hints, which solves most published boards with no search.

If one hint needs as many more stars than another as it has cells of its own, then those cells are
all stars, and the other's own cells are all empty. The search would find that too, but only by way
of a conflict for each cell.
"""

from backtrail.core.jit import routine
from backtrail.tentaizu.engine.solver.learning import assign, propagate
from backtrail.tentaizu.engine.solver.memory import EMPTY, HINT, NO_REASON, OPEN, STAR, State


@routine
def deduce_from_pairs(s: State) -> None:
    """Apply the rule at level 0 until it decides nothing more, or the hints clash."""
    now = s.counters[0]
    now.clash |= propagate(s) != NO_REASON
    still_open = -1
    while now.open != still_open and not now.clash:
        still_open = now.open
        for hint in range(len(s.cells)):
            if s.cells[hint].kind == HINT and s.cells[hint].stars_left > 0 and not now.clash:
                other = outnumbered_hint(s, hint)
                if other != 0:
                    fill_own_cells(s, hint, other, STAR)
                    fill_own_cells(s, other, hint, EMPTY)
                    now.clash = propagate(s) != NO_REASON


@routine
def outnumbered_hint(s: State, index: int) -> int:
    """A hint with which the rule decides a cell, this one taking the stars. Or 0."""
    hint = s.cells[index]
    for side in range(8):
        shared = index + s.steps[side]
        if s.cells[shared].value != OPEN:
            continue
        for other_side in range(8):
            other = shared + s.steps[other_side]
            # If the rule holds, these are the numbers of own cells that the two hints have.
            # A cell that is no hint fails the test, since its counters are far from zero.
            more_stars = hint.stars_left - s.cells[other].stars_left
            more_empties = s.cells[other].empties_left - hint.empties_left
            might_hold = min(more_stars, more_empties) >= 0 and more_stars + more_empties > 0
            if might_hold and own_cells(s, index, other) == more_stars:
                return int(other)
    return 0


@routine
def is_own_cell(s: State, index: int, other: int) -> bool:
    """Is this an open cell that does not touch the hint `other`?"""
    distance = abs(index - other)
    return bool((s.cells[index].value == OPEN) & (distance > 1) & (abs(distance - s.steps[6]) > 1))


@routine
def own_cells(s: State, hint: int, other: int) -> int:
    count = 0
    for side in range(8):
        count += is_own_cell(s, hint + s.steps[side], other)
    return count


@routine
def fill_own_cells(s: State, hint: int, other: int, value: int) -> None:
    for side in range(8):
        if is_own_cell(s, hint + s.steps[side], other):
            assign(s, hint + s.steps[side], value, NO_REASON)
