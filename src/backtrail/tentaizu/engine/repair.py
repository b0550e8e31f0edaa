"""A complete search that touches only the part of the board that is wrong.

A plain SAT solver assigns every cell before it can answer, and again after each restart. Here the
phases already give every cell a value, so the search decides only cells around broken hints, and
ends when none is broken. Its cost depends on the size of the repair, not on the size of the board.

Python calls the kernels: `load`, `find_solution`, `probe` and `suggest`. The middle two each make
one pass over the cells, from `cursor`. A pass that returns PAUSED goes on at the next call.
"""

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.engine import learning
from backtrail.tentaizu.engine.learning import ACTIVE, EMPTY, HINT, OPEN, PLAIN, SPARE, STAR, State

ZERO, EIGHT, BLANK, STAR_MARK = b"08.*"
FAR_FROM_ZERO = 64
ANY_TOTAL = -1

RUNNING, SOLVED, IMPOSSIBLE, UNDECIDED, PAUSED = range(5)  # How a repair stands.
RESTART_CONFLICTS, RESTART_GROWTH = 30, 1.01
FLIPS_PER_CONFLICT = 8  # A limit on conflicts also limits how far a repair may wander.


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
    now.any_total, now.wanted, now.nogoods_end = total == ANY_TOTAL, wanted, learning.FIRST_NOGOOD

    for index in range(len(s.cells)):
        hint = s.cells[index]
        if min(hint.stars_left, hint.empties_left) < 0:
            now.clash = True
        elif min(hint.stars_left, hint.empties_left) == 0:
            learning.fill_hint(s, index, STAR if hint.stars_left else EMPTY)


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
            learning.note_if_broken(s, now.cursor)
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
            learning.flip_phase(s, index)
    keep_phases(s)


@routine
def repair(s: State, assumption: int, max_conflicts: int) -> int:
    """Change the phases until they meet every ACTIVE hint and the literal `assumption` (0: none).

    Return SOLVED, IMPOSSIBLE, or UNDECIDED after `max_conflicts`, each time back at level 0.
    Or return PAUSED, when its turn or its room runs out: the same call then goes on from there.
    """
    now = s.counters[0]
    outcome = RUNNING
    while outcome == RUNNING:
        if now.work_left < 0 or learning.is_short_of_room(s):
            return PAUSED
        conflict = learning.propagate(s)
        if conflict == learning.NO_REASON:
            outcome = decide(s, assumption, max_conflicts)
        elif now.level == 0:
            outcome = IMPOSSIBLE
        else:
            now.conflicts += 1
            now.repair_conflicts += 1
            learning.learn(s, conflict)
    learning.backjump(s, 0)
    now.repair_conflicts = now.last_restart = now.recent = now.next_recent = 0
    return outcome


@routine
def decide(s: State, assumption: int, max_conflicts: int) -> int:
    """Assign one more cell by choice, and return RUNNING. Or say how the repair ends."""
    now = s.counters[0]
    if now.repair_conflicts > now.last_restart * RESTART_GROWTH + RESTART_CONFLICTS:
        now.last_restart = now.repair_conflicts
        learning.backjump(s, 0)
    assumed = s.cells[assumption >> 1].value  # Literal 0 always holds: the border is empty.
    if assumed == 1 - (assumption & 1):
        return IMPOSSIBLE
    literal = assumption if assumed == OPEN else next_decision(s)
    if literal == 0:
        return SOLVED
    if max(now.repair_conflicts, now.changed // FLIPS_PER_CONFLICT) > max_conflicts:
        return UNDECIDED
    now.level += 1
    learning.assign(s, literal >> 1, literal & 1, learning.NO_REASON)
    return RUNNING


@routine
def next_decision(s: State) -> int:
    """The literal to try next, or 0 if nothing is broken."""
    now = s.counters[0]
    hint = oldest_broken_hint(s)
    if hint == 0:
        return 0
    # Cells in recent conflicts come first: that is where proofs are short.
    while now.next_recent > 0:
        now.next_recent -= 1
        index = s.recent[now.next_recent]
        if s.cells[index].value == OPEN and s.cells[index].rank == now.next_recent:
            return int(2 * index + s.cells[index].phase)
    return least_harmful_flip(s, hint)


@routine
def oldest_broken_hint(s: State) -> int:
    now = s.counters[0]
    while now.broken_first < now.broken_last:
        hint = s.broken[now.broken_first & (len(s.broken) - 1)]
        if s.cells[hint].surplus != 0:
            return int(hint)
        s.cells[hint].in_broken = False
        now.broken_first += 1
    return 0


@routine
def least_harmful_flip(s: State, hint: int) -> int:
    """The literal that brings `hint` nearer its number, and does other hints the least harm."""
    change = -1 if s.cells[hint].surplus > 0 else 1
    value = max(change, 0)
    best, least_harm = 0, 1 << 30
    for side in range(8):
        index = hint + s.steps[side]
        if s.cells[index].value == OPEN and s.cells[index].phase != value:
            harm = random_byte(s)  # It breaks ties.
            for other_side in range(8):
                other = s.cells[index + s.steps[other_side]]
                if other.kind == ACTIVE:
                    harm += -256 if other.surplus * change < 0 else 256
            if harm < least_harm:
                best, least_harm = index, harm
    return 2 * best + value


@routine
def random_byte(s: State) -> int:
    """The top of a linear congruential generator, with Knuth's constants."""
    now = s.counters[0]
    now.random = now.random * 6364136223846793005 + 1442695040888963407
    return int((now.random >> 56) & 255)


@routine
def keep_phases(s: State) -> None:
    """Make the phases the solution that `restore_phases` goes back to."""
    now = s.counters[0]
    for number in range(now.changed):
        cell = s.cells[s.changed[number]]
        cell.kept_phase, cell.in_changed = cell.phase, False
    now.changed, now.kept_stars = 0, now.phase_stars


@routine
def restore_phases(s: State) -> None:
    for number in range(s.counters[0].changed):
        cell = s.cells[s.changed[number]]
        if cell.phase != cell.kept_phase:
            learning.flip_phase(s, s.changed[number])
    keep_phases(s)
